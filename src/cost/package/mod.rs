//! The bill by package, held to its limits. `docs/cost.md` has the method.

mod load;
mod pins;
mod wires;

use serde::{Serialize, Serializer};

use super::{Bill, Figure};
use crate::package::Level;
use load::Load;
use pins::Edge;
pub use pins::{LinkWires, most_pins};
pub use wires::{PlacementBill, Wiring, on_chip_mm};

#[derive(Debug, Serialize)]
pub struct Packages {
    /// From the innermost out.
    #[serde(rename = "package", serialize_with = "by_name")]
    pub levels: Vec<LevelBill>,
    pub placement: PlacementBill,
    pub over_limit: Vec<Excess>,
}

/// One level. Each figure but `count` and `total_area_mm2` is of the unit that is worst in it.
#[derive(Debug, Serialize)]
pub struct LevelBill {
    #[serde(skip)]
    pub name: String,
    pub count: u64,
    pub switches: u32,
    /// How many units one switch is spread over.
    pub slices: u32,
    pub links: u64,
    pub pins: u64,
    pub area_mm2: Figure,
    pub watts: Figure,
    pub total_area_mm2: Figure,
    /// The payload wires that the limit on pins has room for: on every link, and on hops alone.
    pub widest_link: Option<u64>,
    pub widest_hop: Option<u64>,
    #[serde(flatten)]
    pub wiring: Wiring,
}

/// A limit that is not met.
#[derive(Debug, Serialize)]
pub struct Excess {
    pub level: String,
    pub key: &'static str,
    pub limit: Figure,
    pub needed: Figure,
    pub excess: Figure,
    /// Whether that is so even with a slice for each bit.
    #[serde(skip)]
    pub sliced: bool,
}

fn by_name<S: Serializer>(levels: &[LevelBill], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(levels.iter().map(|level| (&level.name, level)))
}

impl Bill<'_> {
    pub fn packages(&self) -> Packages {
        let (design, packaging) = (self.design, &self.design.packaging);
        let (mut levels, mut over_limit, mut switches) = (Vec::new(), Vec::new(), Vec::new());
        let planes = packaging.planes(&design.graph);
        for (depth, (level, plane)) in packaging.levels.iter().zip(planes).enumerate() {
            let sliced_to = level.limits.pins.filter(|_| depth == 0 && level.switches == 1);
            let edges = pins::edges(design, level, plane, sliced_to);
            if depth == 0 {
                let slices = plane.unit.iter().map(|&unit| edges[unit as usize].slices);
                switches = self.loads(slices);
            }
            let bill = self.level(depth, &edges, &switches);
            over_limit.extend(bill.excesses(level));
            levels.push(bill);
        }
        Packages { levels, placement: PlacementBill::new(design), over_limit }
    }

    fn level(&self, depth: usize, edges: &[Edge], switches: &[Load]) -> LevelBill {
        let packaging = &self.design.packaging;
        let (level, plane) =
            (&packaging.levels[depth], &packaging.planes(&self.design.graph)[depth]);
        let mut units = vec![(0, Load::default()); edges.len()];
        for (&unit, load) in plane.unit.iter().zip(switches) {
            let (held, sum) = &mut units[unit as usize];
            *held += 1;
            sum.area_mm2 += load.area_mm2;
            sum.watts += load.watts;
        }
        let worst = |of: fn(&Load) -> f64| {
            let each = units.iter().zip(edges).map(|(it, edge)| of(&it.1) / f64::from(edge.slices));
            Figure(each.fold(0.0, f64::max))
        };
        let widest = |of: &dyn Fn(&Edge, u64) -> Option<u64>| {
            level.limits.pins.and_then(|pins| edges.iter().filter_map(|edge| of(edge, pins)).min())
        };
        LevelBill {
            name: level.name.clone(),
            count: edges.iter().map(|edge| u64::from(edge.slices)).sum(),
            switches: units.iter().map(|unit| unit.0).fold(0, u32::max),
            slices: edges.iter().map(|edge| edge.slices).fold(1, u32::max),
            links: edges.iter().map(Edge::hops).fold(0, u64::max),
            pins: edges.iter().map(|edge| edge.pins).fold(0, u64::max),
            area_mm2: worst(|load| load.area_mm2),
            watts: worst(|load| load.watts),
            total_area_mm2: Figure(units.iter().map(|unit| unit.1.area_mm2).sum()),
            widest_link: widest(&Edge::widest_link),
            widest_hop: widest(&|edge, pins| edge.widest_hop(pins, self.design.link.width)),
            wiring: Wiring::new(self.design, depth),
        }
    }
}

impl LevelBill {
    fn excesses(&self, Level { limits, .. }: &Level) -> impl Iterator<Item = Excess> {
        let limited = [
            ("pins", limits.pins.map(|pins| pins as f64), Figure(self.pins as f64)),
            ("area_mm2", limits.area_mm2, self.area_mm2),
            ("watts", limits.watts, self.watts),
        ];
        limited.into_iter().filter_map(|(key, limit, needed)| {
            // Compared as printed, so that a figure copied from the bill is a limit that is met.
            let limit = limit.filter(|&limit| needed.tidy() > limit)?;
            Some(Excess {
                level: self.name.clone(),
                key,
                limit: Figure(limit),
                needed,
                excess: Figure(needed.0 - limit),
                sliced: key == "pins" && self.slices > 1,
            })
        })
    }
}
