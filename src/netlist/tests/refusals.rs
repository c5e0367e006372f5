//! Each kind of fault, with its whole message.

use super::*;

#[track_caller]
fn refused(text: &str, sets: &[&str], message: &str, help: &str) {
    let error = check(Netlist::parse(text), sets).expect_err(message);
    assert_eq!(error.to_string(), format!("{message}\n  help: {help}"));
}

/// The fault is in the mesh's text, once `old` has become `new`.
#[track_caller]
fn edited(old: &str, new: &str, message: &str, help: &str) {
    refused(&MESH.replace(old, new), &[], &format!("netlist:{message}"), help);
}

/// The fault is in the last of these assignments.
#[track_caller]
fn set(sets: &[&str], message: &str, help: &str) {
    refused(MESH, sets, &format!("--set {}: {message}", sets[sets.len() - 1]), help);
}

#[test]
fn text_that_is_not_toml() {
    edited(
        "128",
        "128\nwidth = 1",
        "8: invalid TOML: duplicate key",
        "see column 1 of `width = 1`",
    );
    edited(
        "128",
        "99999999999999999999",
        "7: the number 99999999999999999999 is out of range",
        "a number must fit 64 bits",
    );
    for (open, close) in [("[", "]"), ("{a.b=", "}")] {
        let nested = format!("{}1{}", open.repeat(20), close.repeat(20));
        edited(
            "128",
            &nested,
            "7: tables and lists nest more than 16 deep",
            "no key lies that deep: remove the nesting",
        );
        assert!(Netlist::parse(&format!("a = {}", open.repeat(100_000))).is_err());
    }
}

#[test]
fn a_newer_version_comes_before_its_unknown_keys() {
    edited(
        "version = 1",
        "version = 2\nabacus = 1",
        "1: version: the netlist is of version 2, and this program reads 1",
        "install a newer flitwise",
    );
}

#[test]
fn unknown_keys_and_names() {
    edited(
        "depth",
        "depht",
        "3: switch.router.input_buffer.depht: unknown key",
        "did you mean `depth`?",
    );
    edited("[link]", "[links]", "6: links: unknown key", "did you mean `link`?");
    set(
        &["run.colour=red"],
        "run.colour: unknown key",
        "expected one of `warmup`, `cycles`, `seed`, `warmup_settle`, `settle`, `latency_limit`",
    );
    set(
        &["network.topology=tours"],
        "network.topology: unknown topology `tours`",
        "did you mean `torus`?",
    );
    set(
        &["network.switch=ruoter"],
        "network.switch: unknown switch design `ruoter`",
        "did you mean `router`?",
    );
    set(
        &["traffic.pattern=neighbour"],
        "traffic.pattern: unknown pattern `neighbour`",
        "did you mean `neighbor`?",
    );
    edited(
        "first\"",
        "first\", arbiter = \"matrix\\u001b!\"",
        "4: switch.router.switch_allocator.arbiter: unknown arbiter `matrix\\u{1b}!`",
        "did you mean `matrix`?",
    );
}

#[test]
fn values_of_the_wrong_type_or_range() {
    let width = "give a whole number from 1 to 65536";
    for (written, found) in [
        ("0", "0"),
        ("-8", "-8"),
        ("8.5", "8.5"),
        ("nan", "NaN"),
        ("true", "true"),
        ("'wide'", "the text \"wide\""),
        ("[8]", "a list"),
    ] {
        edited("128", written, &format!("7: link.width: cannot be {found}"), width);
    }
    edited(
        "128",
        "'8'",
        "7: link.width: cannot be the text \"8\"",
        &format!("{width}, without quotes"),
    );
    edited(
        "[4, 4]",
        "[4,\n0]",
        "11: network.dims.1: cannot be 0",
        "give a whole number from 1 to 16777216",
    );
    edited(
        "crossbar = {}",
        "crossbar = [1]",
        "5: switch.router.crossbar: cannot be a list",
        "give a table, as in `{ key = value }`",
    );
    set(
        &["network.dims=8x8"],
        "network.dims: cannot be the text \"8x8\"",
        "give a list, as in `[a, b]`",
    );
    set(
        &["traffic.load=30"],
        "traffic.load: is more than a terminal's links can take",
        "give a number from 0 to 1, or \"saturating\"",
    );
    set(&["traffic.exclude_self=1"], "traffic.exclude_self: cannot be 1", "give `true` or `false`");
}

