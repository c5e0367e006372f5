// The grant logic of an arbiter of the kind that a netlist names. Combinational. A new kind is one
// cell and one branch here.
//
// An arbiter that makes several grants in a cycle is several of these. They all read the same
// priority, and each hands its `after_o` to the next as `before_i`.
module flitwise_pick #(
    parameter  logic [255:0] KIND       = "round-robin",
    parameter  int           REQUESTERS = 4,
    parameter  int           AGE_BITS   = 1,
    localparam int           BITS       = flitwise_priorities::bits(KIND, REQUESTERS)
) (
    input  logic [               BITS-1:0] priority_i,
    input  logic [         REQUESTERS-1:0] request_i,
    input  logic [REQUESTERS*AGE_BITS-1:0] age_i,
    output logic [         REQUESTERS-1:0] grant_o,     // one of the requests
    input  logic [               BITS-1:0] before_i,
    output logic [               BITS-1:0] after_o      // before_i, once that winner is served
);
  // No kind needs every pin.
  wire unused = |{priority_i, age_i, before_i};

  if (REQUESTERS == 1) begin : alone
    assign grant_o = request_i;
    assign after_o = 0;
  end else if (KIND == "round-robin") begin : round_robin
    flitwise_round_robin #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "fixed-priority") begin : fixed_priority
    flitwise_fixed_priority #(.REQUESTERS(REQUESTERS)) core (.*);
    assign after_o = 0;
  end else if (KIND == "matrix") begin : matrix
    flitwise_matrix #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "random") begin : random
    flitwise_random #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "random-start") begin : random_start
    flitwise_random_start #(.REQUESTERS(REQUESTERS)) core (.*);
  end else if (KIND == "oldest-first") begin : oldest_first
    flitwise_oldest_first #(.REQUESTERS(REQUESTERS), .AGE_BITS(AGE_BITS)) core (.*);
    assign after_o = 0;
  end else if (KIND == "oldest-in-turn") begin : oldest_in_turn
    flitwise_oldest_in_turn #(.REQUESTERS(REQUESTERS), .AGE_BITS(AGE_BITS)) core (.*);
  end else begin : unknown
    $error("no such kind of arbiter");
  end
endmodule
