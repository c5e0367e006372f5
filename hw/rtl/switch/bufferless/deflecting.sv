// The deflection switch, which misroutes the loser of a conflict.
//
// A flit from another switch always leaves its slot after one cycle. An injected flit may find no
// free output, so it has skid registers, and its link has credits.
module flitwise_deflecting #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 12,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = 2,
    parameter int STAMP_BITS   = 4,
    parameter int SOURCE_BITS  = 1,
    parameter int SOURCE_AT    = 7,
    // Set by the switch's design.
    parameter int ENTRY_CYCLES    = 1,
    parameter int GRANT_CYCLES    = 0,
    parameter int CROSSBAR_CYCLES = 1,
    // Set by the switch's place in the network.
    parameter int                    INPUTS       = 2,
    parameter int                    OUTPUTS      = 2,
    parameter logic [ 32*INPUTS-1:0] INPUT_DEPTHS = {32'd1, 32'd3},
    parameter logic [ 32*INPUTS-1:0] INPUT_HOPS   = {32'd1, 32'd0},
    parameter logic [32*OUTPUTS-1:0] OUTPUT_HOPS  = {32'd1, 32'd0},
    // Set by the routing.
    parameter int                                      TABLES      = 1,
    parameter logic [TABLES*(OUTPUTS+1)*ADDRESSES-1:0] ROUTES      = 'b11_10_01,
    parameter logic [                   32*INPUTS-1:0] LANE_TABLES = 0,

    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*LINK_BITS-1:0] flit_i,
    output logic [ INPUTS*BACK_BITS-1:0] back_o,
    output logic [OUTPUTS*LINK_BITS-1:0] flit_o,
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i
);
  localparam int KEY_BITS = STAMP_BITS + SOURCE_BITS + 1;

  logic [INPUTS-1:0] occupied, leaves;
  logic [INPUTS*FLIT_BITS-1:0] flits;
  logic [INPUTS*STAMP_BITS-1:0] ages;
  logic [INPUTS*KEY_BITS-1:0] keys;
  logic [INPUTS*OUTPUTS-1:0] routes, ways;
  logic [OUTPUTS-1:0] hops;

  wire unused = |back_i;

  flitwise_slots #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .STAMP_BITS(STAMP_BITS), .ENTRY_CYCLES(ENTRY_CYCLES), .INPUTS(INPUTS), .OUTPUTS(OUTPUTS),
      .DEPTHS(INPUT_DEPTHS), .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) slots (
      .clk_i, .rst_ni, .flit_i,
      .occupied_o(occupied), .flit_o(flits), .route_o(routes), .age_o(ages), .leave_i(leaves)
  );

  for (genvar i = 0; i < INPUTS; i++) begin : in
    localparam logic IS_HOP = INPUT_HOPS[32*i];

    // Flits from other switches go first, then the oldest, then the lowest source.
    assign keys[i*KEY_BITS+SOURCE_BITS+:STAMP_BITS+1] = {IS_HOP, ages[i*STAMP_BITS+:STAMP_BITS]};
    if (SOURCE_BITS > 0) begin : sourced
      assign keys[i*KEY_BITS+:SOURCE_BITS] = ~flits[i*FLIT_BITS+SOURCE_AT+:SOURCE_BITS];
    end
    assign leaves[i] = IS_HOP ? occupied[i] : |ways[i*OUTPUTS+:OUTPUTS];
    assign back_o[i*BACK_BITS+:BACK_BITS] = BACK_BITS'(!IS_HOP && leaves[i]);
  end
  always_comb for (int o = 0; o < OUTPUTS; o++) hops[o] = OUTPUT_HOPS[32*o];

  flitwise_deflector #(.INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .KEY_BITS(KEY_BITS)) deflector (
      .present_i(occupied), .key_i(keys), .route_i(routes), .spare_i(hops), .way_o(ways)
  );
  flitwise_crossing #(
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .CYCLES(GRANT_CYCLES + CROSSBAR_CYCLES)
  ) crossbar (.clk_i, .rst_ni, .flit_i(flits), .way_i(ways), .flit_o);
endmodule
