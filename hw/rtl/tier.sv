// The priority level of a request. From the top bit down: it is non-speculative; its class; its flit
// follows a head. A criterion that is not in use has no bit. Combinational.
module flitwise_tier #(
    parameter  int   CLASS_PINS  = 1,
    parameter  logic SPECULATIVE = 1,
    parameter  int   TOP_CLASS   = 1,
    parameter  logic BODY_FIRST  = 0,
    localparam int   CLASS_AT    = BODY_FIRST ? 1 : 0,
    localparam int   SURE_AT     = CLASS_AT + $clog2(TOP_CLASS + 1),
    localparam int   BITS        = SURE_AT + (SPECULATIVE ? 1 : 0)  // at least 1
) (
    input  logic                  guess_i,
    input  logic [CLASS_PINS-1:0] class_i,
    input  logic                  head_i,
    output logic [      BITS-1:0] tier_o
);
  localparam int CLASS_BITS = SURE_AT - CLASS_AT;

  wire unused = |{guess_i, class_i, head_i};

  if (BODY_FIRST) begin : body_first
    assign tier_o[0] = !head_i;
  end
  if (TOP_CLASS > 0) begin : by_class
    assign tier_o[CLASS_AT+:CLASS_BITS] =
        class_i < CLASS_PINS'(TOP_CLASS) ? CLASS_BITS'(class_i) : CLASS_BITS'(TOP_CLASS);
  end
  if (SPECULATIVE) begin : sure_first
    assign tier_o[SURE_AT] = !guess_i;
  end
endmodule
