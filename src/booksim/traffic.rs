//! Traffic classes: their patterns, packets, rates and bursts.

use std::collections::BTreeSet;

use super::classes::Classes;
use super::network::Network;
use super::options::{Options, Value};
use super::router::Priority;
use super::sampling::{Mode, Plan};
use super::sheet::{Keys, tidy};
use crate::base::error::Result;

const MAX_FLITS: u32 = 1 << 20;
const MAX_WEIGHT: u32 = i32::MAX as u32;

const PATTERNS: [(&str, &str); 12] = [
    ("uniform", "uniform"),
    ("hotspot", "hot-spot"),
    ("transpose", "transpose"),
    ("bitcomp", "bit-complement"),
    ("bitrev", "bit-reverse"),
    ("shuffle", "shuffle"),
    ("tornado", "tornado"),
    ("neighbor", "neighbor"),
    ("randperm", "random-permutation"),
    ("diagonal", "diagonal"),
    ("asymmetric", "asymmetric"),
    ("background", "hot-spot"),
];

/// BookSim draws unnamed hot spots before it applies its seed, so always from these numbers, each
/// modulo the count of nodes.
const UNSEEDED_DRAWS: [u32; 4] = [512_263_819, 254_049_029, 667_424_266, 250_983_279];
type Draws = std::array::IntoIter<u32, 4>;

/// One traffic class.
pub struct Source {
    /// Its pattern as it was written, and the packets that a node makes in a cycle.
    pub traffic: String,
    pub rate: f64,
    pub is_reported: bool,
    /// Its keys in the netlist, less its messages.
    keys: Keys,
    kinds: Vec<Kind>,
    is_capped: bool,
}

#[derive(Debug, Clone, Copy)]
struct Kind {
    weight: f64,
    packet: Packet,
    reply: Option<Packet>,
}

#[derive(Debug, Clone, Copy)]
pub struct Packet {
    /// Of a request or a reply, the start of its options' names.
    pub name: Option<&'static str>,
    flits: u32,
}

impl Source {
    pub fn read_all(options: &Options, network: &Network, plan: &Plan) -> Result<Vec<Self>> {
        if plan.trace.is_some() {
            return Ok(Vec::new());
        }
        let classes = 0..options.get("classes").whole(1..=64)?;
        let mut draws = UNSEEDED_DRAWS.into_iter();
        classes.map(|class| Self::read(options, class, network, plan, &mut draws)).collect()
    }

    fn read(
        options: &Options,
        class: usize,
        network: &Network,
        plan: &Plan,
        draws: &mut Draws,
    ) -> Result<Self> {
        let own = |name: &str| options.of_class(name, class);
        let is_answered = own("use_read_write").flag()?;
        let kinds = if is_answered { transactions(own)? } else { sizes(own)? };
        let weights: f64 = kinds.iter().map(|kind| kind.weight).sum();
        let flits =
            kinds.iter().map(|it| it.weight * f64::from(it.packet.flits)).sum::<f64>() / weights;
        // A batch has no rate, but its CSV line repeats the option.
        let has_rate = plan.mode != Mode::Batch || plan.prints_csv;
        let mut rate = if has_rate { own("injection_rate").real(0.0..=f64::MAX)? } else { 0.0 };
        if has_rate && options.get("injection_rate_uses_flits").flag()? {
            let both = kinds.iter().flat_map(|kind| [Some(kind.packet), kind.reply]).flatten();
            rate /=
                if is_answered { (both.map(|it| it.flits).sum::<u32>() / 2).into() } else { flits };
        }
        let cap = match plan.mode {
            Mode::Batch => options.get("max_outstanding_requests").whole(0..=1_000_000_000u32)?,
            _ => 0,
        };
        let pace = match plan.mode {
            Mode::Batch => batch(options, is_answered)?.unless("outstanding", cap, 0),
            _ => arrivals(options, &own("injection_process"), rate, flits)?,
        };
        if is_answered && plan.mode == Mode::Batch && kinds[0].weight != kinds[1].weight {
            options.note("`write_fraction` takes effect; half of a batch in BookSim is writes");
        }
        let is_reported = !plan.prints_summary || own("measure_stats").flag()?;
        if !is_reported {
            options.note("a class without `measure_stats` still counts when a run is judged");
        }
        Ok(Self {
            traffic: own("traffic").written(),
            rate,
            is_reported,
            keys: pattern(&own("traffic"), network, draws)?.and(pace),
            kinds: kinds.into_iter().filter(|kind| kind.weight > 0.0).collect(),
            is_capped: cap > 0,
        })
    }

    pub fn packets(&self) -> impl Iterator<Item = Packet> {
        self.kinds.iter().flat_map(|kind| [Some(kind.packet), kind.reply]).flatten()
    }

