// Wires that carry flits one way and credits the other.
//
// The last edge of either way writes the receiver's buffer or the sender's credit counter, so a
// one-cycle link is bare wire.
module flitwise_link #(
    parameter int FLIT_BITS     = 8,
    parameter int CHANNEL_BITS  = 1,
    parameter int CYCLES        = 2,
    parameter int CREDIT_CYCLES = 0   // how much longer a credit takes
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [FLIT_BITS+CHANNEL_BITS:0] flit_i,    // {flit, channel, valid} from the sender
    output logic [FLIT_BITS+CHANNEL_BITS:0] flit_o,    // to the receiver
    input  logic [          CHANNEL_BITS:0] credit_i,  // {channel, valid} from the receiver
    output logic [          CHANNEL_BITS:0] credit_o   // to the sender
);
  flitwise_pipeline #(.WIDTH(FLIT_BITS + CHANNEL_BITS + 1), .CYCLES(CYCLES - 1)) stage (
      .clk_i, .rst_ni, .word_i(flit_i), .word_o(flit_o)
  );
  flitwise_pipeline #(.WIDTH(CHANNEL_BITS + 1), .CYCLES(CYCLES + CREDIT_CYCLES - 1)) credit_stage (
      .clk_i, .rst_ni, .word_i(credit_i), .word_o(credit_o)
  );
endmodule
