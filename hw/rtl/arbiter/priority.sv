// The priority register of one arbiter. Any number of `flitwise_pick`s may read it in a cycle.
module flitwise_priority #(
    parameter  logic [255:0] KIND       = "round-robin",
    parameter  int           REQUESTERS = 4,
    parameter  int           SEED       = 0,
    localparam int           BITS       = flitwise_priorities::bits(KIND, REQUESTERS)
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic            move_i,     // takes next_i at this edge
    input  logic [BITS-1:0] next_i,
    output logic [BITS-1:0] priority_o
);
  // Never zero, and far from the values of neighbouring seeds.
  localparam logic [15:0] FIRST_DRAW = 16'(64'(SEED) * 64'd40507 % 64'd65535 + 64'd1);
  localparam logic [BITS-1:0] AT_RESET = flitwise_priorities::draws(KIND) ? BITS'(FIRST_DRAW) : 0;

  if (REQUESTERS == 1 || KIND == "fixed-priority" || KIND == "oldest-first") begin : constant
    wire unused = |{clk_i, rst_ni, move_i, next_i, AT_RESET};
    assign priority_o = 0;
  end else begin : moving
    always_ff @(posedge clk_i) begin
      if (!rst_ni) priority_o <= AT_RESET;
      else if (move_i) priority_o <= next_i;
    end
  end
endmodule
