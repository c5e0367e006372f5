// Packet-by-packet switch allocation: the first packet to cross an output holds it until its tail.
module flitwise_holders #(
    parameter int BIDDERS = 4,
    parameter int OUTPUTS = 2
) (
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic [OUTPUTS*BIDDERS-1:0] request_i,  // [output][requester]
    output logic [        BIDDERS-1:0] holds_o,    // requests an output that it holds
    input  logic [        BIDDERS-1:0] crossed_i,  // at this edge, to the output that it requests
    input  logic [        BIDDERS-1:0] tail_i
);
  localparam int BITS = BIDDERS > 1 ? $clog2(BIDDERS) : 1;

  logic [OUTPUTS*BIDDERS-1:0] holding;

  for (genvar o = 0; o < OUTPUTS; o++) begin : out
    logic held_q;
    logic [BITS-1:0] holder_d, holder_q;
    logic [BIDDERS-1:0] holder, crossed;

    assign holder = BIDDERS'(held_q) << holder_q;
    assign crossed = request_i[o*BIDDERS+:BIDDERS] & crossed_i;
    assign holding[o*BIDDERS+:BIDDERS] = request_i[o*BIDDERS+:BIDDERS] & holder;

    flitwise_encoder #(.WAYS(BIDDERS), .BITS(BITS)) number (
        .chosen_i(crossed), .number_o(holder_d)
    );
    always_ff @(posedge clk_i) begin
      if (!held_q) holder_q <= holder_d;

      if (!rst_ni) held_q <= 0;
      else if (held_q) held_q <= (crossed & holder & tail_i) == 0;
      else held_q <= (crossed & ~tail_i) != 0;
    end
  end

  always_comb begin
    holds_o = 0;
    for (int o = 0; o < OUTPUTS; o++) holds_o |= holding[o*BIDDERS+:BIDDERS];
  end
endmodule
