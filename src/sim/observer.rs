//! Shows a run to whatever draws its waveforms or cycle tables.

use std::ops::{ControlFlow, Range};

use super::frame::{Frame, Watch};
use super::simulation::Simulation;
use crate::base::Cycle;
use crate::base::error::Result;
use crate::netlist::Design;

/// Reads a run frame by frame. Cycles in which no watched value can change are left out.
pub trait Observer {
    /// What to describe, and in which cycles. Asked once.
    fn watch(&mut self, design: &Design) -> Result<(Watch, Range<Cycle>)>;

    /// Shows what is watched as it is at reset, before anything is simulated.
    fn begin(&mut self, _reset: &Frame) -> Result<()> {
        Ok(())
    }

    /// `Break` ends the run as an interruption does.
    fn observe(&mut self, frame: &Frame) -> Result<ControlFlow<()>>;
}

pub(super) struct Watcher<'a> {
    observer: &'a mut dyn Observer,
    watch: Watch,
    pub cycles: Range<Cycle>,
    /// Whether the last frame had nothing in flight, so that silence after it can be skipped.
    pub settled: bool,
}

impl<'a> Watcher<'a> {
    pub fn new(observer: &'a mut dyn Observer, design: &Design) -> Result<Self> {
        let (watch, cycles) = observer.watch(design)?;
        Ok(Self { observer, watch, cycles, settled: false })
    }

    pub fn begin(&mut self, simulation: &Simulation) -> Result<()> {
        self.observer.begin(&simulation.reset_frame(&self.watch))
    }

    pub fn tick(&mut self, simulation: &mut Simulation) -> Result<ControlFlow<()>> {
        if !self.watch.is_due(simulation) {
            self.settled = true;
            simulation.step();
            return Ok(ControlFlow::Continue(()));
        }
        let frame = simulation.tick_framed(&mut self.watch);
        self.settled = frame.links_are_quiet();
        self.observer.observe(&frame)
    }
}
