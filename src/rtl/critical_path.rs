//! Times a mapped switch in OpenSTA, and names its slowest path as the model would.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::tool::{OPENSTA, output_of};
use crate::base::error::{Error, Result};
use crate::cost::{Figure, Line};

/// Against a period of 0, the worst slack is the least period. Reset has no delay, so it is not timed.
pub const REPORT: &str = "read_liberty cells.lib
read_verilog mapped.v
link_design TOP
set_cmd_units -time ps
create_clock -name clock -period 0 [get_ports clk_i]
report_checks -path_delay max -digits 1
";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CriticalPath {
    pub switch: String,
    pub from: Register,
    pub to: Register,
    /// With the flip-flops at its ends.
    pub ps: Figure,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Register {
    /// The row of the bill that it is in, or else the twin's outermost cell round it.
    pub component: String,
    /// Its path in the twin, below the switch.
    pub register: String,
}

impl CriticalPath {
    /// Of `mapped.v` in a folder that also has [`REPORT`] as `report.tcl`.
    pub fn find(folder: &Path, switch: &str, components: &[Line]) -> Result<Self> {
        let mut sta = OPENSTA.command();
        sta.args(["-no_init", "-no_splash", "-exit", "report.tcl"]).current_dir(folder);
        let printed = output_of(&mut sta)?;
        let components: Vec<_> = components.iter().map(|it| it.name.as_str()).collect();
        // It exits with 0 after an error too.
        let said = printed.stderr + &printed.stdout;
        Self::read(&said, switch, &components).ok_or_else(|| {
            let start = said.lines().take(10).join("\n");
            Error::new(format!("OpenSTA did not time the circuit:\n{start}")).at(switch)
        })
    }

    fn read(report: &str, switch: &str, components: &[&str]) -> Option<Self> {
        if report.lines().any(|line| line.starts_with("Error")) {
            return None;
        }
        let end = |label| {
            let instance = report.split_once(label)?.1.split_whitespace().next()?;
            Some(Register::new(instance, components))
        };
        let slack = report.lines().find_map(|line| line.split_once(" slack ("))?.0;
        let ps = Figure(-slack.trim().parse::<f64>().ok()?);
        Some(Self { switch: switch.into(), from: end("Startpoint:")?, to: end("Endpoint:")?, ps })
    }
}

impl Register {
    /// From an instance such as `s0.inputs.in[1].vc[0].fifo.count_q[2]$_DFF_P_`.
    fn new(instance: &str, components: &[&str]) -> Self {
        let wire = instance.split('$').next().unwrap_or(instance).replace('\\', "");
        let mut scopes: Vec<_> = wire.split('.').filter(|it| !it.starts_with("genblk")).collect();
        let bit = scopes.pop().unwrap_or_default();
        let name = bit.split('[').next().unwrap_or(bit);
        let name = name.strip_suffix("_q").or(name.strip_suffix("_o")).unwrap_or(name);
        let scopes = &scopes[usize::from(scopes.len() > 1)..];
        let mut stems = scopes.iter().filter_map(|it| it.split('[').next());
        let outermost = stems.clone().next().unwrap_or("ports");
        Self {
            component: stems.find(|it| components.contains(it)).unwrap_or(outermost).into(),
            register: scopes.iter().chain([&name]).join(".").replace(['[', ']'], ""),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRINTED: &str = "Startpoint: s0.inputs.in[1].vc[0].fifo.count_q[2]$_DFF_P_
Endpoint: s0.traversal.genblk1.out[2].select_stage.valid_q$_DFF_P_
          -1234.5   slack (VIOLATED)
";

    #[test]
    fn the_ends_are_named_by_the_bills_components() {
        let path = CriticalPath::read(PRINTED, "s", &["fifo", "crossbar"]).unwrap();
        assert_eq!(path.ps, Figure(1234.5));
        assert_eq!(
            [path.from.component, path.from.register],
            ["fifo", "inputs.in1.vc0.fifo.count"]
        );
        assert_eq!(path.to.component, "traversal");
        assert_eq!(path.to.register, "traversal.out2.select_stage.valid");
    }

    #[test]
    fn a_report_after_an_error_is_not_believed() {
        assert_eq!(CriticalPath::read(&format!("Error: no cell\n{PRINTED}"), "s", &[]), None);
        assert_eq!(CriticalPath::read("No paths found.", "s", &[]), None);
    }
}
