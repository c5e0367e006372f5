//! The fat tree of equal switches, or k-ary n-tree.

use super::*;

pub const KIND: Kind = Kind::new("fat-tree", &["ports"], INDIRECT, |keys| {
    let (ports, radix) = keys.power_and_radix()?;
    Ok(Shape::FatTree(FatTree { radix, levels: ports.ilog(radix) }))
});

/// Each switch has `radix` ports down and then, below the top, as many up. Switches are numbered
/// level by level from the leaves. The links up from level `l` change digit `l` of the number that
/// a switch has in its level, to the number of the port.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FatTree {
    pub radix: u32,
    pub levels: u32,
}

impl FatTree {
    pub fn ports(&self) -> u32 {
        self.radix.pow(self.levels)
    }

    /// The switches in each level.
    pub fn width(&self) -> u32 {
        self.ports() / self.radix
    }

    /// A switch's level, and its number in that.
    pub fn place(&self, switch: SwitchId) -> [u32; 2] {
        [switch / self.width(), switch % self.width()]
    }
}

impl Topology for FatTree {
    fn own_terminals(&self) -> Option<u32> {
        Some(self.ports())
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "nearest-common-ancestor"
    }

    fn address(&self, switch: SwitchId) -> Vec<u32> {
        self.place(switch).into()
    }

    fn switch_count(&self) -> u64 {
        product([self.levels, self.width()])
    }

    fn census(&self) -> Vec<Alike> {
        let below = Alike::square((self.levels - 1) * self.width(), 2 * self.radix);
        vec![below, Alike::square(self.width(), self.radix)]
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        let (radix, width) = (self.radix, self.width());
        for terminal in 0..self.ports() {
            builder.terminal(terminal / radix, terminal / radix);
        }
        for switch in 0..(self.levels - 1) * width {
            let weight = radix.pow(switch / width);
            let first_parent = switch + width - switch / weight % radix * weight;
            (0..radix).for_each(|port| builder.join(switch, first_parent + port * weight));
        }
    }
}
