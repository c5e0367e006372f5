// Decodes the header fields that a buffered switch reads. A field that has no wires reads as zero.
// Combinational.
module flitwise_fields #(
    parameter  int ADDRESSES    = 2,
    parameter  int STAMP_BITS   = 0,
    parameter  int LENGTH_BITS  = 0,
    parameter  int CLASS_BITS   = 0,
    localparam int ADDRESS_BITS = ADDRESSES > 1 ? $clog2(ADDRESSES) : 1,
    localparam int AGE_BITS     = STAMP_BITS > 0 ? STAMP_BITS : 1,
    localparam int LENGTH_PINS  = LENGTH_BITS > 0 ? LENGTH_BITS : 1,
    localparam int CLASS_PINS   = CLASS_BITS > 0 ? CLASS_BITS : 1,
    localparam int STAMP_AT     = 2 + ADDRESS_BITS,
    localparam int LENGTH_AT    = STAMP_AT + STAMP_BITS,
    localparam int CLASS_AT     = LENGTH_AT + LENGTH_BITS,
    localparam int BITS         = CLASS_AT + CLASS_BITS
) (
    input  logic [        BITS-1:0] header_i,
    input  logic [    AGE_BITS-1:0] now_i,
    output logic                    head_o,
    output logic                    tail_o,
    output logic [ADDRESS_BITS-1:0] address_o,  // {via, destination}
    output logic [    AGE_BITS-1:0] age_o,
    output logic [ LENGTH_PINS-1:0] length_o,   // the packet's flits, less one
    output logic [  CLASS_PINS-1:0] class_o
);
  wire unused = |now_i;

  assign head_o    = header_i[1];
  assign tail_o    = header_i[0];
  assign address_o = header_i[2+:ADDRESS_BITS];
  assign age_o     = STAMP_BITS > 0 ? now_i - AGE_BITS'(header_i >> STAMP_AT) : 0;
  assign length_o  = LENGTH_BITS > 0 ? LENGTH_PINS'(header_i >> LENGTH_AT) : 0;
  assign class_o   = CLASS_BITS > 0 ? CLASS_PINS'(header_i >> CLASS_AT) : 0;
endmodule
