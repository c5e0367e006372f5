//! Matches the ranks' collectives: the nth of a group on one rank is the nth on every other.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::groups::{Described, Groups};
use super::schema::CommType;
use super::{WHOLE_TRACE, about};
use crate::base::error::{Error, Result};
use crate::program::{Action, Collective, ExecutionGraph, GroupId, Operation, Rank};
use crate::trace::Facts;
use crate::trace::sheet::shown;

/// PyTorch's name for the group of all ranks.
const DEFAULT_GROUP: &str = "0";

/// One rank's part in a collective.
pub struct Part<'a> {
    pub node: &'a str,
    pub kind: CommType,
    pub group: &'a str,
    pub root: Option<u64>,
    pub bytes: u64,
}

pub struct Collectives<'a> {
    listed: &'a Groups,
    uses_listed: bool,
    groups: Vec<Group>,
    /// Each one's place in `groups`, by its name and by the members that a rank describes for it.
    /// PyTorch gives one name to all the groups of a split.
    places: HashMap<(String, Option<Vec<Rank>>), usize>,
    /// The rank that is being read, what it describes, and the groups that it has used.
    rank: Rank,
    described: HashMap<String, Vec<Rank>>,
    joined: HashMap<String, Joined>,
    /// The first reason why the trace cannot be replayed, though it can be described.
    flaw: Option<Error>,
}

struct Group {
    id: GroupId,
    members: HashSet<Rank>,
    collectives: Vec<First>,
}

/// A collective as the first of its ranks has it.
struct First {
    rank: Rank,
    node: String,
    operation: Operation,
    root: Option<Rank>,
    parts: usize,
}

#[derive(Clone, Copy)]
struct Joined {
    place: usize,
    /// How many of the group's collectives the rank has had.
    count: u32,
}

impl<'a> Collectives<'a> {
    pub fn new(listed: &'a Groups) -> Self {
        let (groups, places, described, joined) = Default::default();
        Self { listed, uses_listed: false, groups, places, rank: 0, described, joined, flaw: None }
    }

    pub fn begin_rank(&mut self, rank: Rank, described: &[Described]) {
        self.rank = rank;
        self.described =
            described.iter().map(|it| (it.pg_name.clone(), it.ranks.clone())).collect();
        self.joined.clear();
    }

    pub fn join(&mut self, part: Part, graph: &mut ExecutionGraph) -> Action {
        // Past a flaw no number is sure, and a group that failed would be built again for each node.
        if self.flaw.is_none() {
            match self.matched(&part, graph) {
                Ok(collective) => return Action::Collective(collective),
                Err(error) => self.flaw = Some(about(self.rank, part.node, error)),
            }
        }
        // It is only counted, so a group of its own will do.
        let (operation, group) = (operation(part.kind), graph.group(vec![self.rank]));
        Action::Collective(Collective {
            operation,
            group,
            number: 0,
            bytes: part.bytes,
            root: None,
        })
    }

    fn matched(&mut self, part: &Part, graph: &mut ExecutionGraph) -> Result<Collective> {
        let name = if part.group.is_empty() { DEFAULT_GROUP } else { part.group };
        let Joined { place, count: number } = match self.joined.get(name) {
            Some(&joined) => joined,
            None => Joined { place: self.place(name, graph)?, count: 0 },
        };
        self.joined.insert(name.into(), Joined { place, count: number + 1 });
        let (group, rank, operation) = (&mut self.groups[place], self.rank, operation(part.kind));
        let member = |rank: u64| {
            Rank::try_from(rank).ok().filter(|it| group.members.contains(it)).ok_or_else(|| {
                Error::new(format!(
                    "rank {rank} is not in process group `{}`",
                    shown(name.as_bytes())
                ))
            })
        };
        member(rank.into())?;
        let root = part.root.map(member).transpose()?;
        if number as usize == group.collectives.len() {
            group.collectives.push(First {
                rank,
                node: part.node.into(),
                operation,
                root,
                parts: 0,
            });
        }
        let first = &mut group.collectives[number as usize];
        if (first.operation, first.root) != (operation, root) {
            let other = format!("rank {}'s {}", first.rank, first.node);
            let message = format!("its type or root is not that of its counterpart, {other}");
            return Err(Error::new(message).remedy(SAME_ORDER));
        }
        first.parts += 1;
        Ok(Collective { operation, group: group.id, number, bytes: part.bytes, root })
    }

    fn place(&mut self, name: &str, graph: &mut ExecutionGraph) -> Result<usize> {
        let key = (name.to_owned(), self.described.remove(name));
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        let refusal = |complaint: &str| {
            Error::new(format!("process group `{}` {complaint}", shown(name.as_bytes())))
        };
        self.uses_listed |= key.1.is_none() && self.listed.contains_key(name);
        let members = match key.1.as_ref().or(self.listed.get(name)) {
            Some(members) if !members.is_empty() => members.clone(),
            None if name != DEFAULT_GROUP => {
                return Err(refusal("is described nowhere").remedy(
                    r#"put a JSON file such as {"1": [0, 1], "2": [2, 3]} beside the ranks' files"#,
                ));
            }
            _ if graph.ranks == 1 => {
                let message = "it is a collective among all ranks, and there is only rank 0: \
                               the files of ranks 1 and up are missing";
                return Err(Error::new(message).remedy(WHOLE_TRACE));
            }
            _ => (0..graph.ranks).collect(),
        };
        if let Some(twice) = members.iter().duplicates().next() {
            return Err(refusal(&format!("lists rank {twice} twice")));
        }
        self.places.insert(key, self.groups.len());
        let id = graph.group(members.clone());
        self.groups.push(Group {
            id,
            members: members.into_iter().collect(),
            collectives: Vec::new(),
        });
        Ok(self.groups.len() - 1)
    }

    /// Gives what keeps the trace from running.
    pub fn finish(self, facts: &mut Facts) -> Option<Error> {
        let lacking = self.groups.iter().find_map(|Group { members, collectives, .. }| {
            let first = collectives.iter().find(|it| it.parts < members.len())?;
            let message = format!(
                "only {} of the group's {} ranks have this collective",
                first.parts,
                members.len()
            );
            Some(about(first.rank, &first.node, Error::new(message).remedy(SAME_ORDER)))
        });
        if self.flaw.is_none() && !self.listed.is_empty() && !self.uses_listed {
            facts.warnings.push("no node's `pg_name` needs the JSON file of process groups".into());
        }
        self.flaw.or(lacking)
    }
}

const SAME_ORDER: &str =
    "every member of a group must have the same collectives, in the same order";

fn operation(kind: CommType) -> Operation {
    match kind {
        CommType::AllReduce => Operation::AllReduce,
        CommType::Reduce => Operation::Reduce,
        CommType::AllGather => Operation::AllGather,
        CommType::Gather => Operation::Gather,
        CommType::Scatter => Operation::Scatter,
        CommType::Broadcast => Operation::Broadcast,
        CommType::AllToAll => Operation::AllToAll,
        CommType::ReduceScatter | CommType::ReduceScatterBlock => Operation::ReduceScatter,
        CommType::Barrier => Operation::Barrier,
    }
}
