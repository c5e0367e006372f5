// A sender's flow-control state: the buffer space of each downstream VC.
module flitwise_room #(
    parameter logic STOPS        = 0,  // whether the link has on-off flow control, and not credits
    parameter int   CHANNELS     = 2,  // of the link
    parameter int   CHANNEL_BITS = 1,
    parameter int   BACK_BITS    = CHANNEL_BITS + 1,
    parameter int   CREDITS      = 4,

    localparam int BITS = $clog2(CREDITS + 1)
) (
    input  logic                     clk_i,
    input  logic                     rst_ni,
    input  logic [     CHANNELS-1:0] spend_i,     // a flit takes this VC at this edge
    input  logic [    BACK_BITS-1:0] back_i,      // counts from the next cycle
    output logic [     CHANNELS-1:0] has_room_o,
    output logic [CHANNELS*BITS-1:0] credits_o    // zero under stop wires
);
  // Neither kind needs every wire.
  wire unused = |{spend_i, back_i};

  if (STOPS) begin : stop_wires
    logic [CHANNELS-1:0] stopped_q;

    assign has_room_o = ~stopped_q;
    assign credits_o  = 0;
    always_ff @(posedge clk_i) stopped_q <= rst_ni ? back_i[CHANNELS-1:0] : 0;
  end else begin : counted
    localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(CHANNELS) - 1);
    logic [CHANNELS-1:0] refund;

    assign refund = CHANNELS'(back_i[0]) << (back_i[CHANNEL_BITS:1] & WIRED);
    for (genvar v = 0; v < CHANNELS; v++) begin : vc
      flitwise_credit_counter #(.CREDITS(CREDITS)) credits (
          .clk_i, .rst_ni, .spend_i(spend_i[v]), .refund_i(refund[v]),
          .count_o(credits_o[v*BITS+:BITS])
      );
      assign has_room_o[v] = credits_o[v*BITS+:BITS] != 0;
    end
  end
endmodule
