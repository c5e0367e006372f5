// Reads a granted flit out of one of several queues, CYCLES after its grant.
module flitwise_read_port #(
    parameter int FLIT_BITS = 8,
    parameter int QUEUES    = 2,
    parameter int SLOT_BITS = 2,
    parameter int CYCLES    = 1
) (
    input  logic                        clk_i,
    input  logic                        rst_ni,
    input  logic [          QUEUES-1:0] grant_i,       // at most one
    input  logic [QUEUES*SLOT_BITS-1:0] front_slot_i,
    output logic [QUEUES*SLOT_BITS-1:0] read_slot_o,
    input  logic [QUEUES*FLIT_BITS-1:0] flit_i,        // what each queue has in that slot
    output logic [       FLIT_BITS-1:0] flit_o,
    output logic [          QUEUES-1:0] freed_o        // the queue that is read in this cycle
);
  localparam int QUEUE_BITS = QUEUES > 1 ? $clog2(QUEUES) : 1;

  logic [QUEUE_BITS-1:0] granted_queue, queue;
  logic [SLOT_BITS-1:0] granted_slot, slot;
  logic reading;

  flitwise_encoder #(.WAYS(QUEUES), .BITS(QUEUE_BITS)) granted_number (
      .chosen_i(grant_i), .number_o(granted_queue)
  );
  flitwise_select #(.WAYS(QUEUES), .WIDTH(SLOT_BITS)) winner (
      .chosen_i(grant_i), .words_i(front_slot_i), .word_o(granted_slot)
  );
  flitwise_pipeline #(.WIDTH(SLOT_BITS + QUEUE_BITS + 1), .CYCLES(CYCLES)) stage (
      .clk_i, .rst_ni,
      .word_i({granted_slot, granted_queue, |grant_i}),
      .word_o({slot, queue, reading})
  );
  flitwise_select #(.WAYS(QUEUES), .WIDTH(FLIT_BITS)) reader (
      .chosen_i(QUEUES'(1) << (QUEUES > 1 ? queue : 0)), .words_i(flit_i), .word_o(flit_o)
  );
  assign read_slot_o = CYCLES == 0 ? front_slot_i : {QUEUES{slot}};
  assign freed_o     = QUEUES'(reading) << queue;
endmodule
