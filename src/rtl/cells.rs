//! The hand-written cells, which are built into the program.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::references::references;
use crate::base::error::{Error, Result};
use crate::base::input::read_whole;
use crate::netlist::Design;

/// Where the cells go in a twin's folder.
pub const FOLDER: &str = "cells";

macro_rules! embedded {
    ($($folder:literal: $($cell:ident)*;)*) => {
        &[$($((
            concat!($folder, stringify!($cell)),
            include_str!(concat!("../../hw/rtl/", $folder, stringify!($cell), ".sv")),
        ),)*)*]
    };
}

/// By folder. `hw/rtl/arbiter/matrix.sv` holds the module `flitwise_matrix`.
const CELLS: &[(&str, &str)] = embedded! {
    "logic/": cycle_counter encoder pipeline select sieve;
    "arbiter/": priorities fixed_priority matrix oldest_first oldest_in_turn random round_robin
        random_start pick priority arbiter;
    "allocator/": pair_bids offered_choices chosen_pairs matched_choices separable port_separable
        iterative wave wavefront allocator;
    "": credit_counter crossbar fields fifo through_fifo reserving_fifo gate tier holders precedence
        input_latch;
    "link/": beat_counter serializer deserializer backlog phit_offset gearbox pacer room link
        elastic_buffer elastic_link;
    "": route_lookup next_route caller send_queues interface;
    "switch/inputs/": write_port lane read_port returns inputs;
    "switch/outputs/": window clearance output_channels output_queue output_buffers;
    "switch/": selector bidder ranks channel_allocation traversal lookahead;
    "switch/bufferless/": slots path crossing deflector circuit deflecting dropping;
    "switch/": admission prefix_admission port_keeper output_queued input_buffered;
    "switch/bus/": bus bus_scheduler shared_buses;
    "switch/queue_matrix/": pair_queue shared_rows queue_matrix;
    "testbench/": bench;
};

fn stem(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The text of every module.
pub struct Library {
    modules: Vec<(String, String)>,
    /// The user's files that stand in for built-in cells.
    pub files: Vec<PathBuf>,
}

impl Library {
    pub fn open(design: &Design, replacements: Option<&Path>) -> Result<Self> {
        let mut library = Self { modules: Vec::new(), files: Vec::new() };
        let built_in = CELLS.iter().map(|&(path, text)| (format!("flitwise_{}", stem(path)), text));
        let brought = design.switch_designs.iter().flat_map(|it| it.architecture.cells()).unique();
        for (module, text) in built_in.chain(brought.map(|&(module, text)| (module.into(), text))) {
            if library.modules.iter().any(|(taken, _)| *taken == module) {
                return Err(Error::new(format!("two cells are named `{module}`"))
                    .remedy("rename the one that your architecture brings"));
            }
            let mut text = text.to_string();
            let file = replacements.map(|folder| folder.join(format!("{module}.sv")));
            if let Some(file) = file.filter(|file| file.exists()) {
                text = String::from_utf8(read_whole(&file)?)
                    .map_err(|_| Error::new("the text is not UTF-8").in_file(&file))?;
                library.files.push(file);
            }
            library.modules.push((module, text));
        }
        match replacements {
            Some(folder) if library.files.is_empty() => Err(Error::new("found no cell here")
                .in_file(folder)
                .remedy("name each file as in a twin's cells/ folder, such as flitwise_fifo.sv")),
            _ => Ok(library),
        }
    }

    /// The name and text of each file that `top` needs. Any other would be a second top level.
    pub fn used_by(&self, top: &str) -> Vec<(String, String)> {
        let mut used = vec![false; self.modules.len()];
        let mut unread = vec![top];
        while let Some(parent) = unread.pop() {
            let names = references(parent);
            for ((module, text), used) in self.modules.iter().zip(&mut used) {
                if !*used && names.contains(&module.as_str()) {
                    *used = true;
                    unread.push(text);
                }
            }
        }
        let modules = self.modules.iter().zip(used).filter(|(_, used)| *used);
        modules.map(|((module, text), _)| (format!("{FOLDER}/{module}.sv"), text.clone())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cell_holds_the_module_of_its_stem() {
        for (path, text) in CELLS {
            let opens =
                |word, after| text.contains(&format!("\n{word} flitwise_{}{after}", stem(path)));
            assert!(opens("module", " #(") || opens("package", ";"), "{path}");
        }
    }

    #[test]
    fn a_kind_has_rtl_if_its_chooser_has_a_branch_for_it() {
        use crate::component::{allocator, arbiter};
        let arbiters = arbiter::KINDS.map(|it| ("arbiter", it.name, it.has_rtl));
        let allocators = allocator::KINDS.map(|it| ("allocator", it.name, it.has_rtl));
        for (chooser, kind, has_rtl) in arbiters.into_iter().chain(allocators) {
            let branch = format!("KIND == \"{kind}\"");
            let has_branch =
                CELLS.iter().any(|it| it.0.starts_with(chooser) && it.1.contains(&branch));
            assert_eq!(has_branch, has_rtl, "{kind}");
        }
    }
}
