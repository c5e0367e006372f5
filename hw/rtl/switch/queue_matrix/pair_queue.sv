// One virtual output queue or crosspoint buffer, with its gate. A flit can leave as it is pushed.
module flitwise_pair_queue #(
    parameter int           ADDRESSES      = 2,
    parameter int           FLIT_BITS      = 8,
    parameter int           STAMP_BITS     = 0,
    parameter int           LENGTH_BITS    = 0,
    parameter int           CLASS_BITS     = 0,
    parameter int           DEPTH          = 4,
    parameter logic         STORES_PACKETS = 0,  // whether a head needs room here for its packet
    parameter logic [255:0] THRESHOLD      = "head",

    localparam int AGE_BITS    = STAMP_BITS > 0 ? STAMP_BITS : 1,
    localparam int LENGTH_PINS = LENGTH_BITS > 0 ? LENGTH_BITS : 1,
    localparam int CLASS_PINS  = CLASS_BITS > 0 ? CLASS_BITS : 1
) (
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic [  AGE_BITS-1:0] now_i,
    // Towards the input.
    output logic                  has_slot_o,
    output logic [ LENGTH_PINS:0] room_o,      // the longest packet that may start
    input  logic                  push_i,
    input  logic [ FLIT_BITS-1:0] flit_i,
    // Towards the output.
    input  logic                  can_send_i,
    input  logic [ LENGTH_PINS:0] room_i,
    output logic                  request_o,
    output logic [  AGE_BITS-1:0] age_o,
    output logic [CLASS_PINS-1:0] class_o,
    output logic                  head_o,
    output logic                  tail_o,
    output logic [ FLIT_BITS-1:0] flit_o,
    input  logic                  pop_i
);
  localparam int COUNT_BITS = $clog2(DEPTH + 1);
  localparam int ADDRESS_BITS = ADDRESSES > 1 ? $clog2(ADDRESSES) : 1;
  localparam int HEADER_BITS = 2 + ADDRESS_BITS + STAMP_BITS + LENGTH_BITS + CLASS_BITS;
  localparam int ANY = 2 ** LENGTH_PINS;

  logic [COUNT_BITS-1:0] stored, count, spare;
  logic [ADDRESS_BITS-1:0] unused_address;
  logic [LENGTH_PINS-1:0] length;
  logic admitted, waiting_head;

  flitwise_through_fifo #(.WIDTH(FLIT_BITS), .DEPTH(DEPTH)) fifo (
      .clk_i, .rst_ni, .push_i, .flit_i, .stored_o(stored), .count_o(count), .flit_o, .pop_i
  );
  assign spare = COUNT_BITS'(DEPTH) - stored;
  assign has_slot_o = stored != COUNT_BITS'(DEPTH);
  assign room_o = !STORES_PACKETS ? {has_slot_o, {LENGTH_PINS{1'b0}}} :
      (LENGTH_PINS + 1)'(spare >> LENGTH_PINS != 0 ? ANY : 32'(spare));

  flitwise_fields #(
      .ADDRESSES(ADDRESSES), .STAMP_BITS(STAMP_BITS), .LENGTH_BITS(LENGTH_BITS),
      .CLASS_BITS(CLASS_BITS)
  ) fields (
      .header_i(flit_o[HEADER_BITS-1:0]), .now_i, .head_o, .tail_o, .age_o, .class_o,
      .address_o(unused_address), .length_o(length)
  );
  flitwise_gate #(.THRESHOLD(THRESHOLD)) gate (
      .clk_i, .rst_ni,
      .whole_i  (32'(count) > 32'(length)),
      .open_o   (admitted),
      .blocked_i(waiting_head && !pop_i),
      .through_i(pop_i)
  );
  assign waiting_head = count != 0 && head_o;
  // A flit that follows a head has its output already.
  assign request_o = count != 0 && can_send_i && (!head_o || (admitted && {1'b0, length} < room_i));
endmodule
