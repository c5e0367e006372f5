use super::*;

/// Each link as `from to cycles`, with the cycles back after a slash.
fn links(text: &str, one_way: bool) -> String {
    let wiring = read(Path::new("f"), text, one_way.then_some(true))
        .unwrap_or_else(|error| panic!("{text}{error}"));
    let cycles = |own: Overrides| own.cycles.map_or("-".into(), |cycles| cycles.to_string());
    let name = |switch: SwitchId| &wiring.nodes[switch as usize].name;
    let link = |wire: &Wire| {
        let back = wire.back.map_or(String::new(), |back| format!("/{}", cycles(back)));
        format!("{} {} {}{back}", name(wire.from), name(wire.to), cycles(wire.there))
    };
    wiring.wires.iter().map(link).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_list_saved_any_way_is_the_same() {
    for text in [
        "a b\nb c 3\n",
        "# a chain\r\n\r\na,b,\r\nb, c, 3.0 # slow\r\n,,\r\n",
        "a\t\tb\rb\tc\t3",
        "a\tb\n  b   c 3\n",
        "% both ways\na;b\nb;c;3\nb;a\nc;b;3\n",
        "Links from chip to chip\n\nSource Target Weight\na b\nb c 3\n",
        "sep=;\n\"id\";\"Cycles\";\"To\";\"From\"\n0;;\"b\";\"a\"\n1;3;\"c\";\"b\"\n",
        "from,to,cycles,note\na,b,,\"short, wide\"\nfrom,to,cycles,note\nb,c,3,\n",
        "a b {}\nb c {'colour': 'red', 'weight': 3}\n",
    ] {
        assert_eq!(links(text, false), "a b -/-, b c 3/3", "{text}");
    }
}

#[test]
fn a_reversed_row_is_the_way_back_and_a_repeated_one_is_another_link() {
    assert_eq!(links("a b 2\na b 4\nb a 7\n", false), "a b 2/7, a b 4/4");
    assert_eq!(links("a b 2\nb c\nc a\nb a 7\n", true), "a b 2/7, b c -, c a -");
}

#[test]
fn numbered_switches_keep_their_order() {
    let wiring = read(Path::new("f"), "10 2\n2.0 1.0e+00\n", None).unwrap();
    let names: Vec<_> = wiring.nodes.iter().map(|node| node.name.as_str()).collect();
    assert_eq!(names, ["s1", "s2", "s10"]);
}

#[test]
fn a_first_line_of_counts_is_no_link() {
    let list = "1 2\n2 3\n3 4\n4 1\n1 3\n";
    for counts in ["4 5", "5 4", "4", "5", "%%MatrixMarket matrix coordinate\n4 4 5", "4,5,"] {
        assert_eq!(links(&format!("{counts}\n{list}"), false), links(list, false), "{counts}");
    }
    assert_eq!(links("3 3\na b\nb c\nc a\n", true), "a b -, b c -, c a -");
    for link in ["2 4", "5 1", "from to\n4 5"] {
        assert_eq!(links(&format!("{link}\n{list}"), false).split(", ").count(), 6, "{link}");
    }
}

#[test]
fn a_doubtful_line_is_named() {
    for (text, message) in [
        ("# nothing\n", "f: the file lists no links"),
        ("a b\nb\n", "f:2: the line does not name two switches with blanks between"),
        ("a,b\n#N/A,b\n", "f:2: the line does not name two switches with `,` between"),
        ("a b\n\nb b\n", "f:3: the link joins `b` to itself"),
        ("a -> b\n", "f:1: a link's cycles cannot be `b`"),
        ("a b 0\n", "f:1: a link's cycles cannot be `0`"),
        ("a b 2.000\n", "f:1: a link's cycles cannot be `2.000`"),
        ("a b 1 2\n", "f:1: `2` is beyond the 3 columns"),
        ("a,\"b\nb,c\n", "f:1: a quote is never closed"),
        ("hub a\nHub b\n", "f:2: `Hub` and `hub` may be one switch or two"),
        ("a hub\nb hub.\n", "f:2: `hub.` and `hub` may be one switch or two"),
        ("left,right\n0,1\n", "f:2: no path leads from `left` to `0`"),
        ("from,to,cycels\na,b,2\n", "f:1: the column `cycels` would be ignored"),
        ("from,to,delay_ns\na,b,2\n", "f:1: the column `delay_ns` would be ignored"),
        ("3 2\n2 1\n1 0\n", "f:1: this line may be a link, or count the switches and the links"),
        ("3 9\n0 1\n1 2\n", "f:1: this line may be a link, or count the switches and the links"),
        ("a b\nsrc dst\nb src\n", "f:1: this line above the header may be a title or a link"),
    ] {
        let error = read(Path::new("f"), text, None).err().expect(message).to_string();
        assert_eq!(error.lines().next(), Some(message));
    }
}
