//! `network.routing`. A new routing is a function that builds it for a graph or says why it cannot,
//! and a line in [`ROUTINGS`].

use std::collections::HashSet;
use std::sync::Arc;

use bitvec::slice::BitSlice;

use super::cache::{CACHE, Key};
use super::{order, subnetworks};
use crate::config::error::{Checked, ConfigError};
use crate::config::values::kind_named;
use crate::routing::{
    AdaptiveUpDown, AdaptiveXyYx, Band, BinaryAncestor, CommonAncestor, DestinationTag, Detour,
    DimensionOrder, DragonflyMinimal, DragonflyPhases, Express, MinimalAdaptive, OneWayOrder,
    PrunedOrder, Routing, RowByRow, Rules, Safe, Search, Spread, Table, TurnModel, Turns,
    Unsearched, Waypoints, XyYx,
};
use crate::topology::grid::Grid;
use crate::topology::{Graph, LinkId, Shape};

pub const KEY: &str = "network.routing";

/// What a routing is built for.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub graph: &'a Graph,
    /// The virtual channels that every hop has for it.
    pub channels: u8,
    /// The `cycles` of a link that has none of its own.
    pub link_cycles: u16,
    /// The cycles for which a flit has a link.
    pub beats: &'a dyn Fn(LinkId) -> f64,
    /// Whether a packet can wait while it holds a link. If not, nothing can deadlock.
    pub waits: bool,
    /// Whether a flit may be sent the wrong way, and so must find a route from anywhere.
    pub misroutes: bool,
    pub ugal_bias: u32,
    /// The order in which `dimension-order` takes the dimensions, or empty for the lowest first.
    pub order: &'a [usize],
    /// How many coins a source tosses for the ties on its packet's way.
    pub tie_coins: u32,
    pub splits_short_rings: bool,
    /// Whether a detour keeps to the dimensions that its packet must cross.
    pub keeps_dimensions: bool,
    /// Whether no route will be followed.
    pub is_only_billed: bool,
}

/// Why a routing cannot be built.
#[derive(Clone)]
pub enum Unfit {
    /// The kind of network that it needs, as in "a mesh".
    Network(&'static str),
    /// The virtual channels that it needs to be free of deadlock.
    Channels(u8),
    Other(ConfigError),
}

pub type Built = Result<Arc<dyn Routing>, Unfit>;
pub type Build = fn(Context) -> Built;
/// A built-in routing's builder, or one around a function that a host defined.
pub type AnyBuild<'a> = dyn Fn(Context) -> Built + 'a;

pub const ROUTINGS: &[(&str, Build)] = &[
    ("dimension-order", dimension_order),
    ("destination-tag", destination_tag),
    ("nearest-common-ancestor", common_ancestor),
    ("dragonfly-minimal", dragonfly_minimal),
    ("dragonfly-phased", |context| dragonfly_phases(context, None)),
    ("dragonfly-ugal", |context| dragonfly_phases(context, Some(context.ugal_bias))),
    ("xy-yx", |context| Ok(Arc::new(xy_yx(context)?))),
    ("adaptive-xy-yx", adaptive_xy_yx),
    ("west-first", |context| turn_model(context, Turns::WestFirst)),
    ("north-last", |context| turn_model(context, Turns::NorthLast)),
    ("odd-even", |context| turn_model(context, Turns::OddEven)),
    ("negative-first", |context| turn_model(context, Turns::NegativeFirst)),
    ("minimal-adaptive", minimal_adaptive),
    ("valiant", |context| detour(context, context.waypoints()?, None)),
    ("romm", romm),
    ("ugal", |context| detour(context, context.waypoints()?, Some(context.ugal_bias))),
    ("up-down", up_down),
    ("table", table),
    (subnetworks::NAME, subnetworks::hierarchical),
    ("shortest-path", shortest_path),
    ("fastest-path", fastest_path),
];

/// The routing of a graph whose netlist names none. Each is free of deadlock.
fn default_for(graph: &Graph, channels: u8) -> &'static str {
    graph.shape().topology().map_or("table", |it| it.default_routing(channels))
}