#[test]
fn missing_keys() {
    edited("width = 128", "", "6: link.width: is missing", "add `width`, which has no default");
    refused("", &[], "netlist: switch: is missing", "add `switch`, which has no default");
    edited("dims = [4, 4]", "", "8: network.dims: is missing", "add it, as in `dims = [8, 8]`");
    edited(
        "topology = \"mesh\"",
        "",
        "8: network.topology: is missing",
        "expected one of `single`, `mesh`, `torus`, `ring`, `hypercube`, `generalized-hypercube`, \
         `flattened-butterfly`, `dragonfly`, `chordal-ring`, `pruned-torus`, `manhattan-street`, \
         `cube-connected-cycles`, `twisted-cube`, `star-graph`, `macro-star`, `binary-tree`, \
         `pyramid`, `mesh-of-trees`, `omega`, `butterfly`, `multistage-cube`, `extra-stage-cube`, \
         `benes`, `clos`, `fat-tree`, `custom`, `edge-list`",
    );
    let second = "switch.other.file=hw/switches/three-stage.toml";
    refused(
        MESH,
        &[second],
        "netlist:8: network.switch: is missing, and there are several designs",
        "name one, as in `switch = \"other\"`",
    );
}

#[test]
fn a_switch_that_lacks_a_component() {
    edited(
        "crossbar = {}",
        "",
        "2: switch.router.crossbar: is missing, and a switch needs one or a `bus`",
        "add `crossbar = { cycles = 1 }`",
    );
    edited(
        "depth = 4",
        "depth = 4, virtual_channels = 2",
        "2: switch.router.vc_allocator: is missing, and 2 virtual channels need one",
        "add `vc_allocator = { kind = \"separable-input-first\" }`",
    );
    set(
        &["switch.\"not.used\"={}"],
        "switch.\"not.used\".input_buffer: is missing, and a switch with buffers needs one or an `input_latch`",
        "add `input_buffer = { depth = 4 }`",
    );
}

#[test]
fn malformed_assignments() {
    let form = "write a dotted key, `=` and a value, as in `traffic.load=0.2`";
    set(&["link.width"], "there is no `=`", form);
    set(&["link.width="], "there is no value", form);
    set(&["network.dims[0]=2"], "the key is malformed", form);
    set(
        &["network.dims.2=2"],
        "network.dims.2: no such item in a list of 2",
        "number the item from 0, or set the whole list",
    );
    set(
        &["link.width.bits=2"],
        "link.width: is one value, with no keys inside it",
        "end the key here",
    );
    set(
        &["network.dims=[8,8"],
        "invalid TOML: unclosed array, expected `]`",
        "see column 5 of `[8,8`",
    );
}

#[test]
fn keys_and_routings_that_do_not_fit_the_topology() {
    set(
        &["network.ports=8"],
        "network.ports: topology `mesh` takes `dims`, not `ports`",
        "remove the key, or replace the whole table with `--set 'network={...}'`",
    );
    set(
        &[PAIR, "network.routing=dimension-order"],
        "network.routing: `dimension-order` needs a mesh, a torus or a generalized hypercube",
        "remove the key, for a routing that suits the topology",
    );
    edited(
        "mesh",
        "torus",
        "3: switch.router.input_buffer.virtual_channels: `dimension-order` needs 2 virtual channels to be free of deadlock in this network",
        "set `network.routing = \"table\"`, or give the design 2 or more and a `vc_allocator`",
    );
}

#[test]
fn routing_options_that_would_have_no_effect() {
    set(
        &[
            "switch.router={file='hw/switches/three-stage.toml'}",
            "network={topology='pruned-torus',dims=[4,4,4]}",
            "routing.ties=random",
        ],
        "routing.ties: cannot be combined with a pruned torus",
        "remove one of the two",
    );
    set(
        &["network.dims=[1]", "routing.table.file=3"],
        "routing.table.file: cannot be 3",
        "give text in quotes",
    );
}

#[test]
fn networks_past_a_limit() {
    for dims in ["network.dims=[100000,100000]", "network.dims=[65536,65536,65536,65536]"] {
        set(&[dims], "network.dims: makes more than 16777216 switches", "use a smaller network");
    }
    set(
        &["network.dims=[]"],
        "network.dims: has 0 dimensions",
        "give 1 to 24 sizes, as in `[8, 8]`",
    );
    set(
        &["network.dims=[200,200]", "network.routing=shortest-path"],
        "network.routing: its table would take 1600000000 entries, and the limit is 268435456",
        "use a smaller network, or a routing that needs no table",
    );
    // 65,536 matrix arbiters, each of which keeps 8 bytes for each of 65,536 requesters: 32 GiB.
    let huge = [
        "switch.router.input_buffer.virtual_channels=64",
        "switch.router.vc_allocator={kind='separable-input-first',arbiter='matrix'}",
        "network={topology='single',ports=1024}",
    ];
    let error = check(Netlist::parse(MESH), &huge).unwrap_err().to_string();
    let (_, needed) = error.split_once("network.ports: the model would take about ").unwrap();
    let (gibibytes, rest) = needed.split_once(' ').unwrap();
    assert!((32..35).contains(&gibibytes.parse::<u32>().unwrap()), "{error}");
    assert_eq!(
        rest,
        "GiB, and the limit is 16\n  help: use fewer switches, ports or virtual channels, or round-robin arbiters"
    );
}

