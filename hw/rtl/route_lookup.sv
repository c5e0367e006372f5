// Route computation by table lookup. Combinational.
//
// The table has a row for each output and then one for each VC, the first row lowest. Bit k of a row
// is set if a packet with key k may take that output or VC. The key is the packet's address,
// {via, destination}, with its class above it if the routing reads that.
module flitwise_route_lookup #(
    parameter  int KEYS     = 2,
    parameter  int OUTPUTS  = 2,
    parameter  int CHANNELS = 1,
    parameter  logic [(OUTPUTS+CHANNELS)*KEYS-1:0] ROWS = 'b11_10_01,
    localparam int KEY_BITS = KEYS > 1 ? $clog2(KEYS) : 1
) (
    input  logic [        KEY_BITS-1:0] key_i,
    output logic [         OUTPUTS-1:0] output_o,   // one bit set, but for a table of alternatives
    output logic [OUTPUTS*CHANNELS-1:0] channels_o  // the VCs allowed, for each output
);
  localparam int CODES = 2 ** KEY_BITS;

  logic [           CODES-1:0] row;
  logic [OUTPUTS+CHANNELS-1:0] allowed;

  always_comb begin
    for (int r = 0; r < OUTPUTS + CHANNELS; r++) begin
      row        = CODES'(ROWS[r*KEYS+:KEYS]);
      allowed[r] = row[key_i];
    end
    output_o = allowed[OUTPUTS-1:0];
    for (int o = 0; o < OUTPUTS; o++) begin
      channels_o[o*CHANNELS+:CHANNELS] = allowed[o] ? allowed[OUTPUTS+:CHANNELS] : 0;
    end
  end
endmodule
