//! One rank's file, cut down to what a replay needs.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::Read;

use super::groups::{self, Described};
use super::schema::{CommType, Node, NodeType, Value};
use super::stream::Stream;
use crate::base::error::{Error, Result};
use crate::trace::ranks::{MAX_DEPENDENCIES, MAX_NODES, within};
use crate::trace::sheet::shown;

const MAX_GROUP_MEMBERS: usize = 1 << 27;
/// A kernel's name can run to pages.
const NAME_BYTES: usize = 40;

/// What the ranks of a trace have used of the limits that they share.
#[derive(Default)]
pub struct Budget {
    nodes: usize,
    dependencies: usize,
    group_members: usize,
}

fn spend(used: &mut usize, count: usize, limit: usize, what: &str) -> Result<()> {
    *used += count;
    within(*used, limit, what)
}

#[derive(Default)]
pub struct Rank {
    /// In the file's order.
    pub operations: Vec<Operation>,
    /// The groups that the trace itself describes.
    pub groups: Vec<Described>,
    /// How many control dependencies name no node.
    pub dangling: u64,
}

pub struct Operation {
    pub name: String,
    pub is_on_cpu: bool,
    pub microseconds: u64,
    pub work: Work,
    /// The places of those that it waits for, and their ids until the file has been read.
    pub after: Vec<u64>,
}

pub enum Work {
    Compute,
    Send {
        to: u64,
        bytes: u64,
        tag: u64,
    },
    Receive {
        from: u64,
        bytes: u64,
        tag: u64,
    },
    Collective {
        kind: CommType,
        group: Box<str>,
        root: Option<u64>,
        bytes: u64,
    },
    /// Takes its recorded time, and sends nothing.
    LeftOut {
        kind: &'static str,
        bytes: u64,
    },
}

impl Rank {
    pub fn read(number: u32, bytes: impl Read, budget: &mut Budget) -> Result<Self> {
        let mut stream = Stream::new(bytes);
        // Chakra's converter for PyTorch, which alone writes this attribute, keeps an operator's
        // caller in `ctrl_deps`, and the order that follows from that in `data_deps`.
        let controls_are_callers = stream.metadata()?.attr.iter().any(|it| it.name == "start_ts");
        let (mut rank, mut places, mut controls) = (Self::default(), HashMap::new(), Vec::new());
        while let Some(mut node) = stream.node()? {
            let place = rank.operations.len();
            if places.insert(node.id, place as u64).is_some() {
                return Err(Error::new(format!("two nodes have the id {}", node.id)));
            }
            if controls_are_callers {
                node.ctrl_deps.clear();
            }
            let dependencies = node.data_deps.len() + node.ctrl_deps.len();
            spend(&mut budget.nodes, 1, MAX_NODES, "nodes")?;
            spend(&mut budget.dependencies, dependencies, MAX_DEPENDENCIES, "dependencies")?;
            controls.extend(node.ctrl_deps.iter().map(|&id| (place, id)));
            let name = name(&node);
            rank.add(number, node, name.clone(), budget)
                .map_err(|error| error.concerning(&name))?;
        }
        rank.resolve(&places, &controls)?;
        Ok(rank)
    }

    fn add(&mut self, number: u32, node: Node, name: String, budget: &mut Budget) -> Result<()> {
        if node.name.windows(18).any(|it| it == b"process_group:init") {
            let groups = groups::of_inputs(node.inputs.as_ref().map_or(&[], |it| &it.values))?;
            let members = groups.iter().map(|it| 16 + it.pg_name.len() + it.ranks.len()).sum();
            spend(&mut budget.group_members, members, MAX_GROUP_MEMBERS, "members of groups")?;
            self.groups.extend(groups);
        }
        let is_on_cpu = whole(&node, "is_cpu_op")?.is_some_and(|it| it != 0);
        let work = work(number, &node, is_on_cpu)?;
        let (microseconds, after) = (node.duration_micros, node.data_deps);
        self.operations.push(Operation { name, is_on_cpu, microseconds, work, after });
        Ok(())
    }

    /// Turns ids into places.
    fn resolve(&mut self, places: &HashMap<u64, u64>, controls: &[(usize, u64)]) -> Result<()> {
        for Operation { name, after, .. } in &mut self.operations {
            for id in after {
                *id = *places.get(id).ok_or_else(|| {
                    Error::new(format!("{name} depends on node {id}, which is not in the file"))
                        .remedy("if the file was cut short, copy or create it again")
                })?;
            }
        }
        for &(place, id) in controls {
            match places.get(&id) {
                Some(&earlier) => self.operations[place].after.push(earlier),
                None => self.dangling += 1,
            }
        }
        for Operation { after, .. } in &mut self.operations {
            after.sort_unstable();
            after.dedup();
        }
        Ok(())
    }

