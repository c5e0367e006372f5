// The input-buffered switch: a wormhole or virtual-channel router.
//
//   inputs ─► space check ─► requests ◄─► VC allocation
//      │          ▲             └──◄──► priority masking ─► switch allocation
//      │      output VCs                                           ▼
//      └──────────────────────────────────────────────────► switch traversal ─► flit_o
//
// Every decision about a flit is made in one cycle. The grant then waits SWITCH_ALLOCATOR_CYCLES,
// reads the flit out of its slot, and steers it through the crossbar. With speedup, a flit's read
// port is its input VC modulo the read ports, and its write port is its input modulo the write
// ports. Under an adaptive routing, flitwise_selector takes the place of the space check.
// flitwise_inputs and flitwise_output_channels explain their parameters.
module flitwise_input_buffered #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    parameter int STAMP_BITS   = 0,
    parameter int LENGTH_BITS  = 0,
    parameter int CLASS_BITS   = 0,
    parameter int ROUTE_AT     = 0,
    parameter int ROUTE_BITS   = 0,  // more than 0 under lookahead routing
    // Set by the switch's design.
    parameter int           CHANNELS                = 2,
    parameter int           LATCH_CYCLES            = 0,
    parameter int           WRITE_CYCLES            = 0,
    parameter logic         BYPASS                  = 0,
    parameter logic [255:0] THRESHOLD               = "head",
    parameter int           ROUTE_CYCLES            = 0,
    parameter logic [255:0] VC_ALLOCATOR            = "separable-input-first",  // or "none"
    parameter logic [255:0] VC_ARBITER              = "round-robin",
    parameter int           VC_ITERATIONS           = 1,
    parameter logic         VC_ACROSS_PORTS         = 0,
    parameter logic [255:0] VC_PRECEDENCE           = "before",
    parameter int           VC_ALLOCATOR_CYCLES     = 1,
    parameter logic         HOLD_FOR_PACKET         = 0,
    parameter logic         RELEASE_AT_GAP          = 0,
    parameter logic         SPECULATIVE             = 0,
    parameter logic         GUESS_IN_ARBITERS       = 0,
    parameter logic         GUESS_NEEDS_CREDIT      = 0,
    parameter int           TOP_CLASS               = 0,
    parameter logic         BODY_FIRST              = 0,
    parameter logic [255:0] SWITCH_ALLOCATOR        = "separable-input-first",
    parameter logic [255:0] SWITCH_ARBITER          = "round-robin",
    parameter int           SWITCH_ITERATIONS       = 1,
    parameter logic [255:0] SWITCH_PRECEDENCE       = "before",
    parameter logic         SWITCH_ACROSS_PORTS     = 0,
    parameter int           SWITCH_ALLOCATOR_CYCLES = 1,
    parameter int           CROSSBAR_CYCLES         = 1,
    parameter int           READ_PORTS              = 1,
    parameter int           WRITE_PORTS             = 1,
    parameter int           TURNAROUND              = 0,
    // Set by the switch's place in the network.
    parameter int                    INPUTS            = 2,
    parameter int                    OUTPUTS           = 2,
    parameter logic [ 32*INPUTS-1:0] INPUT_CHANNELS    = {INPUTS{32'd2}},
    parameter logic [ 32*INPUTS-1:0] INPUT_DEPTHS      = {INPUTS{32'd4}},
    parameter logic [ 32*INPUTS-1:0] INPUT_ROUND_TRIPS = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CHANNELS   = {OUTPUTS{32'd2}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CREDITS    = {OUTPUTS{32'd4}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_STOPS      = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CLEARANCES = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_BEATS      = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_FLITS      = {OUTPUTS{32'd1}},
    parameter int                    SEED              = 0,
    // Set by the routing.
    parameter logic                                      ADAPTIVE          = 0,
    parameter int                                        KEYS              = ADDRESSES,
    parameter int                                        TABLES            = 1,
    parameter logic [TABLES*(OUTPUTS+CHANNELS)*KEYS-1:0] ROUTES            = 'b11_11_10_01,
    parameter logic [            32*INPUTS*CHANNELS-1:0] LANE_TABLES       = 0,
    parameter logic [            32*INPUTS*CHANNELS-1:0] LANE_ALTERNATIVES = 0,
    // Under lookahead routing, each output's table for flitwise_next_route.
    localparam int                           NEXT_BITS   = ROUTE_BITS > 0 ? CHANNELS * ROUTE_BITS * KEYS : 1,
    parameter  logic [OUTPUTS*NEXT_BITS-1:0] NEXT_ROUTES = 0,

    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1,
    localparam int COLUMNS   = OUTPUTS * WRITE_PORTS  // of the crossbar
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*LINK_BITS-1:0] flit_i,  // {flit, VC, valid} for each input
    output logic [ INPUTS*BACK_BITS-1:0] back_o,
    output logic [COLUMNS*LINK_BITS-1:0] flit_o,  // [output][write port]
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i   // counts from the next cycle
);
  localparam int LANES = INPUTS * CHANNELS;
  localparam int EXITS = OUTPUTS * CHANNELS;
  localparam int ROWS = INPUTS * READ_PORTS;
  localparam int CHOICES = (CHANNELS + READ_PORTS - 1) / READ_PORTS;  // the input VCs of a row
  localparam int SEATS = ROWS * CHOICES;
  localparam int AGE_BITS = STAMP_BITS > 0 ? STAMP_BITS : 1;
  localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1;
  localparam int CLASS_PINS = CLASS_BITS > 0 ? CLASS_BITS : 1;
  localparam int KEY_BITS = KEYS > 1 ? $clog2(KEYS) : 1;
  localparam int MARK_BITS = CHANNEL_BITS + 1;  // {output VC, tail}
  localparam logic [255:0] HEAD_BIDS =
      VC_ALLOCATOR == "none" ? 256'("instead") : SPECULATIVE ? 256'("beside") :
      VC_ALLOCATOR_CYCLES == 0 ? 256'("chained") : 256'("after");

  // By input VC.
  logic [               LANES-1:0] heads, tails, alone, pops;
  logic [      LANES*AGE_BITS-1:0] ages;
  logic [   LANES*LENGTH_PINS-1:0] lengths;
  logic [    LANES*CLASS_PINS-1:0] classes;
  logic [      LANES*KEY_BITS-1:0] keys;
  logic [         LANES*EXITS-1:0] routing, others;
  logic [       LANES*OUTPUTS-1:0] chosen, crossing;
  logic [  LANES*CHANNEL_BITS-1:0] held;
  logic [LANES*CHANNELS*EXITS-1:0] channel_bids;
  logic [      LANES*CHANNELS-1:0] channel_grants, holds;
  // By input of the switch allocator: [row][choice].
  logic [           SEATS-1:0] seat_heads, letting_go, in_vain, guesses, switch_grants, crossed;
  logic [  SEATS*AGE_BITS-1:0] seat_ages;
  logic [SEATS*CLASS_PINS-1:0] seat_classes;
  logic [ SEATS*MARK_BITS-1:0] seat_marks;
  logic [  SEATS*KEY_BITS-1:0] seat_keys;
  logic [   SEATS*COLUMNS-1:0] switch_bids, urgent_bids;
  // By row and column.
  logic [                ROWS-1:0] going;
  logic [      ROWS*MARK_BITS-1:0] row_marks;
  logic [      ROWS*FLIT_BITS-1:0] row_flits;
  logic [        COLUMNS*ROWS-1:0] granted, matched;
  logic [             COLUMNS-1:0] column_tails;
  logic [COLUMNS*CHANNEL_BITS-1:0] column_channels;
  logic [   COLUMNS*LINK_BITS-1:0] column_flits;
  // By output VC.
  logic [                EXITS-1:0] claims, sends, endings, can_send;
  logic [EXITS*(LENGTH_PINS+1)-1:0] room;

  flitwise_inputs #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .BACK_BITS(BACK_BITS), .STAMP_BITS(STAMP_BITS), .LENGTH_BITS(LENGTH_BITS),
      .CLASS_BITS(CLASS_BITS), .ROUTE_AT(ROUTE_AT), .ROUTE_BITS(ROUTE_BITS),
      .CHANNELS(CHANNELS), .LATCH_CYCLES(LATCH_CYCLES),
      .WRITE_CYCLES(WRITE_CYCLES), .BYPASS(BYPASS), .THRESHOLD(THRESHOLD),
      .ROUTE_CYCLES(ROUTE_CYCLES), .HOLD_CYCLES(VC_ALLOCATOR_CYCLES),
      .RELEASE_CYCLES(SWITCH_ALLOCATOR_CYCLES), .READ_PORTS(READ_PORTS),
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .INPUT_CHANNELS(INPUT_CHANNELS),
      .INPUT_DEPTHS(INPUT_DEPTHS), .INPUT_ROUND_TRIPS(INPUT_ROUND_TRIPS),
      .ADAPTIVE(ADAPTIVE), .KEYS(KEYS), .TABLES(TABLES), .ROUTES(ROUTES),
      .LANE_TABLES(LANE_TABLES), .LANE_ALTERNATIVES(LANE_ALTERNATIVES)
  ) inputs (
      .clk_i, .rst_ni, .flit_i, .back_o,
      .head_o(heads), .tail_o(tails), .alone_o(alone), .age_o(ages), .length_o(lengths),
      .class_o(classes), .key_o(keys),
      .routing_o(routing), .others_o(others), .hold_i(holds), .chosen_i(chosen),
      .crossing_o(crossing), .channel_o(held), .pop_i(pops), .flit_o(row_flits)
  );

  for (genvar s = 0; s < SEATS; s++) begin : seat
    localparam int INPUT = s / CHOICES / READ_PORTS;
    localparam int CHANNEL = s % CHOICES * READ_PORTS + s / CHOICES % READ_PORTS;
    localparam int LANE = INPUT * CHANNELS + CHANNEL;

    if (CHANNEL < CHANNELS) begin : taken
      logic [EXITS-1:0] cleared;
      logic [OUTPUTS-1:0] bid;
      logic [COLUMNS-1:0] columns;
      logic [CHANNEL_BITS-1:0] channel;

      if (ADAPTIVE) begin : adaptive
        flitwise_selector #(
            .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS), .LENGTH_PINS(LENGTH_PINS)
        ) selector (
            .route_i       (routing[LANE*EXITS+:EXITS]),
            .alternatives_i(others[LANE*EXITS+:EXITS]),
            .length_i      (lengths[LANE*LENGTH_PINS+:LENGTH_PINS]),
            .room_i        (room),
            .output_o      (chosen[LANE*OUTPUTS+:OUTPUTS]),
            .cleared_o     (cleared)
        );
      end else begin : oblivious
        wire unused = |others[LANE*EXITS+:EXITS];

        flitwise_clearance #(
            .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS), .LENGTH_PINS(LENGTH_PINS)
        ) clearance (
            .wanted_i (routing[LANE*EXITS+:EXITS]),
            .length_i (lengths[LANE*LENGTH_PINS+:LENGTH_PINS]),
            .room_i   (room),
            .cleared_o(cleared)
        );
        assign chosen[LANE*OUTPUTS+:OUTPUTS] = 0;
      end
      flitwise_bidder #(
          .OUTPUTS(OUTPUTS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .HEAD_BIDS(HEAD_BIDS),
          .BIDS_IN_VAIN(RELEASE_AT_GAP), .GUESS_NEEDS_CREDIT(GUESS_NEEDS_CREDIT)
      ) bidder (
          .cleared_i      (cleared),
          .crossing_i     (crossing[LANE*OUTPUTS+:OUTPUTS]),
          .held_i         (held[LANE*CHANNEL_BITS+:CHANNEL_BITS]),
          .can_send_i     (can_send),
          .channel_bid_o  (channel_bids[LANE*CHANNELS*EXITS+:CHANNELS*EXITS]),
          .channel_grant_i(channel_grants[LANE*CHANNELS+:CHANNELS]),
          .switch_bid_o   (bid),
          .in_vain_o      (in_vain[s]),
          .guess_o        (guesses[s]),
          .switch_grant_i (switch_grants[s]),
          .hold_o         (holds[LANE*CHANNELS+:CHANNELS]),
          .pop_o          (crossed[s]),
          .channel_o      (channel)
      );
      always_comb begin
        columns = 0;
        for (int o = 0; o < OUTPUTS; o++) columns[o*WRITE_PORTS+INPUT%WRITE_PORTS] = bid[o];
      end
      assign switch_bids[s*COLUMNS+:COLUMNS] = columns;
      assign pops[LANE] = crossed[s];
      assign seat_heads[s] = heads[LANE];
      assign letting_go[s] = tails[LANE] || RELEASE_AT_GAP && (alone[LANE] || !crossed[s]);
      assign seat_ages[s*AGE_BITS+:AGE_BITS] = ages[LANE*AGE_BITS+:AGE_BITS];
      assign seat_classes[s*CLASS_PINS+:CLASS_PINS] = classes[LANE*CLASS_PINS+:CLASS_PINS];
      assign seat_marks[s*MARK_BITS+:MARK_BITS] = {channel, tails[LANE]};
      assign seat_keys[s*KEY_BITS+:KEY_BITS] = keys[LANE*KEY_BITS+:KEY_BITS];
    end else begin : empty
      assign {seat_heads[s], letting_go[s], in_vain[s], guesses[s], crossed[s]} = 0;
      assign switch_bids[s*COLUMNS+:COLUMNS] = 0;
      assign seat_ages[s*AGE_BITS+:AGE_BITS] = 0;
      assign seat_classes[s*CLASS_PINS+:CLASS_PINS] = 0;
      assign {seat_marks[s*MARK_BITS+:MARK_BITS], seat_keys[s*KEY_BITS+:KEY_BITS]} = 0;
    end
  end

  if (VC_ALLOCATOR != "none") begin : virtual_channels
    flitwise_channel_allocation #(
        .KIND(VC_ALLOCATOR), .ARBITER(VC_ARBITER), .ITERATIONS(VC_ITERATIONS),
        .ACROSS_PORTS(VC_ACROSS_PORTS), .PRECEDENCE(VC_PRECEDENCE),
        .TOP_CLASS(TOP_CLASS), .LANES(LANES), .CHANNELS(CHANNELS), .EXITS(EXITS),
        .AGE_BITS(AGE_BITS), .CLASS_PINS(CLASS_PINS), .SEED(SEED + ROWS + COLUMNS)
    ) vc_allocator (
        .clk_i, .rst_ni,
        .request_i(channel_bids), .age_i(ages), .class_i(classes),
        .grant_o(channel_grants), .claim_o(claims)
    );
  end else begin : one_channel
    wire unused = |{channel_bids, VC_ARBITER, VC_ITERATIONS, VC_ACROSS_PORTS, VC_PRECEDENCE};
    assign channel_grants = 0;
    assign claims = sends;
  end

  // Each part of a priority level is applied either by masking or inside the allocator.
  localparam logic IN_WAVES = SWITCH_PRECEDENCE == "in-waves";
  localparam logic IN_ARBITERS = SWITCH_PRECEDENCE == "in-arbiters" || IN_WAVES;
  localparam logic ARBITERS_SURE = SPECULATIVE && (IN_ARBITERS || GUESS_IN_ARBITERS);
  localparam int ARBITERS_TOP = IN_ARBITERS ? TOP_CLASS : 0;
  localparam logic ARBITERS_BODY = IN_ARBITERS && BODY_FIRST;
  localparam int TIER_BITS =
      (ARBITERS_SURE ? 1 : 0) + $clog2(ARBITERS_TOP + 1) + (ARBITERS_BODY ? 1 : 0);
  localparam int RANK_BITS = TIER_BITS + AGE_BITS;
  logic [SEATS*RANK_BITS-1:0] seat_ranks;

  flitwise_precedence #(
      .INPUTS(ROWS), .CHOICES(CHOICES), .OUTPUTS(COLUMNS), .CLASS_PINS(CLASS_PINS),
      .HOLD_FOR_PACKET(HOLD_FOR_PACKET), .SPECULATIVE(SPECULATIVE && !ARBITERS_SURE),
      .TOP_CLASS(TOP_CLASS - ARBITERS_TOP), .BODY_FIRST(BODY_FIRST && !ARBITERS_BODY),
      .IN_PAIRS(SWITCH_PRECEDENCE == "in-pairs")
  ) precedence (
      .clk_i, .rst_ni,
      .request_i(switch_bids), .guess_i(guesses), .class_i(seat_classes), .head_i(seat_heads),
      .in_vain_i(in_vain), .tail_i(letting_go), .request_o(urgent_bids),
      .crossed_i(RELEASE_AT_GAP ? switch_grants : crossed)
  );
  flitwise_ranks #(
      .BIDDERS(SEATS), .AGE_BITS(AGE_BITS), .CLASS_PINS(CLASS_PINS), .SPECULATIVE(ARBITERS_SURE),
      .TOP_CLASS(ARBITERS_TOP), .BODY_FIRST(ARBITERS_BODY)
  ) ranking (
      .guess_i(guesses), .class_i(seat_classes), .head_i(seat_heads), .age_i(seat_ages),
      .rank_o(seat_ranks)
  );
  flitwise_allocator #(
      .KIND(SWITCH_ALLOCATOR), .ARBITER(SWITCH_ARBITER), .ITERATIONS(SWITCH_ITERATIONS),
      .OVERLAPPING(CHOICES > 1), .INPUTS(ROWS), .CHOICES(CHOICES), .OUTPUTS(COLUMNS),
      .AGE_BITS(RANK_BITS), .TIERED(TIER_BITS), .SPANS(SWITCH_ACROSS_PORTS && CHOICES > 1),
      .IN_WAVES(IN_WAVES), .SEED(SEED)
  ) switch_allocator (
      .clk_i, .rst_ni,
      .request_i(urgent_bids), .age_i(seat_ranks), .grant_o(switch_grants), .match_o(granted)
  );

  for (genvar r = 0; r < ROWS; r++) begin : row
    flitwise_select #(.WAYS(CHOICES), .WIDTH(MARK_BITS)) winner (
        .chosen_i(switch_grants[r*CHOICES+:CHOICES]),
        .words_i (seat_marks[r*CHOICES*MARK_BITS+:CHOICES*MARK_BITS]),
        .word_o  (row_marks[r*MARK_BITS+:MARK_BITS])
    );
    // A failed speculation wastes its grant, and so does a null request.
    assign going[r] = !(SPECULATIVE || RELEASE_AT_GAP) || crossed[r*CHOICES+:CHOICES] != 0;
  end

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    localparam int QUEUES = OUTPUT_CHANNELS[32*(c/WRITE_PORTS)+:32];
    localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(QUEUES) - 1);
    logic [CHANNEL_BITS-1:0] channel;

    flitwise_select #(.WAYS(ROWS), .WIDTH(MARK_BITS)) winner (
        .chosen_i(granted[c*ROWS+:ROWS]), .words_i(row_marks), .word_o({channel, column_tails[c]})
    );
    assign matched[c*ROWS+:ROWS] = granted[c*ROWS+:ROWS] & going;
    assign column_channels[c*CHANNEL_BITS+:CHANNEL_BITS] = channel & WIRED;
  end

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [CHANNELS-1:0] channel, send, ending;

    always_comb begin
      {send, ending} = 0;
      for (int c = o * WRITE_PORTS; c < (o + 1) * WRITE_PORTS; c++) begin
        channel = CHANNELS'(|matched[c*ROWS+:ROWS]) << column_channels[c*CHANNEL_BITS+:CHANNEL_BITS];
        send |= channel;
        ending |= column_tails[c] ? channel : 0;
      end
    end
    assign {sends[o*CHANNELS+:CHANNELS], endings[o*CHANNELS+:CHANNELS]} = {send, ending};
  end

  flitwise_output_channels #(
      .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS), .LENGTH_BITS(LENGTH_BITS),
      .CHANNELS(CHANNELS), .TURNAROUND(TURNAROUND), .OUTPUTS(OUTPUTS),
      .OUTPUT_CHANNELS(OUTPUT_CHANNELS), .OUTPUT_CREDITS(OUTPUT_CREDITS),
      .OUTPUT_STOPS(OUTPUT_STOPS), .OUTPUT_CLEARANCES(OUTPUT_CLEARANCES),
      .OUTPUT_BEATS(OUTPUT_BEATS), .OUTPUT_FLITS(OUTPUT_FLITS)
  ) outputs (
      .clk_i, .rst_ni, .back_i,
      .claim_i(claims), .send_i(sends), .tail_i(endings), .room_o(room), .can_send_o(can_send)
  );
  flitwise_traversal #(
      .INPUTS(ROWS), .OUTPUTS(COLUMNS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .GRANT_CYCLES(SWITCH_ALLOCATOR_CYCLES), .CROSSBAR_CYCLES(CROSSBAR_CYCLES)
  ) traversal (
      .clk_i, .rst_ni,
      .match_i(matched), .channel_i(column_channels), .flit_i(row_flits), .flit_o(column_flits)
  );

  if (ROUTE_BITS > 0) begin : looking_ahead
    logic [ROWS*KEY_BITS-1:0] row_keys;

    for (genvar r = 0; r < ROWS; r++) begin : row
      flitwise_select #(.WAYS(CHOICES), .WIDTH(KEY_BITS)) winner (
          .chosen_i(switch_grants[r*CHOICES+:CHOICES]),
          .words_i (seat_keys[r*CHOICES*KEY_BITS+:CHOICES*KEY_BITS]),
          .word_o  (row_keys[r*KEY_BITS+:KEY_BITS])
      );
    end
    for (genvar c = 0; c < COLUMNS; c++) begin : column
      flitwise_lookahead #(
          .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS), .ROUTE_AT(ROUTE_AT),
          .ROUTE_BITS(ROUTE_BITS), .KEYS(KEYS), .CHANNELS(CHANNELS), .INPUTS(ROWS),
          .GRANT_CYCLES(SWITCH_ALLOCATOR_CYCLES), .CROSSBAR_CYCLES(CROSSBAR_CYCLES),
          .ROWS(NEXT_ROUTES[c/WRITE_PORTS*NEXT_BITS+:NEXT_BITS])
      ) lookahead (
          .clk_i, .rst_ni,
          .match_i  (matched[c*ROWS+:ROWS]),
          .key_i    (row_keys),
          .channel_i(column_channels[c*CHANNEL_BITS+:CHANNEL_BITS]),
          .flit_i   (column_flits[c*LINK_BITS+:LINK_BITS]),
          .flit_o   (flit_o[c*LINK_BITS+:LINK_BITS])
      );
    end
  end else begin : routed_here
    wire unused = |{seat_keys, NEXT_ROUTES};
    assign flit_o = column_flits;
  end
endmodule
