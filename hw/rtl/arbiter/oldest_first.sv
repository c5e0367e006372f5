// Age-based arbiter: the oldest requester wins, and the lowest-numbered in a tie. A comparator tree.
module flitwise_oldest_first #(
    parameter int REQUESTERS = 4,
    parameter int AGE_BITS   = 16
) (
    input  logic [         REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS*AGE_BITS-1:0] age_i,
    output logic [         REQUESTERS-1:0] grant_o
);
  // Each comparison leaves its winner in the place of its first requester.
  logic [         REQUESTERS-1:0] present;
  logic [REQUESTERS*AGE_BITS-1:0] age;
  logic [AGE_BITS-1:0] lower, upper;
  logic upper_wins;

  always_comb begin
    {present, age, grant_o} = {request_i, age_i, request_i};
    for (int half = 1; half < REQUESTERS; half = 2 * half) begin
      for (int first = 0; first + half < REQUESTERS; first = first + 2 * half) begin
        lower = age[first*AGE_BITS+:AGE_BITS];
        upper = age[(first+half)*AGE_BITS+:AGE_BITS];
        upper_wins = present[first+half] && (!present[first] || upper > lower);

        age[first*AGE_BITS+:AGE_BITS] = upper_wins ? upper : lower;
        present[first] |= present[first+half];
        for (int r = first; r < first + 2 * half && r < REQUESTERS; r++) begin
          grant_o[r] &= upper_wins == (r >= first + half);
        end
      end
    end
  end
endmodule
