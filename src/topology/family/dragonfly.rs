//! The dragonfly: fully joined groups, fully joined to each other.

use super::*;

const OPTIONS: Keys = &["groups", "concentration", "local_cycles", "global_cycles"];

pub const KIND: Kind = Kind::new("dragonfly", &["group_size", "global_links"], OPTIONS, |keys| {
    let group_size = required(&keys.group_size, "group_size", "4")?.0;
    let global_links = required(&keys.global_links, "global_links", "2")?.0;
    let most = group_size * global_links + 1;
    let groups = keys.groups.map_or(most, |groups| groups.0);
    let remedy = format!("give at most {most}, so that each group has a link to every other");
    demand(groups <= most, "groups", groups, remedy)?;
    Ok(Shape::Dragonfly(Dragonfly { groups, group_size, global_links }))
});

/// A group's global links are numbered switch by switch, and lead to the other groups in turn. If
/// there are enough to go round more than once, each two groups share several.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Dragonfly {
    pub groups: u32,
    pub group_size: u32,
    /// The most on one switch.
    pub global_links: u32,
}

impl Dragonfly {
    /// A switch's group, and its number in that.
    pub fn place(&self, switch: SwitchId) -> [u32; 2] {
        [switch / self.group_size, switch % self.group_size]
    }

    /// The links between any two groups.
    pub fn parallel_links(&self) -> u32 {
        self.group_size * self.global_links / (self.groups - 1)
    }

    /// The number, in group `from`, of one of the parallel links to group `to`.
    pub fn global_link(&self, from: u32, to: u32, copy: u32) -> u32 {
        copy * (self.groups - 1) + to - u32::from(to > from)
    }
}

impl Topology for Dragonfly {
    fn switch_count(&self) -> u64 {
        product([self.groups, self.group_size])
    }

    fn default_routing(&self, _: u8) -> &'static str {
        "dragonfly-minimal"
    }

    fn address(&self, switch: SwitchId) -> Vec<u32> {
        self.place(switch).into()
    }

    fn timing(&self, keys: &NetworkSpec) -> Checked<Option<Timing>> {
        let [local, global] = [keys.local_cycles, keys.global_cycles].map(|it| it.map(|it| it.0));
        let size = self.group_size;
        Ok(Some(Box::new(move |from, to| if from / size == to / size { local } else { global })))
    }

    fn census(&self) -> Vec<Alike> {
        let used = self.parallel_links() * (self.groups - 1);
        let global =
            |switch| used.saturating_sub(switch * self.global_links).min(self.global_links);
        let links = (0..self.group_size).map(|switch| self.group_size - 1 + global(switch));
        links.map(|links| Alike::square(self.groups, links)).collect()
    }

    /// A switch's local ports come in the order of the switches they lead to, then its global ones.
    fn wire(&self, builder: &mut GraphBuilder) {
        for switch in 0..self.groups * self.group_size {
            for steps in 1..self.group_size - switch % self.group_size {
                builder.join(switch, switch + steps);
            }
        }
        let end = |from, to, copy| {
            from * self.group_size + self.global_link(from, to, copy) / self.global_links
        };
        for copy in 0..self.parallel_links() {
            for low in 0..self.groups {
                for high in low + 1..self.groups {
                    builder.join(end(low, high, copy), end(high, low, copy));
                }
            }
        }
    }
}
