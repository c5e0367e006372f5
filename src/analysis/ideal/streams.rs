//! A netlist's traffic as streams, each of one kind of message or reply.

use std::collections::BTreeMap;

use super::demand;
use crate::netlist::Design;
use crate::traffic::pattern::Pattern;
use crate::traffic::synthetic::{Form, Load, Traffic};

#[derive(Debug, Clone, Copy)]
pub struct Stream<'a> {
    pub pattern: &'a Pattern,
    /// Whether it goes back from the pattern's destinations to its sources.
    pub is_reply: bool,
    pub class: u8,
    /// Of a mean message.
    pub flits: f64,
    /// For each of the pattern's sources, when the mean terminal's load is 1.
    pub load: f64,
}

fn of_source<'a>(design: &Design, traffic: &'a Traffic, load: f64) -> Vec<Stream<'a>> {
    let stream = |form: Form, share: f64, is_reply| {
        let flits = form.size.mean_flits(design.interface.packing);
        let (pattern, class) = (&traffic.pattern, form.class);
        Stream { pattern, is_reply, class, flits, load: share * flits }
    };
    let mut streams: Vec<_> =
        traffic.mix.iter().map(|it| stream(it.form, it.share, false)).collect();
    // Replies come on top of the source's load.
    let messages = load / streams.iter().map(|stream| stream.load).sum::<f64>();
    streams.extend(traffic.mix.iter().filter_map(|it| Some(stream(it.reply?, it.share, true))));
    streams.iter_mut().for_each(|stream| stream.load *= messages);
    streams
}

/// The flits that the mean terminal offers in a cycle, unless the network can hold a source back.
pub fn offered(design: &Design) -> Option<f64> {
    let open = |it: &Traffic| match it.load {
        Load::Flits(load) if it.outstanding.is_none() && it.batch.is_none() => {
            Some(per_terminal(design, &of_source(design, it, load)))
        }
        _ => None,
    };
    design.traffic.iter().map(open).sum()
}

fn per_terminal(design: &Design, streams: &[Stream]) -> f64 {
    streams.iter().map(|it| it.load * demand::mean_pace(it.pattern, design.terminals())).sum()
}

pub fn all(design: &Design) -> Vec<Stream<'_>> {
    let is_silent = design.traffic.iter().all(|it| it.load == Load::Flits(0.0));
    let load = |traffic: &Traffic| match traffic.load {
        Load::Flits(load) if !is_silent => load,
        _ => 1.0,
    };
    let streams = design.traffic.iter().flat_map(|it| of_source(design, it, load(it)));
    let mut streams: Vec<_> = streams.filter(|stream| stream.load > 0.0).collect();
    let total = per_terminal(design, &streams);
    streams.iter_mut().for_each(|stream| stream.load /= total);
    streams
}

/// The least share of heads among the flits of any of some streams.
pub fn heads(design: &Design, streams: &[Stream]) -> f64 {
    let longest = streams.iter().map(|it| it.flits).fold(1.0, f64::max);
    1.0 / longest.min(design.interface.packing.packet_flits.into())
}

/// What each copy of the network carries. If all are alike and carry the same, one stands for them.
pub fn by_copy(design: &Design) -> BTreeMap<u32, Vec<Stream<'_>>> {
    let (listed, mut copies) = (&design.routes.class_copies, BTreeMap::<_, Vec<_>>::new());
    let count = design.graph.copies();
    let followed = if design.distinct_copies().count() > 1 { count } else { 1 };
    for stream in all(design) {
        match listed.get(usize::from(stream.class)).or(listed.last()) {
            Some(&copy) => copies.entry(copy).or_default().push(stream),
            None => {
                let share = Stream { load: stream.load / f64::from(count), ..stream };
                (0..followed).for_each(|copy| copies.entry(copy).or_default().push(share));
            }
        }
    }
    copies
}
