// Each terminal streams numbered messages to the one opposite, which checks them.
// Usage: Vtestbench +netlist=FILE
module testbench;
  import flitwise_pkg::*;

  localparam int TERMINALS = 16;
  localparam longint MESSAGES = 50, BYTES = 64;

  bit clk;
  chandle network;
  longint sent[TERMINALS], received[TERMINALS];

  initial begin
    string netlist;
    if (!$value$plusargs("netlist=%s", netlist)) $fatal(1, "give +netlist=FILE");
    void'(checked(flitwise_open(netlist, "network.dims=[4,4]", 8, 2, 1, network)));
    forever #1 clk = !clk;
  end

  function automatic void send(int terminal);
    if (sent[terminal] == MESSAGES) return;
    if (!checked(flitwise_can_push(network, terminal, BYTES))) return;
    void'(checked(flitwise_push(network, terminal, TERMINALS - 1 - terminal, BYTES, 0, sent[terminal])));
    sent[terminal]++;
  endfunction

  function automatic void receive(int terminal);
    message_t message;
    if (!checked(flitwise_pop(network, terminal, message))) return;
    if (message.tag != received[terminal] || message.bytes != BYTES || message.latency == 0
        || message.source != TERMINALS - 1 - terminal || message.destination != terminal)
      $fatal(1, "terminal %0d got %h", terminal, message);
    received[terminal]++;
  endfunction

  function automatic void report();
    string json;
    foreach (received[terminal])
      if (received[terminal] != MESSAGES) $fatal(1, "terminal %0d lacks messages", terminal);
    void'(checked(flitwise_results(network, json)));
    $display("%s", json);
    void'(checked(flitwise_close(network)));
  endfunction

  always @(posedge clk) begin
    for (int terminal = 0; terminal < TERMINALS; terminal++) begin
      receive(terminal);
      send(terminal);
    end
    if (checked(flitwise_busy(network))) begin
      void'(checked(flitwise_tick(network)));
    end else begin
      report();
      $finish;
    end
  end
endmodule