pub fn is_built_in(name: &str) -> bool {
    ROUTINGS.iter().any(|it| it.0 == name)
}

pub fn named(name: Option<&str>, graph: &Graph, channels: u8) -> Checked<(&'static str, Build)> {
    kind_named(KEY, "routing", name.unwrap_or(default_for(graph, channels)), ROUTINGS)
}

impl<'a> Context<'a> {
    fn grid(self) -> Result<&'a Grid, Unfit> {
        let has_express = matches!(self.graph.shape(), Shape::ExpressMesh(_));
        let needed = if has_express { "a mesh without `express`" } else { "a mesh or a torus" };
        self.graph.grid().ok_or(Unfit::Network(needed))
    }

    fn order(self, dimensions: usize) -> Vec<usize> {
        if self.order.is_empty() { (0..dimensions).collect() } else { self.order.to_vec() }
    }

    /// Refuses fewer channels than keep a routing free of deadlock.
    fn needs(self, channels: u8) -> Result<(), Unfit> {
        if self.waits && self.channels < channels { Err(Unfit::Channels(channels)) } else { Ok(()) }
    }

    fn waypoints(self) -> Result<Waypoints, Unfit> {
        match self.graph.shape() {
            _ if !self.keeps_dimensions => Ok(Waypoints::Anywhere),
            Shape::Grid(grid) => Ok(Waypoints::InCrossedDimensions(grid.clone())),
            Shape::OneWayTorus(_) => {
                Err(Unfit::Network("two-way links for its `routing.waypoints`"))
            }
            Shape::GeneralizedHypercube(it) => {
                Ok(Waypoints::InCrossedDimensions(Grid { dims: it.dims.clone(), torus: false }))
            }
            _ => Err(Unfit::Network("a grid of switches for its `routing.waypoints`")),
        }
    }

    fn default_routing(self) -> Built {
        let plain = || named(None, self.graph, self.channels).map_err(Unfit::Other)?.1(self);
        subnetworks::unless_worse(self).or_else(|_| plain())
    }

    /// Whether the default routing is its family's own, and no table.
    pub fn has_own_routing(self) -> bool {
        default_for(self.graph, self.channels) != "table"
    }

    /// A family's own routing on as few channels as it needs, and their number.
    pub fn on_fewest_channels(self) -> Result<(Arc<dyn Routing>, u8), Unfit> {
        let (_, build) = named(None, self.graph, self.channels).map_err(Unfit::Other)?;
        let with = |channels| Ok((build(Self { channels, ..self })?, channels));
        match with(1) {
            Err(Unfit::Channels(needed)) => with(needed),
            built => built,
        }
    }

    /// A routing on each half of the channels, built for its half's number.
    fn halves(self, build: impl Fn(Self, usize) -> Built) -> Result<[Band; 2], Unfit> {
        let middle = self.channels.div_ceil(2);
        let band = |half: usize| {
            let channels = [0..middle, middle..self.channels][half].clone();
            match build(Self { channels: channels.len().max(1) as u8, ..self }, half) {
                Err(Unfit::Channels(each)) => Err(Unfit::Channels(2 * each)),
                Ok(_) if channels.is_empty() => Err(Unfit::Channels(2)),
                built => built.map(|routing| Band { channels, routing }),
            }
        };
        Ok([band(0)?, band(1)?])
    }

    /// What `build` gave for the same `name` and context before, or else gives now.
    pub fn cached(self, name: &'static str, build: Build) -> Built {
        // Every field is named, so that a new one cannot be left out of the key unawares.
        let Self {
            graph,
            channels,
            link_cycles,
            beats,
            waits,
            misroutes,
            tie_coins,
            splits_short_rings,
            ugal_bias: _,
            order: _,
            keeps_dimensions: _,
            is_only_billed: _,
        } = self;
        let keyed = Self {
            ugal_bias: 0,
            order: &[],
            keeps_dimensions: false,
            is_only_billed: false,
            ..self
        };
        let beats = (0..graph.links().len()).map(|link| beats(link).to_bits()).collect();
        let common = Key::of(graph, channels, link_cycles, waits);
        let key = Key { name, misroutes, tie_coins, splits_short_rings, beats, ..common };
        CACHE.get(key, || build(keyed))
    }

    /// A table, which a bill does without if the search `cannot_fail`.
    fn searched(self, name: &'static str, cannot_fail: fn(Self) -> bool, build: Build) -> Built {
        if self.is_only_billed && cannot_fail(self) {
            return Ok(Arc::new(Unsearched));
        }
        self.cached(name, build)
    }

    /// Refuses a network whose table would be too large.
    pub fn search(self, rules: Rules) -> Result<Search<'a>, Unfit> {
        let Self { graph, link_cycles, .. } = self;
        let search = Search { graph, link_cycles, failed: BitSlice::empty() };
        let limits = [("entries", Table::MAX_ENTRIES), ("steps of search", Search::MAX_STEPS)];
        match search.size(rules).into_iter().zip(limits).find(|(size, limit)| *size > limit.1) {
            None => Ok(search),
            Some((size, (noun, limit))) => {
                let message =
                    format!("its table would take {size} {noun}, and the limit is {limit}");
                let remedy = "use a smaller network, or a routing that needs no table";
                Err(Unfit::Other(ConfigError::new(KEY, message).remedy(remedy)))
            }
        }
    }

    /// Whether a table would be safe in one channel, as it is where all links go both ways.
    pub fn has_a_table(self) -> bool {
        let hops = self.graph.links().iter().filter_map(|link| link.hop());
        self.search(Rules::UpDown { layers: 1, channels: 1 }).is_ok() && {
            let hops: HashSet<_> = hops.collect();
            hops.iter().all(|&(from, to)| hops.contains(&(to, from)))
        }
    }

    /// Where nothing waits, any shortest paths are safe.
    pub fn generated_table(self) -> Result<Safe, Unfit> {
        if self.waits {
            return self.table(Search::safe);
        }
        let found = self.search(Rules::Balanced)?.fill(Rules::Balanced);
        Ok(Safe { table: found.table, is_complete: true, loads: found.loads })
    }

    fn table(self, choose: impl Fn(Search<'a>, u8) -> Safe) -> Result<Safe, Unfit> {
        let search = self.search(Rules::UpDown { layers: 1, channels: 1 })?;
        match choose(search, self.channels) {
            safe if safe.is_complete => Ok(safe),
            _ => Err(search
                .layers_needed()
                .map_or(Unfit::Network("fewer one-way links"), Unfit::Channels)),
        }
    }
}

