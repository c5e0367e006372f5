// A link: wires that carry flits downstream, and flow control upstream.
//
// Forward they hold {flit, VC, valid}, and a flit is
// {payload, route, source, class, length, stamp, via, destination, head, tail}. A field that nothing in
// the network reads has no wires. The length is the packet's flits less one, or all ones if that
// does not fit. The via is the source's random routing choice. To a switch, {via, destination}
// is one of ADDRESSES numbers. The route is the receiver's output, under lookahead routing.
//
// Backward, every port of a network has BACK_BITS wires. FLOW says which of them a link has, and
// the rest are zero:
//   "credits"    {VC, valid}: a slot of that VC has been freed
//   "stop"       on-off flow control: bit v is high while VC v must not send
//   "handshake"  {refuse, acknowledge}: the answer to a circuit's probe
//   "none"
//
// The last edge of either way writes a register of the cell at that end, so a one-cycle link is
// bare wire. With fewer WIRES than PAYLOAD_BITS a flit crosses in phits, and the sender must pace
// its flits.
module flitwise_link #(
    parameter int           FLIT_BITS     = 12,
    parameter int           PAYLOAD_BITS  = 8,
    parameter int           CHANNEL_BITS  = 1,
    parameter int           BACK_BITS     = 2,
    parameter logic [255:0] FLOW          = "credits",
    parameter int           BACK_WIRES    = 2,  // those that FLOW needs for this link's VCs
    parameter int           WIRES         = 8,
    parameter int           GRAIN         = WIRES,  // the greatest divisor of it and PAYLOAD_BITS
    parameter int           CYCLES        = 2,
    parameter int           CREDIT_CYCLES = 0   // how much longer a credit takes than a flit
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [FLIT_BITS+CHANNEL_BITS:0] flit_i,  // from the sender
    output logic [FLIT_BITS+CHANNEL_BITS:0] flit_o,  // to the receiver
    input  logic [           BACK_BITS-1:0] back_i,  // from the receiver
    output logic [           BACK_BITS-1:0] back_o   // to the sender
);
  localparam int SIDE_BITS = FLIT_BITS - PAYLOAD_BITS + CHANNEL_BITS + 1;
  localparam int BACK_STAGES = CYCLES + CREDIT_CYCLES - 1;

  logic [WIRES+SIDE_BITS-1:0] near, far;

  if (GRAIN < WIRES) begin : packed_phits
    flitwise_gearbox #(
        .PAYLOAD_BITS(PAYLOAD_BITS), .WIRES(WIRES), .GRAIN(GRAIN), .SIDE_BITS(SIDE_BITS)
    ) gearbox (.clk_i, .rst_ni, .flit_i, .beat_o(near), .beat_i(far), .flit_o);
  end else if (WIRES < PAYLOAD_BITS) begin : narrow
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

  for (genvar b = 0; b < BACK_BITS; b++) begin : back
    if (b >= BACK_WIRES) begin : absent
      wire unused = |{back_i[b], FLOW};
      assign back_o[b] = 0;
    end else if (BACK_STAGES == 0) begin : bare
      assign back_o[b] = back_i[b];
    end else begin : staged
      // A credit's VC means nothing without its valid bit, so it needs no reset.
      localparam logic IS_RESET = b == 0 || FLOW != "credits";
      logic [BACK_STAGES-1:0] stage_q;

      assign back_o[b] = stage_q[BACK_STAGES-1];
      always_ff @(posedge clk_i) begin
        stage_q <= IS_RESET && !rst_ni ? 0 : BACK_STAGES'({stage_q, back_i[b]});
      end
    end
  end
endmodule
