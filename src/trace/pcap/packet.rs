//! Finds the outer IP or ARP packet of a frame, behind VLAN tags, SNAP, MPLS and PPPoE.

use std::net::IpAddr;

use etherparse::{ArpOperation, EtherType, LaxNetSlice, LaxSlicedPacket};

const MPLS: EtherType = EtherType(0x8847);
const MPLS_MULTICAST: EtherType = EtherType(0x8848);
const PPPOE_SESSION: EtherType = EtherType(0x8864);
const PPPOE_HEADER_BYTES: usize = 6;
/// In place of a type, an IEEE 802.3 frame has its length, which is at most this.
const MAX_LENGTH: u16 = 1500;

pub struct Packet {
    /// The source and the destination.
    pub addresses: [IpAddr; 2],
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Ip,
    ArpRequest,
    OtherArp,
}

/// Some bytes and their type. Without a type they are IP, whose version tells which.
type Payload<'a> = (Option<EtherType>, &'a [u8]);

impl Packet {
    pub fn find(mut ether_type: Option<EtherType>, mut bytes: &[u8]) -> Option<Self> {
        // Each round takes a header off, so this ends.
        while let Some(outer) = ether_type {
            let sliced = LaxSlicedPacket::from_ether_type(outer, bytes);
            if let Some(packet) = sliced.net {
                return Self::of(packet);
            }
            let untagged = sliced.ether_payload()?;
            (ether_type, bytes) = inside(untagged.ether_type, untagged.payload)?;
        }
        Self::of(LaxSlicedPacket::from_ip(bytes).ok()?.net?)
    }

    fn of(packet: LaxNetSlice) -> Option<Self> {
        let (addresses, purpose) = match packet {
            LaxNetSlice::Ipv4(it) => {
                ([it.header().source(), it.header().destination()].map(IpAddr::from), Purpose::Ip)
            }
            LaxNetSlice::Ipv6(it) => {
                ([it.header().source(), it.header().destination()].map(IpAddr::from), Purpose::Ip)
            }
            LaxNetSlice::Arp(it) => {
                let ip = |address| <[u8; 4]>::try_from(address).ok().map(IpAddr::from);
                let asks = it.operation() == ArpOperation::REQUEST;
                let purpose = if asks { Purpose::ArpRequest } else { Purpose::OtherArp };
                ([ip(it.sender_protocol_addr())?, ip(it.target_protocol_addr())?], purpose)
            }
        };
        Some(Self { addresses, purpose })
    }
}

/// What follows a header that `etherparse` does not know.
fn inside(ether_type: EtherType, bytes: &[u8]) -> Option<Payload<'_>> {
    match (ether_type, bytes) {
        (MPLS | MPLS_MULTICAST, _) => {
            let is_bottom_of_stack = |entry: &[u8]| entry[2] & 1 == 1;
            let last = bytes.chunks_exact(4).position(is_bottom_of_stack)?;
            Some((None, &bytes[4 * (last + 1)..]))
        }
        // PPP may leave out the first byte of a protocol number if that is 0.
        (PPPOE_SESSION, _) => match bytes.get(PPPOE_HEADER_BYTES..)? {
            [0, 0x21 | 0x57, ip @ ..] | [0x21 | 0x57, ip @ ..] => Some((None, ip)),
            [2, 0x81 | 0x83, labels @ ..] => Some((Some(MPLS), labels)),
            _ => None,
        },
        (EtherType(..=MAX_LENGTH), [0xaa, 0xaa, 3, 0, 0, 0, high, low, rest @ ..]) => {
            Some((Some(u16::from_be_bytes([*high, *low]).into()), rest))
        }
        _ => None,
    }
}
