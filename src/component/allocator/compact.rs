//! The usual allocator in a form that is quicker to simulate: separable and input first, with
//! round-robin arbiters, for up to `N` queues and outputs, which is at most 64.
//!
//! Each input picks a choice as it asks, and that challenges the leader at its output. So all of an
//! input's requests must come in one call. The grants are those of [`Allocator`].

use std::hint::{black_box, select_unpredictable};

use super::{
    Allocate, Allocator, AllocatorDesign, AllocatorKind, Matching, Request, Shaping, Size,
};
use crate::base::capacity::UpTo;
use crate::base::mask::ones;
use crate::component::arbiter::{Arbiter, ArbiterBank, ROUND_ROBIN, RoundRobin};
use crate::component::describe::Reader;

const WORD: usize = u64::BITS as usize;

#[derive(Debug, Clone)]
pub struct Compact<const N: usize> {
    arbiters: [Pair; N],
    kind: AllocatorKind,
}

/// The arbiters of an input and of the output of the same number, which so share a line of cache.
#[derive(Debug, Clone, Copy, Default)]
struct Pair {
    at_input: RoundRobin,
    at_output: RoundRobin,
}

/// The request that leads at each output so far, and so in the end its grant.
#[derive(Debug)]
pub struct Leaders {
    by_output: [Leader; WORD],
    /// The outputs that have one, and the queues that they are.
    outputs: u64,
    queues: u64,
}

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(4))]
struct Leader {
    input: u8,
    choice: u8,
    port: u8,
    queue: u8,
}

impl Default for Leaders {
    fn default() -> Self {
        Self { by_output: [Leader::default(); WORD], outputs: 0, queues: 0 }
    }
}

impl AllocatorDesign {
    pub fn can_be_compact(&self, size: Size) -> bool {
        // With one choice, the order of the two ranks makes no difference.
        let is_input_first = self.kind == AllocatorKind::SeparableInputFirst
            || (self.kind.is_separable() && size.choices == 1);
        is_input_first && !self.spans_outputs && self.arbiter.name == ROUND_ROBIN.name
    }
}

impl<const N: usize> Allocate for Compact<N> {
    type Capacity = UpTo<N>;

    fn new(design: &AllocatorDesign, _: Size, _seed: u32) -> Self {
        Self { arbiters: [Pair::default(); N], kind: design.kind }
    }

    fn warm(&self) {
        black_box((self.arbiters[0], self.arbiters[N / 2]));
    }

    #[inline(always)]
    fn begin(Matching { leaders, .. }: &mut Matching) {
        (leaders.outputs, leaders.queues) = (0, 0);
    }

    #[inline(always)]
    fn request(
        &self,
        Matching { leaders, .. }: &mut Matching,
        input: u16,
        mut choices: u64,
        wants: impl Fn(u16) -> Option<Request>,
    ) {
        let arbiter = self.arbiters[usize::from(input)].at_input;
        let Request { choice, output, port, queue, .. } = loop {
            if choices == 0 {
                return;
            }
            let choice = arbiter.first_of(choices);
            match wants(choice) {
                Some(request) => break request,
                None => choices ^= 1 << choice,
            }
        };
        let own = Leader {
            input: input as u8,
            choice: choice as u8,
            port: port as u8,
            queue: queue as u8,
        };
        let output = usize::from(output) % WORD;
        let leader = &mut leaders.by_output[output];
        if leaders.outputs >> output & 1 == 0 {
            leaders.outputs |= 1 << output;
            leaders.queues |= 1 << own.queue;
            *leader = own;
        } else {
            let arbiter = self.arbiters[output].at_output;
            let wins = arbiter.rank(input) > arbiter.rank(leader.input.into());
            leaders.queues ^= (1 << own.queue | 1 << leader.queue) * u64::from(wins);
            *leader = select_unpredictable(wins, own, *leader);
        }
    }

    #[inline(always)]
    fn allocate(&self, _: &mut Matching, _age: impl Fn(Request) -> u16) {}

    #[inline(always)]
    fn grants(Matching { leaders, .. }: &Matching) -> impl Iterator<Item = Request> {
        ones(leaders.outputs).map(|output| {
            let Leader { input, choice, port, queue } = leaders.by_output[output];
            let (input, choice, port) = (input.into(), choice.into(), port.into());
            Request {
                input,
                choice,
                output: output as u16,
                port,
                queue: u32::from(queue) % u64::BITS,
            }
        })
    }

    #[inline(always)]
    fn queues(matching: &Matching) -> u64 {
        matching.leaders.queues
    }

    #[inline(always)]
    fn granted(&mut self, grant: Request) {
        self.arbiters[usize::from(grant.input)].at_input.granted(grant.choice.into());
        self.arbiters[usize::from(grant.output)].at_output.granted(grant.input.into());
    }

    #[inline(always)]
    fn matched(&mut self, _: &Matching) {}

    fn describe(
        &self,
        reader: &mut dyn Reader,
        name: &str,
        shaping: Shaping<impl Into<Option<u8>>>,
        matching: &Matching,
    ) {
        let at_inputs = (0..shaping.0.inputs).map(|input| self.arbiters[input].at_input);
        let at_outputs = (0..shaping.0.outputs).map(|output| self.arbiters[output].at_output);
        let general = Allocator {
            arbiters: ArbiterBank::RoundRobin(at_inputs.chain(at_outputs).collect()),
            ..Allocator::new(&AllocatorDesign::new(self.kind), shaping.0, 0)
        };
        let grants = Matching { requests: Self::grants(matching).collect(), ..Matching::default() };
        general.describe(reader, name, shaping, &grants);
    }
}
