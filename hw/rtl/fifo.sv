// A FIFO of flits in a circular buffer. Flow control keeps it from overflowing.
//
// A flit is popped when it wins the switch, but stays in its slot until it is read out. So there
// are two read ports: a narrow one for the front flit's request, and one for a whole flit.
module flitwise_fifo #(
    parameter  int WIDTH      = 8,
    parameter  int DEPTH      = 4,
    parameter  int FRONT_BITS = 2,  // the low bits of a flit that a request needs
    localparam int SLOT_BITS  = DEPTH > 1 ? $clog2(DEPTH) : 1,
    localparam int COUNT_BITS = $clog2(DEPTH + 1)
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  push_i,        // writes flit_i at this edge
    input  logic [     WIDTH-1:0] flit_i,
    output logic [COUNT_BITS-1:0] count_o,
    output logic [FRONT_BITS-1:0] front_o,       // of the oldest flit, if there is one
    output logic [ SLOT_BITS-1:0] front_slot_o,  // where that flit is
    input  logic                  pop_i,         // drops it from the queue at this edge
    input  logic [ SLOT_BITS-1:0] read_slot_i,
    output logic [     WIDTH-1:0] flit_o         // what that slot holds, in the same cycle
);
  logic [     WIDTH-1:0] slot_q[DEPTH];
  logic [ SLOT_BITS-1:0] read_pointer_q, write_pointer_q;
  logic [COUNT_BITS-1:0] count_q;

  function automatic logic [SLOT_BITS-1:0] after(input logic [SLOT_BITS-1:0] slot);
    after = DEPTH == 1 || slot == SLOT_BITS'(DEPTH - 1) ? 0 : slot + 1'b1;
  endfunction

  assign count_o      = count_q;
  assign front_o      = slot_q[read_pointer_q][FRONT_BITS-1:0];
  assign front_slot_o = read_pointer_q;
  assign flit_o       = slot_q[read_slot_i];

  always_ff @(posedge clk_i) begin
    if (push_i) slot_q[write_pointer_q] <= flit_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      read_pointer_q  <= 0;
      write_pointer_q <= 0;
      count_q         <= 0;
    end else begin
      if (push_i) write_pointer_q <= after(write_pointer_q);
      if (pop_i) read_pointer_q <= after(read_pointer_q);
      if (push_i != pop_i) count_q <= push_i ? count_q + 1'b1 : count_q - 1'b1;
    end
  end

`ifdef FLITWISE_ASSERTIONS
  // A push and a pop at one edge are allowed even when empty: flitwise_through_fifo does that.
  always @(posedge clk_i) if (rst_ni) begin
    assert (!(push_i && !pop_i && count_q == COUNT_BITS'(DEPTH)))
    else $error("overflow: a push into a full FIFO");
    assert (!(pop_i && !push_i && count_q == 0)) else $error("underflow: a pop from an empty FIFO");
  end
`endif
endmodule
