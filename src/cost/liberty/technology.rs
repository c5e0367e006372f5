//! From a library's cells to the constants of a technology file.

use std::fmt::Write;

use liberty_parser::liberty::{Attribute, Group};

use super::cell::Cell;
use super::table::interpolate;
use super::{Liberty, number, numbers, numbers_in, subgroup, word, word_in};
use crate::base::error::{Error, Result};
use crate::component::cost::Technology;
use crate::component::cost::logic::{MUX2, MUX2_DEPTH};

/// The inputs that a gate drives, on average, along a critical path. This and the next two were
/// fitted to twins mapped onto OSU 0.18 um and Nangate45.
const FAN_OUT: f64 = 2.25;
/// What buffers and larger cells add to the area of logic.
const BUFFERING: f64 = 1.04;
/// What a mapped path has at its ends besides the flip-flops: a buffer, an enable and a reset.
const ROUND_A_FLIP_FLOP: f64 = 1.0 + MUX2_DEPTH + 1.0;

/// What a library says of its smallest cells.
#[derive(Debug)]
pub struct Measured {
    pub buffer: String,
    pub data_pin_ff: f64,
    /// A key, its value and where that is from.
    constants: Vec<(&'static str, f64, String)>,
}

impl Measured {
    pub fn of(library: &Group) -> Result<Self> {
        let lacks = |what: &str| {
            Error::new(format!("the library has no {what}")).remedy(
                "give the files with its buffers, gates and flip-flops, timed by lookup tables",
            )
        };
        let cells = Cell::all(library);
        let smallest = |what, is: fn(Cell) -> bool| {
            cells.iter().copied().find(|&it| is(it)).ok_or_else(|| lacks(what))
        };
        let buffer = smallest("buffer", |it| it.is_gate(1, "positive_unate"))?;
        let flip_flop = smallest("flip-flop", |it| it.is_flip_flop())?;
        let gate_area = smallest("two-input NAND", |it| it.is_gate(2, "negative_unate"))?.area;
        let (mux_area, sized_mux) = multiplexer_area(&cells, gate_area);

        let wire = wire_load(library).unwrap_or(0.0);
        let load_of = |gate: Cell, fan_out: f64| Some(fan_out * gate.capacitance(false)? + wire);
        let gates =
            cells.iter().filter(|it| it.area == gate_area && it.is_gate(2, "negative_unate"));
        let timed = gates.filter_map(|&gate| {
            let load = load_of(gate, FAN_OUT)?;
            Some((gate, load, gate.in_chain(load)?))
        });
        // A NOR is slower than a NAND of its size.
        let (gate, load, (delay, slew)) = (timed.min_by(|a, b| a.2.0.total_cmp(&b.2.0)))
            .ok_or_else(|| lacks("delay of a NAND"))?;
        // Paths have multiplexers too, and libraries differ in how those compare with a NAND.
        let delay_of = |cell: Cell, fan_out| Some(cell.in_chain(load_of(cell, fan_out)?)?.0);
        let mux = cells.iter().filter(|it| it.is_multiplexer()).min_by_key(|it| it.inverts());
        let (mux_delay, timed_mux) = (mux
            .and_then(|&it| Some((delay_of(it, FAN_OUT)?, it.name()))))
        .unwrap_or((delay_of(gate, 1.0).unwrap_or(delay) + delay, "a multiplexer of NANDs"));
        let delay = delay.midpoint(mux_delay / MUX2_DEPTH);
        let overhead = flip_flop.overhead(slew, load).ok_or_else(|| lacks("flip-flop's timing"))?;

        let ps = unit(library, "time_unit", "s").unwrap_or(1e-9) * 1e12;
        let ff = capacitance_unit_ff(library).ok_or_else(|| lacks("`capacitive_load_unit`"))?;
        let volts = number(library, "nom_voltage").ok_or_else(|| lacks("`nom_voltage`"))?
            * unit(library, "voltage_unit", "v").unwrap_or(1.0);
        let pin = |of_clock| flip_flop.capacitance(of_clock).ok_or_else(|| lacks("pin loads"));
        let (nand, register) = (gate.name(), flip_flop.name());
        let mut constants = vec![
            (
                "gate_um2",
                BUFFERING * (gate_area + mux_area / MUX2) / 2.0,
                format!("the mean of {nand} and a third of {sized_mux}, x {BUFFERING} for buffers"),
            ),
            (
                "gate_ps",
                delay * ps,
                format!(
                    "the mean of {nand} and half of {timed_mux}, each driving {FAN_OUT} of its like"
                ),
            ),
            ("gate_fj", load * ff * volts * volts / 2.0, format!("half that load x ({volts} V)^2")),
            ("flip_flop_um2", flip_flop.area, register.into()),
            (
                "flip_flop_depth",
                overhead / delay + ROUND_A_FLIP_FLOP,
                format!(
                    "{register}: clock to output and setup, and a buffer, an enable and a reset"
                ),
            ),
            ("clock_fj", pin(true)? * ff * volts * volts, format!("{register}: its clock pin")),
        ];
        if let Some((leakage, watts)) = gate.leakage().zip(unit(library, "leakage_power_unit", "w"))
        {
            constants.push(("gate_leakage_nw", leakage * watts * 1e9, nand.into()));
        }
        let is_sound = |key, it: f64| it.is_finite() && (it > 0.0 || key == "gate_leakage_nw");
        if let Some((key, value, from)) = constants.iter().find(|it| !is_sound(it.0, it.1)) {
            return Err(Error::new(format!("`{key}` would be {value}, from {from}")));
        }
        Ok(Self { buffer: buffer.name().into(), data_pin_ff: pin(false)? * ff, constants })
    }
}

/// With what it is made of. Without such a cell, a NAND and an or-and-invert gate make one.
fn multiplexer_area<'a>(cells: &[Cell<'a>], gate_area: f64) -> (f64, &'a str) {
    let whole = cells.iter().find(|it| it.is_multiplexer()).map(|it| (it.area, it.name()));
    let of_two = || {
        let larger = cells.iter().find(|it| it.is_gate(3, "negative_unate"))?;
        Some((gate_area + larger.area, "a multiplexer of two gates"))
    };
    let found = whole.or_else(of_two).filter(|it| it.0 <= MUX2 * gate_area);
    found.unwrap_or((MUX2 * gate_area, "a multiplexer of NANDs"))
}

