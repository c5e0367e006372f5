//! What a search is for: objectives and limits, each on a column of `results.csv`.

use std::cmp::Ordering;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use itertools::Itertools;

use crate::base::error::{Error, Result};
use crate::config::error::shown;

/// A design's number in each of a goal's columns, where it has one.
pub type Figures = Vec<Option<f64>>;

#[derive(Debug, Clone)]
pub struct Goal {
    /// The first decides which design of a front is the winner.
    pub objectives: Vec<Objective>,
    pub limits: Vec<Limit>,
    pub columns: Vec<Column>,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    /// Whether it is known without a simulation.
    pub is_priced: bool,
}

#[derive(Debug, Clone)]
pub struct Objective {
    pub column: String,
    pub maximize: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Limit {
    pub column: String,
    pub is_floor: bool,
    is_strict: bool,
    pub value: f64,
}

impl Goal {
    pub fn new(
        objectives: Vec<Objective>,
        limits: Vec<Limit>,
        is_priced: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let names = objectives.iter().map(|it| &it.column);
        if let Some(name) = names.clone().duplicates().next() {
            return Err(Error::new(format!("`{}` is an objective twice", shown(name))));
        }
        let names = names.chain(limits.iter().map(|it| &it.column)).unique();
        let columns = names.map(|it| Column { name: it.clone(), is_priced: is_priced(it) });
        Ok(Self { columns: columns.collect(), objectives, limits })
    }

    fn place(&self, column: &str) -> usize {
        self.columns.iter().position(|it| it.name == column).expect("it is a column of the goal")
    }

    pub fn figure(&self, figures: &Figures, column: &str) -> Option<f64> {
        figures[self.place(column)]
    }

    pub fn is_priced(&self, column: &str) -> bool {
        self.columns[self.place(column)].is_priced
    }

    /// An objective's figure, signed so that less is better.
    pub fn loss(&self, objective: &Objective, figures: &Figures) -> Option<f64> {
        self.figure(figures, &objective.column).map(|it| if objective.maximize { -it } else { it })
    }

    /// The better first, by each objective in turn.
    pub fn order(&self, a: &Figures, b: &Figures) -> Ordering {
        let loss = |objective, it| self.loss(objective, it).unwrap_or(f64::INFINITY);
        let mut orders = self.objectives.iter().map(|it| loss(it, a).total_cmp(&loss(it, b)));
        orders.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// Whether `a` is as good as `b` in every objective, however good the figures that `b` lacks.
    pub fn covers(&self, a: &Figures, b: &Figures) -> bool {
        let pairs = self.objectives.iter().map(|it| self.loss(it, a).zip(self.loss(it, b)));
        pairs.into_iter().all(|pair| pair.is_some_and(|(a, b)| a <= b))
    }

    /// The limits that some figures break.
    pub fn missed<'a>(&'a self, figures: &'a Figures) -> impl Iterator<Item = &'a Limit> {
        let is_missed =
            |it: &&Limit| self.figure(figures, &it.column).is_some_and(|x| !it.admits(x));
        self.limits.iter().filter(is_missed)
    }

    /// Whether they break none.
    pub fn admits(&self, figures: &Figures) -> bool {
        self.missed(figures).next().is_none()
    }

    /// The sum of the shares by which limits are missed.
    pub fn shortfall(&self, figures: &Figures) -> f64 {
        let share = |it: &Limit| Some(it.shortfall(self.figure(figures, &it.column)?));
        self.limits.iter().filter_map(share).fold(0.0, |sum, it| sum + it)
    }
}

impl Limit {
    /// How far a figure is on the wrong side. It is negative on the right one.
    pub fn excess(&self, figure: f64) -> f64 {
        if self.is_floor { self.value - figure } else { figure - self.value }
    }

    /// The share by which a figure misses it, which is 0 only if it does not.
    pub fn shortfall(&self, figure: f64) -> f64 {
        let scale = if self.value == 0.0 { 1.0 } else { self.value.abs() };
        if self.admits(figure) { 0.0 } else { (self.excess(figure) / scale).max(f64::MIN_POSITIVE) }
    }

    pub fn admits(&self, figure: f64) -> bool {
        if self.is_strict { self.excess(figure) < 0.0 } else { self.excess(figure) <= 0.0 }
    }
}

impl FromStr for Limit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| {
            Error::new(why).remedy("write 'COLUMN<=NUMBER' or 'COLUMN>=NUMBER', with the quotes")
        };
        let text = text.replace('≤', "<=").replace('≥', ">=");
        let at = text.find(['<', '>']).ok_or_else(|| refuse("there is no `<=` or `>=`"))?;
        let (column, rest) = (text[..at].trim(), &text[at + 1..]);
        if column.is_empty() || column.ends_with('=') {
            return Err(refuse("it does not start with a column"));
        }
        let number = rest.strip_prefix('=').unwrap_or(rest).trim().replace('_', "");
        let share = number.strip_suffix('%').map(|it| format!("{}e-2", it.trim_end()));
        let value = share.unwrap_or(number).parse().ok().filter(|it: &f64| it.is_finite());
        Ok(Self {
            column: column.into(),
            is_floor: text[at..].starts_with('>'),
            is_strict: !rest.starts_with('='),
            value: value.ok_or_else(|| refuse("it does not end with a plain number"))?,
        })
    }
}

impl Display for Limit {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (side, equal) =
            (if self.is_floor { '>' } else { '<' }, if self.is_strict { "" } else { "=" });
        write!(out, "{} {side}{equal} {}", self.column, self.value)
    }
}
