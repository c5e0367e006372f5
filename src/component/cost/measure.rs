//! The columns of the bill.

/// What the bill counts. `docs/cost.md` defines each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    /// Switches.
    Switches,
    /// Hops between switches. A two-way hop counts once.
    Links,
    /// The payload wires of those hops, one way.
    NetworkWidth,
    /// All wires of the hops.
    Wires,
    /// Those that carry data.
    PayloadWires,
    /// Those that carry headers.
    HeaderWires,
    /// Those for valid bits, VC numbers and credits.
    FlowControlWires,
    /// The pins of the switches.
    Pins,
    /// Crosspoints, each a flit wide.
    Crosspoints,
    /// The flits that the buffers hold.
    BufferSlots,
    /// The bits of those slots.
    BufferBits,
    /// Every bit of state, in buffers and registers.
    StorageBits,
    /// The buffer bits that are SRAM.
    SramBits,
    /// Arbiters.
    Arbiters,
    /// The gate equivalents of arbiters and allocators.
    ArbiterGates,
    /// The bits of the routing tables.
    RoutingTableBits,
    /// The gate equivalents of route computation.
    RoutingGates,
    /// All gate equivalents.
    Gates,
    /// Their area.
    AreaMm2,
}

impl Measure {
    /// As `[cost.weights]` and every output name them.
    pub(crate) const NAMED: [(&str, Self); 19] = [
        ("switches", Self::Switches),
        ("links", Self::Links),
        ("network_width", Self::NetworkWidth),
        ("wires", Self::Wires),
        ("payload_wires", Self::PayloadWires),
        ("header_wires", Self::HeaderWires),
        ("flow_control_wires", Self::FlowControlWires),
        ("pins", Self::Pins),
        ("crosspoints", Self::Crosspoints),
        ("buffer_slots", Self::BufferSlots),
        ("buffer_bits", Self::BufferBits),
        ("storage_bits", Self::StorageBits),
        ("sram_bits", Self::SramBits),
        ("arbiters", Self::Arbiters),
        ("arbiter_gates", Self::ArbiterGates),
        ("routing_table_bits", Self::RoutingTableBits),
        ("routing_gates", Self::RoutingGates),
        ("gates", Self::Gates),
        ("area_mm2", Self::AreaMm2),
    ];
}
