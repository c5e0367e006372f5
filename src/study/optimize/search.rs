//! The order in which designs are tried, a round at a time.
//!
//! A round depends only on the results of those before it, so a search is the same on any number of
//! threads or machines, and retraces its steps from the store when it is resumed.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::candidate::{Candidate, Confirmation, Flaw, Stage};
use super::goal::{Figures, Goal};
use super::model::distance;
use super::promise::Promise;
use super::space::{Place, Space};
use crate::base::error::Result;
use crate::base::random::{Purpose, Stream};

/// The seeds on which a winner is confirmed.
pub const FRESH_SEEDS: usize = 5;
/// A space is priced whole if it has at most so many designs for each run of the budget.
const PRICED_PER_RUN: usize = 50;
const MOST_PRICED_WHOLE: usize = 200_000;
/// Of a larger one, so many are priced at first, and then some broods around the best in each round.
const FIRST_SAMPLE: usize = 1000;
const BROODS: usize = 3;
const BROOD: usize = 48;
const PARENTS: usize = 6;
/// The most designs that the models judge in a round, besides those broods.
const SHORTLIST: usize = 1500;
/// Fewer would learn a little faster, and leave cores idle.
const SMALLEST_ROUND: usize = 4;
/// The distance within which two designs of one round would tell much the same.
const REACH: f64 = 1.0;
/// A search of a space that is not priced whole ends after so many rounds in a row that find nothing worth a run.
const MOST_IDLE_ROUNDS: usize = 20;

/// The ways to learn about designs, from the cheapest.
pub trait Examiner: Sync {
    fn price(&self, place: &Place) -> Candidate;

    /// Gives it any flaw that analysis finds.
    fn screen(&self, place: &Place, design: &mut Candidate);

    /// Gives each its simulated figures, and any flaw.
    fn simulate(&mut self, designs: &mut [(Place, Candidate)]) -> Result<()>;

    fn confirm(&mut self, place: &Place, design: &Candidate) -> Result<Confirmation>;
}

pub struct Search<'a> {
    pub space: &'a Space,
    pub goal: &'a Goal,
    pub known: BTreeMap<Place, Candidate>,
    /// In runs, of which each design takes `seeds`.
    budget: usize,
    spent: usize,
    seeds: usize,
    random: Stream,
    /// Of each design that failed on fresh seeds: by how much its figures rose there.
    drifts: Vec<Figures>,
}

/// A tenth of the designs, within what makes a search worth while and keeps it short.
pub fn usual_budget(space: &Space, seeds: usize) -> usize {
    (space.size() / 10.0).clamp(30.0, 400.0) as usize * seeds
}

impl<'a> Search<'a> {
    /// Prices the space, or a sample of it.
    pub fn new(
        space: &'a Space,
        goal: &'a Goal,
        [budget, seeds]: [usize; 2],
        examiner: &impl Examiner,
    ) -> Self {
        let mut random = Stream::new(0, Purpose::Sampling, 0);
        let most = budget.saturating_mul(PRICED_PER_RUN).clamp(FIRST_SAMPLE, MOST_PRICED_WHOLE);
        let places = match space.size() <= most as f64 {
            true => space.all(),
            false => (0..FIRST_SAMPLE).map(|_| space.any(&mut random)).collect(),
        };
        let (known, drifts) = Default::default();
        let mut search = Self { space, goal, known, budget, spent: 0, seeds, random, drifts };
        search.price(places, examiner);
        search
    }

    pub fn run(&mut self, examiner: &mut impl Examiner) -> Result<()> {
        let mut idle = 0;
        loop {
            let is_over = idle >= MOST_IDLE_ROUNDS || self.is_proved();
            let (winner, left) = (self.winner().cloned(), self.budget.saturating_sub(self.spent));
            // Not too late for the search to go on, if the winner fails.
            if let Some(winner) = &winner
                && (is_over || left <= self.budget / 2 || left < FRESH_SEEDS + self.seeds)
                && self.known[winner].confirmation.is_none()
                && left >= FRESH_SEEDS
            {
                let safe = (left < 2 * FRESH_SEEDS).then(|| self.safe_choice()).flatten();
                self.confirm(safe.as_ref().unwrap_or(winner), examiner)?;
                continue;
            }
            let doubtful = self.doubtful_of_front();
            let confirmations = 1 + doubtful.len().min(self.budget / 4 / FRESH_SEEDS);
            let affordable = left.saturating_sub(confirmations * FRESH_SEEDS) / self.seeds;
            let for_neighbours = (2 * self.space.free().len()).min(self.budget / self.seeds / 8);
            let mut round = Vec::new();
            if let Some(winner) = winner.filter(|_| is_over || affordable <= for_neighbours) {
                round = self.untried_neighbours(&winner, examiner);
                round.truncate(affordable);
            }
            if round.is_empty() {
                if is_over || affordable == 0 {
                    match doubtful.first().filter(|_| left >= FRESH_SEEDS) {
                        Some(place) => self.confirm(place, examiner)?,
                        None => return self.conclude(examiner),
                    }
                    continue;
                }
                let most = affordable.checked_sub(for_neighbours).filter(|&it| it > 0);
                round = self.next_round(most.unwrap_or(affordable), examiner);
            }
            idle = if round.is_empty() && !self.is_priced_whole() { idle + 1 } else { 0 };
            self.simulate(round, examiner)?;
        }
    }

