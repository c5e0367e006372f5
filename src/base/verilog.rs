//! The little SystemVerilog syntax that generated files need.

use std::fmt::{self, Display};

pub const GENERATED: &str = "// Written by flitwise rtl.";

/// One use of a SystemVerilog module, with its parameters.
#[derive(Debug, Clone)]
pub struct Instance {
    module: &'static str,
    name: String,
    parameters: Vec<(&'static str, String)>,
    pins: Vec<(&'static str, String)>,
}

impl Instance {
    pub(crate) fn new(module: &'static str, name: impl Into<String>) -> Self {
        Self { module, name: name.into(), parameters: Vec::new(), pins: Vec::new() }
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Gives a parameter its value.
    pub fn set(mut self, parameter: &'static str, value: impl Display) -> Self {
        self.parameters.push((parameter, value.to_string()));
        self
    }

    /// The same if `is_needed`. Otherwise the parameter keeps its default.
    pub fn set_if(self, is_needed: bool, parameter: &'static str, value: impl Display) -> Self {
        if is_needed { self.set(parameter, value) } else { self }
    }

    /// Passes on parameters of the same names.
    pub fn inherit(self, parameters: &[&'static str]) -> Self {
        parameters.iter().fold(self, |instance, name| instance.set(name, name))
    }

    pub(crate) fn pin(mut self, pin: &'static str, signal: impl Display) -> Self {
        self.pins.push((pin, signal.to_string()));
        self
    }

    pub(crate) fn clocked(self) -> Self {
        self.pin("clk_i", "clk_i").pin("rst_ni", "rst_ni")
    }
}

impl Display for Instance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let connect = |pairs: &[(&str, String)]| {
            lines(6, pairs.iter().map(|(name, value)| format!(".{name}({value})")))
        };
        write!(out, "  {}", self.module)?;
        if !self.parameters.is_empty() {
            write!(out, " #(\n{}\n  )", connect(&self.parameters))?;
        }
        writeln!(out, " {} (\n{}\n  );", self.name, connect(&self.pins))
    }
}

/// Items with commas between them, indented, as many to a line as fit.
pub fn lines(indent: usize, items: impl IntoIterator<Item = String>) -> String {
    const COLUMNS: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 < COLUMNS => *line += &format!(", {item}"),
            _ => lines.push(format!("{:indent$}{item}", "")),
        }
    }
    lines.join(",\n")
}

/// A vector whose lowest part is the first item.
pub fn vector(items: impl DoubleEndedIterator<Item = String>) -> String {
    format!("{{{}}}", lines(10, items.rev()).trim_start())
}

/// A list of 32-bit numbers.
pub fn numbers(numbers: impl Iterator<Item = u32>) -> String {
    let numbers: Vec<u32> = numbers.collect();
    match numbers[..] {
        [first, ..] if numbers.iter().all(|&number| number == first) => {
            format!("{{{}{{32'd{first}}}}}", numbers.len())
        }
        _ => vector(numbers.iter().map(|number| format!("32'd{number}"))),
    }
}

/// The letters and digits of a user's name, which can end neither an identifier nor a comment.
pub fn plain(name: &str) -> String {
    const LONGEST: usize = 32;
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut plain: String = words.map(|word| format!("_{word}")).collect();
    plain.truncate(LONGEST);
    plain.trim_end_matches('_').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_has_its_first_item_lowest() {
        assert_eq!(numbers([1, 2].into_iter()), "{32'd2, 32'd1}");
        assert_eq!(numbers([4, 4, 4].into_iter()), "{3{32'd4}}");
    }

    #[test]
    fn only_letters_and_digits_of_a_name_are_kept() {
        assert_eq!(plain("north-east */ `é"), "_north_east");
        assert_eq!(plain("東"), "");
    }
}
