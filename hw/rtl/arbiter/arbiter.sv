// An arbiter that makes one grant in a cycle.
//
// The priority is updated only if the grant is used, because in an allocator the winner of one
// arbiter may still lose at the next.
module flitwise_arbiter #(
    parameter logic [255:0] KIND       = "round-robin",
    parameter int           REQUESTERS = 4,
    parameter int           AGE_BITS   = 1,
    parameter int           TIERED     = 0,  // the top bits of an age that are a priority level
    parameter int           SEED       = 0
) (
    input  logic                           clk_i,
    input  logic                           rst_ni,
    input  logic [         REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS*AGE_BITS-1:0] age_i,
    output logic [         REQUESTERS-1:0] grant_o,    // one of the requests, in the same cycle
    input  logic                           used_i      // the winner uses its grant at this edge
);
  logic [flitwise_priorities::bits(KIND, REQUESTERS)-1:0] priority_d, priority_q;
  logic [REQUESTERS-1:0] urgent;

  if (TIERED > 0) begin : tiered
    logic [REQUESTERS*TIERED-1:0] tiers;

    for (genvar r = 0; r < REQUESTERS; r++) begin : requester
      assign tiers[r*TIERED+:TIERED] = age_i[(r+1)*AGE_BITS-1-:TIERED];
    end
    flitwise_sieve #(.REQUESTERS(REQUESTERS), .BITS(TIERED)) sieve (
        .request_i, .tier_i(tiers), .request_o(urgent)
    );
  end else begin : level
    assign urgent = request_i;
  end

  flitwise_pick #(.KIND(KIND), .REQUESTERS(REQUESTERS), .AGE_BITS(AGE_BITS)) pick (
      .priority_i(priority_q), .request_i(urgent), .age_i, .grant_o,
      .before_i(priority_q), .after_o(priority_d)
  );
  flitwise_priority #(.KIND(KIND), .REQUESTERS(REQUESTERS), .SEED(SEED)) state (
      .clk_i, .rst_ni, .move_i(used_i), .next_i(priority_d), .priority_o(priority_q)
  );

`ifdef FLITWISE_ASSERTIONS
  always @(posedge clk_i) if (rst_ni) begin
    assert ($onehot0(grant_o)) else $error("the grant is not one-hot");
    assert ((grant_o & ~request_i) == 0) else $error("a grant has no request");
  end
`endif
endmodule
