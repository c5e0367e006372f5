// Port allocation for deflection routing. Each flit gets its productive output, or else is deflected
// to the lowest free one. Combinational.
//
// A comparator for each pair of inputs ranks them, highest key first and then lowest input. The
// free outputs then pass down a chain with a stage for each rank.
module flitwise_deflector #(
    parameter int INPUTS   = 3,
    parameter int OUTPUTS  = 3,
    parameter int KEY_BITS = 4
) (
    input  logic [         INPUTS-1:0] present_i,
    input  logic [INPUTS*KEY_BITS-1:0] key_i,
    input  logic [ INPUTS*OUTPUTS-1:0] route_i,  // [input][output]
    input  logic [        OUTPUTS-1:0] spare_i,  // the outputs that any flit may take
    output logic [ INPUTS*OUTPUTS-1:0] way_o     // [input][output]; none if nothing is left
);
  logic [INPUTS*INPUTS-1:0] ranks;  // [input][rank], one bit for each input
  logic overtakes;
  logic [OUTPUTS-1:0] left, wanted, spares, taken;
  logic is_present;
  wire unused_alone = INPUTS == 1 && |key_i;

  // Each input that goes before another pushes it down one rank.
  always_comb begin
    overtakes = 0;
    for (int i = 0; i < INPUTS; i++) ranks[i*INPUTS+:INPUTS] = 1;
    for (int i = 0; i < INPUTS; i++) begin
      for (int j = i + 1; j < INPUTS; j++) begin
        overtakes = key_i[j*KEY_BITS+:KEY_BITS] > key_i[i*KEY_BITS+:KEY_BITS];
        ranks[i*INPUTS+:INPUTS] = ranks[i*INPUTS+:INPUTS] << overtakes;
        ranks[j*INPUTS+:INPUTS] = ranks[j*INPUTS+:INPUTS] << !overtakes;
      end
    end
  end

  always_comb begin
    left  = '1;
    way_o = 0;
    for (int rank = 0; rank < INPUTS; rank++) begin
      {is_present, wanted} = 0;
      for (int i = 0; i < INPUTS; i++) begin
        is_present |= ranks[i*INPUTS+rank] && present_i[i];
        wanted |= ranks[i*INPUTS+rank] ? route_i[i*OUTPUTS+:OUTPUTS] & left : 0;
      end
      spares = spare_i & left;
      taken  = !is_present ? 0 : wanted != 0 ? wanted : spares & -spares;
      left &= ~taken;
      for (int i = 0; i < INPUTS; i++) begin
        way_o[i*OUTPUTS+:OUTPUTS] |= ranks[i*INPUTS+rank] ? taken : 0;
      end
    end
  end
endmodule
