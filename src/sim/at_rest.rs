//! One switch or terminal described at reset, with no network built round it.

use super::engine::Network;
use super::interface::Interface;
use crate::base::{SwitchId, TerminalId};
use crate::component::describe::{Cell, Reader};
use crate::netlist::Design;
use crate::switch;
use crate::switch::lookup::Surroundings;
use crate::switch::ports::{PortConfig, Quiet};
use crate::switch::view::View;
use crate::topology::End;

pub fn describe_switch(design: &Design, switch: SwitchId, reader: &mut dyn Reader) {
    describe_switch_at(design, switch, &design.port_config(switch), reader);
}

/// As it would be with other links round it.
pub fn describe_switch_at(
    design: &Design,
    switch: SwitchId,
    port_config: &PortConfig,
    reader: &mut dyn Reader,
) {
    let built_as = design.switch_design(switch);
    let (ports, packets) = &Default::default();
    let around = Surroundings { now: 0, switch, ports, routing: &*design.routing, packets };
    let lookup = around.on(port_config.clock);
    reader.instance(design.graph.switch_name(switch).as_str(), Cell::SWITCH, |reader| {
        let built = switch::build(built_as, port_config, Network::seed(switch));
        built.describe(reader, &View::new(built_as, port_config, lookup, &Quiet));
    });
}

pub fn describe_terminal(design: &Design, terminal: TerminalId, reader: &mut dyn Reader) {
    let port_config = design.terminal_port_config(terminal);
    let name = design.graph.node_name(End::Terminal(terminal));
    let interface = Interface::new(design, terminal, &port_config.outputs[0]);
    interface.describe(reader, &name, (design, &port_config), 0, &Quiet);
}
