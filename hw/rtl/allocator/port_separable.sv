// A separable allocator that matches ports: each input's arbiter is over the outputs that any of its
// choices request. A further arbiter then picks among the choices that request the matched output.
module flitwise_port_separable #(
    parameter logic         INPUT_FIRST = 1,
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter int           INPUTS      = 3,
    parameter int           CHOICES     = 2,
    parameter int           OUTPUTS     = 3,
    parameter int           AGE_BITS    = 1,
    parameter int           TIERED      = 0,
    parameter int           SEED        = 0
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic [ INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [INPUTS*CHOICES*AGE_BITS-1:0] age_i,      // [input][choice]
    output logic [         INPUTS*CHOICES-1:0] grant_o,    // [input][choice]
    output logic [         OUTPUTS*INPUTS-1:0] match_o     // [output][input]
);
  localparam int PAIRS = INPUTS * OUTPUTS;

  logic [PAIRS-1:0] bids, unused_grants;
  logic [PAIRS*AGE_BITS-1:0] bid_ages, pair_ages;
  logic [PAIRS*OUTPUTS-1:0] pair_requests;

  flitwise_pair_bids #(
      .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS)
  ) pairs (.request_i, .age_i, .bid_o(bids), .age_o(bid_ages));

  // Each output is one choice of each input.
  for (genvar p = 0; p < PAIRS; p++) begin : pair
    localparam int BID = p % OUTPUTS * INPUTS + p / OUTPUTS;

    assign pair_requests[p*OUTPUTS+:OUTPUTS] = OUTPUTS'(bids[BID]) << p % OUTPUTS;
    assign pair_ages[p*AGE_BITS+:AGE_BITS] = bid_ages[BID*AGE_BITS+:AGE_BITS];
  end

  flitwise_separable #(
      .INPUT_FIRST(INPUT_FIRST), .ARBITER(ARBITER), .TIERED(TIERED),
      .INPUTS(INPUTS), .CHOICES(OUTPUTS), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) ports (
      .clk_i, .rst_ni,
      .request_i(pair_requests), .age_i(pair_ages), .grant_o(unused_grants), .match_o
  );
  flitwise_matched_choices #(
      .ARBITER(ARBITER), .OVERLAPPING(1), .TIERED(TIERED), .INPUTS(INPUTS), .CHOICES(CHOICES),
      .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED + INPUTS + OUTPUTS)
  ) choices (.clk_i, .rst_ni, .request_i, .age_i, .match_i(match_o), .grant_o);
endmodule
