// A multiplexer with a one-hot select. It gives zero if no bit is set. Combinational.
module flitwise_select #(
    parameter int WAYS  = 2,
    parameter int WIDTH = 1
) (
    input  logic [      WAYS-1:0] chosen_i,  // at most one bit set
    input  logic [WAYS*WIDTH-1:0] words_i,
    output logic [     WIDTH-1:0] word_o
);
  always_comb begin
    word_o = 0;
    for (int way = 0; way < WAYS; way++) begin
      word_o |= chosen_i[way] ? words_i[way*WIDTH+:WIDTH] : 0;
    end
  end
endmodule
