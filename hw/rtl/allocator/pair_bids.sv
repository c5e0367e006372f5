// The request matrix. An input requests every output that one of its choices does, with the age of
// the oldest such choice. The age of no request is left to be the first choice's, so that all
// outputs share their comparisons where they can. Combinational.
module flitwise_pair_bids #(
    parameter int INPUTS   = 3,
    parameter int CHOICES  = 2,
    parameter int OUTPUTS  = 3,
    parameter int AGE_BITS = 1
) (
    input  logic [ INPUTS*CHOICES*OUTPUTS-1:0] request_i,  // [input][choice][output]
    input  logic [INPUTS*CHOICES*AGE_BITS-1:0] age_i,      // [input][choice]
    output logic [         OUTPUTS*INPUTS-1:0] bid_o,      // [output][input]
    output logic [OUTPUTS*INPUTS*AGE_BITS-1:0] age_o       // [output][input]
);
  logic asked;
  logic [AGE_BITS-1:0] age, oldest;

  always_comb begin
    for (int o = 0; o < OUTPUTS; o++) begin
      for (int i = 0; i < INPUTS; i++) begin
        asked  = request_i[i*CHOICES*OUTPUTS+o];
        age    = age_i[i*CHOICES*AGE_BITS+:AGE_BITS];
        oldest = age;
        for (int c = i * CHOICES + 1; c < (i + 1) * CHOICES; c++) begin
          age = age_i[c*AGE_BITS+:AGE_BITS];
          oldest = request_i[c*OUTPUTS+o] && (!asked || age > oldest) ? age : oldest;
          asked |= request_i[c*OUTPUTS+o];
        end
        bid_o[o*INPUTS+i] = asked;
        age_o[(o*INPUTS+i)*AGE_BITS+:AGE_BITS] = oldest;
      end
    end
  end
endmodule
