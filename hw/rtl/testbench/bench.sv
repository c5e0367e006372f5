// Offers the model's messages to a network, and compares what its probes see with what the model
// had there, on every cycle. It stops after the first cycle that differs. Not synthesizable.
//
// messages.txt  a line with the cycles to run, then for each packet, in order of source:
//               source, first cycle, destination, via, flits, class, number, stamp
// flits.txt     cycle, probe, VC, head, tail, destination, via, stamp, length, class, source,
//               route, packet number, flit index
// credits.txt   cycle, probe, the backward wires
//
// A source is one send queue of one of a terminal's links, and TERMINALS counts those.
// The last two are in order of cycle and probe. A probe that they do not name must be idle.
module flitwise_bench #(
    parameter  int TERMINALS        = 2,
    parameter  int FLIT_PROBES      = 2,
    parameter  int LINKS            = 2,
    parameter  int PAYLOAD_BITS     = 8,
    parameter  int DESTINATION_BITS = 1,
    parameter  int VIA_BITS         = 0,
    parameter  int STAMP_BITS       = 0,
    parameter  int LENGTH_BITS      = 0,
    parameter  int CLASS_BITS       = 0,
    parameter  int SOURCE_BITS      = 0,
    parameter  int ROUTE_BITS       = 0,
    parameter  int CHANNEL_BITS     = 1,
    parameter  int BACK_BITS        = 2,
    localparam int VIA_PINS         = VIA_BITS > 0 ? VIA_BITS : 1,
    localparam int LENGTH_PINS      = LENGTH_BITS > 0 ? LENGTH_BITS : 1,
    localparam int CLASS_PINS       = CLASS_BITS > 0 ? CLASS_BITS : 1,
    localparam int HEADER_BITS      = 2 + DESTINATION_BITS + VIA_BITS + STAMP_BITS + LENGTH_BITS +
                                      CLASS_BITS + SOURCE_BITS + ROUTE_BITS,
    localparam int FLIT_BITS        = PAYLOAD_BITS + HEADER_BITS
) (
    output logic                                  clk_o,
    output logic                                  rst_no,
    output logic [                 TERMINALS-1:0] send_valid_o,
    input  logic [                 TERMINALS-1:0] send_ready_i,
    output logic [TERMINALS*DESTINATION_BITS-1:0] send_destination_o,
    output logic [        TERMINALS*VIA_PINS-1:0] send_via_o,
    output logic [     TERMINALS*LENGTH_PINS-1:0] send_length_o,
    output logic [      TERMINALS*CLASS_PINS-1:0] send_class_o,
    output logic [              TERMINALS*32-1:0] send_stamp_o,
    output logic [                 TERMINALS-1:0] send_tail_o,
    output logic [    TERMINALS*PAYLOAD_BITS-1:0] send_payload_o,
    input  logic [      FLIT_BITS+CHANNEL_BITS:0] flits_i   [FLIT_PROBES],
    input  logic [                 BACK_BITS-1:0] backs_i   [LINKS],
    input  logic                                  credited_i[LINKS]  // whether those hold a credit
);
  // The bench's own bookkeeping is a program, and changes at once.
  /* verilator lint_off BLKSEQ */
  localparam int WORDS = (PAYLOAD_BITS + 63) / 64;

  // The next line of flits.txt or credits.txt.
  typedef struct packed {
    longint cycle, probe, marks, head, tail, destination, via, stamp, length, rank, source;
    longint route, number, index;
  } line_t;

  longint cycle, cycles, flits, credits, mismatches;
  longint due[$], destinations[$], vias[$], lengths[$], classes[$], numbers[$], stamps[$];
  int next_message[TERMINALS], end_message[TERMINALS];
  longint sent[TERMINALS];
  int flit_file, credit_file;
  line_t flit_line, credit_line;
  wire unused = |credit_line;  // which has only three columns

  // Bits that look random, and differ for each flit of each packet.
  function automatic logic [64*WORDS-1:0] payload(longint number, longint index);
    logic [63:0] word = number * 64'h9e3779b97f4a7c15 + index;
    for (int w = 0; w < WORDS; w++) begin
      repeat (2) word = (word ^ (word >> 31) ^ 64'h5555) * 64'hbf58476d1ce4e5b9;
      payload[64*w+:64] = word ^ (word >> 32);
    end
  endfunction

  function automatic line_t read_line(int file, int columns);
    longint value;
    read_line = 0;
    for (int column = 0; column < columns; column++) begin
      if (file == 0 || $fscanf(file, "%d", value) != 1) return '1;
      read_line[$bits(line_t)-1-64*column-:64] = value;
    end
  endfunction

  function automatic void compare(int probe, string signal, longint model, longint twin);
    if (model !== twin) begin
      $display("mismatch %0d %0d %s %0h %0h", cycle, probe, signal, model, twin);
      mismatches++;
    end
  endfunction

  // Takes the lowest field off `header`.
  logic [HEADER_BITS-1:0] header;
  function automatic void compare_field(int probe, string name, longint model, int bits);
    compare(probe, {"flit.", name}, model, 64'(header) & ~(-64'd1 << bits));
    header >>= bits;
  endfunction

  function automatic void compare_flit(int probe);
    logic valid, expected = flit_line.cycle == cycle && flit_line.probe == 64'(probe);
    logic [CHANNEL_BITS-1:0] channel;
    logic [FLIT_BITS-1:0] flit;
    logic [64*WORDS-1:0] model, twin;

    {flit, channel, valid} = flits_i[probe];
    compare(probe, "flit.valid", 64'(expected), 64'(valid));
    if (expected && valid) begin
      compare(probe, "flit.channel", flit_line.marks, 64'(channel));
      header = flit[HEADER_BITS-1:0];
      compare_field(probe, "tail", flit_line.tail, 1);
      compare_field(probe, "head", flit_line.head, 1);
      compare_field(probe, "destination", flit_line.destination, DESTINATION_BITS);
      compare_field(probe, "via", flit_line.via, VIA_BITS);
      compare_field(probe, "stamp", flit_line.stamp, STAMP_BITS);
      compare_field(probe, "length", flit_line.length, LENGTH_BITS);
      compare_field(probe, "class", flit_line.rank, CLASS_BITS);
      compare_field(probe, "source", flit_line.source, SOURCE_BITS);
      compare_field(probe, "route", flit_line.route, ROUTE_BITS);
      model = (64 * WORDS)'(PAYLOAD_BITS'(payload(flit_line.number, flit_line.index)));
      twin  = (64 * WORDS)'(flit[FLIT_BITS-1-:PAYLOAD_BITS]);
      for (int w = 0; w < WORDS && model !== twin; w++) begin
        compare(probe, $sformatf("flit.payload[%0d+:64]", 64 * w), model[64*w+:64], twin[64*w+:64]);
      end
      // The later probes see the same flits again.
      if (probe < LINKS) flits++;
    end
    if (expected) flit_line = read_line(flit_file, 14);
  endfunction

  function automatic void compare_credit(int probe);
    logic expected = credit_line.cycle == cycle && credit_line.probe == 64'(probe);
    longint model = expected ? credit_line.marks : 0, twin = 64'(backs_i[probe]);

    if (credited_i[probe]) begin
      compare(probe, "back.valid", model & 1, twin & 1);
      if (model[0] && twin[0]) compare(probe, "back.channel", model >> 1, twin >> 1);
    end else begin
      compare(probe, "back", model, twin);
    end
    if (expected) credits++;
    if (expected) credit_line = read_line(credit_file, 3);
  endfunction

  initial begin
    int file, source;
    longint first, destination, via, length, rank, number, stamp;

    cycle = -1;
    {flits, credits, mismatches} = 0;
    file        = $fopen("messages.txt", "r");
    flit_file   = $fopen("flits.txt", "r");
    credit_file = $fopen("credits.txt", "r");
    if (file == 0 || flit_file == 0 || credit_file == 0 || $fscanf(file, "%d", cycles) != 1) begin
      $fatal(1, "run this beside the three .txt files that flitwise rtl --verify writes");
    end
    for (int t = 0; t < TERMINALS; t++) {next_message[t], end_message[t], sent[t]} = 0;
    while ($fscanf(file, "%d %d %d %d %d %d %d %d",
                   source, first, destination, via, length, rank, number, stamp) == 8) begin
      if (source >= TERMINALS) $fatal(1, "messages.txt is for another network");
      if (end_message[source] == 0) next_message[source] = due.size();
      due.push_back(first);
      destinations.push_back(destination);
      vias.push_back(via);
      lengths.push_back(length);
      classes.push_back(rank);
      numbers.push_back(number);
      stamps.push_back(stamp);
      end_message[source] = due.size();
    end
    flit_line   = read_line(flit_file, 14);
    credit_line = read_line(credit_file, 3);
  end

  // One edge of reset is enough.
  initial {clk_o, rst_no, send_valid_o} = 0;
  always #1 clk_o = !clk_o;

  always @(posedge clk_o) begin
    if (rst_no) begin
      for (int probe = 0; probe < FLIT_PROBES; probe++) compare_flit(probe);
      for (int probe = 0; probe < LINKS; probe++) compare_credit(probe);
    end
    cycle++;
    rst_no <= 1;

    for (int t = 0; t < TERMINALS; t++) begin
      automatic int m = next_message[t];
      if (send_valid_o[t] && send_ready_i[t]) begin
        sent[t] = send_tail_o[t] ? 0 : sent[t] + 1;
        m += int'(send_tail_o[t]);
      end
      next_message[t] = m;
      send_valid_o[t] <= m < end_message[t] && due[m] <= cycle;
      send_destination_o[t*DESTINATION_BITS+:DESTINATION_BITS] <= DESTINATION_BITS'(destinations[m]);
      send_via_o[t*VIA_PINS+:VIA_PINS] <= VIA_PINS'(vias[m]);
      send_length_o[t*LENGTH_PINS+:LENGTH_PINS] <=
          lengths[m] > 64'd1 << LENGTH_PINS ? '1 : LENGTH_PINS'(lengths[m] - 1);
      send_class_o[t*CLASS_PINS+:CLASS_PINS] <= CLASS_PINS'(classes[m]);
      send_stamp_o[t*32+:32] <= 32'(stamps[m]);
      send_tail_o[t] <= sent[t] + 1 == lengths[m];
      send_payload_o[t*PAYLOAD_BITS+:PAYLOAD_BITS] <= PAYLOAD_BITS'(payload(numbers[m], sent[t]));
    end

    if (cycle >= cycles || mismatches > 0) begin
      $display("compared %0d cycles %0d flits %0d credits", cycle, flits, credits);
      $finish;
    end
  end
  /* verilator lint_on BLKSEQ */

`ifdef FLITWISE_ASSERTIONS
  // A failed assertion prints its time, in a unit that a cell's timescale may change.
  initial #1 $display("half_period %0t", $time);
`endif
endmodule
