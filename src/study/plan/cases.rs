//! From a plan to its cases.

use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::equal::{self, Terms};
use super::{Axis, MAX_POINTS, Plan, Subject, Varied, trace};
use crate::base::error::{Error, Result};
use crate::config::error::shown;
use crate::study::point::Point;

/// A name and its value.
pub type Parameter = (Arc<str>, Arc<str>);

/// One copy of each of the texts that many cases have.
#[derive(Default)]
pub struct Texts(HashSet<Arc<str>>);

impl Texts {
    pub fn shared(&mut self, text: &str) -> Arc<str> {
        self.0.get(text).cloned().unwrap_or_else(|| {
            let text = Arc::<str>::from(text);
            self.0.insert(text.clone());
            text
        })
    }
}

/// One netlist at one step of every axis. Each of its seeds makes a point.
#[derive(Debug, Clone)]
pub struct Case {
    /// `netlist`, and then every key that the sweep varies. A key that is varied only for other
    /// netlists has an empty value.
    pub parameters: Vec<Parameter>,
    /// With the netlist's own seed.
    pub point: Point,
    /// The share by which it could grow within its budget, if it was scaled to one.
    pub rounding: f64,
}

impl Case {
    /// The point whose seed is `index` above the netlist's own.
    pub fn seeded(&self, index: u32) -> Point {
        let first = self.point.resolved().ok().and_then(|netlist| netlist.seed());
        Point { seed: first.map(|seed| seed.wrapping_add(index.into())), ..self.point.clone() }
    }

    /// For a message.
    pub fn name(&self) -> String {
        let (netlist, keys) = (&self.parameters[0].1, self.parameters[1..].iter());
        let keys = keys.filter(|it| !it.1.is_empty()).map(|(key, value)| format!(" {key}={value}"));
        shown(netlist) + &keys.map(|it| shown(&it)).collect::<String>()
    }
}

impl Plan {
    /// By netlist, and then with the last axis running fastest.
    pub fn cases(&self) -> Result<Vec<Case>> {
        self.check_options()?;
        let count = |subject| self.axes(subject).map(Axis::steps).fold(1, usize::saturating_mul);
        let cases = self.netlist.iter().map(count).fold(0, usize::saturating_add);
        if cases.saturating_mul(self.seed_counts().1 as usize) > MAX_POINTS {
            return Err(Error::new(format!("the sweep has more than {MAX_POINTS} points"))
                .remedy("take fewer values or seeds, or split it"));
        }
        let keys = self.varied_keys();
        let (mut cases, mut texts) = (Vec::with_capacity(cases), Texts::default());
        for subject in &self.netlist {
            self.check_axes(subject)?;
            for steps in self.axes(subject).map(|it| 0..it.steps()).multi_cartesian_product() {
                cases.push(self.case(subject, &steps, &keys, &mut texts)?);
            }
        }
        self.equalize(cases, &mut texts)
    }

    pub fn varied_keys(&self) -> Vec<&str> {
        let own = self.netlist.iter().flat_map(|subject| &subject.vary);
        own.chain(&self.vary).flat_map(|axis| &axis.0).map(|it| it.key.as_str()).unique().collect()
    }

    /// Each varied key of a netlist with its step, given a step for each axis.
    pub(super) fn in_step<'a>(
        &'a self,
        subject: &'a Subject,
        steps: &[usize],
    ) -> Vec<(&'a Varied, usize)> {
        let axes = self.axes(subject).zip(steps);
        axes.flat_map(|(axis, &step)| axis.0.iter().map(move |varied| (varied, step))).collect()
    }

    fn axes<'a>(&'a self, subject: &'a Subject) -> impl Iterator<Item = &'a Axis> {
        subject.vary.iter().chain(&self.vary)
    }

    pub(super) fn check_axes(&self, subject: &Subject) -> Result<()> {
        let mut seen = HashSet::new();
        for key in self.axes(subject).flat_map(|axis| &axis.0).map(|it| it.key.as_str()) {
            let why = if self.search().is_some_and(|search| search.key == key) {
                "is varied, but the search for saturation sets it"
            } else if !seen.insert(key) {
                "is varied twice"
            } else {
                continue;
            };
            return Err(Error::new(format!("`{}` {why}", shown(key))));
        }
        Ok(())
    }

    pub(super) fn case(
        &self,
        subject: &Subject,
        steps: &[usize],
        keys: &[&str],
        texts: &mut Texts,
    ) -> Result<(Case, Terms)> {
        let steps = self.in_step(subject, steps);
        let varied = steps.iter().map(|(varied, step)| varied.assignment(*step));
        let mut assignments = self.set.iter().chain(&subject.set).cloned().chain(varied).collect();
        let (trace, terms) = (trace::take(&mut assignments)?, equal::take(&mut assignments)?);
        if trace.is_some() && self.search().is_some_and(|it| it.key.starts_with("traffic.")) {
            return Err(Error::new("a trace has no load to search").remedy("vary `trace.speed`"));
        }
        let parameter = |&key| {
            let step = steps.iter().find(|(varied, _)| varied.key == key);
            (key, step.map_or("", |(varied, step)| &varied.values[*step]))
        };
        let parameters =
            [("netlist", &*subject.name)].into_iter().chain(keys.iter().map(parameter));
        let parameters =
            parameters.map(|(key, it)| (texts.shared(key), texts.shared(it))).collect();
        let netlist = subject.netlist.clone().expect("loading a plan loads its netlists");
        let assignments = assignments.iter().map(|it| texts.shared(it)).collect();
        let point = Point { netlist, assignments, seed: None, trace: trace.map(Box::new) };
        let case = Case { parameters, point, rounding: 0.0 };
        Ok((case, terms))
    }
}