#[test]
fn custom_nodes_and_links() {
    let pair = |assignment, message, help| set(&[PAIR, assignment], message, help);
    pair(
        "network.nodes.1.name=a",
        "network.nodes.1.name: `a` is already the name of node 0",
        "give each node its own name",
    );
    pair(
        "network.nodes.1.name=''",
        "network.nodes.1.name: the name is empty",
        "use 1 to 128 printable characters",
    );
    pair(
        "network.nodes=[{name='a'},{name='b'}]",
        "network.nodes: the network has no terminals",
        "give a node `terminals = 1`",
    );
    pair(
        "network.links.0.between.1=bb",
        "network.links.0.between.1: unknown node `bb`",
        "did you mean `b`?",
    );
    pair(
        "network.links.0={from='a',to='a'}",
        "network.links.0: joins `a` to itself",
        "name two different nodes",
    );
    pair(
        "network.links.0={between=['a','b','a']}",
        "network.links.0: a link needs exactly two ends",
        "give `between = [\"a\", \"b\"]` for both ways, or `from` and `to` for one",
    );
    pair(
        "network.nodes.1={name='b',terminals=1024}",
        "network.nodes.1: `b` has 1025 inputs, and the limit is 1024",
        "give it fewer terminals or links",
    );
}

#[test]
fn custom_switches_that_are_cut_off() {
    let cut = |link, node, message: &str, help| {
        let link = format!("network.links.0={link}");
        set(&[PAIR, &link, node], &format!("network.nodes.1: {message}"), help);
    };
    let (there, back) = ("{from='a',to='b'}", "{from='b',to='a'}");
    let (bare, used) = ("network.nodes.1={name='b'}", "network.nodes.1={name='b',terminals=1}");
    let join = "add a link: every switch must reach every other";
    cut(there, bare, "`b` has no outputs", "add a link from it, or remove it");
    cut(back, bare, "`b` has no inputs", "add a link to it, or remove it");
    cut(there, used, "no path leads from `b` to `a`", join);
    cut(back, used, "no path leads from `a` to `b`", join);
}

#[test]
fn traffic_that_does_not_fit() {
    let resize = "change the pattern or the network's size";
    set(
        &["network.dims=[8]", "traffic.pattern=transpose"],
        "traffic.pattern: `transpose` needs a square number of terminals, and there are 8",
        resize,
    );
    set(
        &["network.dims=[9]", "traffic.pattern=shuffle"],
        "traffic.pattern: `shuffle` needs a power-of-two number of terminals, and there are 9",
        resize,
    );
    set(
        &["network.dims=[1]", "traffic.exclude_self=true"],
        "traffic.exclude_self: leaves the only terminal nowhere to send",
        "remove the key, or add terminals",
    );
    set(
        &["traffic.hot_fraction=0.1"],
        "traffic.hot_fraction: means nothing to pattern `uniform`",
        "remove the key, or change `pattern`",
    );
    let hot = "traffic.pattern=hot-spot";
    set(
        &[hot, "traffic.hot_terminals=[0,16]"],
        "traffic.hot_terminals.1: there is no terminal 16",
        "the terminals are 0 to 15",
    );
    set(
        &[hot, "traffic.hot_terminals=[]"],
        "traffic.hot_terminals: pattern `hot-spot` needs a value here",
        "give one, as in `hot_terminals = [0]`",
    );
}

#[test]
fn messages_without_one_size_within_the_limit() {
    let either = "give either `message_flits` or `message_bytes`";
    edited("message_flits = 4", "", "11: traffic: the messages have no size", either);
    edited(
        "load",
        "message_bytes = 8\nload",
        "12: traffic.message_bytes: the messages have two sizes",
        either,
    );
    set(
        &["traffic.message_flits=16777217"],
        "traffic.message_flits: makes more than 268435456 bytes",
        "give at most 16777216 flits of 128 bits",
    );
}
