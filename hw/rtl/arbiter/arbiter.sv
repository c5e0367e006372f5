// An arbiter of the kind that a netlist names. A new kind is one cell and one branch here.
//
// Picking a winner is apart from moving the priority, because in an allocator the winner of one
// arbiter may still lose at the next.
module flitwise_arbiter #(
    parameter logic [255:0] KIND       = "round-robin",
    parameter int           REQUESTERS = 4,
    parameter int           AGE_BITS   = 1,
    parameter int           SEED       = 0
) (
    input  logic                           clk_i,
    input  logic                           rst_ni,
    input  logic [         REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS*AGE_BITS-1:0] age_i,
    output logic [         REQUESTERS-1:0] grant_o,    // one of the requests, in the same cycle
    input  logic                           used_i      // the winner uses its grant at this edge
);
  // No kind needs every pin.
  wire unused = |{clk_i, rst_ni, age_i, used_i, SEED};

  if (REQUESTERS == 1) begin : alone
    assign grant_o = request_i;
  end else if (KIND == "round-robin") begin : round_robin
    flitwise_round_robin #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "fixed-priority") begin : fixed_priority
    flitwise_fixed_priority #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "matrix") begin : matrix
    flitwise_matrix #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "random") begin : random
    flitwise_random #(.REQUESTERS(REQUESTERS), .SEED(SEED)) core (.*);
  end else if (KIND == "oldest-first") begin : oldest_first
    flitwise_oldest_first #(.REQUESTERS(REQUESTERS), .AGE_BITS(AGE_BITS)) core (.*);
  end else begin : unknown
    $error("no such kind of arbiter");
  end
endmodule
