// Counts the work that a link has been given and has not done yet.
module flitwise_backlog #(
    parameter int BITS  = 3,
    parameter int DRAIN = 2   // the work that it does in a cycle
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic [  BITS:0] added_i,  // at this edge
    output logic [BITS-1:0] count_o
);
  logic [BITS:0] due;

  assign due = added_i + {1'b0, count_o};

  always_ff @(posedge clk_i) begin
    count_o <= rst_ni && due > (BITS + 1)'(DRAIN) ? BITS'(due - (BITS + 1)'(DRAIN)) : 0;
  end
endmodule
