//! Single cases of a plan, for a search through more than could be listed.
//!
//! A place is the number of a netlist, a step for each of every netlist's own axes, and a step for
//! each of the axes that all share.

use super::{Axis, Case, Plan, Subject, Texts};
use crate::base::error::{Error, Result};

impl Plan {
    /// The values along each part of a place, and the one netlist that has that axis, unless all do.
    pub fn dimensions(&self) -> Result<Vec<(Vec<String>, Option<u32>)>> {
        self.check_options()?;
        self.netlist.iter().try_for_each(|subject| self.check_axes(subject))?;
        let values = |axis: &Axis| axis.0[0].values.clone();
        let own = self.netlist.iter().zip(0..).flat_map(|(subject, number)| {
            subject.vary.iter().map(move |axis| (values(axis), Some(number)))
        });
        let names = (self.netlist.iter().map(|it| it.name.clone()).collect(), None);
        Ok([names]
            .into_iter()
            .chain(own)
            .chain(self.vary.iter().map(|it| (values(it), None)))
            .collect())
    }

    pub fn case_at(&self, place: &[u32]) -> Result<Case> {
        let (subject, steps) = self.steps_at(place);
        match self.case(subject, &steps, &self.varied_keys(), &mut Texts::default())? {
            (case, None) => Ok(case),
            _ => Err(Error::new("a search cannot scale its designs to an `equal.budget`")
                .remedy("vary the width or depth, and `--require` the budget")),
        }
    }

    /// A plan of just some points, each a place with any seed in place of its netlist's.
    pub fn of_points<'a>(&self, points: impl Iterator<Item = (&'a [u32], &'a Case)>) -> Self {
        let subject = |(number, (place, case)): (usize, (_, &Case))| {
            let (subject, steps) = self.steps_at(place);
            let varied = self.in_step(subject, &steps).into_iter().map(|it| it.0.assignment(it.1));
            let seed = case.point.seed.map(|seed| format!("run.seed={seed}"));
            let set = subject.set.iter().cloned().chain(varied).chain(seed).collect();
            let (file, netlist) = (subject.file.clone(), subject.netlist.clone());
            Subject {
                name: format!("{number}: {}", case.name()),
                file,
                set,
                vary: Vec::new(),
                netlist,
            }
        };
        Self {
            netlist: (1..).zip(points).map(subject).collect(),
            set: self.set.clone(),
            saturation: self.saturation,
            load_key: self.load_key.clone(),
            resolution: self.resolution,
            ..Self::default()
        }
    }

    fn steps_at(&self, place: &[u32]) -> (&Subject, Vec<usize>) {
        let (subject, before) =
            (&self.netlist[place[0] as usize], &self.netlist[..place[0] as usize]);
        let own = &place[1 + before.iter().map(|it| it.vary.len()).sum::<usize>()..];
        let shared = &place[place.len() - self.vary.len()..];
        (subject, own[..subject.vary.len()].iter().chain(shared).map(|&it| it as usize).collect())
    }
}
