// Round-robin arbiter: the first requester at or after a pointer wins, and the pointer moves past it.
module flitwise_round_robin #(
    parameter  int REQUESTERS = 4,  // at least 2
    localparam int BITS       = $clog2(REQUESTERS)
) (
    input  logic [      BITS-1:0] priority_i,  // the pointer
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    output logic [      BITS-1:0] after_o
);
  logic [REQUESTERS-1:0] ahead, first_ahead, first;

  assign ahead   = request_i & ({REQUESTERS{1'b1}} << priority_i);
  assign grant_o = ahead != 0 ? first_ahead : first;

  flitwise_fixed_priority #(.REQUESTERS(REQUESTERS)) from_pointer (
      .request_i(ahead), .grant_o(first_ahead)
  );
  flitwise_fixed_priority #(.REQUESTERS(REQUESTERS)) from_zero (.request_i, .grant_o(first));
  flitwise_encoder #(.WAYS(REQUESTERS), .BITS(BITS)) past_winner (
      .chosen_i(grant_o << 1), .number_o(after_o)
  );
endmodule
