//! Runs the points of a plan that its folder does not hold yet.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::brief::Kept;
use super::plan::{Case, Plan};
use super::point::Point;
use super::row::{Row, Verdict};
use super::store::Store;
use super::summary::wants_seeds;
use super::table::Columns;
use crate::base::error::{Error, Result};
use crate::base::output::OutputFile;
use crate::config::error::shown;
use crate::netlist::Design;

/// The whole rows that are held at once while a table is written.
const ROWS_AT_ONCE: usize = 64;

pub struct Sweep<'a> {
    pub plan: &'a Plan,
    cases: &'a [Case],
    store: Store,
    kept: Kept,
    simulated: AtomicUsize,
}

/// A sweep all of whose points are in the store.
pub struct Merged<'a> {
    pub sweep: &'a Sweep<'a>,
    pub cases: Vec<Finished<'a>>,
    pub columns: Columns,
}

/// A case, with an abridged row for each of its seeds.
#[derive(Debug)]
pub struct Finished<'a> {
    pub case: &'a Case,
    pub rows: Vec<Row>,
}

/// What one process must do whole: a point or, if a confidence decides how many seeds there are,
/// all of a case's.
#[derive(Debug, Clone)]
pub struct Job {
    /// Among all jobs, which decides its shard.
    place: usize,
    case: usize,
    seeds: Range<u32>,
}

/// Every `count`th job, from the `index`th on. Both count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

/// What to do about a run that the store lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum IfAbsent {
    Simulate,
    Skip,
}

impl<'a> Sweep<'a> {
    /// Refuses a plan without one valid point, as after a misspelt key, before it makes the folder.
    pub fn open(plan: &'a Plan, cases: &'a [Case], out: &Path) -> Result<Self> {
        let sweep = Self::within(plan, cases, out);
        let check = |case: &Case| {
            let point = plan.first_run(&case.point);
            point.design().and_then(|design| sweep.store.key(&point).map(|_| design))
        };
        if !cases.iter().any(|case| check(case).is_ok()) {
            check(&cases[0])?;
        }
        refuse_unread_keys(plan, cases, |case| check(case).ok())?;
        sweep.store.make()?;
        Ok(sweep)
    }

    /// Of some cases of a sweep that has been [opened](Self::open) in that folder.
    pub fn within(plan: &'a Plan, cases: &'a [Case], out: &Path) -> Self {
        let (store, kept) = (Store::new(out), Kept::of(plan));
        Self { plan, cases, store, kept, simulated: AtomicUsize::new(0) }
    }

    pub fn jobs(&self) -> Vec<Job> {
        let seeds = self.plan.seed_counts().0;
        let together = if self.plan.confidence.is_some() { seeds } else { 1 };
        let starts = (0..self.cases.len()).cartesian_product((0..seeds).step_by(together as usize));
        let job = |(place, (case, first))| Job { place, case, seeds: first..first + together };
        starts.enumerate().map(job).collect()
    }

    /// How many runs this process has simulated.
    pub fn simulated(&self) -> usize {
        self.simulated.load(Ordering::Relaxed)
    }

    /// Brings the jobs' points into the store, on all threads. `tick` is called after each job.
    pub fn run(&self, jobs: &[Job], tick: &(dyn Fn() + Sync)) -> Result<()> {
        // One at a time, since a saturated point takes many times as long as its neighbour.
        let jobs = jobs.par_iter().with_max_len(1);
        jobs.try_for_each(|job| self.rows(job, IfAbsent::Simulate, &|_| {}).map(|_| tick()))
    }

    /// The jobs whose points are not all in the store.
    pub fn missing(&self) -> Result<Vec<Job>> {
        let lacking = |job| Ok(self.rows(&job, IfAbsent::Skip, &|_| {})?.is_none().then_some(job));
        self.jobs().into_par_iter().map(lacking).filter_map(Result::transpose).collect()
    }

