//! Runs a program on its processors, each at its own pace.
//!
//! A send costs its overhead and does not wait for the network. A receive waits for its messages,
//! and pays its overhead for each. A process keeps its processor until it must wait.

mod account;
mod mailboxes;
mod transfers;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use slab::Slab;

pub use account::Account;
use mailboxes::{Envelope, Mailboxes, SendOrder};
pub use transfers::Messaging;
use transfers::Transfer;

use super::{Block, Moment, Placement, ProcessId, Program, Step, Steps};
use crate::base::error::{Error, Result};
use crate::base::{Cycle, LAST_CYCLE, TerminalId};
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

pub struct Engine<P: ?Sized> {
    pub program: Box<P>,
    messaging: Messaging,
    /// The terminal of each rank.
    homes: Vec<TerminalId>,
    /// Those that are ready, running or waiting.
    processes: Vec<Option<Box<Process>>>,
    /// By process.
    pub ends: Vec<Option<Cycle>>,
    /// Two for each processor: its own, and its interface's for what is offloaded.
    run_queues: Vec<RunQueue>,
    /// By processor.
    pub accounts: Vec<Account>,
    agenda: BinaryHeap<Reverse<(Cycle, Event)>>,
    transfers: Slab<Transfer>,
    replies: Slab<Message>,
    mailboxes: Mailboxes,
    send_order: SendOrder,
    pub words_arrived: u64,
    pub messages_lost: u64,
    steps_begun: u64,
    steps: u64,
}

/// In their order within a cycle.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Wake(ProcessId),
    Reply(usize),
    /// A run queue's processor is free.
    Free(usize),
}

struct Process {
    placement: Placement,
    steps: Steps,
    activity: Activity,
    /// The message for which it was woken.
    given: Option<Message>,
    /// Its own transfers that are under way.
    reads: u64,
    writes: u64,
}

#[derive(Clone, Copy)]
enum Activity {
    NotStarted,
    BetweenSteps,
    Sending { transfer: usize, part: u32 },
    Receiving { block: Block, left: u32 },
    Completing { reads: bool, writes: bool },
}

/// What an act leaves a process to do.
enum Next {
    Busy { work: Cycle, overhead: Cycle },
    Wait,
    End,
}

const AT_ONCE: Next = Next::Busy { work: 0, overhead: 0 };

#[derive(Default)]
struct RunQueue {
    /// The first is the one that runs.
    ready: VecDeque<ProcessId>,
    /// The message whose overhead is being paid.
    prepared: Option<Message>,
    is_on_agenda: bool,
}

impl Process {
    fn is_complete(&self, reads: bool, writes: bool) -> bool {
        (!reads || self.reads == 0) && (!writes || self.writes == 0)
    }
}

fn run_queue(placement: Placement) -> usize {
    2 * placement.processor as usize + usize::from(placement.is_offloaded)
}

impl<P: Program + ?Sized> Engine<P> {
    /// `homes` has the terminal of each rank.
    pub fn new(program: Box<P>, homes: Vec<TerminalId>, messaging: Messaging) -> Self {
        let all = 0..program.processes(homes.len() as u32);
        let processors = all.clone().map(|it| program.placement(it, &homes).processor + 1);
        let processors = processors.max().unwrap_or(0) as usize;
        let mut engine = Self {
            steps: all.clone().map(|it| program.steps(it).count() as u64).sum(),
            program,
            messaging,
            homes,
            processes: all.clone().map(|_| None).collect(),
            ends: vec![None; all.len()],
            run_queues: (0..2 * processors).map(|_| RunQueue::default()).collect(),
            accounts: vec![Account::default(); processors],
            agenda: BinaryHeap::new(),
            transfers: Slab::new(),
            replies: Slab::new(),
            mailboxes: Mailboxes::default(),
            send_order: SendOrder::default(),
            words_arrived: 0,
            messages_lost: 0,
            steps_begun: 0,
        };
        for process in all {
            if engine.program.starts_at_once(process) {
                engine.start(process, 0);
            }
        }
        engine
    }

    /// The block for which a process waits.
    pub fn awaited(&self, process: ProcessId) -> Option<Block> {
        match self.processes[process as usize].as_ref()?.activity {
            Activity::Receiving { block, .. } => Some(block),
            _ => None,
        }
    }

    fn process(&mut self, process: ProcessId) -> &mut Process {
        self.processes[process as usize].as_mut().expect("it has started, and has not ended")
    }

    fn start(&mut self, process: ProcessId, now: Cycle) {
        self.processes[process as usize] = Some(Box::new(Process {
            placement: self.program.placement(process, &self.homes),
            steps: self.program.steps(process),
            activity: Activity::NotStarted,
            given: None,
            reads: 0,
            writes: 0,
        }));
        self.make_ready(process, now);
    }

    fn make_ready(&mut self, process: ProcessId, now: Cycle) {
        let number = run_queue(self.process(process).placement);
        let queue = &mut self.run_queues[number];
        queue.ready.push_back(process);
        if !std::mem::replace(&mut queue.is_on_agenda, true) {
            self.agenda.push(Reverse((now, Event::Free(number))));
        }
    }

    fn release_followers(&mut self, process: ProcessId, moment: Moment, now: Cycle) {
        for follower in self.program.passed(process, moment) {
            self.start(follower, now);
        }
    }

