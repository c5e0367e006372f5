// The wavefront allocator. The priority diagonal moves past the first diagonal that had a request
// or, if it STEPS, by one.
//
// If IN_WAVES it makes several passes, each for the highest-priority requests that can still be
// granted. A priority is a level and, below that, an age if the arbiter reads ages.
module flitwise_wavefront #(
    parameter logic         STEPS       = 0,
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter logic         OVERLAPPING = 1,
    parameter logic         IN_WAVES    = 0,
    parameter int           TIERED      = 0,
    parameter int           INPUTS      = 3,
    parameter int           CHOICES     = 2,
    parameter int           OUTPUTS     = 3,
    parameter int           AGE_BITS    = 1,
    parameter int           SEED        = 0
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic [ INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [INPUTS*CHOICES*AGE_BITS-1:0] age_i,      // [input][choice]
    output logic [         INPUTS*CHOICES-1:0] grant_o,    // [input][choice]
    output logic [         OUTPUTS*INPUTS-1:0] match_o     // [output][input]
);
  localparam int SIDE = INPUTS > OUTPUTS ? INPUTS : OUTPUTS;
  localparam int START_BITS = SIDE > 1 ? $clog2(SIDE) : 1;
  localparam int CELLS = OUTPUTS * INPUTS;
  localparam int PAIRS = INPUTS + OUTPUTS - SIDE;  // the most that a matching has
  localparam int RANKED = !IN_WAVES ? 0 : flitwise_priorities::reads_age(ARBITER) ? AGE_BITS : TIERED;
  localparam int RANK_BITS = RANKED > 0 ? RANKED : 1;
  localparam int WAVES = RANKED < $clog2(PAIRS) ? 2 ** RANKED : PAIRS;

  logic [INPUTS*CHOICES*RANK_BITS-1:0] ranks;
  logic [CELLS*RANK_BITS-1:0] cell_ranks;
  logic [CELLS-1:0] bids, first_bids;
  logic [START_BITS-1:0] start_d, start_q;
  logic [SIDE-1:0] asking, unused_first;

  for (genvar c = 0; c < INPUTS * CHOICES; c++) begin : choice
    assign ranks[c*RANK_BITS+:RANK_BITS] = RANKED > 0 ? age_i[(c+1)*AGE_BITS-1-:RANK_BITS] : 0;
  end
  flitwise_pair_bids #(
      .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(RANK_BITS)
  ) pairs (.request_i, .age_i(ranks), .bid_o(bids), .age_o(cell_ranks));

  for (genvar w = 0; w < WAVES; w++) begin : wave
    logic [CELLS-1:0] open, best, added, left, matched;

    if (w == 0) begin : first
      assign {open, first_bids, matched} = {bids, best, added};
    end else begin : later
      assign open = wave[w-1].open & wave[w-1].left;
      assign matched = wave[w-1].matched | added;
    end
    flitwise_sieve #(.REQUESTERS(CELLS), .BITS(RANK_BITS)) sieve (
        .request_i(open), .tier_i(cell_ranks), .request_o(best)
    );
    flitwise_wave #(.INPUTS(INPUTS), .OUTPUTS(OUTPUTS)) square (
        .start_i(start_q), .bid_i(best), .match_o(added), .left_o(left)
    );
  end
  assign match_o = wave[WAVES-1].matched;
  wire unused = |wave[WAVES-1].left;

  always_comb begin
    asking = 0;
    for (int p = 0; p < CELLS; p++) asking[(p/INPUTS+p%INPUTS)%SIDE] |= first_bids[p];
  end

  // The diagonals take turns just as a round-robin arbiter's requesters do.
  flitwise_pick #(.KIND("round-robin"), .REQUESTERS(SIDE)) first_asking (
      .priority_i(start_q), .request_i(STEPS ? {SIDE{1'b1}} : asking), .age_i({SIDE{1'b0}}),
      .grant_o(unused_first), .before_i(start_q), .after_o(start_d)
  );
  flitwise_priority #(.KIND("round-robin"), .REQUESTERS(SIDE)) start (
      .clk_i, .rst_ni, .move_i(|asking), .next_i(start_d), .priority_o(start_q)
  );

  flitwise_matched_choices #(
      .ARBITER(ARBITER), .OVERLAPPING(OVERLAPPING), .TIERED(TIERED),
      .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) choices (.clk_i, .rst_ni, .request_i, .age_i, .match_i(match_o), .grant_o);
endmodule