fn on_grid(context: Context) -> Result<DimensionOrder, Unfit> {
    let grid = context.grid()?;
    context.needs(DimensionOrder::channels_needed(grid))?;
    let routing = DimensionOrder::in_order(
        context.graph,
        grid,
        context.channels,
        &context.order(grid.dims.len()),
    );
    Ok(routing.splitting_short_rings(context.splits_short_rings))
}

fn dimension_order(context: Context) -> Built {
    Ok(match context.graph.shape() {
        Shape::Grid(_) => Arc::new(on_grid(context)?.with_random_ties(context.tie_coins)),
        Shape::OneWayTorus(torus) => {
            context.needs(OneWayOrder::channels_needed(torus))?;
            let order = context.order(torus.dims.len());
            Arc::new(OneWayOrder::new(context.graph, torus, context.channels, &order))
        }
        _ if !context.order.is_sorted() => {
            let refusal = ConfigError::new(order::KEY, "this topology's routing has a fixed order");
            return Err(Unfit::Other(
                refusal.remedy("remove the key, or use a plain mesh or torus"),
            ));
        }
        Shape::ExpressMesh(mesh) => Arc::new(Express::new(context.graph, *mesh)),
        Shape::GeneralizedHypercube(cube) => Arc::new(RowByRow::new(context.graph, &cube.dims)),
        Shape::PrunedTorus(_) if context.channels < PrunedOrder::CHANNELS_NEEDED => {
            return Err(Unfit::Channels(PrunedOrder::CHANNELS_NEEDED));
        }
        Shape::PrunedTorus(_) if context.tie_coins > 0 => {
            return Err(Unfit::Other(ConfigError::clash("routing.ties", "a pruned torus")));
        }
        Shape::PrunedTorus(it) => {
            Arc::new(PrunedOrder::new(context.graph, it.dims, context.channels))
        }
        _ => return Err(Unfit::Network("a mesh, a torus or a generalized hypercube")),
    })
}

