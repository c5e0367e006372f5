// VC allocation: gives output VCs to heads, the highest class first.
module flitwise_channel_allocation #(
    parameter logic [255:0] KIND         = "separable-input-first",
    parameter logic [255:0] ARBITER      = "round-robin",
    parameter int           ITERATIONS   = 1,
    parameter logic         ACROSS_PORTS = 0,
    parameter int           TOP_CLASS    = 0,
    parameter logic [255:0] PRECEDENCE   = "before",
    parameter int           LANES        = 4,
    parameter int           CHANNELS     = 2,
    parameter int           EXITS        = 4,
    parameter int           AGE_BITS     = 1,
    parameter int           CLASS_PINS   = 1,
    parameter int           SEED         = 0
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [LANES*CHANNELS*EXITS-1:0] request_i,  // [input VC][choice][output VC]
    input  logic [      LANES*AGE_BITS-1:0] age_i,
    input  logic [    LANES*CLASS_PINS-1:0] class_i,
    output logic [      LANES*CHANNELS-1:0] grant_o,
    output logic [               EXITS-1:0] claim_o
);
  localparam int BIDDERS = LANES * CHANNELS;
  localparam logic IN_WAVES = PRECEDENCE == "in-waves";
  localparam int TOP_BEFORE = PRECEDENCE == "before" ? TOP_CLASS : 0;
  localparam int TOP_WITHIN = PRECEDENCE == "in-arbiters" || IN_WAVES ? TOP_CLASS : 0;
  localparam int TIER_BITS = $clog2(TOP_WITHIN + 1);
  localparam int RANK_BITS = TIER_BITS + AGE_BITS;

  logic [ BIDDERS*RANK_BITS-1:0] ranks;
  logic [  BIDDERS*AGE_BITS-1:0] ages;
  logic [BIDDERS*CLASS_PINS-1:0] classes;
  logic [     BIDDERS*EXITS-1:0] urgent;
  logic [       EXITS*LANES-1:0] match;

  always_comb begin
    for (int b = 0; b < BIDDERS; b++) begin
      ages[b*AGE_BITS+:AGE_BITS] = age_i[b/CHANNELS*AGE_BITS+:AGE_BITS];
      classes[b*CLASS_PINS+:CLASS_PINS] = class_i[b/CHANNELS*CLASS_PINS+:CLASS_PINS];
    end
  end

  // A input VC's choices are of one class, so none outranks another.
  flitwise_precedence #(
      .INPUTS(BIDDERS), .CHOICES(1), .OUTPUTS(EXITS), .CLASS_PINS(CLASS_PINS), .TOP_CLASS(TOP_BEFORE)
  ) precedence (
      .clk_i, .rst_ni, .request_i, .class_i(classes), .request_o(urgent), .in_vain_i(BIDDERS'(0)),
      .guess_i(BIDDERS'(0)), .head_i(BIDDERS'(0)), .tail_i(BIDDERS'(0)), .crossed_i(BIDDERS'(0))
  );
  flitwise_ranks #(
      .BIDDERS(BIDDERS), .AGE_BITS(AGE_BITS), .CLASS_PINS(CLASS_PINS), .TOP_CLASS(TOP_WITHIN)
  ) ranking (
      .guess_i(BIDDERS'(0)), .class_i(classes), .head_i(BIDDERS'(0)), .age_i(ages), .rank_o(ranks)
  );
  flitwise_allocator #(
      .KIND(KIND), .ARBITER(ARBITER), .ITERATIONS(ITERATIONS), .SPANS(ACROSS_PORTS),
      .INPUTS(LANES), .CHOICES(CHANNELS), .OUTPUTS(EXITS), .AGE_BITS(RANK_BITS),
      .TIERED(TIER_BITS), .IN_WAVES(IN_WAVES), .SEED(SEED)
  ) allocator (
      .clk_i, .rst_ni, .request_i(urgent), .age_i(ranks), .grant_o, .match_o(match)
  );

  always_comb begin
    for (int e = 0; e < EXITS; e++) claim_o[e] = |match[e*LANES+:LANES];
  end
endmodule
