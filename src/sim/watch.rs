//! Which switches and terminals a run's frames describe.

use std::collections::BTreeSet;

use super::simulation::Simulation;
use crate::base::SwitchId;
use crate::base::flit::Flit;
use crate::netlist::Design;
use crate::switch::ports::PortConfig;
use crate::topology::{End, LinkId};

/// The switches and terminals that frames describe. Each keeps its place in the list.
#[derive(Debug, Clone, Default)]
pub struct Watch {
    pub(super) nodes: Vec<Node>,
    followed: Option<Followed>,
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    /// For a switch, its port 0.
    pub end: End,
    pub name: String,
    pub port_config: PortConfig,
}

#[derive(Debug, Clone, Default)]
struct Followed {
    message: u64,
    reached: BTreeSet<SwitchId>,
    watched: BTreeSet<SwitchId>,
}

impl Node {
    fn new(design: &Design, end: End) -> Self {
        let port_config = match end {
            End::Switch(switch, _) => design.port_config(switch),
            End::Terminal(terminal) => design.terminal_port_config(terminal),
        };
        Self { end, name: design.graph.node_name(end), port_config }
    }
}

impl Watch {
    /// Those whose instance names are `wanted`.
    pub fn new(design: &Design, wanted: impl Fn(&str) -> bool) -> Self {
        let ends = design.graph.nodes().filter(|&end| wanted(&design.graph.node_name(end)));
        Self { nodes: ends.map(|end| Node::new(design, end)).collect(), followed: None }
    }

    /// The switches on one message's way, each from before a flit of it is on its pins.
    pub fn following(message: u64) -> Self {
        Self { followed: Some(Followed { message, ..Followed::default() }), ..Self::default() }
    }

    /// False while the followed message cannot yet enter, so that the wait costs no frames.
    pub(super) fn is_due(&self, simulation: &Simulation) -> bool {
        let entering = simulation.terminals.message_records.entered
            + u64::from(simulation.design.graph.terminals());
        self.followed.as_ref().is_none_or(|followed| followed.message < entering)
    }

    /// Adds the switches that the followed message is heading for. `sent` gives the flit that was
    /// granted a link in the cycle before.
    pub(super) fn keep_up(
        &mut self,
        simulation: &Simulation,
        sent: impl Fn(LinkId) -> Option<Flit>,
    ) {
        let Some(Followed { message, reached, watched }) = &mut self.followed else { return };
        let (design, graph) = (&*simulation.design, &simulation.design.graph);
        let far_switch = |link: LinkId| graph.links()[link].hop().map(|(_, to)| to);
        let is_followed = |flit: Flit| simulation.record_of(flit).number == *message;
        let ahead: Vec<_> = if reached.is_empty() {
            let message_record = simulation.under_way().find(|it| it.number == *message);
            let endpoints =
                |source| (source..graph.terminals()).step_by(design.terminals() as usize);
            let endpoints = message_record.into_iter().flat_map(|it| endpoints(it.message.source));
            endpoints.map(|endpoint| graph.entry(endpoint).0).collect()
        } else {
            let outputs = reached.iter().flat_map(|&switch| graph.outputs(switch));
            let taken = outputs.filter(|&link| sent(link).is_some_and(is_followed));
            taken.flat_map(far_switch).collect()
        };
        // Over such a link a flit is on the far pins in the very cycle of its grant.
        let is_instant = |&link: &LinkId| {
            let plan = design.link_plan(link);
            plan.flit_delay() - plan.entry_cycles == 1
        };
        for switch in ahead.into_iter().filter(|&switch| reached.insert(switch)) {
            let next = graph.outputs(switch).filter(is_instant).flat_map(far_switch);
            let new = [switch].into_iter().chain(next).filter(|&switch| watched.insert(switch));
            self.nodes.extend(new.map(|switch| Node::new(design, End::Switch(switch, 0))));
        }
    }
}
