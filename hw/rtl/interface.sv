// Joins a terminal to its two links.
//
// It sends one packet at a time, a flit a cycle while the packet's channel has credit. Each packet
// takes the first channel with a credit after the last packet's. It receives a flit in any cycle.
module flitwise_interface #(
    parameter  int PAYLOAD_BITS     = 8,
    parameter  int DESTINATION_BITS = 1,
    parameter  int STAMP_BITS       = 0,
    parameter  int CHANNEL_BITS     = 1,
    parameter  int CHANNELS         = 2,
    parameter  int CREDITS          = 4,
    localparam int FLIT_BITS        = PAYLOAD_BITS + STAMP_BITS + DESTINATION_BITS + 2
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    // The terminal's side. A flit is sent at an edge at which valid and ready are both high.
    input  logic                            send_valid_i,
    output logic                            send_ready_o,        // does not depend on valid
    input  logic [    DESTINATION_BITS-1:0] send_destination_i,  // the same for a whole packet
    input  logic                            send_tail_i,
    input  logic [        PAYLOAD_BITS-1:0] send_payload_i,
    output logic                            receive_valid_o,
    output logic [        CHANNEL_BITS-1:0] receive_channel_o,   // packets interleave by channel
    output logic [           FLIT_BITS-1:0] receive_flit_o,
    // The network's side, which is that of a switch with one port.
    input  logic [FLIT_BITS+CHANNEL_BITS:0] flit_i,
    output logic [          CHANNEL_BITS:0] credit_o,
    output logic [FLIT_BITS+CHANNEL_BITS:0] flit_o,
    input  logic [          CHANNEL_BITS:0] credit_i
);
  localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(CHANNELS) - 1);

  logic sending_q, send;
  logic [CHANNEL_BITS-1:0] channel_d, channel_q;
  logic [CHANNELS-1:0] has_credit, later, next, channel, refund;
  logic [STAMP_BITS+DESTINATION_BITS-1:0] fields;

  assign later = has_credit & ({CHANNELS{1'b1}} << 1 << channel_q);
  flitwise_fixed_priority #(.REQUESTERS(CHANNELS)) next_channel (
      .request_i(later != 0 ? later : has_credit), .grant_o(next)
  );
  assign channel = sending_q ? CHANNELS'(1) << channel_q : next;
  flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
      .chosen_i(channel), .number_o(channel_d)
  );

  assign send_ready_o = |(channel & has_credit);
  assign send = send_valid_i && send_ready_o;
  assign flit_o = {send_payload_i, !sending_q, fields, send_tail_i, channel_d, send};
  assign refund = CHANNELS'(credit_i[0]) << (credit_i[CHANNEL_BITS:1] & WIRED);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) {sending_q, channel_q} <= {1'b0, CHANNEL_BITS'(CHANNELS - 1)};
    else if (send) {sending_q, channel_q} <= {!send_tail_i, channel_d};
  end

  for (genvar v = 0; v < CHANNELS; v++) begin : vc
    flitwise_credit_counter #(.CREDITS(CREDITS)) credits (
        .clk_i, .rst_ni,
        .spend_i(send && channel[v]), .refund_i(refund[v]), .has_credit_o(has_credit[v])
    );
  end

  // Every flit of a packet carries the cycle in which its head was sent.
  if (STAMP_BITS > 0) begin : stamped
    logic [STAMP_BITS-1:0] now, stamp_d, stamp_q;

    flitwise_cycle_counter #(.BITS(STAMP_BITS)) counter (.clk_i, .rst_ni, .now_o(now));
    assign stamp_d = sending_q ? stamp_q : now;
    assign fields  = {stamp_d, send_destination_i};
    always_ff @(posedge clk_i) stamp_q <= stamp_d;
  end else begin : unstamped
    assign fields = send_destination_i;
  end

  flitwise_pipeline #(.WIDTH(FLIT_BITS + CHANNEL_BITS + 1), .CYCLES(1)) received (
      .clk_i, .rst_ni,
      .word_i({flit_i[CHANNEL_BITS+1+:FLIT_BITS], flit_i[CHANNEL_BITS:1] & WIRED, flit_i[0]}),
      .word_o({receive_flit_o, receive_channel_o, receive_valid_o})
  );
  assign credit_o = {receive_channel_o, receive_valid_o};
endmodule
