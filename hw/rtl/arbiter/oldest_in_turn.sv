// Age-based arbiter: the oldest requester wins, and ties go round-robin.
module flitwise_oldest_in_turn #(
    parameter  int REQUESTERS = 4,  // at least 2
    parameter  int AGE_BITS   = 16,
    localparam int BITS       = $clog2(REQUESTERS)
) (
    input  logic [               BITS-1:0] priority_i,  // the pointer
    input  logic [         REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS*AGE_BITS-1:0] age_i,
    output logic [         REQUESTERS-1:0] grant_o,
    output logic [               BITS-1:0] after_o
);
  // Standing at or after the pointer counts as half a cycle of age.
  localparam int RANK_BITS = AGE_BITS + 1;
  logic [REQUESTERS-1:0] ahead;
  logic [REQUESTERS*RANK_BITS-1:0] ranks;

  assign ahead = {REQUESTERS{1'b1}} << priority_i;
  for (genvar r = 0; r < REQUESTERS; r++) begin : requester
    assign ranks[r*RANK_BITS+:RANK_BITS] = {age_i[r*AGE_BITS+:AGE_BITS], ahead[r]};
  end

  flitwise_oldest_first #(.REQUESTERS(REQUESTERS), .AGE_BITS(RANK_BITS)) oldest (
      .request_i, .age_i(ranks), .grant_o
  );
  flitwise_encoder #(.WAYS(REQUESTERS), .BITS(BITS)) past_winner (
      .chosen_i(grant_o << 1), .number_o(after_o)
  );
endmodule
