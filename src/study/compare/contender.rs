//! A netlist made fit to compare: with the first one's traffic, and within its budget.

use std::sync::Arc;

use serde_json::Value;

use super::Question;
use super::budget::Meter;
use super::scale::{self, Change, Fit};
use super::traffic;
use crate::base::error::{Error, Result};
use crate::cost::Bill;
use crate::netlist::{Design, Netlist};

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

/// Also says whether the unit of time is the nanosecond.
pub fn prepare(question: &Question) -> Result<(Vec<Contender>, bool)> {
    let as_run = |netlist| traffic::as_run(netlist, question.trace.is_some());
    let stated = |netlist| {
        as_run(netlist).tree().map(|mut it| ["traffic", "background"].map(|key| it[key].take()))
    };
    let first = &question.netlists[0].1;
    let traffic = traffic::in_bytes(&as_run(first))?;
    if traffic.is_none() && question.trace.is_none() {
        return Err(Error::new("the first netlist has no traffic")
            .remedy("give it a `[traffic]` table, or use `--trace`"));
    }
    let mut contenders: Vec<Contender> = Vec::new();
    for (name, netlist) in &question.netlists {
        let amount = contenders.first().and_then(|first| Some(first.fit.as_ref()?.spent.0));
        let contender = Contender::new(name, netlist, traffic.clone(), question, amount)?;
        contenders
            .push(Contender { had_other_traffic: stated(netlist)? != stated(first)?, ..contender });
    }
    let in_ns =
        question.estimates_clocks || contenders.iter().any(|it| it.design.cost.clock_ghz.is_some());
    for Contender { design, clock, .. } in contenders.iter_mut().filter(|_| in_ns) {
        *clock = match design.cost.clock_ghz {
            Some(stated) => stated,
            None => design
                .refuse_unbounded("estimated clock")
                .map(|()| Bill::new(design).clock().ghz.0)?,
        };
    }
    Ok((contenders, in_ns))
}

impl Contender {
    /// The first has no `amount` to keep to.
    fn new(
        name: &str,
        own: &Netlist,
        traffic: Option<String>,
        question: &Question,
        amount: Option<f64>,
    ) -> Result<Self> {
        let (mut netlist, mut assignments) = (own.clone(), Vec::from_iter(traffic));
        netlist.drop_traffic();
        netlist.drop_background();
        assignments.iter().try_for_each(|it| netlist.set(it))?;
        let (mut fit, mut bisection_doubt) = (None, None);
        let hardware = netlist.clone().check_hardware().map_err(|it| it.within(name))?;
        if let Some((budget, knob)) = question.budget {
            let meter = Meter::new(budget, &hardware);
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
