// One bus. A packet holds it from its head's grant until its tail, and a turnaround follows.
module flitwise_bus #(
    parameter  int   INPUTS      = 4,
    parameter  int   OUTPUTS     = 4,
    parameter  int   FLIT_BITS   = 8,
    parameter  logic AT_ONCE     = 1,  // whether a head crosses in the cycle of its grant
    parameter  int   FLIT_CYCLES = 1,  // for which each flit has the bus
    parameter  int   TURNAROUND  = 0,
    parameter  int   CYCLES      = 1,  // that a flit takes along it
    localparam int   OUTPUT_BITS = OUTPUTS > 1 ? $clog2(OUTPUTS) : 1
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    // Of each input's front flit.
    input  logic [  INPUTS*FLIT_BITS-1:0] flit_i,
    input  logic [INPUTS*OUTPUT_BITS-1:0] output_i,
    input  logic [            INPUTS-1:0] may_go_i,   // its packet has a bus, and its output a slot
    output logic                          free_o,
    input  logic [            INPUTS-1:0] grant_i,
    output logic [            INPUTS-1:0] pop_o,
    // What that does to each output at this edge.
    output logic [           OUTPUTS-1:0] claim_o,
    output logic [           OUTPUTS-1:0] send_o,
    output logic [           OUTPUTS-1:0] ending_o,
    // At the far end.
    output logic [           OUTPUTS-1:0] arrives_o,
    output logic [         FLIT_BITS-1:0] flit_o
);
  localparam int INPUT_BITS = INPUTS > 1 ? $clog2(INPUTS) : 1;

  logic owned_q, rested, granted, sending, arriving;
  logic [INPUT_BITS-1:0] owner_d, owner_q;
  logic [INPUTS-1:0] owner, driver;
  logic [FLIT_BITS-1:0] flit;
  logic [OUTPUT_BITS-1:0] target, listener;
  logic [OUTPUTS-1:0] targeted;

  assign free_o  = rested && !owned_q;
  assign granted = grant_i != 0;
  assign owner   = INPUTS'(owned_q) << owner_q;
  assign driver  = AT_ONCE ? owner | grant_i : owner;
  assign pop_o   = (rested ? owner & may_go_i : 0) | (AT_ONCE ? grant_i : 0);
  assign sending = pop_o != 0;

  flitwise_select #(.WAYS(INPUTS), .WIDTH(FLIT_BITS)) data (
      .chosen_i(driver), .words_i(flit_i), .word_o(flit)
  );
  flitwise_select #(.WAYS(INPUTS), .WIDTH(OUTPUT_BITS)) address (
      .chosen_i(owner | grant_i), .words_i(output_i), .word_o(target)
  );
  assign targeted = OUTPUTS'(1) << target;
  assign claim_o  = granted ? targeted : 0;
  assign send_o   = sending ? targeted : 0;
  assign ending_o = flit[0] ? send_o : 0;

  flitwise_pacer #(.BEATS(FLIT_CYCLES), .TURNAROUND(TURNAROUND)) pacer (
      .clk_i, .rst_ni, .send_i(sending), .tail_i(flit[0]), .ready_o(rested)
  );
  flitwise_encoder #(.WAYS(INPUTS), .BITS(INPUT_BITS)) owner_number (
      .chosen_i(grant_i), .number_o(owner_d)
  );
  always_ff @(posedge clk_i) begin
    if (granted) owner_q <= owner_d;
    owned_q <= rst_ni && (owned_q || granted) && !(sending && flit[0]);
  end

  flitwise_pipeline #(.WIDTH(FLIT_BITS + OUTPUT_BITS + 1), .CYCLES(CYCLES + FLIT_CYCLES - 1)) stage (
      .clk_i, .rst_ni, .word_i({flit, target, sending}), .word_o({flit_o, listener, arriving})
  );
  assign arrives_o = OUTPUTS'(arriving) << listener;

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert ($onehot0(driver)) else $error("several inputs drive the bus");
  end
`endif
endmodule
