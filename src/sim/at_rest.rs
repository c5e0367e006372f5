//! One switch or terminal described at reset, with no network built round it.

use super::interface::Interface;
use super::network::Network;
use crate::base::packet::Packets;
use crate::base::{SwitchId, TerminalId};
use crate::component::describe::{Cell, Reader};
use crate::netlist::Design;
use crate::switch;
use crate::switch::io::Lookup;
use crate::switch::site::{Quiet, Site};
use crate::switch::view::View;
use crate::topology::End;

pub fn describe_switch(design: &Design, switch: SwitchId, reader: &mut dyn Reader) {
    describe_switch_at(design, switch, &design.site(switch), reader);
}

/// As it would be with other links round it.
pub fn describe_switch_at(design: &Design, switch: SwitchId, site: &Site, reader: &mut dyn Reader) {
    let built_as = design.switch_design(switch);
    let cell = Cell::Switch { inputs: site.inputs.len(), outputs: site.outputs.len() };
    let lookup = Lookup { now: 0, switch, routing: &*design.routing, packets: &Packets::default() };
    reader.instance(design.graph.switch_name(switch).as_str(), cell, |reader| {
        let built = switch::build(built_as, site, 0, Network::seed(switch));
        built.describe(reader, &View::new((built_as, site), lookup, &Quiet));
    });
}

pub fn describe_terminal(design: &Design, terminal: TerminalId, reader: &mut dyn Reader) {
    let site = design.terminal_site(terminal);
    let cell = Cell::Interface { channels: site.outputs[0].link.channels };
    reader.instance(design.graph.node_name(End::Terminal(terminal)).as_str(), cell, |reader| {
        Interface::new(design, terminal, &site.outputs[0]).describe(
            reader,
            (design, &site),
            0,
            &Quiet,
        );
    });
}
