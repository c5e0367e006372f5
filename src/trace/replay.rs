//! Gives out a trace's messages as their cycles come and those that they wait for arrive.
//!
//! A batch is taken from the feed only when the clock reaches it, so what is held here is the
//! disorder of the file and the backlog of the network, not the length of the trace.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::path::{Path, PathBuf};

use super::feed::{Decoder, Entry, Feed};
use super::waits::Waits;
use crate::base::Cycle;
use crate::base::error::{Error, Result};
use crate::traffic::message::Message;
use crate::traffic::workload::Workload;

/// A trace being replayed.
pub struct Replay {
    path: PathBuf,
    feed: Feed,
    /// No message still in the feed has a cycle before this one.
    unread_from: Option<Cycle>,
    /// The messages that wait only for their cycle.
    ready: BinaryHeap<Reverse<Entry>>,
    waits: Waits<Entry>,
    given: u64,
    /// Kept, since a fault in the file may be met where it cannot be returned.
    failure: Option<Error>,
}

impl Replay {
    pub(super) fn start(path: &Path, decoder: Box<dyn Decoder>) -> Result<Self> {
        let mut replay = Self {
            path: path.into(),
            feed: Feed::start(decoder)?,
            unread_from: None,
            ready: BinaryHeap::new(),
            waits: Waits::new(),
            given: 0,
            failure: None,
        };
        replay.take_batch();
        replay.check()?;
        Ok(replay)
    }

    /// Checks, once the network is empty and nothing is due, that no message was left behind.
    pub fn finish(&self) -> Result<()> {
        self.check()?;
        let (given, total) = (self.given, self.feed.extent.messages);
        if given == total {
            return Ok(());
        }
        let message = format!("only {given} of {total} messages were sent: the rest still wait");
        Err(Error::new(message).in_file(&self.path))
    }

    pub fn longest_bytes(&self) -> u64 {
        self.feed.extent.longest_bytes
    }

    fn take_batch(&mut self) {
        match self.feed.next_batch() {
            Ok(batch) => {
                self.unread_from = batch.rest_from;
                for (entry, after) in batch.entries {
                    self.ready.extend(self.waits.hold(entry.position, entry, &after).map(Reverse));
                }
            }
            Err(error) => _ = self.failure.get_or_insert(error.in_file(&self.path)),
        }
    }

    fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }
}

impl Workload for Replay {
    #[inline]
    fn next_due(&self) -> Option<Cycle> {
        let ready = self.ready.peek().map(|Reverse(entry)| entry.cycle);
        ready.into_iter().chain(self.unread_from).min()
    }

    /// In order of cycle and then of place in the file.
    fn pop_due(&mut self, now: Cycle) -> Result<Option<Message>> {
        while self.next_due().is_some_and(|due| due <= now) {
            if self.next_due() == self.unread_from {
                self.take_batch();
                self.check()?;
            } else if let Some(Reverse(entry)) = self.ready.pop() {
                self.given += 1;
                let message = Message::new(entry.source, entry.destination, entry.bytes);
                return Ok(Some(Message { created: entry.cycle, tag: entry.position, ..message }));
            }
        }
        self.check().map(|()| None)
    }

    fn delivered(&mut self, message: Message, now: Cycle) {
        // Whatever is read later then has a later cycle, so the time of delivery need not be kept.
        while self.failure.is_none() && self.unread_from.is_some_and(|from| from <= now) {
            self.take_batch();
        }
        self.waits.done(message.tag, |entry| {
            self.ready.push(Reverse(Entry { cycle: entry.cycle.max(now + 1), ..entry }));
        });
    }

    /// What waits for it is not held up for good.
    fn lost(&mut self, message: Message, now: Cycle) {
        self.delivered(message, now);
    }

    fn progress(&self, under_way: u64) -> (u64, u64) {
        (self.given - under_way, self.feed.extent.messages)
    }
}

#[cfg(test)]
mod tests {
    use super::super::feed::BATCH;
    use super::super::testing::{created, netrace, open, play, refusal};
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const ASK: &str = "id,cycle,source,destination,bytes,after\n\
                       ask,0,0,63,64,\nanswer,0,63,0,64,ask\n";

    #[test]
    fn an_answer_comes_the_cycle_after_its_question_arrives() {
        let mut replay = open(ASK, true).unwrap();
        let ask = replay.pop_due(0).unwrap().unwrap();
        assert_eq!((ask.source, ask.destination, ask.bits), (0, 63, 512));
        assert_eq!((replay.next_due(), replay.progress(0)), (None, (1, 2)));
        assert!(replay.finish().unwrap_err().to_string().contains("only 1 of 2"));
        replay.delivered(ask, 64);
        assert_eq!((replay.next_due(), replay.pop_due(64)), (Some(65), Ok(None)));
        assert_eq!(replay.pop_due(65).unwrap().unwrap().created, 65);
        assert_eq!((replay.next_due(), replay.finish()), (None, Ok(())));
    }

