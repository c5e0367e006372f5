// The output-queued switch. Each output takes several packets at once, into flitwise_output_buffers.
//
// A head takes one of its output's write ports, and the slots for its whole packet, so the flits
// behind it never wait. With a write port for each input the crossbar has nothing to choose.
// flitwise_inputs explains its parameters.
module flitwise_output_queued #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    parameter int STAMP_BITS   = 0,
    parameter int LENGTH_BITS  = 0,
    parameter int CLASS_BITS   = 0,
    // Set by the switch's design.
    parameter int           LATCH_CYCLES    = 0,
    parameter int           WRITE_CYCLES    = 0,
    parameter logic         BYPASS          = 0,
    parameter int           ROUTE_CYCLES    = 0,
    parameter logic [255:0] ARBITER         = "round-robin",
    parameter int           GRANT_CYCLES    = 1,
    parameter int           CROSSBAR_CYCLES = 1,
    parameter int           WRITE_PORTS     = 2,
    parameter int           OUTPUT_DEPTH    = 4,
    // Set by the switch's place in the network.
    parameter int                   INPUTS            = 2,
    parameter int                   OUTPUTS           = 2,
    parameter logic [32*INPUTS-1:0] INPUT_CHANNELS    = {INPUTS{32'd1}},
    parameter logic [32*INPUTS-1:0] INPUT_DEPTHS      = {INPUTS{32'd4}},
    parameter logic [32*INPUTS-1:0] INPUT_ROUND_TRIPS = 0,
    parameter int                   SEED              = 0,
    // Set by the routing.
    parameter int                                      TABLES      = 1,
    parameter logic [TABLES*(OUTPUTS+1)*ADDRESSES-1:0] ROUTES      = 'b11_10_01,
    parameter logic [                   32*INPUTS-1:0] LANE_TABLES = 0,

    localparam int SLOT_BITS = OUTPUT_DEPTH > 1 ? $clog2(OUTPUT_DEPTH) : 1,
    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1,
    localparam int WORD_BITS = SLOT_BITS + LINK_BITS,
    localparam int COLUMNS   = OUTPUTS * WRITE_PORTS
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*LINK_BITS-1:0] flit_i,
    output logic [ INPUTS*BACK_BITS-1:0] back_o,
    output logic [COLUMNS*WORD_BITS-1:0] flit_o,  // [output][write port] {offset, flit, 0, valid}
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i
);
  localparam int AGE_BITS = STAMP_BITS > 0 ? STAMP_BITS : 1;
  localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1;
  localparam int CLASS_PINS = CLASS_BITS > 0 ? CLASS_BITS : 1;

  logic [INPUTS-1:0] unused_heads, unused_alone, tails, holds, pops;
  logic [INPUTS*AGE_BITS-1:0] ages;
  logic [INPUTS*LENGTH_PINS-1:0] lengths;
  logic [INPUTS*CLASS_PINS-1:0] unused_classes;
  logic [INPUTS*(ADDRESSES > 1 ? $clog2(ADDRESSES) : 1)-1:0] unused_keys;
  logic [INPUTS*CHANNEL_BITS-1:0] unused_channels;
  logic [INPUTS*OUTPUTS-1:0] routing, crossing, unused_others;
  logic [INPUTS*FLIT_BITS-1:0] flits;
  logic [OUTPUTS*INPUTS-1:0] admitted;
  logic [COLUMNS-1:0] busy;
  logic [COLUMNS*INPUTS-1:0] joining;
  logic [COLUMNS*SLOT_BITS-1:0] offsets;
  logic [COLUMNS*LINK_BITS-1:0] crossed;

  flitwise_inputs #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .BACK_BITS(BACK_BITS), .STAMP_BITS(STAMP_BITS), .LENGTH_BITS(LENGTH_BITS),
      .CLASS_BITS(CLASS_BITS), .LATCH_CYCLES(LATCH_CYCLES), .WRITE_CYCLES(WRITE_CYCLES),
      .BYPASS(BYPASS), .ROUTE_CYCLES(ROUTE_CYCLES), .RELEASE_CYCLES(GRANT_CYCLES),
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .INPUT_CHANNELS(INPUT_CHANNELS),
      .INPUT_DEPTHS(INPUT_DEPTHS), .INPUT_ROUND_TRIPS(INPUT_ROUND_TRIPS),
      .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) inputs (
      .clk_i, .rst_ni, .flit_i, .back_o,
      .head_o(unused_heads), .tail_o(tails), .age_o(ages), .length_o(lengths),
      .alone_o(unused_alone),
      .class_o(unused_classes), .key_o(unused_keys),
      .routing_o(routing), .hold_i(holds), .crossing_o(crossing),
      .others_o(unused_others), .chosen_i('0),
      .channel_o(unused_channels), .pop_i(pops), .flit_o(flits)
  );

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    wire unused = |back_i[o*BACK_BITS+1+:BACK_BITS-1];
    logic [INPUTS-1:0] asking;

    always_comb for (int i = 0; i < INPUTS; i++) asking[i] = routing[i*OUTPUTS+o];
    // A few heads are admitted as fast one by one, and in less area.
    if (ARBITER == "round-robin" && WRITE_PORTS == INPUTS && INPUTS >= 6) begin : at_once
      wire unused_here = |{ages, busy[o*WRITE_PORTS+:WRITE_PORTS]};

      flitwise_prefix_admission #(
          .INPUTS(INPUTS), .DEPTH(OUTPUT_DEPTH), .LENGTH_PINS(LENGTH_PINS)
      ) scheduler (
          .clk_i, .rst_ni,
          .request_i(asking),
          .length_i (lengths),
          .refund_i (back_i[o*BACK_BITS]),
          .admit_o  (admitted[o*INPUTS+:INPUTS]),
          .offset_o (offsets[o*WRITE_PORTS*SLOT_BITS+:WRITE_PORTS*SLOT_BITS])
      );
      for (genvar i = 0; i < INPUTS; i++) begin : wired
        assign joining[(o*INPUTS+i)*INPUTS+:INPUTS] = INPUTS'(admitted[o*INPUTS+i]) << i;
      end
    end else begin : in_turn
      flitwise_admission #(
          .ARBITER(ARBITER), .INPUTS(INPUTS), .PORTS(WRITE_PORTS), .DEPTH(OUTPUT_DEPTH),
          .AGE_BITS(AGE_BITS), .LENGTH_PINS(LENGTH_PINS), .SEED(SEED + o)
      ) scheduler (
          .clk_i, .rst_ni,
          .request_i(asking),
          .age_i    (ages),
          .length_i (lengths),
          .busy_i   (busy[o*WRITE_PORTS+:WRITE_PORTS]),
          .refund_i (back_i[o*BACK_BITS]),
          .admit_o  (admitted[o*INPUTS+:INPUTS]),
          .match_o  (joining[o*WRITE_PORTS*INPUTS+:WRITE_PORTS*INPUTS]),
          .offset_o (offsets[o*WRITE_PORTS*SLOT_BITS+:WRITE_PORTS*SLOT_BITS])
      );
    end
  end

  always_comb begin
    holds = 0;
    for (int o = 0; o < OUTPUTS; o++) holds |= admitted[o*INPUTS+:INPUTS];
    for (int i = 0; i < INPUTS; i++) pops[i] = holds[i] || crossing[i*OUTPUTS+:OUTPUTS] != 0;
  end

  if (WRITE_PORTS == INPUTS) begin : wired
    wire unused = |{tails, joining};
    assign busy = 0;

    for (genvar c = 0; c < COLUMNS; c++) begin : crosspoint
      flitwise_traversal #(
          .INPUTS(1), .OUTPUTS(1), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
          .GRANT_CYCLES(GRANT_CYCLES), .CROSSBAR_CYCLES(CROSSBAR_CYCLES)
      ) traversal (
          .clk_i, .rst_ni,
          .match_i  (admitted[c] || crossing[c%INPUTS*OUTPUTS+c/INPUTS]),
          .channel_i(CHANNEL_BITS'(0)),
          .flit_i   (flits[c%INPUTS*FLIT_BITS+:FLIT_BITS]),
          .flit_o   (crossed[c*LINK_BITS+:LINK_BITS])
      );
    end
  end else begin : switched
    logic [COLUMNS*INPUTS-1:0] match;

    flitwise_port_keeper #(.INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .PORTS(WRITE_PORTS)) keeper (
        .clk_i, .rst_ni,
        .join_i(joining), .crossing_i(crossing), .tail_i(tails), .match_o(match), .busy_o(busy)
    );
    flitwise_traversal #(
        .INPUTS(INPUTS), .OUTPUTS(COLUMNS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
        .GRANT_CYCLES(GRANT_CYCLES), .CROSSBAR_CYCLES(CROSSBAR_CYCLES)
    ) traversal (
        .clk_i, .rst_ni,
        .match_i(match), .channel_i((COLUMNS * CHANNEL_BITS)'(0)), .flit_i(flits), .flit_o(crossed)
    );
  end

  // A head's offset is delayed as long as the head.
  for (genvar c = 0; c < COLUMNS; c++) begin : column
    logic [SLOT_BITS-1:0] offset;
    logic unused_valid;

    flitwise_pipeline #(.WIDTH(SLOT_BITS + 1), .CYCLES(GRANT_CYCLES + CROSSBAR_CYCLES)) offset_stage (
        .clk_i, .rst_ni,
        .word_i({offsets[c*SLOT_BITS+:SLOT_BITS], 1'b0}), .word_o({offset, unused_valid})
    );
    assign flit_o[c*WORD_BITS+:WORD_BITS] = {offset, crossed[c*LINK_BITS+:LINK_BITS]};
  end
endmodule