    pub fn is_answered(&self) -> bool {
        self.kinds[0].reply.is_some()
    }

    pub fn waits_for_arrivals(&self) -> bool {
        self.is_answered() || self.is_capped
    }
}

/// The last weight stands for all later ones.
fn sizes<'a>(own: impl Fn(&str) -> Value<'a>) -> Result<Vec<Kind>> {
    let sizes = own("packet_size").list();
    let weight = |index| match sizes.len() {
        1 => Ok(1.0),
        _ => own("packet_size_rate").item(index).real(0.0..=MAX_WEIGHT.into()),
    };
    let kind = |(index, size): (usize, &Value)| {
        let packet = Packet { name: None, flits: size.whole(1..=MAX_FLITS)? };
        Ok(Kind { weight: weight(index)?, packet, reply: None })
    };
    let kinds = sizes.iter().enumerate().map(kind).collect::<Result<Vec<_>>>()?;
    if kinds.iter().all(|kind| kind.weight == 0.0) {
        let error = own("packet_size_rate").fault("leaves no size of packet");
        return Err(error.remedy("give one a weight above 0"));
    }
    Ok(kinds)
}

fn transactions<'a>(own: impl Fn(&str) -> Value<'a>) -> Result<Vec<Kind>> {
    let writes = own("write_fraction").real(0.0..=1.0)?;
    let packet = |name| {
        let flits = own(&format!("{name}_size")).whole(1..=MAX_FLITS);
        flits.map(|flits| Packet { name: Some(name), flits })
    };
    let kind = |weight, request, reply| -> Result<_> {
        Ok(Kind { weight, packet: packet(request)?, reply: Some(packet(reply)?) })
    };
    let reads = kind(1.0 - writes, "read_request", "read_reply")?;
    Ok(vec![reads, kind(writes, "write_request", "write_reply")?])
}

fn pattern(traffic: &Value, network: &Network, draws: &mut Draws) -> Result<Keys> {
    let (options, nodes) = (traffic.options, network.nodes);
    let name = traffic.choice(&PATTERNS)?;
    let keys = Keys::default().with("pattern", name);
    Ok(match name {
        "hot-spot" if traffic.word() == "background" => keys.and(background(traffic, nodes)?),
        "hot-spot" => keys.and(hot_spots(options, traffic, nodes, draws)?),
        "tornado" | "neighbor" => {
            let size = |place, name| traffic.argument_or(place, name);
            let radix =
                size(0, "k").whole(1..=1u64 << 24)? * size(2, "xr").whole(1..=1u64 << 24)?;
            let digits = size(1, "n").whole(1..=24)?;
            if radix.checked_pow(digits) != Some(nodes.into()) {
                options.note(format!(
"`{name}` steps through all {nodes} nodes, which {digits} digits of radix {radix} do not number"
));
                return Ok(keys);
            }
            keys.unless("dims", vec![radix as u32; digits as usize], network.grid.clone())
        }
        "random-permutation" => {
            options
                .note("`randperm` follows `seed`, and is not the permutation that BookSim draws");
            keys
        }
        _ => keys,
    })
}

/// `background({nodes})` is uniform over all other nodes.
fn background(traffic: &Value, nodes: u32) -> Result<Keys> {
    let lacking =
        || traffic.fault("`background` names no node").remedy("write `background({{0,3}})`");
    let listed = traffic.argument(0).ok_or_else(lacking)?.list();
    let spared =
        listed.iter().map(|node| node.whole(0..=nodes - 1)).collect::<Result<BTreeSet<_>>>()?;
    let others = Vec::from_iter((0..nodes).filter(|node| !spared.contains(node)));
    if others.is_empty() {
        return Err(traffic.fault("`background` leaves no node to send to").remedy("list fewer"));
    }
    Ok(Keys::default().with("hot_terminals", others).with("hot_fraction", 1))
}

/// `hotspot({nodes,weights})`, where each is a number or a list. A node that is negative or left
/// out is drawn.
fn hot_spots(options: &Options, traffic: &Value, nodes: u32, draws: &mut Draws) -> Result<Keys> {
    let mut draw = || -> Result<u32> {
        let too_many =
            || traffic.fault("leaves too many hot spots unnamed").remedy("name the nodes");
        let node = draws.next().ok_or_else(too_many)? % nodes;
        options.note(format!("an unnamed hot spot is node {node}, whatever the seed"));
        Ok(node)
    };
    let node = |value: &Value| value.whole(-1..=i64::from(nodes) - 1).map(u32::try_from);
    let hot = match traffic.argument(0) {
        None => vec![draw()?],
        Some(listed) => {
            listed.list().iter().map(|it| node(it)?.or_else(|_| draw())).collect::<Result<_>>()?
        }
    };
    let given = traffic.argument(1);
    let weight = |index| given.as_ref().map_or(Ok(1), |it| it.item(index).whole(1..=MAX_WEIGHT));
    let weights = (0..hot.len()).map(weight).collect::<Result<Vec<_>>>()?;
    let are_alike = weights.iter().all(|weight| *weight == weights[0]);
    let keys = Keys::default().with("hot_terminals", hot);
    Ok(keys.maybe("hot_weights", (!are_alike).then_some(weights)).with("hot_fraction", 1))
}

