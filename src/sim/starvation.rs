//! Sources that never let up could hold a trace or a batch back for ever. Tells when they seem to.

use crate::base::Cycle;
use crate::netlist::Design;
use crate::traffic::synthetic::Traffic;

const LEAST: Cycle = 100_000;

/// How long work may wait beside `traffic` with nothing getting through, if none of its own
/// messages has more than `longest_bits`.
pub fn starvation_timeout(design: &Design, traffic: &[Traffic], longest_bits: u64) -> Cycle {
    let interface = &design.interface;
    let forms = traffic.iter().flat_map(Traffic::forms);
    let bits = forms.map(|form| form.size.most_bits()).fold(longest_bits, u64::max);
    let overhead = interface.overhead.map_or(0, |it| it.send_cycles + it.receive_cycles);
    let links = Cycle::from(design.link.cycles) + Cycle::from(interface.link_cycles);
    let delays = interface.setup_cycles + interface.reply_cycles + overhead + links;
    let paces =
        design.graph.links().iter().map(|&link| design.cycles_per_flit(link).ceil() as Cycle);
    let pace =
        paces.fold(interface.accept_cycles.into(), Cycle::max) + design.longest_memory_wait();
    let message = interface.packing.flits(bits).saturating_mul(pace);
    // A message may fairly wait for one from every terminal, and more than once.
    message.saturating_add(delays).saturating_mul(4 * u64::from(design.terminals())).max(LEAST)
}
