//! The SystemVerilog twin.
//!
//! Its logic is the hand-written `cells` of `hw/rtl/`, which share no code with the model. Only
//! wiring and tables are generated: the `network`, its `routes` and a `testbench`. `verify` runs
//! the twin against the model's `vectors`, and `synthesis` and `mapping` hold the bill to it, in
//! generic gates and in a library's cells.
//!
//! A new component is a cell and its line in `cells`. An architecture gives its own parameters,
//! and may bring its own cells.

mod assertions;
mod cells;
mod critical_path;
pub mod mapping;
mod network;
mod output_buffers;
mod references;
mod routes;
pub mod synthesis;
mod testbench;
mod tool;
mod vectors;
pub mod verify;

use std::path::Path;

use cells::Library;
use network::Network;

use crate::base::error::Result;
use crate::base::output::make_folder;
use crate::base::output_set::OutputSet;
use crate::netlist::Design;

/// Lists the synthesizable files.
const FILE_LIST: &str = "files.f";
/// Lists the files that the testbench needs besides.
const TESTBENCH_LIST: &str = "testbench.f";

/// A twin that has been written into its folder.
pub struct Twin<'a> {
    network: Network<'a>,
    folder: &'a Path,
    outputs: OutputSet,
    /// The synthesizable files but the top level.
    below_top: Vec<String>,
    /// What was written, relative to the folder.
    pub files: Vec<String>,
}

/// Where a twin comes from, besides its design.
#[derive(Debug, Clone, Copy)]
pub struct Sources<'a> {
    /// A folder of cells that replace the built-in ones.
    pub cells: Option<&'a Path>,
    pub trace: Option<&'a Path>,
}

impl<'a> Twin<'a> {
    /// With `force`, it also replaces files that the user has made or edited.
    pub fn write(
        design: &'a Design,
        sources: Sources,
        folder: &'a Path,
        force: bool,
    ) -> Result<Self> {
        let library = Library::open(design, sources.cells)?;
        let network = Network::new(design)?;
        let (top, testbench) = (network.top_level(), testbench::module(&network));

        let mut synthesizable = vec![(format!("{}.sv", routes::PACKAGE), network.routes.package())];
        synthesizable.extend(library.used_by(&top));
        let below_top = synthesizable.iter().map(|(name, _)| name.clone()).collect();
        synthesizable.push((format!("{}.sv", network::MODULE), top));
        let mut simulated = library.used_by(&testbench);
        simulated.push((format!("{}.sv", testbench::MODULE), testbench));

        let list = |name: &str, files: &[(String, String)]| {
            (name.to_owned(), files.iter().map(|(file, _)| format!("{file}\n")).collect())
        };
        let lists = vec![list(FILE_LIST, &synthesizable), list(TESTBENCH_LIST, &simulated)];
        let files = [synthesizable, simulated, lists].concat();

        let mut inputs = [&design.files[..], &library.files].concat();
        inputs.extend(sources.trace.into_iter().flat_map(crate::trace::files));
        make_folder(&folder.join(cells::FOLDER))?;
        let names = files.iter().map(|(name, _)| name.clone()).collect();
        let outputs = OutputSet::new(folder, "rtl", inputs, force);
        outputs.replace(files.into_iter().map(|(name, text)| (name, text.into())).collect())?;
        Ok(Self { network, folder, outputs, below_top, files: names })
    }
}
