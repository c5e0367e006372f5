//! Tells a subnet's broadcast address from a host's, for frames whose link header does not.
//!
//! Linux marks a cooked frame as outgoing or as a broadcast, but never as both, and a capture holds
//! no subnet mask. So the rest of the capture is the evidence.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv4Addr};

use super::frames;
use super::link::{Ends, Link, Stations};
use super::station::Station;
use crate::base::error::Result;
use crate::trace::input::Input;

/// A subnet with a broadcast address has at least so many host bits, all ones in that address.
const FEWEST_HOST_BITS: u32 = 2;
/// With fewer, an address that ends in ones is more often a host's.
const USUAL_HOST_BITS: u32 = 8;

pub struct Broadcasts<'a> {
    input: &'a Input,
    /// Gathered when first needed, since that takes a pass over the file.
    evidence: Option<Evidence>,
}

/// Of the addresses that could be a subnet's broadcast address.
#[derive(Default)]
struct Evidence {
    senders: HashSet<Ipv4Addr>,
    /// For each destination whose link header told, whether that was a group.
    reached: HashSet<(Ipv4Addr, bool)>,
}

impl<'a> Broadcasts<'a> {
    pub fn new(input: &'a Input) -> Self {
        Self { input, evidence: None }
    }

    /// Whether a frame is a broadcast, though its link header does not say so.
    pub fn is_hidden_in(&mut self, ends: Ends) -> Result<bool> {
        let may_be = ends.hides_group && ends.carries_ip && !ends.multicast;
        let Station::Ip(IpAddr::V4(source)) = ends.source else { return Ok(false) };
        let Some(address) = candidate(ends.destination).filter(|_| may_be) else {
            return Ok(false);
        };
        let evidence = match &mut self.evidence {
            Some(evidence) => evidence,
            none => none.insert(Evidence::gather(self.input)?),
        };
        let host_bits = address.to_bits().trailing_ones();
        let shares_subnet = u64::from(source.to_bits() ^ address.to_bits()) >> host_bits == 0;
        let is_host =
            evidence.senders.contains(&address) || evidence.reached.contains(&(address, false));
        Ok(!is_host
            && (evidence.reached.contains(&(address, true))
                || shares_subnet && host_bits >= USUAL_HOST_BITS))
    }
}

impl Evidence {
    fn gather(input: &Input) -> Result<Self> {
        let mut evidence = Self::default();
        frames::read(input, |frame| {
            let link = Link::of(frame.link_type).filter(|link| !matches!(link, Link::Ip(_)));
            let ends = link.map(|link| link.ends(frame.data, Stations::Ip)).unwrap_or_default();
            evidence.senders.extend(candidate(ends.source));
            let told = candidate(ends.destination).filter(|_| ends.carries_ip && !ends.hides_group);
            evidence.reached.extend(told.map(|address| (address, ends.multicast)));
            Ok(())
        })?;
        Ok(evidence)
    }
}

fn candidate(station: Station) -> Option<Ipv4Addr> {
    let Station::Ip(IpAddr::V4(address)) = station else { return None };
    (address.to_bits().trailing_ones() >= FEWEST_HOST_BITS).then_some(address)
}
