//! BookSim's input-queued router, its channels and its nodes, as a switch, links and interfaces.

use super::classes::Classes;
use super::network::Network;
use super::options::{Options, Value};
use super::sheet::Keys;
use super::traffic::Source;
use crate::base::error::Result;
use crate::switch::design::{MAX_PORTS, MAX_VCS};

const MAX_DEPTH: i32 = 1 << 20;

/// Each with the netlist's kind. `select` is iSLIP that heeds priorities.
const ALLOCATORS: [(&str, &str); 8] = [
    ("islip", "islip"),
    ("select", "islip"),
    ("pim", "pim"),
    ("separable_input_first", "separable-input-first"),
    ("separable_output_first", "separable-output-first"),
    ("wavefront", "stepping-wavefront"),
    ("rr_wavefront", "wavefront"),
    ("max_size", "stepping-maximum"),
];
const ARBITERS: [(&str, &str); 2] = [("round_robin", "round-robin"), ("matrix", "matrix")];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    None,
    Class,
    Age,
    NetworkAge,
}

impl Priority {
    pub fn read(options: &Options) -> Result<Self> {
        let priorities = [
            ("none", Self::None),
            ("class", Self::Class),
            ("age", Self::Age),
            ("network_age", Self::NetworkAge),
        ];
        options.get("priority").choice(&priorities)
    }
}

pub fn channels(options: &Options) -> Result<u8> {
    options.get("num_vcs").whole(1..=MAX_VCS)
}

/// Of each channel. A `buf_size` is shared out equally.
pub fn depth(options: &Options) -> Result<i32> {
    let channels = channels(options)?.into();
    match options.get("buf_size").whole(-1..=MAX_DEPTH)? {
        ..=0 => options.get("vc_buf_size").whole(1..=MAX_DEPTH),
        _ => Ok(options.get("buf_size").whole(channels..=MAX_DEPTH)? / channels),
    }
}

fn delay(options: &Options, name: &str) -> Result<u8> {
    options.get(name).whole(0..=127)
}

fn credit_delay(options: &Options) -> Result<u32> {
    options.get("credit_delay").whole(0..=9_999)
}

/// With one channel, a port has one packet at a time.
fn speedup(options: &Options, name: &str) -> Result<u32> {
    if channels(options)? > 1 { options.get(name).whole(1..=MAX_PORTS) } else { Ok(1) }
}

/// Whether an allocator pays no heed to priorities.
fn is_blind(allocator: &Value) -> bool {
    matches!(allocator.word().as_str(), "islip" | "pim" | "max_size")
}

fn allocator(options: &Options, name: &str, classes: &Classes) -> Result<Keys> {
    let value = options.get(name);
    let mut kind = value.choice(&ALLOCATORS)?;
    let (mut iterations, mut arbiter) = (1u8, ARBITERS[0].1);
    if matches!(kind, "islip" | "pim") {
        iterations = value.argument_or(0, "alloc_iters").whole(1..=64)?;
        if iterations > 1 && value.argument(0).is_none() {
            options.note("`alloc_iters` takes effect; BookSim would make one iteration");
        }
        if iterations > 1 && value.word() == "select" {
            options.note("`select` iterates as iSLIP does; BookSim's can match an input twice");
        }
        if kind == "pim" {
            arbiter = "random-start";
        }
    } else if kind.starts_with("separable") {
        arbiter = value.argument_or(0, "arb_type").choice(&ARBITERS)?;
        if arbiter != ARBITERS[0].1 && value.argument(0).is_none() {
            options.note("`arb_type` takes effect; BookSim would use round-robin arbiters");
        }
    }
    let is_blind = is_blind(&value);
    let is_by_age = matches!(Priority::read(options)?, Priority::Age | Priority::NetworkAge);
    if is_by_age && !is_blind {
        arbiter = "oldest-in-turn";
    }
    let speculates = name == "sw_allocator" && options.get("speculative").flag()?;
    let has_tiers = classes.ranks > 1 || speculates;
    // One iteration of it is that allocator, whose arbiters can heed priorities.
    if value.word() == "select" && has_tiers && iterations == 1 {
        kind = "separable-output-first";
    }
    let precedence = match kind {
        "wavefront" | "stepping-wavefront" if has_tiers || is_by_age => Some("in-waves"),
        _ if !has_tiers => None,
        _ if is_blind => Some("in-pairs"),
        _ => kind.starts_with("separable").then_some("in-arbiters"),
    };
    // Its allocators see only outputs: the channels of all ports, or else the ports.
    let spans = if name == "vc_allocator" {
        channels(options)? > 1 && !kind.ends_with("wavefront") && kind != "stepping-maximum"
    } else {
        kind.starts_with("separable")
            && u32::from(channels(options)?) > speedup(options, "input_speedup")?
    };
    let keys = Keys::default().with("kind", kind).maybe("precedence", precedence);
    let keys = keys.flag("across_ports", spans);
    Ok(keys.unless("iterations", iterations, 1).unless("arbiter", arbiter, ARBITERS[0].1))
}

