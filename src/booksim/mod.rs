//! BookSim 2's config files as netlists, and a run's results in BookSim's form.
//!
//! `syntax` reads assignments and `options` gives them defaults and types. `router`, `network`,
//! `traffic` and `sampling` each turn some options into tables of a `sheet`, which is the netlist's
//! text. Only that text reaches the simulation. `host` leaves out the traffic and the sampling.

mod anynet;
mod catalogue;
mod classes;
mod floor;
mod host;
mod network;
mod options;
mod router;
mod sampling;
mod sheet;
mod summary;
mod syntax;
mod traffic;

use std::path::PathBuf;
use std::sync::Arc;

use classes::Classes;
pub use host::HostConfig;
use network::Network;
use options::Options;
use sampling::Plan;
pub use summary::Summary;
use traffic::Source;

use crate::base::error::{Error, Result};
use crate::netlist::{Design, Netlist};

/// A config as a checked netlist.
pub struct Translation {
    pub text: String,
    pub design: Arc<Design>,
    pub plan: Plan,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// A sentence that names the options that were given and have no effect.
    pub unused: Option<String>,
    /// Where the result differs from BookSim's on purpose.
    pub notes: Vec<String>,
    netlist: Netlist,
    sources: Vec<Source>,
}

impl Translation {
    /// `words` are files and `name=value`, which apply in order. Options that only shape
    /// BookSim's summary are used only if that is printed.
    pub fn of(words: &[String], prints_summary: bool) -> Result<Self> {
        let options = &mut Options::read(words)?;
        options.refuse_unsupported()?;
        let plan = Plan::read(options, prints_summary)?;
        let network = Network::read(options)?;
        let sources = Source::read_all(options, &network, &plan)?;
        let classes = Classes::of(options, &network, &sources)?;

        let text = hardware(options, network, &classes, &sources)?
            + &traffic::sections(&sources, &classes)
            + &plan.run.section("run");
        let (netlist, design) = checked(&text, options)?;
        let (unused, notes, files) = options.remarks();
        Ok(Self { text, design, plan, files, unused, notes, netlist, sources })
    }

    /// Repeats differ only in their seeds.
    pub fn design_of(&self, repeat: u64) -> Result<Arc<Design>> {
        if repeat == 0 {
            return Ok(self.design.clone());
        }
        let mut netlist = self.netlist.clone();
        netlist.set(&format!("run.seed={}", self.design.run.seed + repeat))?;
        netlist.check().map(Arc::new)
    }
}

/// The netlist's text, up to its traffic.
fn hardware(
    options: &Options,
    network: Network,
    classes: &Classes,
    sources: &[Source],
) -> Result<String> {
    let sections = [
        "# Imported from a BookSim 2 config.\nversion = 1\n".into(),
        router::switch(options, classes)?.section("switch.router"),
        router::link(options, &network)?.section("link"),
        router::interface(options, classes, sources)?.section("interface"),
        network.sections(classes),
    ];
    Ok(sections.concat())
}

fn checked(text: &str, options: &Options) -> Result<(Netlist, Arc<Design>)> {
    let netlist = Netlist::parse(text).map_err(|error| blame(&error, options))?;
    let design = netlist.check().map_err(|error| blame(&error, options))?;
    Ok((netlist, design.into()))
}

/// Moves a netlist's error from its key to the option behind that.
fn blame(error: &Error, options: &Options) -> Error {
    const CAUSES: [(&str, &str); 10] = [
        ("virtual_channels", "num_vcs"),
        ("class_channels", "num_vcs"),
        ("network.routing", "routing_function"),
        ("network.copies", "subnets"),
        ("network.nodes", "network_file"),
        ("network.links", "network_file"),
        ("pattern", "traffic"),
        ("hot_", "traffic"),
        ("load", "injection_rate"),
        ("traffic", "packet_size"),
    ];
    let (place, message) = error.parts();
    let key = place.rsplit(' ').next().unwrap_or(place);
    let cause = CAUSES.iter().find(|(part, _)| key.contains(part));
    let is_listed = key == "network" && options.peek("topology").word() == "anynet";
    let shape = if is_listed { "network_file" } else { "topology" };
    let name = cause.map_or(shape, |&(_, name)| name);
    options.get(name).fault(format!("as the netlist's `{key}`: {message}"))
}
