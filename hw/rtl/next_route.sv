// Lookahead route computation: the output that a flit will take at the switch beyond a link.
// Combinational.
//
// The table has, for each VC of the link, a row for each bit of the output's number, the first
// lowest. A row has a bit for each key, as in flitwise_route_lookup.
module flitwise_next_route #(
    parameter  int KEYS         = 2,
    parameter  int CHANNELS     = 2,
    parameter  int CHANNEL_BITS = 1,
    parameter  int ROUTE_BITS   = 1,
    parameter  logic [CHANNELS*ROUTE_BITS*KEYS-1:0] ROWS = 'b10_10,
    localparam int KEY_BITS     = KEYS > 1 ? $clog2(KEYS) : 1
) (
    input  logic [    KEY_BITS-1:0] key_i,
    input  logic [CHANNEL_BITS-1:0] channel_i,
    output logic [  ROUTE_BITS-1:0] route_o
);
  localparam int CODES = 2 ** KEY_BITS;

  logic [CODES-1:0] row;
  logic [ROUTE_BITS-1:0] route;

  always_comb begin
    route_o = 0;
    for (int v = 0; v < CHANNELS; v++) begin
      for (int b = 0; b < ROUTE_BITS; b++) begin
        row      = CODES'(ROWS[(v*ROUTE_BITS+b)*KEYS+:KEYS]);
        route[b] = row[key_i];
      end
      if (v == 0 || channel_i == CHANNEL_BITS'(v)) route_o = route;
    end
  end
endmodule
