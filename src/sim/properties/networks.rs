//! The `[network]` of a random netlist: a small one of any topology, and its routing.

use super::netlists::Draft;

type Topology = fn(&mut Draft) -> String;
/// Its name, and the networks to try it on.
pub type Routing = (&'static str, &'static [Topology]);

const GRIDS: &[Topology] = &[Draft::grid];
const DIRECT: &[Topology] = &[Draft::grid, Draft::direct, Draft::direct, Draft::tangle];
const ANY: &[Topology] = &[
    Draft::single,
    Draft::grid,
    Draft::direct,
    Draft::direct,
    Draft::indirect,
    Draft::tree,
    Draft::tangle,
];

/// Each topology's own comes as its default.
pub const ROUTINGS: &[Routing] = &[
    ("xy-yx", GRIDS),
    ("adaptive-xy-yx", GRIDS),
    ("west-first", GRIDS),
    ("north-last", GRIDS),
    ("odd-even", GRIDS),
    ("negative-first", GRIDS),
    ("minimal-adaptive", GRIDS),
    ("minimal-adaptive", ANY),
    ("valiant", DIRECT),
    ("romm", &[Draft::grid, Draft::indirect]),
    ("ugal", DIRECT),
    ("fastest-path", &[Draft::tree, Draft::indirect]),
    ("up-down", ANY),
    ("table", ANY),
    ("table", &[Draft::chain_with_its_table]),
    ("shortest-path", &[Draft::tree, Draft::indirect]),
];

impl Draft {
    pub(super) fn network(&mut self, routing: Option<Routing>) -> String {
        let (name, topologies) = routing.unzip();
        let name = name.map_or(String::new(), |name| format!("routing = '{name}'\n"));
        name + &self.pick(topologies.unwrap_or(ANY))(self)
    }

    pub(super) fn single(&mut self) -> String {
        format!("topology = 'single'\nports = {}", self.pick(&[2, 3, 4, 5, 8, 66]))
    }

    fn grid(&mut self) -> String {
        let dims = [2 + self.below(4), 1 + self.below(3), self.pick(&[1, 1, 2])];
        let dims = &dims[..2 + self.below(2) as usize];
        let topology = self.pick(&["mesh", "torus"]);
        let option = self.pick(&["", "", "concentration = 2", "step_cycles = 2"]);
        format!("topology = '{topology}'\ndims = {dims:?}\n{option}")
    }

    fn direct(&mut self) -> String {
        let (topology, size) = self.pick(&[
            ("mesh", "dims = [4, 4]\nexpress = true"),
            ("ring", "nodes = 7"),
            ("hypercube", "order = 3"),
            ("generalized-hypercube", "dims = [3, 4]"),
            ("flattened-butterfly", "dims = [4, 2]\nstep_cycles = 1"),
            ("dragonfly", "group_size = 3\nglobal_links = 1\nglobal_cycles = 4"),
            ("dragonfly", "group_size = 2\nglobal_links = 2\ngroups = 3"),
            ("chordal-ring", "nodes = 11\nchords = 3"),
            ("pruned-torus", "dims = [3, 2, 2]"),
            ("manhattan-street", "dims = [4, 4]"),
            ("cube-connected-cycles", "order = 3"),
            ("twisted-cube", "order = 3"),
            ("star-graph", "order = 3"),
            ("macro-star", "blocks = 2\nblock_size = 1"),
            ("binary-tree", "levels = 3"),
            ("pyramid", "levels = 2"),
            ("mesh-of-trees", "side = 2"),
        ]);
        format!("topology = '{topology}'\n{size}\nconcentration = {}", self.pick(&[1, 1, 2]))
    }

    fn indirect(&mut self) -> String {
        let (topology, option) = self.pick(&[
            ("omega", ""),
            ("butterfly", ""),
            ("multistage-cube", ""),
            ("extra-stage-cube", ""),
            ("benes", ""),
            ("clos", "middle = 3"),
            ("fat-tree", ""),
            ("fat-tree", ""),
        ]);
        let (ports, radix) = self.pick(&[(2, 2), (4, 2), (8, 2), (9, 3), (16, 4)]);
        format!("topology = '{topology}'\nports = {ports}\nradix = {radix}\n{option}")
    }

    /// Switches `n0` and on, of two designs.
    fn custom(&mut self, terminals: &[u32], links: &str) -> String {
        let node = |(node, terminals)| {
            let design = self.pick(&["a", "b"]);
            format!("{{ name = 'n{node}', terminals = {terminals}, switch = '{design}' }}, ")
        };
        let nodes: String = terminals.iter().enumerate().map(node).collect();
        format!("topology = 'custom'\nnodes = [{nodes}]\nlinks = [{links}]")
    }

    /// It may be long, narrow or parallel.
    fn one_way(&mut self, from: u32, to: u32) -> String {
        format!("{{ from = 'n{from}', to = 'n{to}', {} }}, ", self.link_keys())
    }

    fn two_way(&mut self, one: u32, other: u32) -> String {
        format!("{{ between = ['n{one}', 'n{other}'], {} }}, ", self.link_keys())
    }

    fn link_keys(&mut self) -> String {
        let (count, cycles) = (self.pick(&[1, 1, 2]), 1 + self.below(3));
        let width = self.pick(&[32, 32, 32, 32, 32, 32, 12]);
        format!("count = {count}, cycles = {cycles}, width = {width}")
    }

    fn tree(&mut self) -> String {
        let (mut terminals, mut links) = (vec![2], String::new());
        for child in 1..2 + self.below(5) {
            let parent = self.below(child);
            terminals.push(1 + self.below(2));
            links += &match self.below(2) {
                0 => self.one_way(parent, child) + &self.one_way(child, parent),
                _ => self.two_way(parent, child),
            };
        }
        self.custom(&terminals, &links)
    }

    /// A ring with chords, of which any may run one way. Some switches have no terminal.
    fn tangle(&mut self) -> String {
        let switches = 3 + self.below(5);
        let (mut terminals, mut links) = (vec![2], String::new());
        terminals.extend((1..switches).map(|_| self.below(3)));
        for link in 0..switches + self.below(4) {
            let from = if link < switches { link } else { self.below(switches) };
            let step = if link < switches { 1 } else { 1 + self.below(switches - 1) };
            let join = self.pick(&[Self::one_way, Self::two_way, Self::two_way]);
            links += &join(self, from, (from + step) % switches);
        }
        self.custom(&terminals, &links)
    }

    /// Routed as a user might write it.
    fn chain_with_its_table(&mut self) -> String {
        let switches = 2 + self.below(4);
        let links: String = (1..switches).map(|it| self.two_way(it - 1, it)).collect();
        let mut text = self.custom(&vec![1; switches as usize], &links);
        for switch in 0..switches {
            text += &format!("\n[routing.table.n{switch}]\n");
            for terminal in (0..switches).filter(|&it| it != switch) {
                let next = if terminal < switch { switch - 1 } else { switch + 1 };
                let channels = self.pick(&["", "", ", channels = [0]"]);
                text += &format!("{terminal} = {{ to = 'n{next}'{channels} }}\n");
            }
        }
        text
    }
}
