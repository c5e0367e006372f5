// Where in a phit the next flit starts, on a link that carries its flits as one stream of bits.
// It counts in grains: the greatest number of bits that divides both a flit and a phit.
module flitwise_phit_offset #(
    parameter  int FLIT_GRAINS = 4,
    parameter  int PHIT_GRAINS = 3,  // at least 2
    localparam int BITS        = $clog2(PHIT_GRAINS)
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            start_i,  // a flit starts in this phit
    output logic [BITS-1:0] offset_o
);
  localparam int COUNT_BITS = $clog2(FLIT_GRAINS);

  logic [COUNT_BITS-1:0] unsent;
  wire unused = |unsent;  // a flit starts only when less than a phit is left

  flitwise_backlog #(.BITS(COUNT_BITS), .DRAIN(PHIT_GRAINS)) backlog (
      .clk_i, .rst_ni, .added_i(start_i ? (COUNT_BITS + 1)'(FLIT_GRAINS) : 0), .count_o(unsent)
  );
  assign offset_o = unsent[BITS-1:0];
endmodule
