//! A ring in which every switch is also joined to those a chord's length away.

use super::*;
use crate::config::values::NumberOrList;

pub const KIND: Kind = Kind::new("chordal-ring", &["nodes", "chords"], DIRECT, |keys| {
    let nodes = keys.nodes()?;
    demand(nodes >= 4, "nodes", nodes, "give 4 or more, or use a `ring`")?;
    let mut chords = match required(&keys.chords, "chords", "[4]")? {
        NumberOrList::Number(chord) => vec![chord.0],
        NumberOrList::List(chords) => chords.iter().map(|chord| chord.0).collect(),
    };
    for chord in &mut chords {
        let remedy = format!("give lengths from 2 to {}, half the ring", nodes / 2);
        demand((2..nodes - 1).contains(chord), "chords", *chord, remedy)?;
        *chord = (*chord).min(nodes - *chord);
    }
    chords.sort_unstable();
    if let Some(pair) = chords.windows(2).find(|pair| pair[0] == pair[1]) {
        let message = format!("two of them join the switches that are {} apart", pair[0]);
        return Err(ConfigError::new("chords", message).remedy("remove one"));
    }
    Ok(Shape::of(ChordalRing { nodes, chords }))
});

#[derive(Debug, PartialEq)]
struct ChordalRing {
    nodes: u32,
    chords: Vec<u32>,
}

impl Topology for ChordalRing {
    fn switch_count(&self) -> u64 {
        self.nodes.into()
    }

    fn census(&self) -> Vec<Alike> {
        let links = self.chords.iter().map(|chord| 1 + u32::from(2 * chord < self.nodes));
        regular(self, 2 + links.sum::<u32>())
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        for &length in [1].iter().chain(&self.chords) {
            // A chord straight across is the same link from both ends.
            let starts = if 2 * length == self.nodes { length } else { self.nodes };
            (0..starts).for_each(|switch| builder.join(switch, (switch + length) % self.nodes));
        }
    }

    fn symmetry(&self) -> Symmetry {
        Symmetry::Nodes
    }
}
