// Crossbar. Each output selects one input, and sends the output VC's number beside the flit.
module flitwise_crossbar #(
    parameter  int INPUTS       = 3,
    parameter  int OUTPUTS      = 2,
    parameter  int FLIT_BITS    = 8,
    parameter  int CHANNEL_BITS = 1,
    parameter  int CYCLES       = 1,
    localparam int INPUT_BITS   = INPUTS > 1 ? $clog2(INPUTS) : 1,
    localparam int SELECT_BITS  = INPUT_BITS + CHANNEL_BITS + 1,
    localparam int LINK_BITS    = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                           clk_i,
    input  logic                           rst_ni,
    input  logic [   INPUTS*FLIT_BITS-1:0] flit_i,
    input  logic [OUTPUTS*SELECT_BITS-1:0] select_i,  // {input, VC, valid} for each output
    output logic [  OUTPUTS*LINK_BITS-1:0] flit_o     // {flit, VC, valid}, CYCLES edges later
);
  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [INPUT_BITS-1:0] source;
    logic [CHANNEL_BITS:0] channel_and_valid;
    logic [ FLIT_BITS-1:0] crossing;

    assign {source, channel_and_valid} = select_i[o*SELECT_BITS+:SELECT_BITS];

    flitwise_select #(.WAYS(INPUTS), .WIDTH(FLIT_BITS)) crosspoints (
        .chosen_i(INPUTS'(1) << source), .words_i(flit_i), .word_o(crossing)
    );
    flitwise_pipeline #(.WIDTH(LINK_BITS), .CYCLES(CYCLES)) stage (
        .clk_i, .rst_ni,
        .word_i({crossing, channel_and_valid}),
        .word_o(flit_o[o*LINK_BITS+:LINK_BITS])
    );

`ifdef FLITWISE_ASSERTIONS
    always @(posedge clk_i) if (rst_ni) begin
      assert (!channel_and_valid[0] || $onehot(INPUTS'(1) << source))
      else $error("the crossbar select is not one-hot");
    end
`endif
  end
endmodule