    /// Every case from the store, or an error that names what it lacks.
    pub fn merge(&'a self) -> Result<Merged<'a>> {
        let columns = Mutex::new(Columns::default());
        let see = |row: &Row| {
            let own = Columns::of(row);
            columns.lock().expect("nothing panics while it is held").merge(own);
        };
        let finished = |(place, case)| {
            let whole = Job { place, case: place, seeds: 0..self.plan.seed_counts().0 };
            Ok(self.rows(&whole, IfAbsent::Skip, &see)?.map(|rows| Finished { case, rows }))
        };
        let cases: Result<Option<Vec<_>>> =
            self.cases.par_iter().enumerate().map(finished).collect();
        let Some(cases) = cases? else { return Err(self.lack(&self.missing()?)) };
        if cases.iter().flat_map(|it| &it.rows).all(|row| row.verdict == Verdict::Invalid) {
            return Err(Error::new(cases[0].rows[0].error.clone().unwrap_or_default()));
        }
        self.store.tidy();
        Ok(Merged { sweep: self, cases, columns: columns.into_inner().expect("nothing panicked") })
    }

    /// Each case's first row, whole, and the simulations that it took.
    pub fn first_rows(&self) -> Result<Vec<(Row, usize)>> {
        let first = |case: &Case| {
            let mut runs = 0;
            let row = self.row_by(&case.seeded(0), |point| {
                let row = self.one_run(point, IfAbsent::Skip)?;
                runs += row.iter().filter(|it| it.verdict != Verdict::Invalid).count();
                Ok(row)
            })?;
            Ok(row.map(|row| (row, runs)))
        };
        match self.cases.par_iter().map(first).collect::<Result<_>>()? {
            Some(rows) => Ok(rows),
            None => Err(self.lack(&self.missing()?)),
        }
    }

    fn lack(&self, missing: &[Job]) -> Error {
        const NAMED: usize = 1000;
        let jobs = self.jobs().len();
        let name = |job: &Job| {
            let case = &self.cases[job.case];
            let seed = case.seeded(job.seeds.start).seed.filter(|_| job.seeds.len() == 1);
            format!(
                "\n  {}{}",
                case.name(),
                seed.map_or(String::new(), |it| format!(", seed {it}"))
            )
        };
        let names: String = missing.iter().take(NAMED).map(name).collect();
        let more = if missing.len() > NAMED { "\n  ..." } else { "" };
        let noun = if self.plan.confidence.is_some() { "cases" } else { "points" };
        Error::new(format!("missing {} of {jobs} {noun}:{names}{more}", missing.len())).remedy(
            "run the sweep again into this folder; it does only what is missing, \
                or what another build of flitwise made",
        )
    }

    /// Abridged, once `see` has had each whole.
    fn rows(
        &self,
        job: &Job,
        if_absent: IfAbsent,
        see: &(dyn Fn(&Row) + Sync),
    ) -> Result<Option<Vec<Row>>> {
        let (case, most) = (&self.cases[job.case], self.plan.seed_counts().1);
        let (mut rows, mut seeds) = (Vec::new(), job.seeds.clone());
        while !seeds.is_empty() {
            let together = if if_absent == IfAbsent::Simulate { 1 } else { seeds.len() };
            let batch = seeds.clone().into_par_iter().with_max_len(together).map(|index| {
                let row = self.row(&case.seeded(index), if_absent)?;
                Ok(row.inspect(see).map(|row| self.kept.abridge(row)))
            });
            let Some(batch) = batch.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
            rows.reserve_exact(batch.len());
            rows.extend(batch);
            // How many more depends on the rows alone, so not on the machine.
            let more = if wants_seeds(self.plan, &rows) { seeds.end.div_ceil(2) } else { 0 };
            seeds = seeds.end..most.min(seeds.end + more);
        }
        Ok(Some(rows))
    }

    fn row(&self, point: &Point, if_absent: IfAbsent) -> Result<Option<Row>> {
        self.row_by(point, |point| self.one_run(point, if_absent))
    }

    fn row_by(
        &self,
        point: &Point,
        mut run: impl FnMut(&Point) -> Result<Option<Row>>,
    ) -> Result<Option<Row>> {
        match self.plan.search() {
            Some(search) => search.find(|load| run(&search.probe(point, load))),
            None => run(point),
        }
    }

    fn one_run(&self, point: &Point, if_absent: IfAbsent) -> Result<Option<Row>> {
        let key = match self.store.key(point) {
            Ok(key) => key,
            Err(error) => return Ok(Some(Row::invalid(&error))),
        };
        let kept = self.store.recall(&key);
        match &kept {
            // An invalid point is tried anew: its message names files as this process sees them,
            // and its cause may have passed.
            Some(row) if row.verdict != Verdict::Invalid => return Ok(kept),
            None if if_absent == IfAbsent::Skip => return Ok(None),
            _ => {}
        }
        let row = point.evaluate();
        if self.store.key(point).as_ref() != Ok(&key) {
            return Err(changed());
        }
        let is_valid = row.verdict != Verdict::Invalid;
        self.simulated.fetch_add(is_valid.into(), Ordering::Relaxed);
        if is_valid || kept.is_none() {
            self.store.keep(&key, &Row { error: None, ..row.clone() })?;
        }
        Ok(Some(row))
    }
}

/// Refuses a key that the sweep varies, or searches, if it has no effect in any valid case.
fn refuse_unread_keys(
    plan: &Plan,
    cases: &[Case],
    design: impl Fn(&Case) -> Option<Design>,
) -> Result<()> {
    let (mut read, mut unread) = (BTreeSet::new(), BTreeSet::new());
    for case in cases {
        let varied = case.parameters[1..].iter().filter(|it| !it.1.is_empty()).map(|it| &*it.0);
        let keys = varied.chain(plan.search().map(|search| search.key));
        let open: Vec<_> = keys.filter(|key| !read.contains(key)).collect();
        let Some(design) = open.first().and_then(|_| design(case)) else { continue };
        for key in open {
            if design.ignores(key) { &mut unread } else { &mut read }.insert(key);
        }
    }
    let Some(key) = unread.difference(&read).next() else { return Ok(()) };
    Err(Error::new(format!("`{}` is varied, but no run would read it", shown(key)))
        .remedy("vary a key that this design and its traffic or trace use"))
}

/// Every file that the cases read.
pub fn inputs(cases: &[Case]) -> Vec<PathBuf> {
    let files = |Case { point, .. }: &Case| {
        let mut files = point.resolved().as_ref().unwrap_or(&point.netlist).files();
        let traces = point.trace.iter();
        files.extend(traces.clone().flat_map(|it| it.reading.station_map.clone()));
        files.extend(traces.flat_map(|it| crate::trace::files(&it.file)));
        files
    };
    cases.iter().flat_map(files).unique().collect()
}

impl<'a> Merged<'a> {
    /// A line for each point.
    pub fn write_results(&self, file: OutputFile) -> Result<OutputFile> {
        let points =
            self.cases.iter().flat_map(|it| (0..it.rows.len()).map(|seed| (it.case, seed)));
        let batches = points.chunks(ROWS_AT_ONCE);
        let entries = batches.into_iter().flat_map(|batch| {
            let entry =
                |(case, seed): (&'a Case, _)| Ok((&case.parameters, self.whole(case, seed)?));
            batch.collect_vec().into_par_iter().map(entry).collect::<Vec<_>>()
        });
        self.columns.write(file, entries)
    }

    /// A case's rows with the parts of their latency, area and power. The first is whole.
    pub fn detailed(&self, Finished { case, rows }: &Finished) -> Result<Vec<Row>> {
        let first = self.whole(case, 0)?;
        let kept = self.sweep.kept.and_parts_of(&first);
        let others = (1..rows.len()).map(|seed| Ok(kept.abridge(self.whole(case, seed)?)));
        [Ok(first)].into_iter().chain(others).collect()
    }

    fn whole(&self, case: &Case, seed: usize) -> Result<Row> {
        self.sweep.row(&case.seeded(seed as u32), IfAbsent::Skip)?.ok_or_else(changed)
    }
}

fn changed() -> Error {
    Error::new("a file changed while a point was reading it").remedy("run the sweep again")
}

impl Job {
    pub fn shard(&self, count: usize) -> Shard {
        Shard { index: self.place % count + 1, count }
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split('/').map(|it| it.trim().parse().ok()).collect_tuple();
        match numbers {
            Some((Some(index), Some(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err(Error::new("not a shard").remedy("the shards of four are 1/4 to 4/4")),
        }
    }
}

impl Display for Shard {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}
