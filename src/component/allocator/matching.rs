//! An allocator's wires: the requests, and then the grants.

use super::pairs::Pairs;
use crate::base::mask::ones;
use crate::base::{Port, Vc, bits_for};
use crate::component::arbiter::{Entry, Scratch};
use crate::component::describe::{Reader, Value};

/// One input's request for one output; after allocation, a grant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Request {
    /// The allocator's input.
    pub input: u16,
    /// Which of that input's choices asks.
    pub choice: u16,
    /// The allocator's output.
    pub output: u16,
    /// The switch's output port that is behind `output`.
    pub port: Port,
    /// The queue that is behind `input` and `choice`.
    pub queue: u32,
    /// The cycles since its packet entered the network, if the allocator's arbiters read ages.
    pub age: u32,
    /// A higher one goes first, if the design leaves priorities to the allocator.
    pub priority: u16,
    /// Whether it is made for a head that has no output VC yet.
    pub is_speculative: bool,
    /// The output VC that its packet holds, unless it is speculative.
    pub vc: Vc,
}

impl Request {
    /// The request of an input that has one queue, for an output that has one port.
    #[inline]
    pub fn new(input: usize, output: Port) -> Self {
        Self { input: input as u16, output, port: output, queue: input as u32, ..Self::default() }
    }
}

/// An allocator's wires in one cycle: first the requests, then the grants.
#[derive(Debug, Clone, Default)]
pub struct Matching {
    /// The requests, which allocation cuts down to the grants.
    pub requests: Vec<Request>,
    /// The heads that would take any of a mask of choices, until their requests are made.
    heads: Vec<(Request, u64)>,
    /// Whether a priority mask may remove some of a head's requests before the allocator sees them.
    pub(crate) is_masked: bool,
    /// Whether it is known that no two requests are of one input.
    pub(crate) inputs_differ: bool,
    /// Whether its switch is held to the rules, and an input that has broken one by asking twice.
    pub(crate) is_checked: bool,
    pub(crate) repeated_input: Option<u16>,
    /// The bits in which the requests' priorities can differ.
    pub(crate) priority_bits: u16,
    /// The grants whose packets keep their outputs, or give them up, at the clock edge.
    pub(crate) holds: Vec<(Request, bool)>,
    pub(crate) scratch: Scratch,
    pub(super) pairs: Pairs,
    /// How many grants, the last ones, come from an iterative allocator's later iterations.
    pub(super) late: u16,
    /// In PIM, the outputs' draws, which are used up even if no input accepts.
    pub(super) drawn: Vec<Entry>,
}

impl Matching {
    #[inline]
    pub(crate) fn begin(&mut self) {
        self.requests.clear();
        self.heads.clear();
        self.holds.clear();
        (self.priority_bits, self.inputs_differ, self.late) = (0, false, 0);
        self.is_checked = false;
    }

    /// Holds this cycle's requests to the rules.
    pub(crate) fn begin_checks(&mut self) {
        (self.is_checked, self.repeated_input) = (true, None);
    }

    /// Notes an input that has two requests.
    #[cold]
    pub(crate) fn check_inputs_differ(&mut self, inputs: u32) {
        let seen = &mut self.pairs.of_input;
        seen.begin(inputs);
        for &Request { input, .. } in &self.requests {
            if seen.get(input).is_some() {
                self.repeated_input = Some(input);
            }
            seen.set(input, 0);
        }
    }

    #[inline(always)]
    pub(crate) fn has_priorities(&self) -> bool {
        self.priority_bits != 0
    }

    /// Requests any one of some choices. `first` is for choice 0, and each later choice is for the
    /// next output.
    #[inline]
    pub fn request_any(&mut self, first: Request, choices: u64) {
        if choices != 0 {
            self.heads.push((first, choices));
        }
    }

    /// The requests, and the first of each head's.
    #[inline(always)]
    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut Request> {
        self.requests.iter_mut().chain(self.heads.iter_mut().map(|head| &mut head.0))
    }

