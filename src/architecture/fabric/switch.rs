//! The wiring of the fabrics.
//!
//! ```text
//!  batcher          flit in ──► sorter ──► flit out
//!  batcher-banyan   flit in ──► sorter ──► trap ──► concentrator ──► banyan ──► flit out
//!                                           └──► lost
//!  counting         flit in ──► balancers ──► counters ──► way_back ──► flit out
//! ```
//!
//! Each flit is a packet of its own. Nothing waits, so links need no backward wires.

use super::cascade::{Cascade, CascadeShape, Job, State, Token, Wave, bitonic, butterfly};
use super::{Kind, cost};
use crate::kit::*;

structure! {
    pub struct FabricSwitch {
        inputs: InputUnits,
        turns: Option<Turns>,
        cascades: Cascades,
        outputs: OutputPorts,
    }
    parameters {
        kind: Kind,
        lines: usize,
        /// The bits of a payload that are a number.
        word_bits: u32,
    }
}

/// The count of cycles that gives each input its turn to win a tie.
#[derive(Debug, Clone)]
struct Turns {
    lines: usize,
}

impl Component for Turns {
    fn describe(&self, reader: &mut dyn Reader, name: Name) {
        reader.instance(name, Cell::new(&|_, _| cost::turns(self.lines as f64)), |_| ());
    }
}

/// In series, each under its own name.
#[derive(Debug, Clone)]
struct Cascades(Vec<Cascade>);

impl Component for Cascades {
    fn describe(&self, reader: &mut dyn Reader, _: Name) {
        self.0.iter().for_each(|cascade| cascade.describe(reader));
    }

    fn is_busy(&self) -> bool {
        !self.0.iter().all(Cascade::is_empty)
    }
}

impl FabricSwitch {
    pub(super) fn new(placed @ Placed { ports, .. }: Placed, kind: Kind) -> Self {
        let lines = ports.inputs.len().max(ports.outputs.len()).max(2).next_power_of_two();
        let (width, payload) = (ports.format.on_link(1), ports.format.payload);
        let shape =
            |job, key_bits| CascadeShape { job, lines, columns: 0, width, payload, key_bits };
        let cascade = |name, job, key_bits, masks| Cascade::new(name, shape(job, key_bits), masks);
        let backwards = |masks: Vec<usize>| masks.into_iter().rev().collect();
        let (address, path) = (bits_for(lines), bitonic(lines).len() as u32);
        let cascades = match kind {
            Kind::Batcher => vec![cascade("sorter", Job::Compare, 0, bitonic(lines))],
            Kind::BatcherBanyan => vec![
                cascade("sorter", Job::Compare, 2 * address, bitonic(lines)),
                cascade("trap", Job::Trap, 2 * address, vec![0]),
                cascade("concentrator", Job::Unwind, 2 * address, butterfly(lines)),
                cascade("banyan", Job::Route, address, backwards(butterfly(lines))),
            ],
            Kind::Counting => vec![
                cascade("balancers", Job::Balance, 0, bitonic(lines)),
                cascade("counters", Job::Count, path, vec![0]),
                cascade("way_back", Job::Unwind, path, backwards(bitonic(lines))),
            ],
        };
        Self {
            inputs: InputUnits::new(placed),
            turns: (kind == Kind::BatcherBanyan).then_some(Turns { lines }),
            cascades: Cascades(cascades),
            outputs: OutputPorts,
            kind,
            lines,
            word_bits: payload.min(u64::BITS),
        }
    }

    fn key(&self, input: usize, lookup: Lookup) -> u64 {
        match self.kind {
            Kind::Batcher => {
                lookup.header(self.inputs.front(input)).value
                    & (u64::MAX >> (u64::BITS - self.word_bits))
            }
            // The low bits settle a tie, and the time in them gives each input its turn.
            Kind::BatcherBanyan => {
                let (output, lines) = (self.inputs.route(input, lookup).output, self.lines as u64);
                u64::from(output) * lines + (input as u64 ^ lookup.now) % lines
            }
            Kind::Counting => 0,
        }
    }

    fn send(&self, wave: &Wave, lookup: Lookup, transfers: &mut Transfers) {
        let cycles = self.cascades.0.iter().map(|cascade| u32::from(cascade.columns())).sum();
        for (output, token) in (0..).zip(wave) {
            let &Some(Token { flit, number, .. }) = token else { continue };
            // Such a switch is the whole network, so whoever gets a flit is its destination.
            if self.kind != Kind::BatcherBanyan {
                let mut header = *lookup.header(flit);
                header.destination = u32::from(output);
                header.value = if self.kind == Kind::Counting { number } else { header.value };
                transfers.rewrite(flit, header);
            }
            transfers.claim(flit, output, 0, cycles);
            transfers.depart(Departure::new(flit, output));
        }
    }
}

impl Logic for FabricSwitch {
    type Next = Vec<State>;

    fn evaluate(&self, lookup: Lookup, Wires { ready, transfers, .. }: &mut Wires) -> Vec<State> {
        let mut entering = vec![None; if ready.is_empty() { 0 } else { self.lines }];
        for input in ready.ones() {
            let (key, flit) = (self.key(input, lookup), self.inputs.read(transfers, input));
            entering[input] = Some(Token { flit, key, number: 0 });
        }
        let (mut wave, mut trapped, mut next) = (&entering, Vec::new(), Vec::new());
        for cascade in &self.cascades.0 {
            next.push(cascade.evaluate(wave, &mut trapped));
            wave = cascade.output();
        }
        self.send(wave, lookup, transfers);
        for flit in trapped {
            transfers.stalls.count(Cause::LostArbitration, false);
            transfers.discard(flit);
        }
        next
    }

    fn commit(&mut self, next: Vec<State>, _: &Wires) {
        self.cascades.0.iter_mut().zip(next).for_each(|(cascade, state)| cascade.commit(state));
    }
}
