//! The netlist's message classes. BookSim picks a packet's priority by its traffic class, and its
//! channels and subnet by its type; a netlist picks all three by one number.

use itertools::{Itertools, iproduct};

use super::network::Network;
use super::options::Options;
use super::router::{self, Priority};
use super::sheet::Keys;
use super::traffic::{Packet, Source};
use crate::base::error::Result;

/// The types of packet, in the order of a host's classes from 1 on.
const TYPES: [&str; 4] = ["read_request", "write_request", "read_reply", "write_reply"];
/// The types' default ranges need so many channels.
const USUAL_CHANNELS: u8 = 16;

pub struct Classes {
    /// In the order of their numbers.
    treatments: Vec<Treatment>,
    /// For each traffic class and type of packet, its treatment.
    packets: Vec<(usize, Option<&'static str>, Treatment)>,
    channels: u8,
    /// How many classes the switches rank.
    pub ranks: u32,
    pub copies: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Treatment {
    /// The priority or, if there are none, the traffic class, which then has results of its own.
    order: i32,
    /// The first and the last.
    channels: (u8, u8),
    subnet: Option<u32>,
}

impl Classes {
    pub fn of(options: &Options, network: &Network, sources: &[Source]) -> Result<Self> {
        let (channels, copies) =
            (router::channels(options)?, options.get("subnets").whole(1..=64)?);
        let priority = |class| options.of_class("class_priority", class).whole(i32::MIN..=i32::MAX);
        let priorities = match Priority::read(options)? {
            Priority::Class => (0..sources.len()).map(priority).collect::<Result<Vec<_>>>()?,
            _ => Vec::new(),
        };
        let is_ranked = priorities.iter().any(|priority| *priority != priorities[0]);

        let mut packets = Vec::new();
        for (class, source) in sources.iter().enumerate() {
            for Packet { name, .. } in source.packets() {
                let subnet = |name| options.get(&format!("{name}_subnet")).whole(0..=copies - 1);
                let treatment = Treatment {
                    order: if is_ranked { priorities[class] } else { class as i32 },
                    channels: match network.has_fixed_channels() {
                        true => (0, channels - 1),
                        false => range(options, class, name, channels)?,
                    },
                    subnet: name.filter(|_| copies > 1).map(subnet).transpose()?,
                };
                packets.push((class, name, treatment));
            }
        }
        packets.dedup();
        let treatments = packets.iter().map(|packet| packet.2).sorted().dedup().collect_vec();
        if treatments.iter().any(|it| it.subnet.is_some() != treatments[0].subnet.is_some()) {
            let error = options.get("use_read_write").unsupported();
            return Err(error.remedy("with several `subnets`, give it to all classes or to none"));
        }
        if is_ranked && treatments.windows(2).any(|pair| pair[0].order == pair[1].order) {
            options.note("among packets of one priority, those on higher VCs or subnets go first");
        }
        if is_ranked && network.has_fixed_channels() {
            options
                .note("a node takes any open VC; BookSim's draws one, which lets low classes in");
        }
        if sources.iter().any(Source::is_answered) {
            options.note(
                "a reply passes a request while no VC has room; BookSim's waits behind it, which \
                 changes what an overloaded network accepts",
            );
        }
        let changes_range = |[a, b]: [&(usize, _, Treatment); 2]| {
            let (from, to) = (a.2.channels, b.2.channels);
            (a.0, a.2.subnet) == (b.0, b.2.subnet)
                && to.0 < to.1
                && (from.0 < to.0 || from.1 > to.1)
        };
        if iproduct!(&packets, &packets).any(|(a, b)| changes_range([a, b])) {
            options.note(
                "a node tries every VC of a packet's range; after a packet on a VC outside that \
                 range BookSim tries only the first, which changes what an overloaded network accepts",
            );
        }
        let ranks = if is_ranked { treatments.len() as u32 } else { 1 };
        Ok(Self { treatments, packets, channels, ranks, copies })
    }

    /// A host's class 0 has no type. All classes share a node's queue, and have one priority.
    pub fn of_a_host(options: &Options, network: &Network) -> Result<Self> {
        let (channels, copies) =
            (router::channels(options)?, options.get("subnets").whole(1..=64)?);
        let is_given = |end| TYPES.iter().any(|name| options.is_given(&format!("{name}_{end}")));
        let has_ranges = channels >= USUAL_CHANNELS || is_given("begin_vc") || is_given("end_vc");
        let has_subnets = copies > 1 && is_given("subnet");
        if copies > 1 && !has_subnets {
            options.note("messages take the subnets in turn, since no type of packet is given one");
        }
        let subnet = |name| options.get(&format!("{name}_subnet")).whole(0..=copies - 1);
        let treatment = |name: Option<&'static str>| {
            Ok(Treatment {
                order: 0,
                channels: match network.has_fixed_channels() {
                    true => (0, channels - 1),
                    false => range(options, 0, name.filter(|_| has_ranges), channels)?,
                },
                subnet: has_subnets.then(|| name.map_or(Ok(0), subnet)).transpose()?,
            })
        };
        let names = [None].into_iter().chain(TYPES.map(Some));
        let treatments = names.map(treatment).collect::<Result<_>>()?;
        Ok(Self { treatments, packets: Vec::new(), channels, ranks: 1, copies })
    }

    /// The message class of a traffic class's packet.
    pub fn number(&self, class: usize, packet: Packet) -> u32 {
        let own = self.packets.iter().find(|it| (it.0, it.1) == (class, packet.name));
        self.treatments.partition_point(|it| own.is_some_and(|own| *it < own.2)) as u32
    }

    /// For each message class, its queue at a node.
    pub fn send_queues(&self) -> Vec<u32> {
        let orders = self.treatments.chunk_by(|a, b| a.order == b.order);
        (0..).zip(orders).flat_map(|(queue, alike)| vec![queue; alike.len()]).collect()
    }

    /// Those of `[routing]`.
    pub fn keys(&self) -> Keys {
        let treatments = || self.treatments.iter();
        let is_narrowed = treatments().any(|it| it.channels != (0, self.channels - 1));
        let channels = treatments().map(|it| Vec::from_iter(it.channels.0..=it.channels.1));
        let copies: Option<Vec<_>> = treatments().map(|it| it.subnet).collect();
        (Keys::default().maybe("class_channels", is_narrowed.then(|| Vec::from_iter(channels))))
            .maybe("class_copies", copies)
    }
}

/// A negative end stands for that of the requests' half, of the replies', or of all channels.
fn range(options: &Options, class: usize, name: Option<&str>, channels: u8) -> Result<(u8, u8)> {
    let (last, middle) = (channels - 1, channels / 2);
    let (names, usual) = match name {
        None => (["start_vc", "end_vc"].map(String::from), [0, last]),
        Some(name) => {
            let half =
                if name.ends_with("reply") { [middle, last] } else { [0, middle.max(1) - 1] };
            (["begin", "end"].map(|end| format!("{name}_{end}_vc")), half)
        }
    };
    let [first, second] = names.map(|name| options.of_class(&name, class));
    let begin = first.whole(-1..=i16::from(last))?.try_into().unwrap_or(usual[0]);
    let end = second.whole(-1..=i16::from(last))?.try_into().unwrap_or(usual[1]);
    if end < begin {
        return Err(second.fault(format!("is below VC {begin}, where the range begins")));
    }
    Ok((begin, end))
}
