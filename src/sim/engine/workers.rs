//! The threads that tick a network's regions side by side.
//!
//! A region is handed to its thread for one job and handed back, so nothing is ever locked.

use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, Sender, TryRecvError, unbounded};

use super::region::Region;
use crate::base::Cycle;
use crate::base::packet::Packets;
use crate::routing::Routing;

/// What every region reads in one cycle.
#[derive(Debug)]
pub struct Job {
    pub now: Cycle,
    pub routing: Arc<dyn Routing>,
    pub packets: Packets,
}

/// The threads besides the caller's. They end when it is dropped.
#[derive(Debug, Default)]
pub struct WorkerPool {
    workers: Vec<Worker>,
}

#[derive(Debug)]
struct Worker {
    jobs: Sender<(Box<Region>, Arc<Job>)>,
    done: Receiver<Box<Region>>,
}

impl Job {
    pub fn work(&self, region: &mut Region) {
        region.receive(self.now, &self.packets);
        region.tick(self.now, &*self.routing, &self.packets);
    }
}

/// A cycle is shorter than a thread takes to wake, so it stays awake for a while.
fn wait_for<T>(channel: &Receiver<T>) -> Option<T> {
    const POLLS: u32 = 1 << 16;
    const POLLS_BETWEEN_YIELDS: u32 = 256;
    for poll in 1..=POLLS {
        match channel.try_recv() {
            Err(TryRecvError::Empty) if poll % POLLS_BETWEEN_YIELDS == 0 => thread::yield_now(),
            Err(TryRecvError::Empty) => std::hint::spin_loop(),
            answer => return answer.ok(),
        }
    }
    channel.recv().ok()
}

impl Worker {
    fn start() -> Option<Self> {
        let ((jobs, inbox), (outbox, done)) = (unbounded::<(Box<Region>, Arc<Job>)>(), unbounded());
        let work = move || {
            while let Some((mut region, job)) = wait_for(&inbox) {
                job.work(&mut region);
                drop(job);
                _ = outbox.send(region);
            }
        };
        thread::Builder::new().spawn(work).ok().map(|_| Self { jobs, done })
    }
}

impl WorkerPool {
    /// With no more threads than there are regions or cores, the caller's included.
    pub fn for_regions(regions: usize) -> Self {
        let cores = || thread::available_parallelism().map_or(1, usize::from);
        let threads = if regions > 1 { regions.min(cores()) } else { 1 };
        Self { workers: (1..threads).filter_map(|_| Worker::start()).collect() }
    }

    /// The worker of a region, unless that is the caller's. Each keeps its regions, and so its cache.
    fn worker(&self, region: usize) -> Option<&Worker> {
        self.workers.get((region % (self.workers.len() + 1)).checked_sub(1)?)
    }

    /// One job of every region.
    #[expect(clippy::vec_box, reason = "a region changes hands twice a cycle")]
    pub fn work(&self, job: Job, regions: &mut Vec<Box<Region>>) -> Job {
        const FAILED: &str = "a worker ends only with its pool";
        let job = Arc::new(job);
        let hand_out = |(place, region)| match self.worker(place) {
            Some(worker) => worker.jobs.send((region, job.clone())).map(|()| None).expect(FAILED),
            None => Some(region),
        };
        let mut kept: Vec<_> = regions.drain(..).enumerate().map(hand_out).collect();
        kept.iter_mut().flatten().for_each(|region| job.work(region));
        let take_back = |(place, kept): (usize, Option<_>)| {
            kept.or_else(|| wait_for(&self.worker(place)?.done)).expect(FAILED)
        };
        regions.extend(kept.into_iter().enumerate().map(take_back));
        Arc::into_inner(job).expect("each worker let go of it before it answered")
    }
}
