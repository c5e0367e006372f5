// Where a head may go, from a table. Combinational.
//
// The table has a row for each output and then one for each channel, the first row lowest. Bit d
// of a row is set if a packet for terminal d may take that output or channel.
module flitwise_route_lookup #(
    parameter  int TERMINALS        = 2,
    parameter  int OUTPUTS          = 2,
    parameter  int CHANNELS         = 1,
    parameter  logic [(OUTPUTS+CHANNELS)*TERMINALS-1:0] ROWS = 'b11_10_01,
    localparam int DESTINATION_BITS = TERMINALS > 1 ? $clog2(TERMINALS) : 1
) (
    input  logic [DESTINATION_BITS-1:0] destination_i,
    output logic [         OUTPUTS-1:0] output_o,      // one bit set
    output logic [OUTPUTS*CHANNELS-1:0] channels_o     // the channels allowed, for each output
);
  localparam int CODES = 2 ** DESTINATION_BITS;

  logic [           CODES-1:0] row;
  logic [OUTPUTS+CHANNELS-1:0] allowed;

  always_comb begin
    for (int r = 0; r < OUTPUTS + CHANNELS; r++) begin
      row        = CODES'(ROWS[r*TERMINALS+:TERMINALS]);
      allowed[r] = row[destination_i];
    end
    output_o = allowed[OUTPUTS-1:0];
    for (int o = 0; o < OUTPUTS; o++) begin
      channels_o[o*CHANNELS+:CHANNELS] = allowed[o] ? allowed[OUTPUTS+:CHANNELS] : 0;
    end
  end
endmodule
