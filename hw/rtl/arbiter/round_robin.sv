// The first requester at or after a pointer wins, and the pointer moves past it.
module flitwise_round_robin #(
    parameter int REQUESTERS = 4  // at least 2
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic                  used_i
);
  localparam int BITS = $clog2(REQUESTERS);

  logic [BITS-1:0] pointer_d, pointer_q;
  logic [REQUESTERS-1:0] ahead, first_ahead, first;

  assign ahead   = request_i & ({REQUESTERS{1'b1}} << pointer_q);
  assign grant_o = ahead != 0 ? first_ahead : first;

  flitwise_fixed_priority #(.REQUESTERS(REQUESTERS)) from_pointer (
      .request_i(ahead), .grant_o(first_ahead)
  );
  flitwise_fixed_priority #(.REQUESTERS(REQUESTERS)) from_zero (.request_i, .grant_o(first));
  flitwise_encoder #(.WAYS(REQUESTERS), .BITS(BITS)) past_winner (
      .chosen_i(grant_o << 1), .number_o(pointer_d)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) pointer_q <= 0;
    else if (used_i) pointer_q <= pointer_d;
  end
endmodule
