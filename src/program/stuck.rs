//! Says why a program cannot end: a receive that nothing matches, or a cycle of waits.

use std::collections::HashMap;

use itertools::Itertools;

use super::{Action, Block, Engine, ExecutionGraph, Moment, NodeId, Rank, Running};
use crate::base::error::Error;

/// Of a longer cycle, only the first nodes are named.
const NAMED: usize = 8;

/// Follows the waits from the first node that has not ended.
pub fn explain(engine: &Engine<Running>) -> Option<Error> {
    let graph = &engine.program.graph;
    let mut node = graph.nodes().find(|&it| engine.ends[it as usize].is_none())?;
    let waits = Waits::new(engine);
    let (mut path, mut places) = (Vec::new(), HashMap::new());
    while !places.contains_key(&node) {
        places.insert(node, path.len());
        path.push(node);
        match waits.cause(node) {
            Some(cause) => node = cause,
            None => return Some(unmatched(engine, node)),
        }
    }
    if engine.messages_lost > 0 {
        return Some(unmatched(engine, node));
    }
    let cycle = &path[places[&node]..];
    let named = cycle.iter().take(NAMED).map(|&it| name(graph, it)).join(" waits for ");
    let rest = match cycle.len().saturating_sub(NAMED) {
        0 => String::new(),
        more => format!(", and through {more} more"),
    };
    let message = format!("a cycle of waits: {named}{rest}, which waits for {}", name(graph, node));
    Some(Error::new(message).remedy("take one of these dependencies away"))
}

/// What the nodes that have not ended wait for.
struct Waits<'a> {
    engine: &'a Engine<Running>,
    /// For each node that has not started, one that it needs first.
    earlier: HashMap<NodeId, NodeId>,
    /// The sends that are still to come, by their receivers.
    sends: HashMap<Rank, Vec<NodeId>>,
    /// The parts in collectives that have not ended, by context and rank.
    parts: HashMap<(u64, Rank), NodeId>,
}

impl<'a> Waits<'a> {
    fn new(engine: &'a Engine<Running>) -> Self {
        let Running { graph, unmet, .. } = &*engine.program;
        let is_left = |&node: &NodeId| engine.ends[node as usize].is_none();
        let is_unmet = |node: NodeId, moment| match moment {
            Moment::Start => unmet[node as usize] > 0,
            Moment::End => is_left(&node),
        };
        let unmet = graph.dependencies.iter().filter(|it| is_unmet(it.earlier, it.moment));
        let earlier = unmet.map(|it| (it.node, it.earlier)).collect();
        let mut waits = Self { engine, earlier, sends: HashMap::new(), parts: HashMap::new() };
        for node in graph.nodes().filter(is_left) {
            match *graph.action(node) {
                Action::Send { to, .. } => waits.sends.entry(to).or_default().push(node),
                Action::Collective(it) => {
                    _ = waits.parts.insert((it.context(), graph.rank(node)), node)
                }
                _ => {}
            }
        }
        waits
    }

    fn cause(&self, node: NodeId) -> Option<NodeId> {
        let graph = &self.engine.program.graph;
        let Some(block) = self.engine.awaited(node) else {
            return self.earlier.get(&node).copied();
        };
        if let Action::Collective(_) = graph.action(node) {
            return self.parts.get(&(block.context, block.peer)).copied();
        }
        let fits = |&send: &NodeId| {
            [graph.rank(send), Block::ANY_PEER].contains(&block.peer)
                && matches!(*graph.action(send), Action::Send { tag, .. } if [tag, Block::ANY_LABEL].contains(&block.label))
        };
        self.sends.get(&graph.rank(node))?.iter().copied().find(fits)
    }
}

fn name(graph: &ExecutionGraph, node: NodeId) -> String {
    let name = &graph.nodes[node as usize].name;
    match graph.action(node) {
        Action::Steps(_) => format!("processor {name}"),
        _ => format!("rank {}'s {name}", graph.rank(node)),
    }
}

fn unmatched(engine: &Engine<Running>, node: NodeId) -> Error {
    let graph = &engine.program.graph;
    let (name, block) = (name(graph, node), engine.awaited(node).unwrap_or_default());
    if let lost @ 1.. = engine.messages_lost {
        return Error::new(format!(
            "{name} cannot end, since the network lost {lost} of the messages"
        ))
        .remedy("have them sent again with `interface.retry`, or use switches that drop nothing");
    }
    if let Action::Collective(_) = graph.action(node) {
        let peer = block.peer;
        return Error::new(format!("{name} is a collective that nothing matches on rank {peer}"))
            .remedy("every member of a group must have the same collectives, in the same order");
    }
    let from = if block.peer == Block::ANY_PEER {
        "any rank".into()
    } else {
        format!("rank {}", block.peer)
    };
    let tag = if block.label == Block::ANY_LABEL {
        "any tag".into()
    } else {
        format!("tag {}", block.label)
    };
    Error::new(format!("{name} is a receive from {from} with {tag}, and no send matches it"))
        .remedy("add the send, or correct the rank or tag")
}
