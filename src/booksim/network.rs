//! Topologies and their routing functions.

use super::anynet::Anynet;
use super::classes::Classes;
use super::floor::Floor;
use super::options::Options;
use super::router;
use super::sheet::Keys;
use crate::base::error::Result;
use crate::switch::design::MAX_PORTS;

pub const MAX_NODES: u32 = 1 << 24;

pub struct Network {
    /// `[network]`, less its routing.
    shape: Keys,
    routing: &'static str,
    /// Its options in `[routing]`.
    refinements: Keys,
    pub link_cycles: u32,
    pub nodes: u32,
    /// The grid in which the netlist's patterns see the nodes.
    pub grid: Vec<u32>,
}

type Read = fn(&Options) -> Result<Network>;

const TOPOLOGIES: [(&str, Read); 8] = [
    ("mesh", mesh),
    ("torus", torus),
    ("cmesh", concentrated_mesh),
    ("flatfly", flattened_butterfly),
    ("fly", |options| indirect(options, "butterfly", ("dest_tag", "destination-tag"))),
    ("fattree", |options| indirect(options, "fat-tree", ("nca", "romm"))),
    ("dragonflynew", dragonfly),
    ("anynet", anynet),
];

impl Network {
    pub fn read(options: &Options) -> Result<Self> {
        let network = options.get("topology").choice(&TOPOLOGIES)?(options)?;
        let routes_in_halves = ["xy-yx", "adaptive-xy-yx", "romm", "valiant", "ugal"];
        let has_halves = match options.get("topology").word().as_str() {
            "torus" => network.grid[0] > 2,
            "fattree" => false,
            _ => routes_in_halves.contains(&network.routing),
        };
        if has_halves && router::channels(options)? % 2 == 1 {
            options
                .note("the middle VC is in the lower half; BookSim's is in both, and can deadlock");
        }
        Ok(network)
    }

    fn new(topology: &str, sizes: Keys, grid: Vec<u32>, routing: &'static str) -> Self {
        let shape = Keys::default().with("topology", topology).and(sizes);
        let nodes = grid.iter().product();
        // BookSim routes a head once at each router.
        let weighs_queues = matches!(routing, "ugal" | "dragonfly-ugal" | "adaptive-xy-yx");
        let refinements = Keys::default().flag("choose_once", weighs_queues);
        Self { shape, routing, refinements, link_cycles: 1, nodes, grid }
    }

    /// Whether its routing gives each channel a use of its own, whatever the kind of packet.
    pub fn has_fixed_channels(&self) -> bool {
        self.routing.starts_with("dragonfly")
    }

    pub fn sections(self, classes: &Classes) -> String {
        let shape = self.shape.with("routing", self.routing).unless("copies", classes.copies, 1);
        shape.section("network") + &self.refinements.and(classes.keys()).section("routing")
    }
}

/// The `k` and `n` of k^n routers, each with some nodes.
pub fn sizes(options: &Options, nodes_each: u32) -> Result<(u32, u32)> {
    let (k, n) = (options.get("k").whole(2..=MAX_NODES)?, options.get("n").whole(1..=24)?);
    let nodes = k.checked_pow(n).and_then(|routers| routers.checked_mul(nodes_each));
    if let Some(..=MAX_NODES) = nodes {
        return Ok((k, n));
    }
    Err(options.get("k").fault(format!("with n = {n}, makes more than {MAX_NODES} nodes")))
}

fn routing<T: Copy>(options: &Options, functions: &[(&str, T)]) -> Result<T> {
    options.get("routing_function").choice(functions)
}

