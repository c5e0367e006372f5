//! Netrace 1.0, decoded in one pass. `docs/traces.md` has the layout.
//!
//! A packet lists the later packets that wait for it. [`Listed`] turns those lists round, so that
//! each packet comes out with the earlier ones that it waits for, and no dependency cycle can form.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use super::feed::{BATCH, Batch, Decoder, Entry, Extent, Position, Positions};
use super::input::{Bytes, Input, cannot_read};
use super::reading::{Endpoints, Reading};
use crate::base::error::{Error, Result};
use crate::base::{Cycle, LAST_CYCLE};

pub const MAGIC: &[u8] = b"UTJH";
const HEADER_BYTES: usize = 72;
const DATA_BYTES: u64 = 72;
const REGION_BYTES: usize = 24;
const PACKET_BYTES: usize = 21;
const MAX_NOTES_BYTES: u32 = 1 << 20;
const MAX_REGIONS: u32 = 1 << 20;
const MAX_LISTED: usize = 1 << 18;

pub struct Reader {
    input: Input,
    bytes: BufReader<Bytes>,
    header: Header,
    endpoints: Endpoints,
    stretch: Stretch,
    /// Counted in the whole file, as is the cycle.
    position: Position,
    cycle: Cycle,
    /// `None` when dependencies are ignored.
    listed: Option<Listed>,
}

/// A phase of the program that was traced.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Region {
    pub cycles: Cycle,
    pub messages: u64,
    /// Of its first packet, from the file's first.
    #[serde(skip)]
    offset: u64,
}

/// The part of the file that is replayed.
struct Stretch {
    offset: u64,
    first_cycle: Cycle,
    packets: Range<Position>,
}

struct Header {
    nodes: u8,
    packets: u64,
    regions: Vec<Region>,
    /// Of all that comes before the first packet.
    length: u64,
}

impl Header {
    fn read(bytes: &mut impl Read) -> Result<Self> {
        let header: [u8; HEADER_BYTES] = read_array(bytes)?;
        let version = f32::from_le_bytes(field(&header, 4));
        let nodes = header[38];
        let packets = u64::from_le_bytes(field(&header, 48));
        let notes = u32::from_le_bytes(field(&header, 56));
        let regions = u32::from_le_bytes(field(&header, 60));
        if version != 1.0 {
            return Err(Error::new(format!("this is netrace version {version:?}"))
                .remedy("only version 1.0 can be read"));
        }
        if notes > MAX_NOTES_BYTES || regions > MAX_REGIONS {
            return Err(damaged(format!(
                "the header claims {notes} bytes of notes and {regions} regions, \
                 but the limits are {MAX_NOTES_BYTES} and {MAX_REGIONS}"
            )));
        }
        skip(bytes, notes.into())?;
        let length = (HEADER_BYTES + notes as usize + regions as usize * REGION_BYTES) as u64;
        let region = |_| {
            let row: [u8; REGION_BYTES] = read_array(bytes)?;
            let [offset, cycles, messages] =
                [0, 8, 16].map(|at| u64::from_le_bytes(field(&row, at)));
            Ok(Region { cycles, messages, offset })
        };
        let regions = (0..regions).map(region).collect::<Result<_>>()?;
        Ok(Self { nodes, packets, regions, length })
    }

    fn stretch(&self, chosen: Option<RangeInclusive<u64>>) -> Result<Stretch> {
        let Some((first, last)) = chosen.map(RangeInclusive::into_inner) else {
            return Ok(Stretch { offset: 0, first_cycle: 0, packets: 0..self.packets });
        };
        let count = self.regions.len() as u64;
        let highest = if last == u64::MAX { first } else { last };
        if highest >= count {
            return Err(Error::new(format!("there is no region {highest}"))
                .remedy(format!("the trace has {count}, counted from 0")));
        }
        let before = |end: u64, of: fn(&Region) -> u64| {
            self.regions[..end.min(count) as usize].iter().map(of).fold(0, u64::saturating_add)
        };
        let packets_before = |region| before(region, |it| it.messages);
        if packets_before(count) != self.packets {
            return Err(damaged("its regions' packets do not add up to its header's".into()));
        }
        Ok(Stretch {
            offset: self.regions[first as usize].offset,
            first_cycle: before(first, |it| it.cycles),
            packets: packets_before(first)..packets_before(last.saturating_add(1)),
        })
    }
}

impl Reader {
    pub fn open(input: Input, endpoints: Endpoints, reading: &Reading) -> Result<Self> {
        let mut bytes = BufReader::new(input.bytes()?);
        let header = Header::read(&mut bytes)?;
        let (nodes, terminals) = (header.nodes, endpoints.terminals);
        if !endpoints.hold(nodes.into()) {
            let message =
                format!("the trace has {nodes} nodes, but the netlist has {terminals} terminals");
            return Err(Error::new(message)
                .remedy(format!("use a netlist with at least {nodes} terminals, or `--fold`")));
        }
        let stretch = header.stretch(reading.regions.clone())?;
        let listed = (!reading.ignore_dependencies).then(Listed::default);
        let mut reader =
            Self { input, bytes, header, endpoints, stretch, position: 0, cycle: 0, listed };
        reader.rewind()?;
        Ok(reader)
    }

