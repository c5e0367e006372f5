// Random arbiter: every requester is equally likely to win. An LFSR, scaled to the number of
// requests, says how many of them to skip.
module flitwise_random #(
    parameter int REQUESTERS = 4
) (
    input  logic [          15:0] priority_i,  // the LFSR
    input  logic [REQUESTERS-1:0] request_i,
    output logic [REQUESTERS-1:0] grant_o,
    input  logic [          15:0] before_i,
    output logic [          15:0] after_o
);
  localparam int BITS = $clog2(REQUESTERS + 1);

  logic [BITS-1:0] requests, passed_over, below;

  always_comb begin
    requests = 0;
    for (int r = 0; r < REQUESTERS; r++) requests += BITS'(request_i[r]);
  end

  if (REQUESTERS <= 8) begin : ahead_of_time
    // The LFSR is scaled to every possible count before the requests come, by comparing it with
    // constants. The iterations of an allocator share this.
    logic [(REQUESTERS+1)*BITS-1:0] scaled;

    always_comb begin
      scaled = 0;
      for (int count = 2; count <= REQUESTERS; count++) begin
        for (int skip = 1; skip < count; skip++) begin
          if (priority_i >= 16'((skip * 65536 + count - 1) / count)) begin
            scaled[count*BITS+:BITS] = BITS'(skip);
          end
        end
      end
    end
    flitwise_select #(.WAYS(REQUESTERS + 1), .WIDTH(BITS)) by_count (
        .chosen_i((REQUESTERS + 1)'(1) << requests), .words_i(scaled), .word_o(passed_over)
    );
  end else begin : multiplied
    logic [15:0] unused_fraction;

    assign {passed_over, unused_fraction} = (BITS + 16)'(priority_i) * (BITS + 16)'(requests);
  end

  always_comb begin
    below = 0;
    for (int r = 0; r < REQUESTERS; r++) begin
      grant_o[r] = request_i[r] && below == passed_over;
      below += BITS'(request_i[r]);
    end
  end

  assign after_o = flitwise_priorities::next_draw(before_i);
endmodule
