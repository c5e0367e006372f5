//! Finds a library's basic cells by their pins and timing arcs, since names follow no rule.

use liberty_parser::liberty::Group;

use super::table::look_up;
use super::{name, number, word};

#[derive(Debug, Clone, Copy)]
pub struct Cell<'a> {
    library: &'a Group,
    pub group: &'a Group,
    pub area: f64,
}

impl<'a> Cell<'a> {
    /// Those that synthesis may use, the smallest first.
    pub fn all(library: &'a Group) -> Vec<Self> {
        let usable = library.iter_cells().filter(|it| word(it, "dont_use") != Some("true"));
        let cell = |group| Some(Self { library, group, area: number(group, "area")? });
        let mut cells: Vec<_> = usable.filter_map(cell).filter(|it| it.area > 0.0).collect();
        cells.sort_by(|a, b| a.area.total_cmp(&b.area));
        cells
    }

    pub fn name(self) -> &'a str {
        name(self.group)
    }

    fn pins(self, direction: &'static str) -> impl Iterator<Item = &'a Group> {
        self.group.iter_pins().filter(move |pin| word(pin, "direction") == Some(direction))
    }

    fn arcs(self, direction: &'static str) -> impl Iterator<Item = &'a Group> {
        self.pins(direction).flat_map(|pin| pin.iter_subgroups_of_type("timing"))
    }

    fn is_logic(self, inputs: usize) -> bool {
        let has_state = |it: &Group| ["ff", "latch", "statetable"].contains(&it.type_.as_str());
        let is_driven = |pin| word(pin, "function").is_some() && word(pin, "three_state").is_none();
        self.pins("input").count() == inputs
            && self.pins("output").map(is_driven).eq([true])
            && !self.group.iter_subgroups().any(has_state)
    }

    /// Whether it is a gate whose output moves one way with each input: `negative_unate` for a NAND.
    pub fn is_gate(self, inputs: usize, sense: &str) -> bool {
        let mut senses = self.arcs("output").map(|arc| word(arc, "timing_sense")).peekable();
        self.is_logic(inputs) && senses.peek().is_some() && senses.all(|it| it == Some(sense))
    }

    /// Of three inputs, only the select can move the output both ways.
    pub fn is_multiplexer(self) -> bool {
        let is_binate = |pin: &&Group| {
            let senses = self.senses(pin);
            senses.iter().any(|&it| it == Some("non_unate") || it != senses[0])
        };
        self.is_logic(3) && self.pins("input").filter(is_binate).count() == 1
    }

    /// Whether some input only ever moves the output the other way.
    pub fn inverts(self) -> bool {
        self.pins("input")
            .any(|pin| self.senses(pin).iter().all(|&it| it == Some("negative_unate")))
    }

    fn senses(self, pin: &Group) -> Vec<Option<&'a str>> {
        let arcs = self.arcs("output").filter(|it| word(it, "related_pin") == Some(name(pin)));
        arcs.map(|arc| word(arc, "timing_sense")).collect()
    }

    pub fn is_flip_flop(self) -> bool {
        self.group.iter_subgroups_of_type("ff").count() == 1 && self.rising_edge().next().is_some()
    }

    fn rising_edge(self) -> impl Iterator<Item = &'a Group> {
        self.arcs("output").filter(|arc| word(arc, "timing_type") == Some("rising_edge"))
    }

    /// The mean over its clock pins, or over its other inputs.
    pub fn capacitance(self, of_clock: bool) -> Option<f64> {
        let is_clock =
            |pin| self.rising_edge().any(|arc| word(arc, "related_pin") == Some(name(pin)));
        let pins = self.pins("input").filter(|&pin| is_clock(pin) == of_clock);
        mean(pins.filter_map(|pin| number(pin, "capacitance")))
    }

    fn mean_of(
        self,
        arcs: impl Iterator<Item = &'a Group>,
        tables: [&str; 2],
        slew: f64,
        load: f64,
    ) -> Option<f64> {
        let all = arcs.flat_map(Group::iter_subgroups);
        let wanted = all.filter(|it| tables.contains(&it.type_.as_str()));
        mean(wanted.filter_map(|table| look_up(self.library, table, slew, load)))
    }

    /// The delay and the slew of a gate in a chain of its like.
    pub fn in_chain(self, load: f64) -> Option<(f64, f64)> {
        let read = |tables, slew| self.mean_of(self.arcs("output"), tables, slew, load);
        // A slew depends little on the one before it, so a few gates settle it.
        let slew = (0..6).try_fold(0.0, |slew, _| read(SLEWS, slew))?;
        Some((read(DELAYS, slew)?, slew))
    }

    /// A flip-flop's clock-to-output delay and setup time together.
    pub fn overhead(self, slew: f64, load: f64) -> Option<f64> {
        let setup = self.arcs("input").filter(|it| word(it, "timing_type") == Some("setup_rising"));
        let setup = self.mean_of(setup, ["rise_constraint", "fall_constraint"], slew, load)?;
        Some(setup + self.mean_of(self.rising_edge(), DELAYS, slew, load)?)
    }

    pub fn leakage(self) -> Option<f64> {
        let states = self.group.iter_subgroups_of_type("leakage_power");
        number(self.group, "cell_leakage_power")
            .or_else(|| mean(states.filter_map(|it| number(it, "value"))))
    }
}

const DELAYS: [&str; 2] = ["cell_rise", "cell_fall"];
const SLEWS: [&str; 2] = ["rise_transition", "fall_transition"];

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
