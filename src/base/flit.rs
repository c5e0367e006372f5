//! The flit as the simulation moves it, and as wires carry it.

use super::bits_for;
use super::packet::Header;

/// Names a packet while it is in the network.
pub type PacketId = u32;

/// One word that stands for a flit. Its header fields are in its packet's record, so that a
/// buffer slot takes four bytes whatever the link's width.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Flit(u32);

impl Flit {
    const HEAD: u32 = 1;
    const TAIL: u32 = 2;
    const SEQUENCE_SHIFT: u32 = 2;
    const PACKET_SHIFT: u32 = 5;

    /// A flit knows its place in its packet modulo this.
    pub(crate) const SEQUENCE_PERIOD: u32 = 1 << (Self::PACKET_SHIFT - Self::SEQUENCE_SHIFT);
    /// How many packets can be named at once.
    pub(crate) const PACKETS: usize = 1 << (u32::BITS - Self::PACKET_SHIFT);

    /// Flit number `index` of a packet of `length` flits.
    #[inline]
    pub fn new(packet: PacketId, index: u32, length: u32) -> Self {
        let head = u32::from(index == 0) * Self::HEAD;
        let tail = u32::from(index + 1 == length) * Self::TAIL;
        let sequence = (index % Self::SEQUENCE_PERIOD) << Self::SEQUENCE_SHIFT;
        Self(packet << Self::PACKET_SHIFT | sequence | tail | head)
    }

    /// Names its packet while that is in the network.
    #[inline]
    pub fn packet(self) -> PacketId {
        self.0 >> Self::PACKET_SHIFT
    }

    #[inline]
    pub(crate) fn sequence(self) -> u32 {
        (self.0 >> Self::SEQUENCE_SHIFT) % Self::SEQUENCE_PERIOD
    }

    /// Whether it is the first of its packet.
    #[inline]
    pub fn is_head(self) -> bool {
        self.0 & Self::HEAD != 0
    }

    /// Whether it is the last of its packet.
    #[inline]
    pub fn is_tail(self) -> bool {
        self.0 & Self::TAIL != 0
    }
}

/// The width of each field of a flit, the same throughout one network. A field that no switch
/// reads has no wires.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct FlitFormat {
    /// The data.
    pub payload: u32,
    /// The terminal that it is for.
    pub destination: u32,
    /// The time stamp from which ages are found.
    pub stamp: u32,
    /// The packet's flits, less one, or as many as the field can hold.
    pub length: u32,
    /// The message class.
    pub class: u32,
    /// The terminal that sent it.
    pub source: u32,
    /// What the source drew for the routing.
    pub via: u32,
    /// Under lookahead routing, its way on from the next switch.
    pub route: u32,
    /// What only a copier, combiner or reducer reads: a verb, and a bit for each receiver.
    pub extension: u32,
}

impl FlitFormat {
    /// The bits that ride beside the payload: head and tail marks, and the routing fields.
    pub fn header(self) -> u32 {
        2 + self.destination
            + self.stamp
            + self.length
            + self.class
            + self.source
            + self.via
            + self.route
            + self.extension
    }

    /// The value and width of each routing field, lowest first.
    pub(crate) fn fields(self, header: &Header) -> [(u64, u32); 6] {
        let field = |value: u32, width: u32| (u64::from(value) % (1 << width), width);
        [
            field(header.destination, self.destination),
            field(header.via, self.via),
            field(header.stamp, self.stamp),
            (u64::from(header.length - 1).min((1 << self.length) - 1), self.length),
            field(header.class.into(), self.class),
            field(header.source, self.source),
        ]
    }

    /// The bits of one buffer slot.
    pub fn stored(self) -> u32 {
        self.payload + self.header()
    }

    /// The forward wires of a link: the flit, a valid bit and the channel's number.
    pub fn on_link(self, channels: u8) -> u32 {
        self.stored() + Self::credit(channels)
    }

    /// A credit, like the marks of a flit on a link, is a valid bit and a channel's number.
    pub fn credit(channels: u8) -> u32 {
        1 + bits_for(channels.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flit_knows_its_packet_and_place() {
        let last_packet = Flit::PACKETS as PacketId - 1;
        let marks = |index, length| {
            let flit = Flit::new(last_packet, index, length);
            assert_eq!(flit.packet(), last_packet);
            (flit.is_head(), flit.sequence(), flit.is_tail())
        };
        assert_eq!(marks(0, 1), (true, 0, true));
        assert_eq!(marks(8, 12), (false, 0, false));
        assert_eq!(marks(11, 12), (false, 3, true));
    }
}
