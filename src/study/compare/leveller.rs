//! Scales the cases of a sweep, one by one, to what the first spends.

use std::collections::HashMap;

use serde_json::json;

use super::budget::Meter;
use super::scale::{self, Change};
use super::traffic::{self, Demand};
use super::{Budget, Knob};
use crate::base::error::Result;
use crate::netlist::Netlist;

pub struct Leveller {
    first: Netlist,
    /// By the terms and the hardware, since most cases differ only in their traffic.
    changes: HashMap<String, Vec<Change>>,
}

impl Leveller {
    pub fn new(first: Netlist) -> Self {
        Self { first, changes: HashMap::new() }
    }

    /// What scales a netlist, and leaves its sources sending as many bytes as before.
    pub fn assignments(
        &mut self,
        own: &Netlist,
        terms: (Budget, Knob),
        has_trace: bool,
    ) -> Result<Vec<String>> {
        let key = json!([terms, own.clone().hardware().contents()]).to_string();
        if !self.changes.contains_key(&key) {
            self.changes.insert(key.clone(), self.fit(own, terms)?);
        }
        let changes: Vec<_> = self.changes[&key].iter().map(Change::assignment).collect();
        if changes.is_empty() {
            return Ok(changes);
        }
        let mut netlist = traffic::as_run(own, has_trace);
        let in_bytes = Vec::from_iter(traffic::in_bytes(&netlist)?);
        in_bytes.iter().try_for_each(|it| netlist.set(it))?;
        let demand = Demand::of((&netlist.check()?, 1.0));
        changes.iter().try_for_each(|it| netlist.set(it))?;
        let scaled = netlist.check()?;
        let loads = demand.stated.map(|level| demand.assignments((&scaled, 1.0), level));
        Ok([in_bytes, changes, loads.unwrap_or_default()].concat())
    }

    fn fit(&self, own: &Netlist, (budget, knob): (Budget, Knob)) -> Result<Vec<Change>> {
        let (first, hardware) =
            (self.first.clone().check_hardware()?, own.clone().check_hardware()?);
        let amount = scale::whole_budget(Meter::new(budget, &first).spent(&first), budget)?.spent.0;
        Ok(scale::fit(own, &hardware, &Meter::new(budget, &hardware), knob, amount)?.changes)
    }
}
