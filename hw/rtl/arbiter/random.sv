// Random arbiter: every requester is equally likely to win. An LFSR, scaled to the number of
// requests, says how many of them to skip.
module flitwise_random #(
    parameter int REQUESTERS = 4
) (
    input  logic [          15:0] priority_i,  // the LFSR
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic [          15:0] before_i,
    output logic [          15:0] after_o
);
  localparam int BITS = $clog2(REQUESTERS + 1);

  logic [15:0] unused_fraction;
  logic [BITS-1:0] requests, passed_over, below;

  always_comb begin
    requests = 0;
    for (int r = 0; r < REQUESTERS; r++) requests += BITS'(request_i[r]);
    {passed_over, unused_fraction} = (BITS + 16)'(priority_i) * (BITS + 16)'(requests);

    below = 0;
    for (int r = 0; r < REQUESTERS; r++) begin
      grant_o[r] = request_i[r] && below == passed_over;
      below += BITS'(request_i[r]);
    end
  end

  assign after_o = flitwise_priorities::next_draw(before_i);
endmodule