fn batch(options: &Options, is_answered: bool) -> Result<Keys> {
    let packets = options.get("batch_size").whole(1..=1_000_000_000u32)?;
    let keys =
        Keys::default().with("load", "saturating").with("eager", true).with("batch", packets);
    Ok(keys.flag("batch_counts_replies", is_answered))
}

/// For some packets a cycle, of a mean length. No node can send more than a flit in each.
fn arrivals(options: &Options, process: &Value, rate: f64, flits: f64) -> Result<Keys> {
    let is_bursty = process.choice(&[("bernoulli", false), ("on_off", true)])?;
    let (rate, spells) = match is_bursty && rate > 0.0 {
        true => bursts(options, process, rate)?,
        false => (rate, Keys::default()),
    };
    Ok(match tidy(rate * flits) {
        load if load <= 1.0 => Keys::default().with("load", load).and(spells),
        // The source that has sent least must have the oldest packet.
        _ => (Keys::default().with("load", "saturating"))
            .flag("eager", Priority::read(options)? == Priority::Age),
    })
}

/// In each cycle a source turns on with the chance alpha or off with beta, and while it is on it
/// makes a packet with r1. The one that is negative follows from the rate.
fn bursts(options: &Options, process: &Value, rate: f64) -> Result<(f64, Keys)> {
    let chance = |(place, name)| process.argument_or(place, name).real(f64::MIN..=1.0);
    let [alpha, beta, r1] = [(0, "burst_alpha"), (1, "burst_beta"), (2, "burst_r1")].map(chance);
    let (alpha, beta) = match (alpha?, beta?, r1?) {
        (alpha @ 0.0.., beta @ 0.0.., ..0.0) => (alpha, beta),
        (alpha @ 0.0.., ..0.0, r1 @ 0.0..) => (alpha, alpha * (r1 - rate) / rate),
        (..0.0, beta @ 0.0.., r1 @ 0.0..) => (beta * rate / (r1 - rate), beta),
        _ => {
            let error = process.fault("needs one of alpha, beta and r1 to follow from the rate");
            return Err(error.remedy("make exactly one of them negative"));
        }
    };
    let (alpha, beta) = (tidy(alpha), tidy(beta));
    if !(1e-12..=1.0).contains(&alpha) || !(0.0..=1.0).contains(&beta) {
        let message = format!("would need the chances alpha = {alpha} and beta = {beta}");
        return Err(process.fault(message).remedy("change them, r1 or `injection_rate`"));
    }
    if beta < 1e-12 {
        return Ok((rate, Keys::default()));
    }
    let highest = alpha / (alpha + beta);
    if tidy(rate) > tidy(highest) {
        options.note(format!("these bursts cannot make more than {highest:.4} packets a cycle"));
    }
    let spells = Keys::default().with("arrivals", "bursty").with("on_cycles", tidy(1.0 / beta));
    Ok((rate.min(highest), spells.with("off_cycles", tidy(1.0 / alpha))))
}

pub fn sections(sources: &[Source], classes: &Classes) -> String {
    let section = |(class, Source { keys, kinds, .. }): (usize, &Source)| {
        let number = |packet| classes.number(class, packet);
        let message = |packet: Packet, usual_class| {
            let keys = Keys::default().with("message_flits", packet.flits);
            keys.unless("class", number(packet), usual_class)
        };
        let row = |&Kind { weight, packet, reply }: &Kind| {
            let reply = reply.map(|reply| message(reply, number(packet))).unwrap_or_default();
            let weight = Keys::default().with("weight", tidy(weight));
            weight.and(message(packet, class as u32)).table("reply", reply)
        };
        let messages = match kinds[..] {
            [Kind { packet, reply: None, .. }] if number(packet) == class as u32 => {
                message(packet, class as u32)
            }
            _ => Keys::default().rows("mix", kinds.iter().map(row)),
        };
        let name = if class == 0 { "traffic" } else { "[traffic.classes]" };
        keys.clone().and(messages).section(name)
    };
    sources.iter().enumerate().map(section).collect()
}
