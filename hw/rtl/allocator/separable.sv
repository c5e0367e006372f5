// A separable allocator, in two stages of arbiters: one for each input, over its choices, and one for
// each output, over the inputs. An arbiter updates its priority only if its winner wins both stages.
module flitwise_separable #(
    parameter logic         INPUT_FIRST = 1,
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter int           INPUTS      = 3,
    parameter int           CHOICES     = 2,
    parameter int           OUTPUTS     = 3,
    parameter int           AGE_BITS    = 1,
    parameter int           TIERED      = 0,
    parameter logic         SPANS       = 0,  // an input's arbiter is over the outputs
    parameter int           SEED        = 0
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic [ INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [INPUTS*CHOICES*AGE_BITS-1:0] age_i,      // [input][choice]
    output logic [         INPUTS*CHOICES-1:0] grant_o,    // [input][choice]
    output logic [         OUTPUTS*INPUTS-1:0] match_o     // [output][input]
);
  logic [INPUTS*CHOICES-1:0] input_bids, input_picks;
  logic [OUTPUTS*INPUTS-1:0] output_bids, output_picks;
  logic [OUTPUTS*INPUTS*AGE_BITS-1:0] output_ages;

  for (genvar i = 0; i < INPUTS; i++) begin : input_arbiter
    localparam int AMONG = SPANS ? OUTPUTS : CHOICES;
    logic [AMONG-1:0] bids, picks;
    logic [AMONG*AGE_BITS-1:0] ages;

    if (SPANS) begin : over_outputs
      // Its choices are of one packet, and each requests another output.
      wire unused = |age_i[i*CHOICES*AGE_BITS+:CHOICES*AGE_BITS];
      assign ages = {AMONG{age_i[i*CHOICES*AGE_BITS+:AGE_BITS]}};
      always_comb begin
        bids = 0;
        for (int c = i * CHOICES; c < (i + 1) * CHOICES; c++) begin
          bids |= input_bids[c] ? request_i[c*OUTPUTS+:OUTPUTS] : 0;
        end
      end
      for (genvar c = i * CHOICES; c < (i + 1) * CHOICES; c++) begin : choice
        assign input_picks[c] = |(picks & request_i[c*OUTPUTS+:OUTPUTS]);
      end
    end else begin : over_choices
      assign ages = age_i[i*CHOICES*AGE_BITS+:CHOICES*AGE_BITS];
      assign bids = input_bids[i*CHOICES+:CHOICES];
      assign input_picks[i*CHOICES+:CHOICES] = picks;
    end

    flitwise_arbiter #(
        .KIND(ARBITER), .REQUESTERS(AMONG), .AGE_BITS(AGE_BITS), .TIERED(TIERED), .SEED(SEED + i)
    ) arbiter (
        .clk_i, .rst_ni, .request_i(bids), .age_i(ages), .grant_o(picks),
        .used_i(|grant_o[i*CHOICES+:CHOICES])
    );
  end

  for (genvar o = 0; o < OUTPUTS; o++) begin : output_arbiter
    flitwise_arbiter #(
        .KIND(ARBITER), .REQUESTERS(INPUTS), .AGE_BITS(AGE_BITS), .TIERED(TIERED),
        .SEED(SEED + INPUTS + o)
    ) arbiter (
        .clk_i, .rst_ni,
        .request_i(output_bids[o*INPUTS+:INPUTS]),
        .age_i    (output_ages[o*INPUTS*AGE_BITS+:INPUTS*AGE_BITS]),
        .grant_o  (output_picks[o*INPUTS+:INPUTS]),
        .used_i   (|match_o[o*INPUTS+:INPUTS])
    );
  end

  if (INPUT_FIRST) begin : input_first
    logic [ OUTPUTS-1:0] wanted;
    logic [AGE_BITS-1:0] age;
    logic [  INPUTS-1:0] matched;

    always_comb begin
      for (int c = 0; c < INPUTS * CHOICES; c++) input_bids[c] = |request_i[c*OUTPUTS+:OUTPUTS];
    end

    // Each input requests the output of the choice that it picked.
    always_comb begin
      for (int i = 0; i < INPUTS; i++) begin
        {wanted, age} = 0;
        for (int c = i * CHOICES; c < (i + 1) * CHOICES; c++) begin
          wanted |= input_picks[c] ? request_i[c*OUTPUTS+:OUTPUTS] : 0;
          age |= input_picks[c] ? age_i[c*AGE_BITS+:AGE_BITS] : 0;
        end
        for (int o = 0; o < OUTPUTS; o++) begin
          output_bids[o*INPUTS+i] = wanted[o];
          output_ages[(o*INPUTS+i)*AGE_BITS+:AGE_BITS] = age;
        end
      end
    end

    // What an output picks is a match.
    assign match_o = output_picks;
    always_comb begin
      matched = 0;
      for (int o = 0; o < OUTPUTS; o++) matched |= output_picks[o*INPUTS+:INPUTS];
      for (int c = 0; c < INPUTS * CHOICES; c++) grant_o[c] = input_picks[c] && matched[c/CHOICES];
    end

  end else begin : output_first
    flitwise_pair_bids #(
        .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS)
    ) bids (.request_i, .age_i, .bid_o(output_bids), .age_o(output_ages));
    flitwise_offered_choices #(.INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS)) offers (
        .request_i, .offer_i(output_picks), .choice_o(input_bids)
    );

    // What an input picks is a grant.
    assign grant_o = input_picks;
    flitwise_chosen_pairs #(.INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS)) taken (
        .request_i, .chosen_i(input_picks), .pair_o(match_o)
    );
  end
endmodule
