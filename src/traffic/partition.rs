//! The terminals in equal parts, each of which talks only within itself.

use crate::base::TerminalId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Partition {
    /// By part, in rising order.
    pub members: Vec<Vec<TerminalId>>,
    /// By terminal: its part, and its number there.
    places: Vec<(u32, u32)>,
    /// The box in which one part's terminals stand.
    pub dims: Vec<u32>,
}

impl Partition {
    /// Cuts each dimension of a box into some `parts`, which divide it: into runs of neighbours,
    /// or else `interleaved`.
    pub fn new(whole: &[u32], parts: &[u32], interleaved: bool) -> Self {
        let dims: Vec<_> = whole.iter().zip(parts).map(|(size, parts)| size / parts).collect();
        let mut members = vec![Vec::new(); parts.iter().product::<u32>() as usize];
        let place = |terminal: TerminalId| {
            let (mut rest, mut part, mut stride) = (terminal, 0, 1);
            for (&count, &size) in parts.iter().zip(&dims) {
                let coordinate = rest % (count * size);
                part += stride * if interleaved { coordinate % count } else { coordinate / size };
                (rest, stride) = (rest / (count * size), stride * count);
            }
            members[part as usize].push(terminal);
            (part, members[part as usize].len() as u32 - 1)
        };
        let places = (0..whole.iter().product()).map(place).collect();
        Self { members, places, dims }
    }

    /// A terminal's part, and its number there.
    #[inline]
    pub fn place(&self, terminal: TerminalId) -> (u32, u32) {
        self.places[terminal as usize]
    }
}
