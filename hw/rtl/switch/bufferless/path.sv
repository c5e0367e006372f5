// Records the port, if any, to which a packet has connected this one.
module flitwise_path #(
    parameter int WAYS = 3
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            take_i,  // set-up, at this edge
    input  logic [WAYS-1:0] way_i,   // to this port
    input  logic            free_i,  // teardown, at this edge; it overrides a set-up
    output logic [WAYS-1:0] way_o    // no bit is set while it is free
);
  localparam int BITS = WAYS > 1 ? $clog2(WAYS) : 1;

  logic joined_q;
  logic [BITS-1:0] way_d, way_q;

  flitwise_encoder #(.WAYS(WAYS), .BITS(BITS)) number (.chosen_i(way_i), .number_o(way_d));
  assign way_o = WAYS'(joined_q) << way_q;

  always_ff @(posedge clk_i) begin
    joined_q <= rst_ni && !free_i && (take_i || joined_q);
    if (take_i) way_q <= way_d;
  end
endmodule
