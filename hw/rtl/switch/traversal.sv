// Switch traversal. Each grant is delayed while its flit is read out, and then sets the crossbar.
module flitwise_traversal #(
    parameter  int INPUTS          = 3,
    parameter  int OUTPUTS         = 2,
    parameter  int FLIT_BITS       = 8,
    parameter  int CHANNEL_BITS    = 1,
    parameter  int GRANT_CYCLES    = 1,
    parameter  int CROSSBAR_CYCLES = 1,
    localparam int LINK_BITS       = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [      OUTPUTS*INPUTS-1:0] match_i,    // [output][input]
    input  logic [OUTPUTS*CHANNEL_BITS-1:0] channel_i,
    input  logic [    INPUTS*FLIT_BITS-1:0] flit_i,     // GRANT_CYCLES later
    output logic [   OUTPUTS*LINK_BITS-1:0] flit_o      // CROSSBAR_CYCLES later again
);
  localparam int INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;
  localparam int SELECT_BITS = INPUT_BITS + CHANNEL_BITS + 1;

  logic [OUTPUTS*SELECT_BITS-1:0] selects;

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [INPUT_BITS-1:0] source;

    flitwise_encoder #(.WAYS(INPUTS), .BITS(INPUT_BITS)) source_number (
        .chosen_i(match_i[o*INPUTS+:INPUTS]), .number_o(source)
    );
    flitwise_pipeline #(.WIDTH(SELECT_BITS), .CYCLES(GRANT_CYCLES)) select_stage (
        .clk_i, .rst_ni,
        .word_i({source, channel_i[o*CHANNEL_BITS+:CHANNEL_BITS], |match_i[o*INPUTS+:INPUTS]}),
        .word_o(selects[o*SELECT_BITS+:SELECT_BITS])
    );
  end

  flitwise_crossbar #(
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .CYCLES(CROSSBAR_CYCLES)
  ) crossbar (
      .clk_i, .rst_ni, .flit_i, .select_i(selects), .flit_o
  );

`ifdef FLITWISE_ASSERTIONS
  for (genvar o = 0; o < OUTPUTS; o++) begin : check_output
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(match_i[o*INPUTS+:INPUTS]))
      else $error("the crossbar select is not one-hot");
    end
  end
`endif
endmodule
