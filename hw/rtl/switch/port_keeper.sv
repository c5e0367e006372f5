// Keeps for each packet the write port that its head was given, until its tail.
module flitwise_port_keeper #(
    parameter  int INPUTS  = 3,
    parameter  int OUTPUTS = 2,
    parameter  int PORTS   = 2,  // of each output
    localparam int COLUMNS = OUTPUTS * PORTS
) (
    input  logic                      clk_i,
    input  logic                      rst_ni,
    input  logic [COLUMNS*INPUTS-1:0] join_i,      // [output][port][input]: the heads that cross
    input  logic [INPUTS*OUTPUTS-1:0] crossing_i,  // the flits that follow a head
    input  logic [        INPUTS-1:0] tail_i,
    output logic [COLUMNS*INPUTS-1:0] match_o,     // both
    output logic [       COLUMNS-1:0] busy_o
);
  localparam int BITS = PORTS > 1 ? $clog2(PORTS) : 1;

  for (genvar i = 0; i < INPUTS; i++) begin : in
    logic [PORTS-1:0] given;
    logic [BITS-1:0] port_d, port_q;

    always_comb begin
      given = 0;
      for (int c = 0; c < COLUMNS; c++) given[c%PORTS] |= join_i[c*INPUTS+i];
    end
    flitwise_encoder #(.WAYS(PORTS), .BITS(BITS)) number (.chosen_i(given), .number_o(port_d));
    always_ff @(posedge clk_i) if (given != 0) port_q <= port_d;

    for (genvar c = 0; c < COLUMNS; c++) begin : column
      assign match_o[c*INPUTS+i] =
          join_i[c*INPUTS+i] || (crossing_i[i*OUTPUTS+c/PORTS] && port_q == BITS'(c % PORTS));
    end
  end

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    always_ff @(posedge clk_i) begin
      if (!rst_ni) busy_o[c] <= 0;
      else if (match_o[c*INPUTS+:INPUTS] != 0) busy_o[c] <= |(match_o[c*INPUTS+:INPUTS] & ~tail_i);
    end
  end
endmodule
