// Steps the packets of one virtual channel of one input through their switch.
//
// A head waits out its route lookup, bids for a channel of its output and holds that until its
// tail leaves. Each flit bids for the switch when the channel can send.
module flitwise_lane #(
    parameter int   OUTPUTS             = 3,
    parameter int   CHANNELS            = 2,
    parameter int   CHANNEL_BITS        = 1,
    parameter int   ROUTE_CYCLES        = 0,
    // Without an allocator there is one channel, which a head takes by winning the switch.
    parameter logic VC_ALLOCATOR        = 1,
    parameter int   VC_ALLOCATOR_CYCLES = 1
) (
    input  logic                                 clk_i,
    input  logic                                 rst_ni,
    input  logic                                 occupied_i,       // the queue has a front flit
    input  logic                                 tail_i,           // which ends its packet
    input  logic [                  OUTPUTS-1:0] route_i,          // its output
    input  logic [         OUTPUTS*CHANNELS-1:0] open_i,           // free, and on its route
    input  logic [         OUTPUTS*CHANNELS-1:0] can_send_i,
    output logic [CHANNELS*OUTPUTS*CHANNELS-1:0] channel_bid_o,    // [choice][output][channel]
    input  logic [                 CHANNELS-1:0] channel_grant_i,  // in the cycle of the bid
    output logic [                  OUTPUTS-1:0] switch_bid_o,
    output logic [             CHANNEL_BITS-1:0] channel_o,        // on which the flit would leave
    input  logic                                 switch_grant_i    // in the cycle of the bid
);
  localparam int OUTPUT_BITS = OUTPUTS > 1 ? $clog2(OUTPUTS) : 1;
  localparam int HOLD_WAIT = VC_ALLOCATOR_CYCLES > 1 ? VC_ALLOCATOR_CYCLES - 1 : 0;
  localparam int LONGEST_WAIT = ROUTE_CYCLES > HOLD_WAIT ? ROUTE_CYCLES : HOLD_WAIT;
  localparam int TIMER_BITS = LONGEST_WAIT > 0 ? $clog2(LONGEST_WAIT + 1) : 1;

  logic                    holding_q;
  logic [ OUTPUT_BITS-1:0] output_d, output_q;
  logic [CHANNEL_BITS-1:0] channel_d, channel_q;
  logic [  TIMER_BITS-1:0] timer_q;

  logic ready, routing, has_channel, takes_channel, chained;
  logic [ OUTPUTS-1:0] wanted;
  logic [CHANNELS-1:0] channel;

  assign ready   = occupied_i && (LONGEST_WAIT == 0 || timer_q == 0);
  assign routing = ready && !holding_q;

  // Choice c is channel c of the route's output.
  always_comb begin
    channel_bid_o = 0;
    for (int e = 0; e < OUTPUTS * CHANNELS; e++) begin
      channel_bid_o[e%CHANNELS*OUTPUTS*CHANNELS+e] = routing && open_i[e];
    end
  end

  assign has_channel   = VC_ALLOCATOR ? |channel_grant_i : routing && |open_i;
  assign takes_channel = has_channel && (VC_ALLOCATOR || switch_grant_i);

  flitwise_encoder #(.WAYS(OUTPUTS), .BITS(OUTPUT_BITS)) output_number (
      .chosen_i(route_i), .number_o(output_d)
  );
  flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
      .chosen_i(channel_grant_i), .number_o(channel_d)
  );

  // If channel allocation takes no cycle, a head bids for the switch on the channel just won.
  assign chained   = VC_ALLOCATOR_CYCLES == 0 && !holding_q;
  assign channel_o = chained ? channel_d : channel_q;

  always_comb begin
    if (chained) wanted = has_channel ? route_i : 0;
    else wanted = OUTPUTS'(ready && holding_q) << output_q;
    channel = CHANNELS'(1) << channel_o;
    for (int o = 0; o < OUTPUTS; o++) begin
      switch_bid_o[o] = wanted[o] && |(can_send_i[o*CHANNELS+:CHANNELS] & channel);
    end
  end

  always_ff @(posedge clk_i) begin
    if (takes_channel) {output_q, channel_q} <= {output_d, channel_d};

    if (!rst_ni || (switch_grant_i && tail_i)) begin
      holding_q <= 0;
      timer_q   <= TIMER_BITS'(ROUTE_CYCLES);
    end else if (takes_channel) begin
      holding_q <= 1;
      timer_q   <= TIMER_BITS'(HOLD_WAIT);
    end else if (occupied_i && !ready) begin
      timer_q <= timer_q - 1'b1;
    end
  end
endmodule