/// The capacitance of a gate's output net, by the library's default wire-load model.
fn wire_load(library: &Group) -> Option<f64> {
    let model = subgroup(library, "wire_load", word(library, "default_wire_load")?)?;
    let point = |it: &Attribute| match it {
        Attribute::Complex(pair) => {
            Some((*numbers_in(pair.first()?).first()?, *numbers_in(pair.get(1)?).first()?))
        }
        Attribute::Simple(_) => None,
    };
    let (fan_outs, lengths): (Vec<_>, Vec<_>) =
        model.attributes.get("fanout_length")?.iter().filter_map(point).unzip();
    let beyond = (FAN_OUT - fan_outs.last()?).max(0.0);
    let length = interpolate(&fan_outs, &lengths, FAN_OUT - beyond)
        + beyond * number(model, "slope").unwrap_or(0.0);
    Some(length * number(model, "capacitance")?)
}

/// A unit such as `10ps`, in seconds, volts or watts.
fn unit(library: &Group, key: &str, symbol: &str) -> Option<f64> {
    let text = word(library, key)?.to_lowercase();
    let text = text.strip_suffix(symbol)?;
    let prefixes = [("f", 1e-15), ("p", 1e-12), ("n", 1e-9), ("u", 1e-6), ("m", 1e-3), ("", 1.0)];
    prefixes.iter().find_map(|(prefix, scale)| {
        Some(text.strip_suffix(prefix)?.trim().parse::<f64>().ok()? * scale)
    })
}

fn capacitance_unit_ff(library: &Group) -> Option<f64> {
    const KEY: &str = "capacitive_load_unit";
    let is_pf = word_in(library.complex_attribute(KEY)?.get(1)?)?.eq_ignore_ascii_case("pf");
    Some(numbers(library, KEY)?.first()? * if is_pf { 1e3 } else { 1.0 })
}

impl Liberty {
    /// A whole technology file. What a library cannot say is taken from the built-in process.
    pub fn technology_file(&self) -> String {
        let built_in: toml::Table = Technology::BUILT_IN.parse().expect("it is tested");
        let old = |key: &str| built_in[key].clone().try_into::<f64>().expect("all are numbers");
        let constants = &self.measured.constants;
        let new = |key: &str| constants.iter().find(|it| it.0 == key).map(|it| it.1);
        let growth = |key| new(key).map_or(1.0, |it| it / old(key));

        let mut text = format!("# From the cell library {:?}.\n", self.name);
        let mut line = |key: &str, value: f64, source: &str| {
            let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
            _ = writeln!(text, "{key} = {rounded:?} # {}", source.escape_debug());
        };
        constants.iter().for_each(|(key, value, source)| line(key, *value, source));
        for key in built_in.keys().filter(|key| new(key).is_none()) {
            let (scale, how) = match key.as_str() {
                "wire_pitch_um" => (growth("gate_um2").sqrt(), ", scaled as the side of a gate is"),
                "sram_column_fj" | "sram_bit_fj" => (growth("gate_fj"), ", scaled as gate_fj is"),
                _ => (1.0, ""),
            };
            line(key, old(key) * scale, &format!("assumption: that of 45 nm{how}"));
        }
        text
    }

    /// What [`Self::technology_file`] reads as.
    pub fn technology(&self) -> Result<Technology> {
        toml::from_str(&self.technology_file()).map_err(|cause: toml::de::Error| {
            Error::new(format!("the library gives no usable technology: {}", cause.message()))
        })
    }
}