    /// While none is confirmed: the best design that would survive every drift seen so far.
    fn safe_choice(&self) -> Option<Place> {
        let ranking = self.ranking();
        if ranking.iter().any(|&it| self.known[it].confirmation.is_some()) {
            return None;
        }
        let survives = |place: &Place, drift: &Figures| {
            let both = self.known[place].figures.iter().zip(drift);
            let figures = both.map(|(it, drift)| Some((*it)? + (*drift)?)).collect();
            self.goal.admits(&figures)
        };
        ranking.into_iter().find(|it| self.drifts.iter().all(|drift| survives(it, drift))).cloned()
    }

    /// The designs behind the winner on the front that await fresh seeds, if seeds matter.
    fn doubtful_of_front(&self) -> Vec<Place> {
        let mut confirmations = self.known.values().filter_map(|it| it.confirmation.as_ref());
        let front = if confirmations.any(|it| it.is_random) { self.front() } else { Vec::new() };
        let others = front.into_iter().skip(1);
        others.filter(|&it| self.known[it].confirmation.is_none()).cloned().collect()
    }

    fn conclude(&mut self, examiner: &mut impl Examiner) -> Result<()> {
        let ranking = self.ranking().into_iter().cloned().collect_vec();
        let confirmed = ranking.iter().position(|it| self.known[it].confirmation.is_some());
        for place in &ranking[..confirmed.unwrap_or(0)] {
            self.known.get_mut(place).expect("it was simulated").flaw = Some(Flaw::Unconfirmed);
        }
        if !ranking.is_empty() {
            return Ok(());
        }
        // So that the nearest miss has figures, even if the bounds rule everything out.
        let nearest =
            self.nearest().into_iter().filter(|&it| self.known[it].flaw == Some(Flaw::BeyondBound));
        let affordable = self.budget.saturating_sub(self.spent) / self.seeds;
        let round = nearest.take(affordable.min(SMALLEST_ROUND)).cloned().collect();
        self.simulate(round, examiner)
    }

    /// The designs that meet every limit, the best first.
    pub fn ranking(&self) -> Vec<&Place> {
        let meeting = self.known.iter().filter(|it| it.1.meets(self.goal));
        // Of equals the one that is confirmed leads, so that it stays the winner.
        let meeting = meeting.sorted_by_key(|it| it.1.confirmation.is_none());
        meeting
            .sorted_by(|a, b| self.goal.order(&a.1.figures, &b.1.figures))
            .map(|it| it.0)
            .collect()
    }

    pub fn winner(&self) -> Option<&Place> {
        self.ranking().first().copied()
    }

    /// Those of the ranking that no better one covers. With one objective, that is the winner.
    pub fn front(&self) -> Vec<&Place> {
        let mut front = Vec::new();
        for place in self.ranking() {
            if !self.is_covered(&front, &self.known[place]) {
                front.push(place);
            }
        }
        front
    }

    pub fn is_covered(&self, front: &[&Place], design: &Candidate) -> bool {
        front.iter().any(|&it| self.goal.covers(&self.known[it].figures, &design.figures))
    }

    /// The priced designs that only a run could tell not to belong on the front.
    pub fn open(&self) -> Vec<&Place> {
        let front = self.front();
        let is_open = |it: &Candidate| {
            it.stage < Stage::Simulated && it.may_meet(self.goal) && !self.is_covered(&front, it)
        };
        self.known.iter().filter(|it| is_open(it.1)).map(|it| it.0).collect()
    }

    pub fn is_priced_whole(&self) -> bool {
        self.known.len() as f64 == self.space.size()
    }

    pub fn is_proved(&self) -> bool {
        self.is_priced_whole() && self.open().is_empty()
    }

