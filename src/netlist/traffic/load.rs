//! How much a source sends, and when.

use super::{Setting, Table, TrafficSpec, weights};
use crate::config::error::{Checked, ConfigError};
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::{Real, kind_or_first};
use crate::traffic::arrivals::Arrivals;
use crate::traffic::packing::Packing;
use crate::traffic::pattern::Pattern;
use crate::traffic::synthetic::{Load, Traffic};

const MAX_BURST_MESSAGES: f64 = 1e6;

#[derive(Clone, Copy)]
pub enum Process {
    Plain(Arrivals),
    Bursty,
    Trains,
}

pub const ARRIVALS: [(&str, Process); 4] = [
    ("bernoulli", Process::Plain(Arrivals::Bernoulli)),
    ("periodic", Process::Plain(Arrivals::Periodic)),
    ("bursty", Process::Bursty),
    ("trains", Process::Trains),
];

/// A load as the netlist states it.
#[derive(Clone, Copy)]
pub enum Rate {
    Load(Load),
    Bytes(f64),
    /// For each cycle.
    Messages(f64),
    /// The cycles between the bursts of an incast.
    Period(f64),
}

impl TrafficSpec {
    /// Of several, the one that a `--set` wrote last stands.
    pub(super) fn rate(&self, pattern: &Pattern, table: &Table) -> Checked<Rate> {
        let rates = [
            ("load", self.load.map(Rate::Load)),
            ("load_bytes", self.load_bytes.map(|it| Rate::Bytes(it.0))),
            ("burst_period", self.burst_period.map(|it| Rate::Period(it.0))),
        ];
        let mut given: Vec<_> = rates.iter().filter_map(|it| Some((it.0, it.1?))).collect();
        given.sort_by_key(|it| table.order(it.0));
        match given[..] {
            [] => match pattern.weights().and_then(|weights| weights.rate) {
                Some(messages) => Ok(Rate::Messages(messages)),
                None => weights::own_load(pattern.flows()).map(Rate::Load),
            },
            [.., (other, _), (key, _)] if table.order(other) == table.order(key) => {
                Err(ConfigError::clash(key, &format!("`{other}`")))
            }
            [.., (_, rate)] => Ok(rate),
        }
    }

    /// A saturating source is not timed by its arrival process.
    pub(super) fn arrivals(&self, pattern: &Pattern, is_timed: bool) -> Checked<Arrivals> {
        let spell = |key, cycles: &Option<Tracked<Real<false>>>| {
            let cycles = cycles.cloned_and_read_if(is_timed);
            cycles.map(|it| it.0).filter(|&it| it >= 1.0).ok_or_else(|| {
                ConfigError::new(key, "bursty arrivals need a mean of 1 cycle or more here")
                    .remedy(format!("give one, as in `{key} = 20`"))
            })
        };
        let has_spells = self.on_cycles.is_some() || self.off_cycles.is_some();
        let is_incast = pattern.incast().is_some();
        let word = self.arrivals.cloned_and_read_if(is_timed);
        match kind_or_first("arrivals", "arrival process", &word, &ARRIVALS)? {
            Process::Bursty | Process::Trains if is_incast => {
                Err(ConfigError::new("arrivals", "an incast has bursts of its own")
                    .remedy("give `periodic` or `bernoulli`"))
            }
            Process::Bursty => Ok(Arrivals::Bursty {
                on_cycles: spell("on_cycles", &self.on_cycles)?,
                off_cycles: spell("off_cycles", &self.off_cycles)?,
            }),
            Process::Trains if pattern.flows().is_some() => {
                Err(ConfigError::clash("arrivals", "flows"))
            }
            Process::Trains => {
                self.arrivals.read();
                let lacks = || {
                    ConfigError::new("burst_messages", "trains need a mean length here")
                        .remedy("give one, as in `burst_messages = 16`")
                };
                Ok(Arrivals::Trains { messages: self.burst_messages()?.ok_or_else(lacks)? })
            }
            _ if word.is_none() && has_spells => {
                Err(ConfigError::new("arrivals", "is missing, and only bursts are on and off")
                    .remedy("add `arrivals = \"bursty\"`"))
            }
            _ if word.is_none() && is_incast => Ok(Arrivals::Periodic),
            Process::Plain(arrivals) => Ok(arrivals),
        }
    }

