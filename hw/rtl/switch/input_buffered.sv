// The input-buffered wormhole switch.
//
// Every decision about a flit is made in one cycle. The grant then waits SWITCH_ALLOCATOR_CYCLES in
// the read and select stages, reads the flit out of its slot, and steers it through the crossbar.
// No output depends on an input of the same cycle.
//
// flitwise_link lays out a flit and the backward wires. Lists hold 32 bits for each port or lane,
// the first lowest. A lane is one channel of one input, and is number input * CHANNELS + channel.
module flitwise_input_buffered #(
    // The network's.
    parameter int TERMINALS    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    // The design's.
    parameter int           CHANNELS                = 2,
    parameter int           LATCH_CYCLES            = 0,
    parameter int           WRITE_CYCLES            = 0,
    parameter int           ROUTE_CYCLES            = 0,
    parameter logic [255:0] VC_ALLOCATOR            = "separable-input-first",  // or "none"
    parameter logic [255:0] VC_ARBITER              = "round-robin",
    parameter int           VC_ITERATIONS           = 1,
    parameter int           VC_ALLOCATOR_CYCLES     = 1,
    parameter logic [255:0] SWITCH_ALLOCATOR        = "separable-input-first",
    parameter logic [255:0] SWITCH_ARBITER          = "round-robin",
    parameter int           SWITCH_ITERATIONS       = 1,
    parameter int           SWITCH_ALLOCATOR_CYCLES = 1,
    parameter int           CROSSBAR_CYCLES         = 1,
    parameter int           STAMP_BITS              = 0,  // 0 unless an arbiter reads ages
    // The site's.
    parameter int                    INPUTS          = 2,
    parameter int                    OUTPUTS         = 2,
    parameter logic [ 32*INPUTS-1:0] INPUT_CHANNELS  = {INPUTS{32'd2}},
    parameter logic [ 32*INPUTS-1:0] INPUT_DEPTHS    = {INPUTS{32'd4}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CHANNELS = {OUTPUTS{32'd2}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CREDITS  = {OUTPUTS{32'd4}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_STOPS    = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_BEATS    = {OUTPUTS{32'd1}},
    parameter int                    SEED            = 0,
    // The routing's: some tables, and which of them each lane uses.
    parameter int                                             TABLES      = 1,
    parameter logic [TABLES*(OUTPUTS+CHANNELS)*TERMINALS-1:0] ROUTES      = 'b11_11_10_01,
    parameter logic [                 32*INPUTS*CHANNELS-1:0] LANE_TABLES = 0,

    localparam int CREDIT_BITS = CHANNEL_BITS + 1,
    localparam int LINK_BITS   = FLIT_BITS + CREDIT_BITS
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*LINK_BITS-1:0] flit_i,  // {flit, channel, valid} for each input
    output logic [ INPUTS*BACK_BITS-1:0] back_o,  // a credit, as a slot is read out
    output logic [OUTPUTS*LINK_BITS-1:0] flit_o,  // {flit, channel, valid} for each output
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i   // counts from the next cycle
);
  localparam int LANES = INPUTS * CHANNELS;
  localparam int EXITS = OUTPUTS * CHANNELS;  // the channels of all outputs
  localparam int DESTINATION_BITS = TERMINALS > 1 ? $clog2(TERMINALS) : 1;
  localparam int FRONT_BITS = STAMP_BITS + DESTINATION_BITS + 2;
  localparam int AGE_BITS = STAMP_BITS > 0 ? STAMP_BITS : 1;
  localparam int TABLE_BITS = (OUTPUTS + CHANNELS) * TERMINALS;
  localparam int INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;
  localparam int SELECT_BITS = INPUT_BITS + CREDIT_BITS;

  logic [               EXITS-1:0] free, can_send, claims;
  logic [      LANES*AGE_BITS-1:0] ages;
  logic [LANES*CHANNELS*EXITS-1:0] channel_bids;
  logic [      LANES*CHANNELS-1:0] channel_grants;
  logic [       LANES*OUTPUTS-1:0] switch_bids;
  logic [               LANES-1:0] switch_grants;
  logic [      OUTPUTS*INPUTS-1:0] switch_matches;
  logic [  INPUTS*CREDIT_BITS-1:0] winners;  // {output channel, tail} of each input's granted flit
  logic [    INPUTS*FLIT_BITS-1:0] read_flits;
  logic [ OUTPUTS*SELECT_BITS-1:0] selects;

  logic [AGE_BITS-1:0] now;
  if (STAMP_BITS > 0) begin : timed
    flitwise_cycle_counter #(.BITS(STAMP_BITS)) counter (.clk_i, .rst_ni, .now_o(now));
  end else begin : untimed
    assign now = 0;
  end

  for (genvar i = 0; i < INPUTS; i++) begin : in
    localparam int QUEUES = INPUT_CHANNELS[32*i+:32];
    localparam int DEPTH = INPUT_DEPTHS[32*i+:32];
    localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
    localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(QUEUES) - 1);

    logic [LINK_BITS-1:0] latched, written;
    logic [QUEUES-1:0] push, granted;
    logic [CHANNEL_BITS-1:0] granted_channel;
    logic [SLOT_BITS-1:0] granted_slot, read_slot;
    logic [CREDIT_BITS-1:0] read;
    logic [QUEUES*(SLOT_BITS+CREDIT_BITS)-1:0] bidders;
    logic [QUEUES*FLIT_BITS-1:0] slot_flits;

    flitwise_input_latch #(.WIDTH(LINK_BITS), .CYCLES(LATCH_CYCLES)) latch (
        .clk_i, .rst_ni, .flit_i(flit_i[i*LINK_BITS+:LINK_BITS]), .flit_o(latched)
    );
    flitwise_pipeline #(.WIDTH(LINK_BITS), .CYCLES(WRITE_CYCLES)) write_stage (
        .clk_i, .rst_ni, .word_i(latched), .word_o(written)
    );
    assign push    = QUEUES'(written[0]) << (written[CHANNEL_BITS:1] & WIRED);
    assign granted = switch_grants[i*CHANNELS+:QUEUES];

    for (genvar v = 0; v < QUEUES; v++) begin : vc
      localparam int LANE = i * CHANNELS + v;
      localparam int ROUTE_TABLE = LANE_TABLES[32*LANE+:32];

      logic occupied;
      logic [FRONT_BITS-1:0] front;
      logic [SLOT_BITS-1:0] front_slot;
      logic [OUTPUTS-1:0] route;
      logic [EXITS-1:0] allowed;
      logic [CHANNEL_BITS-1:0] output_channel;
      wire unused_head = front[1];

      flitwise_fifo #(.WIDTH(FLIT_BITS), .DEPTH(DEPTH), .FRONT_BITS(FRONT_BITS)) fifo (
          .clk_i, .rst_ni,
          .push_i      (push[v]),
          .flit_i      (written[CREDIT_BITS+:FLIT_BITS]),
          .occupied_o  (occupied),
          .front_o     (front),
          .front_slot_o(front_slot),
          .pop_i       (granted[v]),
          .read_slot_i (SWITCH_ALLOCATOR_CYCLES == 0 ? front_slot : read_slot),
          .flit_o      (slot_flits[v*FLIT_BITS+:FLIT_BITS])
      );
      flitwise_route_lookup #(
          .TERMINALS(TERMINALS), .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS),
          .ROWS(ROUTES[ROUTE_TABLE*TABLE_BITS+:TABLE_BITS])
      ) route_lookup (
          .destination_i(front[2+:DESTINATION_BITS]), .output_o(route), .channels_o(allowed)
      );
      flitwise_lane #(
          .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS),
          .ROUTE_CYCLES(ROUTE_CYCLES),
          .VC_ALLOCATOR(VC_ALLOCATOR != "none"), .VC_ALLOCATOR_CYCLES(VC_ALLOCATOR_CYCLES)
      ) control (
          .clk_i, .rst_ni,
          .occupied_i     (occupied),
          .tail_i         (front[0]),
          .route_i        (route),
          .open_i         (allowed & free),
          .can_send_i     (can_send),
          .channel_bid_o  (channel_bids[LANE*CHANNELS*EXITS+:CHANNELS*EXITS]),
          .channel_grant_i(channel_grants[LANE*CHANNELS+:CHANNELS]),
          .switch_bid_o   (switch_bids[LANE*OUTPUTS+:OUTPUTS]),
          .channel_o      (output_channel),
          .switch_grant_i (granted[v])
      );
      assign ages[LANE*AGE_BITS+:AGE_BITS] = STAMP_BITS > 0 ? now - front[FRONT_BITS-1-:AGE_BITS] : 0;
      assign bidders[v*(SLOT_BITS+CREDIT_BITS)+:SLOT_BITS+CREDIT_BITS] =
          {front_slot, output_channel, front[0]};
    end

    // The lanes of channels that this input's link does not have.
    for (genvar lane = i * CHANNELS + QUEUES; lane < (i + 1) * CHANNELS; lane++) begin : absent
      wire unused = |{channel_grants[lane*CHANNELS+:CHANNELS], switch_grants[lane]};
      assign channel_bids[lane*CHANNELS*EXITS+:CHANNELS*EXITS] = 0;
      assign switch_bids[lane*OUTPUTS+:OUTPUTS] = 0;
      assign ages[lane*AGE_BITS+:AGE_BITS] = 0;
    end

    flitwise_encoder #(.WAYS(QUEUES), .BITS(CHANNEL_BITS)) granted_number (
        .chosen_i(granted), .number_o(granted_channel)
    );
    flitwise_select #(.WAYS(QUEUES), .WIDTH(SLOT_BITS + CREDIT_BITS)) winner (
        .chosen_i(granted),
        .words_i (bidders),
        .word_o  ({granted_slot, winners[i*CREDIT_BITS+:CREDIT_BITS]})
    );
    flitwise_pipeline #(.WIDTH(SLOT_BITS + CREDIT_BITS), .CYCLES(SWITCH_ALLOCATOR_CYCLES)) read_stage (
        .clk_i, .rst_ni, .word_i({granted_slot, granted_channel, |granted}), .word_o({read_slot, read})
    );
    flitwise_select #(.WAYS(QUEUES), .WIDTH(FLIT_BITS)) read_port (
        .chosen_i(QUEUES'(1) << read[CHANNEL_BITS:1]),
        .words_i (slot_flits),
        .word_o  (read_flits[i*FLIT_BITS+:FLIT_BITS])
    );
    assign back_o[i*BACK_BITS+:BACK_BITS] = BACK_BITS'(read);
  end

  if (VC_ALLOCATOR != "none") begin : virtual_channels
    logic [LANES*CHANNELS*AGE_BITS-1:0] choice_ages;
    logic [            EXITS*LANES-1:0] channel_matches;

    always_comb begin
      for (int c = 0; c < LANES * CHANNELS; c++) begin
        choice_ages[c*AGE_BITS+:AGE_BITS] = ages[c/CHANNELS*AGE_BITS+:AGE_BITS];
      end
    end
    flitwise_allocator #(
        .KIND(VC_ALLOCATOR), .ARBITER(VC_ARBITER), .ITERATIONS(VC_ITERATIONS),
        .INPUTS(LANES), .CHOICES(CHANNELS), .OUTPUTS(EXITS),
        .AGE_BITS(AGE_BITS), .SEED(SEED + INPUTS + OUTPUTS)
    ) vc_allocator (
        .clk_i, .rst_ni,
        .request_i(channel_bids), .age_i(choice_ages),
        .grant_o(channel_grants), .match_o(channel_matches)
    );
    always_comb begin
      for (int e = 0; e < EXITS; e++) claims[e] = |channel_matches[e*LANES+:LANES];
    end
  end else begin : one_channel
    wire unused = |{channel_bids, VC_ARBITER, VC_ITERATIONS};
    assign channel_grants = 0;
    always_comb begin
      for (int o = 0; o < OUTPUTS; o++) claims[o] = |switch_matches[o*INPUTS+:INPUTS];
    end
  end

  flitwise_allocator #(
      .KIND(SWITCH_ALLOCATOR), .ARBITER(SWITCH_ARBITER), .ITERATIONS(SWITCH_ITERATIONS),
      .OVERLAPPING(CHANNELS > 1), .INPUTS(INPUTS), .CHOICES(CHANNELS),
      .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) switch_allocator (
      .clk_i, .rst_ni,
      .request_i(switch_bids), .age_i(ages), .grant_o(switch_grants), .match_o(switch_matches)
  );

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    localparam int QUEUES = OUTPUT_CHANNELS[32*o+:32];
    localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(QUEUES) - 1);

    logic [      INPUTS-1:0] match;
    logic [  INPUT_BITS-1:0] source;
    logic [CHANNEL_BITS-1:0] channel;
    logic                    tail;

    assign match = switch_matches[o*INPUTS+:INPUTS];

    flitwise_encoder #(.WAYS(INPUTS), .BITS(INPUT_BITS)) source_number (
        .chosen_i(match), .number_o(source)
    );
    flitwise_select #(.WAYS(INPUTS), .WIDTH(CREDIT_BITS)) winner (
        .chosen_i(match), .words_i(winners), .word_o({channel, tail})
    );
    flitwise_pipeline #(.WIDTH(SELECT_BITS), .CYCLES(SWITCH_ALLOCATOR_CYCLES)) select_stage (
        .clk_i, .rst_ni,
        .word_i({source, channel & WIRED, |match}),
        .word_o(selects[o*SELECT_BITS+:SELECT_BITS])
    );
    flitwise_output_channels #(
        .CHANNELS(QUEUES), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS),
        .STOPS(OUTPUT_STOPS[32*o]), .CREDITS(OUTPUT_CREDITS[32*o+:32]),
        .BEATS(OUTPUT_BEATS[32*o+:32])
    ) channels (
        .clk_i, .rst_ni,
        .claim_i     (claims[o*CHANNELS+:QUEUES]),
        .send_i      (|match),
        .channel_i   (channel),
        .tail_i      (tail),
        .back_i      (back_i[o*BACK_BITS+:BACK_BITS]),
        .free_o      (free[o*CHANNELS+:QUEUES]),
        .can_send_o  (can_send[o*CHANNELS+:QUEUES])
    );

    // A channel that this output's link does not have is never free.
    for (genvar e = o * CHANNELS + QUEUES; e < (o + 1) * CHANNELS; e++) begin : absent
      wire unused = claims[e];
      assign {free[e], can_send[e]} = 0;
    end
  end

  flitwise_crossbar #(
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .CYCLES(CROSSBAR_CYCLES)
  ) crossbar (
      .clk_i, .rst_ni, .flit_i(read_flits), .select_i(selects), .flit_o
  );
endmodule
