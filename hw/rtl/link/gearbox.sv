// The two ends of a narrow link whose wires do not divide a flit. Payloads follow each other without
// a gap, lowest bits first. The header, VC and valid bit go with a flit's first phit, and the far end
// holds them back for as many phits as any flit can touch, so that all flits take equally long.
module flitwise_gearbox #(
    parameter int PAYLOAD_BITS = 8,
    parameter int WIRES        = 6,  // fewer than PAYLOAD_BITS
    parameter int GRAIN        = 2,  // the greatest common divisor of the two
    parameter int SIDE_BITS    = 2
) (
    input  logic                              clk_i,
    input  logic                              rst_ni,
    input  logic [PAYLOAD_BITS+SIDE_BITS-1:0] flit_i,  // {payload, side}; bit 0 is valid
    output logic [       WIRES+SIDE_BITS-1:0] beat_o,
    input  logic [       WIRES+SIDE_BITS-1:0] beat_i,  // at the far end
    output logic [PAYLOAD_BITS+SIDE_BITS-1:0] flit_o
);
  localparam int STREAM_BITS = PAYLOAD_BITS + WIRES - GRAIN;
  localparam int PHITS = (STREAM_BITS + WIRES - 1) / WIRES;
  localparam int OFFSET_BITS = $clog2(WIRES / GRAIN);

  logic [OFFSET_BITS-1:0] near_offset, far_offset, offset;
  logic [STREAM_BITS-1:0] added, stream;
  logic [STREAM_BITS-WIRES-1:0] unsent_q;
  logic [(PHITS-1)*WIRES-1:0] gathered_q;
  logic [PHITS*WIRES-1:0] phits;

  flitwise_phit_offset #(.FLIT_GRAINS(PAYLOAD_BITS / GRAIN), .PHIT_GRAINS(WIRES / GRAIN)) near (
      .clk_i, .rst_ni, .start_i(flit_i[0]), .offset_o(near_offset)
  );
  assign added  = flit_i[0] ? STREAM_BITS'(flit_i[SIDE_BITS+:PAYLOAD_BITS]) : 0;
  assign stream = STREAM_BITS'(unsent_q) | added << near_offset * GRAIN;
  assign beat_o = {stream[WIRES-1:0], flit_i[SIDE_BITS-1:0]};

  flitwise_phit_offset #(.FLIT_GRAINS(PAYLOAD_BITS / GRAIN), .PHIT_GRAINS(WIRES / GRAIN)) far (
      .clk_i, .rst_ni, .start_i(beat_i[0]), .offset_o(far_offset)
  );
  flitwise_pipeline #(.WIDTH(OFFSET_BITS + SIDE_BITS), .CYCLES(PHITS - 1)) header (
      .clk_i, .rst_ni,
      .word_i({far_offset, beat_i[SIDE_BITS-1:0]}), .word_o({offset, flit_o[SIDE_BITS-1:0]})
  );
  assign phits = {beat_i[SIDE_BITS+:WIRES], gathered_q};
  assign flit_o[SIDE_BITS+:PAYLOAD_BITS] = PAYLOAD_BITS'(phits >> offset * GRAIN);

  always_ff @(posedge clk_i) begin
    unsent_q   <= rst_ni ? stream[STREAM_BITS-1:WIRES] : 0;
    gathered_q <= phits[PHITS*WIRES-1:WIRES];
  end
endmodule
