// Counts the phits (`beats`) of each flit on a narrow link.
module flitwise_beat_counter #(
    parameter int BEATS = 3  // at least 2
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic beat_i,  // high for BEATS cycles in a row
    output logic last_o   // in the last of them
);
  localparam int BITS = $clog2(BEATS);

  logic [BITS-1:0] count_q;

  assign last_o = count_q == BITS'(BEATS - 1);

  always_ff @(posedge clk_i) count_q <= !rst_ni || last_o ? 0 : count_q + BITS'(beat_i);
endmodule
