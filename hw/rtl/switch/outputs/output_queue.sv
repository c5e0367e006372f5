// The queue of one VC of an output buffer, with its gate.
module flitwise_output_queue #(
    parameter int           FLIT_BITS   = 8,
    parameter int           LENGTH_AT   = 3,
    parameter int           LENGTH_BITS = 2,
    parameter int           DEPTH       = 4,
    parameter int           PORTS       = 2,
    parameter logic         RESERVES    = 0,  // if not, only one port pushes in a cycle
    parameter logic [255:0] THRESHOLD   = "head",

    localparam int SLOT_BITS   = DEPTH > 1 ? $clog2(DEPTH) : 1,
    localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1
) (
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic [          PORTS-1:0] push_i,
    input  logic [PORTS*FLIT_BITS-1:0] flit_i,
    input  logic [PORTS*SLOT_BITS-1:0] offset_i,
    input  logic [      LENGTH_PINS:0] room_i,    // the longest packet that the link can take
    output logic                       ready_o,   // the front flit may leave, even if just pushed
    output logic [      FLIT_BITS-1:0] flit_o,
    input  logic                       pop_i
);
  function automatic logic [LENGTH_PINS-1:0] length_of(input logic [FLIT_BITS-1:0] flit);
    length_of = LENGTH_BITS > 0 ? LENGTH_PINS'(flit >> LENGTH_AT) : 0;
  endfunction

  logic present, followed, whole, admitted, head, tail;
  logic [LENGTH_PINS-1:0] length;

  if (RESERVES) begin : reserving
    logic [PORTS-1:0] heads;
    logic [PORTS*LENGTH_PINS-1:0] lengths;

    for (genvar p = 0; p < PORTS; p++) begin : port
      assign heads[p] = flit_i[p*FLIT_BITS+1];
      assign lengths[p*LENGTH_PINS+:LENGTH_PINS] = length_of(flit_i[p*FLIT_BITS+:FLIT_BITS]);
    end
    flitwise_reserving_fifo #(
        .WIDTH(FLIT_BITS), .DEPTH(DEPTH), .PORTS(PORTS), .LENGTH_PINS(LENGTH_PINS)
    ) fifo (
        .clk_i, .rst_ni, .push_i, .flit_i, .offset_i, .flit_o, .pop_i,
        .head_i(heads), .length_i(lengths), .front_length_i(length),
        .present_o(present), .followed_o(followed), .whole_o(whole)
    );
  end else begin : in_order
    wire unused = |offset_i;
    logic [$clog2(DEPTH+1)-1:0] count, unused_stored;
    logic [FLIT_BITS-1:0] pushed;

    flitwise_select #(.WAYS(PORTS), .WIDTH(FLIT_BITS)) writer (
        .chosen_i(PORTS > 1 ? push_i : 1), .words_i(flit_i), .word_o(pushed)
    );
    flitwise_through_fifo #(.WIDTH(FLIT_BITS), .DEPTH(DEPTH)) fifo (
        .clk_i, .rst_ni, .flit_o, .pop_i,
        .push_i(|push_i), .flit_i(pushed), .stored_o(unused_stored), .count_o(count)
    );
    assign {present, followed, whole} = {count != 0, count >> 1 != 0, 32'(count) > 32'(length)};
  end

  assign {length, head, tail} = {length_of(flit_o), flit_o[1:0]};
  assign ready_o = present && (!head || (admitted && {1'b0, length} < room_i));

  // A packet that came while another was still here has found its VC taken.
  flitwise_gate #(.THRESHOLD(THRESHOLD)) gate (
      .clk_i, .rst_ni,
      .whole_i  (whole),
      .open_o   (admitted),
      .blocked_i(pop_i ? tail && followed : present && head),
      .through_i(pop_i)
  );
endmodule
