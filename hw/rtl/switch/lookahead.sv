// Lookahead routing at one output of the crossbar. The winner's key waits beside its grant. Its next
// route is computed while the flit is read out and crosses, and replaces the route in its header.
module flitwise_lookahead #(
    parameter  int FLIT_BITS       = 8,
    parameter  int CHANNEL_BITS    = 1,
    parameter  int ROUTE_AT        = 3,
    parameter  int ROUTE_BITS      = 1,
    parameter  int KEYS            = 2,
    parameter  int CHANNELS        = 2,
    parameter  int INPUTS          = 2,
    parameter  int GRANT_CYCLES    = 1,
    parameter  int CROSSBAR_CYCLES = 1,
    parameter  logic [CHANNELS*ROUTE_BITS*KEYS-1:0] ROWS = 'b10_10,  // as in flitwise_next_route
    localparam int KEY_BITS        = KEYS > 1 ? $clog2(KEYS) : 1
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [              INPUTS-1:0] match_i,
    input  logic [     INPUTS*KEY_BITS-1:0] key_i,
    input  logic [        CHANNEL_BITS-1:0] channel_i,
    input  logic [FLIT_BITS+CHANNEL_BITS:0] flit_i,     // from the crossbar, both delays later
    output logic [FLIT_BITS+CHANNEL_BITS:0] flit_o
);
  logic [KEY_BITS-1:0] granted_key, key;
  logic [CHANNEL_BITS-1:0] channel;
  logic [ROUTE_BITS-1:0] computed, route;
  logic crossing, unused_valid;

  flitwise_select #(.WAYS(INPUTS), .WIDTH(KEY_BITS)) winner (
      .chosen_i(match_i), .words_i(key_i), .word_o(granted_key)
  );
  flitwise_pipeline #(.WIDTH(KEY_BITS + CHANNEL_BITS + 1), .CYCLES(GRANT_CYCLES)) key_stage (
      .clk_i, .rst_ni, .word_i({granted_key, channel_i, |match_i}), .word_o({key, channel, crossing})
  );
  flitwise_next_route #(
      .KEYS(KEYS), .CHANNELS(CHANNELS), .CHANNEL_BITS(CHANNEL_BITS), .ROUTE_BITS(ROUTE_BITS),
      .ROWS(ROWS)
  ) next_route (.key_i(key), .channel_i(channel), .route_o(computed));
  flitwise_pipeline #(.WIDTH(ROUTE_BITS + 1), .CYCLES(CROSSBAR_CYCLES)) route_stage (
      .clk_i, .rst_ni, .word_i({computed, crossing}), .word_o({route, unused_valid})
  );

  always_comb begin
    flit_o = flit_i;
    flit_o[CHANNEL_BITS+1+ROUTE_AT+:ROUTE_BITS] = route;
  end
endmodule
