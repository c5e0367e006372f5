// A bufferless switch for single-flit packets. At each output the lowest-numbered input wins, and
// the losers are dropped.
module priority_drop #(
    // Set by Placed::cell.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = 2,
    parameter int STAMP_BITS   = 0,
    parameter int INPUTS       = 2,
    parameter int OUTPUTS      = 2,
    // Set by Placed::bufferless_cell.
    parameter int ENTRY_CYCLES    = 1,
    parameter int CROSSBAR_CYCLES = 1,
    // Set by this architecture.
    parameter int ALLOCATOR_CYCLES = 0,
    // The routing tables, which every switch is given.
    parameter int                                      TABLES      = 1,
    parameter logic [TABLES*(OUTPUTS+1)*ADDRESSES-1:0] ROUTES      = 'b11_10_01,
    parameter logic [                   32*INPUTS-1:0] LANE_TABLES = 0,

    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                         clk_i,
    input  logic                         rst_ni,
    input  logic [ INPUTS*LINK_BITS-1:0] flit_i,  // {flit, VC, valid} for each input
    output logic [ INPUTS*BACK_BITS-1:0] back_o,  // flow control, which this switch does without
    output logic [OUTPUTS*LINK_BITS-1:0] flit_o,
    input  logic [OUTPUTS*BACK_BITS-1:0] back_i
);
  localparam int AGE_BITS = STAMP_BITS > 0 ? STAMP_BITS : 1;

  logic [INPUTS-1:0] occupied;
  logic [INPUTS*FLIT_BITS-1:0] flits;
  logic [INPUTS*OUTPUTS-1:0] routes, grants;  // [input][output]
  logic [INPUTS*AGE_BITS-1:0] unused_ages;
  logic [OUTPUTS-1:0] taken;

  wire unused = |back_i;
  assign back_o = 0;

  // Input registers and route computation. Every flit leaves after one cycle.
  flitwise_slots #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .STAMP_BITS(STAMP_BITS), .ENTRY_CYCLES(ENTRY_CYCLES), .INPUTS(INPUTS), .OUTPUTS(OUTPUTS),
      .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) inputs (
      .clk_i, .rst_ni, .flit_i, .leave_i(occupied),
      .occupied_o(occupied), .flit_o(flits), .route_o(routes), .age_o(unused_ages)
  );

  always_comb begin
    taken = 0;
    for (int i = 0; i < INPUTS; i++) begin
      grants[i*OUTPUTS+:OUTPUTS] = occupied[i] ? routes[i*OUTPUTS+:OUTPUTS] & ~taken : 0;
      taken |= grants[i*OUTPUTS+:OUTPUTS];
    end
  end

  flitwise_crossing #(
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .CYCLES(ALLOCATOR_CYCLES + CROSSBAR_CYCLES)
  ) crossbar (.clk_i, .rst_ni, .flit_i(flits), .way_i(grants), .flit_o);
endmodule
