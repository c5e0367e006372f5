//! Folded Clos networks: the fat tree of equal switches, and the leaf-spine network.

use super::*;
use crate::config::values::NumberOrList;
use crate::topology::limits::MAX_TERMINALS;

pub const KIND: Kind = Kind::new("fat-tree", &["ports"], &["radix", "levels"], |keys| {
    let (ports, radix) = keys.ports_and_radix()?;
    // The top switches may turn the ports that others have upwards down as well.
    let tops = (0..=ports.ilog(radix)).map(|lower| (lower + 1, radix.pow(lower)));
    let mut fits = tops
        .filter(|&(_, below)| {
            ports.is_multiple_of(below) && (2..=2 * radix).contains(&(ports / below))
        })
        .filter(|&(levels, _)| keys.levels.is_none_or(|it| it.0 == levels));
    let Some((levels, below)) = fits.clone().find(|it| ports / it.1 == radix).or(fits.next())
    else {
        let levels = keys.levels.map_or(ports.ilog(radix).max(1), |it| it.0);
        let below = product(std::iter::repeat_n(radix, levels as usize - 1));
        let [plain, full] = [radix, 2 * radix].map(|top| below.saturating_mul(top.into()));
        demand(plain <= MAX_TERMINALS, "levels", levels, "give fewer, or a smaller `radix`")?;
        return Err(ConfigError::new("ports", format!("cannot be {ports}"))
            .remedy(format!("{levels} levels with a `radix` of {radix} take {plain} or {full}")));
    };
    let lower = std::iter::repeat_n([radix; 2], levels as usize - 1);
    Ok(Shape::FatTree(FatTree::new(lower.chain([[ports / below, 0]]))))
});

pub const LEAF_SPINE: Kind = Kind::new("leaf-spine", &["leaves", "spines"], DIRECT, |keys| {
    let leaves = required(&keys.leaves, "leaves", "8")?.0;
    let spines = required(&keys.spines, "spines", "4")?.0;
    // A list is refused as it is wherever there is no grid.
    let each = if let Some(NumberOrList::Number(each)) = keys.concentration { each.0 } else { 1 };
    Ok(Shape::FatTree(FatTree::new([[each, spines], [leaves, 0]])))
});

/// Switches are numbered level by level from the leaves. Within a level they go subtree by subtree,
/// and the switches of one subtree by the ports up that lead to them, the first the fastest.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FatTree {
    pub levels: Vec<Level>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Level {
    /// Each switch's ports, in their order.
    pub down: u32,
    pub up: u32,
    /// The terminals beneath each port down.
    pub below: u32,
    /// The switches that are above the same terminals.
    pub peers: u32,
    pub first: SwitchId,
    switches: u32,
}

impl FatTree {
    /// From each level's ports down and up.
    pub fn new(ports: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let ports: Vec<_> = ports.into_iter().collect();
        let terminals: u32 = ports.iter().map(|it| it[0]).product();
        let (mut below, mut peers, mut first) = (1, 1, 0);
        let level = |[down, up]: [u32; 2]| {
            let switches = terminals / (below * down) * peers;
            let level = Level { down, up, below, peers, first, switches };
            (below, peers, first) = (below * down, peers * up, first + switches);
            level
        };
        Self { levels: ports.into_iter().map(level).collect() }
    }

    pub fn top(&self) -> Level {
        self.levels[self.levels.len() - 1]
    }

    /// A switch's level, and its number in that.
    #[inline]
    pub fn place(&self, switch: SwitchId) -> [u32; 2] {
        let level = self.levels[1..].iter().take_while(|it| it.first <= switch).count();
        [level as u32, switch - self.levels[level].first]
    }
}

impl Topology for FatTree {
    fn own_terminals(&self) -> Option<u32> {
        Some(self.top().below * self.top().down)
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "nearest-common-ancestor"
    }

    fn address(&self, switch: SwitchId) -> Vec<u32> {
        self.place(switch).into()
    }

    fn switch_count(&self) -> u64 {
        (self.top().first + self.top().switches).into()
    }

    fn census(&self) -> Vec<Alike> {
        self.levels.iter().map(|it| Alike::square(it.switches, it.down + it.up)).collect()
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        let leaves = self.levels[0];
        for leaf in (0..leaves.switches * leaves.down).map(|terminal| terminal / leaves.down) {
            builder.terminal(leaf, leaf);
        }
        for (level, above) in self.levels.iter().zip(&self.levels[1..]) {
            for number in 0..level.switches {
                let subtree = number / level.peers / above.down;
                let first_parent = above.first + subtree * above.peers + number % level.peers;
                for port in 0..level.up {
                    builder.join(level.first + number, first_parent + port * level.peers);
                }
            }
        }
    }
}
