//! The field's words for what a netlist calls something else. They are remedies, not aliases.

/// Some words with one meaning.
pub struct Term {
    /// In lower case, with `-` for `_`, and with spaces between them.
    pub words: &'static str,
    pub meaning: &'static str,
    /// The netlist's equivalent, as `--set` takes it. `NAME` stands for a design's name.
    pub assignment: &'static str,
}

/// What to write in place of a key or a value, which is spelt as in [`Term::words`].
pub fn remedy(word: &str) -> Option<String> {
    let term = TERMS.iter().find(|term| term.words.split(' ').any(|it| it == word))?;
    Some(format!("for {}, write `{}`", term.meaning, term.assignment))
}

const fn term(words: &'static str, meaning: &'static str, assignment: &'static str) -> Term {
    Term { words, meaning, assignment }
}

pub const TERMS: &[Term] = &[
    // Switches.
    term(
        "router routers",
        "a router's keys, which are in `[switch.NAME]`",
        "switch.NAME.crossbar.cycles=1",
    ),
    term(
        "vc vcs num-vc num-vcs n-vcs vc-count lanes virtual-channels",
        "virtual channels",
        "switch.NAME.input_buffer.virtual_channels=4",
    ),
    term(
        "voq voqs virtual-output-queues virtual-output-queuing virtual-output-queueing",
        "virtual output queues",
        "switch.NAME.input_buffer.queues=per-output",
    ),
    term(
        "buffer-size buffer-depth buf-size vc-buf-size vc-depth fifo-depth queue-depth",
        "a buffer's `depth` in flits",
        "switch.NAME.input_buffer.depth=8",
    ),
    term("damq shared-buffer", "slots that VCs share", "switch.NAME.input_buffer.shared=8"),
    term(
        "oq output-queuing output-queueing",
        "output queuing, with an `output_buffer`",
        "switch.NAME.crossbar.output_speedup=full",
    ),
    term("cicq buffered-crossbar", "a buffered crossbar", "switch.NAME.crosspoint_buffer.depth=4"),
    term(
        "speedup internal-speedup",
        "internal speedup, with an `output_buffer`",
        "switch.NAME.crossbar.clock_speedup=2",
    ),
    term("xbar st-delay", "the crossbar's stages", "switch.NAME.crossbar.cycles=1"),
    term(
        "rc route-computation routing-delay",
        "route computation",
        "switch.NAME.route_lookup.cycles=1",
    ),
    term(
        "lookahead look-ahead lookahead-routing",
        "the timing of lookahead routing",
        "switch.NAME.route_lookup.cycles=0",
    ),
    term("va vc-alloc vc-allocation", "VC allocation", "switch.NAME.vc_allocator.kind=islip"),
    term(
        "sa sw-alloc sw-allocator allocator",
        "switch allocation",
        "switch.NAME.switch_allocator.kind=islip",
    ),
    term(
        "alloc-iters",
        "an allocator's iterations",
        "switch.NAME.switch_allocator={kind='islip',iterations=2}",
    ),
    term(
        "max-size maximum-size",
        "maximum-size matching",
        "switch.NAME.switch_allocator.kind=maximum",
    ),
    term(
        "speculation",
        "speculative switch allocation",
        "switch.NAME.switch_allocator.speculative=true",
    ),
    term("rr arb-type", "round-robin arbiters", "switch.NAME.switch_allocator.arbiter=round-robin"),
    term(
        "lru lrs least-recently-served",
        "least-recently-served arbiters",
        "switch.NAME.switch_allocator.arbiter=matrix",
    ),
    term(
        "age age-based oldest",
        "age-based arbiters",
        "switch.NAME.switch_allocator.arbiter=oldest-first",
    ),
    // Flow control.
    term("wh", "wormhole flow control", "switch.NAME.switching=wormhole"),
    term(
        "vct cut-through",
        "virtual cut-through as most texts define it",
        "switch.NAME.switching=partial-cut-through",
    ),
    term("saf", "store-and-forward", "switch.NAME.switching=store-and-forward"),
    term(
        "bless hot-potato bufferless",
        "bufferless deflection",
        "switch.NAME={switching='deflection',crossbar={}}",
    ),
    term("credit-based", "credit-based flow control", "link.flow_control=credits"),
    term("xon-xoff stop-go stop-and-go", "on/off flow control", "link.flow_control=on-off"),
    term("valid-ready elastic", "a ready/valid handshake", "link.flow_control=ready-valid"),
    // Links and terminals.
    term(
        "flit-size flit-width flit-bits channel-width",
        "a flit's width in bits",
        "link.width=128",
    ),
    term("link-latency link-delay channel-latency", "a link's latency", "link.cycles=2"),
    term("credit-delay credit-latency", "a credit's further delay", "link.credit_cycles=1"),
    term(
        "ni nic network-interface",
        "the network interface, which is `[interface]`",
        "interface.link_cycles=1",
    ),
    // Topologies.
    term(
        "k n radix rows cols columns",
        "a grid's size, from which each switch takes its radix",
        "network.dims=[8,8]",
    ),
    term("k-ary-n-cube kncube", "a k-ary n-cube", "network={topology='torus',dims=[8,8]}"),
    term("fly k-ary-n-fly", "a k-ary n-fly", "network={topology='butterfly',ports=64,radix=4}"),
    term(
        "folded-clos k-ary-n-tree",
        "a folded Clos network",
        "network={topology='fat-tree',ports=64,radix=4}",
    ),
    term(
        "cmesh concentrated-mesh",
        "a concentrated mesh",
        "network={topology='mesh',dims=[4,4],concentration=4}",
    ),
    term("flatfly fbfly hyperx", "a flattened butterfly", "network.topology=flattened-butterfly"),
    term("subnets physical-networks", "several physical networks", "network.copies=2"),
    // Routing.
    term(
        "xy xyz dor e-cube ecube dim-order",
        "dimension-order routing",
        "network.routing=dimension-order",
    ),
    term(
        "algorithm routing-algorithm routing-function",
        "the routing algorithm",
        "network.routing=dimension-order",
    ),
    term("o1turn o1-turn", "O1TURN", "network.routing=xy-yx"),
    term("val vlb", "Valiant's routing", "network.routing=valiant"),
    term(
        "adaptive duato min-adapt escape-vc",
        "adaptive routing with escape VCs",
        "network.routing=minimal-adaptive",
    ),
    term("turn-model", "a turn model", "network.routing=west-first"),
    term("nca lca", "routing in a tree", "network.routing=nearest-common-ancestor"),
    term(
        "vnet vnets virtual-network virtual-networks",
        "virtual networks",
        "routing.class_channels=[[0,1],[2,3]]",
    ),
    // Traffic and measurement.
    term(
        "injection-rate inj-rate rate offered-load",
        "the injection rate, in flits per terminal per cycle",
        "traffic.load=0.2",
    ),
    term("injection-process", "the injection process", "traffic.arrivals=periodic"),
    term("poisson", "memoryless arrivals", "traffic.arrivals=bernoulli"),
    term(
        "packet-size packet-length message-size",
        "the flits of a message, which is one packet unless `interface.packet_flits` cuts it",
        "traffic.message_flits=4",
    ),
    term("ur uniform-random traffic-pattern", "uniform random traffic", "traffic.pattern=uniform"),
    term("bitcomp complement", "bit-complement traffic", "traffic.pattern=bit-complement"),
    term("bitrev bit-reversal", "bit-reversal traffic", "traffic.pattern=bit-reverse"),
    term("randperm", "a random permutation", "traffic.pattern=random-permutation"),
    term(
        "mshrs max-outstanding-requests",
        "a limit on outstanding requests",
        "traffic.outstanding=4",
    ),
    term("warmup-cycles warmup-periods", "the warm-up, in cycles", "run.warmup=2000"),
    term("sim-cycles sample-period", "the measurement window, in cycles", "run.cycles=20000"),
];
