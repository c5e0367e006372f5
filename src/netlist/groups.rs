//! `[group]`, and the keys that pick terminals by number, range, group or place in the network.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use bitvec::bitvec;

use super::limits::MAX_NESTING;
use super::terminals::check_terminal;
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::names::{Item, Items, beginning_with, range};
use crate::config::tracked::Tracked;
use crate::config::values::check_name;
use crate::topology::Graph;

pub type GroupSpecs = BTreeMap<String, Tracked<Items>>;
type Members = Rc<Vec<TerminalId>>;

/// What the names of terminals stand for in one network.
pub struct Directory<'a> {
    graph: &'a Graph,
    specs: &'a GroupSpecs,
    /// The groups that have been used. One that is being worked out has no members yet.
    groups: RefCell<BTreeMap<&'a str, Option<Members>>>,
    /// How many are being worked out.
    depth: Cell<usize>,
    /// Each switch's terminals, by its name.
    switches: OnceCell<BTreeMap<String, Vec<TerminalId>>>,
    /// The first error in a group, whose key is not under that of the group's user.
    error: RefCell<Option<ConfigError>>,
}

impl<'a> Directory<'a> {
    pub fn new(specs: &'a GroupSpecs, graph: &'a Graph) -> Checked<Self> {
        for name in specs.keys() {
            let in_group = |refusal: ConfigError| refusal.under(name).under("group");
            check_name("", name).map_err(in_group)?;
            if range(name).is_some() || name.ends_with('*') || name.starts_with("not ") {
                let refusal = ConfigError::new("", "would not be read as a name");
                return Err(in_group(refusal.remedy("use a word, as in `cores`")));
            }
        }
        let (groups, depth, switches, error) = Default::default();
        Ok(Self { graph, specs, groups, depth, switches, error })
    }

    /// The error in a group that caused a refusal, if one did.
    pub fn cause(&self, refusal: ConfigError) -> ConfigError {
        self.error.take().unwrap_or(refusal)
    }

    /// The terminals of a key that may be left out, of which there must be some.
    pub fn chosen(&self, key: &str, items: Option<&Items>) -> Checked<Option<Vec<TerminalId>>> {
        match items.map(|it| self.terminals(it)).transpose().map_err(|it| it.under(key))? {
            Some(none) if none.is_empty() => {
                Err(ConfigError::new(key, "names no terminal").remedy("give some, or remove it"))
            }
            chosen => Ok(chosen),
        }
    }

    /// Each once, in the order written.
    pub fn terminals(&self, list: &Items) -> Checked<Vec<TerminalId>> {
        let count = self.graph.terminals();
        let (mut chosen, mut is_chosen) = (Vec::new(), bitvec![0; count as usize]);
        for (index, item) in list.items.iter().enumerate() {
            let left_out = match item {
                Item::Name(name) => name.strip_prefix("not "),
                Item::Number(_) => None,
            };
            let named = left_out.map_or_else(|| self.item(item), |it| self.named(it.trim()));
            let named = named.map_err(|refusal| list.blame(index, refusal))?;
            if left_out.is_none() {
                chosen.extend(named.iter().filter(|&&it| !is_chosen.replace(it as usize, true)));
                continue;
            }
            if index == 0 {
                chosen.extend(0..count);
                is_chosen.fill(true);
            }
            named.iter().for_each(|&it| is_chosen.set(it as usize, false));
            chosen.retain(|&it| is_chosen[it as usize]);
        }
        Ok(chosen)
    }

    /// The same, but a number that is listed twice counts twice.
    pub fn with_repeats(&self, list: &Items) -> Checked<Vec<TerminalId>> {
        let distinct = self.terminals(list)?;
        let number = |item: &Item| if let Item::Number(it) = item { Some(*it) } else { None };
        Ok(list.items.iter().map(number).collect::<Option<_>>().unwrap_or(distinct))
    }

    fn item(&self, item: &Item) -> Checked<Members> {
        match item {
            &Item::Number(it) => Ok(vec![check_terminal("", it, self.graph.terminals())?].into()),
            Item::Name(name) => self.named(name),
        }
    }

    fn named(&self, name: &str) -> Checked<Members> {
        if let Some((name, spec)) = self.specs.get_key_value(name) {
            return self.group(name, spec.read());
        }
        let Some(range) = range(name) else { return self.on_switches(name).map(Rc::new) };
        if range.is_empty() {
            let message = format!("`{}` runs backwards", shown(name));
            return Err(ConfigError::new("", message).remedy("put the lower number first"));
        }
        check_terminal("", *range.end(), self.graph.terminals())?;
        Ok(Rc::new(range.collect()))
    }

    fn group(&self, name: &'a str, spec: &Items) -> Checked<Members> {
        let depth = self.depth.get();
        let flaw = match self.groups.borrow().get(name) {
            Some(Some(members)) => return Ok(members.clone()),
            Some(None) => Some(format!("`{}` would contain itself", shown(name))),
            None => (depth > MAX_NESTING).then(|| format!("nests over {MAX_NESTING} groups deep")),
        };
        if let Some(flaw) = flaw {
            return Err(ConfigError::new("", flaw).remedy("list the terminals here"));
        }
        self.groups.borrow_mut().insert(name, None);
        self.depth.set(depth + 1);
        let members = self.terminals(spec);
        self.depth.set(depth);
        let members = Rc::new(members.inspect_err(|refusal| {
            self.error.borrow_mut().get_or_insert(refusal.clone().under(name).under("group"));
        })?);
        self.groups.borrow_mut().insert(name, Some(members.clone()));
        Ok(members)
    }

    /// Those that send to a switch, to the switches of a placed network, or to all whose names
    /// begin with what stands before a `*`.
    fn on_switches(&self, name: &str) -> Checked<Vec<TerminalId>> {
        let switches = self.switches.get_or_init(|| {
            let mut switches = BTreeMap::<_, Vec<_>>::new();
            for terminal in 0..self.graph.terminals() {
                let name = self.graph.switch_name(self.graph.entry(terminal).0);
                switches.entry(name).or_default().push(terminal);
            }
            switches
        });
        let start = name.strip_suffix('*').map_or_else(|| format!("{name}."), String::from);
        let lists = switches.get(name).into_iter().chain(beginning_with(switches, &start));
        let mut terminals: Vec<_> = lists.flatten().copied().collect();
        terminals.sort_unstable();
        if !terminals.is_empty() {
            return Ok(terminals);
        }
        let message = format!("`{}` is no group, and no node that has terminals", shown(name));
        let refusal = ConfigError::new("", message)
            .remedy("give numbers, a range such as \"0-15\", or a name from `[group]`");
        let outer = switches.keys().map(|it| it.split('.').next().unwrap_or(it));
        let known = self.specs.keys().map(String::as_str).chain(itertools::Itertools::dedup(outer));
        Err(refusal.expected_one_of(name, known))
    }
}
