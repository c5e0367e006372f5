// Fixed-priority arbiter: the lowest-numbered requester wins.
module flitwise_fixed_priority #(
    parameter int REQUESTERS = 4
) (
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o
);
  assign grant_o = request_i & -request_i;
endmodule
