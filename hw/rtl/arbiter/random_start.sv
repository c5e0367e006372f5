// A round-robin arbiter whose pointer is random.
module flitwise_random_start #(
    parameter int REQUESTERS = 4  // at least 2
) (
    input  logic [          15:0] priority_i,  // the LFSR
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic [          15:0] before_i,
    output logic [          15:0] after_o
);
  localparam int BITS = $clog2(REQUESTERS);

  logic [15:0] unused_fraction;
  logic [BITS-1:0] start, unused_pointer;

  assign {start, unused_fraction} = (BITS + 16)'(priority_i) * (BITS + 16)'(REQUESTERS);
  assign after_o = flitwise_priorities::next_draw(before_i);

  flitwise_round_robin #(.REQUESTERS(REQUESTERS)) search (
      .priority_i(start), .request_i, .grant_o, .after_o(unused_pointer)
  );
endmodule