    pub(super) fn burst_messages(&self) -> Checked<Option<f64>> {
        match self.burst_messages.read().map(|it| it.0) {
            Some(messages) if !(1.0..=MAX_BURST_MESSAGES).contains(&messages) => {
                Err(ConfigError::new("burst_messages", format!("cannot be {messages}"))
                    .remedy(format!("give 1 to {MAX_BURST_MESSAGES}")))
            }
            messages => Ok(messages),
        }
    }
}

impl Rate {
    pub fn is_saturating(self) -> bool {
        matches!(self, Self::Load(Load::Saturating))
    }

    /// In flits, for a source of which all else is known.
    pub fn load(self, traffic: &Traffic, setting: Setting) -> Checked<Load> {
        let (links, flits) = (f64::from(setting.links), traffic.mean_flits(setting.packing));
        let most = traffic.most_load(setting.packing);
        let incessant = traffic.pattern.incast().and(most);
        let (key, load) = match self {
            Self::Load(Load::Saturating) => return Ok(Load::Saturating),
            Self::Load(Load::Flits(load)) if load > links => {
                return Err(ConfigError::new("load", "is more than a terminal's links can take")
                    .remedy(format!("give a number from 0 to {links}, or \"saturating\"")));
            }
            Self::Load(Load::Flits(load)) => ("load", load),
            Self::Messages(messages) if messages * flits > links * SLACK => {
                return Err(weights::too_fast(messages * flits));
            }
            Self::Messages(messages) => ("file", messages * flits),
            Self::Bytes(bytes) => ("load_bytes", bytes * flits / traffic.mean_bytes().max(1e-9)),
            Self::Period(cycles) => {
                let refusal =
                    || ConfigError::senseless("burst_period", "the pattern is no `incast`");
                ("burst_period", incessant.ok_or_else(refusal)? / cycles)
            }
        };
        let is_in_trains = matches!(traffic.arrivals, Arrivals::Trains { .. });
        let limits = [
            (Some(links * flits), "makes more than a message a cycle on each link of a terminal"),
            (incessant, "makes more than a burst a cycle"),
            (most.filter(|_| is_in_trains), "is more than the flit a cycle at which trains run"),
        ];
        if let Some((_, flaw)) = limits.iter().find(|it| it.0.is_some_and(|it| load > it * SLACK)) {
            return Err(
                ConfigError::new(key, *flaw).remedy("send less, or in larger bursts or messages")
            );
        }
        check_bursts(traffic, (key, load), setting.packing)?;
        Ok(Load::Flits(load))
    }
}

/// What rounding may add to a load.
const SLACK: f64 = 1.0 + 1e-9;

/// A source must reach its load while it is on, and must not idle through endless spells.
fn check_bursts(traffic: &Traffic, (key, load): (&str, f64), packing: Packing) -> Checked<()> {
    const LEAST_IN_A_BURST: f64 = 1e-5;
    let Arrivals::Bursty { on_cycles, .. } = traffic.arrivals else {
        return Ok(());
    };
    let highest = traffic.mean_flits(packing) * traffic.arrivals.share_on();
    let (least, most) = traffic.pattern.weights().map_or((1.0, 1.0), |weights| weights.paces());
    if load * most > highest * SLACK {
        let highest = highest / most;
        return Err(ConfigError::new(key, "needs more than a message a cycle during a burst")
            .remedy(format!("give a `load` of at most {highest:.4}, or raise `on_cycles`")));
    }
    if load > 0.0 && on_cycles * load * least / highest < LEAST_IN_A_BURST {
        return Err(ConfigError::new(key, "leaves nearly every burst empty")
            .remedy("raise it, or lengthen `on_cycles` and `off_cycles`"));
    }
    Ok(())
}
