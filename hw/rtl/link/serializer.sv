// Sends a flit's payload in phits (`beats`), lowest bits first. The first leaves in the flit's own
// cycle. The header, VC and valid bit have wires of their own, and go with every phit.
module flitwise_serializer #(
    parameter int PAYLOAD_BITS = 8,
    parameter int WIRES        = 2,  // a proper divisor of PAYLOAD_BITS
    parameter int SIDE_BITS    = 2
) (
    input  logic                              clk_i,
    input  logic                              rst_ni,
    input  logic [PAYLOAD_BITS+SIDE_BITS-1:0] flit_i,  // {payload, side}; bit 0 is valid
    output logic [       WIRES+SIDE_BITS-1:0] beat_o
);
  logic [PAYLOAD_BITS-WIRES-1:0] unsent_d, unsent_q;
  logic [SIDE_BITS-1:1] side_q;
  logic sending_q, last;

  assign {unsent_d, beat_o} = sending_q ? {PAYLOAD_BITS'(unsent_q), side_q, 1'b1} : flit_i;

  flitwise_beat_counter #(.BEATS(PAYLOAD_BITS / WIRES)) beats_sent (
      .clk_i, .rst_ni, .beat_i(beat_o[0]), .last_o(last)
  );

  always_ff @(posedge clk_i) begin
    {unsent_q, side_q} <= {unsent_d, beat_o[SIDE_BITS-1:1]};
    sending_q <= rst_ni && beat_o[0] && !last;
  end
endmodule
