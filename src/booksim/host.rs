//! The file that a host names: a netlist, or a config of BookSim or of the wrapper that ONNXim and
//! PyTorchSim put around it.

use std::path::Path;
use std::sync::Arc;

use super::classes::Classes;
use super::network::Network;
use super::options::Options;
use super::sheet::Keys;
use super::{checked, hardware, router, sampling};
use crate::base::error::Result;
use crate::netlist::{Design, Netlist};
use crate::sim::Queues;

/// A config with any of these is the wrapper's, and has its defaults for the rest.
const OF_THE_WRAPPER: [&str; 4] =
    ["flit_size", "input_buffer_size", "ejection_buffer_size", "boundary_buffer_size"];
const USUAL_FLIT_BYTES: &str = "32";
/// What an `input_buffer_size` of 0 stands for.
const USUAL_INPUT_FLITS: u64 = 9;
const MAX_FLITS: u32 = 1 << 24;

/// What [`Simulation::with_queues`](crate::sim::Simulation::with_queues) needs, from one file.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HostConfig {
    /// The network.
    pub design: Arc<Design>,
    /// Without bounds, unless a BookSim config gives some.
    pub queues: Queues,
    /// A BookSim config's `subnets`, and 1 for a netlist. The design holds them all.
    pub subnets: u32,
    /// For the user: the options that have no effect, and where the result differs from BookSim's.
    pub warnings: Vec<String>,
}

impl HostConfig {
    /// Reads a netlist if the name ends in `.toml`, and else a BookSim config. Then it applies each
    /// `key=value`, as [`Netlist::set`] or BookSim's command line does.
    ///
    /// In a BookSim config, messages of the classes 1 to 4 are read requests, write requests, read
    /// replies and write replies, and keep to those types' channels. Class 0 has no type.
    pub fn load(path: impl AsRef<Path>, assignments: &[String]) -> Result<Self> {
        let path = path.as_ref();
        if !path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) {
            return Self::translate(Options::read_after(path, assignments)?);
        }
        let mut netlist = Netlist::load(path)?;
        assignments.iter().try_for_each(|assignment| netlist.set(assignment))?;
        let design = Arc::new(netlist.check()?);
        let warnings = design.unread_keys().map(|key| key.to_string()).collect();
        Ok(Self { design, queues: Queues::default(), subnets: 1, warnings })
    }

    /// The options of traffic and of sampling stay unread, and so are named in a warning.
    fn translate(mut options: Options) -> Result<Self> {
        let is_wrapped = OF_THE_WRAPPER.iter().any(|name| options.is_given(name));
        if is_wrapped && !options.is_given("flit_size") && !options.is_given("channel_width") {
            options.assign("flit_size".into(), USUAL_FLIT_BYTES.into(), None);
        }
        let options = &options;
        options.refuse_unsupported()?;
        let network = Network::read(options)?;
        let classes = Classes::of_a_host(options, &network)?;
        let run = Keys::default().with("seed", sampling::seed(options)?);
        let text = hardware(options, network, &classes, &[])? + &run.section("run");
        let (_, design) = checked(&text, options)?;
        let queues = if is_wrapped { queues(options)? } else { Queues::default() };
        let (unused, notes, _) = options.remarks();
        let warnings = unused.into_iter().chain(notes).collect();
        Ok(Self { design, queues, subnets: classes.copies, warnings })
    }
}

/// The wrapper returns a flit's credit as it moves from its channel's ejection buffer to its
/// boundary buffer. So the first holds what the router has credits for, and the second is the queue.
fn queues(options: &Options) -> Result<Queues> {
    let flits = |name, least| options.get(name).whole(least..=MAX_FLITS);
    if (1..router::depth(options)? as u32).contains(&flits("ejection_buffer_size", 0)?) {
        options
            .note("an ejection buffer is as deep as a VC; BookSim aborts if a smaller one fills");
    }
    let injection_flits = match flits("input_buffer_size", 0)? {
        0 => USUAL_INPUT_FLITS,
        flits => flits.into(),
    };
    let messages = flits("boundary_buffer_size", 1)? * u32::from(router::channels(options)?);
    Ok(Queues {
        injection_flits: Some(injection_flits),
        ejection_messages: Some(messages),
        ..Queues::default()
    })
}
