// Every requester is equally likely to win: a shift register, scaled to the number of requests,
// says how many of them to pass over.
module flitwise_random #(
    parameter int REQUESTERS = 4,
    parameter int SEED       = 0
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic                  used_i
);
  localparam int BITS = $clog2(REQUESTERS + 1);
  // Never zero, and far from the values of neighbouring seeds.
  localparam logic [15:0] AT_RESET = 16'(64'(SEED) * 64'd40507 % 64'd65535 + 64'd1);

  logic [15:0] lfsr_d, lfsr_q, unused_fraction;
  logic [BITS-1:0] requests, passed_over, below;

  always_comb begin
    requests = 0;
    for (int r = 0; r < REQUESTERS; r++) requests += BITS'(request_i[r]);
    {passed_over, unused_fraction} = (BITS + 16)'(lfsr_q) * (BITS + 16)'(requests);

    below = 0;
    for (int r = 0; r < REQUESTERS; r++) begin
      grant_o[r] = request_i[r] && below == passed_over;
      below += BITS'(request_i[r]);
    end
  end

  always_comb begin
    lfsr_d = lfsr_q ^ (lfsr_q << 7);
    lfsr_d ^= lfsr_d >> 9;
    lfsr_d ^= lfsr_d << 8;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) lfsr_q <= AT_RESET;
    else if (used_i) lfsr_q <= lfsr_d;
  end
endmodule
