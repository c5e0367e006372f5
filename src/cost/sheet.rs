//! The bill of one switch or terminal.

use super::stages::{Path, Stage};
use super::survey::{Instance, Reach, Survey};
use super::undescribed::Part;
use crate::component::clock::Clock;
use crate::component::cost::{Carries, Context, Event, Measure, Tally};
use crate::component::describe::Reader;
use crate::switch::design::Speedup;

/// The component that has the area by which a switch's crossbar wires exceed its cells.
pub const WIRING: &str = "wiring";

#[derive(Debug, Default)]
pub struct Sheet {
    /// In the order in which the description finishes them.
    pub components: Vec<Component>,
    pub total: Tally,
    pub stages: Vec<Stage>,
    /// The wires of its links to or from terminals, which are not in the total.
    pub terminal_wires: Tally,
    /// For each output, the wires of its link.
    pub output_wires: Vec<f64>,
}

/// All the instances of one name, with their children.
#[derive(Debug, Default)]
pub struct Component {
    /// Its instances' own, after that of their group if an earlier group has it too: `out.fifo`.
    pub name: String,
    pub tally: Tally,
    stem: String,
    /// The outermost group that its instances are in, if any.
    group: String,
    pub carries: Carries,
    /// Its flip-flops, each for as many edges as it has in a cycle of the links.
    pub clocked_bits: f64,
    /// What the deepest of them adds to the credit loop.
    pub check_depth: f64,
    /// The energy of one flit, and of one packet, passing through the switch.
    pub flit_fj: f64,
    pub packet_fj: f64,
}

/// Instances that differ only in their indices. An event works one of them.
struct Family {
    name: String,
    component: usize,
    event: Event,
    members: f64,
    event_fj: f64,
}

/// The place of the item that `is` picks, which is added if there is none.
pub fn place_of<T>(list: &mut Vec<T>, is: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    list.iter().position(is).unwrap_or_else(|| {
        list.push(new());
        list.len() - 1
    })
}

impl Sheet {
    pub fn new(
        context: &Context,
        weights: &[(Measure, f64)],
        links: &[Reach],
        speedup: Speedup,
        describe: impl FnOnce(&mut dyn Reader),
        undescribed: Vec<Part>,
    ) -> Self {
        let (mut sheet, mut path, mut families) = (Self::default(), Path::default(), Vec::new());
        let mut wiring_mm2 = 0.0;
        describe(&mut Survey::new(context, weights, links, |instance: Instance| {
            let (component, event) = (sheet.add(&instance), instance.event);
            wiring_mm2 += instance.price.wiring_mm2;
            for &step in &instance.price.steps {
                path.add(&sheet.components[component].name, step, &context.technology);
            }
            let check_depth = &mut sheet.components[component].check_depth;
            *check_depth = check_depth.max(instance.price.check_depth);
            let name = instance.family;
            let new = || Family { name: name.into(), component, event, members: 0., event_fj: 0. };
            let place = place_of(&mut families, |family| family.name == name, new);
            families[place].members += 1.0;
            families[place].event_fj += instance.event_fj;
        }));
        for family in families {
            let component = &mut sheet.components[family.component];
            *match family.event {
                Event::Flit => &mut component.flit_fj,
                Event::Packet => &mut component.packet_fj,
            } += family.event_fj / family.members;
        }
        // The counters of a later buffer are in no allocator's loop.
        let checks = sheet.components.iter().filter(|it| it.name == it.stem);
        path.check_depth = checks.map(|it| it.check_depth).sum();
        let ticks = f64::from(speedup.ticks) / f64::from(Speedup::CYCLES);
        path.speed_up(ticks);
        sheet.speed_up(ticks);
        sheet.stages = path.stages(&context.technology);
        sheet.with(context, weights, undescribed).under_wires(weights, wiring_mm2)
    }

    /// A switch is no smaller than the wires that run above it.
    fn under_wires(mut self, weights: &[(Measure, f64)], wiring_mm2: f64) -> Self {
        let mut tally = Tally::default();
        tally[Measure::AreaMm2] = wiring_mm2 - self.total[Measure::AreaMm2];
        if tally[Measure::AreaMm2] > 0.0 {
            tally.weigh(weights);
            self.total.add(&tally, 1.0);
            self.components.push(Component { name: WIRING.into(), tally, ..Component::default() });
        }
        self
    }

    /// Adds parts that the description leaves out. None is on a flit's path.
    pub fn with(mut self, context: &Context, weights: &[(Measure, f64)], parts: Vec<Part>) -> Self {
        for Part { name, price } in parts {
            let (clocked_bits, event_fj) = (price.hidden_bits, price.event_fj.unwrap_or(0.0));
            let mut tally = price.tally(clocked_bits, 0.0, &context.technology);
            tally.weigh(weights);
            self.total.add(&tally, 1.0);
            let (flit_fj, packet_fj) = match price.event {
                Some(Event::Packet) => (0.0, event_fj),
                Some(Event::Flit) | None => (event_fj, 0.0),
            };
            let (name, carries) = (name.into(), price.carries);
            let part = Component {
                name,
                tally,
                carries,
                clocked_bits,
                flit_fj,
                packet_fj,
                ..Component::default()
            };
            self.components.push(part);
        }
        self
    }

    /// A slower clock gives each stage more time, and has fewer edges to pay for.
    pub fn on(mut self, clock: Clock) -> Self {
        self.stages.iter_mut().for_each(|stage| stage.ps.0 *= clock.ratio());
        self.components.iter_mut().for_each(|it| it.clocked_bits *= clock.ratio());
        self
    }

    /// A faster clock drives all between the first buffers and the last.
    fn speed_up(&mut self, ticks: f64) {
        let is_buffer = |it: &Component| it.tally[Measure::BufferSlots] > 0.0;
        let first = self.components.iter().position(is_buffer).unwrap_or_default();
        let last = self.components.iter().rposition(is_buffer).unwrap_or_default();
        self.components[first..last].iter_mut().for_each(|it| it.clocked_bits *= ticks);
    }

    fn component_of(&mut self, &Instance { component: stem, group, .. }: &Instance) -> usize {
        let is_taken = self.components.iter().any(|it| it.stem == stem);
        let new = || Component {
            name: if is_taken { format!("{group}.{stem}") } else { stem.into() },
            stem: stem.into(),
            group: group.into(),
            ..Component::default()
        };
        place_of(&mut self.components, |it| it.stem == stem && it.group == group, new)
    }

    /// Gives the place of the instance's component.
    fn add(&mut self, instance: &Instance) -> usize {
        let place = self.component_of(instance);
        let (component, tally) = (&mut self.components[place], instance.billed());
        component.tally.add(&tally, 1.0);
        // An instance is finished after those inside it.
        component.carries = instance.price.carries;
        component.clocked_bits += instance.clocked_bits;
        self.total.add(&tally, 1.0);
        if let Some((reach, wires)) = &instance.link_wires {
            self.output_wires.push(wires[Measure::Wires]);
            if *reach == Reach::Terminal {
                self.terminal_wires.add(wires, 1.0);
            }
        }
        place
    }
}
