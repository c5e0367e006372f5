//! What copiers, combiners, reducers and memories ask of the rest of a network.

use super::Design;
use super::fit::raise_or_cut;
use super::obstacles::{refuse_any, refuse_stop_wires, refuse_supervision};
use super::terminals::check_terminal;
use crate::base::error::Result;
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::base::{TerminalId, Vc};
use crate::config::error::{Checked, ConfigError};
use crate::routing::Position;
use crate::switch::design::{Front, SwitchDesign};
use crate::topology::End;

impl Design {
    /// Whether any switch does more than switch.
    pub(crate) fn computes(&self) -> bool {
        self.switch_designs.iter().any(|design| design.front.is_present())
    }

    pub(crate) fn has_operations(&self) -> bool {
        self.traffic.iter().any(|traffic| traffic.operation.is_some())
    }

    /// Refuses a multicast that a copier could not hold while it reads it out again.
    pub(crate) fn check_copies_fit(&self, bits: u64) -> Result<()> {
        self.check_copier_room(bits).map_err(ConfigError::at_key)
    }

    pub(super) fn check_copier_room(&self, bits: u64) -> Checked<()> {
        let packing = self.interface.packing;
        let flits = packing.packet(packing.flits(bits));
        let depth = |design: &SwitchDesign| design.input_buffer.map_or(1, |buffer| buffer.depth);
        let copiers = self.switch_designs.iter().filter(|design| design.front.copies);
        let shallowest = copiers.filter(|it| depth(it) < flits).min_by_key(|it| depth(it));
        let Some(design) = shallowest else { return Ok(()) };
        let message = format!("a copier must hold a whole packet of {flits} flits");
        let remedy = raise_or_cut(flits, depth(design));
        Err(ConfigError::new("input_buffer.depth", message).remedy(remedy).in_switch(&design.name))
    }

    /// By switch, how many of its inputs lie on the routes to the reducers' root. `None` unless
    /// those routes form a tree.
    pub(crate) fn contributors(&self, root: TerminalId) -> Option<Vec<u16>> {
        let (graph, header) = (&self.graph, Header { destination: root, ..Header::default() });
        let entry = self.routes.entry_channels().first().copied().unwrap_or(u64::MAX);
        let from_terminal = |terminal| (graph.leaving(End::Terminal(terminal)), entry);
        let mut pending: Vec<_> = (0..graph.terminals()).map(from_terminal).collect();
        let mut switches = vec![(0, None); graph.switches() as usize];
        let mut taken = vec![0u64; graph.links().len()];
        while let Some((link, channels)) = pending.pop() {
            let End::Switch(switch, input) = graph.links()[link].to else { continue };
            let new = channels & low_bits(self.link_plan(link).link.channels) & !taken[link];
            let (inputs, output) = &mut switches[switch as usize];
            *inputs += u16::from(taken[link] == 0);
            taken[link] |= new;
            for channel in ones(new).map(|channel| channel as Vc) {
                let route = self.routing.route(Position { switch, input, channel }, &header);
                if *output.get_or_insert(route.output) != route.output {
                    return None;
                }
                pending.push((graph.outputs(switch).nth(route.output.into())?, route.channels));
            }
        }
        Some(switches.into_iter().map(|switch| switch.0).collect())
    }
}

pub fn check(design: &Design, copies: u32) -> Checked<()> {
    let is_adaptive = (design.routes_adaptively(), "adaptive routing");
    let has_copies = (copies * design.interface.ports > 1, "terminals that have several links");
    if design.has_operations() {
        let is_circuitous =
            matches!(design.routes.name, "valiant" | "hierarchical") || design.routes.is_users;
        let may_loop = (is_circuitous, "routes that may pass a switch twice");
        let sets_copies = (!design.routes.class_copies.is_empty(), "`routing.class_copies`");
        refuse_any("traffic.operation", &[is_adaptive, has_copies, may_loop, sets_copies])?;
        check_operations(design)?;
    }
    let first = &design.switch_designs[0];
    for switch in &design.switch_designs {
        let Front { copies, combiner, root, .. } = switch.front;
        let units =
            [("copier", copies), ("reducer", root.is_some()), ("combiner", combiner.is_some())];
        if let Some((key, _)) = units.into_iter().find(|unit| unit.1) {
            refuse_any(key, &[is_adaptive])
                .and_then(|()| refuse_stop_wires(key, design))
                .and_then(|()| refuse_supervision(key, design))
                .map_err(|refusal| refusal.in_switch(&switch.name))?;
        }
        if (copies, root) != (first.front.copies, first.front.root) {
            let key = if copies == first.front.copies { "reducer" } else { "copier" };
            let message = format!("differs from that of `{}`", first.name);
            let remedy = "give every design the same one, or none";
            return Err(ConfigError::new(key, message).remedy(remedy).in_switch(&switch.name));
        }
    }
    if let Some(root) = first.front.root {
        refuse_any("reducer", &[has_copies])
            .and_then(|()| check_root(design, root))
            .map_err(|refusal| refusal.in_switch(&first.name))?;
    }
    let multicasts = design.all_traffic().filter(|traffic| traffic.pattern.is_multicast());
    multicasts
        .flat_map(|it| it.forms())
        .try_for_each(|it| design.check_copier_room(it.size.most_bits()))
}

fn check_root(design: &Design, root: TerminalId) -> Checked<()> {
    check_terminal("reducer.root", root, design.terminals())?;
    if design.routing.vias() > 1 || design.contributors(root).is_none() {
        return Err(ConfigError::new("reducer", "the routes to its root do not form a tree")
            .remedy("use a routing that leaves each switch by one output for each destination"));
    }
    Ok(())
}

fn check_operations(design: &Design) -> Checked<()> {
    let packing = design.interface.packing;
    let forms = design.traffic.iter().filter(|it| it.operation.is_some()).flat_map(|it| it.forms());
    let longest = forms.map(|form| packing.flits(form.size.most_bits())).max().unwrap_or(1);
    if longest > packing.packet_flits.into() {
        return Err(ConfigError::new("interface.packet_flits", "cuts an operation up")
            .remedy(format!("give {longest} or more")));
    }
    // An absorbed request's tail could otherwise be overtaken by its own reply.
    let interleaves = |it: &&SwitchDesign| it.front.combiner.is_some() && it.channels() > 1;
    let switch = design.switch_designs.iter().find(interleaves);
    let Some(switch) = switch.filter(|_| longest > 1) else { return Ok(()) };
    let refusal = ConfigError::new("combiner", "with virtual channels it merges only single flits");
    Err(refusal.remedy("widen the link, or shorten the messages").in_switch(&switch.name))
}