    pub fn regions(&self) -> Vec<Region> {
        self.header.regions.clone()
    }

    fn packet(&mut self) -> Result<(Entry, Positions)> {
        let packet: [u8; PACKET_BYTES] = read_array(&mut self.bytes)?;
        let cycle = u64::from_le_bytes(field(&packet, 0));
        let id = u32::from_le_bytes(field(&packet, 8));
        let [kind, source, destination, _units, waiters] = field(&packet, 16);
        let bytes = size_of_kind(kind)?;
        let (node, nodes) = (source.max(destination), self.header.nodes);
        if node >= nodes {
            return Err(damaged(format!("it names node {node}, but the trace has {nodes} nodes")));
        }
        if cycle > LAST_CYCLE {
            return Err(damaged(format!("cycle {cycle} is above the limit of {LAST_CYCLE}")));
        }
        if cycle < self.cycle {
            return Err(Error::new(format!("cycle {cycle} comes after cycle {}", self.cycle))
                .remedy("a netrace's packets must be in order of time; a CSV's rows need not be"));
        }
        let position = self.position - self.stretch.packets.start;
        let after = self.listed.as_mut().map(|listed| listed.take(id)).unwrap_or_default();
        for _ in 0..waiters {
            let waiter = u32::from_le_bytes(read_array(&mut self.bytes)?);
            if let Some(listed) = &mut self.listed {
                listed.add(waiter, position);
            }
        }
        self.position += 1;
        self.cycle = cycle;
        let cycle = cycle - self.stretch.first_cycle;
        let place = |node: u8| self.endpoints.place(node.into());
        let (source, destination) = (place(source)?, place(destination)?);
        Ok((Entry { cycle, position, source, destination, bytes }, after))
    }

    /// Reading on to the end also makes a packed file's checksum count.
    fn expect_end(&mut self) -> Result<()> {
        if self.bytes.fill_buf().map_err(cannot_read)?.is_empty() {
            return Ok(());
        }
        let packets = self.header.packets;
        Err(damaged(format!("the file goes on after the {packets} packets that its header counts")))
    }
}

impl Decoder for Reader {
    fn extent(&self) -> Extent {
        let Range { start, end } = self.stretch.packets;
        Extent { messages: end - start, longest_bytes: DATA_BYTES }
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let (packets, end) = (self.header.packets, self.stretch.packets.end);
        let count = BATCH.min(end - self.position);
        let entries = (0..count).map(|_| self.packet()).collect::<Result<_>>();
        let entries = entries.map_err(|error| {
            let number = self.position + 1;
            error.at(format_args!("{}: packet {number} of {packets}", self.input.path.display()))
        })?;
        if self.position == packets {
            self.expect_end()?;
        }
        let rest_from = (self.position < end).then_some(self.cycle - self.stretch.first_cycle);
        Ok(Batch { entries, rest_from })
    }

    fn rewind(&mut self) -> Result<()> {
        self.bytes = BufReader::with_capacity(1 << 16, self.input.bytes()?);
        (self.position, self.cycle) = (self.stretch.packets.start, self.stretch.first_cycle);
        self.listed.iter_mut().for_each(|listed| listed.0.clear());
        skip(&mut self.bytes, self.header.length.saturating_add(self.stretch.offset))
    }
}

/// The ids that have been listed and have not come yet, each with the packet that listed it.
#[derive(Default)]
struct Listed(BTreeSet<(u32, Position)>);

impl Listed {
    fn add(&mut self, waiter: u32, lister: Position) {
        self.0.insert((waiter, lister));
        // Real traces keep a few hundred open, so these name packets that will never come.
        if self.0.len() > MAX_LISTED {
            let mut listers: Vec<Position> = self.0.iter().map(|&(_, lister)| lister).collect();
            let median = *listers.select_nth_unstable(MAX_LISTED / 2).1;
            self.0.retain(|&(_, lister)| lister >= median);
        }
    }

    fn take(&mut self, id: u32) -> Positions {
        let listers: Positions =
            self.0.range((id, 0)..=(id, Position::MAX)).map(|&(_, lister)| lister).collect();
        for &lister in &listers {
            self.0.remove(&(id, lister));
        }
        listers
    }
}

/// A control packet is a header of 8 bytes, and a data packet adds a cache line of 64.
fn size_of_kind(kind: u8) -> Result<u64> {
    match kind {
        1 | 5 | 13 | 14 | 15 | 25 | 27 | 28 | 29 => Ok(8),
        2 | 3 | 4 | 6 | 16 | 30 => Ok(DATA_BYTES),
        _ => Err(damaged(format!("unknown packet type {kind}"))),
    }
}

fn damaged(message: String) -> Error {
    Error::new(message).remedy("the file is damaged: copy or create it again")
}

fn skip(bytes: &mut impl Read, count: u64) -> Result<()> {
    if io::copy(&mut bytes.take(count), &mut io::sink()).map_err(cannot_read)? < count {
        return Err(cannot_read(io::ErrorKind::UnexpectedEof.into()));
    }
    Ok(())
}

