//! Runs a program on the terminals' processors, each at its own pace.
//!
//! A send costs its overhead and does not wait for the network. A receive waits for its messages,
//! and pays its overhead for each. A process keeps its processor until it must wait.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};
use std::ops::Range;

use slab::Slab;

use super::outcome::Outcome;
use super::program::{Block, ProcessId, Program, Step, Steps};
use super::{Kernel, Word};
use crate::base::error::Result;
use crate::base::packet::Verb;
use crate::base::{Cycle, TerminalId};
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

/// How blocks become messages, and what each message costs a processor.
#[derive(Debug, Clone, Copy)]
pub struct Messaging {
    pub word_bytes: u64,
    /// The most in one message.
    pub message_words: u32,
    pub send_cycles: Cycle,
    pub receive_cycles: Cycle,
}

impl Messaging {
    fn messages(&self, block: Block) -> u32 {
        block.words.div_ceil(self.message_words)
    }

    /// The words of a block that one of its messages carries.
    fn offsets(&self, block: Block, part: u32) -> Range<u32> {
        let first = part * self.message_words;
        first..block.words.min(first + self.message_words)
    }
}

pub struct Mimd {
    program: Box<dyn Program>,
    messaging: Messaging,
    processes: Vec<Process>,
    processors: Vec<Processor>,
    /// When each processor that has a ready process is next free.
    agenda: BinaryHeap<Reverse<(Cycle, TerminalId)>>,
    parcels: Slab<Parcel>,
    /// The messages that have arrived and that no process has yet taken.
    inboxes: HashMap<Inbox, VecDeque<Message>>,
    words_arrived: u64,
    steps_begun: u64,
    steps: u64,
}

struct Process {
    home: TerminalId,
    steps: Steps,
    activity: Activity,
}

#[derive(Clone, Copy)]
enum Activity {
    BetweenSteps,
    Sending { parcel: u32, part: u32 },
    Receiving { block: Block, left: u32, is_waiting: bool },
    Ended(Cycle),
}

#[derive(Default)]
struct Processor {
    /// The first is the one that runs.
    ready: VecDeque<ProcessId>,
    /// The message whose overhead is being paid.
    prepared: Option<Message>,
    work: Cycle,
    overhead: Cycle,
}

/// A block on its way. A message's first word is its `value`; the others wait here under its tag,
/// and are given to no one unless it arrives.
struct Parcel {
    sender: ProcessId,
    block: Block,
    words: Vec<Word>,
    /// The messages that are still to be taken.
    unread: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Inbox {
    receiver: ProcessId,
    sender: ProcessId,
    label: u64,
}

impl Inbox {
    fn of(receiver: ProcessId, block: Block) -> Self {
        Self { receiver, sender: block.peer, label: block.label }
    }
}

/// A message's parcel, and which of that parcel's messages it is.
fn untag(message: Message) -> (usize, u32) {
    ((message.tag >> 32) as usize, message.tag as u32)
}

impl Mimd {
    /// `terminals` are by rank.
    pub fn new(program: Box<dyn Program>, terminals: &[TerminalId], messaging: Messaging) -> Self {
        let last = terminals.iter().copied().max().unwrap_or(0);
        let mut mimd = Self {
            program,
            messaging,
            processes: Vec::new(),
            processors: (0..=last).map(|_| Processor::default()).collect(),
            agenda: BinaryHeap::new(),
            parcels: Slab::new(),
            inboxes: HashMap::new(),
            words_arrived: 0,
            steps_begun: 0,
            steps: 0,
        };
        for (process, rank) in (0..).zip(mimd.program.homes(terminals.len() as u32)) {
            let home = terminals[rank as usize];
            mimd.steps += mimd.program.steps(process).count() as u64;
            let steps = mimd.program.steps(process);
            mimd.processes.push(Process { home, steps, activity: Activity::BetweenSteps });
            mimd.make_ready(process, 0);
        }
        mimd
    }

    fn make_ready(&mut self, process: ProcessId, cycle: Cycle) {
        let home = self.processes[process as usize].home;
        let ready = &mut self.processors[home as usize].ready;
        if ready.is_empty() {
            self.agenda.push(Reverse((cycle, home)));
        }
        ready.push_back(process);
    }

    /// Does one thing on a free processor, and gives the cycles that it takes. `None` if idle.
    fn act(&mut self, terminal: TerminalId, now: Cycle) -> Option<Cycle> {
        let process = *self.processors[terminal as usize].ready.front()?;
        let (mut work, mut overhead) = (0, 0);
        let activity = match self.processes[process as usize].activity {
            Activity::BetweenSteps => match self.next_step(process) {
                None => Activity::Ended(now),
                Some(Step::Work(cycles)) => {
                    work = cycles;
                    Activity::BetweenSteps
                }
                Some(Step::Send(block) | Step::Receive(block)) if block.words == 0 => {
                    Activity::BetweenSteps
                }
                Some(Step::Send(block)) => {
                    Activity::Sending { parcel: self.pack(process, block), part: 0 }
                }
                Some(Step::Receive(block)) => {
                    let left = self.messaging.messages(block);
                    Activity::Receiving { block, left, is_waiting: false }
                }
            },
            Activity::Sending { parcel, part } => {
                overhead = self.messaging.send_cycles;
                self.prepare(terminal, parcel, part)
            }
            Activity::Receiving { left: 0, .. } => Activity::BetweenSteps,
            Activity::Receiving { block, left, .. } => {
                let is_waiting = !self.take(process, block);
                overhead = if is_waiting { 0 } else { self.messaging.receive_cycles };
                Activity::Receiving { block, left: left - u32::from(!is_waiting), is_waiting }
            }
            Activity::Ended(_) => unreachable!("a process that has ended is not ready"),
        };
        self.processes[process as usize].activity = activity;
        let processor = &mut self.processors[terminal as usize];
        if matches!(activity, Activity::Ended(_) | Activity::Receiving { is_waiting: true, .. }) {
            processor.ready.pop_front();
        }
        processor.work += work;
        processor.overhead += overhead;
        Some(work + overhead)
    }

