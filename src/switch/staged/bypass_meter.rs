//! Counts the flits that bypass their input buffer, for the bill's energy. It is not hardware.

use std::collections::VecDeque;

use crate::base::{Port, Vc};

/// A flit bypasses the buffer if it leaves as soon as a lone head would, and so never waits.
#[derive(Debug, Clone)]
pub struct BypassMeter {
    /// For each virtual channel that a link leads to, the tick in which each of its flits arrived.
    arrivals: Box<[VecDeque<u64>]>,
    /// By input.
    bypassed: Box<[u64]>,
    channels: usize,
    head_ticks: u64,
    /// The ticks in which the switch was awake.
    now: u64,
}

impl BypassMeter {
    pub fn new(inputs: usize, channels: usize, head_ticks: u32) -> Self {
        Self {
            arrivals: vec![VecDeque::new(); inputs * channels].into(),
            bypassed: vec![0; inputs].into(),
            channels,
            head_ticks: head_ticks.into(),
            now: 0,
        }
    }

    fn queue(&mut self, input: Port, channel: Vc) -> Option<&mut VecDeque<u64>> {
        self.arrivals.get_mut(usize::from(input) * self.channels + usize::from(channel))
    }

    pub fn arrived(&mut self, input: Port, channel: Vc) {
        let now = self.now;
        self.queue(input, channel).into_iter().for_each(|queue| queue.push_back(now));
    }

    pub fn left(&mut self, input: Port, channel: Vc) {
        if let Some(arrival) = self.queue(input, channel).and_then(VecDeque::pop_front) {
            self.bypassed[usize::from(input)] += u64::from(self.now - arrival <= self.head_ticks);
        }
    }

    pub fn tick(&mut self) {
        self.now += 1;
    }

    pub fn bypassed(&self, input: Port) -> u64 {
        self.bypassed[usize::from(input)]
    }
}
