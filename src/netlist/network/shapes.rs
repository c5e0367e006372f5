//! From each topology's size keys to its [`Shape`].

use super::NetworkSpec;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{NumberOrList, Whole, required};
use crate::netlist::limits::MAX_DIMENSIONS;
use crate::topology::Shape;
use crate::topology::dragonfly::Dragonfly;
use crate::topology::express::ExpressMesh;
use crate::topology::family::Family;
use crate::topology::fat_tree::FatTree;
use crate::topology::generalized_hypercube::GeneralizedHypercube;
use crate::topology::grid::Grid;
use crate::topology::multistage::{Multistage, Wiring};

const DEFAULT_RADIX: u32 = 2;

fn size<const MIN: u64, const MAX: u64>(
    value: &Option<Whole<u32, MIN, MAX>>,
    key: &str,
    example: &str,
) -> Checked<u32> {
    Ok(required(value, key, example)?.0)
}

/// Refuses a size that the topology cannot have.
fn demand(holds: bool, key: &str, found: u32, remedy: impl Into<String>) -> Checked<()> {
    if holds {
        Ok(())
    } else {
        Err(ConfigError::new(key, format!("cannot be {found}")).remedy(remedy))
    }
}

fn dims(spec: &NetworkSpec) -> Checked<Vec<u32>> {
    let dims = required(&spec.dims, "dims", "[8, 8]")?;
    if !(1..=MAX_DIMENSIONS).contains(&dims.len()) {
        return Err(ConfigError::new("dims", format!("has {} dimensions", dims.len()))
            .remedy(format!("give 1 to {MAX_DIMENSIONS} sizes, as in `[8, 8]`")));
    }
    Ok(dims.iter().map(|size| size.0).collect())
}

fn exact_dims<const N: usize>(spec: &NetworkSpec, what: &str) -> Checked<[u32; N]> {
    required(&spec.dims, "dims", &format!("{:?}", [8; N]))?;
    dims(spec)?.try_into().map_err(|dims: Vec<u32>| {
        ConfigError::new("dims", format!("has {} dimensions, and {what} has {N}", dims.len()))
            .remedy(format!("give {N} sizes, as in `{:?}`", [8; N]))
    })
}

fn nodes(spec: &NetworkSpec) -> Checked<u32> {
    match required(&spec.nodes, "nodes", "16")? {
        NumberOrList::Number(nodes) => Ok(nodes.0),
        NumberOrList::List(_) => Err(ConfigError::new("nodes", "cannot be a list")
            .remedy("give the number of switches, or use `topology = \"custom\"`")),
    }
}

pub fn mesh(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(match spec.express {
        Some(true) => {
            Shape::ExpressMesh(ExpressMesh { dims: exact_dims(spec, "a mesh with `express`")? })
        }
        _ => Shape::Grid(Grid { dims: dims(spec)?, torus: false }),
    })
}

pub fn torus(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::Grid(Grid { dims: dims(spec)?, torus: true }))
}

pub fn ring(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::Grid(Grid { dims: vec![nodes(spec)?], torus: true }))
}

pub fn hypercube(spec: &NetworkSpec) -> Checked<Shape> {
    let dims = vec![2; size(&spec.order, "order", "6")? as usize];
    Ok(Shape::Grid(Grid { dims, torus: false }))
}

pub fn generalized_hypercube(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::GeneralizedHypercube(GeneralizedHypercube { dims: dims(spec)? }))
}

pub fn dragonfly(spec: &NetworkSpec) -> Checked<Shape> {
    let group_size = size(&spec.group_size, "group_size", "4")?;
    let global_links = size(&spec.global_links, "global_links", "2")?;
    let most = group_size * global_links + 1;
    let groups = spec.groups.map_or(most, |groups| groups.0);
    let remedy = format!("give at most {most}, so that each group has a link to every other");
    demand(groups <= most, "groups", groups, remedy)?;
    Ok(Shape::Dragonfly(Dragonfly { groups, group_size, global_links }))
}

