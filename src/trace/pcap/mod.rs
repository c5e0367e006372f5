//! Packet captures, pcap and pcapng. One frame is one message, of its length on the wire.
//!
//! `frames` reads the file, `link` finds each frame's two `station`s, in its header or in its
//! `packet`, and `placement` gives those their terminals.

mod broadcast;
mod frames;
mod link;
mod packet;
mod placement;
mod station;
#[cfg(test)]
mod tests;

pub use frames::is_magic;
pub use link::Stations;
pub use placement::{Placed, address};

use super::Facts;
use super::feed::{Decoder, Entry};
use super::input::Input;
use super::reading::{Endpoints, Reading};
use super::sorter::Sorter;
use super::time::Factor;
use crate::base::MAX_MESSAGE_BYTES;
use crate::base::error::{Error, Result};
use broadcast::Broadcasts;
use link::Link;
use placement::Placement;
use station::Station;

pub fn open(
    input: &Input,
    endpoints: Endpoints,
    clock_ghz: Factor,
    reading: &Reading,
    facts: &mut Facts,
) -> Result<Box<dyn Decoder>> {
    let mut placement = Placement::new(endpoints);
    let by_default = if placement.maps_only_ip() { Stations::Ip } else { Stations::Link };
    let stations = reading.stations.unwrap_or(by_default);
    let (mut sorter, mut broadcasts) = (Sorter::default(), Broadcasts::new(input));
    let (mut earliest, mut time) = (u64::MAX, 0);
    let (mut unaddressed, mut understood, mut foreign) = (0u64, false, None);
    frames::read(input, |frame| {
        if u64::from(frame.wire_bytes) > MAX_MESSAGE_BYTES {
            return Err(frames::damaged(format!("it claims {} bytes", frame.wire_bytes)));
        }
        // A frame without a time follows the one before it at once.
        time = frame.nanoseconds.unwrap_or(time);
        earliest = frame.nanoseconds.map_or(earliest, |time| time.min(earliest));
        let link = Link::of(frame.link_type);
        understood |= link.is_some();
        foreign = foreign.or(link.is_none().then_some(frame.link_type));
        let mut ends = link.map(|link| link.ends(frame.data, stations)).unwrap_or_default();
        ends.multicast |= broadcasts.is_hidden_in(ends)?;
        unaddressed += u64::from(ends.has_unknown());
        sorter.add(time, placement.terminals(ends)?, frame.wire_bytes.into())
    })?;
    if let Some(link_type) = foreign.filter(|_| !understood) {
        return Err(Error::new(format!("the addresses of link type {link_type} cannot be read"))
            .remedy("capture Ethernet, Linux cooked frames, a loopback or raw IP"));
    }
    if unaddressed > 0 {
        facts.warnings.push(format!(
            "in {unaddressed} of the frames an address cannot be read: the station `{}` stands in",
            Station::Unknown
        ));
    }
    facts.stations = placement.finish()?;
    sorter.finish(move |entry| {
        Ok(Entry { cycle: clock_ghz.times(entry.cycle.saturating_sub(earliest))?, ..entry })
    })
}
