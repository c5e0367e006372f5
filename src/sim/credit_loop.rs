//! The rate that a link's credit loop allows.
//!
//! A flit has a slot at the far end from when it is sent until the sender hears that the slot is
//! free. By Little's law, the link carries no more than its slots in that time.

use super::results::{Bottleneck, CreditLimit};
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::component::link::FlowControl;
use crate::netlist::Design;
use crate::switch::design::Speedup;
use crate::switch::stalls::Stalls;
use crate::topology::{End, LinkId};

/// A link that carries this share of what its loop allows counts as held back by it.
const NEARLY_FULL: f64 = 0.9;

#[derive(Debug, Clone, Copy)]
pub struct CreditLoop<'a> {
    design: &'a Design,
    link: LinkId,
    /// The least that a slot is in use for a mean flit.
    cycles: f64,
    channels: u32,
    depth: u32,
    /// The skid registers that each VC has besides, and the slots that all of them share.
    skid: u32,
    shared: u32,
    /// The most of the latter that one VC may take.
    shared_per_vc: u32,
}

impl<'a> CreditLoop<'a> {
    /// That of a link on which at least the share `heads` of flits are heads, and which uses no more
    /// than some VCs. There is none unless it allows less than the link's capacity.
    pub fn limiting(design: &'a Design, link: LinkId, heads: f64, channels: u32) -> Option<Self> {
        let (plan, ends) = (design.link_plan(link), design.graph.links()[link]);
        if !matches!(plan.link.flow, FlowControl::Credits | FlowControl::Stop) {
            return None;
        }
        let ([sender, receiver], seen) = (design.designs_at(ends), plan.at_receiver());
        // A receiver with no stated depth has as many slots as its loop needs.
        let depth = match receiver {
            Some(receiver) => receiver.input_buffer?.depth,
            None => design.interface.credits?,
        };
        // The stages of a faster core may take no cycle of the links at all.
        let [sender, receiver] =
            [sender, receiver].map(|it| it.filter(|it| it.speedup.ticks == Speedup::CYCLES));
        let before = sender.filter(|it| it.counts_link_credits && it.output_buffer.is_some());
        let before = before.map_or(0, |it| it.crossing_cycles());
        let release =
            receiver.map_or(0, |it| it.release_cycles().saturating_sub(seen.release_cycles));
        let head = receiver.map_or(0, |it| it.head_cycles());
        let [there, back] = design.passages(link);
        let [sending, receiving] = [there.from, there.to].map(|clock| 1.0 / clock.ratio());
        // What crosses between clocks may come just before an edge, and so save most of a tick. If
        // ticks are of uneven length, it may also meet the short ones.
        let saving = |tick: f64| tick - f64::from(tick.fract() == 0.0);
        let saved = if there.from == there.to { 0.0 } else { saving(sending) + saving(receiving) };
        let on_the_way = match plan.elastic {
            // The receiver's credits go only as far as the last elastic buffer.
            Some(_) => f64::from(seen.round_trip()) * receiving,
            None => f64::from(before) * sending + there.cycles() + back.cycles() - saved,
        };
        let at_receiver = f64::from(release) + heads * f64::from(head);
        let found = Self {
            design,
            link,
            cycles: on_the_way + at_receiver * receiving,
            channels: channels.clamp(1, plan.link.channels.into()),
            depth,
            skid: seen.credits.saturating_sub(depth + plan.shared),
            shared: plan.pool,
            shared_per_vc: plan.shared,
        };
        (found.rate() < design.capacity(ends)).then_some(found)
    }

    fn slots(&self) -> f64 {
        f64::from(self.channels) * f64::from(self.depth + self.skid)
            + f64::from(self.shared_among(self.channels))
    }

    fn shared_among(&self, channels: u32) -> u32 {
        self.shared.min(channels * self.shared_per_vc)
    }

    /// In flits per cycle.
    pub fn rate(&self) -> f64 {
        self.slots() / self.cycles
    }

    /// The least depth with which some VCs fill the link.
    fn depth_for(&self, channels: u32) -> u32 {
        let in_flight = self.cycles * self.design.capacity(self.design.graph.links()[self.link]);
        let slots = (in_flight - 1e-9).ceil() as u32;
        slots
            .saturating_sub(self.shared_among(channels))
            .div_ceil(channels)
            .saturating_sub(self.skid)
    }

    pub fn limit(&self) -> CreditLimit {
        let key = match self.design.designs_at(self.design.graph.links()[self.link]) {
            [_, Some(receiver)] => format!("switch.{}.input_buffer.depth", receiver.name),
            [_, None] => "interface.credits".into(),
        };
        CreditLimit {
            cycles: self.cycles,
            rate: self.rate(),
            channels: self.channels,
            key,
            depth: self.depth,
            depth_needed: self.depth_for(self.channels),
            depth_for_one_vc: self.depth_for(1),
        }
    }
}

/// Of the links that their loops held back, the one that came closest to its limit. `flits(link)` is
/// what a link carried in a window of `cycles`, and `stalls` are that window's, by switch, if
/// they were counted.
pub(super) fn fullest(
    Simulation { design, network, .. }: &Simulation,
    flits: impl Fn(LinkId) -> u64,
    stalls: &[Stalls],
    cycles: Cycle,
) -> Option<Bottleneck> {
    let filling = |link: LinkId| {
        let flits = Some(flits(link)).filter(|&it| it > 0)?;
        let (rate, counts) = (flits as f64 / cycles as f64, network.link(link));
        let heads = (counts.packets as f64 / counts.carried as f64).min(1.0);
        let one_vc = CreditLoop::limiting(design, link, heads, 1)?;
        // A packet keeps to one VC, so the others are no help to long packets that come one by one.
        let ends = design.graph.links()[link];
        let idle = 1.0 - rate / design.capacity(ends);
        let lacked_credits = match ends.from {
            End::Switch(it, _) => stalls
                .get(it as usize)
                .is_some_and(|it| 2.0 * it.no_credit as f64 > idle * cycles as f64),
            End::Terminal(_) => true,
        };
        let is_alone = heads * one_vc.slots() < 1.0 && idle > 1.0 - NEARLY_FULL && lacked_credits;
        let loops =
            [CreditLoop::limiting(design, link, heads, u32::MAX), is_alone.then_some(one_vc)];
        let found = loops.into_iter().flatten().find(|it| rate >= NEARLY_FULL * it.rate())?;
        Some(((rate / found.rate() - 1.0).abs(), found))
    };
    let full = (0..design.graph.links().len()).filter_map(filling);
    let (_, found) = full.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let (graph, link) = (&design.graph, design.graph.links()[found.link]);
    let (from, to) = (graph.node_name(link.from), Some(graph.node_name(link.to)));
    Some(Bottleneck { from, to, credit_loop: Some(found.limit()) })
}
