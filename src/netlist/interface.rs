//! `[interface]`: how a terminal sends and receives.

use schemars::JsonSchema;
use serde::Deserialize;

use super::obstacles::{self, CANNOT_WAIT, refuse_any, refuse_supervision, senseless_if};
use super::terminals::{TerminalList, terminals_in};
use super::{Design, InterfaceDesign, Overhead, RetryDesign, SendQueuesDesign};
use crate::base::{Cycle, TerminalId};
use crate::config::error::{Checked, ConfigError};
use crate::config::tracked::{Optional, Tracked};
use crate::config::values::Whole;
use crate::switch::architecture::Bufferless;
use crate::switch::design::SwitchDesign;
use crate::topology::limits::LinkCycles;
use crate::traffic::packing::Packing;
use crate::traffic::synthetic::Traffic;

type Flits = Whole<u32, 1, { 1 << 20 }>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InterfaceSpec {
    /// The links each way between a terminal and its switch; several give the all-port model.
    /// Default: 1.
    ports: Option<Whole<u32, 1, 64>>,
    /// The latency of a terminal's injection and ejection links. Default: 1.
    link_cycles: Option<LinkCycles>,
    /// The `[link_type.NAME]` of those links. Default: none.
    pub link_type: Option<String>,
    /// The cycles from a message's creation until it may be injected. The terminal stays free
    /// meanwhile. Default: 0.
    setup_cycles: Option<Whole<Cycle, 0, 1_000_000>>,
    /// The pipeline stages between a terminal and its injection link. Default: 0.
    send_cycles: Option<Whole<u8, 0, 255>>,
    /// How many cycles longer a terminal's credit takes than a flit. Default: 0.
    credit_cycles: Option<Whole<u16, 0, 10_000>>,
    /// The credits that a terminal gives its switch for each VC. Default: enough for the link's
    /// full rate.
    credits: Option<Flits>,
    /// Whether a terminal starts a packet only on a VC whose credits are all back. Default: false.
    #[serde(default)]
    wait_for_tail_credit: bool,
    /// Several injection queues, each with a packet under way on a VC of its own. They take turns
    /// by flit. Default: one queue.
    send_queues: Option<Tracked<SendQueuesSpec>>,
    /// Whether age-based arbiters count from a message's creation, instead of from its packet's
    /// injection. Default: false.
    age_from_creation: Option<Tracked<bool>>,
    /// Packetization: the flits of each packet that a message is cut into; the last has the rest.
    /// Default: a message is one packet.
    packet_flits: Option<Flits>,
    /// The bits of each packet that are header, in place of payload. Default: 0.
    header_bits: Option<Whole<u32, 0, 65_536>>,
    /// Retransmission of the packets that a dropping switch loses. Default: none.
    retry: Option<RetrySpec>,
    /// The bound on the first random back-off of a refused probe or a dropped packet, which waits
    /// for fewer cycles than this. Default: 16.
    backoff_cycles: Option<Whole<u16, 2, 32_768>>,
    /// The size of the reassembly buffer, for misrouted flits that arrive out of order. Default:
    /// 64.
    reassembly_flits: Option<Flits>,
    /// The cycles that a terminal takes to eject each flit, which models a memory's bandwidth.
    /// Default: 1.
    accept_cycles: Option<Whole<u16, 1, 10_000>>,
    /// The terminals to which `accept_cycles` applies. Default: all.
    slow_terminals: Option<Tracked<TerminalList>>,
    /// The cycles from a request's arrival until its reply is created, which models a memory's
    /// latency. Default: 0.
    reply_cycles: Option<Tracked<Whole<Cycle, 0, 1_000_000>>>,
    /// The requests that a terminal holds until their replies start; it then takes no more.
    /// Default: no bound, or if only operations have replies, `reply_cycles` plus one for each VC.
    reply_queue: Option<Tracked<Flits>>,
    /// The software overhead: how long a terminal's processor is busy with each message. For
    /// switches with buffers. Default: none.
    overhead: Option<OverheadSpec>,
    /// The cycles that a terminal takes to notice an arrival. They delay a `reply`, in whose
    /// latency they count, a saturating source that `outstanding` held, and a traced program that
    /// waits for its own transfers. Default: 0.
    notice_cycles: Option<Tracked<Whole<Cycle, 0, 1_000_000>>>,
    /// To match BookSim: whether each injection queue sends one message at a time over all of a
    /// terminal's links, on its class's copy of the network or else on a random link. Default:
    /// false.
    one_at_a_time: Option<Tracked<bool>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendQueuesSpec {
    /// The injection queue of each message class, as in `[0, 1]`. Classes beyond the list take its
    /// last item. Required.
    by_class: Vec<Whole<u8, 0, 63>>,
    /// Whether a packet keeps its turn for as long as it can send. Default: false.
    #[serde(default)]
    hold_for_packet: bool,
    /// To match BookSim: whether the queues are polled in turn, so that a head picks no VC if a
    /// queue of its class or a higher one answers before it. Default: false.
    #[serde(default)]
    polled: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OverheadSpec {
    /// The cycles that the processor spends on sending a message. Default: 0.
    send_cycles: Option<Whole<Cycle, 0, 1_000_000>>,
    /// The cycles that the processor spends on receiving a message. Default: 0.
    receive_cycles: Option<Whole<Cycle, 0, 1_000_000>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RetrySpec {
    /// The cycles until a sender learns that a packet arrived or was lost. Required.
    cycles: Whole<Cycle, 1, 1_000_000>,
    /// The size of the sender's retransmission buffer. Required.
    flits: Flits,
}

impl InterfaceSpec {
    pub fn ports(&self) -> u32 {
        self.ports.map_or(1, |ports| ports.0)
    }

    /// On how many links a terminal can send at once, given the copies of its network.
    pub fn links_at_once(&self, copies: u32) -> Checked<u32> {
        let links = self.ports() * copies;
        let queues = self.send_queues()?.map_or(1, |queues| queues.count() as u32);
        Ok(if self.one_at_a_time.as_deref() == Some(&true) { links.min(queues) } else { links })
    }

    /// As the keys give it, whatever the switches.
    pub fn packing(&self, width: u32) -> Checked<Packing> {
        let packing = Packing {
            width,
            header_bits: self.header_bits.map_or(0, |bits| bits.0),
            packet_flits: self.packet_flits.map_or(Packing::WHOLE, |flits| flits.0),
        };
        check_header(packing).map(|()| packing)
    }

    /// `None` if all classes share one.
    pub fn send_queues(&self) -> Checked<Option<SendQueuesDesign>> {
        let Some(spec) = &self.send_queues else { return Ok(None) };
        if spec.by_class.is_empty() {
            return Err(ConfigError::new("interface.send_queues.by_class", "is empty")
                .remedy("give each class its queue, as in `[0, 1]`"));
        }
        let by_class = spec.by_class.iter().map(|queue| queue.0).collect();
        let (holds_for_packet, is_polled) = (spec.hold_for_packet, spec.polled);
        let design = SendQueuesDesign { by_class, holds_for_packet, is_polled };
        Ok(self.send_queues.read_if(design.count() > 1).map(|_| design))
    }

    /// Those to which `accept_cycles` applies, unless it does to all.
    pub fn slow_terminals(&self, terminals: u32) -> Checked<Option<Vec<TerminalId>>> {
        let Some(list) = &self.slow_terminals else { return Ok(None) };
        if self.accept_cycles.is_none() {
            let message = "is missing for the slow terminals";
            return Err(ConfigError::new("interface.accept_cycles", message)
                .remedy("give the cycles that they take for each flit"));
        }
        let mut slow = terminals_in("interface.slow_terminals", list, terminals)?;
        slow.sort_unstable();
        let are_slow = self.accept_cycles.is_some_and(|cycles| cycles.0 > 1);
        Ok(self.slow_terminals.read_if(are_slow).map(|_| slow))
    }

    fn refuse_misplaced(&self, designs: &[SwitchDesign], is_lone: bool) -> Checked<()> {
        let bufferless = designs[0].needs.bufferless;
        let is_unbuffered = bufferless.is_some();
        let retries = self.retry.is_some();
        let drops = designs.iter().any(SwitchDesign::drops);
        senseless_if(retries && !drops, "retry", "no switch drops packets")?;
        let sends_once = !retries && !matches!(bufferless, Some(Bufferless::Circuit { .. }));
        let backs_off = self.backoff_cycles.is_some();
        senseless_if(backs_off && sends_once, "backoff_cycles", "nothing is sent again")?;
        let is_idle = self.reassembly_flits.is_some() && bufferless != Some(Bufferless::Misroute);
        senseless_if(is_idle, "reassembly_flits", "no switch misroutes flits")?;
        let packs = self.packet_flits.is_some_and(|it| it.0 > 1);
        senseless_if(is_lone && packs, "packet_flits", "the flits of these switches travel alone")?;
        let queues = "it is for switches with buffers";
        let for_buffers = [
            ("accept_cycles", self.accept_cycles.is_some_and(|it| it.0 > 1), CANNOT_WAIT),
            ("reply_queue", self.reply_queue.is_some(), CANNOT_WAIT),
            ("send_cycles", self.send_cycles.is_some(), queues),
            ("credit_cycles", self.credit_cycles.is_some(), queues),
            ("send_queues", self.send_queues.is_some(), queues),
            ("age_from_creation", self.age_from_creation.as_deref() == Some(&true), queues),
            ("credits", self.credits.is_some(), queues),
            ("overhead", self.overhead.is_some(), queues),
            ("wait_for_tail_credit", self.wait_for_tail_credit, queues),
        ];
        let check = |(key, is_given, reason)| senseless_if(is_given && is_unbuffered, key, reason);
        for_buffers.into_iter().try_for_each(check)
    }

    pub fn check<'a>(
        &self,
        (width, copies): (u32, u32),
        designs: &[SwitchDesign],
        mut traffic: impl Iterator<Item = &'a Traffic> + Clone,
        awaits_trace: bool,
    ) -> Checked<InterfaceDesign> {
        let bufferless = designs[0].needs.bufferless;
        let is_lone = designs.iter().any(|it| it.needs.lone_flits);
        let misroutes = bufferless == Some(Bufferless::Misroute);
        self.refuse_misplaced(designs, is_lone).map_err(|it| it.under("interface"))?;
        let packing = self.packing(width)?;
        let packing = if is_lone { Packing { packet_flits: 1, ..packing } } else { packing };
        check_header(packing)?;
        let is_answered = traffic.clone().any(Traffic::is_answered);
        let has_operations = traffic.clone().any(|it| it.operation.is_some());
        let notices = traffic.any(|it| it.replies().next().is_some() || it.outstanding.is_some());
        let has_links = self.ports() * copies > 1 || has_operations;
        let reads_age = designs.iter().any(|it| it.needs.reads_age);
        let retry = |it: &RetrySpec| RetryDesign { cycles: it.cycles.0, flits: it.flits.0 };
        // The bill has the queue, whatever the traffic.
        self.reply_queue.read_if(is_answered);
        // A traced program has reads and barriers, and may be given to any design.
        let cycles = |key: &Option<Tracked<Whole<Cycle, 0, 1_000_000>>>, is_used: bool| {
            key.read_if(is_used || awaits_trace);
            key.as_deref().map_or(0, |cycles| cycles.0)
        };
        Ok(InterfaceDesign {
            ports: self.ports(),
            link_cycles: self.link_cycles.map_or(1, |cycles| cycles.0),
            setup_cycles: self.setup_cycles.map_or(0, |cycles| cycles.0),
            send_cycles: self.send_cycles.map_or(0, |cycles| cycles.0),
            credit_cycles: self.credit_cycles.map_or(0, |cycles| cycles.0),
            credits: self.credits.map(|flits| flits.0),
            waits_for_tail_credit: self.wait_for_tail_credit,
            notice_cycles: cycles(&self.notice_cycles, notices),
            one_at_a_time: self.one_at_a_time.read_if(has_links) == Some(&true),
            stamps_creation: self.age_from_creation.read_if(reads_age) == Some(&true),
            packing,
            accept_cycles: self.accept_cycles.map_or(1, |cycles| cycles.0),
            reply_cycles: cycles(&self.reply_cycles, is_answered),
            reply_queue: self.reply_queue.as_ref().map(|requests| requests.0),
            overhead: self.overhead.as_ref().map(|it| Overhead {
                send_cycles: it.send_cycles.map_or(0, |cycles| cycles.0),
                receive_cycles: it.receive_cycles.map_or(0, |cycles| cycles.0),
            }),
            retry: self.retry.as_ref().map(retry),
            backoff_cycles: self.backoff_cycles.map_or(16, |cycles| cycles.0),
            reassembly_flits: misroutes.then(|| self.reassembly_flits.map_or(64, |flits| flits.0)),
        })
    }
}

/// A class that a switch pauses must not hold up the others at its terminal, so each gets a queue,
/// unless the netlist has its own or cannot have any.
pub fn separate_paused_classes(design: &mut Design) {
    let pausing = design.switch_designs.iter().filter(|it| it.pauses());
    let classes = pausing.map(SwitchDesign::channels).max().unwrap_or(1);
    if classes > 1 && design.send_queues.is_none() {
        let by_class = (0..classes).collect();
        design.send_queues =
            Some(SendQueuesDesign { by_class, holds_for_packet: true, is_polled: false });
        if check_send_queues(design).is_err() {
            design.send_queues = None;
        }
    }
}

/// Each of these counts on a terminal's sending one packet at a time.
pub fn check_send_queues(design: &Design) -> Checked<()> {
    const KEY: &str = "interface.send_queues";
    if design.send_queues.is_none() {
        return Ok(());
    }
    refuse_supervision(KEY, design)?;
    let obstacles = [
        (design.interface.reply_queue.is_some(), "`interface.reply_queue`"),
        (design.interface.overhead.is_some(), "`interface.overhead`"),
        (design.has_operations(), "`traffic.operation`"),
        obstacles::computing(design),
    ];
    refuse_any(KEY, &obstacles)
}

fn check_header(Packing { width, header_bits, packet_flits }: Packing) -> Checked<()> {
    let packet_bits = u64::from(packet_flits) * u64::from(width);
    if u64::from(header_bits) < packet_bits {
        return Ok(());
    }
    Err(ConfigError::new("interface.header_bits", format!("fills a packet of {packet_bits} bits"))
        .remedy("shorten the header, or raise `interface.packet_flits` or `link.width`"))
}