    fn next_step(&mut self, process: ProcessId) -> Option<Step> {
        let step = self.processes[process as usize].steps.next()?;
        self.steps_begun += 1;
        Some(step)
    }

    fn receivers(&self, sender: ProcessId, peer: ProcessId) -> impl Iterator<Item = u32> + use<> {
        let is_multicast = peer == Message::EVERYONE;
        let range = if is_multicast { 0..self.processes.len() as u32 } else { peer..peer + 1 };
        range.filter(move |&receiver| !is_multicast || receiver != sender)
    }

    fn pack(&mut self, sender: ProcessId, block: Block) -> u32 {
        let words = (0..block.words).map(|offset| self.program.load(sender, block, offset));
        let receivers = self.receivers(sender, block.peer).count() as u32;
        let unread = self.messaging.messages(block) * receivers;
        self.parcels.insert(Parcel { sender, block, words: words.collect(), unread }) as u32
    }

    fn prepare(&mut self, terminal: TerminalId, parcel: u32, part: u32) -> Activity {
        let Parcel { block, words, .. } = &mut self.parcels[parcel as usize];
        let offsets = self.messaging.offsets(*block, part);
        let bytes = offsets.len() as u64 * self.messaging.word_bytes;
        let receiver = self.processes.get(block.peer as usize);
        self.processors[terminal as usize].prepared = Some(Message {
            value: Some(std::mem::take(&mut words[offsets.start as usize])),
            verb: if block.is_reduced { Verb::Contribute } else { Verb::Deliver },
            tag: u64::from(parcel) << 32 | u64::from(part),
            ..Message::new(terminal, receiver.map_or(Message::EVERYONE, |it| it.home), bytes)
        });
        if offsets.end == block.words {
            return Activity::BetweenSteps;
        }
        Activity::Sending { parcel, part: part + 1 }
    }

    /// Stores one message of a block, and says whether one had arrived.
    fn take(&mut self, process: ProcessId, block: Block) -> bool {
        let inbox = Inbox::of(process, block);
        let Some(message) = self.inboxes.get_mut(&inbox).and_then(VecDeque::pop_front) else {
            return false;
        };
        if self.inboxes[&inbox].is_empty() {
            self.inboxes.remove(&inbox);
        }
        let (key, part) = untag(message);
        let parcel = &mut self.parcels[key];
        let offsets = self.messaging.offsets(parcel.block, part);
        let rest = &parcel.words[offsets.start as usize + 1..offsets.end as usize];
        for (offset, word) in offsets.zip(message.value.iter().chain(rest)) {
            self.program.store(process, block, offset, *word);
        }
        parcel.unread -= 1;
        if parcel.unread == 0 {
            self.parcels.remove(key);
        }
        true
    }
}

impl Workload for Mimd {
    fn next_due(&self) -> Option<Cycle> {
        self.agenda.peek().map(|&Reverse((due, _))| due)
    }

    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        while let Some(&Reverse((due, terminal))) = self.agenda.peek()
            && due <= now
        {
            if let Some(message) = self.processors[terminal as usize].prepared.take() {
                return Ok(Some(message));
            }
            self.agenda.pop();
            if let Some(cycles) = self.act(terminal, now) {
                self.agenda.push(Reverse((now + cycles, terminal)));
            }
        }
        Ok(None)
    }

    fn delivered(&mut self, message: Message, now: Cycle) {
        let (parcel, part) = untag(message);
        let Parcel { sender, block, .. } = self.parcels[parcel];
        if block.is_reduced && sender != block.peer {
            self.parcels.remove(parcel);
            return;
        }
        for receiver in self.receivers(sender, block.peer) {
            let inbox = Inbox { receiver, sender, label: block.label };
            self.words_arrived += self.messaging.offsets(block, part).len() as u64;
            self.inboxes.entry(inbox).or_default().push_back(message);
            if let Activity::Receiving { block, is_waiting: is_waiting @ true, .. } =
                &mut self.processes[receiver as usize].activity
                && Inbox::of(receiver, *block) == inbox
            {
                *is_waiting = false;
                self.make_ready(receiver, now + 1);
            }
        }
    }

    /// Its receiver never ends.
    fn lost(&mut self, _message: Message, _now: Cycle) {}

    fn progress(&self, _under_way: u64) -> (u64, u64) {
        (self.steps_begun, self.steps)
    }
}

impl Kernel for Mimd {
    fn outcome(&self, name: &'static str, cycles: Cycle) -> Outcome {
        let end = |process: &Process| match process.activity {
            Activity::Ended(cycle) => Some(cycle),
            _ => None,
        };
        let ends: Option<Vec<Cycle>> = self.processes.iter().map(end).collect();
        let most = |of: fn(&Processor) -> Cycle| self.processors.iter().map(of).max().unwrap_or(0);
        let mut outcome = Outcome {
            name,
            verified: ends.is_some_and(|ends| self.program.is_right(&ends)),
            cycles,
            work_cycles: most(|it| it.work),
            overhead_cycles: most(|it| it.overhead),
            words: self.words_arrived,
            ..Outcome::default()
        };
        self.program.describe(&mut outcome);
        outcome
    }
}
