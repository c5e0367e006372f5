// Lets only the most urgent requests reach an allocator: those of the highest tier at each input
// and, of those, at each output.
//
// A tier is, from its top bit down: the packet holds the output; the request is no guess; the
// class; the flit follows a head. Each choice of an input wants at most one output.
module flitwise_precedence #(
    parameter  int   INPUTS          = 3,
    parameter  int   CHOICES         = 2,
    parameter  int   OUTPUTS         = 3,
    parameter  int   CLASS_PINS      = 1,
    parameter  logic HOLD_FOR_PACKET = 0,
    parameter  logic SPECULATIVE     = 0,
    parameter  int   TOP_CLASS       = 0,
    parameter  logic BODY_FIRST      = 0,
    localparam int   BIDDERS         = INPUTS * CHOICES
) (
    input  logic                           clk_i,
    input  logic                           rst_ni,
    input  logic [    BIDDERS*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [            BIDDERS-1:0] guess_i,    // [input][choice]
    input  logic [ BIDDERS*CLASS_PINS-1:0] class_i,
    input  logic [            BIDDERS-1:0] head_i,
    input  logic [            BIDDERS-1:0] tail_i,
    output logic [    BIDDERS*OUTPUTS-1:0] request_o,
    input  logic [            BIDDERS-1:0] crossed_i   // their flits cross at this edge
);
  localparam int CLASS_BITS = $clog2(TOP_CLASS + 1);
  localparam int CLASS_AT = BODY_FIRST ? 1 : 0;
  localparam int SURE_AT = CLASS_AT + CLASS_BITS;
  localparam int HOLDS_AT = SURE_AT + (SPECULATIVE ? 1 : 0);
  localparam int TIER_BITS = HOLDS_AT + (HOLD_FOR_PACKET ? 1 : 0);

  // No ranking needs every pin.
  wire unused = |{clk_i, rst_ni, guess_i, class_i, head_i, tail_i, crossed_i};

  if (TIER_BITS == 0) begin : unranked
    assign request_o = request_i;
  end else begin : ranked
    logic [TIER_BITS*BIDDERS-1:0] tiers;  // [bit][bidder]
    logic [OUTPUTS*BIDDERS-1:0] rivals, best_at_output;
    logic [BIDDERS-1:0] asking, best_at_input;

    if (BODY_FIRST) begin : body_first
      assign tiers[0+:BIDDERS] = ~head_i;
    end
    if (TOP_CLASS > 0) begin : by_class
      for (genvar b = 0; b < BIDDERS; b++) begin : bidder
        logic [CLASS_PINS-1:0] claimed;
        logic [ CLASS_BITS-1:0] level;

        assign claimed = class_i[b*CLASS_PINS+:CLASS_PINS];
        assign level = claimed < CLASS_PINS'(TOP_CLASS) ? CLASS_BITS'(claimed) : CLASS_BITS'(TOP_CLASS);
        for (genvar k = 0; k < CLASS_BITS; k++) assign tiers[(CLASS_AT+k)*BIDDERS+b] = level[k];
      end
    end
    if (SPECULATIVE) begin : sure_first
      assign tiers[SURE_AT*BIDDERS+:BIDDERS] = ~guess_i;
    end
    if (HOLD_FOR_PACKET) begin : holder_first
      flitwise_holders #(.BIDDERS(BIDDERS), .OUTPUTS(OUTPUTS)) holders (
          .clk_i, .rst_ni,
          .request_i(rivals), .crossed_i, .tail_i, .holds_o(tiers[HOLDS_AT*BIDDERS+:BIDDERS])
      );
    end

    // From the top bit down, those that lack a bit drop out if any rival has it.
    for (genvar i = 0; i < INPUTS; i++) begin : at_input
      logic [CHOICES-1:0] left, higher;

      always_comb begin
        left = asking[i*CHOICES+:CHOICES];
        for (int k = TIER_BITS - 1; k >= 0; k--) begin
          higher = left & tiers[k*BIDDERS+i*CHOICES+:CHOICES];
          left   = higher != 0 ? higher : left;
        end
      end
      assign best_at_input[i*CHOICES+:CHOICES] = left;
    end
    for (genvar o = 0; o < OUTPUTS; o++) begin : at_output
      logic [BIDDERS-1:0] left, higher;

      always_comb begin
        left = rivals[o*BIDDERS+:BIDDERS] & best_at_input;
        for (int k = TIER_BITS - 1; k >= 0; k--) begin
          higher = left & tiers[k*BIDDERS+:BIDDERS];
          left   = higher != 0 ? higher : left;
        end
      end
      assign best_at_output[o*BIDDERS+:BIDDERS] = left;
    end

    always_comb begin
      for (int b = 0; b < BIDDERS; b++) begin
        asking[b] = |request_i[b*OUTPUTS+:OUTPUTS];
        for (int o = 0; o < OUTPUTS; o++) rivals[o*BIDDERS+b] = request_i[b*OUTPUTS+o];
      end
    end
    always_comb begin
      for (int b = 0; b < BIDDERS; b++) begin
        for (int o = 0; o < OUTPUTS; o++) request_o[b*OUTPUTS+o] = best_at_output[o*BIDDERS+b];
      end
    end
  end
endmodule
