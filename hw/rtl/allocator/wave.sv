// One pass of a wavefront allocator, over a square array with a cell for each input and output. A
// cell with a request is granted if it has both its row token and its column token. No two cells of
// a diagonal share either, so each diagonal decides at once. Combinational.
//
// A ring of diagonals would be a combinational loop, so the array is laid out twice: the first copy
// runs from the priority diagonal to the last, and the second has those before it.
module flitwise_wave #(
    parameter  int INPUTS     = 3,
    parameter  int OUTPUTS    = 3,
    localparam int SIDE       = INPUTS > OUTPUTS ? INPUTS : OUTPUTS,
    localparam int START_BITS = SIDE > 1 ? $clog2(SIDE) : 1
) (
    input  logic [    START_BITS-1:0] start_i,
    input  logic [OUTPUTS*INPUTS-1:0] bid_i,    // [output][input]
    output logic [OUTPUTS*INPUTS-1:0] match_o,
    output logic [OUTPUTS*INPUTS-1:0] left_o    // the cells whose row and column are both unmatched
);
  logic [2*SIDE-2:0] live;
  logic [INPUTS-1:0] row_left;
  logic [OUTPUTS-1:0] column_left;
  logic takes;

  // The cell of input i on diagonal d, in either copy, is in this column. The array may lack it.
  function automatic int column(input int d, input int i);
    column = (d + SIDE - i) % SIDE;
  endfunction

  // In the second copy, a request that was live in the first finds a token gone.
  assign live = {2 * SIDE - 1{1'b1}} << start_i;

  always_comb begin
    {match_o, takes} = 0;
    {row_left, column_left} = {INPUTS + OUTPUTS{1'b1}};
    for (int d = 0; d < 2 * SIDE - 1; d++) begin
      for (int i = 0; i < INPUTS; i++) begin
        if (column(d, i) < OUTPUTS) begin
          takes = live[d] && bid_i[column(d, i)*INPUTS+i] && row_left[i] && column_left[column(d, i)];
          match_o[column(d, i)*INPUTS+i] |= takes;
          row_left[i] &= !takes;
          column_left[column(d, i)] &= !takes;
        end
      end
    end
    for (int o = 0; o < OUTPUTS; o++) left_o[o*INPUTS+:INPUTS] = column_left[o] ? row_left : 0;
  end
endmodule
