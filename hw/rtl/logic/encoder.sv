// One-hot to binary encoder. It gives zero if no bit is set. Combinational.
module flitwise_encoder #(
    parameter int WAYS = 2,
    parameter int BITS = 1
) (
    input  logic [WAYS-1:0] chosen_i,
    output logic [BITS-1:0] number_o
);
  always_comb begin
    number_o = 0;
    for (int way = 0; way < WAYS; way++) number_o |= chosen_i[way] ? BITS'(way) : 0;
  end
endmodule
