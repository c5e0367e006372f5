//! The terminals on which a kernel runs.

use itertools::Itertools;

use super::KernelSpec;
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::netlist::groups::Directory;
use crate::netlist::terminals::check_terminal;

pub struct Ranks {
    /// By rank.
    pub terminals: Vec<TerminalId>,
    /// By rank, whether it sends and whether it receives.
    pub roles: Vec<[bool; 2]>,
    /// The key that chose them, if one did.
    key: Option<&'static str>,
}

impl Ranks {
    pub fn count(&self) -> u32 {
        self.terminals.len() as u32
    }

    pub fn of(&self, key: &str, terminal: TerminalId) -> Checked<u32> {
        let rank = self.terminals.iter().position(|&it| it == terminal).ok_or_else(|| {
            ConfigError::new(key, format!("terminal {terminal} has no part in the kernel"))
                .remedy("name one of the `sources`")
        });
        rank.map(|rank| rank as u32)
    }

    /// Refuses a choice of terminals for what needs them all.
    pub fn refuse_choice(&self, what: &str) -> Checked<()> {
        let refusal = |key| ConfigError::senseless(key, &format!("{what} takes every terminal"));
        self.key.map(refusal).map_or(Ok(()), Err)
    }
}

impl KernelSpec {
    /// Only a total exchange and a broadcast can have destinations other than their sources.
    pub(super) fn ranks(&self, name: &str, directory: &Directory, count: u32) -> Checked<Ranks> {
        let sources = directory.chosen("sources", self.sources.as_ref())?;
        let destinations = directory.chosen("destinations", self.destinations.as_ref())?;
        let key =
            sources.as_ref().map(|_| "sources").or(destinations.as_ref().map(|_| "destinations"));
        let root = self.root.map(|root| check_terminal("root", root.0, count)).transpose()?;
        let all = || (0..count).collect();
        let is_same = |a: &[_], b: &[_]| a.iter().sorted().eq(b.iter().sorted());
        let ends: [Vec<_>; 2] = match (name, sources, destinations) {
            (_, sources, None) => [(); 2].map(|()| sources.clone().unwrap_or_else(all)),
            (_, Some(from), Some(to)) if is_same(&from, &to) => [from, to],
            ("total-exchange", from, Some(to)) => [from.unwrap_or_else(all), to],
            ("broadcast", None, Some(to)) => [vec![root.unwrap_or(0)], to],
            ("broadcast", Some(from), Some(to)) if from == [root.unwrap_or(from[0])] => [from, to],
            ("broadcast", Some(_), Some(_)) => {
                let message = "a broadcast to `destinations` has one source, its root";
                return Err(ConfigError::new("sources", message).remedy("name only that"));
            }
            (_, None, Some(to)) => [to.clone(), to],
            (_, Some(_), Some(_)) => {
                let message =
                    format!("in `{name}`, the terminals that send are those that receive");
                return Err(ConfigError::new("destinations", message).remedy("give only `sources`"));
            }
        };
        let (mut roles, mut terminals) = (vec![[false; 2]; count as usize], Vec::new());
        for (role, listed) in ends.into_iter().enumerate() {
            for terminal in listed {
                terminals.extend((roles[terminal as usize] == [false; 2]).then_some(terminal));
                roles[terminal as usize][role] = true;
            }
        }
        let roles = terminals.iter().map(|&it| roles[it as usize]).collect();
        Ok(Ranks { terminals, roles, key })
    }
}
