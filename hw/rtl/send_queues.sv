// Interleaves a terminal's source queues flit by flit. Each has a packet under way on a VC of its
// own. Of those that can send, the highest class wins, and ties go round-robin.
//
// A head picks the first free VC after the one that its queue used last. If it then loses to a
// higher class it keeps that choice, though others may use the VC meanwhile. If the queues are
// POLLED, a head picks a VC only if it outranks every queue nearer the round-robin pointer.
module flitwise_send_queues #(
    parameter int   QUEUES          = 2,  // at least 2
    parameter int   CHANNELS        = 2,
    parameter int   CHANNEL_BITS    = 1,
    parameter int   CLASS_PINS      = 1,
    parameter int   TOP_CLASS       = 0,
    parameter logic POLLED          = 0,
    parameter logic HOLD_FOR_PACKET = 0   // whether the pointer stays on a packet until its tail
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [           QUEUES-1:0] valid_i,
    input  logic [           QUEUES-1:0] tail_i,
    input  logic [QUEUES*CLASS_PINS-1:0] class_i,
    input  logic [  QUEUES*CHANNELS-1:0] allowed_i,     // the VCs of each packet's class
    input  logic [         CHANNELS-1:0] has_slot_i,
    input  logic [         CHANNELS-1:0] takes_head_i,
    output logic [           QUEUES-1:0] sending_o,     // its head has left
    output logic [           QUEUES-1:0] grant_o,       // its flit leaves at this edge
    output logic [         CHANNELS-1:0] channel_o      // on this VC
);
  localparam int BITS = $clog2(QUEUES);

  logic [QUEUES*CHANNELS-1:0] lasts, channels;
  logic [CHANNELS-1:0] held;
  logic [QUEUES-1:0] bids, urgent, skipped;
  logic [BITS-1:0] pointer_q, winner, after;

  for (genvar q = 0; q < QUEUES; q++) begin : queue
    logic sending_q, kept_q, outranked;
    logic [CHANNEL_BITS-1:0] picked;
    logic [CHANNEL_BITS-1:0] channel_q;
    logic [CHANNELS-1:0] last, open, later, next, channel;

    assign last  = CHANNELS'(1) << channel_q;
    assign open  = takes_head_i & allowed_i[q*CHANNELS+:CHANNELS] & ~held;
    assign later = open & ({CHANNELS{1'b1}} << 1 << channel_q);
    flitwise_fixed_priority #(.REQUESTERS(CHANNELS)) next_channel (
        .request_i(later != 0 ? later : open), .grant_o(next)
    );
    assign {sending_o[q], lasts[q*CHANNELS+:CHANNELS]} = {sending_q, last};
    assign channel = sending_q || kept_q ? last : next;
    assign channels[q*CHANNELS+:CHANNELS] = channel;
    assign bids[q] = valid_i[q] && (channel & (sending_q ? has_slot_i : open)) != 0;
    assign outranked = bids[q] && !urgent[q] && !skipped[q] && !sending_q;

    flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
        .chosen_i(channel), .number_o(picked)
    );
    always_ff @(posedge clk_i) begin
      if (!rst_ni) {sending_q, channel_q} <= {1'b0, CHANNEL_BITS'(CHANNELS - 1)};
      else if (grant_o[q]) {sending_q, channel_q} <= {!tail_i[q], picked};
      else if (outranked) channel_q <= picked;

      kept_q <= rst_ni && !grant_o[q] && (kept_q || outranked);
    end
  end

  always_comb begin
    held = 0;
    for (int q = 0; q < QUEUES; q++) held |= sending_o[q] ? lasts[q*CHANNELS+:CHANNELS] : 0;
  end

  function automatic int rank(input logic [CLASS_PINS-1:0] its_class);
    rank = 32'(its_class) > TOP_CLASS ? TOP_CLASS : 32'(its_class);
  endfunction

  always_comb begin
    skipped = 0;
    for (int q = 0; q < QUEUES; q++) begin
      for (int p = 0; p < QUEUES; p++) begin
        skipped[q] |= POLLED && bids[p] &&
            {BITS'(p) < pointer_q, BITS'(p)} < {BITS'(q) < pointer_q, BITS'(q)} &&
            rank(class_i[p*CLASS_PINS+:CLASS_PINS]) >= rank(class_i[q*CLASS_PINS+:CLASS_PINS]);
      end
    end
  end

  flitwise_precedence #(
      .INPUTS(QUEUES), .CHOICES(1), .OUTPUTS(1), .CLASS_PINS(CLASS_PINS), .TOP_CLASS(TOP_CLASS)
  ) precedence (
      .clk_i, .rst_ni, .request_i(bids), .class_i, .request_o(urgent), .in_vain_i(QUEUES'(0)),
      .guess_i(QUEUES'(0)), .head_i(QUEUES'(0)), .tail_i(QUEUES'(0)), .crossed_i(QUEUES'(0))
  );
  flitwise_round_robin #(.REQUESTERS(QUEUES)) queue_arbiter (
      .priority_i(pointer_q), .request_i(urgent), .grant_o, .after_o(after)
  );
  flitwise_encoder #(.WAYS(QUEUES), .BITS(BITS)) winner_number (.chosen_i(grant_o), .number_o(winner));
  always_ff @(posedge clk_i) begin
    if (!rst_ni) pointer_q <= 0;
    else if (grant_o != 0) pointer_q <= HOLD_FOR_PACKET && (grant_o & tail_i) == 0 ? winner : after;
  end

  flitwise_select #(.WAYS(QUEUES), .WIDTH(CHANNELS)) winners_channel (
      .chosen_i(grant_o), .words_i(channels), .word_o(channel_o)
  );

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert ($onehot0(grant_o)) else $error("the grant is not one-hot");
  end
`endif
endmodule
