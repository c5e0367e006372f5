// Puts each request's priority level above its age, for an allocator's arbiters. Combinational.
module flitwise_ranks #(
    parameter  int   BIDDERS     = 2,
    parameter  int   AGE_BITS    = 1,
    parameter  int   CLASS_PINS  = 1,
    parameter  logic SPECULATIVE = 0,
    parameter  int   TOP_CLASS   = 0,
    parameter  logic BODY_FIRST  = 0,
    localparam int   TIER_BITS   = (SPECULATIVE ? 1 : 0) + $clog2(TOP_CLASS + 1) + (BODY_FIRST ? 1 : 0),
    localparam int   BITS        = TIER_BITS + AGE_BITS
) (
    input  logic [           BIDDERS-1:0] guess_i,
    input  logic [BIDDERS*CLASS_PINS-1:0] class_i,
    input  logic [           BIDDERS-1:0] head_i,
    input  logic [  BIDDERS*AGE_BITS-1:0] age_i,
    output logic [      BIDDERS*BITS-1:0] rank_o
);
  wire unused = |{guess_i, class_i, head_i};

  for (genvar b = 0; b < BIDDERS; b++) begin : bidder
    assign rank_o[b*BITS+:AGE_BITS] = age_i[b*AGE_BITS+:AGE_BITS];
    if (TIER_BITS > 0) begin : tiered
      flitwise_tier #(
          .CLASS_PINS(CLASS_PINS), .SPECULATIVE(SPECULATIVE), .TOP_CLASS(TOP_CLASS),
          .BODY_FIRST(BODY_FIRST)
      ) tier (
          .guess_i(guess_i[b]), .class_i(class_i[b*CLASS_PINS+:CLASS_PINS]), .head_i(head_i[b]),
          .tier_o(rank_o[b*BITS+AGE_BITS+:TIER_BITS])
      );
    end
  end
endmodule
