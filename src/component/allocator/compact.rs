//! The usual allocator in a form that is quicker to simulate: separable and input first, with
//! round-robin arbiters, for up to 64 queues and outputs.
//!
//! Each input picks a choice as it asks, and that challenges the leader at its output. So all of an
//! input's requests must come in one call. The grants are those of [`Allocator`].

use std::hint::select_unpredictable;

use super::{
    Allocate, Allocator, AllocatorDesign, AllocatorKind, Matching, Request, Shaping, Size,
};
use crate::base::mask::ones;
use crate::component::arbiter::{Arbiter, ArbiterBank, ROUND_ROBIN, RoundRobin};
use crate::component::describe::Reader;

const WORD: usize = u64::BITS as usize;

#[derive(Debug, Clone)]
pub struct Compact {
    /// The inputs' arbiters, then the outputs'.
    arbiters: Box<[RoundRobin]>,
    inputs: u16,
    kind: AllocatorKind,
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

impl Compact {
    pub fn suits(design: &AllocatorDesign, size: Size, queues: usize) -> bool {
        // With one choice, the order of the two ranks makes no difference.
        let is_input_first = design.kind == AllocatorKind::SeparableInputFirst
            || (design.kind.is_separable() && size.choices == 1);
        is_input_first
            && !design.spans_outputs
            && design.arbiter.name == ROUND_ROBIN.name
            && queues.max(size.outputs) <= WORD
    }

    #[inline(always)]
    fn of_output(&self, request: Request) -> usize {
        usize::from(self.inputs) + usize::from(request.output)
    }
}

impl Allocate for Compact {
    const FITS_A_WORD: bool = true;

    fn new(design: &AllocatorDesign, size: Size, _seed: u32) -> Self {
        let arbiters = vec![RoundRobin::default(); size.inputs + size.outputs].into();
        Self { arbiters, inputs: size.inputs as u16, kind: design.kind }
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
        let arbiter = self.arbiters[usize::from(input)];
        let request @ Request { choice, output, port, queue, .. } = loop {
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
            let arbiter = self.arbiters[self.of_output(request)];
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
        self.arbiters[usize::from(grant.input)].granted(grant.choice.into());
        self.arbiters[self.of_output(grant)].granted(grant.input.into());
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
        let general = Allocator {
            arbiters: ArbiterBank::RoundRobin(self.arbiters.clone()),
            ..Allocator::new(&AllocatorDesign::new(self.kind), shaping.0, 0)
        };
        let grants = Matching { requests: Self::grants(matching).collect(), ..Matching::default() };
        general.describe(reader, name, shaping, &grants);
    }
}