fn destination_tag(context: Context) -> Built {
    let Shape::Multistage(network) = *context.graph.shape() else {
        return Err(Unfit::Network("a multistage network"));
    };
    Ok(Arc::new(DestinationTag::new(network, Spread::ByDestination)))
}

fn common_ancestor(context: Context) -> Built {
    Ok(match context.graph.shape() {
        Shape::FatTree(tree) => Arc::new(CommonAncestor(tree.clone(), Spread::ByDestination)),
        Shape::BinaryTree(_) => Arc::new(BinaryAncestor::new(context.graph)),
        _ => return Err(Unfit::Network("a fat tree or a binary tree")),
    })
}

fn dragonfly_minimal(context: Context) -> Built {
    let Shape::Dragonfly(dragonfly) = *context.graph.shape() else {
        return Err(Unfit::Network("a dragonfly"));
    };
    context.needs(DragonflyMinimal::channels_needed(&dragonfly))?;
    Ok(Arc::new(DragonflyMinimal::new(context.graph, dragonfly, context.channels)))
}

fn dragonfly_phases(context: Context, bias: Option<u32>) -> Built {
    let Shape::Dragonfly(dragonfly) = *context.graph.shape() else {
        return Err(Unfit::Network("a dragonfly"));
    };
    match DragonflyPhases::new(context.graph, dragonfly, bias) {
        routing if routing.phases() > context.channels => Err(Unfit::Channels(routing.phases())),
        routing => Ok(Arc::new(routing)),
    }
}

/// One of the shortest paths, drawn for each packet.
fn romm(context: Context) -> Built {
    match context.graph.shape() {
        Shape::Multistage(network) => Ok(Arc::new(DestinationTag::new(*network, Spread::AtRandom))),
        Shape::FatTree(tree) => Ok(Arc::new(CommonAncestor(tree.clone(), Spread::AtRandom))),
        Shape::Grid(grid) => detour(context, Waypoints::Between(grid.clone()), None),
        Shape::OneWayTorus(_) => Err(Unfit::Network("a torus whose links run both ways")),
        _ => Err(Unfit::Network("a plain mesh, a torus, a fat tree or a multistage network")),
    }
}

fn xy_yx(context: Context) -> Result<XyYx, Unfit> {
    let order = |context: Context, half| -> Built {
        if let Shape::GeneralizedHypercube(cube) = context.graph.shape() {
            let build = if half == 0 { RowByRow::new } else { RowByRow::backwards };
            return Ok(Arc::new(build(context.graph, &cube.dims)));
        }
        let dimensions = match context.graph.shape() {
            Shape::OneWayTorus(torus) => torus.dims.len(),
            _ => context.grid()?.dims.len(),
        };
        let backwards = Vec::from_iter((0..dimensions).rev());
        dimension_order(Context { order: if half == 0 { &[] } else { &backwards }, ..context })
    };
    Ok(XyYx { orders: context.halves(order)?, exits: context.graph.exits() })
}

fn adaptive_xy_yx(context: Context) -> Built {
    Ok(Arc::new(AdaptiveXyYx { graph: context.graph.clone(), oblivious: xy_yx(context)? }))
}

