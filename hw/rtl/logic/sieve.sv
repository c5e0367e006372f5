// Masks all requests but those of the highest priority level. From the level's top bit down, a
// request that lacks a bit drops out if another has it. Combinational.
module flitwise_sieve #(
    parameter int REQUESTERS = 4,
    parameter int BITS       = 1
) (
    input  logic [     REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS*BITS-1:0] tier_i,     // [requester][bit]
    output logic [     REQUESTERS-1:0] request_o
);
  logic [REQUESTERS-1:0] higher;

  always_comb begin
    request_o = request_i;
    for (int k = BITS - 1; k >= 0; k--) begin
      for (int r = 0; r < REQUESTERS; r++) higher[r] = request_o[r] && tier_i[r*BITS+k];
      request_o = higher != 0 ? higher : request_o;
    end
  end
endmodule
