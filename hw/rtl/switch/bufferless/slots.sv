// The inputs of a switch without buffers. Each has some stages that never stall, and then a slot,
// whose flit is shown with its route and age. An input that can be made to wait has more slots.
module flitwise_slots #(
    parameter int ADDRESSES    = 2,
    parameter int FLIT_BITS    = 8,
    parameter int CHANNEL_BITS = 1,
    parameter int STAMP_BITS   = 0,
    parameter int ENTRY_CYCLES = 1,
    parameter int INPUTS       = 2,
    parameter int OUTPUTS      = 2,
    parameter int TABLES       = 1,
    parameter logic [                   32*INPUTS-1:0] DEPTHS      = {INPUTS{32'd1}},
    parameter logic [TABLES*(OUTPUTS+1)*ADDRESSES-1:0] ROUTES      = 'b11_10_01,
    parameter logic [                   32*INPUTS-1:0] LANE_TABLES = 0,

    localparam int LINK_BITS = FLIT_BITS + CHANNEL_BITS + 1,
    localparam int AGE_BITS  = STAMP_BITS > 0 ? STAMP_BITS : 1
) (
    input  logic                        clk_i,
    input  logic                        rst_ni,
    input  logic [INPUTS*LINK_BITS-1:0] flit_i,
    output logic [          INPUTS-1:0] occupied_o,
    output logic [INPUTS*FLIT_BITS-1:0] flit_o,
    output logic [  INPUTS*OUTPUTS-1:0] route_o,  // [input][output], one bit for each input
    output logic [ INPUTS*AGE_BITS-1:0] age_o,
    input  logic [          INPUTS-1:0] leave_i   // the flit goes at this edge
);
  localparam int ADDRESS_BITS = ADDRESSES > 1 ? $clog2(ADDRESSES) : 1;
  localparam int TABLE_BITS = (OUTPUTS + 1) * ADDRESSES;

  for (genvar i = 0; i < INPUTS; i++) begin : in
    localparam int DEPTH = DEPTHS[32*i+:32];
    localparam int SLOT_BITS = DEPTH > 1 ? $clog2(DEPTH) : 1;
    localparam int ROUTE_TABLE = LANE_TABLES[32*i+:32];

    logic [LINK_BITS-1:0] entered;
    logic [SLOT_BITS-1:0] front_slot;
    logic [$clog2(DEPTH+1)-1:0] count;
    logic [OUTPUTS-1:0] unused_channels;
    logic unused_tail;
    wire unused_channel = |entered[CHANNEL_BITS:1];

    assign occupied_o[i] = count != 0;

    flitwise_input_latch #(.WIDTH(LINK_BITS), .CYCLES(ENTRY_CYCLES)) latch (
        .clk_i, .rst_ni, .flit_i(flit_i[i*LINK_BITS+:LINK_BITS]), .flit_o(entered)
    );
    flitwise_fifo #(.WIDTH(FLIT_BITS), .DEPTH(DEPTH), .FRONT_BITS(1)) fifo (
        .clk_i, .rst_ni,
        .push_i      (entered[0]),
        .flit_i      (entered[LINK_BITS-1-:FLIT_BITS]),
        .count_o     (count),
        .front_o     (unused_tail),
        .front_slot_o(front_slot),
        .pop_i       (leave_i[i]),
        .read_slot_i (front_slot),
        .flit_o      (flit_o[i*FLIT_BITS+:FLIT_BITS])
    );
    flitwise_route_lookup #(
        .KEYS(ADDRESSES), .OUTPUTS(OUTPUTS), .CHANNELS(1),
        .ROWS(ROUTES[ROUTE_TABLE*TABLE_BITS+:TABLE_BITS])
    ) route_lookup (
        .key_i     (flit_o[i*FLIT_BITS+2+:ADDRESS_BITS]),
        .output_o  (route_o[i*OUTPUTS+:OUTPUTS]),
        .channels_o(unused_channels)
    );
  end

  if (STAMP_BITS > 0) begin : timed
    logic [STAMP_BITS-1:0] now;

    flitwise_cycle_counter #(.BITS(STAMP_BITS)) counter (.clk_i, .rst_ni, .now_o(now));
    for (genvar i = 0; i < INPUTS; i++) begin : in
      assign age_o[i*AGE_BITS+:AGE_BITS] = now - flit_o[i*FLIT_BITS+2+ADDRESS_BITS+:STAMP_BITS];
    end
  end else begin : untimed
    assign age_o = 0;
  end
endmodule