pub fn chordal_ring(spec: &NetworkSpec) -> Checked<Shape> {
    let nodes = nodes(spec)?;
    demand(nodes >= 4, "nodes", nodes, "give 4 or more, or use a `ring`")?;
    let mut chords = match required(&spec.chords, "chords", "[4]")? {
        NumberOrList::Number(chord) => vec![chord.0],
        NumberOrList::List(chords) => chords.iter().map(|chord| chord.0).collect(),
    };
    for chord in &mut chords {
        let remedy = format!("give lengths from 2 to {}, half the ring", nodes / 2);
        demand((2..nodes - 1).contains(chord), "chords", *chord, remedy)?;
        *chord = (*chord).min(nodes - *chord);
    }
    chords.sort_unstable();
    if let Some(pair) = chords.windows(2).find(|pair| pair[0] == pair[1]) {
        let message = format!("two of them join the switches that are {} apart", pair[0]);
        return Err(ConfigError::new("chords", message).remedy("remove one"));
    }
    Ok(Shape::Family(Family::ChordalRing { nodes, chords }))
}

pub fn pruned_torus(spec: &NetworkSpec) -> Checked<Shape> {
    let dims = exact_dims(spec, "a pruned torus")?;
    demand(dims[2] > 1, "dims.2", dims[2], "give 2 or more: only odd z has y links")?;
    Ok(Shape::Family(Family::PrunedTorus { dims }))
}

pub fn manhattan_street(spec: &NetworkSpec) -> Checked<Shape> {
    let dims = dims(spec)?;
    for (dimension, &size) in dims.iter().enumerate() {
        demand(size > 1, &format!("dims.{dimension}"), size, "give 2 or more, or leave it out")?;
    }
    Ok(Shape::Family(Family::ManhattanStreet { dims }))
}

pub fn cube_connected_cycles(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::Family(Family::CubeConnectedCycles { order: size(&spec.order, "order", "3")? }))
}

pub fn twisted_cube(spec: &NetworkSpec) -> Checked<Shape> {
    let order = size(&spec.order, "order", "5")?;
    demand(order % 2 == 1, "order", order, "give an odd number")?;
    Ok(Shape::Family(Family::TwistedCube { order }))
}

pub fn star_graph(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::Family(Family::StarGraph { order: size(&spec.order, "order", "4")? }))
}

pub fn macro_star(spec: &NetworkSpec) -> Checked<Shape> {
    let blocks = size(&spec.blocks, "blocks", "2")?;
    let block_size = size(&spec.block_size, "block_size", "2")?;
    Ok(Shape::Family(Family::MacroStar { blocks, block_size }))
}

pub fn binary_tree(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::Family(Family::BinaryTree { levels: size(&spec.levels, "levels", "4")? }))
}

pub fn pyramid(spec: &NetworkSpec) -> Checked<Shape> {
    Ok(Shape::Family(Family::Pyramid { levels: size(&spec.levels, "levels", "3")? }))
}

pub fn mesh_of_trees(spec: &NetworkSpec) -> Checked<Shape> {
    let side = size(&spec.side, "side", "4")?;
    demand(side.is_power_of_two(), "side", side, "give a power of 2")?;
    Ok(Shape::Family(Family::MeshOfTrees { side }))
}

fn ports_and_radix(spec: &NetworkSpec) -> Checked<(u32, u32)> {
    Ok((size(&spec.ports, "ports", "16")?, spec.radix.map_or(DEFAULT_RADIX, |radix| radix.0)))
}

fn power_and_radix(spec: &NetworkSpec) -> Checked<(u32, u32)> {
    let (ports, radix) = ports_and_radix(spec)?;
    let below = u64::from(radix.pow(ports.ilog(radix).max(1)));
    let above = below * u64::from(radix);
    let remedy = format!("give a power of `radix`, which is {radix}, such as {below} or {above}");
    demand(below == u64::from(ports), "ports", ports, remedy)?;
    Ok((ports, radix))
}

pub fn multistage(spec: &NetworkSpec, wiring: Wiring) -> Checked<Shape> {
    let (ports, radix) = power_and_radix(spec)?;
    Ok(Shape::Multistage(Multistage { wiring, ports, radix }))
}

pub fn clos(spec: &NetworkSpec) -> Checked<Shape> {
    let (ports, radix) = ports_and_radix(spec)?;
    let remedy = format!("give a multiple of `radix`, which is {radix}");
    demand(ports % radix == 0, "ports", ports, remedy)?;
    let wiring = Wiring::Clos { middle: spec.middle.map_or(radix, |middle| middle.0) };
    Ok(Shape::Multistage(Multistage { wiring, ports, radix }))
}

pub fn fat_tree(spec: &NetworkSpec) -> Checked<Shape> {
    let (ports, radix) = power_and_radix(spec)?;
    Ok(Shape::FatTree(FatTree { radix, levels: ports.ilog(radix) }))
}
