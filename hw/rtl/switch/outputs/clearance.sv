// Which of the VCs that a head requests have space for its packet, under the VC reallocation policy.
// Combinational.
module flitwise_clearance #(
    parameter  int OUTPUTS      = 3,
    parameter  int CHANNELS     = 2,
    parameter  int LENGTH_PINS  = 2,
    localparam int EXITS        = OUTPUTS * CHANNELS,
    localparam int ROOM_BITS    = LENGTH_PINS + 1
) (
    input  logic [          EXITS-1:0] wanted_i,  // all of one output
    input  logic [    LENGTH_PINS-1:0] length_i,  // the packet's flits, less one
    input  logic [EXITS*ROOM_BITS-1:0] room_i,    // its top bit is room for any packet
    output logic [          EXITS-1:0] cleared_o
);
  logic [LENGTH_PINS-1:0] room;
  logic fits;

  // The outputs share one comparator for each VC.
  always_comb begin
    for (int v = 0; v < CHANNELS; v++) begin
      room = 0;
      for (int e = v; e < EXITS; e = e + CHANNELS) begin
        room |= wanted_i[e] ? room_i[e*ROOM_BITS+:LENGTH_PINS] : 0;
      end
      fits = length_i < room;
      for (int e = v; e < EXITS; e = e + CHANNELS) begin
        cleared_o[e] = wanted_i[e] && (fits || room_i[e*ROOM_BITS+LENGTH_PINS]);
      end
    end
  end
endmodule
