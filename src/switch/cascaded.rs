//! The switches whose fabric is columns of two-by-two cells, in place of an allocator and a crossbar.
//!
//! ```text
//!  batcher          flit in ──► sorter ──► flit out
//!  batcher-banyan   flit in ──► sorter ──► trap ──► concentrator ──► banyan ──► flit out
//!                                           └──► lost
//!  counting         flit in ──► balancers ──► counters ──► way_back ──► flit out
//! ```
//!
//! Each flit is a packet of its own. Nothing waits, so links need no backward wires.

use super::design::{Fabric, SwitchDesign};
use super::inputs::{Inputs, Occupancy};
use super::io::{Lookup, Pins};
use super::site::Site;
use super::stalls::{Cause, Stalls};
use super::view::View;
use super::{Machine, Wires};
use crate::base::flit::Flit;
use crate::base::mask::low_bits;
use crate::base::{Channel, Cycle, Port, bits_for};
use crate::component::cascade::{Cascade, CascadeShape, Job, Token, Wave, bitonic, butterfly};
use crate::component::describe::{Cell, Reader};

#[derive(Debug, Clone)]
pub struct Cascaded {
    fabric: Fabric,
    inputs: Inputs,
    cascades: Vec<Cascade>,
    lines: usize,
    /// The part of a payload that is a number.
    word_mask: u64,
}

impl Cascaded {
    pub fn new(design: &SwitchDesign, fabric: Fabric, site: &Site) -> Self {
        let lines = site.inputs.len().max(site.outputs.len()).max(2).next_power_of_two();
        let (width, payload) = (site.format.on_link(1), site.format.payload);
        let shape =
            |job, key_bits| CascadeShape { job, lines, columns: 0, width, payload, key_bits };
        let cascade = |name, job, key_bits, masks| Cascade::new(name, shape(job, key_bits), masks);
        let backwards = |masks: Vec<usize>| masks.into_iter().rev().collect();
        let (address, path) = (bits_for(lines), bitonic(lines).len() as u32);
        let cascades = match fabric {
            Fabric::Batcher => vec![cascade("sorter", Job::Compare, 0, bitonic(lines))],
            Fabric::BatcherBanyan => vec![
                cascade("sorter", Job::Compare, 2 * address, bitonic(lines)),
                cascade("trap", Job::Trap, 2 * address, vec![0]),
                cascade("concentrator", Job::Unwind, 2 * address, butterfly(lines)),
                cascade("banyan", Job::Route, address, backwards(butterfly(lines))),
            ],
            Fabric::Counting => vec![
                cascade("balancers", Job::Balance, 0, bitonic(lines)),
                cascade("counters", Job::Count, path, vec![0]),
                cascade("way_back", Job::Unwind, path, backwards(bitonic(lines))),
            ],
        };
        let word_mask = low_bits(payload.min(u64::BITS) as u8);
        Self { fabric, inputs: Inputs::new(design, site), cascades, lines, word_mask }
    }

    fn key(&self, input: usize, lookup: Lookup) -> u64 {
        match self.fabric {
            Fabric::Batcher => {
                lookup.header(self.inputs.buffer.front(input)).value & self.word_mask
            }
            // The low bits settle a tie, and the time in them gives each input its turn.
            Fabric::BatcherBanyan => {
                let (output, lines) = (self.inputs.route(input, lookup).output, self.lines as u64);
                u64::from(output) * lines + (input as u64 ^ lookup.now) % lines
            }
            Fabric::Counting => 0,
        }
    }

    fn enter(&mut self, lookup: Lookup, wires: &mut Wires) -> Wave {
        self.inputs.survey(lookup, wires);
        let mut wave = vec![None; if wires.ready.is_empty() { 0 } else { self.lines }];
        for &input in &wires.ready {
            let key = self.key(input, lookup);
            wave[input] = Some(Token { flit: self.inputs.buffer.pop(input), key, number: 0 });
        }
        wave
    }

    fn leave(&self, wave: Wave, pins: &mut dyn Pins) {
        let cycles = self.cascades.iter().map(|cascade| Cycle::from(cascade.columns())).sum();
        for (output, token) in (0..).zip(wave) {
            let Some(Token { flit, key, number }) = token else { continue };
            match self.fabric {
                // The model's note of who gets it: such a switch is the whole network.
                Fabric::Batcher => pins.rewrite(flit, &|it| it.destination = output.into()),
                Fabric::BatcherBanyan => debug_assert_eq!(key, u64::from(output)),
                Fabric::Counting => pins.rewrite(flit, &|it| {
                    (it.destination, it.value) = (output.into(), number);
                }),
            }
            pins.log_hop(flit, output, cycles);
            pins.send(output, 0, flit);
        }
    }
}

impl Machine for Cascaded {
    fn inputs(&self) -> &dyn Occupancy {
        &self.inputs
    }

    fn receive_flit(&mut self, input: Port, channel: Channel, flit: Flit) {
        self.inputs.receive(input, channel, flit);
    }

    fn is_idle(&self) -> bool {
        self.inputs.is_empty() && self.cascades.iter().all(Cascade::is_empty)
    }

    fn tick(&mut self, pins: &mut dyn Pins, wires: &mut Wires) {
        let (entering, mut trapped) = (self.enter(pins.lookup(), wires), Vec::new());
        let cascades = self.cascades.iter_mut();
        let leaving = cascades.fold(entering, |wave, cascade| cascade.clock(wave, &mut trapped));
        self.leave(leaving, pins);
        let mut stalls = Stalls::default();
        for flit in trapped {
            stalls.count(Cause::LostArbitration, false);
            pins.discard(flit);
        }
        pins.log_stalls(stalls);
    }

    fn describe(&self, reader: &mut dyn Reader, view: &View) {
        self.inputs.describe(reader, view, |_, _| ());
        if self.fabric == Fabric::BatcherBanyan {
            reader.instance("turns", Cell::Turns { lines: self.lines }, |_| ());
        }
        self.cascades.iter().for_each(|cascade| cascade.describe(reader));
        view.describe_outputs(reader, |_, _| ());
    }
}