    /// The designs that have been simulated or ruled out, from the nearest to meeting the limits.
    pub fn nearest(&self) -> Vec<&Place> {
        let judged = self
            .known
            .iter()
            .filter(|it| it.1.stage == Stage::Simulated || !it.1.may_meet(self.goal));
        let miss = |(place, it): (_, &Candidate)| {
            let flaw = it.flaw.filter(|&it| it > Flaw::FailsOnFreshSeeds);
            let shortfall = self.goal.shortfall(&it.figures) + it.beyond_bound;
            (place, (it.stage < Stage::Simulated, flaw), shortfall)
        };
        let figures = |place: &Place| &self.known[place].figures;
        let sorted = judged.map(miss).sorted_by(|a, b| {
            let by_objective = || self.goal.order(figures(a.0), figures(b.0));
            a.1.cmp(&b.1).then(a.2.total_cmp(&b.2)).then_with(by_objective)
        });
        sorted.map(|it| it.0).collect()
    }

    /// Gives those that were new.
    fn price(&mut self, places: Vec<Place>, examiner: &impl Examiner) -> Vec<Place> {
        let new =
            places.into_iter().filter(|it| !self.known.contains_key(it)).unique().collect_vec();
        let priced: Vec<_> = new.par_iter().map(|it| (it.clone(), examiner.price(it))).collect();
        self.known.extend(priced);
        new
    }

    /// Gives those that pass.
    fn screen(&mut self, mut places: Vec<Place>, examiner: &impl Examiner) -> Vec<Place> {
        let new = places.par_iter().filter(|&it| self.known[it].stage == Stage::Priced);
        let screened = |place: &Place| {
            let mut design = Candidate { stage: Stage::Screened, ..self.known[place].clone() };
            examiner.screen(place, &mut design);
            (place.clone(), design)
        };
        let screened: Vec<_> = new.map(screened).collect();
        self.known.extend(screened);
        places.retain(|it| self.known[it].flaw.is_none());
        places
    }

    fn simulate(&mut self, round: Vec<Place>, examiner: &mut impl Examiner) -> Result<()> {
        let simulated = |it: Place| {
            let design =
                Candidate { stage: Stage::Simulated, beyond_bound: 0.0, ..self.known[&it].clone() };
            (it, design)
        };
        let mut designs = round.into_iter().map(simulated).collect_vec();
        if !designs.is_empty() {
            examiner.simulate(&mut designs)?;
        }
        self.spent += designs.len() * self.seeds;
        self.known.extend(designs);
        Ok(())
    }

    fn confirm(&mut self, place: &Place, examiner: &mut impl Examiner) -> Result<()> {
        let design = self.known.get_mut(place).expect("it was simulated");
        let found = examiner.confirm(place, design)?;
        self.spent += found.seeds;
        if !found.holds {
            design.flaw = Some(Flaw::FailsOnFreshSeeds);
            let means = found.estimates.iter().map(|it| Some(it.as_ref()?.mean)).collect_vec();
            let both = means.iter().zip(&design.figures);
            self.drifts.push(both.map(|(fresh, own)| Some((*fresh)? - (*own)?)).collect());
            design.figures = means;
        }
        design.confirmation = Some(found);
        Ok(())
    }

    /// They show what each key is worth. Those that could be better come first.
    fn untried_neighbours(&mut self, winner: &Place, examiner: &impl Examiner) -> Vec<Place> {
        let mut near = self.space.neighbours(winner);
        self.price(near.clone(), examiner);
        near.retain(|it| self.known[it].stage < Stage::Simulated && self.known[it].flaw.is_none());
        near.sort_by_key(|it| self.is_covered(&[winner], &self.known[it]));
        self.screen(near, examiner)
    }

    /// Rounds grow as the search goes on, since one more result then changes little.
    fn next_round(&mut self, most: usize, examiner: &impl Examiner) -> Vec<Place> {
        let tried = self.known.values().filter(|it| it.stage == Stage::Simulated).count();
        let first = (self.space.free().len() + 3).min(self.budget / self.seeds / 3);
        let size =
            if tried == 0 { first.max(1) } else { (tried / 12).max(SMALLEST_ROUND) }.min(most);
        let mut ranked = self.ranked_by_promise(tried > 0, examiner);
        let mut round = Vec::new();
        while round.len() < size && !ranked.is_empty() {
            let picks = (round.len()..size).map_while(|_| self.take_best(&mut ranked)).collect();
            round.extend(self.screen(picks, examiner));
        }
        round
    }

    /// Takes the most promising, and marks down those like it, of which its run will tell much.
    fn take_best(&self, ranked: &mut Vec<(Place, f64)>) -> Option<Place> {
        let best = ranked.iter().position_min_by(|a, b| b.1.total_cmp(&a.1))?;
        let best = ranked.remove(best).0;
        let position = self.space.position(&best);
        for (place, promise) in ranked {
            *promise *= (distance(&position, &self.space.position(place)) / REACH).min(1.0);
        }
        Some(best)
    }

