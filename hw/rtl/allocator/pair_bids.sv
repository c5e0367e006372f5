// The request matrix. An input requests every output that one of its choices does, with the age of
// the oldest such choice. Combinational.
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
  logic asked, older;
  logic [AGE_BITS-1:0] oldest;

  always_comb begin
    for (int o = 0; o < OUTPUTS; o++) begin
      for (int i = 0; i < INPUTS; i++) begin
        {asked, oldest} = 0;
        for (int c = i * CHOICES; c < (i + 1) * CHOICES; c++) begin
          older  = !asked || age_i[c*AGE_BITS+:AGE_BITS] > oldest;
          oldest = request_i[c*OUTPUTS+o] && older ? age_i[c*AGE_BITS+:AGE_BITS] : oldest;
          asked |= request_i[c*OUTPUTS+o];
        end
        bid_o[o*INPUTS+i] = asked;
        age_o[(o*INPUTS+i)*AGE_BITS+:AGE_BITS] = oldest;
      end
    end
  end
endmodule
