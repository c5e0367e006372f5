//! A reading as the bits of its signal.

use vcd::Value::{self as Bit, V0, V1, X, Z};

use crate::base::bits_for;
use crate::base::flit::{Flit, FlitFormat};
use crate::wave::reading::{Reading, Sighting};
use crate::wave::survey::Probe;

/// Lowest first, and without the highest where VCD's rule of extension restores them.
/// A bit is `x` where the model does not keep its value.
pub fn bits(reading: &Reading, probe: &Probe, format: FlitFormat) -> Vec<Bit> {
    let width = probe.width as u32;
    let mut bits = match reading {
        Reading::Idle => vec![Z],
        Reading::Number(number) => pack(&[(*number, width)]),
        Reading::Bits(bits) => bits.iter().map(|bit| Bit::from(*bit)).collect(),
        Reading::Credit(channel) => pack(&[(1, 1), ((*channel).into(), width - 1)]),
        Reading::Target(port, channel) => match probe.cell.vcs.map(bits_for) {
            Some(low) => pack(&[(1, 1), ((*channel).into(), low), ((*port).into(), u16::BITS)]),
            None => vec![V1, X],
        },
        Reading::Flit(sighting) => flit(sighting, width, format),
        Reading::Queue(..) => unreachable!("a dump reads a queue slot by slot"),
    };
    bits.truncate(width as usize);
    while bits.ends_with(&[V0, V0]) || bits.ends_with(&[V1, V0]) {
        bits.pop();
    }
    bits
}

fn flit(sighting: &Sighting, width: u32, format: FlitFormat) -> Vec<Bit> {
    let &Sighting { flit, channel, message, header, .. } = sighting;
    // A narrower register only steers the flit.
    let Some(beside) = width.checked_sub(format.stored()) else { return vec![V1, X] };
    // The model carries no data, so the payload tells flits apart.
    let payload = message * u64::from(Flit::SEQUENCE_PERIOD) + u64::from(flit.sequence());
    let marks = [
        (1, beside.min(1)),
        (channel.unwrap_or(0).into(), beside.saturating_sub(1)),
        (flit.is_head().into(), 1),
        (flit.is_tail().into(), 1),
    ];
    let payload = [(payload, format.payload.min(u64::BITS))];
    pack(&[&marks[..], &format.fields(&header), &payload].concat())
}

/// Values with their widths, the first lowest.
fn pack(fields: &[(u64, u32)]) -> Vec<Bit> {
    let field = |&(value, width): &(u64, u32)| {
        (0..width).map(move |bit| Bit::from(value.unbounded_shr(bit) & 1 == 1))
    };
    fields.iter().flat_map(field).collect()
}
