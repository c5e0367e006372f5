//! What stands behind a `flitwise_network`.

use std::collections::VecDeque;
use std::ffi::CString;

use flitwise::{Delivery, HostConfig, Message, Simulation};

use crate::failure::{Code, Failure, Result, c_string};

pub struct Network {
    pub simulation: Simulation,
    pub dropped: VecDeque<Message>,
    pub subnets: u32,
    /// Texts that the host borrows.
    pub warnings: CString,
    pub results: CString,
    /// Set during each call, so that it stays set after a panic.
    is_broken: bool,
}

/// The header's `flitwise_message`.
#[repr(C)]
pub struct Record {
    tag: u64,
    bytes: u64,
    latency: u64,
    source: u32,
    destination: u32,
}

impl From<Message> for Record {
    fn from(Message { tag, bits, source, destination, .. }: Message) -> Self {
        Self { tag, bytes: bits / 8, latency: 0, source, destination }
    }
}

impl From<Delivery> for Record {
    fn from(delivery: Delivery) -> Self {
        Self { latency: delivery.latency(), ..delivery.message().into() }
    }
}

impl Network {
    pub fn new(config: HostConfig) -> Result<Self> {
        let warnings: String = config.warnings.iter().flat_map(|it| [it, "\n"]).collect();
        Ok(Self {
            simulation: Simulation::with_queues(config.design, config.queues)?,
            dropped: VecDeque::new(),
            subnets: config.subnets,
            warnings: c_string(&warnings),
            results: CString::default(),
            is_broken: false,
        })
    }

    pub fn call<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if std::mem::replace(&mut self.is_broken, true) {
            let message = "after an internal error, a network can only be closed";
            return Err(Failure(Code::InternalError, message.into()));
        }
        let outcome = body(self);
        self.is_broken = false;
        outcome
    }

    /// This also keeps a stray -1 from passing for a broadcast.
    pub fn terminal(&self, terminal: u32) -> Result<u32> {
        let last = self.simulation.terminals() - 1;
        if terminal <= last {
            return Ok(terminal);
        }
        let message = format!("there is no terminal {terminal}; the terminals are 0 to {last}");
        Err(Failure(Code::NoSuchTerminal, message))
    }

    pub fn push(&mut self, message: Message) -> Result<()> {
        self.simulation.offer(message).map_err(|error| match self.simulation.can_offer(&message) {
            true => error.into(),
            false => Failure(Code::QueueFull, error.to_string()),
        })
    }

    /// Says whether it stopped because a message was delivered or dropped.
    pub fn advance(&mut self, limit: Option<u64>) -> Result<bool> {
        let has_delivered = !self.simulation.advance(limit)?.is_empty();
        let earlier = self.dropped.len();
        self.dropped.extend(self.simulation.dropped());
        Ok(has_delivered || self.dropped.len() > earlier)
    }

    pub fn advance_to(&mut self, cycle: u64) -> Result<()> {
        let outcome = self.simulation.advance_to(cycle);
        self.dropped.extend(self.simulation.dropped());
        Ok(outcome?)
    }
}
