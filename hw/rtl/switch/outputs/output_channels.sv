// The state of a switch's output VCs: which are allocated, and which have buffer space.
//
// An output VC (an `exit`) has the number output * CHANNELS + VC. Lists hold 32 bits for each
// output, the first lowest; flitwise_window says what they mean.
module flitwise_output_channels #(
    parameter int                    CHANNEL_BITS      = 1,
    parameter int                    BACK_BITS         = CHANNEL_BITS + 1,
    parameter int                    LENGTH_BITS       = 0,
    parameter int                    CHANNELS          = 1,
    parameter int                    TURNAROUND        = 0,
    parameter int                    OUTPUTS           = 2,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CHANNELS   = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CREDITS    = {OUTPUTS{32'd4}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_STOPS      = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_CLEARANCES = 0,
    parameter logic [32*OUTPUTS-1:0] OUTPUT_BEATS      = {OUTPUTS{32'd1}},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_FLITS      = {OUTPUTS{32'd1}},

    localparam int EXITS        = OUTPUTS * CHANNELS,
    localparam int LENGTH_PINS  = LENGTH_BITS > 0 ? LENGTH_BITS : 1,
    localparam int ROOM_BITS    = LENGTH_PINS + 1
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [            EXITS-1:0] claim_i,    // packets take these at this edge
    input  logic [            EXITS-1:0] send_i,     // flits are granted these at this edge
    input  logic [            EXITS-1:0] tail_i,     // those of them that release their VC
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i,
    output logic [  EXITS*ROOM_BITS-1:0] room_o,     // the longest packet that may claim; 0 if held
    output logic [            EXITS-1:0] can_send_o
);
  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    localparam int QUEUES = OUTPUT_CHANNELS[32*o+:32];
    localparam int FIRST = o * CHANNELS;

    logic [QUEUES-1:0] held_q, ending;
    logic [QUEUES*ROOM_BITS-1:0] room;

    assign ending = send_i[FIRST+:QUEUES] & tail_i[FIRST+:QUEUES];
    always_ff @(posedge clk_i) held_q <= rst_ni ? (held_q | claim_i[FIRST+:QUEUES]) & ~ending : 0;

    flitwise_window #(
        .CHANNELS(QUEUES), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS),
        .LENGTH_PINS(LENGTH_PINS), .STOPS(OUTPUT_STOPS[32*o]), .CREDITS(OUTPUT_CREDITS[32*o+:32]),
        .CLEARANCE(OUTPUT_CLEARANCES[32*o+:32]), .BEATS(OUTPUT_BEATS[32*o+:32]),
        .FLITS(OUTPUT_FLITS[32*o+:32]), .TURNAROUND(TURNAROUND)
    ) window (
        .clk_i, .rst_ni,
        .send_i    (send_i[FIRST+:QUEUES]),
        .tail_i    (|ending),
        .back_i    (back_i[o*BACK_BITS+:BACK_BITS]),
        .room_o    (room),
        .can_send_o(can_send_o[FIRST+:QUEUES])
    );
    for (genvar v = 0; v < QUEUES; v++) begin : vc
      assign room_o[(FIRST+v)*ROOM_BITS+:ROOM_BITS] = held_q[v] ? 0 : room[v*ROOM_BITS+:ROOM_BITS];
    end

    // A VC that this output's link does not have never has room.
    for (genvar e = FIRST + QUEUES; e < FIRST + CHANNELS; e++) begin : absent
      wire unused = |{claim_i[e], send_i[e], tail_i[e]};
      assign {room_o[e*ROOM_BITS+:ROOM_BITS], can_send_o[e]} = 0;
    end
  end
endmodule
