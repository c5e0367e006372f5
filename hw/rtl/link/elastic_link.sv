// The stages of an elastic link, with a ready/valid handshake from each to the next.
//
// The pipelines of the two switches cannot stall. So the sender has a credit for each slot of the
// first stage, and the last stage one for each slot of the receiver's queues.
module flitwise_elastic_link #(
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = 2,
    parameter int CHANNELS     = 2,
    parameter int STAGES       = 2,
    parameter int FIRST_SLOTS  = 3,
    parameter int CREDITS      = 2
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [FLIT_BITS+CHANNEL_BITS:0] flit_i,
    output logic [           BACK_BITS-1:0] back_o,
    output logic [FLIT_BITS+CHANNEL_BITS:0] flit_o,
    input  logic [           BACK_BITS-1:0] back_i
);
  localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1;

  logic [CHANNELS-1:0] has_credit;
  logic [CHANNELS*$clog2(CREDITS+1)-1:0] unused_credits;

  for (genvar s = 0; s < STAGES; s++) begin : stage
    logic [LINK_BITS-1:0] entering, leaving;
    logic [CHANNELS-1:0] ready, next_ready;

    flitwise_elastic_buffer #(
        .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS), .CHANNELS(CHANNELS),
        .SLOTS(s == 0 ? FIRST_SLOTS : 2)
    ) buffer (
        .clk_i, .rst_ni, .flit_i(entering), .ready_o(ready), .flit_o(leaving), .ready_i(next_ready)
    );
    if (s == 0) begin : first
      wire unused = |ready;
      assign {entering, back_o} = {flit_i, BACK_BITS'(leaving[CHANNEL_BITS:0])};
    end else begin : later
      assign entering = stage[s-1].leaving;
    end
    if (s == STAGES - 1) begin : last
      assign {flit_o, next_ready} = {leaving, has_credit};
    end else begin : earlier
      assign next_ready = stage[s+1].ready;
    end
  end

  flitwise_room #(
      .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .BACK_BITS(BACK_BITS), .CREDITS(CREDITS)
  ) room (
      .clk_i, .rst_ni, .back_i,
      .spend_i(CHANNELS'(flit_o[0]) << flit_o[CHANNEL_BITS:1]),
      .has_room_o(has_credit), .credits_o(unused_credits)
  );
endmodule