fn read_array<const N: usize>(bytes: &mut impl Read) -> Result<[u8; N]> {
    let mut array = [0; N];
    bytes.read_exact(&mut array).map_err(cannot_read)?;
    Ok(array)
}

fn field<const N: usize>(record: &[u8], offset: usize) -> [u8; N] {
    std::array::from_fn(|index| record[offset + index])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::testing::*;
    use crate::traffic::workload::Workload;

    const FIRST_PACKET: usize = HEADER_BYTES + 3 + REGION_BYTES;

    #[test]
    fn a_packet_has_its_ends_and_the_size_of_its_type() {
        let mut file = netrace(&[(5, vec![]), (6, vec![])]);
        file[FIRST_PACKET + 16] = 2;
        let replay = open(bzip2(&file), true).unwrap();
        assert_eq!(replay.progress(0), (0, 2));
        let messages = play(replay, |_| 1).unwrap();
        let seen: Vec<_> = messages.iter().map(|m| (m.source, m.destination, m.bits / 8)).collect();
        assert_eq!(seen, [(0, 63, 72), (0, 63, 8)]);
        assert_eq!(created(netrace(&[])), []);
    }

    #[test]
    fn a_map_places_the_nodes_that_have_traffic() {
        let (trace, map) = (netrace(&[(5, vec![])]), file("station,terminal\n0,7\n63,2\n"));
        let reading = Reading { station_map: Some(map.path().into()), ..Reading::default() };
        assert_eq!(rows_with(trace, &reading), [[5, 7, 2, 8]]);
    }

    #[test]
    fn regions_replay_from_their_own_start_and_forget_earlier_lists() {
        let mut file = netrace(&[(0, vec![1]), (105, vec![2]), (106, vec![3]), (300, vec![])]);
        let regions: [[u64; 3]; 4] = [[0, 100, 1], [25, 50, 2], [75, 0, 0], [75, 150, 1]];
        let table = regions.as_flattened().iter().flat_map(|number| number.to_le_bytes());
        file.splice(FIRST_PACKET - REGION_BYTES..FIRST_PACKET, table);
        file[60] = 4;
        let of = |regions| Reading { regions: Some(regions), ..Reading::default() };
        let cycles =
            |regions| Vec::from_iter(rows_with(&file, &of(regions)).iter().map(|it| it[0]));
        assert_eq!(cycles(0..=3), [0, 105, 116, 300]);
        assert_eq!(cycles(1..=1), [5, 16]);
        assert_eq!(cycles(2..=2), [0; 0]);
        assert_eq!(cycles(2..=u64::MAX), [150]);
        assert!(refusal_with(&file, &of(1..=4)).contains("there is no region 4"));
        file[48] = 3;
        assert!(refusal_with(&file, &of(0..=0)).contains("do not add up"));
    }

    #[test]
    fn nodes_fold_onto_fewer_terminals() {
        let mut file = netrace(&[(0, vec![])]);
        (file[38], file[FIRST_PACKET + 18]) = (128, 70);
        assert_eq!(rows_with(file, &Reading { fold: true, ..Reading::default() }), [[0, 0, 6, 8]]);
    }

    #[test]
    fn only_later_packets_wait() {
        let file = netrace(&[(0, vec![0, 2, 2, 99]), (1, vec![0, 2]), (1, vec![1])]);
        assert_eq!(created(file), [(0, 0), (1, 1), (12, 2)]);
    }

    #[test]
    fn ids_that_never_come_are_forgotten_oldest_first() {
        let mut listed = Listed::default();
        listed.add(7, 0);
        let last = MAX_LISTED as Position;
        (1..last).for_each(|lister| listed.add(u32::MAX, lister));
        listed.add(7, last);
        assert!(listed.0.len() <= MAX_LISTED / 2 + 1);
        assert_eq!(listed.take(7)[..], [last]);
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_refused() {
        let file = netrace(&[(0, vec![1]), (1, vec![])]);
        for length in MAGIC.len()..file.len() {
            assert!(refusal(&file[..length]).contains("truncated"), "{length}");
        }
        assert!(refusal(&file[..file.len() - PACKET_BYTES]).starts_with("trace: packet 2 of 2:"));
    }

    #[test]
    fn each_bad_field_is_named() {
        for (offset, byte, says) in [
            (7, 0x40, "version 4.0"),
            (38, 65, "65 nodes, but the netlist has 64"),
            (48, 1, "goes on after the 1 packets"),
            (55, 0xff, "truncated"),
            (59, 0xff, "bytes of notes"),
            (63, 0xff, "4278190081 regions"),
            (FIRST_PACKET, 9, "packet 2 of 2: cycle 1 comes after cycle 9"),
            (FIRST_PACKET + 7, 0xff, "above the limit"),
            (FIRST_PACKET + 16, 7, "packet 1 of 2: unknown packet type 7"),
            (FIRST_PACKET + 18, 64, "node 64"),
        ] {
            let mut file = netrace(&[(0, vec![]), (1, vec![])]);
            file[offset] = byte;
            assert_refused(file, says);
        }
    }
}