fn grid(options: &Options, topology: &str, functions: &[(&str, &'static str)]) -> Result<Network> {
    let ((k, n), routing) = (sizes(options, 1)?, routing(options, functions)?);
    if routing == "minimal-adaptive" {
        options.note("`min_adapt` is adaptive; BookSim's keeps to the paths of dimension order");
    } else if routing == "valiant" {
        options.note("`valiant` cannot deadlock; BookSim's can, under a heavy load");
    }
    let dims = vec![k; n as usize];
    Ok(Network::new(topology, Keys::default().with("dims", dims.clone()), dims, routing))
}

const ON_GRIDS: [(&str, &str); 8] = [
    ("dor", "dimension-order"),
    ("dim_order", "dimension-order"),
    ("dor_dateline", "dimension-order"),
    ("xy_yx", "xy-yx"),
    ("adaptive_xy_yx", "adaptive-xy-yx"),
    ("romm", "romm"),
    ("valiant", "valiant"),
    ("min_adapt", "minimal-adaptive"),
];

fn mesh(options: &Options) -> Result<Network> {
    grid(options, "mesh", &ON_GRIDS)
}

/// Folded, so that every link spans two routers.
fn torus(options: &Options) -> Result<Network> {
    let mut torus = grid(options, "torus", &ON_GRIDS)?;
    torus.link_cycles = if options.get("use_noc_latency").flag()? { 2 } else { 1 };
    if torus.routing == "dimension-order" {
        let datelines = (torus.grid[0] == 3).then_some("every-ring");
        torus.refinements =
            Keys::default().with("ties", "random-by-ring").maybe("datelines", datelines);
    }
    if torus.grid[0] == 2 {
        options.note("a ring of two is one link; in BookSim it is two, each with half the VCs");
    }
    Ok(torus)
}

/// Routers in a grid, each with a block of nodes.
fn concentrated(
    options: &Options,
    topology: &str,
    routing: &'static str,
    (floor, nodes_each): (&Floor, u32),
) -> Result<Network> {
    let steps = options.get("use_noc_latency").flag()?.then(|| floor.step_cycles(options));
    let keys =
        Keys::default().with("dims", floor.dims.clone()).maybe("step_cycles", steps.transpose()?);
    let [columns, rows] = floor.dims[..] else {
        if nodes_each > 1 {
            options
                .note("nodes are numbered router by router; BookSim's grid of them is for n = 2");
        }
        let nodes = nodes_each * floor.dims.iter().product::<u32>();
        let grid = if nodes_each == 1 { floor.dims.clone() } else { vec![nodes] };
        let keys = keys.unless("concentration", nodes_each, 1);
        return Ok(Network::new(topology, keys, grid, routing));
    };
    let side = |name| options.get(name).whole(1..=MAX_PORTS);
    let (across, down) = (side("xr")?, side("yr")?);
    if across * down != nodes_each {
        let message = format!("a router has {nodes_each} nodes, in a block of {across} x {down}");
        return Err(options.get("c").fault(message).remedy("make `xr` times `yr` equal to `c`"));
    }
    let keys = keys.unless("concentration", vec![across, down], vec![1, 1]);
    Ok(Network::new(topology, keys, vec![columns * across, rows * down], routing))
}

fn concentrated_mesh(options: &Options) -> Result<Network> {
    let functions = [
        ("dor", ("dimension-order", true)),
        ("dor_no_express", ("dimension-order", false)),
        ("xy_yx_no_express", ("xy-yx", false)),
    ];
    let (routing, has_express) = routing(options, &functions)?;
    options.get("n").whole(2..=2)?;
    let nodes_each = options.get("c").whole(1..=MAX_PORTS)?;
    let floor = Floor::read(options, nodes_each)?;
    let mesh = concentrated(options, "mesh", routing, (&floor, nodes_each))?;
    // Below that, half an edge is no further than the next router.
    let has_express = has_express && floor.dims.iter().any(|&side| side >= 4);
    Ok(Network { shape: mesh.shape.flag("express", has_express), ..mesh })
}

fn flattened_butterfly(options: &Options) -> Result<Network> {
    let functions = [
        ("ran_min", "dimension-order"),
        ("xyyx", "xy-yx"),
        ("adaptive_xyyx", "adaptive-xy-yx"),
        ("ugal", "ugal"),
        ("valiant", "valiant"),
    ];
    let routing = routing(options, &functions)?;
    let nodes_each = options.get("c").whole(1..=MAX_PORTS)?;
    let floor = Floor::read(options, nodes_each)?.in_rows_of_x(options, nodes_each)?;
    let mut network = concentrated(options, "flattened-butterfly", routing, (&floor, nodes_each))?;
    if routing == "ugal" {
        network.refinements = network.refinements.with("waypoints", "crossed-dimensions");
    }
    if options.get("use_noc_latency").flag()? && options.get("xr").whole(1..=MAX_PORTS)? > 3 {
        options.note("every node's channel takes one cycle; BookSim's outer ones take more");
    }
    Ok(network)
}

fn indirect(options: &Options, topology: &str, function: (&str, &'static str)) -> Result<Network> {
    let ((k, n), routing) = (sizes(options, 1)?, routing(options, &[function])?);
    let (keys, nodes) = (Keys::default().with("ports", k.pow(n)), vec![k.pow(n)]);
    Ok(match n {
        1 => Network::new("single", keys, nodes, "table"),
        _ => Network::new(topology, keys.with("radix", k), nodes, routing),
    })
}

fn dragonfly(options: &Options) -> Result<Network> {
    options.get("n").whole(1..=1)?;
    let k = options.get("k").whole(1..=44u32)?;
    let routing = routing(options, &[("min", "dragonfly-phased"), ("ugal", "dragonfly-ugal")])?;
    let keys = (Keys::default().with("group_size", 2 * k).with("global_links", k))
        .with("concentration", k)
        .with("local_cycles", 10)
        .with("global_cycles", 100);
    let nodes = vec![(2 * k * k + 1) * 2 * k * k];
    let network = Network::new("dragonfly", keys, nodes, routing);
    let bias = (routing == "dragonfly-ugal").then_some(30);
    Ok(Network { refinements: network.refinements.maybe("bias", bias), ..network })
}

fn anynet(options: &Options) -> Result<Network> {
    let routing = routing(options, &[("min", "fastest-path")])?;
    let anynet = Anynet::read(&options.get("network_file").file()?)?;
    if anynet.has_node_delays() {
        options.note("a node's latency takes effect; BookSim applies it only in a line `node N router N latency`");
    }
    Ok(Network::new("custom", anynet.keys(), vec![anynet.nodes()], routing))
}
