// The switch that drops the loser of a conflict.
//
// Every flit leaves its slot after one cycle. A head that wins a free output holds it until its
// tail has passed. The flits of a packet whose head did not are dropped.
module flitwise_dropping #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = 2,
    // Set by the switch's design.
    parameter int           ENTRY_CYCLES            = 1,
    parameter logic [255:0] SWITCH_ALLOCATOR        = "separable-input-first",
    parameter logic [255:0] SWITCH_ARBITER          = "round-robin",
    parameter int           SWITCH_ITERATIONS       = 1,
    parameter int           SWITCH_ALLOCATOR_CYCLES = 1,
    parameter int           CROSSBAR_CYCLES         = 1,
    parameter int           STAMP_BITS              = 0,
    // Set by the switch's place in the network.
    parameter int INPUTS  = 2,
    parameter int OUTPUTS = 2,
    parameter int SEED    = 0,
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
  localparam int AGE_BITS = STAMP_BITS > 0 ? STAMP_BITS : 1;

  logic [INPUTS-1:0] occupied, granted, tails;
  logic [INPUTS*FLIT_BITS-1:0] flits;
  logic [INPUTS*AGE_BITS-1:0] ages;
  logic [INPUTS*OUTPUTS-1:0] routes, bids, ways, unused_matches;
  logic [OUTPUTS-1:0] held_d, held_q;

  wire unused = |back_i;
  assign back_o = 0;

  flitwise_slots #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .STAMP_BITS(STAMP_BITS), .ENTRY_CYCLES(ENTRY_CYCLES), .INPUTS(INPUTS), .OUTPUTS(OUTPUTS),
      .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) slots (
      .clk_i, .rst_ni, .flit_i,
      .occupied_o(occupied), .flit_o(flits), .route_o(routes), .age_o(ages), .leave_i(occupied)
  );

  for (genvar i = 0; i < INPUTS; i++) begin : in
    logic head;
    logic [OUTPUTS-1:0] route, holds;

    assign {head, tails[i]} = flits[i*FLIT_BITS+:2];
    assign route = routes[i*OUTPUTS+:OUTPUTS];
    assign bids[i*OUTPUTS+:OUTPUTS] = occupied[i] && head ? route & ~held_q : 0;
    assign ways[i*OUTPUTS+:OUTPUTS] = granted[i] ? route : occupied[i] ? holds : 0;

    flitwise_path #(.WAYS(OUTPUTS)) path (
        .clk_i, .rst_ni,
        .take_i(granted[i]), .way_i(route), .free_i(occupied[i] && tails[i]), .way_o(holds)
    );
  end

  flitwise_allocator #(
      .KIND(SWITCH_ALLOCATOR), .ARBITER(SWITCH_ARBITER), .ITERATIONS(SWITCH_ITERATIONS),
      .INPUTS(INPUTS), .CHOICES(1), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) switch_allocator (
      .clk_i, .rst_ni, .request_i(bids), .age_i(ages), .grant_o(granted), .match_o(unused_matches)
  );

  // Any flit but a tail leaves its output held.
  always_comb begin
    held_d = held_q;
    for (int i = 0; i < INPUTS; i++) begin
      for (int o = 0; o < OUTPUTS; o++) if (ways[i*OUTPUTS+o]) held_d[o] = !tails[i];
    end
  end
  always_ff @(posedge clk_i) held_q <= rst_ni ? held_d : 0;

  flitwise_crossing #(
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .CYCLES(SWITCH_ALLOCATOR_CYCLES + CROSSBAR_CYCLES)
  ) crossbar (.clk_i, .rst_ni, .flit_i(flits), .way_i(ways), .flit_o);
endmodule
