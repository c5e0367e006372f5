//! A switch as a netlist gives it, before it is placed and has ports.

use crate::component::allocator::AllocatorDesign;
use crate::component::crossbar::Crossbar;
use crate::component::fifo::Storage;
use crate::component::input_latch::InputLatch;

pub const MAX_PORTS: u32 = 1024;
pub const MAX_CHANNELS: u8 = 64;

#[derive(Debug, Clone)]
pub struct SwitchDesign {
    pub name: String,
    /// A design has a latch, a buffer, or both.
    pub input_latch: Option<InputLatch>,
    pub input_buffer: Option<BufferDesign>,
    pub route_cycles: u8,
    /// Needed with more than one virtual channel.
    pub vc_allocator: Option<AllocatorDesign>,
    pub switch_allocator: AllocatorDesign,
    pub crossbar: Crossbar,
}

#[derive(Debug, Clone, Copy)]
pub struct BufferDesign {
    pub virtual_channels: u8,
    /// Flits in each queue.
    pub depth: u32,
    pub cycles: u8,
    pub storage: Storage,
}

impl SwitchDesign {
    pub fn channels(&self) -> u8 {
        self.input_buffer.map_or(1, |buffer| buffer.virtual_channels)
    }

    /// From the end of a link until a flit stands in its queue.
    pub fn entry_cycles(&self) -> u32 {
        u32::from(self.input_latch.map_or(0, |latch| latch.cycles))
            + u32::from(self.input_buffer.map_or(0, |buffer| buffer.cycles))
    }

    /// From winning the switch until a flit is read out of its slot, which is then free.
    pub fn release_cycles(&self) -> u32 {
        self.switch_allocator.cycles.into()
    }

    /// From winning the switch until a flit enters its link.
    pub fn exit_cycles(&self) -> u32 {
        self.release_cycles() + u32::from(self.crossbar.cycles)
    }

    pub fn reads_age(&self) -> bool {
        let mut allocators = self.vc_allocator.iter().chain([&self.switch_allocator]);
        allocators.any(|allocator| allocator.arbiter.reads_age)
    }
}
