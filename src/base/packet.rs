//! The record that all flits of a packet share.

use std::ops::{Index, IndexMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::flit::{Flit, PacketId};
use super::prefetch::prefetch;
use super::{Cycle, TerminalId};

/// The fields that wires carry beside the payload. Nothing else may steer a switch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Header {
    /// The terminal that it is for.
    pub destination: TerminalId,
    /// The terminal that sent it.
    pub source: TerminalId,
    /// What the source drew for the routing: a terminal to pass on the way, a coin, or a turn among parallel links.
    pub via: u32,
    /// The packet's flits.
    pub length: u32,
    /// The low bits of the cycle in which the head entered the network, or the message was created.
    pub stamp: u32,
    /// Its message class.
    pub class: u8,
    pub(crate) verb: Verb,
    /// The word of memory that an operation names.
    pub(crate) address: u16,
    /// The number in the head's payload, for switches that compute.
    pub value: u64,
}

/// What a packet asks of the switches that do more than switch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Verb {
    #[default]
    Deliver,
    /// To be copied for the terminals that its header lists.
    Multicast,
    /// To have its value added to a word of memory, and fetch what that held.
    Request,
    Reply,
    /// To have its value added to those of all other terminals.
    Contribute,
}

impl Verb {
    pub const BITS: u32 = 3;
}

impl Header {
    /// That of a request's reply.
    pub(crate) fn reply(self, value: u64) -> Self {
        Self {
            destination: self.source,
            source: self.destination,
            verb: Verb::Reply,
            value,
            ..self
        }
    }

    /// Cycles since the stamp.
    pub fn age(&self, now: Cycle) -> u32 {
        (now as u32).wrapping_sub(self.stamp)
    }
}

/// A header, and what the terminals know besides.
#[derive(Debug, Clone, Copy, Default)]
pub struct Packet {
    pub header: Header,
    /// Names the message that it is part of.
    pub message_record: u32,
    /// The terminal that it is for, wherever recovery sends it first.
    pub goal: TerminalId,
    /// The low bits of the place of its first flit in that message.
    pub offset: u32,
    /// Whether it holds the end of that message.
    pub is_last: bool,
}

/// What is measured along a packet's way.
#[derive(Debug, Clone, Copy, Default)]
pub struct PathLength {
    pub hops: u32,
    /// The cycles that the path so far takes when nothing is in the way.
    pub propagation: Cycle,
}

impl PathLength {
    /// It is kept in one word, the hops above these bits.
    const CYCLE_BITS: u32 = 40;

    #[inline(always)]
    fn word(self) -> u64 {
        u64::from(self.hops) << Self::CYCLE_BITS | self.propagation
    }
}

/// The packets in the network. A name is reused as soon as its packet has left.
#[derive(Debug, Default)]
pub struct Packets {
    records: Vec<Record>,
    unused: Vec<PacketId>,
    /// By packet, as far as any has needed one.
    lists: Vec<Vec<u32>>,
}

/// One line of the host's cache.
#[derive(Debug)]
#[repr(align(64))]
struct Record {
    packet: Packet,
    /// Only the switch that has a packet's head adds to its path length, so threads never meet on one.
    path_length: AtomicU64,
}

impl Packets {
    #[inline(always)]
    pub fn insert(&mut self, packet: Packet) -> PacketId {
        let record = Record { packet, path_length: AtomicU64::default() };
        if let Some(id) = self.unused.pop() {
            self.records[id as usize] = record;
            return id;
        }
        self.records.push(record);
        self.records.len() as PacketId - 1
    }

    #[inline]
    pub fn remove_all(&mut self, ids: &mut Vec<PacketId>) {
        self.unused.append(ids);
    }

    #[inline]
    pub fn get(&self, id: PacketId) -> &Packet {
        &self.records[id as usize].packet
    }

    #[inline]
    pub fn path_length(&self, id: PacketId) -> PathLength {
        let word = self.records[id as usize].path_length.load(Relaxed);
        PathLength {
            hops: (word >> PathLength::CYCLE_BITS) as u32,
            propagation: word % (1 << PathLength::CYCLE_BITS),
        }
    }

    #[inline]
    pub fn set_path_length(&mut self, id: PacketId, path_length: PathLength) {
        *self.records[id as usize].path_length.get_mut() = path_length.word();
    }

    #[inline(always)]
    pub fn extend_path_length(&self, id: PacketId, step: PathLength) {
        let path_length = &self.records[id as usize].path_length;
        path_length.store(path_length.load(Relaxed).wrapping_add(step.word()), Relaxed);
    }

    /// Lengthens a packet's path by some cycles, and by no hop.
    #[inline(always)]
    pub fn add_propagation(&self, id: PacketId, propagation: Cycle) {
        self.extend_path_length(id, PathLength { hops: 0, propagation });
    }

    pub fn get_mut(&mut self, id: PacketId) -> &mut Packet {
        &mut self.records[id as usize].packet
    }

    /// The terminals for which a multicast stands, or the packets that a contribution has absorbed.
    /// Whoever ends the packet leaves it empty.
    pub fn list(&mut self, id: PacketId) -> &mut Vec<u32> {
        self.lists.resize_with(self.records.len(), Vec::new);
        &mut self.lists[id as usize]
    }

    #[inline(always)]
    pub fn prefetch(&self, flits: impl Iterator<Item = Flit>) {
        prefetch(&self.records, flits.map(Flit::packet), |it| it.packet.header.length.into());
    }

    /// Every packet's name is below this.
    pub fn names(&self) -> usize {
        self.records.len()
    }

    pub fn len(&self) -> usize {
        self.records.len() - self.unused.len()
    }
}

impl Index<Flit> for Packets {
    type Output = Packet;

    #[inline]
    fn index(&self, flit: Flit) -> &Packet {
        &self.records[flit.packet() as usize].packet
    }
}

impl IndexMut<Flit> for Packets {
    #[inline]
    fn index_mut(&mut self, flit: Flit) -> &mut Packet {
        &mut self.records[flit.packet() as usize].packet
    }
}
