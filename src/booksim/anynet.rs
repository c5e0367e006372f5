//! An anynet file: each line is a router or a node, and what it is joined to.

use std::collections::BTreeMap;
use std::path::Path;

use super::sheet::Keys;
use super::syntax;
use crate::base::error::{Error, Result};
use crate::config::error::shown;

#[derive(Debug, Default)]
pub struct Anynet {
    /// For each router, its nodes.
    routers: BTreeMap<u32, Vec<u32>>,
    /// For each node, its router.
    homes: BTreeMap<u32, u32>,
    /// The cycles from one router to another. Each link is there both ways.
    links: BTreeMap<(u32, u32), u32>,
    /// The cycles of the two links of each node that is given more than one.
    node_cycles: BTreeMap<u32, u32>,
}

#[derive(Debug, Clone, Copy)]
enum Party {
    Router(u32),
    Node(u32),
}

impl Anynet {
    pub fn read(path: &Path) -> Result<Self> {
        let mut anynet = Self::default();
        for (number, line) in (1..).zip(syntax::read(path)?.to_lowercase().lines()) {
            anynet.add_line(line).map_err(|error| error.at_line(path, number))?;
        }
        let missing = (0..).find(|node| !anynet.homes.contains_key(node)).unwrap_or(0);
        if missing < anynet.nodes().max(1) {
            let error = Error::new(format!("there is no node {missing}")).in_file(path);
            return Err(error.remedy("number the nodes from 0, without a gap"));
        }
        for (&node, router) in &anynet.homes {
            anynet.routers.entry(*router).or_default().push(node);
        }
        Ok(anynet)
    }

    pub fn nodes(&self) -> u32 {
        self.homes.len() as u32
    }

    pub fn has_node_delays(&self) -> bool {
        !self.node_cycles.is_empty()
    }

    fn add_line(&mut self, line: &str) -> Result<()> {
        let line = line.split("//").flat_map(|it| it.split('#')).next().unwrap_or("");
        let words = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';');
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        let Some(kind) = words.next() else { return Ok(()) };
        let first = self.party(kind, words.next())?;
        while let Some(kind) = words.next() {
            let other = self.party(kind, words.next())?;
            let delay = words.next_if(|word| !word.starts_with(char::is_alphabetic));
            self.join(first, other, delay.map_or(Ok(1), cycles)?)?;
        }
        Ok(())
    }

    fn party(&mut self, kind: &str, number: Option<&str>) -> Result<Party> {
        let party = match (kind, number.and_then(|number| number.parse().ok())) {
            ("router", Some(router)) => Party::Router(router),
            ("node", Some(node)) => Party::Node(node),
            _ => {
                let found = shown([kind, number.unwrap_or("")].join(" ").trim());
                return Err(Error::new(format!("`{found}` is no router and no node"))
                    .remedy("write lines such as `router 0 node 0 node 1 router 1 5`"));
            }
        };
        if let Party::Router(router) = party {
            self.routers.entry(router).or_default();
        }
        Ok(party)
    }

    fn join(&mut self, first: Party, other: Party, cycles: u32) -> Result<()> {
        match (first, other) {
            (Party::Router(from), Party::Router(to)) if from == to => {
                return Err(Error::new(format!("router {from} is joined to itself")));
            }
            (Party::Router(from), Party::Router(to)) => {
                self.links.insert((from, to), cycles);
                self.links.entry((to, from)).or_insert(1);
            }
            (Party::Router(router), Party::Node(node))
            | (Party::Node(node), Party::Router(router)) => {
                self.node_cycles.extend((cycles > 1).then_some((node, cycles)));
                if let Some(home) = self.homes.insert(node, router).filter(|&home| home != router) {
                    return Err(Error::new(format!("node {node} is already on router {home}")));
                }
            }
            (Party::Node(a), Party::Node(b)) => {
                return Err(Error::new(format!("nodes {a} and {b} have no router between them")));
            }
        }
        Ok(())
    }

    /// The `nodes` and `links` of a custom network.
    pub fn keys(&self) -> Keys {
        let name = |router: u32| format!("r{router}");
        let switch = |(&router, nodes): (&u32, &Vec<u32>)| {
            let cycles = nodes.iter().map(|node| self.node_cycles.get(node).map_or(1, |it| *it));
            let keys = Keys::default().with("name", name(router)).with("terminals", nodes.clone());
            keys.unless("terminal_cycles", cycles.collect(), vec![1; nodes.len()])
        };
        let link = |(&(low, high), &there): (&(u32, u32), &u32)| {
            let link = Keys::default().with("between", vec![name(low), name(high)]);
            match self.links[&(high, low)] {
                back if back == there => link.unless("cycles", there, 1),
                back => link.with("cycles", vec![there, back]),
            }
        };
        let links = self.links.iter().filter(|((from, to), _)| from < to);
        Keys::default()
            .rows("nodes", self.routers.iter().map(switch))
            .rows("links", links.map(link))
    }
}

fn cycles(word: &str) -> Result<u32> {
    const MOST: u32 = 20_000;
    word.parse().ok().filter(|cycles| (1..=MOST).contains(cycles)).ok_or_else(|| {
        Error::new(format!("a link cannot take `{}` cycles", shown(word)))
            .remedy(format!("give a whole number from 1 to {MOST}"))
    })
}
