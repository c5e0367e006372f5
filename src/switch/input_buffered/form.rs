//! Picks the form of an input-buffered switch that is quickest to simulate. All forms behave alike.

use super::{InputBuffered, allocator_sizes};
use crate::base::capacity::{Any, UpTo};
use crate::component::allocator::{Allocator, Compact};
use crate::switch::design::{Core, SwitchDesign};
use crate::switch::output_channels::OutputChannels;
use crate::switch::site::Site;
use crate::switch::{Switch, has_stages};

/// The entries that its arrays need, if its allocators can be compact. The host predicts best if
/// neighbours share a form, so a switch takes the room for `widest` ports, unless that is much.
fn compact_size(design: &SwitchDesign, site: &Site, widest: usize) -> Option<usize> {
    let (switch_size, channel_size) = allocator_sizes(design, site);
    let lanes = |ports: usize| ports * usize::from(design.channels()).next_power_of_two();
    // A head that gets its channel in no time bids after the other lanes of its input have.
    let is_chained = design.channels() > 1 && design.vc_allocator.is_some_and(|it| it.cycles == 0);
    let is_compact = !is_chained
        && design.switch_allocator.can_be_compact(switch_size)
        && design.vc_allocator.is_none_or(|it| it.can_be_compact(channel_size));
    let needed = lanes(site.inputs.len()).max(lanes(site.outputs.len()));
    is_compact.then_some(needed.max(lanes(widest).min(32)))
}

/// That and the bits of its channels, if it is [`Plain`](crate::base::capacity::Plain).
pub fn plain_size(design: &SwitchDesign, site: &Site, widest: usize) -> Option<(usize, u8)> {
    let is_plain = matches!(design.core(), Core::InputBuffered)
        && !has_stages(design, site)
        && design.channels().is_power_of_two()
        && site.inputs.iter().chain(&site.outputs).all(|plan| plan.credits <= u8::MAX.into())
        && design.route_cycles == 0
        && design.vc_allocator.is_none_or(|it| it.cycles == 1)
        && !OutputChannels::<Any>::need_rules(&design.crossbar_outputs(site));
    let size = compact_size(design, site, widest).filter(|_| is_plain)?;
    Some((size, design.channels().ilog2() as u8))
}

/// One that stands in a box of its own.
pub fn build(design: &SwitchDesign, site: &Site, widest: usize, seed: u32) -> Switch {
    match compact_size(design, site, widest) {
        Some(..=16) => Box::new(InputBuffered::<Compact<UpTo<16>>>::new(design, site, seed)),
        Some(..=32) => Box::new(InputBuffered::<Compact<UpTo<32>>>::new(design, site, seed)),
        Some(..=64) => Box::new(InputBuffered::<Compact<UpTo<64>>>::new(design, site, seed)),
        _ => Box::new(InputBuffered::<Allocator>::new(design, site, seed)),
    }
}
