//! Scales the cases of a sweep, one by one, to what the first spends.

use std::collections::HashMap;

use serde_json::json;

use super::budget::{Meter, estimated_ghz};
use super::scale::{self, Change, Fit};
use super::traffic::{self, Demand};
use super::{Budget, Knob};
use crate::base::error::Result;
use crate::netlist::Netlist;

pub struct Equalizer {
    first: Netlist,
    /// By the terms and the hardware, since most cases differ only in their traffic.
    fits: HashMap<String, Fit>,
}

impl Equalizer {
    pub fn new(first: Netlist) -> Self {
        Self { first, fits: HashMap::new() }
    }

    /// What scales a netlist, and leaves its sources sending as many bytes as before. Also gives
    /// the [rounding](Fit::rounding) of its budget.
    pub fn assignments(
        &mut self,
        own: &Netlist,
        terms: (Budget, Knob),
        has_trace: bool,
    ) -> Result<(Vec<String>, f64)> {
        let key = json!([terms, own.clone().hardware().contents()]).to_string();
        if !self.fits.contains_key(&key) {
            self.fits.insert(key.clone(), self.fit(own, terms)?);
        }
        let Fit { changes, rounding, .. } = &self.fits[&key];
        let changes: Vec<_> = changes.iter().map(Change::assignment).collect();
        if changes.is_empty() {
            return Ok((changes, *rounding));
        }
        let mut netlist = traffic::as_run(own, has_trace);
        let in_bytes = traffic::in_bytes(&netlist)?;
        in_bytes.iter().try_for_each(|it| netlist.set(it))?;
        let demand = Demand::of((&netlist.check()?, 1.0));
        changes.iter().try_for_each(|it| netlist.set(it))?;
        let scaled = netlist.check()?;
        let loads = demand.stated.map(|level| demand.assignments((&scaled, 1.0), level));
        Ok(([in_bytes, changes, loads.unwrap_or_default()].concat(), *rounding))
    }

    fn fit(&self, own: &Netlist, (budget, knob): (Budget, Knob)) -> Result<Fit> {
        let (first, hardware) =
            (self.first.clone().check_hardware()?, own.clone().check_hardware()?);
        if first.interface.reply_queue.is_some() != hardware.interface.reply_queue.is_some() {
            budget.check_reply_queues([&self.first.check()?, &own.check()?])?;
        }
        let spent = Meter::new(budget, &first, None).spent(&first);
        let amount = scale::whole_budget(spent, budget)?.spent.0;
        let is_in_cycles = first.cost.clock_ghz.or(hardware.cost.clock_ghz).is_none();
        let power_ghz = estimated_ghz(&first).ok().filter(|_| is_in_cycles);
        let meter = Meter::new(budget, &hardware, power_ghz);
        scale::fit(own, &hardware, &meter, knob, amount)
    }
}
