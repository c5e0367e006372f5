//! Edge lists in DOT and GraphML.

use itertools::Itertools;

use crate::support::*;

fn network(file: &str, keys: &str) -> String {
    format!("{MESH} --set network={{topology='edge-list',file='{file}'{keys}}}")
}

/// What `inspect --dot` writes, with its edges in order.
fn drawn(netlist: &str) -> Result<String, String> {
    let scratch = Scratch::new();
    let found = flitwise(&format!("inspect {netlist} --dot {}", scratch.path("dot")));
    if found.status != 0 {
        return Err(found.stderr);
    }
    let text = scratch.read("dot").replace("}\n", "");
    let (edges, nodes): (Vec<_>, Vec<_>) = text.lines().partition(|line| line.contains(" -> "));
    Ok(nodes.into_iter().chain(edges.into_iter().sorted()).join("\n") + "\n}\n")
}

fn read(contents: &str, keys: &str) -> Result<String, String> {
    let scratch = Scratch::new();
    drawn(&network(&scratch.write("g", contents), keys))
}

fn graphml(keys: &str, direction: &str, edges: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<graphml xmlns='http://graphml.graphdrawing.org/xmlns'>{keys}\n\
         <graph edgedefault='{direction}'><node id='a'/><node id='b'/><node id='c'/>\n{edges}</graph></graphml>"
    )
}

#[test]
fn a_graph_written_any_way_is_its_edge_list() {
    let keys = "<key id='w' for='edge' attr.name='weight'/><key id='d' attr.name='Latency'/>";
    let edges = "<edge source='a' target='b'><data key='w'>0.5</data></edge>\
                 <edge source='b' target='c'><data key='d'> 3.0 </data></edge>";
    let grouped = "<graphml><graph><edge source='a' target='b'/><node id='g'><graph>\
                   <node id='a'/><node id='b'/></graph></node><node id='c'/></graph></graphml>";
    let expected = read("a b\nb c 3\n", "").unwrap();
    for text in [
        "graph { a -- b; b -- c [cycles=3] }",
        "/* a { chain */\r\nSTRICT Graph \"g\" {\r\n a:n -- \"b\" [weight=9] // x\r\n b -- a\r\n Edge [latency=\"3\"] b--c }",
        "# 1\ndigraph { rankdir=LR; node [shape=box, width=.5]; a [label=<<b>é</b>>]; {rank=same; a b}\n\
         a -> b [dir=both]; subgraph cluster_é { edge [delay=3]; b -> c -> b } }",
        "graph { {a} -- subgraph { b } subgraph x { edge [cycles=3] { b } -- { c } } }",
        &graphml(keys, "undirected", edges),
    ] {
        assert_eq!(read(text, "").as_ref(), Ok(&expected), "{text}");
    }
    let grouped =
        grouped.replace("</graph></graphml>", "<edge source='c' target='b'/></graph></graphml>");
    assert_eq!(read(&grouped, ""), read("a b\nb c\n", ""));
    assert_eq!(read("graph { 10 -- 2 -- 1 }", ""), read("10 2\n2 1\n", ""));
    assert_eq!(
        read("graph { {a b} -- {c d} }", ""),
        Ok(read("graph { a b a--c a--d b--c b--d }", "").unwrap())
    );
}

#[test]
fn directed_edges_are_one_way_unless_the_netlist_says_otherwise() {
    let edges =
        "<edge source='a' target='b'/><edge source='b' target='c'/><edge source='c' target='a'/>";
    let ring = |keys| Ok(read("a b\nb c\nc a\n", keys).unwrap());
    for text in ["digraph { a -> b -> c; a -> c [dir=back] }", &graphml("", "directed", edges)] {
        assert_eq!(read(text, ""), ring(",one_way=true"));
        assert_eq!(read(text, ",one_way=false"), ring(""));
    }
}

#[test]
fn a_network_comes_back_from_its_own_drawing() {
    let given = [
        "{topology='single',ports=3}",
        "{topology='torus',dims=[3,4],step_cycles=[2,5],concentration=[2,1]}",
        "{topology='torus',dims=[2,3],one_way=true}",
        "{topology='omega',ports=4}",
        "{topology='leaf-spine',leaves=2,spines=2,concentration=2}",
        "{topology='custom',nodes=[{name='a\"&\\',terminals=2,terminal_cycles=[3,1]},{name='t0',terminals=1}],\
         links=[{between=['a\"&\\','t0'],cycles=[2,7],count=2}]}",
    ];
    let netlists = given.map(|network| format!("{MESH} --set network={network}"));
    for netlist in netlists.into_iter().chain(["hw/topologies/custom.toml".into()]) {
        let first = drawn(&netlist).unwrap();
        let body = first.lines().skip(1).filter(|line| *line != "}").collect_vec();
        let shuffled = format!("digraph {{{}}}", body.iter().rev().join("\n"));
        for text in [&first, &shuffled] {
            assert_eq!(read(text, "").as_ref(), Ok(&first), "{netlist}");
        }
    }
}

#[test]
fn what_is_wrong_with_a_graph_is_named() {
    let deep = format!("graph {}", "{".repeat(100_000));
    let broken = |edges| graphml("", "undirected", edges);
    for (text, says) in [
        ("graph {\n a -- b\n b -- ;\n}", "g:3: the DOT here cannot be read"),
        ("graph { a -- \"b }", "the DOT here cannot be read"),
        ("graph { a -- b -- b }", "the link joins `b` to itself"),
        ("graph { a -- b; c }", "no path leads from `a` to `c`"),
        ("graph { a }", "the graph has no edges"),
        ("graph { a -- b [cycles=0] }", "a link's cycles cannot be `0`"),
        ("graph { a -- b [dir=up] }", "`dir` cannot be `up`"),
        ("graph { t1 [label=terminal1] t1 -- a }", "terminal 1 does not have one link each way"),
        (&deep, "nested more than 8 deep"),
        (&broken("<edge source='a' target='d'/>"), "g:4: no `node` has the id `d`"),
        (&broken("<edge source='a'/>"), "g:4: the `edge` has no `target`"),
        (&broken("<hyperedge/>"), "a `hyperedge` is no link"),
        (&broken("</graph><graph>"), "a second graph"),
        (&broken("<edge"), "not well formed"),
        ("<graphml><graph>", "ends inside an element"),
    ] {
        let found = read(text, "").unwrap_err();
        assert!(found.contains(says), "{says}: {found}");
    }
}
