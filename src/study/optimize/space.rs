//! The grid that a search moves in. It is never written out unless it is small.

use itertools::Itertools;

use crate::base::random::Stream;

const MANY_STEPS: u32 = 32;

/// A step of each dimension. The first dimension is the netlist.
pub type Place = Vec<u32>;

#[derive(Debug, Clone)]
pub struct Space(Vec<Dimension>);

#[derive(Debug, Clone)]
pub struct Dimension {
    /// The one netlist that has this axis, unless all do.
    owner: Option<u32>,
    is_numeric: bool,
    /// The steps, by rising value if they are numbers.
    order: Vec<u32>,
    /// Of each step. Numbers lie from 0 to 1, and other values at least 1 apart.
    positions: Vec<f64>,
}

impl Dimension {
    pub fn new(values: &[String], owner: Option<u32>) -> Self {
        let number =
            |it: &String| it.replace('_', "").parse().ok().filter(|it: &f64| it.is_finite());
        let steps = 0..values.len() as u32;
        let Some(mut numbers) = values.iter().map(number).collect::<Option<Vec<f64>>>() else {
            let positions = steps.clone().map(f64::from).collect();
            return Self { owner, is_numeric: false, order: steps.collect(), positions };
        };
        // A second buffer slot does more than a tenth.
        if numbers.iter().all(|&it| it > 0.0) {
            numbers.iter_mut().for_each(|it| *it = libm::log(*it));
        }
        let order = steps.sorted_by(|&a, &b| numbers[a as usize].total_cmp(&numbers[b as usize]));
        let order = order.collect_vec();
        let [least, most] = [0, order.len() - 1].map(|it| numbers[order[it] as usize]);
        let span = (most - least).max(f64::MIN_POSITIVE);
        let positions = numbers.iter().map(|it| (it - least) / span).collect();
        Self { owner, is_numeric: true, order, positions }
    }

    fn steps(&self) -> u32 {
        self.order.len() as u32
    }

    fn rank(&self, step: u32) -> usize {
        self.order.iter().position(|&it| it == step).expect("it is a step of this dimension")
    }

    /// The next number down and up, or a few of the other values.
    fn beside(&self, step: u32) -> Vec<u32> {
        let (rank, reach) = (self.rank(step), if self.is_numeric { 1 } else { 3 });
        let near = &self.order[rank.saturating_sub(reach)..self.order.len().min(rank + reach + 1)];
        near.iter().copied().filter(|&it| it != step).collect()
    }

    /// Short moves are as likely as long ones, scale for scale.
    fn moved(&self, step: u32, random: &mut Stream) -> u32 {
        if !self.is_numeric || self.steps() == 2 {
            return (step + 1 + random.below(self.steps() - 1)) % self.steps();
        }
        // On a long axis it is mostly by a factor, as a narrower link must make up for a deeper buffer.
        if self.steps() > MANY_STEPS && random.fraction() < 0.6 {
            let shift = (random.fraction() - 0.5) * random.fraction().sqrt() / 2.0;
            let to = self.positions[step as usize] + shift;
            let rank = self.order.partition_point(|&it| self.positions[it as usize] < to);
            return self.order[rank.min(self.order.len() - 1)];
        }
        let length = libm::pow(f64::from(self.steps()) / 2.0 + 1.0, random.fraction()) as usize;
        let rank = self.rank(step);
        let rank = if random.below(2) == 0 { rank.saturating_sub(length) } else { rank + length };
        self.order[rank.min(self.order.len() - 1)]
    }
}

impl Space {
    pub fn new(dimensions: Vec<Dimension>) -> Self {
        Self(dimensions)
    }

    /// The steps that each dimension has for one netlist.
    fn steps(&self, netlist: u32) -> impl Iterator<Item = u32> {
        let is_its = move |it: &Dimension| it.owner.is_none_or(|owner| owner == netlist);
        self.0[1..].iter().map(move |it| if is_its(it) { it.steps() } else { 1 })
    }

    /// How many places there are, which may be past any integer.
    pub fn size(&self) -> f64 {
        (0..self.0[0].steps()).map(|it| self.steps(it).map(f64::from).product::<f64>()).sum()
    }

    /// The dimensions that have more than one step.
    pub fn free(&self) -> Vec<usize> {
        self.0.iter().positions(|it| it.steps() > 1).collect()
    }

    pub fn all(&self) -> Vec<Place> {
        let of_netlist = |netlist| {
            let ranges = self.steps(netlist).map(|steps| 0..steps);
            std::iter::once(netlist..netlist + 1).chain(ranges).multi_cartesian_product()
        };
        (0..self.0[0].steps()).flat_map(of_netlist).collect()
    }

    pub fn any(&self, random: &mut Stream) -> Place {
        self.tidied(self.0.iter().map(|it| random.below(it.steps())).collect())
    }

    /// A place that differs from another in a few dimensions.
    pub fn near(&self, place: &Place, random: &mut Stream) -> Place {
        let (mut near, free) = (place.clone(), self.free());
        for _ in 0..=random.below(3) {
            let dimension = free[random.below(free.len() as u32) as usize];
            near[dimension] = self.0[dimension].moved(near[dimension], random);
        }
        self.tidied(near)
    }

    /// The places one step away.
    pub fn neighbours(&self, place: &Place) -> Vec<Place> {
        let along = |(index, dimension): (usize, &Dimension)| {
            dimension.beside(place[index]).into_iter().map(move |step| {
                let mut near = place.clone();
                near[index] = step;
                self.tidied(near)
            })
        };
        self.0.iter().enumerate().flat_map(along).filter(|it| it != place).collect()
    }

    /// Its position in each free dimension.
    pub fn position(&self, place: &Place) -> Vec<f64> {
        let free = self.0.iter().zip(place).filter(|it| it.0.steps() > 1);
        free.map(|(dimension, &step)| dimension.positions[step as usize]).collect()
    }

    /// With the axes of other netlists at their first step, so that a design has one place.
    fn tidied(&self, mut place: Place) -> Place {
        for (index, steps) in (1..).zip(self.steps(place[0])) {
            place[index] %= steps;
        }
        place
    }
}
