// Returns flow control upstream, in the cycle in which a slot is freed.
//
// A link carries one credit a cycle. Where several slots can be freed at once, each VC counts its
// pending credits, and the lowest VC sends first. Under on-off flow control each VC counts its slots
// in use, and raises its stop wire while the rest could not take a round trip of flits.
module flitwise_returns #(
    parameter int   CHANNELS     = 2,
    parameter int   CHANNEL_BITS = 1,
    parameter int   BACK_BITS    = 2,
    parameter int   DEPTH        = 4,
    parameter int   ROUND_TRIP   = 0,  // of stop wires, or 0 for credits
    parameter logic OWES         = 1
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic [ CHANNELS-1:0] arrived_i,
    input  logic [ CHANNELS-1:0] freed_i,
    output logic [BACK_BITS-1:0] back_o    // {VC, valid}, or a stop wire for each VC
);
  localparam int BITS = $clog2(DEPTH + 1);

  if (ROUND_TRIP > 0) begin : stop_wires
    logic [CHANNELS-1:0] stop;

    for (genvar v = 0; v < CHANNELS; v++) begin : vc
      logic [BITS-1:0] in_use_q, staying;

      assign staying = in_use_q - BITS'(freed_i[v]);
      assign stop[v] = staying > BITS'(DEPTH - ROUND_TRIP);
      always_ff @(posedge clk_i) in_use_q <= rst_ni ? staying + BITS'(arrived_i[v]) : 0;
    end
    assign back_o = BACK_BITS'(stop);

  end else begin : credits
    wire unused = |{clk_i, rst_ni, arrived_i};
    logic [CHANNELS-1:0] paid;
    logic [CHANNEL_BITS-1:0] channel;

    if (OWES) begin : queued
      logic [CHANNELS-1:0] due;

      flitwise_fixed_priority #(.REQUESTERS(CHANNELS)) lowest (.request_i(due), .grant_o(paid));
      for (genvar v = 0; v < CHANNELS; v++) begin : vc
        logic [BITS-1:0] owed_q;

        assign due[v] = freed_i[v] || owed_q != 0;
        always_ff @(posedge clk_i) begin
          owed_q <= rst_ni ? owed_q + BITS'(freed_i[v]) - BITS'(paid[v]) : 0;
        end
      end
    end else begin : at_once
      assign paid = freed_i;
    end

    flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) paid_number (
        .chosen_i(paid), .number_o(channel)
    );
    assign back_o = BACK_BITS'({channel, |paid});
  end
endmodule
