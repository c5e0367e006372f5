// Keeps an output or a bus busy for the rest of a flit's phits, and idle between packets.
module flitwise_pacer #(
    parameter int BEATS      = 3,
    parameter int TURNAROUND = 0
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic send_i,  // a flit is granted at this edge
    input  logic tail_i,  // it ends its packet
    output logic ready_o  // high again BEATS cycles later, and TURNAROUND more after a tail
);
  if (BEATS + TURNAROUND == 1) begin : unpaced
    wire unused = |{clk_i, rst_ni, send_i, tail_i};
    assign ready_o = 1;
  end else begin : paced
    localparam int BITS = $clog2(BEATS + TURNAROUND);
    logic [BITS-1:0] rest_q;

    assign ready_o = rest_q == 0;

    always_ff @(posedge clk_i) begin
      if (!rst_ni) rest_q <= 0;
      else if (send_i) rest_q <= tail_i ? BITS'(BEATS + TURNAROUND - 1) : BITS'(BEATS - 1);
      else if (!ready_o) rest_q <= rest_q - 1'b1;
    end
  end
endmodule
