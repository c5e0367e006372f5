// The circuit switch.
//
// A probe is a head that sets up a circuit for its packet. It goes through route computation, wins
// a free output and crosses. Each input then records its output, to steer the acknowledgement back,
// and each output its input, to steer the data on. A tail or a refusal tears the circuit down.
// If the switch BACKS_OFF, it refuses a probe that does not win at its first request.
module flitwise_circuit #(
    // Set by the network.
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int BACK_BITS    = 2,
    // Set by the switch's design.
    parameter logic         BACKS_OFF               = 1,
    parameter int           ENTRY_CYCLES            = 1,
    parameter int           ROUTE_CYCLES            = 0,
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
  localparam int GRANT_WAIT = SWITCH_ALLOCATOR_CYCLES > 1 ? SWITCH_ALLOCATOR_CYCLES - 1 : 0;
  localparam int LONGEST_WAIT = ROUTE_CYCLES > GRANT_WAIT ? ROUTE_CYCLES : GRANT_WAIT;
  localparam int TIMER_BITS = LONGEST_WAIT > 0 ? $clog2(LONGEST_WAIT + 1) : 1;
  localparam logic CHAINED = SWITCH_ALLOCATOR_CYCLES == 0;  // a probe crosses as it wins

  logic [INPUTS-1:0] occupied, granted, crosses, blocked, parts;
  logic [INPUTS*FLIT_BITS-1:0] flits;
  logic [INPUTS*AGE_BITS-1:0] ages;
  logic [INPUTS*OUTPUTS-1:0] routes, bids, ways;
  logic [OUTPUTS*INPUTS-1:0] winners;
  logic [OUTPUTS-1:0] held;
  logic [OUTPUTS*2-1:0] answers_q;  // {refuse, acknowledge}

  flitwise_slots #(
      .ADDRESSES(ADDRESSES), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .STAMP_BITS(STAMP_BITS), .ENTRY_CYCLES(ENTRY_CYCLES), .INPUTS(INPUTS), .OUTPUTS(OUTPUTS),
      .TABLES(TABLES), .ROUTES(ROUTES), .LANE_TABLES(LANE_TABLES)
  ) slots (
      .clk_i, .rst_ni, .flit_i,
      .occupied_o(occupied), .flit_o(flits), .route_o(routes), .age_o(ages),
      .leave_i(crosses | blocked)
  );

  for (genvar i = 0; i < INPUTS; i++) begin : in
    logic [TIMER_BITS-1:0] timer_q;
    logic [OUTPUTS-1:0] route, callee;
    logic ready, probing, refuse, acknowledge;

    assign route   = routes[i*OUTPUTS+:OUTPUTS];
    assign ready   = occupied[i] && (LONGEST_WAIT == 0 || timer_q == 0);
    assign probing = ready && callee == 0;
    assign bids[i*OUTPUTS+:OUTPUTS] = probing ? route & ~held : 0;

    assign crosses[i] = probing ? CHAINED && granted[i] : ready;
    assign blocked[i] = BACKS_OFF && probing && !granted[i];
    assign parts[i]   = refuse || crosses[i] && flits[i*FLIT_BITS];

    flitwise_path #(.WAYS(OUTPUTS)) path (
        .clk_i, .rst_ni, .take_i(granted[i]), .way_i(route), .free_i(parts[i]), .way_o(callee)
    );
    flitwise_select #(.WAYS(OUTPUTS), .WIDTH(2)) answer (
        .chosen_i(callee), .words_i(answers_q), .word_o({refuse, acknowledge})
    );
    assign back_o[i*BACK_BITS+:BACK_BITS] = BACK_BITS'({refuse || blocked[i], acknowledge});

    always_ff @(posedge clk_i) begin
      if (!rst_ni || parts[i] || blocked[i]) timer_q <= TIMER_BITS'(ROUTE_CYCLES);
      else if (granted[i]) timer_q <= TIMER_BITS'(GRANT_WAIT);
      else if (occupied[i] && !ready) timer_q <= timer_q - 1'b1;
    end
  end

  flitwise_allocator #(
      .KIND(SWITCH_ALLOCATOR), .ARBITER(SWITCH_ARBITER), .ITERATIONS(SWITCH_ITERATIONS),
      .INPUTS(INPUTS), .CHOICES(1), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) switch_allocator (
      .clk_i, .rst_ni, .request_i(bids), .age_i(ages), .grant_o(granted), .match_o(winners)
  );

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic [INPUTS-1:0] winner, caller;

    assign winner  = winners[o*INPUTS+:INPUTS];
    assign held[o] = caller != 0;

    flitwise_path #(.WAYS(INPUTS)) path (
        .clk_i, .rst_ni, .take_i(|winner), .way_i(winner), .free_i(|(caller & parts)), .way_o(caller)
    );
    for (genvar i = 0; i < INPUTS; i++) begin : crosspoint
      assign ways[i*OUTPUTS+o] = caller[i] && crosses[i] || CHAINED && winner[i];
    end
    always_ff @(posedge clk_i) answers_q[2*o+:2] <= rst_ni ? back_i[o*BACK_BITS+:2] : 0;
  end

  flitwise_crossing #(
      .INPUTS(INPUTS), .OUTPUTS(OUTPUTS), .FLIT_BITS(FLIT_BITS), .CHANNEL_BITS(CHANNEL_BITS),
      .CYCLES(CROSSBAR_CYCLES)
  ) crossbar (.clk_i, .rst_ni, .flit_i(flits), .way_i(ways), .flit_o);
endmodule
