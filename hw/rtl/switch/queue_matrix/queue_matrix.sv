// The switch with a queue for each pair of input and output: virtual output queues (VOQ), or
// crosspoint buffers.
//
//   inputs ─► steering ─► queues ─► switch allocation, or an arbiter for each output ─► flit_o
//                            ▲                          │
//                        output VCs ◄───────────────────┘
//
// A flit waits at its input until its queue has space, and can request the switch in the cycle in
// which it is steered. It leaves that queue with its grant, and then takes the allocator's cycles
// and the crossbar's. flitwise_inputs and flitwise_output_channels explain their parameters.
module flitwise_queue_matrix #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    parameter int STAMP_BITS   = 0,
    parameter int LENGTH_BITS  = 0,
    parameter int CLASS_BITS   = 0,
    // Set by the switch's design.
    parameter int           LATCH_CYCLES            = 0,
    parameter int           WRITE_CYCLES            = 0,
    parameter logic         BYPASS                  = 0,
    parameter int           ROUTE_CYCLES            = 0,
    parameter int           DEPTH                   = 4,
    parameter logic         STORES_PACKETS          = 0,
    parameter logic [255:0] THRESHOLD               = "head",
    parameter int           READ_PORTS              = 1,  // of an input; 0 if each queue has its own
    parameter logic         HOLD_FOR_PACKET         = 0,
    parameter int           TOP_CLASS               = 0,
    parameter logic         BODY_FIRST              = 0,
    parameter logic [255:0] SWITCH_ALLOCATOR        = "islip",
    parameter logic [255:0] SWITCH_ARBITER          = "round-robin",
    parameter int           SWITCH_ITERATIONS       = 1,
    parameter int           SWITCH_ALLOCATOR_CYCLES = 1,
    parameter int           CROSSBAR_CYCLES         = 1,
    parameter int           TURNAROUND              = 0,
    // Set by the switch's place in the network.
    parameter int                    INPUTS            = 2,
    parameter int                    OUTPUTS           = 2,
    parameter logic [ 32*INPUTS-1:0] INPUT_CHANNELS    = {INPUTS{32'd1}},
    parameter logic [ 32*INPUTS-1:0] INPUT_DEPTHS      = {INPUTS{32'd4}},
    parameter logic [ 32*INPUTS-1:0] INPUT_ROUND_TRIPS = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CHANNELS   = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CREDITS    = {OUTPUTS{32'd4}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_STOPS      = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CLEARANCES = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_BEATS      = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_FLITS      = {OUTPUTS{32'd1}},
    parameter int                    SEED              = 0,
    // Set by the routing.
    parameter int                                      TABLES      = 1,
    parameter logic [TABLES*(OUTPUTS+1)*ADDRESSES-1:0] ROUTES      = 'b11_10_01,
    parameter logic [                   32*INPUTS-1:0] LANE_TABLES = 0,

    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*LINK_BITS-1:0] flit_i,  // {flit, VC, valid} for each input
    output logic [ INPUTS*BACK_BITS-1:0] back_o,
    output logic [OUTPUTS*LINK_BITS-1:0] flit_o,
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i   // counts from the next cycle
);
  localparam int AGE_BITS = STAMP_BITS > 0 ? STAMP_BITS : 1;
  localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1;
  localparam int CLASS_PINS = CLASS_BITS > 0 ? CLASS_BITS : 1;
  localparam int ROOM_BITS = LENGTH_PINS + 1;
  localparam int PAIRS = OUTPUTS * INPUTS;

  // By input.
  logic [             INPUTS-1:0] unused_heads, unused_alone, unused_tails, holds, pops;
  logic [    INPUTS*AGE_BITS-1:0] unused_ages;
  logic [ INPUTS*LENGTH_PINS-1:0] lengths;
  logic [  INPUTS*CLASS_PINS-1:0] unused_classes;
  logic [INPUTS*(ADDRESSES > 1 ? $clog2(ADDRESSES) : 1)-1:0] unused_keys;
  logic [INPUTS*CHANNEL_BITS-1:0] unused_channels;
  logic [     INPUTS*OUTPUTS-1:0] routing, crossing, unused_others;
  logic [   INPUTS*FLIT_BITS-1:0] arriving;
  // By pair: [output][input].
  logic [           PAIRS-1:0] requests, heads, tails, grants;
  logic [  PAIRS*AGE_BITS-1:0] ages;
  logic [PAIRS*CLASS_PINS-1:0] classes;
  logic [ PAIRS*FLIT_BITS-1:0] fronts, offered;
  // By output.
  logic [          OUTPUTS-1:0] sends, endings, can_send;
  logic [OUTPUTS*ROOM_BITS-1:0] room;

  logic [AGE_BITS-1:0] now;
  flitwise_cycle_counter #(.BITS(AGE_BITS)) counter (.clk_i, .rst_ni, .now_o(now));

  flitwise_inputs #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .BACK_BITS(BACK_BITS), .STAMP_BITS(STAMP_BITS), .LENGTH_BITS(LENGTH_BITS),
      .CLASS_BITS(CLASS_BITS), .LATCH_CYCLES(LATCH_CYCLES), .WRITE_CYCLES(WRITE_CYCLES),
      .BYPASS(BYPASS), .ROUTE_CYCLES(ROUTE_CYCLES),
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .INPUT_CHANNELS(INPUT_CHANNELS),
      .INPUT_DEPTHS(INPUT_DEPTHS), .INPUT_ROUND_TRIPS(INPUT_ROUND_TRIPS),
      .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) inputs (
      .clk_i, .rst_ni, .flit_i, .back_o,
      .head_o(unused_heads), .tail_o(unused_tails), .age_o(unused_ages), .length_o(lengths),
      .alone_o(unused_alone),
      .class_o(unused_classes), .key_o(unused_keys),
      .routing_o(routing), .hold_i(holds), .crossing_o(crossing),
      .others_o(unused_others), .chosen_i('0),
      .channel_o(unused_channels), .pop_i(pops), .flit_o(arriving)
  );

  for (genvar i = 0; i < INPUTS; i++) begin : from
    logic [OUTPUTS-1:0] has_slot, cleared, push;
    logic [OUTPUTS*ROOM_BITS-1:0] queue_room;

    flitwise_clearance #(.OUTPUTS(OUTPUTS), .CHANNELS(1), .LENGTH_PINS(LENGTH_PINS)) steering (
        .wanted_i (routing[i*OUTPUTS+:OUTPUTS]),
        .length_i (lengths[i*LENGTH_PINS+:LENGTH_PINS]),
        .room_i   (queue_room),
        .cleared_o(cleared)
    );
    assign push     = cleared | (crossing[i*OUTPUTS+:OUTPUTS] & has_slot);
    assign holds[i] = |cleared;
    assign pops[i]  = |push;

    for (genvar o = 0; o < OUTPUTS; o++) begin : to
      localparam int P = o * INPUTS + i;

      flitwise_pair_queue #(
          .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .STAMP_BITS(STAMP_BITS),
          .LENGTH_BITS(LENGTH_BITS), .CLASS_BITS(CLASS_BITS), .DEPTH(DEPTH),
          .STORES_PACKETS(STORES_PACKETS), .THRESHOLD(THRESHOLD)
      ) queue (
          .clk_i, .rst_ni,
          .now_i     (now),
          .has_slot_o(has_slot[o]),
          .room_o    (queue_room[o*ROOM_BITS+:ROOM_BITS]),
          .push_i    (push[o]),
          .flit_i    (arriving[i*FLIT_BITS+:FLIT_BITS]),
          .can_send_i(can_send[o]),
          .room_i    (room[o*ROOM_BITS+:ROOM_BITS]),
          .request_o (requests[P]),
          .age_o     (ages[P*AGE_BITS+:AGE_BITS]),
          .class_o   (classes[P*CLASS_PINS+:CLASS_PINS]),
          .head_o    (heads[P]),
          .tail_o    (tails[P]),
          .flit_o    (fronts[P*FLIT_BITS+:FLIT_BITS]),
          .pop_i     (grants[P])
      );
    end
  end

  if (READ_PORTS > 0) begin : at_inputs
    flitwise_shared_rows #(
        .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .READ_PORTS(READ_PORTS), .FLIT_BITS(FLIT_BITS),
        .AGE_BITS(AGE_BITS), .CLASS_PINS(CLASS_PINS), .HOLD_FOR_PACKET(HOLD_FOR_PACKET),
        .TOP_CLASS(TOP_CLASS), .BODY_FIRST(BODY_FIRST), .ALLOCATOR(SWITCH_ALLOCATOR),
        .ARBITER(SWITCH_ARBITER), .ITERATIONS(SWITCH_ITERATIONS), .SEED(SEED)
    ) matching (
        .clk_i, .rst_ni,
        .request_i(requests), .age_i(ages), .class_i(classes), .head_i(heads), .tail_i(tails),
        .flit_i(fronts), .grant_o(grants), .flit_o(offered)
    );
  end else begin : at_crosspoints
    wire unused = |{SWITCH_ALLOCATOR, SWITCH_ITERATIONS};
    assign offered = fronts;

    for (genvar o = 0; o < OUTPUTS; o++) begin : column
      logic [INPUTS-1:0] urgent;

      flitwise_precedence #(
          .INPUTS(INPUTS), .CHOICES(1), .OUTPUTS(1), .CLASS_PINS(CLASS_PINS),
          .HOLD_FOR_PACKET(HOLD_FOR_PACKET), .TOP_CLASS(TOP_CLASS), .BODY_FIRST(BODY_FIRST)
      ) precedence (
          .clk_i, .rst_ni,
          .request_i(requests[o*INPUTS+:INPUTS]),
          .in_vain_i({INPUTS{1'b0}}),
          .guess_i  ({INPUTS{1'b0}}),
          .class_i  (classes[o*INPUTS*CLASS_PINS+:INPUTS*CLASS_PINS]),
          .head_i   (heads[o*INPUTS+:INPUTS]),
          .tail_i   (tails[o*INPUTS+:INPUTS]),
          .request_o(urgent),
          .crossed_i(grants[o*INPUTS+:INPUTS])
      );
      flitwise_arbiter #(
          .KIND(SWITCH_ARBITER), .REQUESTERS(INPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED + INPUTS + o)
      ) output_arbiter (
          .clk_i, .rst_ni,
          .request_i(urgent),
          .age_i    (ages[o*INPUTS*AGE_BITS+:INPUTS*AGE_BITS]),
          .grant_o  (grants[o*INPUTS+:INPUTS]),
          .used_i   (|urgent)
      );
    end
  end

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [FLIT_BITS-1:0] granted, leaving;
    logic valid;

    flitwise_select #(.WAYS(INPUTS), .WIDTH(FLIT_BITS)) crosspoints (
        .chosen_i(grants[o*INPUTS+:INPUTS]),
        .words_i (offered[o*INPUTS*FLIT_BITS+:INPUTS*FLIT_BITS]),
        .word_o  (granted)
    );
    assign {sends[o], endings[o]} = {|grants[o*INPUTS+:INPUTS], granted[0]};

    flitwise_pipeline #(
        .WIDTH(FLIT_BITS + 1), .CYCLES(SWITCH_ALLOCATOR_CYCLES + CROSSBAR_CYCLES)
    ) stage (.clk_i, .rst_ni, .word_i({granted, sends[o]}), .word_o({leaving, valid}));
    assign flit_o[o*LINK_BITS+:LINK_BITS] = {leaving, {CHANNEL_BITS{1'b0}}, valid};
  end

  flitwise_output_channels #(
      .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS), .LENGTH_BITS(LENGTH_BITS),
      .TURNAROUND(TURNAROUND), .OUTPUTS(OUTPUTS), .OUTPUT_CHANNELS(OUTPUT_CHANNELS),
      .OUTPUT_CREDITS(OUTPUT_CREDITS), .OUTPUT_STOPS(OUTPUT_STOPS),
      .OUTPUT_CLEARANCES(OUTPUT_CLEARANCES), .OUTPUT_BEATS(OUTPUT_BEATS),
      .OUTPUT_FLITS(OUTPUT_FLITS)
  ) outputs (
      .clk_i, .rst_ni, .back_i,
      .claim_i(sends), .send_i(sends), .tail_i(endings), .room_o(room), .can_send_o(can_send)
  );

`ifdef FLITWISE_ASSERTIONS
  for (genvar o = 0; o < OUTPUTS; o++) begin : check_output
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(grants[o*INPUTS+:INPUTS])) else $error("the crossbar select is not one-hot");
    end
  end
`endif
endmodule
