//! What designs are made equal in, and how much of it one spends.

use serde::Serialize;

use super::Knob;
use crate::analysis::graph::bisection;
use crate::base::error::{Error, Result};
use crate::component::cost::Measure;
use crate::cost::Bill;
use crate::cost::package::{LinkWires, most_pins};
use crate::netlist::Design;
use crate::topology::{End, LinkId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Resource {
    /// The wires of all hops
    Wires,
    /// The wires across the narrowest cut into halves
    Bisection,
    /// The pins of the largest switch or, if there are packages, of the worst innermost one
    Pins,
    /// The bits that all buffers hold, the terminals' too
    #[value(alias = "buffer_bits")]
    BufferBits,
    /// The area of all switches and of the terminals' interfaces
    Area,
    /// The peak power of all switches, hops and terminals' interfaces
    Power,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Budget {
    #[serde(rename = "equal")]
    pub resource: Resource,
    pub payload_only: bool,
}

impl Budget {
    /// The options have the names under which the user gave them.
    pub fn check(self, knob: Knob, [by, payload_only]: [&str; 2]) -> Result<()> {
        let noun = self.resource.noun();
        let (message, option) = match self.resource {
            Resource::Wires | Resource::Bisection | Resource::Pins if knob == Knob::Depth => {
                (format!("buffer depth does not change the {noun}"), by)
            }
            Resource::Area | Resource::Power if self.payload_only => {
                (format!("{noun} has no part that is only payload"), payload_only)
            }
            _ => return Ok(()),
        };
        Err(Error::new(message).remedy(format!("leave `{option}` out")))
    }

    /// The hardware that it counts.
    pub fn counted(self) -> &'static str {
        match self.resource {
            Resource::Wires => "the links between switches",
            Resource::Bisection => "the links across the narrowest cut into halves",
            Resource::Pins => "the links of the switch or innermost package that has the most",
            Resource::BufferBits => "the buffers of the switches and of the terminals' interfaces",
            Resource::Area | Resource::Power => {
                "the switches, the links between them, the terminals' interfaces with their \
                 buffers, and any deadlock recovery or central controller"
            }
        }
    }

    /// Refuses to set two designs against each other if one would have a reply queue for nothing.
    pub fn check_reply_queues(self, designs: [&Design; 2]) -> Result<()> {
        let counts_storage =
            matches!(self.resource, Resource::BufferBits | Resource::Area | Resource::Power);
        let [a, b] = designs;
        if !counts_storage || !(has_free_reply_queue(a, b) || has_free_reply_queue(b, a)) {
            return Ok(());
        }
        let noun = self.resource.noun();
        Err(Error::new(format!(
            "only one of this design and the first bounds its reply queue, and an unbounded \
             queue has no {noun}"
        ))
        .remedy("give `interface.reply_queue` in both or in neither"))
    }
}

/// Whether a design may hold any number of replies, while a rival pays for each place. If none
/// bounds them, they wait in the source queues, which belong to the traffic.
pub fn has_free_reply_queue(design: &Design, rival: &Design) -> bool {
    design.interface.reply_queue.is_none()
        && rival.interface.reply_queue.is_some()
        && design.all_traffic().any(|it| it.is_answered())
}

/// The bill's estimate, unless a buffer is unbounded.
pub fn estimated_ghz(design: &Design) -> Result<f64> {
    design.refuse_unbounded("estimated clock")?;
    Ok(Bill::new(design).clock().estimated_ghz.0)
}

impl Resource {
    pub fn noun(self) -> &'static str {
        ["wires", "bisection", "pins", "buffer bits", "area", "peak power"][self as usize]
    }

    pub fn unit(self) -> &'static str {
        ["wires", "wires", "pins", "bits", "mm²", "W"][self as usize]
    }
}

/// Finds what one network spends, at any width and depth.
pub struct Meter {
    budget: Budget,
    cut: Cut,
    /// The clock at which power is taken, unless each design has its own.
    power_ghz: Option<f64>,
}

/// What a bisection cuts.
#[derive(Default)]
struct Cut {
    /// The least and the most that the bisection width can be. This cut has the most.
    width: [u64; 2],
    /// Each direction of each hop.
    hops: Vec<LinkId>,
    terminal_links: u64,
}

impl Cut {
    fn of(design: &Design) -> Self {
        let (graph, original) = (&design.graph, design.graph.original());
        let (found, copies) = (bisection::of(original), graph.copies());
        let side = |switch: u32| found.sides[(switch % original.switches()) as usize];
        let is_cut =
            |&link: &LinkId| graph.links()[link].hop().is_some_and(|(a, b)| side(a) != side(b));
        let width = [found.lower, found.upper].map(|links| links * u64::from(copies));
        let terminal_links = width[1] - graph.hops().filter(is_cut).count() as u64;
        Self { width, hops: (0..graph.links().len()).filter(is_cut).collect(), terminal_links }
    }

    fn wires(&self, design: &Design) -> u64 {
        let (graph, format) = (&design.graph, design.flit_format());
        let wires = |link| LinkWires::of(design.link_plan(link).link, format).all();
        // A terminal's two links count as one if they lead to the same switch.
        let is_two_way = graph.has_one_switch(0);
        let back = if is_two_way { wires(graph.reaching(End::Terminal(0))) } else { 0 };
        let of_terminal = wires(graph.leaving(End::Terminal(0))) + back;
        self.hops.iter().copied().map(wires).sum::<u64>() + self.terminal_links * of_terminal
    }
}

impl Meter {
    pub fn new(budget: Budget, design: &Design, power_ghz: Option<f64>) -> Self {
        let cut = (budget.resource == Resource::Bisection).then(|| Cut::of(design));
        Self { budget, cut: cut.unwrap_or_default(), power_ghz }
    }

    /// The least and the most that the bisection width can be, if it is not known exactly.
    pub fn doubt(&self) -> Option<[u64; 2]> {
        Some(self.cut.width).filter(|width| width[0] != width[1])
    }

    pub fn spent(&self, design: &Design) -> Result<f64> {
        let bill = || design.refuse_unbounded("bill").map(|()| Bill::new(design));
        let width = f64::from(design.link.width);
        Ok(match (self.budget.resource, self.budget.payload_only) {
            (Resource::Wires, true) => design.graph.hops().count() as f64 * width,
            (Resource::Wires, false) => bill()?.total()[Measure::Wires],
            (Resource::Bisection, true) => self.cut.width[1] as f64 * width,
            (Resource::Bisection, false) => self.cut.wires(design) as f64,
            (Resource::Pins, true) => most_pins(design, |wires| wires.payload) as f64,
            (Resource::Pins, false) => most_pins(design, LinkWires::all) as f64,
            (Resource::BufferBits, true) => bill()?.with_terminals()[Measure::BufferSlots] * width,
            (Resource::BufferBits, false) => bill()?.with_terminals()[Measure::BufferBits],
            (Resource::Area, _) => bill()?.with_terminals()[Measure::AreaMm2],
            (Resource::Power, _) => {
                let bill = bill()?;
                bill.peak_watts_with_terminals(self.power_ghz.unwrap_or(bill.clock().ghz.0))
            }
        })
    }
}
