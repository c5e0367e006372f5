//! How the designs at the two ends of each link settle its timing and size.

use super::Design;
use crate::base::flit::FlitFormat;
use crate::base::packet::Header;
use crate::base::{SwitchId, TerminalId, bits_for};
use crate::component::link::PipelinedLink;
use crate::switch::design::SwitchDesign;
use crate::switch::site::{LinkPlan, Site};
use crate::topology::{End, LinkId};

impl Design {
    pub(crate) fn flit_format(&self) -> FlitFormat {
        let stamped = self.switch_designs.iter().any(SwitchDesign::reads_age);
        FlitFormat {
            payload: self.link.width,
            destination: bits_for(self.terminals() as usize),
            stamp: if stamped { Header::STAMP_BITS } else { 0 },
        }
    }

    /// A link has the channels that both of its ends have. Where the receiver has no buffer of a
    /// stated depth (a bare latch, or a terminal), it takes as many flits as the round trip needs.
    pub(crate) fn link_plan(&self, link: LinkId) -> LinkPlan {
        let link = self.graph.links()[link];
        let design_at = |end| match end {
            End::Switch(switch, _) => Some(self.switch_design(switch)),
            End::Terminal(_) => None,
        };
        let (sender, receiver) = (design_at(link.from), design_at(link.to));
        let (cycles, credit_cycles) = match link.hop() {
            Some(_) => (link.cycles.map_or(self.link.cycles, u16::from), self.link.credit_cycles),
            None => (self.interface.link_cycles, 0),
        };
        let channels =
            sender.into_iter().chain(receiver).map(SwitchDesign::channels).min().unwrap_or(1);
        let narrowed = link.hop().and_then(|hop| self.packaging.link_width(&self.graph, hop));
        let payload = narrowed.map_or(self.link.width, |wires| wires.min(self.link.width));
        let beats = self.link.width.div_ceil(payload) as u16;
        let plan = LinkPlan {
            link: PipelinedLink { cycles, credit_cycles, channels, payload, beats },
            exit_cycles: sender.map_or(0, SwitchDesign::exit_cycles),
            entry_cycles: receiver.map_or(0, SwitchDesign::entry_cycles),
            release_cycles: receiver.map_or(0, SwitchDesign::release_cycles),
            credits: 0,
        };
        let buffer = receiver.and_then(|design| design.input_buffer);
        let round_trip = plan.flit_delay() + plan.credit_delay();
        LinkPlan { credits: buffer.map_or(round_trip, |buffer| buffer.depth), ..plan }
    }

    pub(crate) fn site(&self, switch: SwitchId) -> Site {
        Site {
            format: self.flit_format(),
            inputs: self.graph.inputs(switch).map(|link| self.link_plan(link)).collect(),
            outputs: self.graph.outputs(switch).map(|link| self.link_plan(link)).collect(),
        }
    }

    pub(crate) fn terminal_site(&self, terminal: TerminalId) -> Site {
        let end = End::Terminal(terminal);
        Site {
            format: self.flit_format(),
            inputs: vec![self.link_plan(self.graph.reaching(end))],
            outputs: vec![self.link_plan(self.graph.leaving(end))],
        }
    }
}
