//! A netlist made fit to compare: with the first one's traffic, and within its budget.

use std::sync::Arc;

use serde_json::Value;

use super::Question;
use super::budget::{Meter, estimated_ghz};
use super::scale::{self, Change, Fit};
use super::traffic;
use crate::base::error::{Error, Result};
use crate::netlist::{Design, Netlist};
use crate::study::units::Units;

#[derive(Debug)]
pub struct Contender {
    pub name: String,
    /// With the assignments made.
    pub netlist: Arc<Netlist>,
    /// What turns the user's netlist into this one.
    pub assignments: Vec<String>,
    pub design: Design,
    pub fit: Option<Fit>,
    /// The least and the most that its bisection width can be, if that matters and is in doubt.
    pub bisection_doubt: Option<[u64; 2]>,
    /// Whether its netlist states other traffic than it is given.
    pub had_other_traffic: bool,
    /// Its cycles in a unit of time.
    pub clock: f64,
    /// Its keys and values.
    pub tree: Value,
}

/// Also gives the units in which they are compared.
pub fn prepare(question: &Question) -> Result<(Vec<Contender>, Units)> {
    let as_run = |netlist| traffic::as_run(netlist, question.trace.is_some());
    let stated = |netlist| {
        as_run(netlist).tree().map(|mut it| ["traffic", "background"].map(|key| it[key].take()))
    };
    let first = &question.netlists[0].1;
    let traffic = traffic::in_bytes(&as_run(first))?;
    if traffic.is_empty() && question.trace.is_none() {
        return Err(Error::new("the first netlist has no traffic")
            .remedy("give it a `[traffic]` table, or use `--trace`"));
    }
    let mut in_ns = question.estimates_clocks;
    for (_, netlist) in &question.netlists {
        in_ns |= !netlist.tree()?["cost"]["clock_ghz"].is_null();
    }
    let (mut contenders, mut power_ghz) = (Vec::<Contender>::new(), None);
    for (name, netlist) in &question.netlists {
        let amount = contenders.first().and_then(|first| Some(first.fit.as_ref()?.spent.0));
        let mut it = Contender::new(name, netlist, traffic.clone(), question, amount, power_ghz)?;
        it.had_other_traffic = stated(netlist)? != stated(first)?;
        if let Some(((budget, _), first)) = question.budget.zip(contenders.first()) {
            let checked = budget.check_reply_queues([&first.design, &it.design]);
            checked.map_err(|error| error.within(name))?;
        }
        if in_ns {
            it.clock = it.design.cost.clock_ghz.map_or_else(|| estimated_ghz(&it.design), Ok)?;
        } else {
            power_ghz = power_ghz.or_else(|| estimated_ghz(&it.design).ok());
        }
        contenders.push(it);
    }
    Ok((contenders, Units { in_bytes: true, in_ns, power_ghz }))
}

impl Contender {
    /// The first has no `amount` to keep to.
    fn new(
        name: &str,
        own: &Netlist,
        traffic: Vec<String>,
        question: &Question,
        amount: Option<f64>,
        power_ghz: Option<f64>,
    ) -> Result<Self> {
        let (mut netlist, mut assignments) = (own.clone(), traffic);
        netlist.drop_traffic();
        netlist.drop_background();
        assignments.iter().try_for_each(|it| netlist.set(it))?;
        let (mut fit, mut bisection_doubt) = (None, None);
        let hardware = netlist.clone().check_hardware().map_err(|it| it.within(name))?;
        if let Some((budget, knob)) = question.budget {
            let meter = Meter::new(budget, &hardware, power_ghz);
            let fitted = match amount {
                Some(amount) => scale::fit(&netlist, &hardware, &meter, knob, amount),
                None => scale::whole_budget(meter.spent(&hardware), budget),
            };
            (fit, bisection_doubt) = (Some(fitted.map_err(|it| it.within(name))?), meter.doubt());
        }
        let changes: Vec<_> =
            fit.iter().flat_map(|it| &it.changes).map(Change::assignment).collect();
        changes.iter().try_for_each(|it| netlist.set(it))?;
        let design = netlist.check().map_err(|error| match changes.is_empty() {
            true => error.within(name),
            false => error.within(format_args!("{name}, scaled to {}", changes.join(", "))),
        })?;
        assignments.extend(changes);
        Ok(Self {
            name: name.into(),
            tree: netlist.tree()?,
            netlist: Arc::new(netlist),
            assignments,
            design,
            fit,
            bisection_doubt,
            had_other_traffic: false,
            clock: 1.0,
        })
    }
}