    #[test]
    fn a_waiter_that_is_unread_when_its_delivery_comes_still_waits() {
        let mut text = "id,cycle,source,destination,bytes,after\nask,0,0,1,8,\n".to_string();
        text += &",0,0,1,8,\n".repeat(BATCH as usize - 1);
        assert_eq!(created(text + ",10,1,0,8,ask\n").last(), Some(&(11, BATCH)));
    }

    #[test]
    fn a_fault_deep_in_a_stream_ends_the_replay() {
        let file = netrace(&(0..3 * BATCH).map(|cycle| (cycle, vec![])).collect::<Vec<_>>());
        assert!(refusal(&file[..file.len() - 1]).contains("packet 3072 of 3072"));
    }

    #[test]
    fn a_stray_row_at_either_end_does_not_pull_the_file_into_memory() {
        let rows: String = (1..20 * BATCH).map(|cycle| format!("{cycle},0,1,8\n")).collect();
        let text = format!("cycle,source,destination,bytes\n999999,0,1,8\n{rows}0,0,1,8\n");
        let mut replay = open(text, true).unwrap();
        assert_eq!(replay.pop_due(0).unwrap().unwrap().tag, 20 * BATCH);
        assert!(replay.ready.len() < 6 * BATCH as usize);
    }

    fn latency(position: u64) -> Cycle {
        1 + position * 7 % 40
    }

    /// The rule itself, applied to the whole trace until nothing changes.
    fn model(rows: &[(Cycle, Vec<usize>)]) -> Vec<(Cycle, u64)> {
        let mut times: Vec<(Cycle, u64)> = rows.iter().map(|row| row.0).zip(0..).collect();
        loop {
            let before = times.clone();
            for (row, (_, after)) in rows.iter().enumerate() {
                for &awaited in after {
                    times[row].0 = times[row].0.max(times[awaited].0 + latency(awaited as u64) + 1);
                }
            }
            if times == before {
                times.sort();
                return times;
            }
        }
    }

    fn replayed(file: impl AsRef<[u8]>, dependencies: bool) -> Vec<(Cycle, u64)> {
        let messages = play(open(file, dependencies).unwrap(), latency).unwrap();
        messages.iter().map(|message| (message.created, message.tag)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 24,
            max_shrink_iters: 100,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_replay_agrees_with_the_rule(
            draws in prop::collection::vec((any::<u32>(), any::<u8>(), -60..60isize), 0..9000),
            disorder in prop::sample::select(vec![1, 50, 100_000]),
        ) {
            // A row waits only for rows of a lower rank, before or after it, so no dependency cycle forms.
            let rows_with = |disorder: u32, forward: bool| -> Vec<(Cycle, Vec<usize>)> {
                let rows = draws.iter().enumerate().map(|(row, &(jitter, rank, reach))| {
                    let after = [reach, reach * 40].into_iter()
                        .filter_map(|reach| row.checked_add_signed(reach))
                        .filter(|&other| forward || other < row)
                        .filter(|&other| draws.get(other).is_some_and(|draw| draw.1 < rank));
                    (row as Cycle / 3 + Cycle::from(jitter % disorder), after.collect())
                });
                rows.collect()
            };

            let rows = rows_with(disorder, true);
            let mut text = "id,cycle,source,destination,bytes,after\n".to_string();
            for (row, (cycle, after)) in rows.iter().enumerate() {
                let after: String = after.iter().map(|other| format!("m{other} ")).collect();
                text += &format!("m{row},{cycle},0,1,8,{after}\n");
            }
            prop_assert_eq!(replayed(&text, true), model(&rows));
            let free: Vec<_> = rows.iter().map(|row| (row.0, vec![])).collect();
            prop_assert_eq!(replayed(&text, false), model(&free));

            let rows = rows_with(1, false);
            let free: Vec<_> = rows.iter().map(|row| (row.0, vec![])).collect();
            let mut packets: Vec<_> = rows.iter().map(|row| (row.0, vec![])).collect();
            for (id, (_, after)) in (0..).zip(&rows) {
                after.iter().for_each(|&awaited| packets[awaited].1.push(id));
            }
            prop_assert_eq!(replayed(netrace(&packets), true), model(&rows));
            prop_assert_eq!(replayed(netrace(&packets), false), model(&free));
        }
    }
}
