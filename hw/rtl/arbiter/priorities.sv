// The priority state that each kind of arbiter keeps from one grant to the next.
package flitwise_priorities;
  function automatic logic draws(input logic [255:0] kind);
    draws = kind == "random" || kind == "random-start";
  endfunction

  function automatic logic reads_age(input logic [255:0] kind);
    reads_age = kind == "oldest-first" || kind == "oldest-in-turn";
  endfunction

  // A kind without state has one bit, which is always zero.
  function automatic int bits(input logic [255:0] kind, input int requesters);
    if (requesters == 1) bits = 1;
    else if (kind == "round-robin" || kind == "oldest-in-turn") bits = $clog2(requesters);
    else if (kind == "matrix") bits = requesters * (requesters - 1) / 2;
    else if (draws(kind)) bits = 16;
    else bits = 1;
  endfunction

  // A xorshift step renews every bit, so no number is a mere shift of the last.
  function automatic logic [15:0] next_draw(input logic [15:0] draw);
    next_draw = draw ^ (draw << 7);
    next_draw = next_draw ^ (next_draw >> 9);
    next_draw = next_draw ^ (next_draw << 8);
  endfunction
endpackage
