//! The columns of the bill.

macro_rules! measures {
    ($($measure:ident = $name:literal, $meaning:literal;)+) => {
        /// What the bill counts. `docs/cost.md` defines each.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Measure {
            $(#[doc = $meaning] $measure,)+
        }

        impl Measure {
            /// As `[cost.weights]` and every output name them.
            pub(crate) const NAMED: [(&str, Self); [$($name),+].len()] = [$(($name, Self::$measure)),+];
        }
    };
}

measures! {
    Switches = "switches", "Switches.";
    Links = "links", "Hops between switches. A two-way hop counts once.";
    NetworkWidth = "network_width", "The payload wires of those hops, one way.";
    Wires = "wires", "All wires of the hops.";
    PayloadWires = "payload_wires", "Those that carry data.";
    HeaderWires = "header_wires", "Those that carry headers.";
    FlowControlWires = "flow_control_wires", "Those for valid bits, VC numbers and credits.";
    Pins = "pins", "The pins of the switches.";
    Crosspoints = "crosspoints", "Crosspoints, each a flit wide.";
    BufferSlots = "buffer_slots", "The flits that the buffers hold.";
    BufferBits = "buffer_bits", "The bits of those slots.";
    StorageBits = "storage_bits", "Every bit of state, in buffers and registers.";
    SramBits = "sram_bits", "The buffer bits that are SRAM.";
    Arbiters = "arbiters", "Arbiters.";
    ArbiterGates = "arbiter_gates", "The gate equivalents of arbiters and allocators.";
    RoutingTableBits = "routing_table_bits", "The bits of the routing tables.";
    RoutingGates = "routing_gates", "The gate equivalents of route computation.";
    Gates = "gates", "All gate equivalents.";
    AreaMm2 = "area_mm2", "Their area, or that of a crossbar's wires where it is more.";
}
