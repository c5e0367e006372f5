//! Checks the collective operations, and picks their schedules.

use super::{Design, KernelSpec, MULTICAST, Ranks, check_size};
use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::config::values::{kind_or_first, plain};
use crate::kernel::Job;
use crate::kernel::collective::Operation;
use crate::program::schedule::{self, Schedule};

const IN_NETWORK: &str = "in-network";

impl KernelSpec {
    /// The first is the default.
    fn method<T: Copy>(&self, methods: &[(&'static str, T)]) -> Checked<T> {
        kind_or_first("method", "method", &self.method, methods)
    }

    pub(super) fn total_exchange(&self, _: &Design, ranks: &Ranks) -> Checked<Job> {
        let terminals = ranks.count();
        let (schedule, fits) = self.method::<(Schedule, bool)>(&[
            ("shift", (schedule::shift_exchange, true)),
            ("pairwise", (schedule::pairwise_exchange, terminals.is_power_of_two())),
            ("all-at-once", (schedule::direct_exchange, true)),
        ])?;
        if !fits {
            let message = format!("needs a power of two of terminals, and there are {terminals}");
            return Err(ConfigError::new("method", message).remedy("use `shift`"));
        }
        check_size("words", [u64::from(terminals).pow(2), self.words().into()])?;
        Ok(Job::TotalExchange { schedule, words: self.words(), roles: ranks.roles.clone() })
    }

    fn collective(
        &self,
        ranks: &Ranks,
        operation: Operation,
        methods: &[(&'static str, Schedule)],
    ) -> Checked<Job> {
        check_size("words", [ranks.count().into(), operation.words().into()])?;
        let method = self.method.as_deref().map(plain);
        if let Some(method @ (MULTICAST | IN_NETWORK)) = method.as_deref() {
            ranks.refuse_choice(&format!("the method `{method}`"))?;
        }
        Ok(Job::Collective(self.method(methods)?, operation))
    }

    pub(super) fn broadcast(&self, _: &Design, ranks: &Ranks) -> Checked<Job> {
        let root = self.root.map_or(Ok(0), |root| ranks.of("root", root.0))?;
        let methods: [(_, Schedule); _] = [
            ("tree", schedule::tree_broadcast),
            ("unicast", schedule::linear_broadcast),
            ("ring", schedule::chain_broadcast),
            (MULTICAST, schedule::multicast_broadcast),
        ];
        self.collective(ranks, Operation::Broadcast { root, words: self.words() }, &methods)
    }

    pub(super) fn all_reduce(&self, design: &Design, ranks: &Ranks) -> Checked<Job> {
        let methods: [(_, Schedule); _] = [
            ("tree", schedule::tree_all_reduce),
            ("ring", schedule::ring_all_reduce),
            ("direct", schedule::direct_all_reduce),
            (IN_NETWORK, schedule::in_network_all_reduce),
        ];
        let root = self.reducers_root(design)?.unwrap_or(0);
        self.collective(ranks, Operation::AllReduce { root, words: self.words() }, &methods)
    }

    pub(super) fn barrier(&self, design: &Design, ranks: &Ranks) -> Checked<Job> {
        let skew_cycles = self.skew_cycles();
        let methods: [(_, Schedule); _] = [
            ("dissemination", schedule::dissemination),
            ("tree", schedule::tree_all_reduce),
            ("ring", schedule::ring_all_reduce),
            (IN_NETWORK, schedule::in_network_all_reduce),
        ];
        let root = self.reducers_root(design)?;
        self.collective(ranks, Operation::Barrier { root, skew_cycles }, &methods)
    }

    /// The terminal towards which the switches add, if the method has them do that.
    fn reducers_root(&self, design: &Design) -> Checked<Option<TerminalId>> {
        if self.method.as_deref().is_none_or(|method| plain(method) != IN_NETWORK) {
            return Ok(None);
        }
        self.rounds_of_flits(design)?;
        let lack = ConfigError::new("method", format!("`{IN_NETWORK}` needs switches that add"))
            .remedy("give each design a `reducer = {}`");
        design.switch_designs[0].front.root.map(Some).ok_or(lack)
    }
}
