// iSLIP, and parallel iterative matching (PIM). Each output grants one of the inputs that request
// it, and each input accepts one grant (here an `offer`). Every iteration is a copy of that logic
// for the unmatched ports, and all copies read the same priorities.
//
// Only the first iteration updates a priority. In iSLIP an output updates its own if its grant was
// accepted; in PIM, whenever it made one.
//
// While requests are left, each iteration matches a pair. So a late one may have a single input or
// output to choose from, and then needs no arbiter.
module flitwise_iterative #(
    parameter logic         SLIPS       = 1,
    parameter int           ITERATIONS  = 2,
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter logic         OVERLAPPING = 1,
    parameter logic         SPANS       = 0,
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
  // Unless it SPANS the outputs, an input whose choices never overlap accepts among its choices.
  localparam logic AMONG_OUTPUTS = OVERLAPPING || SPANS;
  localparam int OPTIONS = AMONG_OUTPUTS ? OUTPUTS : CHOICES;
  localparam int ACCEPT_SEED = OVERLAPPING ? SEED + INPUTS + OUTPUTS : SEED;
  localparam int OFFER_BITS = flitwise_priorities::bits(ARBITER, INPUTS);
  localparam int ACCEPT_BITS = flitwise_priorities::bits(ARBITER, OPTIONS);

  logic [         OUTPUTS*INPUTS-1:0] bids;
  logic [OUTPUTS*INPUTS*AGE_BITS-1:0] bid_ages;
  logic [INPUTS*OPTIONS*AGE_BITS-1:0] option_ages;
  logic [     OUTPUTS*OFFER_BITS-1:0] offer_priorities;
  logic [     INPUTS*ACCEPT_BITS-1:0] accept_priorities;

  flitwise_pair_bids #(
      .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS)
  ) pairs (.request_i, .age_i, .bid_o(bids), .age_o(bid_ages));

  if (AMONG_OUTPUTS) begin : ages_of_outputs
    always_comb begin
      for (int p = 0; p < INPUTS * OUTPUTS; p++) begin
        option_ages[p*AGE_BITS+:AGE_BITS] =
            bid_ages[(p%OUTPUTS*INPUTS+p/OUTPUTS)*AGE_BITS+:AGE_BITS];
      end
    end
  end else begin : ages_of_choices
    assign option_ages = age_i;
  end

  for (genvar k = 0; k < ITERATIONS; k++) begin : iteration
    logic [OUTPUTS*INPUTS-1:0] earlier, left, offers, accepted, matched;
    logic [INPUTS*OPTIONS-1:0] options, picks;
    logic [INPUTS-1:0] busy;

    if (k == 0) begin : first
      assign earlier = 0;
    end else begin : later
      assign earlier = iteration[k-1].matched;
    end
    assign matched = earlier | accepted;

    always_comb begin
      busy = 0;
      for (int o = 0; o < OUTPUTS; o++) busy |= earlier[o*INPUTS+:INPUTS];
      for (int o = 0; o < OUTPUTS; o++) begin
        left[o*INPUTS+:INPUTS] = |earlier[o*INPUTS+:INPUTS] ? 0 : bids[o*INPUTS+:INPUTS] & ~busy;
      end
    end

    for (genvar o = 0; o < OUTPUTS; o++) begin : output_arbiter
      logic [OFFER_BITS-1:0] next;

      if (k == 0 || INPUTS - k > 1) begin : contested
        flitwise_pick #(.KIND(ARBITER), .REQUESTERS(INPUTS), .AGE_BITS(AGE_BITS)) pick (
            .priority_i(offer_priorities[o*OFFER_BITS+:OFFER_BITS]),
            .request_i (left[o*INPUTS+:INPUTS]),
            .age_i     (bid_ages[o*INPUTS*AGE_BITS+:INPUTS*AGE_BITS]),
            .grant_o   (offers[o*INPUTS+:INPUTS]),
            .before_i  (offer_priorities[o*OFFER_BITS+:OFFER_BITS]),
            .after_o   (next)
        );
      end else begin : alone
        assign offers[o*INPUTS+:INPUTS] = left[o*INPUTS+:INPUTS];
        assign next = 0;
      end
      if (k == 0) begin : moves
        flitwise_priority #(.KIND(ARBITER), .REQUESTERS(INPUTS), .SEED(SEED + INPUTS + o)) state (
            .clk_i, .rst_ni,
            .move_i    (SLIPS ? |accepted[o*INPUTS+:INPUTS] : |bids[o*INPUTS+:INPUTS]),
            .next_i    (next),
            .priority_o(offer_priorities[o*OFFER_BITS+:OFFER_BITS])
        );
      end else begin : stays
        wire unused = |next;
      end
    end

    for (genvar i = 0; i < INPUTS; i++) begin : accept_arbiter
      logic [ACCEPT_BITS-1:0] next;

      if (k == 0 || OUTPUTS - k > 1) begin : contested
        flitwise_pick #(.KIND(ARBITER), .REQUESTERS(OPTIONS), .AGE_BITS(AGE_BITS)) pick (
            .priority_i(accept_priorities[i*ACCEPT_BITS+:ACCEPT_BITS]),
            .request_i (options[i*OPTIONS+:OPTIONS]),
            .age_i     (option_ages[i*OPTIONS*AGE_BITS+:OPTIONS*AGE_BITS]),
            .grant_o   (picks[i*OPTIONS+:OPTIONS]),
            .before_i  (accept_priorities[i*ACCEPT_BITS+:ACCEPT_BITS]),
            .after_o   (next)
        );
      end else begin : alone
        assign picks[i*OPTIONS+:OPTIONS] = options[i*OPTIONS+:OPTIONS];
        assign next = 0;
      end
      if (k == 0) begin : moves
        flitwise_priority #(.KIND(ARBITER), .REQUESTERS(OPTIONS), .SEED(ACCEPT_SEED + i)) state (
            .clk_i, .rst_ni,
            .move_i    (|options[i*OPTIONS+:OPTIONS]),
            .next_i    (next),
            .priority_o(accept_priorities[i*ACCEPT_BITS+:ACCEPT_BITS])
        );
      end else begin : stays
        wire unused = |next;
      end
    end

    if (AMONG_OUTPUTS) begin : among_outputs
      always_comb begin
        for (int p = 0; p < INPUTS * OUTPUTS; p++) options[p] = offers[p%OUTPUTS*INPUTS+p/OUTPUTS];
      end
      always_comb begin
        for (int p = 0; p < INPUTS * OUTPUTS; p++) accepted[p%OUTPUTS*INPUTS+p/OUTPUTS] = picks[p];
      end
    end else begin : among_choices
      flitwise_offered_choices #(.INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS)) wanting (
          .request_i, .offer_i(offers), .choice_o(options)
      );
      flitwise_chosen_pairs #(.INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS)) taken (
          .request_i, .chosen_i(picks), .pair_o(accepted)
      );
    end
  end

  assign match_o = iteration[ITERATIONS-1].matched;

  flitwise_matched_choices #(
      .ARBITER(ARBITER), .OVERLAPPING(OVERLAPPING),
      .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) choices (.clk_i, .rst_ni, .request_i, .age_i, .match_i(match_o), .grant_o);
endmodule
