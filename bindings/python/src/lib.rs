//! `flitwise._native`: the command line, netlists' text and the host interface. The Python beside
//! it gives these their public form.

mod simulation;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

pyo3::import_exception!(flitwise._errors, InputError);
pyo3::import_exception!(flitwise._errors, DesignError);

fn raised(error: flitwise::Error) -> PyErr {
    match error.is_design_at_fault() {
        true => DesignError::new_err(error.to_string()),
        false => InputError::new_err(error.to_string()),
    }
}

/// A netlist that has been read.
#[pyclass(frozen)]
struct Netlist(flitwise::Netlist);

#[pymethods]
impl Netlist {
    #[new]
    fn new(py: Python, file: PathBuf, assignments: Vec<String>) -> PyResult<Self> {
        let load = || {
            let mut netlist = flitwise::Netlist::load(file)?;
            assignments.iter().try_for_each(|it| netlist.set(it)).map(|()| Self(netlist))
        };
        py.detach(load).map_err(raised)
    }

    #[staticmethod]
    fn parse(text: &str) -> PyResult<Self> {
        flitwise::Netlist::parse(text).map(Self).map_err(raised)
    }

    fn to_toml(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.to_toml()).map_err(raised)
    }
}

/// A JSON value as TOML, on one line.
#[pyfunction]
fn toml_value(json: &str) -> PyResult<String> {
    let value = serde_json::from_str::<toml::Value>(json);
    value.map(|it| it.to_string()).map_err(|it| InputError::new_err(it.to_string()))
}

/// Runs the command line, in a process that has nothing else to do.
#[pyfunction]
#[pyo3(name = "main")]
fn command_line(py: Python, program: PathBuf, arguments: Vec<OsString>, is_captured: bool) -> u8 {
    py.detach(|| flitwise::Invocation { program, arguments, is_captured }.main())
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("EVERYONE", flitwise::Message::EVERYONE)?;
    module.add_class::<Netlist>()?;
    module.add_class::<simulation::Simulation>()?;
    module.add_function(wrap_pyfunction!(simulation::group, module)?)?;
    module.add_function(wrap_pyfunction!(toml_value, module)?)?;
    module.add_function(wrap_pyfunction!(command_line, module)?)
}
