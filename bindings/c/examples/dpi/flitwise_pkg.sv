// The functions of flitwise.h, which describes them, through DPI-C.
package flitwise_pkg;
  // A packed struct's last field comes first in memory, on a little-endian machine.
  typedef struct packed {
    int unsigned destination;
    int unsigned source;
    longint unsigned latency;
    longint unsigned bytes;
    longint unsigned tag;
  } message_t;

  import "DPI-C" function int flitwise_open(
    string path, string settings, int unsigned injection_flits, int unsigned ejection_messages,
    int in_order, output chandle network);
  import "DPI-C" function int flitwise_close(chandle network);
  import "DPI-C" function string flitwise_last_error();
  import "DPI-C" function int flitwise_warnings(chandle network, output string lines);
  import "DPI-C" function int flitwise_terminals(chandle network);
  import "DPI-C" function int flitwise_subnets(chandle network);
  import "DPI-C" function longint flitwise_now(chandle network);
  import "DPI-C" function int flitwise_can_push(
    chandle network, int unsigned source, longint unsigned bytes);
  import "DPI-C" function int flitwise_push(
    chandle network, int unsigned source, int unsigned destination, longint unsigned bytes,
    int unsigned message_class, longint unsigned tag);
  import "DPI-C" function int flitwise_tick(chandle network);
  import "DPI-C" function int flitwise_advance(chandle network, longint unsigned limit);
  import "DPI-C" function int flitwise_advance_to(chandle network, longint unsigned cycle);
  import "DPI-C" function int flitwise_busy(chandle network);
  import "DPI-C" function int flitwise_ready(chandle network, output int unsigned terminal);
  import "DPI-C" function int flitwise_peek(
    chandle network, int unsigned terminal, output message_t message);
  import "DPI-C" function int flitwise_pop(
    chandle network, int unsigned terminal, output message_t message);
  import "DPI-C" function int flitwise_pop_dropped(chandle network, output message_t message);
  import "DPI-C" function int flitwise_results(chandle network, output string json);

  // Ends the simulation at an error, and else says whether the answer is yes.
  function automatic bit checked(int status);
    if (status < 0) $fatal(1, "flitwise: %s", flitwise_last_error());
    return status > 0;
  endfunction
endpackage
