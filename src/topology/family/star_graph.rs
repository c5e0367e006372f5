//! Networks whose switches are permutations, numbered in dictionary order.

use itertools::Itertools;

use super::*;

pub const KIND: Kind = Kind::new("star-graph", &["order"], DIRECT, |keys| {
    Ok(Shape::of(MacroStar { blocks: 1, block_size: required(&keys.order, "order", "4")?.0 - 1 }))
});

pub const MACRO_STAR: Kind = Kind::new("macro-star", &["blocks", "block_size"], DIRECT, |keys| {
    let blocks = required(&keys.blocks, "blocks", "2")?.0;
    let block_size = required(&keys.block_size, "block_size", "2")?.0;
    Ok(Shape::of(MacroStar { blocks, block_size }))
});

/// The permutations of one symbol and some blocks. The first symbol changes places with any in the
/// first block, or that block with any other. With one block, this is the star graph.
#[derive(Debug, PartialEq)]
struct MacroStar {
    blocks: u32,
    block_size: u32,
}

impl Topology for MacroStar {
    fn switch_count(&self) -> u64 {
        product(1..=self.blocks * self.block_size + 1)
    }

    fn census(&self) -> Vec<Alike> {
        regular(self, self.block_size + self.blocks - 1)
    }

    fn symmetry(&self) -> Symmetry {
        if self.blocks == 1 { Symmetry::Dimensions } else { Symmetry::Nodes }
    }

    fn wire(&self, builder: &mut GraphBuilder) {
        let (blocks, block_size) = (self.blocks as usize, self.block_size as usize);
        let length = blocks * block_size + 1;
        for (switch, mut symbols) in (0..).zip((0..length as u8).permutations(length)) {
            // Exchanges a run of symbols with a later one, and puts them back.
            let mut join = |first: usize, second: usize, length: usize| {
                let exchange = |symbols: &mut [u8]| {
                    (0..length).for_each(|step| symbols.swap(first + step, second + step));
                };
                if symbols[first] < symbols[second] {
                    exchange(&mut symbols);
                    builder.join(switch, rank(&symbols));
                    exchange(&mut symbols);
                }
            };
            (1..=block_size).for_each(|place| join(0, place, 1));
            (1..blocks).for_each(|block| join(1, 1 + block * block_size, block_size));
        }
    }
}

/// How many permutations come before this one.
fn rank(symbols: &[u8]) -> SwitchId {
    let mut unused = (1u32 << symbols.len()) - 1;
    symbols.iter().fold(0, |rank, &symbol| {
        let (choices, smaller) = (unused.count_ones(), (unused % (1 << symbol)).count_ones());
        unused ^= 1 << symbol;
        rank * choices + smaller
    })
}
