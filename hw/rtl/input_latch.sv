// Pipeline registers between a link and the rest of its switch.
module flitwise_input_latch #(
    parameter int WIDTH  = 8,
    parameter int CYCLES = 1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [WIDTH-1:0] flit_i,  // {flit, VC, valid}
    output logic [WIDTH-1:0] flit_o   // CYCLES edges later
);
  flitwise_pipeline #(.WIDTH(WIDTH), .CYCLES(CYCLES)) stage (
      .clk_i, .rst_ni, .word_i(flit_i), .word_o(flit_o)
  );
endmodule
