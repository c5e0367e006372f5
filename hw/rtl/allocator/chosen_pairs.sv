// Matches each input to the output that its winning choice requests. Combinational.
module flitwise_chosen_pairs #(
    parameter int INPUTS  = 3,
    parameter int CHOICES = 2,
    parameter int OUTPUTS = 3
) (
    input  logic [INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [        INPUTS*CHOICES-1:0] chosen_i,   // [input][choice]
    output logic [        OUTPUTS*INPUTS-1:0] pair_o      // [output][input]
);
  logic [OUTPUTS-1:0] wanted;

  always_comb begin
    for (int i = 0; i < INPUTS; i++) begin
      wanted = 0;
      for (int c = i * CHOICES; c < (i + 1) * CHOICES; c++) begin
        wanted |= chosen_i[c] ? request_i[c*OUTPUTS+:OUTPUTS] : 0;
      end
      for (int o = 0; o < OUTPUTS; o++) pair_o[o*INPUTS+i] = wanted[o];
    end
  end
endmodule
