//! What `permute` prints.

use std::fmt::{self, Display, Formatter};

use super::table::{section, table};
use crate::analysis::passes::{Census, Passes, Scheduled};

impl Display for Passes {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { connections, passes, lower_bound, .. } = self;
        let proof = match self.proved_least {
            true => "proved least".into(),
            false => format!("not proved least; at least {lower_bound} are needed"),
        };
        section(out, "connections", [connections.to_string()])?;
        section(out, "passes", [format!("{passes}, {proof}")])?;
        self.schedule.iter().flatten().try_for_each(|connection| {
            let Scheduled { pass, source, destination, switches } = connection;
            let line = format!("{source} to {destination} by {}", switches.join(", "));
            section(out, &format!("pass {pass}"), [line])
        })
    }
}

impl Display for Census {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let row = |(passes, &count): (&usize, &u64)| {
            let share = 100.0 * count as f64 / self.permutations as f64;
            vec![passes.to_string(), count.to_string(), format!("{share:.2}%")]
        };
        let rows = self.by_passes.iter().map(row);
        writeln!(out, "{}", table(&["passes", "permutations", "share"], rows))?;
        match (self.permutations, self.not_proved_least) {
            (all, 0) => writeln!(out, "All {all} counts are proved least."),
            (all, open) => writeln!(out, "{open} of the {all} might do with fewer passes."),
        }
    }
}
