// The switch with one bus, or several, in place of a crossbar.
//
//   inputs ─► space check ─► bus arbitration
//      │          ▲              ▼
//      │      output VCs ◄──── buses ─► flit_o
//      └─────────────────────────▲
//
// flitwise_inputs, flitwise_bus and flitwise_output_channels explain their parameters.
module flitwise_shared_buses #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    parameter int STAMP_BITS   = 0,
    parameter int LENGTH_BITS  = 0,
    parameter int CLASS_BITS   = 0,
    // Set by the switch's design.
    parameter int           LATCH_CYCLES       = 0,
    parameter int           WRITE_CYCLES       = 0,
    parameter logic         BYPASS             = 0,
    parameter logic [255:0] THRESHOLD          = "head",
    parameter int           ROUTE_CYCLES       = 0,
    parameter logic [255:0] ARBITER            = "round-robin",
    parameter int           ARBITRATION_CYCLES = 0,
    parameter int           BUSES              = 1,
    parameter int           FLIT_CYCLES        = 1,
    parameter int           TURNAROUND         = 0,
    parameter int           BUS_CYCLES         = 1,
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
  localparam int OUTPUT_BITS = OUTPUTS > 1 ? $clog2(OUTPUTS) : 1;

  // By input.
  logic [             INPUTS-1:0] unused_heads, unused_alone, unused_tails, asking, may_go, holds, pops;
  logic [    INPUTS*AGE_BITS-1:0] ages;
  logic [ INPUTS*LENGTH_PINS-1:0] lengths;
  logic [  INPUTS*CLASS_PINS-1:0] unused_classes;
  logic [INPUTS*(ADDRESSES > 1 ? $clog2(ADDRESSES) : 1)-1:0] unused_keys;
  logic [INPUTS*CHANNEL_BITS-1:0] unused_channels;
  logic [     INPUTS*OUTPUTS-1:0] routing, crossing, unused_others;
  logic [ INPUTS*OUTPUT_BITS-1:0] wanted;
  logic [   INPUTS*FLIT_BITS-1:0] fronts;
  // By bus.
  logic [          BUSES-1:0] free;
  logic [   BUSES*INPUTS-1:0] grants, bus_pops;
  logic [  BUSES*OUTPUTS-1:0] bus_claims, bus_sends, bus_endings, arrivals;
  logic [BUSES*FLIT_BITS-1:0] carried;
  // By output.
  logic [          OUTPUTS-1:0] claims, sends, endings, can_send;
  logic [OUTPUTS*ROOM_BITS-1:0] room;

  flitwise_inputs #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .BACK_BITS(BACK_BITS), .STAMP_BITS(STAMP_BITS), .LENGTH_BITS(LENGTH_BITS),
      .CLASS_BITS(CLASS_BITS), .LATCH_CYCLES(LATCH_CYCLES), .WRITE_CYCLES(WRITE_CYCLES),
      .BYPASS(BYPASS), .ROUTE_CYCLES(ROUTE_CYCLES),
      .THRESHOLD(THRESHOLD), .HOLD_CYCLES(ARBITRATION_CYCLES),
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .INPUT_CHANNELS(INPUT_CHANNELS),
      .INPUT_DEPTHS(INPUT_DEPTHS), .INPUT_ROUND_TRIPS(INPUT_ROUND_TRIPS),
      .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) inputs (
      .clk_i, .rst_ni, .flit_i, .back_o,
      .head_o(unused_heads), .tail_o(unused_tails), .age_o(ages), .length_o(lengths),
      .alone_o(unused_alone),
      .class_o(unused_classes), .key_o(unused_keys),
      .routing_o(routing), .hold_i(holds), .crossing_o(crossing),
      .others_o(unused_others), .chosen_i('0),
      .channel_o(unused_channels), .pop_i(pops), .flit_o(fronts)
  );

  for (genvar i = 0; i < INPUTS; i++) begin : in
    logic [OUTPUTS-1:0] cleared;

    flitwise_clearance #(.OUTPUTS(OUTPUTS), .CHANNELS(1), .LENGTH_PINS(LENGTH_PINS)) clearance (
        .wanted_i (routing[i*OUTPUTS+:OUTPUTS]),
        .length_i (lengths[i*LENGTH_PINS+:LENGTH_PINS]),
        .room_i   (room),
        .cleared_o(cleared)
    );
    flitwise_encoder #(.WAYS(OUTPUTS), .BITS(OUTPUT_BITS)) output_number (
        .chosen_i(routing[i*OUTPUTS+:OUTPUTS] | crossing[i*OUTPUTS+:OUTPUTS]),
        .number_o(wanted[i*OUTPUT_BITS+:OUTPUT_BITS])
    );
    assign asking[i] = |(cleared & can_send);
    assign may_go[i] = |(crossing[i*OUTPUTS+:OUTPUTS] & can_send);
  end

  flitwise_bus_scheduler #(
      .ARBITER(ARBITER), .INPUTS(INPUTS), .BUSES(BUSES), .OUTPUT_BITS(OUTPUT_BITS),
      .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) scheduler (
      .clk_i, .rst_ni,
      .request_i(asking), .output_i(wanted), .age_i(ages), .free_i(free), .grant_o(grants)
  );

  for (genvar b = 0; b < BUSES; b++) begin : buses
    flitwise_bus #(
        .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS),
        .AT_ONCE(ARBITRATION_CYCLES == 0), .FLIT_CYCLES(FLIT_CYCLES), .TURNAROUND(TURNAROUND),
        .CYCLES(BUS_CYCLES)
    ) wires (
        .clk_i, .rst_ni, .flit_i(fronts), .output_i(wanted), .may_go_i(may_go),
        .free_o   (free[b]),
        .grant_i  (grants[b*INPUTS+:INPUTS]),
        .pop_o    (bus_pops[b*INPUTS+:INPUTS]),
        .claim_o  (bus_claims[b*OUTPUTS+:OUTPUTS]),
        .send_o   (bus_sends[b*OUTPUTS+:OUTPUTS]),
        .ending_o (bus_endings[b*OUTPUTS+:OUTPUTS]),
        .arrives_o(arrivals[b*OUTPUTS+:OUTPUTS]),
        .flit_o   (carried[b*FLIT_BITS+:FLIT_BITS])
    );
  end

  always_comb begin
    {holds, pops, claims, sends, endings} = 0;
    for (int b = 0; b < BUSES; b++) begin
      holds |= grants[b*INPUTS+:INPUTS];
      pops |= bus_pops[b*INPUTS+:INPUTS];
      claims |= bus_claims[b*OUTPUTS+:OUTPUTS];
      sends |= bus_sends[b*OUTPUTS+:OUTPUTS];
      endings |= bus_endings[b*OUTPUTS+:OUTPUTS];
    end
  end

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [BUSES-1:0] called;
    logic [FLIT_BITS-1:0] heard;

    always_comb for (int b = 0; b < BUSES; b++) called[b] = arrivals[b*OUTPUTS+o];

    // A lone bus is wired to every output, and only the valid bits differ.
    flitwise_select #(.WAYS(BUSES), .WIDTH(FLIT_BITS)) taps (
        .chosen_i(BUSES > 1 ? called : 1), .words_i(carried), .word_o(heard)
    );
    assign flit_o[o*LINK_BITS+:LINK_BITS] = {heard, {CHANNEL_BITS{1'b0}}, |called};
  end

  flitwise_output_channels #(
      .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS), .LENGTH_BITS(LENGTH_BITS),
      .OUTPUTS(OUTPUTS), .OUTPUT_CHANNELS(OUTPUT_CHANNELS),
      .OUTPUT_CREDITS(OUTPUT_CREDITS), .OUTPUT_STOPS(OUTPUT_STOPS),
      .OUTPUT_CLEARANCES(OUTPUT_CLEARANCES), .OUTPUT_BEATS(OUTPUT_BEATS),
      .OUTPUT_FLITS(OUTPUT_FLITS)
  ) outputs (
      .clk_i, .rst_ni, .back_i,
      .claim_i(claims), .send_i(sends), .tail_i(endings), .room_o(room), .can_send_o(can_send)
  );
endmodule
