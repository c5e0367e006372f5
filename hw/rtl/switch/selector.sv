// The selection function of an adaptive routing, evaluated in each cycle. Combinational.
//
// A VC is open if it is free and has space for the packet. The head takes the alternative with the
// most open VCs, and the lowest output in a tie. If none has any, it takes its default route.
module flitwise_selector #(
    parameter  int OUTPUTS     = 3,
    parameter  int CHANNELS    = 2,
    parameter  int LENGTH_PINS = 2,
    localparam int EXITS       = OUTPUTS * CHANNELS,
    localparam int ROOM_BITS   = LENGTH_PINS + 1
) (
    input  logic [          EXITS-1:0] route_i,         // [output][VC], all of one output
    input  logic [          EXITS-1:0] alternatives_i,  // of any outputs
    input  logic [    LENGTH_PINS-1:0] length_i,        // the packet's flits, less one
    input  logic [EXITS*ROOM_BITS-1:0] room_i,
    output logic [        OUTPUTS-1:0] output_o,        // none, if no VC is open
    output logic [          EXITS-1:0] cleared_o        // the open VCs of that output
);
  // A tally counts in unary: bit n is set if more than n VCs are open.
  logic [EXITS-1:0] open, tallies;
  logic [CHANNELS-1:0] most;
  logic [OUTPUTS-1:0] best, first;

  always_comb begin
    most = 0;
    for (int o = 0; o < OUTPUTS; o++) most |= tallies[o*CHANNELS+:CHANNELS];
  end
  flitwise_fixed_priority #(.REQUESTERS(OUTPUTS)) lowest (.request_i(best), .grant_o(first));

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    localparam int FIRST = o * CHANNELS;
    logic [CHANNELS-1:0] offered, tally, chosen;

    flitwise_clearance #(.OUTPUTS(1), .CHANNELS(CHANNELS), .LENGTH_PINS(LENGTH_PINS)) clearance (
        .wanted_i ({CHANNELS{1'b1}}),
        .length_i,
        .room_i   (room_i[FIRST*ROOM_BITS+:CHANNELS*ROOM_BITS]),
        .cleared_o(open[FIRST+:CHANNELS])
    );
    assign offered = alternatives_i[FIRST+:CHANNELS] & open[FIRST+:CHANNELS];
    always_comb begin
      tally = 0;
      for (int v = 0; v < CHANNELS; v++) tally |= offered[v] ? tally << 1 | CHANNELS'(1) : 0;
    end
    assign tallies[FIRST+:CHANNELS] = tally;
    assign best[o] = tally[0] && (most & ~tally) == 0;

    assign chosen =
        first[o] ? offered : most[0] ? 0 : route_i[FIRST+:CHANNELS] & open[FIRST+:CHANNELS];
    assign {cleared_o[FIRST+:CHANNELS], output_o[o]} = {chosen, chosen != 0};
  end
endmodule
