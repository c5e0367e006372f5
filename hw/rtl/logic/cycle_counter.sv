// The cycles since reset. All copies agree, so a time stamp from one can be compared with another.
module flitwise_cycle_counter #(
    parameter int BITS = 16
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    output logic [BITS-1:0] now_o
);
  always_ff @(posedge clk_i) now_o <= rst_ni ? now_o + 1'b1 : 0;
endmodule
