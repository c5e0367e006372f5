// Circuit set-up at a terminal: it takes the answers to probes, and backs off for a random time
// after a refusal.
module flitwise_caller #(
    parameter int BACKOFF_CYCLES = 16,  // every back-off is shorter
    parameter int SEED           = 0
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic acknowledge_i,
    input  logic refuse_i,
    input  logic hang_up_i,    // teardown: the tail is sent at this edge
    output logic connected_o,  // from the cycle after the acknowledgement
    output logic rested_o      // the back-off is over
);
  localparam int BITS = BACKOFF_CYCLES > 1 ? $clog2(BACKOFF_CYCLES) : 1;

  logic [15:0] draw, unused_fraction;
  logic [BITS-1:0] rest, rest_q;

  // The same generator as a random arbiter's.
  flitwise_priority #(.KIND("random"), .SEED(SEED)) lfsr (
      .clk_i, .rst_ni,
      .move_i(refuse_i), .next_i(flitwise_priorities::next_draw(draw)), .priority_o(draw)
  );
  assign {rest, unused_fraction} = (BITS + 16)'(draw) * (BITS + 16)'(BACKOFF_CYCLES);
  assign rested_o = rest_q == 0;

  always_ff @(posedge clk_i) begin
    connected_o <= rst_ni && (acknowledge_i || connected_o && !hang_up_i);

    if (!rst_ni) rest_q <= 0;
    else if (refuse_i) rest_q <= rest;
    else if (!rested_o) rest_q <= rest_q - 1'b1;
  end
endmodule
