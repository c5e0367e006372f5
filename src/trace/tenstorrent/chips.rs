//! Which of a trace's events belong to the chip that is replayed.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::events::Event;
use crate::base::error::{Error, Result};

const CHIPS_NAMED: usize = 16;

#[derive(Default)]
pub struct Chips {
    chosen: Option<i64>,
    seen: BTreeSet<i64>,
    /// By `run_host_id`, the one chip that has events of that run, if only one has.
    runs: HashMap<i64, Option<i64>>,
}

impl Chips {
    pub fn new(chosen: Option<u32>) -> Self {
        Self { chosen: chosen.map(i64::from), ..Self::default() }
    }

    /// A transfer that names no chip is on chip 0.
    pub fn takes(&mut self, chip: Option<i64>) -> bool {
        let chip = chip.unwrap_or(0).max(0);
        self.seen.insert(chip);
        self.chosen.is_none_or(|chosen| chip == chosen)
    }

    pub fn note_run(&mut self, event: &Event) {
        if let Some((run, chip)) = event.run_host_id.zip(event.src_device_id) {
            self.runs.entry(run).or_insert(Some(chip)).take_if(|it| *it != chip);
        }
    }

    /// Once all events are read: whether to keep a zone that names only its run.
    pub fn takes_run(&self, run: Option<i64>) -> bool {
        self.seen.len() <= 1 || run.and_then(|it| self.runs.get(&it)) == Some(&self.chosen)
    }

    pub fn check(&self) -> Result<()> {
        let (count, more) =
            (self.seen.len(), if self.seen.len() > CHIPS_NAMED { ", ..." } else { "" });
        let named = format!("{}{more}", self.seen.iter().take(CHIPS_NAMED).join(", "));
        match self.chosen {
            None if count > 1 => {
                Err(Error::new(format!("the trace has the events of {count} chips: {named}"))
                    .remedy("choose one with `--chip`"))
            }
            Some(chip) if count > 0 && !self.seen.contains(&chip) => {
                Err(Error::new(format!("the trace has no chip {chip}"))
                    .remedy(format!("its chips are {named}")))
            }
            _ => Ok(()),
        }
    }
}
