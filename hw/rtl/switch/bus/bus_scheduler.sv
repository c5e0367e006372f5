// Bus arbitration. Each free bus, lowest first, goes to the arbiter's next head whose output no
// earlier bus serves.
module flitwise_bus_scheduler #(
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter int           INPUTS      = 4,
    parameter int           BUSES       = 2,
    parameter int           OUTPUT_BITS = 2,
    parameter int           AGE_BITS    = 1,
    parameter int           SEED        = 0
) (
    input  logic                          clk_i,
    input  logic                          rst_ni,
    input  logic [            INPUTS-1:0] request_i,  // heads that lack only a bus
    input  logic [INPUTS*OUTPUT_BITS-1:0] output_i,
    input  logic [   INPUTS*AGE_BITS-1:0] age_i,
    input  logic [             BUSES-1:0] free_i,
    output logic [      BUSES*INPUTS-1:0] grant_o     // [bus][input], in the same cycle
);
  localparam int BITS = flitwise_priorities::bits(ARBITER, INPUTS);

  logic [BITS-1:0] priority_q;

  for (genvar b = 0; b < BUSES; b++) begin : bus
    logic [INPUTS-1:0] waiting, picked, winner, left;
    logic [BITS-1:0] earlier, if_served, moved;
    logic [OUTPUT_BITS-1:0] taken;
    logic serves;

    if (b == 0) begin : first
      assign {waiting, earlier} = {request_i, priority_q};
    end else begin : later
      assign {waiting, earlier} = {bus[b-1].left, bus[b-1].moved};
    end

    flitwise_pick #(.KIND(ARBITER), .REQUESTERS(INPUTS), .AGE_BITS(AGE_BITS)) pick (
        .priority_i(priority_q), .request_i(waiting), .age_i, .grant_o(picked),
        .before_i(earlier), .after_o(if_served)
    );
    assign serves = free_i[b] && waiting != 0;
    assign winner = free_i[b] ? picked : 0;
    assign moved = serves ? if_served : earlier;
    assign grant_o[b*INPUTS+:INPUTS] = winner;

    flitwise_select #(.WAYS(INPUTS), .WIDTH(OUTPUT_BITS)) winners_output (
        .chosen_i(picked), .words_i(output_i), .word_o(taken)
    );
    always_comb begin
      for (int i = 0; i < INPUTS; i++) begin
        left[i] = waiting[i] && !(free_i[b] && output_i[i*OUTPUT_BITS+:OUTPUT_BITS] == taken);
      end
    end
  end

  wire unused = |bus[BUSES-1].left;

  flitwise_priority #(.KIND(ARBITER), .REQUESTERS(INPUTS), .SEED(SEED)) state (
      .clk_i, .rst_ni, .move_i(1'b1), .next_i(bus[BUSES-1].moved), .priority_o(priority_q)
  );

`ifdef FLITWISE_ASSERTIONS
  for (genvar b = 0; b < BUSES; b++) begin : check_bus
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(grant_o[b*INPUTS+:INPUTS])) else $error("the grant is not one-hot");
    end
  end
`endif
endmodule
