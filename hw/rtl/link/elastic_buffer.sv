// One stage of an elastic link. It keeps a flit that the next stage is not ready for, and its own
// ready wires come straight from its registers. Its VCs take turns.
module flitwise_elastic_buffer #(
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int CHANNELS     = 2,
    parameter int SLOTS        = 2   // of each VC
) (
    input  logic                            clk_i,
    input  logic                            rst_ni,
    input  logic [FLIT_BITS+CHANNEL_BITS:0] flit_i,   // {flit, VC, valid}
    output logic [            CHANNELS-1:0] ready_o,
    output logic [FLIT_BITS+CHANNEL_BITS:0] flit_o,   // valid only for a VC that is ready
    input  logic [            CHANNELS-1:0] ready_i
);
  localparam int SLOT_BITS = $clog2(SLOTS);
  localparam int COUNT_BITS = $clog2(SLOTS + 1);
  localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(CHANNELS) - 1);

  logic [CHANNELS-1:0] push, valid, grant;
  logic [CHANNELS*FLIT_BITS-1:0] fronts;

  assign push = CHANNELS'(flit_i[0]) << (flit_i[CHANNEL_BITS:1] & WIRED);

  for (genvar v = 0; v < CHANNELS; v++) begin : vc
    logic [COUNT_BITS-1:0] count;
    logic [SLOT_BITS-1:0] front_slot;
    logic unused_front;

    flitwise_fifo #(.WIDTH(FLIT_BITS), .DEPTH(SLOTS), .FRONT_BITS(1)) fifo (
        .clk_i, .rst_ni,
        .push_i(push[v]), .flit_i(flit_i[CHANNEL_BITS+1+:FLIT_BITS]), .count_o(count),
        .front_o(unused_front), .front_slot_o(front_slot), .pop_i(grant[v]),
        .read_slot_i(front_slot), .flit_o(fronts[v*FLIT_BITS+:FLIT_BITS])
    );
    assign {valid[v], ready_o[v]} = {count != 0, count != COUNT_BITS'(SLOTS)};
  end

  flitwise_arbiter #(.KIND("round-robin"), .REQUESTERS(CHANNELS)) arbiter (
      .clk_i, .rst_ni,
      .request_i(valid & ready_i), .age_i(CHANNELS'(0)), .grant_o(grant), .used_i(|grant)
  );
  flitwise_encoder #(.WAYS(CHANNELS), .BITS(CHANNEL_BITS)) channel_number (
      .chosen_i(grant), .number_o(flit_o[CHANNEL_BITS:1])
  );
  flitwise_select #(.WAYS(CHANNELS), .WIDTH(FLIT_BITS)) reader (
      .chosen_i(CHANNELS > 1 ? grant : 1), .words_i(fronts),
      .word_o(flit_o[CHANNEL_BITS+1+:FLIT_BITS])
  );
  assign flit_o[0] = |grant;
endmodule
