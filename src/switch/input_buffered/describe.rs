//! The description of the input-buffered switch.

use super::{InputBuffered, allocator_sizes};
use crate::component::allocator::Allocate;
use crate::component::describe::Reader;
use crate::switch::Wires;
use crate::switch::view::View;

impl<A: Allocate> InputBuffered<A> {
    /// `selector` adds to each lane, and `filter` adds whatever stands before the channel allocator, or else the switch's.
    pub(super) fn describe_with(
        &self,
        reader: &mut dyn Reader,
        view: &View,
        wires: &Wires,
        selector: impl Fn(&mut dyn Reader, usize),
        filter: impl Fn(&mut dyn Reader, bool),
    ) {
        let View { design, site, lookup, .. } = *view;
        let (switch_size, channel_size) = allocator_sizes(design, site);
        self.inputs.describe(reader, view, selector);
        if let Some(allocator) = &self.vc_allocator {
            filter(reader, true);
            // With speculation it works beside the switch allocator, and adds no edge of its own.
            let cycles = (!design.ranking.speculative).then_some(self.vc_allocator_cycles);
            allocator.describe(
                reader,
                "vc_allocator",
                (channel_size, cycles, true),
                &wires.channels,
            );
        }
        filter(reader, false);
        let shape = (switch_size, design.switch_allocator.cycles, false);
        self.switch_allocator.describe(reader, "switch_allocator", shape, &wires.crossbar);
        self.inputs.describe_read_ports(reader, view);
        view.describe_crossbar(reader, switch_size.inputs);
        let plans = design.crossbar_outputs(site);
        view.describe_outputs(reader, |reader, output| {
            self.outputs.describe(reader, output, &plans[usize::from(output)], lookup.now);
        });
    }
}
