// Switch allocation for virtual output queues (VOQ). Each input has READ_PORTS rows of the crossbar,
// and its queue for output o uses number o % READ_PORTS. An allocator matches rows to outputs.
module flitwise_shared_rows #(
    parameter  int           INPUTS          = 3,
    parameter  int           OUTPUTS         = 3,
    parameter  int           READ_PORTS      = 1,
    parameter  int           FLIT_BITS       = 8,
    parameter  int           AGE_BITS        = 1,
    parameter  int           CLASS_PINS      = 1,
    parameter  logic         HOLD_FOR_PACKET = 0,
    parameter  int           TOP_CLASS       = 0,
    parameter  logic         BODY_FIRST      = 0,
    parameter  logic [255:0] ALLOCATOR       = "islip",
    parameter  logic [255:0] ARBITER         = "round-robin",
    parameter  int           ITERATIONS      = 1,
    parameter  int           SEED            = 0,
    localparam int           PAIRS           = OUTPUTS * INPUTS
) (
    input  logic                        clk_i,
    input  logic                        rst_ni,
    // All [output][input].
    input  logic [           PAIRS-1:0] request_i,
    input  logic [  PAIRS*AGE_BITS-1:0] age_i,
    input  logic [PAIRS*CLASS_PINS-1:0] class_i,
    input  logic [           PAIRS-1:0] head_i,
    input  logic [           PAIRS-1:0] tail_i,
    input  logic [ PAIRS*FLIT_BITS-1:0] flit_i,
    output logic [           PAIRS-1:0] grant_o,
    output logic [ PAIRS*FLIT_BITS-1:0] flit_o      // what is on the row at that crosspoint
);
  localparam int ROWS = INPUTS * READ_PORTS;
  localparam int CHOICES = (OUTPUTS + READ_PORTS - 1) / READ_PORTS;
  localparam int SEATS = ROWS * CHOICES;

  // By input of the allocator: [row][choice].
  logic [           SEATS-1:0] heads, tails, grants;
  logic [  SEATS*AGE_BITS-1:0] ages;
  logic [SEATS*CLASS_PINS-1:0] classes;
  logic [   SEATS*OUTPUTS-1:0] bids, urgent_bids;
  logic [    OUTPUTS*ROWS-1:0] unused_matches;

  for (genvar r = 0; r < ROWS; r++) begin : row
    logic [CHOICES*FLIT_BITS-1:0] fronts;
    logic [FLIT_BITS-1:0] flit;

    for (genvar c = 0; c < CHOICES; c++) begin : choice
      localparam int S = r * CHOICES + c;
      localparam int OUTPUT = c * READ_PORTS + r % READ_PORTS;
      localparam int P = OUTPUT * INPUTS + r / READ_PORTS;

      if (OUTPUT < OUTPUTS) begin : taken
        assign bids[S*OUTPUTS+:OUTPUTS] = OUTPUTS'(request_i[P]) << OUTPUT;
        assign {heads[S], tails[S]} = {head_i[P], tail_i[P]};
        assign ages[S*AGE_BITS+:AGE_BITS] = age_i[P*AGE_BITS+:AGE_BITS];
        assign classes[S*CLASS_PINS+:CLASS_PINS] = class_i[P*CLASS_PINS+:CLASS_PINS];
        assign fronts[c*FLIT_BITS+:FLIT_BITS] = flit_i[P*FLIT_BITS+:FLIT_BITS];
        assign grant_o[P] = grants[S];
        assign flit_o[P*FLIT_BITS+:FLIT_BITS] = flit;
      end else begin : empty
        assign {bids[S*OUTPUTS+:OUTPUTS], heads[S], tails[S]} = 0;
        assign {ages[S*AGE_BITS+:AGE_BITS], classes[S*CLASS_PINS+:CLASS_PINS]} = 0;
        assign fronts[c*FLIT_BITS+:FLIT_BITS] = 0;
      end
    end

    flitwise_select #(.WAYS(CHOICES), .WIDTH(FLIT_BITS)) read_port (
        .chosen_i(grants[r*CHOICES+:CHOICES]), .words_i(fronts), .word_o(flit)
    );
  end

  flitwise_precedence #(
      .INPUTS(ROWS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .CLASS_PINS(CLASS_PINS),
      .HOLD_FOR_PACKET(HOLD_FOR_PACKET), .TOP_CLASS(TOP_CLASS), .BODY_FIRST(BODY_FIRST)
  ) precedence (
      .clk_i, .rst_ni,
      .request_i(bids), .guess_i({SEATS{1'b0}}), .class_i(classes), .head_i(heads), .tail_i(tails),
      .in_vain_i({SEATS{1'b0}}), .request_o(urgent_bids), .crossed_i(grants)
  );
  flitwise_allocator #(
      .KIND(ALLOCATOR), .ARBITER(ARBITER), .ITERATIONS(ITERATIONS),
      .INPUTS(ROWS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
  ) switch_allocator (
      .clk_i, .rst_ni,
      .request_i(urgent_bids), .age_i(ages), .grant_o(grants), .match_o(unused_matches)
  );
endmodule
