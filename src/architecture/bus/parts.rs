//! A bus, and the scheduler that hands the buses out.

use crate::kit::logic::*;
use crate::kit::*;

fn buses(view: &View) -> usize {
    view.design.needs.buses.map_or(0, |buses| buses.count.into())
}

/// One arbiter, which picks once for each bus. RTL: `flitwise_bus_scheduler`.
#[derive(Debug, Clone)]
pub struct Scheduler(pub ArbiterBank);

impl Part for Scheduler {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        let ((inputs, outputs), buses) = (view.ports.counts(), buses(view));
        // After each bus's pick, every head that wants the winner's output drops out.
        let price = |context: &Context, contents: Contents| {
            let (inputs, buses, number) = (inputs as f64, buses as f64, log2(outputs as f64));
            let rivals = number * selector(inputs) + inputs * (number * XOR + GATE);
            let area = buses * 2.0 * GATE * inputs + (buses - 1.0) * rivals;
            let between = 1.0 + log2(inputs) + MUX2_DEPTH + log2(number) + 1.0;
            let depth = number + contents.depth + (buses - 1.0) * between;
            let step = Step::arbitrating(depth, view.design.pipeline.head_allocation);
            context.arbitration(area, inputs, Event::Packet).on_path(step)
        };
        reader.instance(name, Cell::new(&price).among_vcs(1), |reader| {
            view.wires.heads.describe_grants(reader, inputs, outputs);
            self.0.describe(reader, "arbiter".into(), 0, Duty::repeated(inputs, buses));
        });
    }

    fn clock(&mut self, wires: &Wires) {
        for grant in wires.heads.grants() {
            self.0.granted(Entry { arbiter: 0, requester: grant.input });
        }
    }
}

/// An and-or tree over the inputs, to which every output listens. RTL: `flitwise_bus`.
#[derive(Debug, Clone)]
pub struct SharedBus {
    /// The input whose packet has it.
    pub owner: Option<Port>,
    pub pacer: Pacer,
    pub stages: Delay<Flit>,
}

impl SharedBus {
    fn price(&self, context: &Context, view: &View) -> Price {
        let [inputs, outputs, buses] =
            [view.ports.inputs.len(), view.ports.outputs.len(), buses(view)].map(|it| it as f64);
        let (width, edges) = (f64::from(view.flit_width()), self.stages.cycles() as u16);
        let owner = encoder(inputs) + decoder(inputs) + (1.0 + log2(inputs)) * (MUX2 + GATE);
        let driver = (width + log2(outputs)) * selector(inputs) + 2.0 * GATE * inputs;
        let listeners = decoder(outputs) + outputs * width * selector(buses) / buses;
        let (area, wire_mm) = (owner + driver + listeners, context.span_mm(inputs, outputs, width));
        let depth = 1.0 + log2(inputs) + fan_out(outputs) + log2(buses);
        Price::of(area)
            .spending(context.switching_fj(area, width * wire_mm))
            .count(Measure::Crosspoints, inputs + outputs)
            .on_path(Step { wire_mm, pieces: edges.max(1), edges, ..Step::new(depth, 0) })
    }
}

impl Part for SharedBus {
    fn describe(&self, reader: &mut dyn Reader, name: Name, view: &View) {
        let (inputs, outputs) = view.ports.counts();
        let price = |context: &Context, _| self.price(context, view);
        reader.instance(
            name,
            Cell::new(&price).showing(Shown::Unnumbered).among_vcs(1),
            |reader| {
                let owner = || self.owner.map_or(Value::Idle, |input| Value::Target(input, 0));
                reader.register("owner", 1 + bits_for(inputs), owner);
                self.pacer.describe(reader, view.lookup.now);
                // A flit travels with the number of the output that is to take it.
                let width = view.flit_width() + bits_for(outputs);
                reader.stages("stage", self.stages.cycles() as usize, width, |age| {
                    self.stages.aged(age).next().map_or(Value::Idle, |flit| Value::Moving(0, flit))
                });
            },
        );
    }

    fn is_busy(&self) -> bool {
        !self.stages.is_empty()
    }
}