fn turn_model(context: Context, turns: Turns) -> Built {
    let mesh = context.graph.grid().filter(|grid| (0..grid.dims.len()).all(|it| !grid.wraps(it)));
    match (mesh, turns) {
        (None, _) => Err(Unfit::Network("a plain mesh")),
        (Some(mesh), Turns::WestFirst | Turns::NorthLast | Turns::OddEven)
            if mesh.dims.len() > 2 =>
        {
            Err(Unfit::Network("a mesh of two dimensions"))
        }
        _ => Ok(Arc::new(TurnModel { mesh: on_grid(context)?, turns })),
    }
}

fn minimal_adaptive(context: Context) -> Built {
    match context.graph.grid() {
        Some(_) => with_escape(context),
        None => context.cached("minimal-adaptive", with_escape),
    }
}

/// The escape has as few channels as it needs, and the rest are adaptive.
fn with_escape(context: Context) -> Built {
    let narrow = |channels| Context { channels, ..context };
    // One channel of up/down routing is too weak an escape: under load, all traffic queues for it.
    if !narrow(1).has_own_routing()
        && !subnetworks::is_seamless(narrow(1))
        && narrow(1).generated_table().ok().is_none_or(|safe| safe.table.layers().is_some())
    {
        return Ok(Arc::new(AdaptiveUpDown::new(context.table(Search::up_down)?.table)));
    }
    let escape_channels = match narrow(1).default_routing() {
        Ok(_) => 1,
        Err(Unfit::Channels(needed)) => needed,
        Err(other) => return Err(other),
    };
    if context.channels <= escape_channels {
        return Err(Unfit::Channels(escape_channels + 1));
    }
    if let Ok(escape) = on_grid(narrow(escape_channels)) {
        return Ok(Arc::new(MinimalAdaptive::on_grid(escape, escape_channels)));
    }
    context.search(Rules::Balanced)?;
    let escape =
        Band { channels: 0..escape_channels, routing: narrow(escape_channels).default_routing()? };
    Ok(Arc::new(MinimalAdaptive::anywhere(context.graph, escape)))
}

fn detour(context: Context, waypoints: Waypoints, bias: Option<u32>) -> Built {
    let graph = context.graph;
    if (0..graph.terminals()).any(|terminal| !graph.has_one_switch(terminal)) {
        return Err(Unfit::Network("terminals that send to the switch that they receive from"));
    }
    if !graph.joins_all_terminals() {
        return Err(Unfit::Network("a path between every two terminals"));
    }
    let legs = context.halves(|half, _| half.default_routing())?;
    Ok(Arc::new(Detour::new(graph, legs, waypoints, bias)))
}

fn up_down(context: Context) -> Built {
    if context.misroutes {
        let refusal =
            ConfigError::new(KEY, "`up-down` has no route for a flit that was misrouted down");
        return Err(Unfit::Other(
            refusal.remedy("remove the key: switches that misroute cannot deadlock"),
        ));
    }
    context.searched("up-down", Context::has_a_table, |it| {
        Ok(Arc::new(it.table(Search::up_down)?.table))
    })
}

fn table(context: Context) -> Built {
    let cannot_fail =
        |it: Context| it.has_a_table() || !it.waits && it.search(Rules::Balanced).is_ok();
    context.searched("table", cannot_fail, |it| Ok(Arc::new(it.generated_table()?.table)))
}

fn shortest_path(context: Context) -> Built {
    const RULES: Rules = Rules::LowestPort;
    context.search(RULES)?;
    context.searched(
        "shortest-path",
        |_| true,
        |it| Ok(Arc::new(it.search(RULES)?.fill(RULES).table)),
    )
}

/// Its search starts from every switch, with or without a terminal.
fn fastest_path(context: Context) -> Built {
    let graph = context.search(Rules::LowestPort)?.graph;
    if u64::from(graph.switches()) * graph.links().len() as u64 > Search::MAX_STEPS {
        return Err(Unfit::Network("a smaller network"));
    }
    context.searched(
        "fastest-path",
        |_| true,
        |it| Ok(Arc::new(it.search(Rules::LowestPort)?.fastest())),
    )
}
