// Matrix arbiter: the least recently served requester wins. A bit for each pair says whether that is
// the higher-numbered one. The pair of `low` and `high` is bit high * (high - 1) / 2 + low.
module flitwise_matrix #(
    parameter  int REQUESTERS = 4,  // at least 2
    localparam int PAIRS      = REQUESTERS * (REQUESTERS - 1) / 2
) (
    input  logic [     PAIRS-1:0] priority_i,
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic [     PAIRS-1:0] before_i,
    output logic [     PAIRS-1:0] after_o
);
  always_comb begin
    grant_o = request_i;
    for (int high = 1; high < REQUESTERS; high++) begin
      for (int low = 0; low < high; low++) begin
        grant_o[high] &= !(request_i[low] && !priority_i[high*(high-1)/2+low]);
        grant_o[low] &= !(request_i[high] && priority_i[high*(high-1)/2+low]);
      end
    end
  end

  // The winner gets the lowest priority.
  always_comb begin
    for (int high = 1; high < REQUESTERS; high++) begin
      for (int low = 0; low < high; low++) begin
        after_o[high*(high-1)/2+low] =
            grant_o[low] || (before_i[high*(high-1)/2+low] && !grant_o[high]);
      end
    end
  end
endmodule
