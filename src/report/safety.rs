//! The outcome of `check`, for reading.

use std::fmt;

use crate::sim::results::WaitingChannel;
use crate::sim::safety::{Method, Safety};

impl fmt::Display for Safety {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { routing, headers, channels, .. } = self;
        if !self.deadlock_free {
            let remedy = if self.recovers { ", and the network recovers" } else { "" };
            let cause = if self.through_bus { " where a blocked packet keeps its bus" } else { "" };
            writeln!(
                out,
                "`{routing}` can deadlock{cause}{remedy}. Each of these channels can wait for the next:"
            )?;
            return self.cycle.iter().try_for_each(|it| writeln!(out, "  {it}"));
        }
        let reason = match self.method {
            Method::Dependencies => "the channel dependency graph has no cycle",
            Method::DependenciesOfEachLeg => "neither leg's channel dependencies close a cycle",
            Method::EscapeChannels => "the escape channels' dependencies close no cycle",
            Method::NothingWaits => "no packet waits while it holds a link",
        };
        writeln!(out, "The netlist is valid, and `{routing}` is free of deadlock: {reason}.")?;
        if self.unrouted_pairs > 0 {
            writeln!(out, "Pairs of terminals without a route: {}.", self.unrouted_pairs)?;
        }
        writeln!(out, "{headers} headers were followed through {channels} channels.")
    }
}

impl fmt::Display for WaitingChannel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { from, to, input, channel } = self;
        write!(out, "{from} -> {to} (input {input}), channel {channel}")
    }
}
