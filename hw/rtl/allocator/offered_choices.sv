// The choices that request an output which has granted their input. Combinational.
module flitwise_offered_choices #(
    parameter int INPUTS  = 3,
    parameter int CHOICES = 2,
    parameter int OUTPUTS = 3
) (
    input  logic [INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [        OUTPUTS*INPUTS-1:0] offer_i,    // [output][input]
    output logic [        INPUTS*CHOICES-1:0] choice_o    // [input][choice]
);
  logic [OUTPUTS-1:0] offered;

  always_comb begin
    for (int i = 0; i < INPUTS; i++) begin
      for (int o = 0; o < OUTPUTS; o++) offered[o] = offer_i[o*INPUTS+i];
      for (int c = i * CHOICES; c < (i + 1) * CHOICES; c++) begin
        choice_o[c] = |(request_i[c*OUTPUTS+:OUTPUTS] & offered);
      end
    end
  end
endmodule
