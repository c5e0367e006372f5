// Network interface: joins a terminal to its injection and ejection links.
//
// It injects one packet at a time, a flit a cycle while the packet's VC has buffer space. Packets
// take the VCs that have space in round-robin order. It can eject a flit in every cycle.
//
// A class may be restricted to some VCs. Its packet then waits until one of those has space.
//
// With several QUEUES, each has its own part of the sending pins, and flitwise_send_queues arbitrates.
//
// Under circuit switching it sends a probe as soon as a packet is offered, and is ready for the
// packet once that is acknowledged. It acknowledges each probe that it receives.
module flitwise_interface #(
    // Set by the network.
    parameter int PAYLOAD_BITS     = 8,
    parameter int DESTINATION_BITS = 1,
    parameter int VIA_BITS         = 0,
    parameter int STAMP_BITS       = 0,
    parameter int LENGTH_BITS      = 0,
    parameter int CLASS_BITS       = 0,
    parameter int SOURCE_BITS      = 0,
    parameter int ROUTE_BITS       = 0,
    parameter int CHANNEL_BITS     = 1,
    parameter int BACK_BITS        = 2,
    // The terminal's number, its ejection link and its injection link.
    parameter int           TERMINAL       = 0,
    parameter logic [255:0] RECEIVE_FLOW   = "credits",
    parameter logic [255:0] FLOW           = "credits",
    parameter int           CHANNELS       = 2,
    parameter int           CREDITS        = 4,
    parameter int           BEATS          = 1,  // that link carries FLITS flits in BEATS cycles
    parameter int           FLITS          = 1,
    parameter int           BACKOFF_CYCLES = 16,
    // The stages before that link, and whether a head needs all of its VC's credits.
    parameter int   SEND_CYCLES          = 0,
    parameter logic WAIT_FOR_TAIL_CREDIT = 0,
    // For each class, the VCs that it may take, the first class lowest.
    parameter int                          CLASSES        = 1,
    parameter logic [CLASSES*CHANNELS-1:0] CLASS_CHANNELS = {CLASSES*CHANNELS{1'b1}},
    // Whether a packet brings its stamp. If not, that is the cycle in which its head is sent.
    parameter logic TAKES_STAMPS = 0,
    // As flitwise_send_queues has them.
    parameter int   QUEUES          = 1,
    parameter int   TOP_CLASS       = 0,
    parameter logic HOLD_FOR_PACKET = 0,
    parameter logic POLLED          = 0,
    // Under lookahead routing, the first switch's table for flitwise_next_route.
    parameter  int                   KEYS        = 2,
    localparam int                   NEXT_BITS   = ROUTE_BITS > 0 ? CHANNELS * ROUTE_BITS * KEYS : 1,
    parameter  logic [NEXT_BITS-1:0] NEXT_ROUTES = 0,

    localparam int VIA_PINS    = VIA_BITS > 0 ? VIA_BITS : 1,
    localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1,
    localparam int CLASS_PINS  = CLASS_BITS > 0 ? CLASS_BITS : 1,
    localparam int STAMP_PINS  = STAMP_BITS > 0 ? STAMP_BITS : 1,
    localparam int STAMP_AT    = DESTINATION_BITS + VIA_BITS,
    localparam int FIELD_BITS  = STAMP_AT + STAMP_BITS + LENGTH_BITS + CLASS_BITS + SOURCE_BITS,
    localparam int FLIT_BITS   = PAYLOAD_BITS + ROUTE_BITS + FIELD_BITS + 2
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    // The terminal's side. A flit is sent at an edge at which valid and ready are both high.
    input  logic [                 QUEUES-1:0] send_valid_i,
    output logic [                 QUEUES-1:0] send_ready_o,        // one queue: ignores valid
    input  logic [QUEUES*DESTINATION_BITS-1:0] send_destination_i,  // the same for a whole packet,
    input  logic [        QUEUES*VIA_PINS-1:0] send_via_i,          // as are its random draw,
    input  logic [     QUEUES*LENGTH_PINS-1:0] send_length_i,       // its flits less one,
    input  logic [      QUEUES*STAMP_PINS-1:0] send_stamp_i,        // its stamp
    input  logic [      QUEUES*CLASS_PINS-1:0] send_class_i,        // and its class
    input  logic [                 QUEUES-1:0] send_tail_i,
    input  logic [    QUEUES*PAYLOAD_BITS-1:0] send_payload_i,
    output logic                               receive_valid_o,
    output logic [           CHANNEL_BITS-1:0] receive_channel_o,   // packets interleave by VC
    output logic [              FLIT_BITS-1:0] receive_flit_o,
    // The network's side, which is that of a switch with one port.
    input  logic [   FLIT_BITS+CHANNEL_BITS:0] flit_i,
    output logic [              BACK_BITS-1:0] back_o,
    output logic [   FLIT_BITS+CHANNEL_BITS:0] flit_o,
    input  logic [              BACK_BITS-1:0] back_i
);
  localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(CHANNELS) - 1);
  localparam int LENGTH_AT = STAMP_AT + STAMP_BITS;

  logic send, probe, refused;
  logic [CHANNEL_BITS-1:0] channel_d;
  logic [CHANNELS-1:0] has_slot, takes_head, channel;
  logic [FLIT_BITS-1:0] flit, routed;
  // By queue.
  logic [QUEUES-1:0] sending, chosen;
  logic [QUEUES*CHANNELS-1:0] allowed;
  logic [QUEUES*FLIT_BITS-1:0] flits;

  if (QUEUES > 1) begin : in_turn
    wire unused = refused;

    flitwise_send_queues #(
        .QUEUES(QUEUES), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .CLASS_PINS(CLASS_PINS),
        .TOP_CLASS(TOP_CLASS), .HOLD_FOR_PACKET(HOLD_FOR_PACKET), .POLLED(POLLED)
    ) queues (
        .clk_i, .rst_ni,
        .valid_i(send_valid_i), .tail_i(send_tail_i), .class_i(send_class_i), .allowed_i(allowed),
        .has_slot_i(has_slot), .takes_head_i(takes_head),
        .sending_o(sending), .grant_o(chosen), .channel_o(channel)
    );
    assign {send_ready_o, send} = {chosen, chosen != 0};
  end else begin : in_order
    wire unused = |{TOP_CLASS, HOLD_FOR_PACKET, POLLED};
    logic sending_q;
    logic [CHANNEL_BITS-1:0] channel_q;
    logic [CHANNELS-1:0] open, later, next;

    assign open = takes_head & allowed;
    assign later = open & ({CHANNELS{1'b1}} << 1 << channel_q);
    flitwise_fixed_priority #(.REQUESTERS(CHANNELS)) next_channel (
        .request_i(later != 0 ? later : open), .grant_o(next)
    );
    assign channel = sending_q ? CHANNELS'(1) << channel_q : next;
    assign send_ready_o = |(channel & (sending_q ? has_slot : takes_head));
    assign send = send_valid_i[0] && send_ready_o[0] || probe;
    assign {sending, chosen} = {sending_q, 1'b1};

    always_ff @(posedge clk_i) begin
      if (!rst_ni) {sending_q, channel_q} <= {1'b0, CHANNEL_BITS'(CHANNELS - 1)};
      else if (send) {sending_q, channel_q} <= {!flit[0], channel_d};
      else if (refused) sending_q <= 0;
    end
  end

  flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
      .chosen_i(channel), .number_o(channel_d)
  );
  flitwise_select #(.WAYS(QUEUES), .WIDTH(FLIT_BITS)) link_port (
      .chosen_i(chosen), .words_i(flits), .word_o(flit)
  );
  if (ROUTE_BITS > 0) begin : looking_ahead
    localparam int KEY_BITS = KEYS > 1 ? $clog2(KEYS) : 1;
    logic [ROUTE_BITS-1:0] route;

    flitwise_next_route #(
        .KEYS(KEYS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .ROUTE_BITS(ROUTE_BITS),
        .ROWS(NEXT_ROUTES)
    ) next_route (
        .key_i    (KEY_BITS'({flit[2+LENGTH_AT+LENGTH_BITS+:CLASS_PINS], flit[2+:STAMP_AT]})),
        .channel_i(channel_d),
        .route_o  (route)
    );
    assign routed = flit | FLIT_BITS'(route) << FIELD_BITS + 2;
  end else begin : routed_there
    wire unused_routes = |NEXT_ROUTES;
    assign routed = flit;
  end
  flitwise_pipeline #(.WIDTH(FLIT_BITS + CHANNEL_BITS + 1), .CYCLES(SEND_CYCLES)) sent (
      .clk_i, .rst_ni, .word_i({routed, channel_d, send}), .word_o(flit_o)
  );

  if (FLOW == "handshake") begin : calling
    logic rested;

    flitwise_caller #(.BACKOFF_CYCLES(BACKOFF_CYCLES), .SEED(TERMINAL)) caller (
        .clk_i, .rst_ni,
        .acknowledge_i(back_i[0]), .refuse_i(refused), .hang_up_i(send && flit[0]),
        .connected_o(has_slot[0]), .rested_o(rested)
    );
    assign {probe, refused} = {send_valid_i[0] && !sending[0] && rested, back_i[1]};
    assign takes_head = has_slot;
  end else if (FLOW == "none") begin : unchecked
    wire unused_back = |back_i;
    assign {probe, refused} = 0;
    assign {has_slot, takes_head} = '1;
  end else begin : flow_controlled
    localparam int BITS = $clog2(CREDITS + 1);
    logic [CHANNELS*BITS-1:0] credits;
    logic [CHANNELS-1:0] has_room;
    logic ready;

    flitwise_room #(
        .STOPS(FLOW == "stop"), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS),
        .BACK_BITS(BACK_BITS), .CREDITS(CREDITS)
    ) room (
        .clk_i, .rst_ni, .back_i,
        .spend_i(send ? channel : 0), .has_room_o(has_room), .credits_o(credits)
    );
    flitwise_pacer #(.BEATS(BEATS), .FLITS(FLITS)) pacer (
        .clk_i, .rst_ni, .send_i(send), .tail_i(1'b0), .ready_o(ready)
    );
    assign has_slot = ready ? has_room : 0;
    for (genvar v = 0; v < CHANNELS; v++) begin : vc
      wire is_empty = credits[v*BITS+:BITS] == BITS'(CREDITS);
      assign takes_head[v] = has_slot[v] && (!WAIT_FOR_TAIL_CREDIT || is_empty);
    end
    assign {probe, refused} = 0;
  end

  logic [STAMP_PINS-1:0] now;
  flitwise_cycle_counter #(.BITS(STAMP_PINS)) counter (.clk_i, .rst_ni, .now_o(now));

  // A field that the network does not read has no wires.
  wire unused = |{send_via_i, send_length_i, send_class_i, TERMINAL, BACKOFF_CYCLES, CREDITS,
                  BEATS, FLITS, WAIT_FOR_TAIL_CREDIT, TAKES_STAMPS, send_stamp_i, now};

  for (genvar q = 0; q < QUEUES; q++) begin : queue
    logic [FIELD_BITS-1:0] fields;

    assign allowed[q*CHANNELS+:CHANNELS] = CLASS_CHANNELS[
        (CLASSES > 1 ? 32'(send_class_i[q*CLASS_PINS+:CLASS_PINS]) : 0)*CHANNELS+:CHANNELS];
    assign flits[q*FLIT_BITS+:FLIT_BITS] = {
      send_payload_i[q*PAYLOAD_BITS+:PAYLOAD_BITS], (ROUTE_BITS + FIELD_BITS)'(fields),
      !sending[q], send_tail_i[q] && !probe
    };
    assign fields[DESTINATION_BITS-1:0] = send_destination_i[q*DESTINATION_BITS+:DESTINATION_BITS];

    if (VIA_BITS > 0) begin : drawn
      assign fields[DESTINATION_BITS+:VIA_BITS] = send_via_i[q*VIA_PINS+:VIA_PINS];
    end
    if (LENGTH_BITS > 0) begin : measured
      assign fields[LENGTH_AT+:LENGTH_BITS] = send_length_i[q*LENGTH_PINS+:LENGTH_PINS];
    end
    if (CLASS_BITS > 0) begin : classed
      assign fields[LENGTH_AT+LENGTH_BITS+:CLASS_BITS] = send_class_i[q*CLASS_PINS+:CLASS_PINS];
    end
    if (SOURCE_BITS > 0) begin : signed_for
      assign fields[FIELD_BITS-1-:SOURCE_BITS] = SOURCE_BITS'(TERMINAL);
    end
    if (STAMP_BITS > 0 && TAKES_STAMPS) begin : dated
      assign fields[STAMP_AT+:STAMP_BITS] = send_stamp_i[q*STAMP_PINS+:STAMP_PINS];
    end else if (STAMP_BITS > 0) begin : stamped
      logic [STAMP_BITS-1:0] stamp_d, stamp_q;

      assign stamp_d = sending[q] ? stamp_q : now;
      assign fields[STAMP_AT+:STAMP_BITS] = stamp_d;
      always_ff @(posedge clk_i) stamp_q <= stamp_d;
    end
  end

  flitwise_pipeline #(.WIDTH(FLIT_BITS + CHANNEL_BITS + 1), .CYCLES(1)) received (
      .clk_i, .rst_ni,
      .word_i({flit_i[CHANNEL_BITS+1+:FLIT_BITS], flit_i[CHANNEL_BITS:1] & WIRED, flit_i[0]}),
      .word_o({receive_flit_o, receive_channel_o, receive_valid_o})
  );
  if (RECEIVE_FLOW == "credits") begin : crediting
    assign back_o = BACK_BITS'({receive_channel_o, receive_valid_o});
  end else begin : acknowledging
    assign back_o = BACK_BITS'(RECEIVE_FLOW == "handshake" && receive_valid_o && receive_flit_o[1]);
  end
endmodule
