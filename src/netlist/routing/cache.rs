//! The routings whose tables have been searched, so that the runs of a study share them.

use std::sync::{Arc, Mutex, OnceLock};

use bitvec::vec::BitVec;

use super::builders::Built;
use crate::topology::Graph;

/// For the tables that no design is using.
const IDLE_BYTES: usize = 64 << 20;
/// Each is compared with every key that is looked up.
const MOST_IDLE: usize = 256;

pub static CACHE: Cache = Cache::new(IDLE_BYTES);

/// All that a search reads. The fields that are not described are those of a `Context`.
#[derive(PartialEq)]
pub struct Key {
    /// Which search it is.
    pub name: &'static str,
    pub channels: u8,
    pub link_cycles: u16,
    pub waits: bool,
    pub misroutes: bool,
    pub tie_coins: u32,
    pub splits_short_rings: bool,
    /// These two are by link.
    pub beats: Vec<u64>,
    pub failed: BitVec,
    pub graph: Graph,
}

impl Key {
    /// With nothing but what every search reads.
    pub fn of(graph: &Graph, channels: u8, link_cycles: u16, waits: bool) -> Self {
        Self {
            name: "",
            channels,
            link_cycles,
            waits,
            misroutes: false,
            tie_coins: 0,
            splits_short_rings: false,
            beats: Vec::new(),
            failed: BitVec::new(),
            graph: graph.clone(),
        }
    }
}

struct Entry {
    key: Key,
    built: OnceLock<Built>,
}

pub struct Cache {
    idle_bytes: usize,
    /// The last used first.
    entries: Mutex<Vec<Arc<Entry>>>,
}

impl Cache {
    pub const fn new(idle_bytes: usize) -> Self {
        Self { idle_bytes, entries: Mutex::new(Vec::new()) }
    }

    /// A thread that wants what another is building waits for it.
    pub fn get(&self, key: Key, build: impl FnOnce() -> Built) -> Built {
        let mut entries = self.entries.lock().expect("nothing panics while it is held");
        let entry = match entries.iter().position(|entry| entry.key == key) {
            Some(place) => entries.remove(place),
            None => {
                self.make_room(&mut entries);
                Arc::new(Entry { key, built: OnceLock::new() })
            }
        };
        entries.insert(0, entry.clone());
        drop(entries);
        entry.built.get_or_init(build).clone()
    }

    /// To drop a table that is in use would free nothing.
    fn make_room(&self, entries: &mut Vec<Arc<Entry>>) {
        let (mut idle, mut bytes) = (0, 0);
        entries.retain(|entry| {
            let routing = entry.built.get().and_then(|built| built.as_ref().ok());
            if Arc::strong_count(entry) > 1 || routing.is_some_and(|it| Arc::strong_count(it) > 1) {
                return true;
            }
            // The key has a copy of the graph, and the routing may have another.
            let graphs = 2 * size_of_val(entry.key.graph.links());
            (idle, bytes) = (idle + 1, bytes + graphs + routing.map_or(0, |it| it.table_bytes()));
            idle <= MOST_IDLE && bytes <= self.idle_bytes
        });
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::routing::{Route, Table};
    use crate::topology::GraphBuilder;

    #[test]
    fn only_the_longest_idle_tables_give_way_to_a_new_one() {
        let mut builder = GraphBuilder::named((0..100).map(|it| it.to_string()).collect());
        (0..100).for_each(|switch| builder.terminal(switch, switch));
        let (graph, builds) = (builder.finish(), Cell::new(0));
        // A table takes 100 kB.
        let cache = Cache::new(150_000);
        let get = |name| {
            let key = Key { name, ..Key::of(&graph, 1, 1, true) };
            let built = cache.get(key, || {
                builds.set(builds.get() + 1);
                Ok(Arc::new(Table::of(&graph, |_, _| Route::on_any_channel(0))))
            });
            (built.ok(), builds.take())
        };
        let _in_use = get("held");
        let built = ["a", "b", "a", "c", "held", "a", "b"].map(|name| get(name).1);
        assert_eq!(built, [1, 1, 0, 1, 0, 0, 1]);
    }
}
