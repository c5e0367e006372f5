// A fall-through FIFO: a flit can leave in the cycle in which it is written.
module flitwise_through_fifo #(
    parameter  int WIDTH      = 8,
    parameter  int DEPTH      = 4,
    localparam int COUNT_BITS = $clog2(DEPTH + 1)
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  push_i,
    input  logic [     WIDTH-1:0] flit_i,
    output logic [COUNT_BITS-1:0] stored_o,  // the flits that it held before this cycle
    output logic [COUNT_BITS-1:0] count_o,   // those, and the one that is being pushed
    output logic [     WIDTH-1:0] flit_o,    // the oldest of them
    input  logic                  pop_i
);
  localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;

  logic [SLOT_BITS-1:0] front_slot;
  logic [WIDTH-1:0] front;
  logic unused_tail;

  flitwise_fifo #(.WIDTH(WIDTH), .DEPTH(DEPTH), .FRONT_BITS(1)) fifo (
      .clk_i, .rst_ni, .push_i, .flit_i, .pop_i,
      .count_o     (stored_o),
      .front_o     (unused_tail),
      .front_slot_o(front_slot),
      .read_slot_i (front_slot),
      .flit_o      (front)
  );
  assign count_o = stored_o + COUNT_BITS'(push_i);
  assign flit_o  = stored_o != 0 ? front : flit_i;

`ifdef FLITWISE_ASSERTIONS
  // These hold even if flitwise_fifo is replaced by a cell without assertions.
  always @(posedge clk_i) if (rst_ni) begin
    assert (!(push_i && !pop_i && stored_o == COUNT_BITS'(DEPTH)))
    else $error("overflow: a push into a full FIFO");
    assert (!(pop_i && !push_i && stored_o == 0))
    else $error("underflow: a pop from an empty FIFO");
  end
`endif
endmodule
