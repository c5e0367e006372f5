// The input units that switches share: everything between the links and the allocators.
//
//   flit_i ─► latch ─► write port ─► for each VC: FIFO, gate, route lookup, state ─► requests
//   back_o ◄─── credits ◄─────────── read ports ◄───────────────────────────────── hold, pop
//
// An input VC (a `lane`) has the number input * CHANNELS + VC. Lists hold 32 bits for each input or
// input VC, the first lowest. A flit that is popped stays in its slot for RELEASE_CYCLES, and is
// then read out through port number VC % READ_PORTS of its input.
module flitwise_inputs #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    parameter int STAMP_BITS   = 0,
    parameter int LENGTH_BITS  = 0,
    parameter int CLASS_BITS   = 0,
    parameter int ROUTE_AT     = 0,  // under lookahead routing, where a header names the output
    parameter int ROUTE_BITS   = 0,
    // Set by the switch's design.
    parameter int           CHANNELS       = 1,
    parameter int           LATCH_CYCLES   = 0,
    parameter int           WRITE_CYCLES   = 0,
    parameter logic         BYPASS         = 0,
    parameter logic [255:0] THRESHOLD      = "head",
    parameter int           ROUTE_CYCLES   = 0,
    parameter int           HOLD_CYCLES    = 0,  // from `hold_i` until `crossing_o`, if more than 1
    parameter int           RELEASE_CYCLES = 0,
    parameter int           READ_PORTS     = 1,
    // Set by the switch's place in the network.
    parameter int                   INPUTS            = 2,
    parameter int                   OUTPUTS           = 2,
    parameter logic [32*INPUTS-1:0] INPUT_CHANNELS    = {INPUTS{32'd1}},
    parameter logic [32*INPUTS-1:0] INPUT_DEPTHS      = {INPUTS{32'd4}},
    parameter logic [32*INPUTS-1:0] INPUT_ROUND_TRIPS = 0,  // of stop wires, or 0 for credits
    // Set by the routing: some tables, and which of them holds each input VC's routes and alternatives.
    parameter logic                                      ADAPTIVE          = 0,
    parameter int                                        KEYS              = ADDRESSES,
    parameter int                                        TABLES            = 1,
    parameter logic [TABLES*(OUTPUTS+CHANNELS)*KEYS-1:0] ROUTES            = 'b11_10_01,
    parameter logic [            32*INPUTS*CHANNELS-1:0] LANE_TABLES       = 0,
    parameter logic [            32*INPUTS*CHANNELS-1:0] LANE_ALTERNATIVES = 0,

    localparam int LANES        = INPUTS * CHANNELS,
    localparam int EXITS        = OUTPUTS * CHANNELS,
    localparam int LINK_BITS    = FLIT_BITS + CHANNEL_BITS + 1,
    localparam int AGE_BITS     = STAMP_BITS > 0 ? STAMP_BITS : 1,
    localparam int LENGTH_PINS  = LENGTH_BITS > 0 ? LENGTH_BITS : 1,
    localparam int CLASS_PINS   = CLASS_BITS > 0 ? CLASS_BITS : 1,
    localparam int KEY_BITS     = KEYS > 1 ? $clog2(KEYS) : 1
) (
    input  logic                                   clk_i,
    input  logic                                   rst_ni,
    input  logic [           INPUTS*LINK_BITS-1:0] flit_i,      // {flit, VC, valid}
    output logic [           INPUTS*BACK_BITS-1:0] back_o,
    // Of each input VC's front flit.
    output logic [                      LANES-1:0] head_o,
    output logic [                      LANES-1:0] tail_o,
    output logic [                      LANES-1:0] alone_o,     // no flit is behind it
    output logic [             LANES*AGE_BITS-1:0] age_o,
    output logic [          LANES*LENGTH_PINS-1:0] length_o,    // its packet's flits, less one
    output logic [           LANES*CLASS_PINS-1:0] class_o,
    output logic [             LANES*KEY_BITS-1:0] key_o,       // what its routes depend on
    // A head that holds no output VC.
    output logic [                LANES*EXITS-1:0] routing_o,   // [input VC][output][VC] allowed
    output logic [                LANES*EXITS-1:0] others_o,    // the alternatives, if ADAPTIVE
    input  logic [             LANES*CHANNELS-1:0] hold_i,      // it takes one at this edge
    input  logic [              LANES*OUTPUTS-1:0] chosen_i,    // of this output, if ADAPTIVE
    // A flit whose packet holds one.
    output logic [              LANES*OUTPUTS-1:0] crossing_o,  // [input VC][output]
    output logic [         LANES*CHANNEL_BITS-1:0] channel_o,
    // A head may be popped at the edge at which it takes its output VC.
    input  logic [                      LANES-1:0] pop_i,
    output logic [INPUTS*READ_PORTS*FLIT_BITS-1:0] flit_o
);
  localparam int ADDRESS_BITS = ADDRESSES > 1 ? $clog2(ADDRESSES) : 1;
  localparam int HEADER_BITS = 2 + ADDRESS_BITS + STAMP_BITS + LENGTH_BITS + CLASS_BITS;
  localparam int FRONT_BITS = ROUTE_BITS > 0 ? ROUTE_AT + ROUTE_BITS : HEADER_BITS;
  localparam int TABLE_BITS = (OUTPUTS + CHANNELS) * KEYS;

  logic [AGE_BITS-1:0] now;
  flitwise_cycle_counter #(.BITS(AGE_BITS)) counter (.clk_i, .rst_ni, .now_o(now));

  for (genvar i = 0; i < INPUTS; i++) begin : in
    localparam int QUEUES = INPUT_CHANNELS[32*i+:32];
    localparam int DEPTH = INPUT_DEPTHS[32*i+:32];
    localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
    localparam int COUNT_BITS = $clog2(DEPTH + 1);

    logic [LINK_BITS-1:0] latched;
    logic [QUEUES-1:0] drained, arrived, push, freed;
    logic [QUEUES*FLIT_BITS-1:0] written, stored;
    logic [QUEUES*SLOT_BITS-1:0] front_slots, read_slots;

    flitwise_input_latch #(.WIDTH(LINK_BITS), .CYCLES(LATCH_CYCLES)) latch (
        .clk_i, .rst_ni, .flit_i(flit_i[i*LINK_BITS+:LINK_BITS]), .flit_o(latched)
    );
    flitwise_write_port #(
        .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS), .QUEUES(QUEUES),
        .CYCLES(WRITE_CYCLES), .BYPASS(BYPASS)
    ) write_port (
        .clk_i, .rst_ni,
        .flit_i(latched), .drained_i(drained), .arrived_o(arrived), .push_o(push), .flit_o(written)
    );

    for (genvar v = 0; v < QUEUES; v++) begin : vc
      localparam int LANE = i * CHANNELS + v;
      localparam int ROUTE_TABLE = LANE_TABLES[32*LANE+:32];

      logic [COUNT_BITS-1:0] count;
      logic [FRONT_BITS-1:0] front;
      logic [ADDRESS_BITS-1:0] address;
      logic [KEY_BITS-1:0] key;
      logic [LENGTH_PINS-1:0] length;
      logic [OUTPUTS-1:0] route;
      logic [EXITS-1:0] allowed;
      logic [CHANNELS-1:0] hold;
      logic admitted, routing;

      flitwise_fifo #(.WIDTH(FLIT_BITS), .DEPTH(DEPTH), .FRONT_BITS(FRONT_BITS)) fifo (
          .clk_i, .rst_ni,
          .push_i      (push[v]),
          .flit_i      (written[v*FLIT_BITS+:FLIT_BITS]),
          .count_o     (count),
          .front_o     (front),
          .front_slot_o(front_slots[v*SLOT_BITS+:SLOT_BITS]),
          .pop_i       (pop_i[LANE]),
          .read_slot_i (read_slots[v*SLOT_BITS+:SLOT_BITS]),
          .flit_o      (stored[v*FLIT_BITS+:FLIT_BITS])
      );
      flitwise_fields #(
          .ADDRESSES(ADDRESSES), .STAMP_BITS(STAMP_BITS), .LENGTH_BITS(LENGTH_BITS),
          .CLASS_BITS(CLASS_BITS)
      ) fields (
          .header_i (front[HEADER_BITS-1:0]),
          .now_i    (now),
          .head_o   (head_o[LANE]),
          .tail_o   (tail_o[LANE]),
          .address_o(address),
          .age_o    (age_o[LANE*AGE_BITS+:AGE_BITS]),
          .length_o (length),
          .class_o  (class_o[LANE*CLASS_PINS+:CLASS_PINS])
      );
      flitwise_gate #(.THRESHOLD(THRESHOLD)) gate (
          .clk_i, .rst_ni,
          .whole_i  (32'(count) > 32'(length)),
          .open_o   (admitted),
          .blocked_i(routing && hold == 0),
          .through_i(hold != 0)
      );
      assign key = KEY_BITS'({class_o[LANE*CLASS_PINS+:CLASS_PINS], address});
      assign key_o[LANE*KEY_BITS+:KEY_BITS] = key;
      if (ROUTE_BITS > 0) begin : looked_ahead
        logic [CHANNELS-1:0] channels;
        logic unused_output;
        wire unused = |front;

        // The header brings the output, so only the table's rows for the VCs are left.
        flitwise_route_lookup #(
            .KEYS(KEYS), .OUTPUTS(1), .CHANNELS(CHANNELS),
            .ROWS({ROUTES[ROUTE_TABLE*TABLE_BITS+OUTPUTS*KEYS+:CHANNELS*KEYS], {KEYS{1'b1}}})
        ) route_lookup (.key_i(key), .output_o(unused_output), .channels_o(channels));
        assign route = OUTPUTS'(1) << front[ROUTE_AT+:ROUTE_BITS];
        for (genvar o = 0; o < OUTPUTS; o++) begin : out
          assign allowed[o*CHANNELS+:CHANNELS] = route[o] ? channels : 0;
        end
      end else begin : looked_up
        flitwise_route_lookup #(
            .KEYS(KEYS), .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS),
            .ROWS(ROUTES[ROUTE_TABLE*TABLE_BITS+:TABLE_BITS])
        ) route_lookup (.key_i(key), .output_o(route), .channels_o(allowed));
      end
      if (ADAPTIVE) begin : adaptive
        logic [OUTPUTS-1:0] unused_outputs;
        logic [EXITS-1:0] others;

        flitwise_route_lookup #(
            .KEYS(KEYS), .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS),
            .ROWS(ROUTES[LANE_ALTERNATIVES[32*LANE+:32]*TABLE_BITS+:TABLE_BITS])
        ) alternatives (.key_i(key), .output_o(unused_outputs), .channels_o(others));
        assign others_o[LANE*EXITS+:EXITS] = routing ? others : 0;
      end else begin : oblivious
        wire unused = |LANE_ALTERNATIVES;
        assign others_o[LANE*EXITS+:EXITS] = 0;
      end
      flitwise_lane #(
          .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS),
          .ROUTE_CYCLES(ROUTE_CYCLES), .HOLD_CYCLES(HOLD_CYCLES)
      ) control (
          .clk_i, .rst_ni,
          .occupied_i(count != 0),
          .admitted_i(admitted),
          .tail_i    (front[0]),
          .route_i   (ADAPTIVE ? chosen_i[LANE*OUTPUTS+:OUTPUTS] : route),
          .routing_o (routing),
          .hold_i    (hold),
          .crossing_o(crossing_o[LANE*OUTPUTS+:OUTPUTS]),
          .channel_o (channel_o[LANE*CHANNEL_BITS+:CHANNEL_BITS]),
          .pop_i     (pop_i[LANE])
      );
      assign hold = hold_i[LANE*CHANNELS+:CHANNELS];
      assign alone_o[LANE] = count == COUNT_BITS'(1);
      assign drained[v] = count == COUNT_BITS'(pop_i[LANE]);
      assign length_o[LANE*LENGTH_PINS+:LENGTH_PINS] = length;
      assign routing_o[LANE*EXITS+:EXITS] = routing ? allowed : 0;
    end

    // The VCs that this input's link does not have.
    for (genvar lane = i * CHANNELS + QUEUES; lane < (i + 1) * CHANNELS; lane++) begin : absent
      wire unused = |{hold_i[lane*CHANNELS+:CHANNELS], chosen_i[lane*OUTPUTS+:OUTPUTS], pop_i[lane]};
      assign {head_o[lane], tail_o[lane], alone_o[lane], age_o[lane*AGE_BITS+:AGE_BITS]} = 0;
      assign length_o[lane*LENGTH_PINS+:LENGTH_PINS] = 0;
      assign {class_o[lane*CLASS_PINS+:CLASS_PINS], key_o[lane*KEY_BITS+:KEY_BITS]} = 0;
      assign {routing_o[lane*EXITS+:EXITS], others_o[lane*EXITS+:EXITS]} = 0;
      assign crossing_o[lane*OUTPUTS+:OUTPUTS] = 0;
      assign channel_o[lane*CHANNEL_BITS+:CHANNEL_BITS] = 0;
    end

    for (genvar p = 0; p < READ_PORTS; p++) begin : port
      localparam int SERVED = (QUEUES - p + READ_PORTS - 1) / READ_PORTS;

      if (SERVED > 0) begin : wired
        logic [SERVED-1:0] grant, read;
        logic [SERVED*SLOT_BITS-1:0] front_slot, read_slot;
        logic [SERVED*FLIT_BITS-1:0] flits;

        for (genvar q = 0; q < SERVED; q++) begin : queue
          localparam int V = q * READ_PORTS + p;
          assign grant[q] = pop_i[i*CHANNELS+V];
          assign front_slot[q*SLOT_BITS+:SLOT_BITS] = front_slots[V*SLOT_BITS+:SLOT_BITS];
          assign read_slots[V*SLOT_BITS+:SLOT_BITS] = read_slot[q*SLOT_BITS+:SLOT_BITS];
          assign flits[q*FLIT_BITS+:FLIT_BITS] = stored[V*FLIT_BITS+:FLIT_BITS];
          assign freed[V] = read[q];
        end
        flitwise_read_port #(
            .FLIT_BITS(FLIT_BITS), .QUEUES(SERVED), .SLOT_BITS(SLOT_BITS), .CYCLES(RELEASE_CYCLES)
        ) read_port (
            .clk_i, .rst_ni,
            .grant_i     (grant),
            .front_slot_i(front_slot),
            .read_slot_o (read_slot),
            .flit_i      (flits),
            .flit_o      (flit_o[(i*READ_PORTS+p)*FLIT_BITS+:FLIT_BITS]),
            .freed_o     (read)
        );
      end else begin : absent
        assign flit_o[(i*READ_PORTS+p)*FLIT_BITS+:FLIT_BITS] = 0;
      end
    end

    flitwise_returns #(
        .CHANNELS(QUEUES), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS), .DEPTH(DEPTH),
        .ROUND_TRIP(INPUT_ROUND_TRIPS[32*i+:32]), .OWES(READ_PORTS > 1 && QUEUES > 1)
    ) returns (
        .clk_i, .rst_ni,
        .arrived_i(arrived), .freed_i(freed), .back_o(back_o[i*BACK_BITS+:BACK_BITS])
    );
  end
endmodule
