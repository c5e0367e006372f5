// What a sender knows of the virtual channels beyond one output: which are held, and their credits.
module flitwise_output_channels #(
    parameter int   CHANNELS     = 2,  // of the link
    parameter int   CHANNEL_BITS = 1,
    parameter int   BACK_BITS    = CHANNEL_BITS + 1,
    parameter logic STOPS        = 0,  // whether the link has stop wires, and not credits
    parameter int   CREDITS      = 4,
    parameter int   BEATS        = 1   // that the link takes for a flit
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic [    CHANNELS-1:0] claim_i,      // packets take these channels at this edge
    input  logic                    send_i,       // a flit is granted the output at this edge
    input  logic [CHANNEL_BITS-1:0] channel_i,    // its channel
    input  logic                    tail_i,       // it gives the channel up
    input  logic [   BACK_BITS-1:0] back_i,       // from the link
    output logic [    CHANNELS-1:0] free_o,
    output logic [    CHANNELS-1:0] can_send_o    // has room, and the link is ready
);
  localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(CHANNELS) - 1);

  logic [CHANNELS-1:0] held_q, spend, has_room;
  logic ready;

  assign spend  = CHANNELS'(send_i) << (channel_i & WIRED);
  assign free_o = ~held_q;
  assign can_send_o = ready ? has_room : 0;

  flitwise_pacer #(.BEATS(BEATS)) pacer (.clk_i, .rst_ni, .send_i, .ready_o(ready));

  always_ff @(posedge clk_i) begin
    held_q <= rst_ni ? (held_q | claim_i) & ~(tail_i ? spend : 0) : 0;
  end

  flitwise_room #(
      .STOPS(STOPS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS),
      .CREDITS(CREDITS)
  ) room (.clk_i, .rst_ni, .spend_i(spend), .back_i, .has_room_o(has_room));
endmodule
