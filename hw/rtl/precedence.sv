// Priority masking. An allocator sees only the requests of the highest priority level at each input
// and, of those, at each output.
//
// A packet that holds its output outranks any level from flitwise_tier. If IN_PAIRS, that level
// counts only among an input's requests for one output. Each choice of an input, such as a VC,
// requests at most one output.
module flitwise_precedence #(
    parameter  int   INPUTS          = 3,
    parameter  int   CHOICES         = 2,
    parameter  int   OUTPUTS         = 3,
    parameter  int   CLASS_PINS      = 1,
    parameter  logic HOLD_FOR_PACKET = 0,
    parameter  logic SPECULATIVE     = 0,
    parameter  int   TOP_CLASS       = 0,
    parameter  logic BODY_FIRST      = 0,
    parameter  logic IN_PAIRS        = 0,
    localparam int   BIDDERS         = INPUTS * CHOICES
) (
    input  logic                           clk_i,
    input  logic                           rst_ni,
    input  logic [    BIDDERS*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [            BIDDERS-1:0] in_vain_i,  // [input][choice]: null requests; only a holder's counts
    input  logic [            BIDDERS-1:0] guess_i,
    input  logic [ BIDDERS*CLASS_PINS-1:0] class_i,
    input  logic [            BIDDERS-1:0] head_i,
    input  logic [            BIDDERS-1:0] tail_i,
    output logic [    BIDDERS*OUTPUTS-1:0] request_o,
    input  logic [            BIDDERS-1:0] crossed_i   // their flits cross at this edge
);
  localparam int HOLDS_AT = (BODY_FIRST ? 1 : 0) + $clog2(TOP_CLASS + 1) + (SPECULATIVE ? 1 : 0);
  localparam int TIER_BITS = HOLDS_AT + (HOLD_FOR_PACKET ? 1 : 0);

  // No configuration uses every pin.
  wire unused = |{clk_i, rst_ni, in_vain_i, guess_i, class_i, head_i, tail_i, crossed_i, IN_PAIRS};

  if (TIER_BITS == 0) begin : unranked
    assign request_o = request_i;
  end else begin : ranked
    logic [BIDDERS*TIER_BITS-1:0] tiers, at_ports;
    logic [OUTPUTS*BIDDERS-1:0] rivals, best_at_output, best;
    logic [BIDDERS-1:0] asking, holds, best_at_input;

    if (HOLD_FOR_PACKET) begin : holder_first
      flitwise_holders #(.BIDDERS(BIDDERS), .OUTPUTS(OUTPUTS)) holders (
          .clk_i, .rst_ni, .request_i(rivals), .crossed_i, .tail_i, .holds_o(holds)
      );
    end else begin : no_holder
      assign holds = 0;
    end

    for (genvar b = 0; b < BIDDERS; b++) begin : bidder
      logic [TIER_BITS-1:0] holding;

      assign holding = TIER_BITS'(holds[b]) << HOLDS_AT;
      if (HOLDS_AT > 0) begin : claimed
        logic [HOLDS_AT-1:0] claim;

        flitwise_tier #(
            .CLASS_PINS(CLASS_PINS), .SPECULATIVE(SPECULATIVE), .TOP_CLASS(TOP_CLASS),
            .BODY_FIRST(BODY_FIRST)
        ) tier (
            .guess_i(guess_i[b]), .class_i(class_i[b*CLASS_PINS+:CLASS_PINS]), .head_i(head_i[b]),
            .tier_o(claim)
        );
        assign tiers[b*TIER_BITS+:TIER_BITS] = holding | TIER_BITS'(claim);
      end else begin : held
        assign tiers[b*TIER_BITS+:TIER_BITS] = holding;
      end
      assign at_ports[b*TIER_BITS+:TIER_BITS] = IN_PAIRS ? holding : tiers[b*TIER_BITS+:TIER_BITS];
    end

    for (genvar i = 0; i < INPUTS; i++) begin : at_input
      localparam int FIRST = i * CHOICES;

      flitwise_sieve #(.REQUESTERS(CHOICES), .BITS(TIER_BITS)) sieve (
          .request_i(asking[FIRST+:CHOICES] & (~in_vain_i[FIRST+:CHOICES] | holds[FIRST+:CHOICES])),
          .tier_i   (at_ports[FIRST*TIER_BITS+:CHOICES*TIER_BITS]),
          .request_o(best_at_input[FIRST+:CHOICES])
      );
    end
    for (genvar o = 0; o < OUTPUTS; o++) begin : at_output
      flitwise_sieve #(.REQUESTERS(BIDDERS), .BITS(TIER_BITS)) sieve (
          .request_i(rivals[o*BIDDERS+:BIDDERS] & best_at_input),
          .tier_i   (at_ports),
          .request_o(best_at_output[o*BIDDERS+:BIDDERS])
      );
    end
    if (IN_PAIRS) begin : in_pairs
      for (genvar p = 0; p < OUTPUTS * INPUTS; p++) begin : pair
        flitwise_sieve #(.REQUESTERS(CHOICES), .BITS(TIER_BITS)) sieve (
            .request_i(best_at_output[p*CHOICES+:CHOICES]),
            .tier_i   (tiers[p%INPUTS*CHOICES*TIER_BITS+:CHOICES*TIER_BITS]),
            .request_o(best[p*CHOICES+:CHOICES])
        );
      end
    end else begin : before_all
      assign best = best_at_output;
    end

    always_comb begin
      for (int b = 0; b < BIDDERS; b++) begin
        asking[b] = |request_i[b*OUTPUTS+:OUTPUTS];
        for (int o = 0; o < OUTPUTS; o++) rivals[o*BIDDERS+b] = request_i[b*OUTPUTS+o];
      end
    end
    always_comb begin
      for (int b = 0; b < BIDDERS; b++) begin
        for (int o = 0; o < OUTPUTS; o++) request_o[b*OUTPUTS+o] = best[o*BIDDERS+b];
      end
    end
  end
endmodule