    /// Open designs, with their promise. Before the first run they all have the same.
    fn ranked_by_promise(&mut self, has_runs: bool, examiner: &impl Examiner) -> Vec<(Place, f64)> {
        let front = self.front().into_iter().cloned().collect_vec();
        let nearest = self.nearest().into_iter().take(PARENTS).cloned();
        let mut parents = front.iter().cloned().chain(nearest).unique().collect_vec();
        let focus = parents.first().map_or(Vec::new(), |it| self.space.position(it));
        let promise = has_runs.then(|| {
            let seen = self.known.iter().filter(|it| it.1.stage > Stage::Priced);
            let seen = seen.map(|(place, it)| (self.space.position(place), it)).collect_vec();
            let front = front.iter().map(|it| &self.known[it].figures).collect_vec();
            Promise::new(self.goal, &seen, &front, &focus)
        });
        let (mut places, mut ranked) = (self.shortlist(&focus), Vec::new());
        for brood in 0.. {
            let judge = |place: Place| {
                let (position, figures) =
                    (self.space.position(&place), &self.known[&place].figures);
                (place, promise.as_ref().map_or(1.0, |it| it.of(&position, figures)))
            };
            ranked.par_extend(places.into_par_iter().map(judge));
            if brood == BROODS || self.is_priced_whole() {
                break;
            }
            if brood > 0 && !ranked.is_empty() || parents.is_empty() {
                let best = ranked.iter().sorted_by(|a, b| b.1.total_cmp(&a.1)).take(PARENTS);
                parents = best.map(|it| it.0.clone()).collect();
            }
            let children = parents.iter().cycle().take(BROOD.max(parents.len()));
            let children = children.map(|it| self.space.near(it, &mut self.random)).collect();
            places = self.price(children, examiner);
            let front = front.iter().collect_vec();
            places.retain(|it| {
                self.known[it].may_meet(self.goal) && !self.is_covered(&front, &self.known[it])
            });
        }
        ranked
    }

    /// The open designs in a random order or, of too many, the nearest to a position and a sample.
    fn shortlist(&mut self, focus: &[f64]) -> Vec<Place> {
        let mut open = self.open().into_iter().cloned().collect_vec();
        let mut nearest = Vec::new();
        if open.len() > SHORTLIST && !focus.is_empty() {
            // The bits of a positive float rise with it.
            open.sort_by_cached_key(|it| distance(&self.space.position(it), focus).to_bits());
            nearest.extend(open.drain(..SHORTLIST / 3));
        }
        open.sort_by_cached_key(|_| self.random.word());
        nearest.into_iter().chain(open).take(SHORTLIST).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::super::goal::Objective;
    use super::super::space::Dimension;
    use super::*;
    use crate::analysis::estimate::Estimate;

    /// Design n has an area of n and a latency of 100 - n, but 30 more on fresh seeds.
    struct Lucky;

    impl Examiner for Lucky {
        fn price(&self, place: &Place) -> Candidate {
            Candidate { figures: vec![Some(place[1].into()), None], ..Candidate::default() }
        }

        fn screen(&self, _: &Place, _: &mut Candidate) {}

        fn simulate(&mut self, designs: &mut [(Place, Candidate)]) -> Result<()> {
            for (place, design) in designs {
                design.figures[1] = Some(f64::from(100 - place[1]));
            }
            Ok(())
        }

        fn confirm(&mut self, place: &Place, _: &Candidate) -> Result<Confirmation> {
            let means = [place[1], 130 - place[1]].map(f64::from);
            let estimates = means.map(|mean| Some(Estimate { mean, ci95: None })).into();
            let holds = means[1] <= 80.0;
            Ok(Confirmation { seeds: FRESH_SEEDS, is_random: true, estimates, holds })
        }
    }

    #[test]
    fn after_lucky_winners_the_last_runs_confirm_a_design_with_a_margin() {
        let values = (0..100).map(|it: u32| it.to_string()).collect_vec();
        let space = Space::new([&values[..1], &values].map(|it| Dimension::new(it, None)).into());
        let area = Objective { column: "area".into(), maximize: false };
        let limit = "latency<=80".parse().unwrap();
        let goal = Goal::new(vec![area], vec![limit], |it| it == "area").unwrap();
        let mut search = Search::new(&space, &goal, [30, 1], &Lucky);
        search.run(&mut Lucky).unwrap();
        let winner = &search.known[search.winner().unwrap()];
        assert!(!search.drifts.is_empty() && search.spent <= 30);
        assert!(winner.confirmation.as_ref().is_some_and(|it| it.holds));
    }
}
