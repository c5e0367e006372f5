// The flow-control state of one output. A flit needs a credit and an idle link, and a head also
// needs the space that the VC reallocation policy asks for.
module flitwise_window #(
    parameter  int   CHANNELS     = 2,  // of the link
    parameter  int   CHANNEL_BITS = 1,
    parameter  int   BACK_BITS    = CHANNEL_BITS + 1,
    parameter  int   LENGTH_PINS  = 2,
    parameter  logic STOPS        = 0,  // whether the link has on-off flow control, and not credits
    parameter  int   CREDITS      = 4,
    parameter  int   CLEARANCE    = 1,  // VC reallocation: 0 at once, 1 if a packet fits, 2 if empty
    parameter  int   BEATS        = 1,  // the link carries FLITS flits in BEATS cycles
    parameter  int   FLITS        = 1,
    parameter  int   TURNAROUND   = 0,
    localparam int   ROOM_BITS    = LENGTH_PINS + 1
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    input  logic [          CHANNELS-1:0] send_i,     // flits are granted these at this edge
    input  logic                          tail_i,     // one of them ends its packet
    input  logic [         BACK_BITS-1:0] back_i,     // counts from the next cycle
    output logic [CHANNELS*ROOM_BITS-1:0] room_o,     // the longest packet that may start
    output logic [          CHANNELS-1:0] can_send_o  // a flit has a slot, and the link is ready
);
  localparam int BITS = $clog2(CREDITS + 1);
  localparam int LONGEST = 2 ** LENGTH_PINS;
  // The credits that are enough for any packet.
  localparam int AMPLE = CLEARANCE == 1 && LONGEST < CREDITS ? LONGEST : CREDITS;

  logic [CHANNELS-1:0] has_slot;
  logic [CHANNELS*BITS-1:0] credits;
  logic ready;

  flitwise_room #(
      .STOPS(STOPS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS),
      .CREDITS(CREDITS)
  ) room (.clk_i, .rst_ni, .spend_i(send_i), .back_i, .has_room_o(has_slot), .credits_o(credits));
  flitwise_pacer #(.BEATS(BEATS), .FLITS(FLITS), .TURNAROUND(TURNAROUND)) pacer (
      .clk_i, .rst_ni, .send_i(|send_i), .tail_i, .ready_o(ready)
  );
  assign can_send_o = ready ? has_slot : 0;

  for (genvar v = 0; v < CHANNELS; v++) begin : vc
    logic [BITS-1:0] count;
    logic ample;

    assign count = credits[v*BITS+:BITS];
    assign ample = STOPS || CLEARANCE == 0 || count >= BITS'(AMPLE);
    assign room_o[v*ROOM_BITS+:ROOM_BITS] =
        ample ? ROOM_BITS'(LONGEST) : CLEARANCE == 1 ? ROOM_BITS'(count) : 0;
  end
endmodule
