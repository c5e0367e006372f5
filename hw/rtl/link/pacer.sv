// Holds an output or a bus to FLITS flits in BEATS cycles, and keeps it idle between packets.
module flitwise_pacer #(
    parameter int BEATS      = 3,
    parameter int FLITS      = 1,  // fewer than BEATS, unless both are 1
    parameter int TURNAROUND = 0
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic send_i,  // a flit is granted at this edge
    input  logic tail_i,  // it ends its packet
    output logic ready_o  // the next may start in this cycle; TURNAROUND later after a tail
);
  if (BEATS + TURNAROUND == 1) begin : unpaced
    wire unused = |{clk_i, rst_ni, send_i, tail_i, FLITS};
    assign ready_o = 1;
  end else begin : paced
    localparam int LONGEST = BEATS + TURNAROUND * FLITS;
    localparam int BITS = $clog2(LONGEST);
    logic [BITS-1:0] rest;

    flitwise_backlog #(.BITS(BITS), .DRAIN(FLITS)) backlog (
        .clk_i, .rst_ni,
        .added_i(send_i ? (BITS + 1)'(tail_i ? LONGEST : BEATS) : 0), .count_o(rest)
    );
    assign ready_o = rest < BITS'(FLITS);
  end
endmodule
