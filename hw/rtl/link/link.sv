// Wires that carry flits one way and credits the other.
//
// The last edge of either way writes the receiver's buffer or the sender's credit counter, so a
// one-cycle link is bare wire. With fewer WIRES than PAYLOAD_BITS a flit crosses in beats, and the
// sender must pace its flits.
module flitwise_link #(
    parameter int FLIT_BITS     = 12,
    parameter int PAYLOAD_BITS  = 8,
    parameter int CHANNEL_BITS  = 1,
    parameter int WIRES         = 8,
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
  localparam int SIDE_BITS = FLIT_BITS - PAYLOAD_BITS + CHANNEL_BITS + 1;

  logic [WIRES+SIDE_BITS-1:0] near, far;

  if (WIRES < PAYLOAD_BITS) begin : narrow
    flitwise_serializer #(
        .PAYLOAD_BITS(PAYLOAD_BITS), .WIRES(WIRES), .SIDE_BITS(SIDE_BITS)
    ) serializer (.clk_i, .rst_ni, .flit_i, .beat_o(near));
    flitwise_deserializer #(
        .PAYLOAD_BITS(PAYLOAD_BITS), .WIRES(WIRES), .SIDE_BITS(SIDE_BITS)
    ) deserializer (.clk_i, .rst_ni, .beat_i(far), .flit_o);
  end else begin : whole
    assign near   = flit_i;
    assign flit_o = far;
  end

  flitwise_pipeline #(.WIDTH(WIRES + SIDE_BITS), .CYCLES(CYCLES - 1)) stage (
      .clk_i, .rst_ni, .word_i(near), .word_o(far)
  );
  flitwise_pipeline #(.WIDTH(CHANNEL_BITS + 1), .CYCLES(CYCLES + CREDIT_CYCLES - 1)) credit_stage (
      .clk_i, .rst_ni, .word_i(credit_i), .word_o(credit_o)
  );
endmodule
