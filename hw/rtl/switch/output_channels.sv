// What a sender knows of the virtual channels beyond one output: which are held, and their credits.
module flitwise_output_channels #(
    parameter int CHANNELS     = 2,  // of the link
    parameter int CHANNEL_BITS = 1,
    parameter int CREDITS      = 4,
    parameter int BEATS        = 1   // that the link takes for a flit
) (
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic [    CHANNELS-1:0] claim_i,      // packets take these channels at this edge
    input  logic                    send_i,       // a flit is granted the output at this edge
    input  logic [CHANNEL_BITS-1:0] channel_i,    // its channel
    input  logic                    tail_i,       // it gives the channel up
    input  logic [  CHANNEL_BITS:0] credit_i,     // {channel, valid} from the link
    output logic [    CHANNELS-1:0] free_o,
    output logic [    CHANNELS-1:0] can_send_o    // has a credit, and the link is ready
);
  localparam logic [CHANNEL_BITS-1:0] WIRED = CHANNEL_BITS'(2 ** $clog2(CHANNELS) - 1);

  logic [CHANNELS-1:0] held_q, spend, refund, has_credit;
  logic ready;

  assign spend  = CHANNELS'(send_i) << (channel_i & WIRED);
  assign refund = CHANNELS'(credit_i[0]) << (credit_i[CHANNEL_BITS:1] & WIRED);
  assign free_o = ~held_q;
  assign can_send_o = ready ? has_credit : 0;

  flitwise_pacer #(.BEATS(BEATS)) pacer (.clk_i, .rst_ni, .send_i, .ready_o(ready));

  always_ff @(posedge clk_i) begin
    held_q <= rst_ni ? (held_q | claim_i) & ~(tail_i ? spend : 0) : 0;
  end

  for (genvar v = 0; v < CHANNELS; v++) begin : vc
    flitwise_credit_counter #(.CREDITS(CREDITS)) credits (
        .clk_i, .rst_ni, .spend_i(spend[v]), .refund_i(refund[v]), .has_credit_o(has_credit[v])
    );
  end
endmodule