    /// Lets a free processor do one thing.
    fn dispatch(&mut self, queue: usize, now: Cycle) -> Result<()> {
        let Some(&process) = self.run_queues[queue].ready.front() else {
            self.run_queues[queue].is_on_agenda = false;
            return Ok(());
        };
        let next = self.act(process, queue, now);
        let (account, mut free) = (&mut self.accounts[queue / 2], now);
        match next {
            Next::Busy { work, overhead } => {
                free = now.saturating_add(work).saturating_add(overhead);
                if free > LAST_CYCLE {
                    return Err(Error::new(format!("the program runs past cycle {LAST_CYCLE}")));
                }
                account.spend(work, overhead, now);
            }
            Next::Wait => {
                account.begin_wait(now);
                self.run_queues[queue].ready.pop_front();
            }
            Next::End => {
                account.end = now;
                self.run_queues[queue].ready.pop_front();
                self.processes[process as usize] = None;
                self.ends[process as usize] = Some(now);
                self.release_followers(process, Moment::End, now);
            }
        }
        self.agenda.push(Reverse((free, Event::Free(queue))));
        Ok(())
    }

    fn act(&mut self, process: ProcessId, queue: usize, now: Cycle) -> Next {
        let (activity, next) = match self.process(process).activity {
            Activity::NotStarted => {
                self.release_followers(process, Moment::Start, now);
                (Activity::BetweenSteps, AT_ONCE)
            }
            Activity::BetweenSteps => match self.process(process).steps.next() {
                Some(step) => self.begin(step, process, queue, now),
                None => return Next::End,
            },
            Activity::Sending { transfer, part } => {
                let (message, is_last) = self.cut(transfer, part);
                self.run_queues[queue].prepared = Some(message);
                let rest = Activity::Sending { transfer, part: part + 1 };
                let next = Next::Busy { work: 0, overhead: self.messaging.send_cycles };
                (if is_last { Activity::BetweenSteps } else { rest }, next)
            }
            Activity::Receiving { left: 0, .. } => (Activity::BetweenSteps, AT_ONCE),
            Activity::Receiving { block, left } => {
                let own = self.process(process);
                let (asked, given) = (Envelope::asked(own.placement.rank, block), own.given.take());
                let Some(message) = given.or_else(|| self.mailboxes.receive(asked, process)) else {
                    return Next::Wait;
                };
                self.unpack(process, block, message);
                let next = Next::Busy { work: 0, overhead: self.messaging.receive_cycles };
                (Activity::Receiving { block, left: left - 1 }, next)
            }
            Activity::Completing { .. } => unreachable!("it is woken only when it is complete"),
        };
        self.process(process).activity = activity;
        next
    }

    fn begin(
        &mut self,
        step: Step,
        process: ProcessId,
        queue: usize,
        now: Cycle,
    ) -> (Activity, Next) {
        self.steps_begun += 1;
        match step {
            Step::Work(work) => (Activity::BetweenSteps, Next::Busy { work, overhead: 0 }),
            Step::Send(block) if self.messaging.messages(block) == 0 => {
                (Activity::BetweenSteps, AT_ONCE)
            }
            Step::Send(block) => {
                (Activity::Sending { transfer: self.pack(process, block), part: 0 }, AT_ONCE)
            }
            Step::Receive(block) => {
                (Activity::Receiving { block, left: self.messaging.messages(block) }, AT_ONCE)
            }
            Step::Read(access) | Step::Write(access) => {
                let message = self.issue(process, access, matches!(step, Step::Read(_)));
                self.run_queues[queue].prepared = Some(message);
                (Activity::BetweenSteps, AT_ONCE)
            }
            Step::Complete { reads, writes }
                if self.process(process).is_complete(reads, writes) =>
            {
                let due = now + self.messaging.notice_cycles;
                self.agenda.push(Reverse((due, Event::Wake(process))));
                (Activity::BetweenSteps, Next::Wait)
            }
            Step::Complete { reads, writes } => {
                (Activity::Completing { reads, writes }, Next::Wait)
            }
        }
    }
}

impl<P: Program + ?Sized> Workload for Engine<P> {
    fn next_due(&self) -> Option<Cycle> {
        self.agenda.peek().map(|&Reverse((due, _))| due)
    }

    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        while let Some(&Reverse((due, event))) = self.agenda.peek()
            && due <= now
        {
            if let Event::Free(queue) = event
                && let Some(message) = self.run_queues[queue].prepared.take()
            {
                return Ok(Some(message));
            }
            self.agenda.pop();
            match event {
                Event::Wake(process) => {
                    let processor = self.process(process).placement.processor;
                    self.accounts[processor as usize].end_wait(now);
                    self.make_ready(process, now);
                }
                Event::Reply(reply) => return Ok(Some(self.replies.remove(reply))),
                Event::Free(queue) => self.dispatch(queue, now)?,
            }
        }
        Ok(None)
    }

    fn delivered(&mut self, message: Message, now: Cycle) {
        self.arrived(message, now);
    }

    /// Whatever waits for it never ends.
    fn lost(&mut self, _message: Message, _now: Cycle) {
        self.messages_lost += 1;
    }

    fn progress(&self, _under_way: u64) -> (u64, u64) {
        (self.steps_begun, self.steps)
    }
}
