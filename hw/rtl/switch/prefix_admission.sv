// What flitwise_admission does with a round-robin arbiter and a write port for each input, in
// logarithmic depth. A parallel prefix sum of the lengths gives each head the slots that those
// before it take, so no head waits for another's grant.
module flitwise_prefix_admission #(
    parameter int INPUTS      = 3,  // at least 2
    parameter int DEPTH       = 4,
    parameter int LENGTH_PINS = 2,

    localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    input  logic [            INPUTS-1:0] request_i,
    input  logic [INPUTS*LENGTH_PINS-1:0] length_i,   // a packet's flits, less one
    input  logic                          refund_i,   // a slot is freed at this edge
    output logic [            INPUTS-1:0] admit_o,
    output logic [  INPUTS*SLOT_BITS-1:0] offset_o    // the slots that earlier heads take
);
  localparam int BITS = $clog2(DEPTH + 1);
  localparam int POINTER_BITS = $clog2(INPUTS);
  localparam int SUM_BITS = LENGTH_PINS + $clog2(INPUTS + 1);
  localparam int WIDE = SUM_BITS > BITS ? SUM_BITS : BITS;

  logic [BITS-1:0] room_q, taken;
  logic [POINTER_BITS-1:0] pointer_q, pointer_d;
  logic [INPUTS-1:0] ahead, reversed, highest, last;
  // For each input, the flits of the heads up to its own: from input 0 on, and from the pointer on.
  logic [INPUTS*SUM_BITS-1:0] sums, ends;
  logic [SUM_BITS-1:0] skipped, wrapped, last_end;

  always_comb begin
    for (int i = 0; i < INPUTS; i++) begin
      sums[i*SUM_BITS+:SUM_BITS] =
          request_i[i] ? SUM_BITS'(length_i[i*LENGTH_PINS+:LENGTH_PINS]) + 1'b1 : 0;
    end
    for (int half = 1; half < INPUTS; half = 2 * half) begin
      for (int i = 0; i < INPUTS; i++) begin
        if (i / half % 2 == 1) begin
          sums[i*SUM_BITS+:SUM_BITS] += sums[(i/half*half-1)*SUM_BITS+:SUM_BITS];
        end
      end
    end
  end

  assign ahead   = {INPUTS{1'b1}} << pointer_q;
  assign wrapped = sums[(INPUTS-1)*SUM_BITS+:SUM_BITS] - skipped;

  flitwise_select #(.WAYS(INPUTS), .WIDTH(SUM_BITS)) before_pointer (
      .chosen_i((ahead >> 1) & ~ahead), .words_i(sums), .word_o(skipped)
  );

  for (genvar i = 0; i < INPUTS; i++) begin : head
    logic [SUM_BITS-1:0] through;

    assign through = sums[i*SUM_BITS+:SUM_BITS] + (ahead[i] ? -skipped : wrapped);
    assign ends[i*SUM_BITS+:SUM_BITS] = through;
    assign admit_o[i] = request_i[i] && WIDE'(through) <= WIDE'(room_q);
    assign offset_o[i*SLOT_BITS+:SLOT_BITS] =
        SLOT_BITS'(WIDE'(through) - WIDE'(length_i[i*LENGTH_PINS+:LENGTH_PINS]) - 1'b1);

    // The last head in turn is the highest below the pointer or, failing that, the highest of all.
    assign reversed[INPUTS-1-i] = admit_o[i] && !(ahead[i] && |(admit_o & ~ahead));
    assign last[i] = highest[INPUTS-1-i];
  end

  flitwise_fixed_priority #(.REQUESTERS(INPUTS)) from_top (.request_i(reversed), .grant_o(highest));
  flitwise_select #(.WAYS(INPUTS), .WIDTH(SUM_BITS)) all_admitted (
      .chosen_i(last), .words_i(ends), .word_o(last_end)
  );
  flitwise_encoder #(.WAYS(INPUTS), .BITS(POINTER_BITS)) past_last (
      .chosen_i(last << 1), .number_o(pointer_d)
  );
  assign taken = BITS'(last_end);
  wire unused = |last_end;

  always_ff @(posedge clk_i) begin
    room_q <= rst_ni ? room_q + BITS'(refund_i) - taken : BITS'(DEPTH);
    if (!rst_ni) pointer_q <= 0;
    else if (|admit_o) pointer_q <= pointer_d;
  end

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert (32'(room_q) + 32'(refund_i) <= DEPTH + 32'(taken))
    else $error("overflow: more credits than buffer slots");
    assert (taken <= room_q) else $error("underflow: a packet is admitted without credits");
  end
`endif
endmodule