    /// The places of the operations in the file's order, except that none precedes one that it
    /// waits for. Those in or behind a cycle come last.
    pub fn program_order(&self) -> Vec<usize> {
        let count = self.operations.len();
        let mut waits = vec![0; count];
        let mut waiters = vec![Vec::new(); count];
        let (mut order, mut is_listed) = (Vec::with_capacity(count), vec![false; count]);
        let mut ready = BinaryHeap::new();
        for (place, operation) in self.operations.iter().enumerate() {
            for &earlier in operation.after.iter().filter(|&&it| !is_listed[it as usize]) {
                waits[place] += 1;
                waiters[earlier as usize].push(place);
            }
            ready.extend((waits[place] == 0).then_some(Reverse(place)));
            while let Some(Reverse(next)) = ready.pop() {
                order.push(next);
                is_listed[next] = true;
                for waiter in std::mem::take(&mut waiters[next]) {
                    waits[waiter] -= 1;
                    ready.extend((waits[waiter] == 0).then_some(Reverse(waiter)));
                }
            }
        }
        order.extend((0..count).filter(|&place| !is_listed[place]));
        order
    }
}

fn name(node: &Node) -> String {
    match &node.name[..] {
        [] => format!("node {}", node.id),
        name => {
            let more = if name.len() > NAME_BYTES { "..." } else { "" };
            format!("node {} `{}{more}`", node.id, shown(&name[..name.len().min(NAME_BYTES)]))
        }
    }
}

fn work(rank: u32, node: &Node, is_on_cpu: bool) -> Result<Work> {
    let size = || whole(node, "comm_size");
    let left_out = |kind| {
        let bytes = size()?.or(whole(node, "tensor_size")?).unwrap_or(0);
        Ok(Work::LeftOut { kind, bytes })
    };
    let Ok(node_type) = NodeType::try_from(node.node_type) else {
        return left_out("node of an unknown type");
    };
    match node_type {
        NodeType::Comp | NodeType::Metadata => Ok(Work::Compute),
        NodeType::Invalid => left_out("INVALID_NODE"),
        NodeType::MemLoad => left_out("MEM_LOAD_NODE"),
        NodeType::MemStore => left_out("MEM_STORE_NODE"),
        // The host's call, such as `c10d::allreduce_`, that launches the accelerator's operation.
        _ if is_on_cpu && size()?.is_none() && value(node, "comm_type").is_none() => {
            Ok(Work::Compute)
        }
        NodeType::CommSend => match (peer(rank, node, "comm_src", "comm_dst")?, size()?) {
            (Some(to), Some(bytes)) => Ok(Work::Send { to, bytes, tag: tag(node)? }),
            _ => left_out("COMM_SEND_NODE with no comm_dst or comm_size"),
        },
        NodeType::CommRecv => match (peer(rank, node, "comm_dst", "comm_src")?, size()?) {
            (Some(from), Some(bytes)) => Ok(Work::Receive { from, bytes, tag: tag(node)? }),
            _ => left_out("COMM_RECV_NODE with no comm_src or comm_size"),
        },
        NodeType::CommColl => {
            let kind = whole(node, "comm_type")?.and_then(|it| i32::try_from(it).ok());
            let Some(kind) = kind.and_then(|it| CommType::try_from(it).ok()) else {
                return left_out("COMM_COLL_NODE of an unknown comm_type");
            };
            let Some(bytes) = size()?.or((kind == CommType::Barrier).then_some(0)) else {
                return left_out("COMM_COLL_NODE with no comm_size");
            };
            let root = match kind {
                CommType::Broadcast | CommType::Scatter => whole(node, "comm_src")?,
                CommType::Reduce | CommType::Gather => whole(node, "comm_dst")?,
                _ => None,
            };
            Ok(Work::Collective { kind, group: group(node)?, root, bytes })
        }
    }
}

/// The other end of a message, whose `own` end can only be this rank.
fn peer(rank: u32, node: &Node, own: &str, other: &str) -> Result<Option<u64>> {
    match whole(node, own)? {
        Some(named) if named != u64::from(rank) => {
            Err(Error::new(format!("its `{own}` is {named}, but the file is that of rank {rank}")))
        }
        _ => whole(node, other),
    }
}

/// Chakra's feeder takes a tag as 32 bits without a sign.
fn tag(node: &Node) -> Result<u64> {
    match value(node, "comm_tag").flatten().and_then(Value::integer).map(i32::try_from) {
        Some(Ok(tag)) => Ok(tag.cast_unsigned().into()),
        _ => Ok(whole(node, "comm_tag")?.unwrap_or(0)),
    }
}

fn group(node: &Node) -> Result<Box<str>> {
    const LONGEST: usize = 256;
    match value(node, "pg_name") {
        Some(Some(Value::Text(name))) if name.len() > LONGEST => {
            Err(Error::new(format!("its `pg_name` is longer than {LONGEST} bytes")))
        }
        Some(Some(Value::Text(name))) => Ok(String::from_utf8_lossy(name).into()),
        _ => Ok(whole(node, "pg_name")?.map_or(String::new(), |it| it.to_string()).into()),
    }
}

/// An attribute that is there, and its value if that is a single one.
fn value<'a>(node: &'a Node, name: &str) -> Option<Option<&'a Value>> {
    node.attr.iter().rfind(|it| it.name == name).map(|it| it.value.as_ref())
}

fn whole(node: &Node, name: &str) -> Result<Option<u64>> {
    let Some(value) = value(node, name) else { return Ok(None) };
    let whole = value.and_then(Value::integer).and_then(|it| u64::try_from(it).ok());
    whole
        .map(Some)
        .ok_or_else(|| Error::new(format!("its `{name}` is not a whole number from 0 up")))
}
