// Holds a packet in its queue until enough of it has arrived, as store-and-forward switching needs.
module flitwise_gate #(
    // "head", "whole", or "whole-if-blocked": the whole packet, if its head was ever blocked.
    parameter logic [255:0] THRESHOLD = "whole-if-blocked"
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic whole_i,    // the queue holds all of its front packet
    output logic open_o,     // that packet's head may request
    input  logic blocked_i,  // it has to wait, as of this edge
    input  logic through_i   // it advances at this edge, unless `blocked_i` says otherwise
);
  if (THRESHOLD == "whole-if-blocked") begin : remembering
    logic blocked_q;

    assign open_o = whole_i || !blocked_q;
    always_ff @(posedge clk_i) blocked_q <= rst_ni && (blocked_i || (blocked_q && !through_i));
  end else begin : fixed
    wire unused = |{clk_i, rst_ni, blocked_i, through_i};
    assign open_o = whole_i || THRESHOLD == "head";
  end
endmodule
