// Admits heads to one output buffer, in its arbiter's order, until a packet does not fit or no
// write port is left. A head takes the slots of its whole packet at once.
module flitwise_admission #(
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter int           INPUTS      = 3,
    parameter int           PORTS       = 2,  // if there are INPUTS, each input has its own
    parameter int           DEPTH       = 4,
    parameter int           AGE_BITS    = 1,
    parameter int           LENGTH_PINS = 2,
    parameter int           SEED        = 0,

    localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    input  logic [            INPUTS-1:0] request_i,
    input  logic [   INPUTS*AGE_BITS-1:0] age_i,
    input  logic [INPUTS*LENGTH_PINS-1:0] length_i,   // a packet's flits, less one
    input  logic [             PORTS-1:0] busy_i,
    input  logic                          refund_i,   // a slot is freed at this edge
    output logic [            INPUTS-1:0] admit_o,
    output logic [      PORTS*INPUTS-1:0] match_o,    // [port][input]
    output logic [   PORTS*SLOT_BITS-1:0] offset_o    // the slots that earlier heads take
);
  localparam int BITS = $clog2(DEPTH + 1);
  localparam int PRIORITY_BITS = flitwise_priorities::bits(ARBITER, INPUTS);

  logic [PRIORITY_BITS-1:0] priority_q;
  logic [BITS-1:0] room_q;
  // For each round of arbitration.
  logic [PORTS*INPUTS-1:0] winners;
  logic [PORTS*PORTS-1:0] ports;
  logic [PORTS*SLOT_BITS-1:0] offsets;

  for (genvar t = 0; t < PORTS; t++) begin : turn
    // The state before this round, and after it.
    logic open, admitted;
    logic [INPUTS-1:0] asking, winner;
    logic [PORTS-1:0] free, port;
    logic [BITS-1:0] taken, taken_after;
    logic [PRIORITY_BITS-1:0] moved, served, moved_after;
    logic [LENGTH_PINS-1:0] length;

    if (t == 0) begin : first
      assign {open, asking, free, taken, moved} = {1'b1, request_i, ~busy_i, BITS'(0), priority_q};
    end else begin : later
      assign open   = turn[t-1].admitted;
      assign asking = turn[t-1].asking & ~turn[t-1].winner;
      assign free   = turn[t-1].free & ~turn[t-1].port;
      assign taken  = turn[t-1].taken_after;
      assign moved  = turn[t-1].moved_after;
    end

    flitwise_pick #(.KIND(ARBITER), .REQUESTERS(INPUTS), .AGE_BITS(AGE_BITS)) pick (
        .priority_i(priority_q), .request_i(asking), .age_i, .grant_o(winner),
        .before_i(moved), .after_o(served)
    );
    flitwise_select #(.WAYS(INPUTS), .WIDTH(LENGTH_PINS)) its_length (
        .chosen_i(winner), .words_i(length_i), .word_o(length)
    );
    if (PORTS == INPUTS) begin : own_port
      wire unused = |free;
      assign port = winner;
    end else begin : lowest_port
      flitwise_fixed_priority #(.REQUESTERS(PORTS)) lowest (.request_i(free), .grant_o(port));
    end

    assign admitted    = open && asking != 0 && port != 0 && BITS'(length) < room_q - taken;
    assign taken_after = admitted ? taken + BITS'(length) + 1'b1 : taken;
    assign moved_after = admitted ? served : moved;

    assign winners[t*INPUTS+:INPUTS] = admitted ? winner : 0;
    assign ports[t*PORTS+:PORTS] = port;
    assign offsets[t*SLOT_BITS+:SLOT_BITS] = SLOT_BITS'(taken);
  end

  always_comb begin
    admit_o = 0;
    for (int t = 0; t < PORTS; t++) admit_o |= winners[t*INPUTS+:INPUTS];
  end

  for (genvar p = 0; p < PORTS; p++) begin : write_port
    logic [PORTS-1:0] turns;

    always_comb for (int t = 0; t < PORTS; t++) turns[t] = ports[t*PORTS+p];
    flitwise_select #(.WAYS(PORTS), .WIDTH(SLOT_BITS)) offset (
        .chosen_i(turns), .words_i(offsets), .word_o(offset_o[p*SLOT_BITS+:SLOT_BITS])
    );
    if (PORTS == INPUTS) begin : wired
      assign match_o[p*INPUTS+:INPUTS] = INPUTS'(admit_o[p]) << p;
    end else begin : switched
      flitwise_select #(.WAYS(PORTS), .WIDTH(INPUTS)) source (
          .chosen_i(turns), .words_i(winners), .word_o(match_o[p*INPUTS+:INPUTS])
      );
    end
  end

  flitwise_priority #(.KIND(ARBITER), .REQUESTERS(INPUTS), .SEED(SEED)) state (
      .clk_i, .rst_ni,
      .move_i(turn[0].admitted), .next_i(turn[PORTS-1].moved_after), .priority_o(priority_q)
  );
  always_ff @(posedge clk_i) begin
    room_q <= rst_ni ? room_q - turn[PORTS-1].taken_after + BITS'(refund_i) : BITS'(DEPTH);
  end

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert (32'(room_q) + 32'(refund_i) <= DEPTH + 32'(turn[PORTS-1].taken_after))
    else $error("overflow: more credits than buffer slots");
    assert (turn[PORTS-1].taken_after <= room_q)
    else $error("underflow: a packet is admitted without credits");
  end
  for (genvar t = 0; t < PORTS; t++) begin : check_turn
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(winners[t*INPUTS+:INPUTS])) else $error("the grant is not one-hot");
    end
  end
`endif
endmodule
