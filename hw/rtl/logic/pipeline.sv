// Pipeline registers that never stall. Bit 0 of a word is its valid bit, and only that is reset.
module flitwise_pipeline #(
    parameter int WIDTH  = 2,  // at least 2
    parameter int CYCLES = 1   // 0 is a wire
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [WIDTH-1:0] word_i,
    output logic [WIDTH-1:0] word_o   // word_i, CYCLES edges later
);
  if (CYCLES == 0) begin : chained
    wire unused = clk_i | rst_ni;
    assign word_o = word_i;
  end else begin : staged
    localparam int DATA_BITS = CYCLES * (WIDTH - 1);
    logic [   CYCLES-1:0] valid_q;
    logic [DATA_BITS-1:0] data_q;

    always_ff @(posedge clk_i) begin
      valid_q <= rst_ni ? CYCLES'({valid_q, word_i[0]}) : 0;
      data_q  <= DATA_BITS'({data_q, word_i[WIDTH-1:1]});
    end
    assign word_o = {data_q[DATA_BITS-1-:WIDTH-1], valid_q[CYCLES-1]};
  end
endmodule
