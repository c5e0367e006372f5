// Turns a matching of inputs to outputs into grants. Where several choices of an input can request
// the matched output, an arbiter picks one.
module flitwise_matched_choices #(
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter logic         OVERLAPPING = 1,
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
    input  logic [         OUTPUTS*INPUTS-1:0] match_i,    // [output][input]
    output logic [         INPUTS*CHOICES-1:0] grant_o     // [input][choice]
);
  logic [INPUTS*CHOICES-1:0] served;

  flitwise_offered_choices #(.INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS)) offers (
      .request_i, .offer_i(match_i), .choice_o(served)
  );

  if (OVERLAPPING) begin : rivals
    for (genvar i = 0; i < INPUTS; i++) begin : input_arbiter
      flitwise_arbiter #(
          .KIND(ARBITER), .REQUESTERS(CHOICES), .AGE_BITS(AGE_BITS), .TIERED(TIERED),
          .SEED(SEED + i)
      ) arbiter (
          .clk_i, .rst_ni,
          .request_i(served[i*CHOICES+:CHOICES]),
          .age_i    (age_i[i*CHOICES*AGE_BITS+:CHOICES*AGE_BITS]),
          .grant_o  (grant_o[i*CHOICES+:CHOICES]),
          .used_i   (|served[i*CHOICES+:CHOICES])
      );
    end
  end else begin : alone
    wire unused = |{clk_i, rst_ni, age_i, ARBITER, TIERED, SEED};
    assign grant_o = served;
  end
endmodule
