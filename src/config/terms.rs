//! The field's words for what a netlist calls something else. They are remedies, not aliases.

use itertools::Itertools;

/// What to write in place of a key or a value, which is in lower case with `-` for `_`.
pub fn remedy(word: &str) -> Option<String> {
    let (_, meaning, assignment) = terms().find(|term| term.0.split(' ').any(|it| it == word))?;
    Some(format!("for {meaning}, write `{assignment}`"))
}

/// Some words, their one meaning, and the netlist's equivalent as `--set` takes it. `NAME` stands
/// for a design's name.
pub fn terms() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let rows = TERMS.lines().filter(|row| row.contains('|'));
    rows.map(|row| row.split(" | ").collect_tuple().expect("three columns"))
}

const TERMS: &str = "
Switches:
router routers | a router's keys, which are in `[switch.NAME]` | switch.NAME.crossbar.cycles=1
vc vcs num-vc num-vcs n-vcs vc-count lanes virtual-channels | virtual channels \
    | switch.NAME.input_buffer.virtual_channels=4
voq voqs virtual-output-queues virtual-output-queuing virtual-output-queueing \
    | virtual output queues | switch.NAME.input_buffer.queues=per-output
buffer-size buffer-depth buf-size vc-buf-size vc-depth fifo-depth queue-depth \
    | a buffer's `depth` in flits | switch.NAME.input_buffer.depth=8
damq | slots that VCs share | switch.NAME.input_buffer.shared=8
oq output-queuing output-queueing | output queuing, with an `output_buffer` \
    | switch.NAME.crossbar.output_speedup=full
cicq buffered-crossbar | a buffered crossbar | switch.NAME.crosspoint_buffer.depth=4
speedup internal-speedup | internal speedup, with an `output_buffer` \
    | switch.NAME.crossbar.clock_speedup=2
xbar st-delay | the crossbar's stages | switch.NAME.crossbar.cycles=1
rc route-computation routing-delay | route computation | switch.NAME.route_lookup.cycles=1
lookahead look-ahead lookahead-routing | lookahead routing \
    | switch.NAME.route_lookup.lookahead=true
va vc-alloc vc-allocation | VC allocation | switch.NAME.vc_allocator.kind=islip
sa sw-alloc sw-allocator allocator | switch allocation | switch.NAME.switch_allocator.kind=islip
alloc-iters | an allocator's iterations | switch.NAME.switch_allocator={kind='islip',iterations=2}
max-size maximum-size | maximum-size matching | switch.NAME.switch_allocator.kind=maximum
speculation | speculative switch allocation | switch.NAME.switch_allocator.speculative=true
rr arb-type | round-robin arbiters | switch.NAME.switch_allocator.arbiter=round-robin
lru lrs least-recently-served | least-recently-served arbiters \
    | switch.NAME.switch_allocator.arbiter=matrix
age age-based oldest | age-based arbiters | switch.NAME.switch_allocator.arbiter=oldest-first

Flow control:
wh | wormhole flow control | switch.NAME.switching=wormhole
vct cut-through | virtual cut-through as most texts define it \
    | switch.NAME.switching=partial-cut-through
saf | store-and-forward | switch.NAME.switching=store-and-forward
bless hot-potato bufferless | bufferless deflection \
    | switch.NAME={switching='deflection',crossbar={}}
credit-based | credit-based flow control | link.flow_control=credits
xon-xoff stop-go stop-and-go | on/off flow control | link.flow_control=on-off
pfc lossless | priority flow control \
    | switch.NAME={shared_buffer={flits=1024,when_full='pause'}}
drr dwrr | deficit round robin \
    | switch.NAME={shared_buffer={flits=1024},scheduler={kind='deficit-round-robin'}}
eb elastic-buffer | elastic-buffer flow control | link.flow_control=elastic
valid-ready | a ready/valid handshake | link.flow_control=ready-valid

Links and terminals:
flit-size flit-width flit-bits channel-width | a flit's width in bits | link.width=128
link-latency link-delay channel-latency | a link's latency | link.cycles=2
credit-delay credit-latency | a credit's further delay | link.credit_cycles=1
ni nic network-interface | the network interface, which is `[interface]` | interface.link_cycles=1

Topologies:
k n radix rows cols columns | a grid's size, from which each switch takes its radix \
    | network.dims=[8,8]
k-ary-n-cube kncube | a k-ary n-cube | network={topology='torus',dims=[8,8]}
fly k-ary-n-fly | a k-ary n-fly | network={topology='butterfly',ports=64,radix=4}
folded-clos k-ary-n-tree | a folded Clos network | network={topology='fat-tree',ports=64,radix=4}
spine-leaf leafspine | a leaf-spine network \
    | network={topology='leaf-spine',leaves=8,spines=4,concentration=8}
cmesh concentrated-mesh | a concentrated mesh | network={topology='mesh',dims=[4,4],concentration=4}
flatfly fbfly hyperx | a flattened butterfly | network.topology=flattened-butterfly
subnets physical-networks | several physical networks | network.copies=2

Routing:
xy xyz dor e-cube ecube dim-order | dimension-order routing | network.routing=dimension-order
algorithm routing-algorithm routing-function | the routing algorithm \
    | network.routing=dimension-order
o1turn o1-turn | O1TURN | network.routing=xy-yx
val vlb | Valiant's routing | network.routing=valiant
adaptive duato min-adapt escape-vc | adaptive routing with escape VCs \
    | network.routing=minimal-adaptive
turn-model | a turn model | network.routing=west-first
nca lca | routing in a tree | network.routing=nearest-common-ancestor
vnet vnets virtual-network virtual-networks | virtual networks \
    | routing.class_channels=[[0,1],[2,3]]

Traffic and measurement:
injection-rate inj-rate rate offered-load | the injection rate, in flits per terminal per cycle \
    | traffic.load=0.2
injection-process | the injection process | traffic.arrivals=periodic
poisson | memoryless arrivals | traffic.arrivals=bernoulli
packet-size packet-length message-size \
    | the flits of a message, which is one packet unless `interface.packet_flits` cuts it \
    | traffic.message_flits=4
ur uniform-random traffic-pattern | uniform random traffic | traffic.pattern=uniform
bitcomp complement | bit-complement traffic | traffic.pattern=bit-complement
bitrev bit-reversal | bit-reversal traffic | traffic.pattern=bit-reverse
adversarial worst-case bad-dragon | a dragonfly's worst case | traffic.pattern=dragonfly-adversarial
many-to-one n-to-1 | synchronised bursts to one terminal | traffic.pattern=incast
randperm | a random permutation | traffic.pattern=random-permutation
mshrs max-outstanding-requests | a limit on outstanding requests | traffic.outstanding=4
warmup-cycles warmup-periods | the warm-up, in cycles | run.warmup=2000
sim-cycles sample-period | the measurement window, in cycles | run.cycles=20000
";
