//! The text of a VCD file.

use std::collections::HashSet;
use std::io;

use vcd::{IdCode, SimulationCommand, TimescaleUnit, VarType};

use super::bits::bits;
use crate::base::Cycle;
use crate::base::flit::FlitFormat;
use crate::base::output::OutputFile;
use crate::component::describe::Role;
use crate::wave::reading::{Notation, Reading};
use crate::wave::survey::Probe;

pub enum Event {
    Time(Cycle),
    /// Signals count through all switches and terminals, in the order of their probes.
    Change(usize, Reading),
}

/// A switch or terminal: its name, and its probes with whether each has a label.
pub type Node = (String, Vec<(Probe, bool)>);

pub struct VcdFile<'a> {
    out: vcd::Writer<&'a mut OutputFile>,
    format: FlitFormat,
    notation: Notation,
    signals: Vec<Declared>,
    times: u64,
}

struct Declared {
    probe: Probe,
    code: IdCode,
    label: Option<IdCode>,
}

impl<'a> VcdFile<'a> {
    /// Writes the header.
    pub fn begin(
        output: &'a mut OutputFile,
        (format, notation): (FlitFormat, Notation),
        nodes: Vec<Node>,
    ) -> io::Result<Self> {
        let mut out = vcd::Writer::new(output);
        out.version(concat!("flitwise ", env!("CARGO_PKG_VERSION")))?;
        out.comment("One unit of time is one cycle.")?;
        out.timescale(1, TimescaleUnit::NS)?;
        out.add_module("network")?;
        let mut file = Self { out, format, notation, signals: Vec::new(), times: 0 };
        let names = identifiers(nodes.iter().map(|(name, _)| name.as_str()));
        for (name, (_, probes)) in names.iter().zip(nodes) {
            file.declare(name, probes)?;
        }
        file.out.upscope()?;
        file.out.enddefinitions()?;
        Ok(file)
    }

    fn declare(&mut self, node: &str, probes: Vec<(Probe, bool)>) -> io::Result<()> {
        let out = &mut self.out;
        let mut open: Vec<String> = Vec::new();
        for (probe, labelled) in probes {
            let mut scopes: Vec<_> = [node].into_iter().chain(probe.path.split('.')).collect();
            let name = scopes.pop().unwrap_or_default();
            let kept = open.iter().zip(&scopes).take_while(|(open, scope)| open == *scope).count();
            open.drain(kept..).try_for_each(|_| out.upscope())?;
            for &scope in &scopes[kept..] {
                out.add_module(scope)?;
                open.push(scope.into());
            }
            let kind = if probe.role == Role::Register { VarType::Reg } else { VarType::Wire };
            let code = out.add_var(kind, probe.width as u32, name, None)?;
            let label =
                labelled.then(|| out.add_var(VarType::String, 1, &format!("{name}_label"), None));
            self.signals.push(Declared { probe, code, label: label.transpose()? });
        }
        open.iter().try_for_each(|_| out.upscope())
    }

    pub fn write(&mut self, event: &Event) -> io::Result<()> {
        match event {
            Event::Time(cycle) => self.advance(*cycle),
            Event::Change(signal, reading) => self.change(*signal, reading),
        }
    }

    /// The values of the first time are the initial dump.
    fn advance(&mut self, cycle: Cycle) -> io::Result<()> {
        self.times += 1;
        if self.times == 2 {
            self.out.end()?;
        }
        self.out.timestamp(cycle)?;
        if self.times == 1 {
            self.out.begin(SimulationCommand::Dumpvars)?;
        }
        Ok(())
    }

    fn change(&mut self, signal: usize, reading: &Reading) -> io::Result<()> {
        let Declared { probe, code, label } = &self.signals[signal];
        let bits = bits(reading, probe, self.format);
        match probe.width {
            1 => self.out.change_scalar(*code, bits[0])?,
            _ => self.out.change_vector(*code, bits.into_iter().rev())?,
        }
        let Some(label) = label else { return Ok(()) };
        self.out.change_string(*label, &self.notation.write(reading, |it| format!("m{it}.")))
    }

    pub fn end(mut self) -> io::Result<()> {
        if self.times == 1 {
            self.out.end()?;
        }
        Ok(())
    }
}

/// Each name as a Verilog identifier, which no other has. One that is so already stays as it is.
fn identifiers<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let reserved: HashSet<&str> = names.clone().collect();
    let mut taken = HashSet::new();
    let identifier = |(place, name): (usize, &str)| {
        let mut safe = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        if !safe.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            safe.insert(0, '_');
        }
        while taken.contains(&safe) || (safe != name && reserved.contains(safe.as_str())) {
            safe += &format!("_{place}");
        }
        taken.insert(safe.clone());
        safe
    };
    names.enumerate().map(identifier).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_become_distinct_identifiers() {
        let names = ["a b", "a_b", "a.b", "$end", "9é", "terminal0", "terminal0"];
        let expected = ["a_b_0", "a_b", "a_b_2", "_end", "_9_", "terminal0", "terminal0_6"];
        assert_eq!(super::identifiers(names.into_iter()), expected);
    }
}
