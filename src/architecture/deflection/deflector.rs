//! The allocator of the deflection switch. RTL: `flitwise_deflector`.

use std::cmp::Reverse;

use smallvec::SmallVec;

use crate::kit::logic::*;
use crate::kit::*;

/// In order of age, and among equals of source, each flit takes its route's output or else the
/// lowest hop that is left. So the oldest flit in the network is never deflected, and none wanders
/// forever. Terminals' flits come last, and wait if nothing is left. It has no state.
#[derive(Debug, Clone)]
pub struct Deflector {
    from_terminal: Mask,
    /// The outputs that lead to other switches: at least as many as the inputs that come from them.
    hops: Box<[Port]>,
    outputs: usize,
}

impl Deflector {
    pub fn new(ports: &PortConfig) -> Self {
        let mut from_terminal = Mask::new(ports.inputs.len());
        ports.inputs.iter().enumerate().for_each(|(it, plan)| from_terminal.set(it, !plan.is_hop));
        let hops = (0..).zip(&ports.outputs).filter(|(_, plan)| plan.is_hop).map(|(it, _)| it);
        Self { from_terminal, hops: hops.collect(), outputs: ports.outputs.len() }
    }

    pub fn allocate(&self, inputs: &InputUnits, lookup: Lookup, wires: &mut Wires) {
        let Wires { ready, flits, transfers, .. } = wires;
        let mut ranked: SmallVec<[usize; 8]> = ready.ones().collect();
        ranked.sort_unstable_by_key(|&input| {
            let flit = inputs.front(input);
            let (age, source) = (lookup.age(flit), lookup.header(flit).source);
            (self.from_terminal.contains(input), Reverse(age), source, input)
        });
        let mut taken = SmallVec::<[bool; 16]>::from_elem(false, self.outputs);
        let mut hops = self.hops.iter().copied();
        for input in ranked {
            let mut output = Some(inputs.route(input, lookup).output);
            if output.is_some_and(|output| taken[usize::from(output)]) {
                output = hops.find(|&hop| !taken[usize::from(hop)]);
                let blocks = output.is_none() && inputs.holds_several_packets(input);
                let cause = output.map_or(Cause::NoChannel, |_| Cause::LostArbitration);
                transfers.stalls.count(cause, blocks);
            }
            if let Some(output) = output {
                taken[usize::from(output)] = true;
                flits.requests.push(Request::new(input, output));
            }
        }
    }
}

impl Part for Deflector {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        let View { design, ports, wires, .. } = view;
        let (inputs, outputs) = ports.counts();
        // It compares the ages and sources of every two flits from hops, and of every two from
        // terminals. Then, rank by rank, a flit takes its output or the first that is left.
        let price = |context: &Context, _| {
            let [inputs, hops, outputs] = [inputs, ports.input_hops(), outputs].map(|it| it as f64);
            let key = f64::from(context.format.stamp + context.format.source);
            let pairs = |rivals: f64| rivals * (rivals - 1.0) / 2.0;
            let order = (pairs(hops) + pairs(inputs - hops)) * comparator(key);
            let area = order + inputs * (first_of(outputs) + outputs * selector(inputs));
            // Each rival may push a flit down a rank, and each rank but the first may be deflected.
            let each_rival = MUX2_DEPTH + first_of_depth(outputs) + MUX2_DEPTH;
            let depth = carry_depth(key) + (inputs - 1.0) * each_rival;
            let step = Step::new(depth, design.pipeline.switch_allocation);
            context.arbitration(area, inputs, Event::Flit).on_path(step)
        };
        reader.instance(name, Cell::new(&price).among_vcs(1), |reader| {
            wires.flits.describe_grants(reader, inputs, outputs)
        });
    }
}
