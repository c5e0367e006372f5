// The output buffers between a switch and its links: at each output a FIFO for each VC, and a
// round-robin arbiter. The switch sees them as links whose credits return at once, unless it
// counts LINK_CREDITS, which are then passed on to it.
//
// Each write port brings {flit, VC, valid}. Where packets arrive side by side, each head has its
// offset above that, as flitwise_reserving_fifo takes it.
module flitwise_output_buffers #(
    // Set by the network.
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = CHANNEL_BITS + 1,
    parameter int LENGTH_AT    = 3,
    parameter int LENGTH_BITS  = 0,
    // Set by the switch's design.
    parameter int           DEPTH        = 4,
    parameter int           WRITE_CYCLES = 0,
    parameter int           WRITE_PORTS  = 1,
    parameter logic         RESERVES     = 0,
    parameter logic         LINK_CREDITS = 0,
    parameter logic [255:0] THRESHOLD    = "head",
    // The switch's ports, as flitwise_output_channels has them.
    parameter int                    OUTPUTS           = 2,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CHANNELS   = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CREDITS    = {OUTPUTS{32'd4}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_STOPS      = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CLEARANCES = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_BEATS      = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_FLITS      = {OUTPUTS{32'd1}},

    localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1,
    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1,
    localparam int WORD_BITS = LINK_BITS + (RESERVES ? SLOT_BITS : 0)
) (
    input  logic                                     clk_i,
    input  logic                                     rst_ni,
    input  logic [OUTPUTS*WRITE_PORTS*WORD_BITS-1:0] flit_i,
    output logic [            OUTPUTS*BACK_BITS-1:0] back_o,
    output logic [            OUTPUTS*LINK_BITS-1:0] flit_o,
    input  logic [            OUTPUTS*BACK_BITS-1:0] back_i
);
  localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1;
  localparam int ROOM_BITS = LENGTH_PINS + 1;

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    localparam int QUEUES = OUTPUT_CHANNELS[32*o+:32];

    logic [QUEUES*WRITE_PORTS-1:0] pushes;
    logic [WRITE_PORTS*FLIT_BITS-1:0] written;
    logic [WRITE_PORTS*SLOT_BITS-1:0] offsets;
    logic [QUEUES-1:0] ready, can_send, grant;
    logic [QUEUES*ROOM_BITS-1:0] room;
    logic [QUEUES*FLIT_BITS-1:0] fronts;
    logic [FLIT_BITS-1:0] flit;
    logic [CHANNEL_BITS-1:0] channel;

    for (genvar p = 0; p < WRITE_PORTS; p++) begin : port
      logic [WORD_BITS-1:0] word;

      flitwise_pipeline #(.WIDTH(WORD_BITS), .CYCLES(WRITE_CYCLES)) write_stage (
          .clk_i, .rst_ni, .word_i(flit_i[(o*WRITE_PORTS+p)*WORD_BITS+:WORD_BITS]), .word_o(word)
      );
      assign written[p*FLIT_BITS+:FLIT_BITS] = word[CHANNEL_BITS+1+:FLIT_BITS];
      assign offsets[p*SLOT_BITS+:SLOT_BITS] = SLOT_BITS'(word >> LINK_BITS);
      for (genvar v = 0; v < QUEUES; v++) begin : vc
        assign pushes[v*WRITE_PORTS+p] = word[CHANNEL_BITS:0] == {CHANNEL_BITS'(v), 1'b1};
      end
    end

    for (genvar v = 0; v < QUEUES; v++) begin : vc
      flitwise_output_queue #(
          .FLIT_BITS(FLIT_BITS), .LENGTH_AT(LENGTH_AT), .LENGTH_BITS(LENGTH_BITS), .DEPTH(DEPTH),
          .PORTS(WRITE_PORTS), .RESERVES(RESERVES), .THRESHOLD(THRESHOLD)
      ) queue (
          .clk_i, .rst_ni,
          .push_i  (pushes[v*WRITE_PORTS+:WRITE_PORTS]),
          .flit_i  (written),
          .offset_i(offsets),
          .room_i  (room[v*ROOM_BITS+:ROOM_BITS]),
          .ready_o (ready[v]),
          .flit_o  (fronts[v*FLIT_BITS+:FLIT_BITS]),
          .pop_i   (grant[v])
      );
    end

    flitwise_window #(
        .CHANNELS(QUEUES), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS),
        .LENGTH_PINS(LENGTH_PINS), .STOPS(OUTPUT_STOPS[32*o]), .CREDITS(OUTPUT_CREDITS[32*o+:32]),
        .CLEARANCE(OUTPUT_CLEARANCES[32*o+:32]), .BEATS(OUTPUT_BEATS[32*o+:32]),
        .FLITS(OUTPUT_FLITS[32*o+:32])
    ) window (
        .clk_i, .rst_ni,
        .send_i(grant), .tail_i(flit[0]), .back_i(back_i[o*BACK_BITS+:BACK_BITS]),
        .room_o(room), .can_send_o(can_send)
    );
    flitwise_arbiter #(.KIND("round-robin"), .REQUESTERS(QUEUES)) link_arbiter (
        .clk_i, .rst_ni,
        .request_i(ready & can_send), .age_i(QUEUES'(0)), .grant_o(grant), .used_i(|grant)
    );
    flitwise_encoder #(.WAYS(QUEUES), .BITS(CHANNEL_BITS)) channel_number (
        .chosen_i(grant), .number_o(channel)
    );
    flitwise_select #(.WAYS(QUEUES), .WIDTH(FLIT_BITS)) link_port (
        .chosen_i(QUEUES > 1 ? grant : 1), .words_i(fronts), .word_o(flit)
    );
    assign flit_o[o*LINK_BITS+:LINK_BITS] = {flit, channel, |grant};
    assign back_o[o*BACK_BITS+:BACK_BITS] =
        LINK_CREDITS ? back_i[o*BACK_BITS+:BACK_BITS] : BACK_BITS'({channel, |grant});
  end
endmodule
