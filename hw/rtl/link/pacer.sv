// Keeps an output idle while a narrow link takes the rest of a flit.
module flitwise_pacer #(
    parameter int BEATS = 3  // with 1 it is always ready
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic send_i,  // a flit is granted the output at this edge
    output logic ready_o  // high again BEATS cycles later
);
  if (BEATS == 1) begin : unpaced
    wire unused = |{clk_i, rst_ni, send_i};
    assign ready_o = 1;
  end else begin : paced
    localparam int BITS = $clog2(BEATS);
    logic [BITS-1:0] rest_q;

    assign ready_o = rest_q == 0;

    always_ff @(posedge clk_i) begin
      if (!rst_ni) rest_q <= 0;
      else if (send_i) rest_q <= BITS'(BEATS - 1);
      else if (!ready_o) rest_q <= rest_q - 1'b1;
    end
  end
endmodule
