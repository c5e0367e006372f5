// An allocator of the kind that a netlist names. A new kind is one cell and one branch here.
//
// It matches each input to at most one output, and each output to at most one input. An input has
// several choices, such as its VCs, and each requests at most one output. Grants come in the cycle
// of their requests.
module flitwise_allocator #(
    parameter logic [255:0] KIND        = "separable-input-first",
    parameter logic [255:0] ARBITER     = "round-robin",
    parameter int           ITERATIONS  = 1,
    parameter logic         OVERLAPPING = 0,  // two choices of an input can request one output
    parameter int           INPUTS      = 3,
    parameter int           CHOICES     = 2,
    parameter int           OUTPUTS     = 3,
    parameter int           AGE_BITS    = 1,
    parameter int           TIERED      = 0,  // the top bits of an age that are a priority level
    parameter logic         IN_WAVES    = 0,  // a wavefront makes a pass for each priority
    parameter logic         SPANS       = 0,  // an input's arbiter is over the outputs
    parameter int           SEED        = 0
) (
    input  logic                               clk_i,
    input  logic                               rst_ni,
    input  logic [ INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [INPUTS*CHOICES*AGE_BITS-1:0] age_i,      // [input][choice]
    output logic [         INPUTS*CHOICES-1:0] grant_o,    // [input][choice]
    output logic [         OUTPUTS*INPUTS-1:0] match_o     // [output][input]
);
  // No kind needs every parameter.
  wire unused = |{ITERATIONS, OVERLAPPING, TIERED, IN_WAVES, SPANS};

  localparam logic SEPARABLE = KIND == "separable-input-first" || KIND == "separable-output-first";

  if (SEPARABLE && SPANS && OVERLAPPING) begin : port_separable
    flitwise_port_separable #(
        .INPUT_FIRST(KIND == "separable-input-first"), .ARBITER(ARBITER), .TIERED(TIERED),
        .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
    ) core (.*);
  end else if (SEPARABLE) begin : separable
    flitwise_separable #(
        .INPUT_FIRST(KIND == "separable-input-first"), .ARBITER(ARBITER), .TIERED(TIERED),
        .SPANS(SPANS),
        .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
    ) core (.*);
  end else if (KIND == "islip" || KIND == "pim") begin : iterative
    flitwise_iterative #(
        .SLIPS(KIND == "islip"), .ITERATIONS(ITERATIONS),
        .ARBITER(ARBITER), .OVERLAPPING(OVERLAPPING), .SPANS(SPANS),
        .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
    ) core (.*);
  end else if (KIND == "wavefront" || KIND == "stepping-wavefront") begin : wavefront
    flitwise_wavefront #(
        .STEPS(KIND == "stepping-wavefront"), .ARBITER(ARBITER), .OVERLAPPING(OVERLAPPING),
        .IN_WAVES(IN_WAVES), .TIERED(TIERED),
        .INPUTS(INPUTS), .CHOICES(CHOICES), .OUTPUTS(OUTPUTS), .AGE_BITS(AGE_BITS), .SEED(SEED)
    ) core (.*);
  end else begin : unknown
    $error("no such kind of allocator");
  end

`ifdef FLITWISE_ASSERTIONS
  for (genvar i = 0; i < INPUTS; i++) begin : check_input
    logic [OUTPUTS-1:0] matched;
    logic [CHOICES-1:0] requesting;

    always_comb begin
      for (int o = 0; o < OUTPUTS; o++) matched[o] = match_o[o*INPUTS+i];
      for (int c = 0; c < CHOICES; c++) requesting[c] = |request_i[(i*CHOICES+c)*OUTPUTS+:OUTPUTS];
    end
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(grant_o[i*CHOICES+:CHOICES])) else $error("the grant is not one-hot");
      assert ($onehot0(matched)) else $error("an input is matched to several outputs");
      assert ((grant_o[i*CHOICES+:CHOICES] & ~requesting) == 0)
      else $error("a grant has no request");
    end
  end
  for (genvar o = 0; o < OUTPUTS; o++) begin : check_output
    always @(posedge clk_i) if (rst_ni) begin
      assert ($onehot0(match_o[o*INPUTS+:INPUTS]))
      else $error("an output is matched to several inputs");
    end
  end
`endif
endmodule
