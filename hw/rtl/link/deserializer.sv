// Reassembles a flit from its phits (`beats`). It is whole in the cycle of its last phit.
module flitwise_deserializer #(
    parameter int PAYLOAD_BITS = 8,
    parameter int WIRES        = 2,  // a proper divisor of PAYLOAD_BITS
    parameter int SIDE_BITS    = 2
) (
    input  logic                              clk_i,
    input  logic                              rst_ni,
    input  logic [       WIRES+SIDE_BITS-1:0] beat_i,
    output logic [PAYLOAD_BITS+SIDE_BITS-1:0] flit_o   // {payload, side}; bit 0 is valid
);
  localparam int BEATS = PAYLOAD_BITS / WIRES;

  logic [(BEATS-1)*WIRES-1:0] gathered_q;
  logic [    BEATS*WIRES-1:0] beats;
  logic                       last;

  assign beats  = {beat_i[SIDE_BITS+:WIRES], gathered_q};
  assign flit_o = {beats, beat_i[SIDE_BITS-1:1], last};

  flitwise_beat_counter #(.BEATS(BEATS)) beats_gathered (
      .clk_i, .rst_ni, .beat_i(beat_i[0]), .last_o(last)
  );

  // A flit's phits come without a gap, so the register needs no enable.
  always_ff @(posedge clk_i) gathered_q <= beats[BEATS*WIRES-1:WIRES];
endmodule
