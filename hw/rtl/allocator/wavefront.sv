// The wavefront allocator: a square of cells, one for each input and output. A cell that is asked
// for takes its row and its column if both are left. No two cells of a diagonal share either, so
// each diagonal decides at once. The next wave starts past the first diagonal that had a request
// or, if it STEPS, past the one that this wave started with.
//
// A ring of diagonals would be a combinational loop, so the square is laid out twice: the first lap
// runs from the starting diagonal to the last, and the second has those before it.
module flitwise_wavefront #(
    parameter logic         STEPS       = 0,
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter logic         OVERLAPPING = 1,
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

  logic [OUTPUTS*INPUTS-1:0] bids, unused_ages;
  logic [START_BITS-1:0] start_d, start_q;
  logic [SIDE-1:0] asking, unused_first;
  logic [2*SIDE-2:0] live;
  logic [INPUTS-1:0] row_left;
  logic [OUTPUTS-1:0] column_left;
  logic takes;

  flitwise_pair_bids #(.INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS)) pairs (
      .request_i, .age_i({INPUTS * CHOICES{1'b0}}), .bid_o(bids), .age_o(unused_ages)
  );

  // The cell of input i on diagonal d, in either lap, is in this column. The square may lack it.
  function automatic int column(input int d, input int i);
    column = (d + SIDE - i) % SIDE;
  endfunction

  // In the second lap, a cell that was live in the first finds its row or its column gone.
  assign live = {2 * SIDE - 1{1'b1}} << start_q;

  always_comb begin
    {match_o, takes} = 0;
    {row_left, column_left} = {INPUTS + OUTPUTS{1'b1}};
    for (int d = 0; d < 2 * SIDE - 1; d++) begin
      for (int i = 0; i < INPUTS; i++) begin
        if (column(d, i) < OUTPUTS) begin
          takes = live[d] && bids[column(d, i)*INPUTS+i] && row_left[i] && column_left[column(d, i)];
          match_o[column(d, i)*INPUTS+i] |= takes;
          row_left[i] &= !takes;
          column_left[column(d, i)] &= !takes;
        end
      end
    end
  end

  always_comb begin
    asking = 0;
    for (int p = 0; p < OUTPUTS * INPUTS; p++) asking[(p/INPUTS+p%INPUTS)%SIDE] |= bids[p];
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
      .ARBITER(ARBITER), .OVERLAPPING(OVERLAPPING),
      .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) choices (.clk_i, .rst_ni, .request_i, .age_i, .match_i(match_o), .grant_o);
endmodule
