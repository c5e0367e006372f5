// The requester that was served longest ago wins. A bit for each pair says which of the two that is.
module flitwise_matrix #(
    parameter int REQUESTERS = 4  // at least 2
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic                  used_i
);
  localparam int PAIRS = REQUESTERS * (REQUESTERS - 1) / 2;

  // The pair of `low` and `high` is bit high * (high - 1) / 2 + low.
  logic [PAIRS-1:0] lower_wins_d, lower_wins_q;

  always_comb begin
    grant_o = request_i;
    for (int high = 1; high < REQUESTERS; high++) begin
      for (int low = 0; low < high; low++) begin
        grant_o[high] &= !(request_i[low] && lower_wins_q[high*(high-1)/2+low]);
        grant_o[low] &= !(request_i[high] && !lower_wins_q[high*(high-1)/2+low]);
      end
    end
  end

  // The winner falls behind every other.
  always_comb begin
    for (int high = 1; high < REQUESTERS; high++) begin
      for (int low = 0; low < high; low++) begin
        lower_wins_d[high*(high-1)/2+low] =
            grant_o[high] || (lower_wins_q[high*(high-1)/2+low] && !grant_o[low]);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) lower_wins_q <= {PAIRS{1'b1}};
    else if (used_i) lower_wins_q <= lower_wins_d;
  end
endmodule
