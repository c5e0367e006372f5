// The state machine of one input VC.
//
// A head that is past its gate goes through route computation, and then requests an output VC. The
// packet holds that VC until its tail leaves.
module flitwise_lane #(
    parameter int OUTPUTS      = 3,
    parameter int CHANNELS     = 2,
    parameter int CHANNEL_BITS = 1,
    parameter int ROUTE_CYCLES = 0,
    parameter int HOLD_CYCLES  = 1   // from winning a VC until the head may cross
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic                    occupied_i,  // the queue has a front flit
    input  logic                    admitted_i,  // which, if it is a head, is past its gate
    input  logic                    tail_i,
    input  logic [     OUTPUTS-1:0] route_i,
    output logic                    routing_o,   // a head requests an output VC
    input  logic [    CHANNELS-1:0] hold_i,      // it takes this one at this edge
    output logic [     OUTPUTS-1:0] crossing_o,  // a flit that holds a VC requests the switch
    output logic [CHANNEL_BITS-1:0] channel_o,   // that VC
    input  logic                    pop_i        // the front flit leaves at this edge
);
  localparam int OUTPUT_BITS = OUTPUTS > 1 ? $clog2(OUTPUTS) : 1;
  localparam int HOLD_WAIT = HOLD_CYCLES > 1 ? HOLD_CYCLES - 1 : 0;
  localparam int LONGEST_WAIT = ROUTE_CYCLES > HOLD_WAIT ? ROUTE_CYCLES : HOLD_WAIT;
  localparam int TIMER_BITS = LONGEST_WAIT > 0 ? $clog2(LONGEST_WAIT + 1) : 1;

  logic                    holding_q, present, ready;
  logic [ OUTPUT_BITS-1:0] output_d, output_q;
  logic [CHANNEL_BITS-1:0] channel_d, channel_q;
  logic [  TIMER_BITS-1:0] timer_q;

  assign present    = occupied_i && (holding_q || admitted_i);
  assign ready      = present && (LONGEST_WAIT == 0 || timer_q == 0);
  assign routing_o  = ready && !holding_q;
  assign crossing_o = OUTPUTS'(ready && holding_q) << output_q;
  assign channel_o  = channel_q;

  flitwise_encoder #(.WAYS(OUTPUTS), .BITS(OUTPUT_BITS)) output_number (
      .chosen_i(route_i), .number_o(output_d)
  );
  flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
      .chosen_i(hold_i), .number_o(channel_d)
  );

  always_ff @(posedge clk_i) begin
    if (hold_i != 0) {output_q, channel_q} <= {output_d, channel_d};

    if (!rst_ni || (pop_i && tail_i)) begin
      holding_q <= 0;
      timer_q   <= TIMER_BITS'(ROUTE_CYCLES);
    end else if (hold_i != 0) begin
      holding_q <= 1;
      timer_q   <= TIMER_BITS'(HOLD_WAIT);
    end else if (present && !ready) begin
      timer_q <= timer_q - 1'b1;
    end
  end
endmodule
