//! Each kind of fault, with its whole message.

use itertools::Itertools;

use super::*;

/// A case is a change to the mesh and, indented below it, the message and its help. The change is an
/// edit of the text, as `old => new`, or assignments, of which the last is at fault.
const CASES: &str = r#"
# Text that is not TOML.
128 => 128\nwidth = 1
    8: invalid TOML: duplicate key | see column 1 of `width = 1`
128 => 99999999999999999999
    7: the number 99999999999999999999 is out of range | a number must fit 64 bits
128 => [[[[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]]]]
    7: tables and lists nest more than 16 deep | no key lies that deep: remove the nesting
128 => {a.b={a.b={a.b={a.b={a.b={a.b={a.b={a.b={a.b={a.b=1}}}}}}}}}}
    7: tables and lists nest more than 16 deep | no key lies that deep: remove the nesting

# A newer version comes before its unknown keys.
version = 1 => version = 2\nabacus = 1
    1: version: the netlist is of version 2, and this program reads 1 | install a newer flitwise

# Unknown keys and names.
depth => depht
    3: switch.router.input_buffer.depht: unknown key | did you mean `depth`?
[link] => [links]
    6: links: unknown key | did you mean `link`?
run.colour=red
    run.colour: unknown key
    | expected one of `warmup`, `cycles`, `seed`, `warmup_settle`, `settle`, `latency_limit`
network.topology=tours
    network.topology: unknown topology `tours` | did you mean `torus`?
network.switch=ruoter
    network.switch: unknown switch design `ruoter` | did you mean `router`?
traffic.pattern=neighbour
    traffic.pattern: unknown pattern `neighbour` | did you mean `neighbor`?
first" => first", arbiter = "matrix\u001b!"
    4: switch.router.switch_allocator.arbiter: unknown arbiter `matrix\u{1b}!`
    | did you mean `matrix`?

# Values of the wrong type or range.
128 => '8'
    7: link.width: cannot be the text "8" | give a whole number from 1 to 65536, without quotes
[4, 4] => [4,\n0]
    11: network.dims.1: cannot be 0 | give a whole number from 1 to 16777216
crossbar = {} => crossbar = [1]
    5: switch.router.crossbar: cannot be a list | give a table, as in `{ key = value }`
network.dims=8x8
    network.dims: cannot be the text "8x8" | give a list, as in `[a, b]`
traffic.load=30
    traffic.load: is more than a terminal's links can take
    | give a number from 0 to 1, or "saturating"
traffic.exclude_self=1
    traffic.exclude_self: cannot be 1 | give `true` or `false`

# Missing keys and components.
width = 128 =>
    6: link.width: is missing | add `width`, which has no default
dims = [4, 4] =>
    8: network.dims: is missing | add it, as in `dims = [8, 8]`
topology = "mesh" =>
    8: network.topology: is missing | expected one of `single`, `mesh`, `torus`, `ring`,
    `hypercube`, `generalized-hypercube`, `flattened-butterfly`, `dragonfly`, `chordal-ring`,
    `pruned-torus`, `manhattan-street`, `cube-connected-cycles`, `twisted-cube`, `star-graph`,
    `macro-star`, `binary-tree`, `pyramid`, `mesh-of-trees`, `omega`, `butterfly`,
    `multistage-cube`, `extra-stage-cube`, `benes`, `clos`, `fat-tree`, `leaf-spine`, `custom`, `edge-list`
version = 1 => switch.other.file = 'hw/switches/three-stage.toml'
    8: network.switch: is missing, and there are several designs
    | name one, as in `switch = "other"`
crossbar = {} =>
    2: switch.router.crossbar: is missing, and a switch needs one or a `bus`
    | add `crossbar = { cycles = 1 }`
depth = 4 => depth = 4, virtual_channels = 2
    2: switch.router.vc_allocator: is missing, and 2 virtual channels need one
    | add `vc_allocator = { kind = "separable-input-first" }`
switch."not.used"={}
    switch."not.used".input_buffer: is missing, and a switch with buffers needs one or an
    `input_latch` | add `input_buffer = { depth = 4 }`

# Malformed assignments.
link.width
    there is no `=` | write a dotted key, `=` and a value, as in `traffic.load=0.2`
link.width=
    there is no value | write a dotted key, `=` and a value, as in `traffic.load=0.2`
network.dims[0]=2
    the key is malformed | write a dotted key, `=` and a value, as in `traffic.load=0.2`
network.dims.2=2
    network.dims.2: no such item in a list of 2 | number the item from 0, or set the whole list
link.width.bits=2
    link.width: is one value, with no keys inside it | end the key here
