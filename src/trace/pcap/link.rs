//! Finds who sent a frame and whom it is for.

use etherparse::{EtherType, Ethernet2Slice};

use super::packet::{Packet, Purpose};
use super::station::Station;

/// Which of a frame's addresses name its stations.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Stations {
    /// Link (MAC) addresses, or IP addresses where the link shows no destination
    #[value(alias = "mac")]
    Link,
    /// Outer IP addresses, or link addresses where a frame has none
    Ip,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Ends {
    pub source: Station,
    pub destination: Station,
    /// Whether it is for a group.
    pub multicast: bool,
    /// Whether the link header hides if it is for a group, as a cooked one does for what is sent.
    pub hides_group: bool,
    /// Whether the destination is an IP packet's, and not the subject of an ARP message.
    pub carries_ip: bool,
}

impl Ends {
    pub fn has_unknown(self) -> bool {
        self.source == Station::Unknown || self.destination == Station::Unknown && !self.multicast
    }
}

/// A kind of link header.
#[derive(Clone, Copy)]
pub enum Link {
    Ethernet,
    /// What Linux writes for `tcpdump -i any`.
    Cooked,
    CookedV2,
    /// IP after a header of so many bytes that holds no address.
    Ip(usize),
}

impl Link {
    /// By the numbers of tcpdump's list of link types.
    pub fn of(link_type: u16) -> Option<Self> {
        Some(match link_type {
            1 => Self::Ethernet,
            113 => Self::Cooked,
            276 => Self::CookedV2,
            12 | 14 | 101 | 228 | 229 => Self::Ip(0),
            // The BSD loopbacks.
            0 | 108 => Self::Ip(4),
            _ => return None,
        })
    }

    pub fn ends(self, frame: &[u8], stations: Stations) -> Ends {
        let Some((on_link, ether_type, payload)) = self.split(frame) else {
            return Ends::default();
        };
        if stations == Stations::Link && on_link.destination != Station::Unknown {
            return on_link;
        }
        let Some(Packet { addresses, purpose }) = Packet::find(ether_type, payload) else {
            return on_link;
        };
        let [source, destination] = addresses.map(Station::Ip);
        let is_broadcast = on_link.hides_group && purpose == Purpose::ArpRequest;
        let multicast = on_link.multicast || destination.is_group() || is_broadcast;
        Ends { source, destination, multicast, carries_ip: purpose == Purpose::Ip, ..on_link }
    }

    /// What the header says of the ends, and the type and the bytes of what follows it.
    fn split(self, frame: &[u8]) -> Option<(Ends, Option<EtherType>, &[u8])> {
        match self {
            Self::Ethernet => {
                let frame = Ethernet2Slice::from_slice_without_fcs(frame).ok()?;
                let [source, destination] =
                    [frame.source(), frame.destination()].map(Station::Link);
                let multicast = destination.is_group();
                let ends = Ends { source, destination, multicast, ..Ends::default() };
                Some((ends, Some(frame.ether_type()), frame.payload_slice()))
            }
            Self::Cooked => {
                let (header, payload) = frame.split_first_chunk::<16>()?;
                let [_, kind, _, _, _, length, sender @ .., high, low] = *header;
                Some(cooked(kind, &sender, length, [high, low], payload))
            }
            Self::CookedV2 => {
                let (header, payload) = frame.split_first_chunk::<20>()?;
                let [high, low, _, _, _, _, _, _, _, _, kind, length, sender @ ..] = *header;
                Some(cooked(kind, &sender, length, [high, low], payload))
            }
            Self::Ip(header) => Some((Ends::default(), None, frame.get(header..)?)),
        }
    }
}

fn cooked<'a>(
    kind: u8,
    sender: &[u8; 8],
    length: u8,
    protocol: [u8; 2],
    payload: &'a [u8],
) -> (Ends, Option<EtherType>, &'a [u8]) {
    const BROADCAST: u8 = 1;
    const MULTICAST: u8 = 2;
    const OUTGOING: u8 = 4;
    let source = sender.get(..length.into()).map_or(Station::Unknown, Station::link);
    let multicast = matches!(kind, BROADCAST | MULTICAST);
    let ends = Ends { source, multicast, hides_group: kind == OUTGOING, ..Ends::default() };
    (ends, Some(u16::from_be_bytes(protocol).into()), payload)
}
