// The stages between an input's latch and its queues.
//
// With a BYPASS, a flit skips them if no flit of its VC is in them or stays in its queue. So
// two queues can be written at one edge, and each has a multiplexer.
module flitwise_write_port #(
    parameter  int   FLIT_BITS    = 8,
    parameter  int   CHANNEL_BITS = 1,
    parameter  int   QUEUES       = 2,
    parameter  int   CYCLES       = 1,
    parameter  logic BYPASS       = 1,
    localparam int   LINK_BITS    = FLIT_BITS + CHANNEL_BITS + 1
) (
    input  logic                        clk_i,
    input  logic                        rst_ni,
    input  logic [       LINK_BITS-1:0] flit_i,     // {flit, VC, valid}
    input  logic [          QUEUES-1:0] drained_i,  // holds no older flit after this edge
    output logic [          QUEUES-1:0] arrived_o,  // is past the stages that it cannot skip
    output logic [          QUEUES-1:0] push_o,
    output logic [QUEUES*FLIT_BITS-1:0] flit_o
);
  localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(QUEUES) - 1);

  function automatic logic [QUEUES-1:0] queue_of(input logic [CHANNEL_BITS:0] marks);
    queue_of = QUEUES'(marks[0]) << (marks[CHANNEL_BITS:1] & WIRED);
  endfunction

  logic [LINK_BITS-1:0] written;

  if (BYPASS) begin : bypassed
    logic [QUEUES-1:0] delayed, skip;
    logic [LINK_BITS-1:0] entering;
    logic [CYCLES*LINK_BITS-1:0] stages;

    for (genvar s = 0; s < CYCLES; s++) begin : stage
      flitwise_pipeline #(.WIDTH(LINK_BITS), .CYCLES(1)) register (
          .clk_i, .rst_ni,
          .word_i(s == 0 ? entering : stages[(s>0?s-1 : 0)*LINK_BITS+:LINK_BITS]),
          .word_o(stages[s*LINK_BITS+:LINK_BITS])
      );
    end
    always_comb begin
      delayed = 0;
      for (int s = 0; s < CYCLES; s++) delayed |= queue_of(stages[s*LINK_BITS+:CHANNEL_BITS+1]);
    end

    assign arrived_o = queue_of(flit_i[CHANNEL_BITS:0]);
    assign skip      = arrived_o & drained_i & ~delayed;
    assign entering  = {flit_i[LINK_BITS-1:1], flit_i[0] && skip == 0};
    assign written   = stages[CYCLES*LINK_BITS-1-:LINK_BITS];
    assign push_o    = skip | queue_of(written[CHANNEL_BITS:0]);
    for (genvar v = 0; v < QUEUES; v++) begin : vc
      assign flit_o[v*FLIT_BITS+:FLIT_BITS] =
          delayed[v] ? written[LINK_BITS-1-:FLIT_BITS] : flit_i[LINK_BITS-1-:FLIT_BITS];
    end
  end else begin : straight
    wire unused = |drained_i;

    flitwise_pipeline #(.WIDTH(LINK_BITS), .CYCLES(CYCLES)) stage (
        .clk_i, .rst_ni, .word_i(flit_i), .word_o(written)
    );
    assign push_o    = queue_of(written[CHANNEL_BITS:0]);
    assign arrived_o = push_o;
    assign flit_o    = {QUEUES{written[LINK_BITS-1-:FLIT_BITS]}};
  end
endmodule
