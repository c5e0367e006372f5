// A FIFO that several packets can fill at once, and that still delivers them one after the other.
//
// A head reserves the slots of its whole packet, `offset` behind those that were reserved in
// earlier cycles. A flit can leave in the cycle in which it is written.
module flitwise_reserving_fifo #(
    parameter  int WIDTH       = 8,
    parameter  int DEPTH       = 4,
    parameter  int PORTS       = 2,
    parameter  int LENGTH_PINS = 2,
    localparam int SLOT_BITS   = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [            PORTS-1:0] push_i,
    input  logic [      PORTS*WIDTH-1:0] flit_i,
    input  logic [            PORTS-1:0] head_i,
    input  logic [PORTS*LENGTH_PINS-1:0] length_i,        // of a head's packet, less one
    input  logic [  PORTS*SLOT_BITS-1:0] offset_i,
    output logic                         present_o,       // the front slot has been written
    output logic [            WIDTH-1:0] flit_o,
    output logic                         followed_o,      // so has the next
    input  logic [      LENGTH_PINS-1:0] front_length_i,
    output logic                         whole_o,         // so has the one that far behind it
    input  logic                         pop_i
);
  localparam int SUM_BITS = SLOT_BITS + 1;

  logic [WIDTH-1:0] slot_q[DEPTH];
  logic [DEPTH-1:0] written_q, written;
  logic [SLOT_BITS-1:0] read_pointer_q, write_pointer_q;
  logic [SUM_BITS-1:0] reserved;
  logic [PORTS*SLOT_BITS-1:0] targets;
  logic [PORTS-1:0] at_front;
  logic [WIDTH-1:0] arriving;

  function automatic logic [SLOT_BITS-1:0] behind(
      input logic [SLOT_BITS-1:0] slot, input logic [SUM_BITS-1:0] places
  );
    logic [SUM_BITS-1:0] sum;
    sum = SUM_BITS'(slot) + places;
    behind = DEPTH == 1 ? 0 : SLOT_BITS'(sum >= SUM_BITS'(DEPTH) ? sum - SUM_BITS'(DEPTH) : sum);
  endfunction

  for (genvar p = 0; p < PORTS; p++) begin : port
    logic [SLOT_BITS-1:0] first, target, last_q;

    assign first = behind(write_pointer_q, SUM_BITS'(offset_i[p*SLOT_BITS+:SLOT_BITS]));
    assign target = head_i[p] ? first : behind(last_q, 1);
    assign targets[p*SLOT_BITS+:SLOT_BITS] = target;
    assign at_front[p] = push_i[p] && target == read_pointer_q;

    always_ff @(posedge clk_i) if (push_i[p]) last_q <= target;
    // Not always_ff, since the ports share the slots. No two ever write the same one.
    always @(posedge clk_i) if (push_i[p]) slot_q[target] <= flit_i[p*WIDTH+:WIDTH];
  end

  always_comb begin
    {written, reserved} = {written_q, SUM_BITS'(0)};
    for (int p = 0; p < PORTS; p++) begin
      written |= DEPTH'(push_i[p]) << targets[p*SLOT_BITS+:SLOT_BITS];
      if (push_i[p] && head_i[p]) begin
        reserved += SUM_BITS'(length_i[p*LENGTH_PINS+:LENGTH_PINS]) + 1'b1;
      end
    end
  end

  flitwise_select #(.WAYS(PORTS), .WIDTH(WIDTH)) fall_through (
      .chosen_i(at_front), .words_i(flit_i), .word_o(arriving)
  );
  assign present_o  = written[read_pointer_q];
  assign flit_o     = written_q[read_pointer_q] ? slot_q[read_pointer_q] : arriving;
  assign followed_o = DEPTH > 1 && written[behind(read_pointer_q, 1)];
  assign whole_o    = written[behind(read_pointer_q, SUM_BITS'(front_length_i))];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {written_q, read_pointer_q, write_pointer_q} <= 0;
    end else begin
      written_q       <= written & ~(DEPTH'(pop_i) << read_pointer_q);
      write_pointer_q <= behind(write_pointer_q, reserved);
      if (pop_i) read_pointer_q <= behind(read_pointer_q, 1);
    end
  end

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert ($countones(written & ~written_q) == $countones(push_i))
    else $error("overflow: a push into an occupied slot");
    assert (!pop_i || present_o) else $error("underflow: a pop from an empty FIFO");
  end
`endif
endmodule