network.dims=[8,8
    invalid TOML: unclosed array, expected `]` | see column 5 of `[8,8`

# Keys and routings that do not fit the topology.
network.ports=8
    network.ports: topology `mesh` takes `dims`, not `ports`
    | remove the key, or replace the whole table with `--set 'network={...}'`
PAIR network.routing=dimension-order
    network.routing: `dimension-order` needs a mesh, a torus or a generalized hypercube
    | remove the key, for a routing that suits the topology
mesh => torus
    3: switch.router.input_buffer.virtual_channels: `dimension-order` needs 2 virtual channels to
    be free of deadlock in this network
    | set `network.routing = "table"`, or give the design 2 or more and a `vc_allocator`
switch.router={file='hw/switches/three-stage.toml'} network={topology='pruned-torus',dims=[4,4,4]} routing.ties=random
    routing.ties: cannot be combined with a pruned torus | remove one of the two
network.dims=[1] routing.table.file=3
    routing.table.file: cannot be 3 | give text in quotes

# Networks past a limit.
network.dims=[100000,100000]
    network.dims: makes more than 16777216 switches | use a smaller network
network.dims=[65536,65536,65536,65536]
    network.dims: makes more than 16777216 switches | use a smaller network
network.dims=[]
    network.dims: has 0 dimensions | give 1 to 24 sizes, as in `[8, 8]`
network.dims=[200,200] network.routing=shortest-path
    network.routing: its table would take 1600000000 entries, and the limit is 268435456
    | use a smaller network, or a routing that needs no table

# Custom nodes and links.
PAIR network.nodes.1.name=a
    network.nodes.1.name: `a` is already the name of node 0 | give each node its own name
PAIR network.nodes.1.name=''
    network.nodes.1.name: the name is empty | use 1 to 128 printable characters
PAIR network.nodes=[{name='a'},{name='b'}]
    network.nodes: the network has no terminals | give a node `terminals = 1`
PAIR network.links.0.between.1=bb
    network.links.0.between.1: unknown node `bb` | did you mean `b`?
PAIR network.links.0={from='a',to='a'}
    network.links.0: joins `a` to itself | name two different nodes
PAIR network.links.0={between=['a','b','a']}
    network.links.0: a link needs exactly two ends
    | give `between = ["a", "b"]` for both ways, or `from` and `to` for one
PAIR network.nodes.1={name='b',terminals=1024}
    network.nodes.1: `b` has 1025 inputs, and the limit is 1024 | give it fewer terminals or links
PAIR network.links.0={from='a',to='b'} network.nodes.1={name='b'}
    network.nodes.1: `b` has no outputs | add a link from it, or remove it
PAIR network.links.0={from='b',to='a'} network.nodes.1={name='b'}
    network.nodes.1: `b` has no inputs | add a link to it, or remove it

# Traffic that does not fit.
network.dims=[8] traffic.pattern=transpose
    traffic.pattern: `transpose` needs a square number of terminals, and there are 8
    | change the pattern or the network's size
network.dims=[9] traffic.pattern=shuffle
    traffic.pattern: `shuffle` needs a power-of-two number of terminals, and there are 9
    | change the pattern or the network's size
network.dims=[1] traffic.exclude_self=true
    traffic.exclude_self: leaves the only terminal nowhere to send | remove the key, or add terminals
traffic.hot_fraction=0.1
    traffic.hot_fraction: means nothing to pattern `uniform` | remove the key, or change `pattern`
traffic.pattern=hot-spot traffic.hot_terminals=[0,16]
    traffic.hot_terminals.1: there is no terminal 16 | the terminals are 0 to 15
traffic.pattern=hot-spot traffic.hot_terminals=[]
    traffic.hot_terminals: pattern `hot-spot` needs a value here
    | give one, as in `hot_terminals = [0]`
message_flits = 4 =>
    11: traffic: the messages have no size | give either `message_flits` or `message_bytes`
load => message_bytes = 8\nload
    12: traffic.message_bytes: the messages have two sizes
    | give either `message_flits` or `message_bytes`
traffic.message_flits=16777217
    traffic.message_flits: makes more than 268435456 bytes | give at most 16777216 flits of 128 bits
"#;

fn refusal(text: &str, sets: &[&str]) -> String {
    check(Netlist::parse(text), sets).expect_err(text).to_string().replace("\n  help:", " |")
}

#[test]
fn each_case_has_its_message() {
    let mut lines = CASES.lines().filter(|it| !it.is_empty() && !it.starts_with('#')).peekable();
    while let Some(change) = lines.next() {
        let message = lines.peeking_take_while(|it| it.starts_with(' ')).map(str::trim).join(" ");
        if let Some((old, new)) = change.split_once(" =>") {
            let text = MESH.replace(old, &new.trim().replace("\\n", "\n"));
            assert_eq!(refusal(&text, &[]), format!("netlist:{message}"));
        } else {
            let sets =
                change.split(' ').map(|it| if it == "PAIR" { PAIR } else { it }).collect_vec();
            assert_eq!(refusal(MESH, &sets), format!("--set {}: {message}", sets[sets.len() - 1]));
        }
    }
    assert_eq!(
        refusal("", &[]),
        "netlist: switch: is missing | add `switch`, which has no default"
    );
}

#[test]
fn a_wrong_value_is_quoted() {
    let numbers = ["0", "-8", "8.5", "true"].map(|it| (it, it));
    let others = [("nan", "NaN"), ("'wide'", "the text \"wide\""), ("[8]", "a list")];
    for (written, found) in numbers.into_iter().chain(others) {
        let expected =
            format!("link.width: cannot be {found} | give a whole number from 1 to 65536");
        assert_eq!(refusal(&MESH.replace("128", written), &[]), format!("netlist:7: {expected}"));
    }
}

#[test]
fn nesting_without_end_overflows_no_stack() {
    assert!(Netlist::parse(&format!("a = {}", "{a.b=".repeat(100_000))).is_err());
}

/// 65,536 matrix arbiters, each of which keeps 8 bytes for each of 65,536 requesters: 32 GiB.
#[test]
fn a_model_too_large_for_memory_is_sized() {
    let huge = [
        "switch.router.input_buffer.virtual_channels=64",
        "switch.router.vc_allocator={kind='separable-input-first',arbiter='matrix'}",
        "network={topology='single',ports=1024}",
    ];
    let error = refusal(MESH, &huge);
    let remedy = "use fewer switches, ports or virtual channels, or round-robin arbiters";
    let need = |size| format!("network.ports: the model would take about {size} GiB");
    let says = |size| format!("{}, and the limit is 16 | {remedy}", need(size));
    assert!((32..35).any(|size| error.ends_with(&says(size))), "{error}");
}
