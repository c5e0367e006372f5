// Credit counter: the free slots of one downstream buffer.
module flitwise_credit_counter #(
    parameter  int CREDITS = 4,
    localparam int BITS    = $clog2(CREDITS + 1)
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            spend_i,   // a flit takes a credit at this edge
    input  logic            refund_i,  // a credit returns at this edge
    output logic [BITS-1:0] count_o
);
  logic [BITS-1:0] count_q;

  assign count_o = count_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) count_q <= BITS'(CREDITS);
    else if (spend_i != refund_i) count_q <= refund_i ? count_q + 1'b1 : count_q - 1'b1;
  end

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert (!(refund_i && !spend_i && count_q == BITS'(CREDITS)))
    else $error("overflow: more credits than buffer slots");
    assert (!(spend_i && !refund_i && count_q == 0))
    else $error("underflow: a flit is sent without a credit");
  end
`endif
endmodule
