// The crossbar of a switch without buffers. No flit can stay behind while its grant is delayed, so
// it crosses in the cycle of the grant, and the allocator's cycles are stages after the crosspoints.
module flitwise_crossing #(
    parameter  int INPUTS       = 3,
    parameter  int OUTPUTS      = 2,
    parameter  int FLIT_BITS    = 8,
    parameter  int CHANNEL_BITS = 1,
    parameter  int CYCLES       = 1,
    localparam int LINK_BITS    = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*FLIT_BITS-1:0] flit_i,
    input  logic [   INPUTS*OUTPUTS-1:0] way_i,   // [input][output]: the flit goes there
    output logic [OUTPUTS*LINK_BITS-1:0] flit_o   // CYCLES edges later
);
  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [INPUTS-1:0] chosen;
    logic [FLIT_BITS-1:0] crossing;

    always_comb for (int i = 0; i < INPUTS; i++) chosen[i] = way_i[i*OUTPUTS+o];

    flitwise_select #(.WAYS(INPUTS), .WIDTH(FLIT_BITS)) crosspoints (
        .chosen_i(chosen), .words_i(flit_i), .word_o(crossing)
    );
    flitwise_pipeline #(.WIDTH(LINK_BITS), .CYCLES(CYCLES)) stage (
        .clk_i, .rst_ni,
        .word_i({crossing, CHANNEL_BITS'(0), |chosen}),
        .word_o(flit_o[o*LINK_BITS+:LINK_BITS])
    );

`ifdef FLITWISE_ASSERTIONS
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(chosen)) else $error("the crossbar select is not one-hot");
    end
`endif
  end
endmodule
