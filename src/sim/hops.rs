//! Writes a row for each link that each packet crosses, as soon as its tail has been sent.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::Serialize;

use super::simulation::Simulation;
use crate::base::error::Result;
use crate::base::flit::{Flit, PacketId};
use crate::base::output::{as_text, cannot_write, io_error};
use crate::base::packed::PackedFile;
use crate::base::packet::Verb;
use crate::base::{Cycle, Port, SwitchId, TerminalId, Vc};
use crate::topology::{End, LinkId};
use crate::trace::Destination;

const HEADER: [&str; 15] = [
    "id",
    "class",
    "source",
    "destination",
    "offset",
    "flits",
    "hop",
    "from",
    "output",
    "to",
    "vc",
    "waited",
    "sent",
    "arrived",
    "tail_sent",
];

/// Where hops are to be written, and whose.
#[derive(Debug, Clone)]
pub struct HopRequest {
    pub file: PathBuf,
    /// The numbers of the chosen messages, or empty for all.
    pub messages: Vec<RangeInclusive<u64>>,
}

pub struct Hops {
    request: HopRequest,
    writer: csv::Writer<PackedFile>,
    /// By number, the chosen messages that are in the network.
    under_way: BTreeMap<u64, Followed>,
}

#[derive(Default)]
struct Followed {
    /// The heads that have not left the node that they were last sent to.
    heads: HashMap<(u32, Node), Head>,
    /// The rows that wait for their tails.
    open: Vec<((LinkId, PacketId), Row)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Switch(SwitchId),
    Terminal(TerminalId),
}

#[derive(Clone, Copy)]
struct Head {
    hop: u32,
    sent: Cycle,
    /// What its path up to then takes when nothing is in the way.
    propagation: Cycle,
}

/// In the order of the [`HEADER`].
#[derive(Serialize)]
struct Row {
    id: u64,
    class: u8,
    source: TerminalId,
    destination: String,
    offset: u32,
    flits: u32,
    hop: u32,
    from: String,
    output: Port,
    to: String,
    vc: Vc,
    waited: Option<Cycle>,
    sent: Cycle,
    arrived: Cycle,
    tail_sent: Option<Cycle>,
}

impl Hops {
    pub fn create(request: HopRequest) -> Result<Self> {
        let file = PackedFile::create(&request.file)?;
        let writer = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let mut hops = Self { request, writer, under_way: BTreeMap::new() };
        hops.write([HEADER])?;
        Ok(hops)
    }

    /// Takes note of the cycle that has just been simulated.
    pub fn sample(&mut self, simulation: &Simulation) -> Result<()> {
        let chosen = &self.request.messages;
        let is_chosen = |id| chosen.is_empty() || chosen.iter().any(|it| it.contains(&id));
        let ends = simulation.sent().filter(|it| it.2.is_head() || it.2.is_tail());
        let mut sent: Vec<_> =
            ends.filter(|it| is_chosen(simulation.record_of(it.2).number)).collect();
        // Not the order in which the switches were ticked.
        sent.sort_by_key(|it| it.0);
        for (link, vc, flit) in sent {
            let followed = self.under_way.entry(simulation.record_of(flit).number).or_default();
            let done = followed.send(simulation, link, vc, flit);
            self.write(done.into_iter().flatten())?;
        }
        for message_record in simulation.ended() {
            let ended = self.under_way.remove(&message_record.number);
            self.write(ended.into_iter().flat_map(Followed::rows))?;
        }
        Ok(())
    }

    /// Adds the packets that the run left part of the way across a link.
    pub fn finish(mut self) -> Result<()> {
        let under_way = std::mem::take(&mut self.under_way);
        self.write(under_way.into_values().flat_map(Followed::rows))?;
        let path = &self.request.file;
        let file = self.writer.into_inner().map_err(|it| cannot_write(path, it.into_error()))?;
        file.commit(path)
    }

    fn write(&mut self, rows: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        let written = rows.into_iter().try_for_each(|row| self.writer.serialize(row));
        written.map_err(|error| cannot_write(&self.request.file, io_error(error)))
    }
}

impl Followed {
    fn rows(self) -> impl Iterator<Item = Row> {
        self.open.into_iter().map(|it| it.1)
    }

    /// Gives the rows that a flit ends: that of a head which comes again before its tail has
    /// followed, as a circuit's probe does, and its own if it is a tail.
    fn send(
        &mut self,
        simulation: &Simulation,
        link: LinkId,
        vc: Vc,
        flit: Flit,
    ) -> [Option<Row>; 2] {
        let key = (link, flit.packet());
        let mut row = self.open.iter().position(|it| it.0 == key).map(|it| self.open.remove(it).1);
        let mut earlier = None;
        if flit.is_head() {
            earlier = row.replace(self.send_head(simulation, link, vc, flit));
        }
        if flit.is_tail() {
            return [earlier, row.map(|row| Row { tail_sent: Some(simulation.now - 1), ..row })];
        }
        self.open.extend(row.map(|row| (key, row)));
        [earlier, None]
    }

    fn send_head(&mut self, simulation: &Simulation, id: LinkId, vc: Vc, head: Flit) -> Row {
        let Simulation { design, network, .. } = simulation;
        let (link, packet) = (design.graph.links()[id], &network.packets[head]);
        let message_record = simulation.record_of(head);
        let (message, path) = (&message_record.message, network.packets.path_length(head.packet()));
        let sent = simulation.now - 1;
        let arrived = design.lone_passage(id).arrival(sent);
        // Of an elastic link, or one between clocks, the path has as yet only the pipe's part.
        let propagation = path.propagation.saturating_sub(network.link(id).pipe.delay());

        // Each copy that a switch makes is a new packet, and all follow from the one that came in.
        let is_copied = message.is_multicast() && design.switch_designs[0].front.copies;
        let name = if is_copied { packet.offset } else { head.packet() };
        let [here, there] = [link.from, link.to].map(|end| match end {
            End::Switch(switch, _) => (name, Node::Switch(switch)),
            End::Terminal(endpoint) => (name, Node::Terminal(endpoint % design.terminals())),
        });
        let came =
            if is_copied { self.heads.get(&here).copied() } else { self.heads.remove(&here) };
        let waited = match (came, link.from) {
            (Some(came), _) => {
                let unhindered = propagation.saturating_sub(came.propagation);
                Some(sent.saturating_sub(came.sent + unhindered))
            }
            (None, End::Terminal(_)) => {
                Some(sent.saturating_sub(message.created + design.interface.setup_cycles))
            }
            (None, End::Switch(..)) => None,
        };
        let is_exit = matches!(link.to, End::Terminal(_));
        let hop = match link.from {
            End::Terminal(_) => 0,
            End::Switch(..) => came.map_or(path.hops + u32::from(is_exit), |came| came.hop + 1),
        };
        let goes_on =
            packet.header.verb == Verb::Request || packet.goal != packet.header.destination;
        if !is_exit || goes_on {
            self.heads.insert(there, Head { hop, sent, propagation });
        }
        let [from, to] = [link.from, link.to].map(|end| as_text(&design.graph.node_name(end)));
        Row {
            id: message_record.number,
            class: message.class,
            source: message.source,
            destination: Destination(message.destination).to_string(),
            offset: packet.offset,
            flits: packet.header.length,
            hop,
            from,
            output: if let End::Switch(_, port) = link.from { port } else { 0 },
            to,
            vc,
            waited,
            sent,
            arrived,
            tail_sent: None,
        }
    }
}