/// The cycles of route lookup, channel allocation, switch allocation and the crossbar.
fn stages(options: &Options) -> Result<[u8; 4]> {
    let names =
        ["routing_delay", "vc_alloc_delay", "sw_alloc_delay", "st_prepare_delay", "st_final_delay"];
    let [route, for_channel, for_switch, prepare, cross] = names.map(|name| delay(options, name));
    let (route, for_channel, for_switch) = (route?, for_channel?, for_switch?);
    let cross = prepare? + cross?;
    if route.max(cross) > 1 {
        options.note("slow stages are pipelined; in BookSim a flit waits until they are empty");
    }
    if for_channel.max(for_switch) > 1 {
        options.note("an allocator of several cycles runs, pipelined; BookSim aborts on one");
    }
    if options.get("speculative").flag()? {
        return Ok([route, 1, for_channel.max(for_switch).max(1), cross]);
    }
    Ok([route, for_channel, for_switch, cross])
}

pub fn switch(options: &Options, classes: &Classes) -> Result<Keys> {
    let flag = |name| options.get(name).flag();
    let (channels, depth) = (channels(options)?, depth(options)?);
    let [route, for_channel, for_switch, cross] = stages(options)?;
    let (input_speedup, output_speedup) =
        (speedup(options, "input_speedup")?, speedup(options, "output_speedup")?);
    let clock_speedup = (options.get("internal_speedup").real(1.0..=64.0)? * 1e3).round() / 1e3;
    if input_speedup > 1 || clock_speedup > 1.0 {
        options.note("a link carries one credit a cycle; BookSim's carries any number");
    }
    // An output queues only flits that have a credit, so it never holds more than the next input.
    let is_queued = output_speedup > 1 || clock_speedup > 1.0;
    if is_queued {
        let size = options.get("output_buffer_size");
        if (0..depth * i32::from(channels)).contains(&size.whole(-1..=MAX_DEPTH)?) {
            return Err(size.unsupported().remedy("remove it"));
        }
    }
    let queue = Keys::default().maybe("depth", is_queued.then_some(depth));
    if Priority::read(options)? == Priority::NetworkAge
        && ["vc_allocator", "sw_allocator"].iter().all(|name| is_blind(&options.get(name)))
    {
        options.get("priority").pass_over();
    }
    let (speculates, holds) = (flag("speculative")?, flag("hold_switch_for_packet")?);

    let vc_allocator = allocator(options, "vc_allocator", classes)?
        .unless("cycles", for_channel, 1)
        .flag("wait_for_tail_credit", flag("wait_for_tail_credit")?);
    let switch_allocator = allocator(options, "sw_allocator", classes)?
        .unless("cycles", for_switch, 1)
        .flag("speculative", speculates)
        .flag("guess_needs_credit", speculates && options.get("spec_check_cred").flag()?)
        .flag("hold_for_packet", holds)
        .flag("release_at_gap", holds && channels > 1)
        .flag("link_credits", is_queued);
    let crossbar = (Keys::default().with("cycles", cross))
        .unless("input_speedup", input_speedup, 1)
        .unless("output_speedup", output_speedup, 1)
        .unless("clock_speedup", clock_speedup, 1.0);
    let buffer = Keys::default().with("virtual_channels", channels).with("depth", depth);
    Ok((Keys::default().unless("priority_classes", classes.ranks, 1))
        .table("input_buffer", buffer)
        .table("route_lookup", Keys::default().unless("cycles", route, 0))
        .table("vc_allocator", vc_allocator)
        .table("switch_allocator", switch_allocator)
        .table("crossbar", crossbar)
        .table("output_buffer", queue))
}

/// The width changes the bill and the flits of a trace, and nothing else.
pub fn link(options: &Options, network: &Network) -> Result<Keys> {
    let width: u32 = match options.is_given("flit_size") {
        true => 8 * options.get("flit_size").whole(1..=8_192u32)?,
        false => options.get("channel_width").whole(1..=65_536)?,
    };
    let link = Keys::default().with("width", width).unless("cycles", network.link_cycles, 1);
    Ok(link.unless("credit_cycles", credit_delay(options)?, 0))
}

/// Each traffic class has a packet under way. The older of two keeps its turn.
fn send_queues(options: &Options, classes: &Classes) -> Result<Keys> {
    let by_class = classes.send_queues();
    if by_class.iter().all(|&queue| queue == 0) {
        return Ok(Keys::default());
    }
    let holds =
        options.get("hold_switch_for_packet").flag()? || Priority::read(options)? == Priority::Age;
    let keys = Keys::default().with("by_class", by_class).flag("hold_for_packet", holds);
    Ok(keys.flag("polled", classes.ranks > 1))
}

/// A node is a pipeline stage, for flits and credits alike, and looks at arrivals only after it
/// has sent. Its channels to and from the router are like those between routers.
pub fn interface(options: &Options, classes: &Classes, sources: &[Source]) -> Result<Keys> {
    Ok((Keys::default().with("send_cycles", 1))
        .with("credit_cycles", 1 + credit_delay(options)?)
        .with("credits", depth(options)?)
        .flag("wait_for_tail_credit", options.get("wait_for_tail_credit").flag()?)
        .maybe("notice_cycles", sources.iter().any(Source::waits_for_arrivals).then_some(1))
        .flag("one_at_a_time", classes.copies > 1)
        .flag("age_from_creation", Priority::read(options)? == Priority::Age)
        .table("send_queues", send_queues(options, classes)?))
}