    #[inline]
    pub(crate) fn has_heads(&self) -> bool {
        !self.heads.is_empty()
    }

    /// Makes each head's requests. `pick` narrows its choices to one or more if no other head wants
    /// its port or, with `always`, whatever they want.
    #[inline(always)]
    pub fn expand(&mut self, always: bool, pick: impl Fn(&Request, u64) -> u64) {
        let Self { heads, requests, pairs: Pairs { of_output: wanted, .. }, .. } = self;
        let spare = |choices: u64| choices & (choices - 1);
        let mut has_spares = heads.iter().any(|head| spare(head.1) != 0);
        if has_spares {
            if !always {
                wanted.begin(heads.iter().fold(0, |any, head| any | u32::from(head.0.port)) + 1);
                for (it, _) in &*heads {
                    wanted.set(it.port, wanted.get(it.port).is_some().into());
                }
            }
            let narrow = |(first, choices): &mut (Request, u64)| {
                if always || wanted.get(first.port) == Some(0) {
                    *choices = pick(first, *choices);
                }
                spare(*choices)
            };
            has_spares = heads.iter_mut().map(narrow).fold(0, |any, it| any | it) != 0;
        }
        let request = |first: &Request, choice: u16| Request {
            choice,
            output: first.output + choice,
            ..*first
        };
        self.inputs_differ = requests.is_empty() && !has_spares;
        if has_spares {
            for (first, choices) in &*heads {
                ones(*choices).for_each(|choice| requests.push(request(first, choice as u16)));
            }
        } else {
            requests.extend(heads.iter().map(|it| request(&it.0, it.1.trailing_zeros() as u16)));
        }
        heads.clear();
    }

    /// The requests that are left after allocation.
    #[inline]
    pub fn grants(&self) -> &[Request] {
        &self.requests
    }

    /// Those grants for which `vc` gives an output VC, each with that. The others go unused, and
    /// still move their arbiters.
    #[inline(always)]
    pub fn confirmed(&mut self, vc: impl Fn(&Request) -> Option<Vc>) -> &[Request] {
        let used = &mut self.pairs.lists[0];
        used.clear();
        for grant in &self.requests {
            if let Some(vc) = vc(grant) {
                used.push(Request { vc, ..*grant });
            }
        }
        used
    }

    /// Describes the output that each of some inputs is granted.
    pub fn describe_grants(&self, reader: &mut dyn Reader, inputs: usize, outputs: usize) {
        for input in 0..inputs {
            reader.output(("grant", input), 1 + bits_for(outputs), || {
                let grant = self.requests.iter().find(|it| usize::from(it.input) == input);
                grant.map_or(Value::Idle, |it| Value::Target(it.port, 0))
            });
        }
    }

    /// Keeps those of the highest priority among an input's requests for one output, in their order.
    pub(crate) fn keep_best_of_each_pair(&mut self, inputs: u32) {
        let Self { requests, pairs: Pairs { of_input: last, chain, .. }, .. } = self;
        last.begin(inputs);
        chain.clear();
        for (place, own) in (0..).zip(&*requests) {
            let (mut earlier, mut is_beaten) = (last.get(own.input), false);
            while let Some(other) = earlier.map(|it| it as usize) {
                let (rival, is_of_pair) = (requests[other], requests[other].output == own.output);
                is_beaten |= is_of_pair && rival.priority > own.priority;
                chain[other].1 |= is_of_pair && rival.priority < own.priority;
                earlier = chain[other].0;
            }
            chain.push((last.get(own.input), is_beaten));
            last.set(own.input, place);
        }
        let mut chain = chain.iter();
        requests.retain(|_| chain.next().is_some_and(|(_, is_beaten)| !is_beaten));
    }

    /// Keeps the requests that have the best score in their group. `score` gives both.
    #[inline]
    pub(crate) fn keep_best(&mut self, groups: u32, score: impl Fn(&Request) -> (usize, u16)) {
        let score = |it: &Request| (score(it).0, score(it).1.into());
        self.scratch.keep_best(&mut self.requests, groups as usize, score);
    }
}
