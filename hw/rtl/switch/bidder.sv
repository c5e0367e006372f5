// One input VC's requests to the VC allocator and the switch allocator. Combinational.
module flitwise_bidder #(
    parameter int OUTPUTS      = 3,
    parameter int CHANNELS     = 2,
    parameter int CHANNEL_BITS = 1,
    // When a head requests the switch, relative to its request for an output VC:
    //   "after"   in a later cycle
    //   "chained" in the same cycle, on the VC just won
    //   "beside"  in the same cycle, speculating that it wins one with a credit
    //   "instead" there is one VC, which it takes by winning the switch
    parameter logic [255:0] HEAD_BIDS = "after",
    // Whether a flit that holds a VC requests the switch even without a credit: a null request.
    parameter logic BIDS_IN_VAIN = 0,
    // Whether a head speculates only if a VC that it may take has a credit.
    parameter logic GUESS_NEEDS_CREDIT = 0,

    localparam int EXITS = OUTPUTS * CHANNELS
) (
    input  logic [         EXITS-1:0] cleared_i,        // the VCs that a head may take
    input  logic [       OUTPUTS-1:0] crossing_i,       // the output of a flit that holds one
    input  logic [  CHANNEL_BITS-1:0] held_i,           // that VC
    input  logic [         EXITS-1:0] can_send_i,
    output logic [CHANNELS*EXITS-1:0] channel_bid_o,    // choice c is VC c of the output
    input  logic [      CHANNELS-1:0] channel_grant_i,
    output logic [       OUTPUTS-1:0] switch_bid_o,
    output logic                      in_vain_o,
    output logic                      guess_o,
    input  logic                      switch_grant_i,
    output logic [      CHANNELS-1:0] hold_o,
    output logic                      pop_o,
    output logic [  CHANNEL_BITS-1:0] channel_o         // on which the flit leaves
);
  logic [OUTPUTS-1:0] routed, may_guess, holder_may_go, winner_may_go;
  logic [EXITS-1:0] open;
  logic [CHANNELS-1:0] held, won, credited;
  logic [CHANNEL_BITS-1:0] won_number;

  always_comb begin
    channel_bid_o = 0;
    for (int e = 0; e < EXITS; e++) channel_bid_o[e%CHANNELS*EXITS+e] = cleared_i[e];
  end

  assign open = cleared_i & can_send_i;
  assign held = CHANNELS'(1) << held_i;
  assign won  = HEAD_BIDS == "instead" ? 1 : channel_grant_i;

  always_comb begin
    for (int o = 0; o < OUTPUTS; o++) begin
      routed[o]        = |cleared_i[o*CHANNELS+:CHANNELS];
      may_guess[o]     = GUESS_NEEDS_CREDIT ? |open[o*CHANNELS+:CHANNELS] : routed[o];
      holder_may_go[o] = crossing_i[o] && |(can_send_i[o*CHANNELS+:CHANNELS] & held);
    end
  end

  // The grant comes late, so the credits of the head's output are picked before it.
  always_comb begin
    credited = 0;
    for (int o = 0; o < OUTPUTS; o++) credited |= open[o*CHANNELS+:CHANNELS];
  end
  assign winner_may_go = CHANNELS == 1 && HEAD_BIDS == "instead" ? OUTPUTS'(open) :
      |(credited & won) ? routed : 0;

  flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
      .chosen_i(won), .number_o(won_number)
  );

  assign switch_bid_o = (BIDS_IN_VAIN ? crossing_i : holder_may_go) |
      (HEAD_BIDS == "after" ? 0 : HEAD_BIDS == "beside" ? may_guess : winner_may_go);
  assign in_vain_o = BIDS_IN_VAIN && crossing_i != 0 && holder_may_go == 0;
  assign guess_o   = HEAD_BIDS == "beside" && crossing_i == 0;
  assign hold_o    = HEAD_BIDS == "instead" ? CHANNELS'(switch_grant_i && routed != 0) : won;
  assign pop_o     = switch_grant_i && !in_vain_o && (!guess_o || |(credited & won));
  assign channel_o = HEAD_BIDS == "after" || crossing_i != 0 ? held_i : won_number;
endmodule
