//! One-way networks of stages, from the terminals and back to them.

use super::*;

pub const OMEGA: Kind = Kind::new("omega", &["ports"], INDIRECT, |keys| read(keys, Wiring::Omega));
pub const BENES: Kind = Kind::new("benes", &["ports"], INDIRECT, |keys| read(keys, Wiring::Benes));
pub const BUTTERFLY: Kind =
    Kind::new("butterfly", &["ports"], INDIRECT, |keys| read(keys, Wiring::Butterfly));
pub const CUBE: Kind =
    Kind::new("multistage-cube", &["ports"], INDIRECT, |keys| read(keys, Wiring::Cube));
pub const EXTRA_STAGE_CUBE: Kind =
    Kind::new("extra-stage-cube", &["ports"], INDIRECT, |keys| read(keys, Wiring::ExtraStageCube));

pub const CLOS: Kind = Kind::new("clos", &["ports"], &["radix", "middle"], |keys| {
    let (ports, radix) = keys.ports_and_radix()?;
    let remedy = format!("give a multiple of `radix`, which is {radix}");
    demand(ports % radix == 0, "ports", ports, remedy)?;
    let wiring = Wiring::Clos { middle: keys.middle.map_or(radix, |middle| middle.0) };
    Ok(Shape::Multistage(Multistage { wiring, ports, radix }))
});

fn read(keys: &NetworkSpec, wiring: Wiring) -> Checked<Shape> {
    let (ports, radix) = keys.power_and_radix()?;
    Ok(Shape::Multistage(Multistage { wiring, ports, radix }))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wiring {
    /// A perfect shuffle before every stage.
    Omega,
    /// After each stage, the lowest digit of a line's number changes places with a higher one.
    Butterfly,
    /// Lines keep their numbers, and each stage joins those that differ in one digit, highest first.
    Cube,
    /// A cube behind one more stage for the lowest digit.
    ExtraStageCube,
    /// A stage on each side of `radix` smaller Benes networks.
    Benes,
    /// A stage on each side of `middle` crossbars.
    Clos { middle: u32 },
}

/// Switches are numbered stage by stage. A stage's inputs, and its outputs, are numbered switch by
/// switch, and the last stage's output `i` leads to terminal `i`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Multistage {
    pub wiring: Wiring,
    /// A power of `radix` or, in a Clos network, a multiple.
    pub ports: u32,
    pub radix: u32,
}

impl Multistage {
    fn digits(&self) -> u32 {
        self.ports.ilog(self.radix)
    }

    pub fn stages(&self) -> u32 {
        match self.wiring {
            Wiring::Clos { .. } => 3,
            _ => self.free_stages() + self.digits(),
        }
    }

    /// The first stages, in which every output leads to every destination.
    pub fn free_stages(&self) -> u32 {
        match self.wiring {
            Wiring::Omega | Wiring::Butterfly | Wiring::Cube => 0,
            Wiring::ExtraStageCube | Wiring::Clos { .. } => 1,
            Wiring::Benes => self.digits() - 1,
        }
    }

    /// The switches of one stage.
    pub fn stage(&self, stage: u32) -> Alike {
        let (switches, radix) = (self.ports / self.radix, self.radix);
        match (self.wiring, stage) {
            (Wiring::Clos { middle }, 0) => Alike { switches, inputs: radix, outputs: middle },
            (Wiring::Clos { middle }, 1) => Alike::square(middle, switches),
            (Wiring::Clos { middle }, _) => Alike { switches, inputs: middle, outputs: radix },
            _ => Alike::square(switches, radix),
        }
    }

    /// A switch's stage, and its number in that.
    pub fn place(&self, switch: SwitchId) -> [u32; 2] {
        let width = self.ports / self.radix;
        match self.wiring {
            Wiring::Clos { middle } if switch >= width + middle => [2, switch - width - middle],
            Wiring::Clos { .. } if switch >= width => [1, switch - width],
            _ => [switch / width, switch % width],
        }
    }

    /// The input of `stage` that is fed by an output of the stage before, or by a terminal.
    fn feeds(&self, stage: u32, line: u32) -> u32 {
        let (radix, digits) = (self.radix, self.digits());
        // Deals the lines of each block to `hands` runs in turn.
        let deal = |line: u32, block: u32, hands: u32| {
            let within = line % block;
            line - within + within % hands * (block / hands) + within / hands
        };
        let lowest_to = |place, line| deal(line, radix.pow(place + 1), radix);
        let to_lowest = |place, line| deal(line, radix.pow(place + 1), radix.pow(place));
        let cube_digit = |stage| (self.stages() - 1 - stage) % digits;
        match (self.wiring, stage) {
            (Wiring::Omega, _) => to_lowest(digits - 1, line),
            (Wiring::Cube | Wiring::ExtraStageCube, 0) => to_lowest(cube_digit(0), line),
            (Wiring::Cube | Wiring::ExtraStageCube, _) => {
                to_lowest(cube_digit(stage), lowest_to(cube_digit(stage - 1), line))
            }
            (_, 0) => line,
            (Wiring::Butterfly, _) => {
                let weight = radix.pow(digits - stage);
                let (low, high) = (line % radix, line / weight % radix);
                line - low - high * weight + high + low * weight
            }
            (Wiring::Benes, _) if stage < digits => lowest_to(digits - stage, line),
            (Wiring::Benes, _) => to_lowest(stage + 1 - digits, line),
            (Wiring::Clos { .. }, _) => {
                let Alike { switches, outputs, .. } = self.stage(stage - 1);
                deal(line, switches * outputs, outputs)
            }
        }
    }
}

impl Topology for Multistage {
    fn switch_count(&self) -> u64 {
        self.census().iter().map(|stage| u64::from(stage.switches)).sum()
    }

    fn census(&self) -> Vec<Alike> {
        (0..self.stages()).map(|stage| self.stage(stage)).collect()
    }

    fn own_terminals(&self) -> Option<u32> {
        Some(self.ports)
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "destination-tag"
    }

    fn address(&self, switch: SwitchId) -> Vec<u32> {
        self.place(switch).into()
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        let last_stage = self.switch_count() as u32 - self.ports / self.radix;
        for terminal in 0..self.ports {
            let entry = self.feeds(0, terminal) / self.radix;
            builder.terminal(entry, last_stage + terminal / self.radix);
        }
        let mut first = 0;
        for stage in 1..self.stages() {
            let (before, after) = (self.stage(stage - 1), self.stage(stage));
            for line in 0..before.switches * before.outputs {
                let to = first + before.switches + self.feeds(stage, line) / after.inputs;
                builder.one_way(first + line / before.outputs, to, Overrides::default());
            }
            first += before.switches;
        }
    }
}
