//! Each kernel's check, against a network that spoils one word.

use super::tasks::Edge;
use super::*;
use crate::program::schedule;
use crate::topology::grid::Grid;

/// Delivers every message at once, one of them with its value changed. Gives the outcome.
fn run(job: &Job, spoiled: Option<u64>) -> Outcome {
    let messaging = Messaging { word_bytes: 1, message_words: Some(1), ..Messaging::default() };
    let plan = Plan { name: "", job: job.clone(), terminals: vec![0, 1, 2, 3], messaging };
    let mut kernel = plan.start(&Grid { dims: vec![4], torus: true }.graph(), 1);
    let (mut sent, mut end) = (0, 0);
    while let Some(now) = kernel.next_due() {
        let messages: Vec<_> = std::iter::from_fn(|| kernel.pop_due(now).unwrap()).collect();
        for mut message in messages {
            if spoiled == Some(sent) {
                message.value = message.value.map(|value| value ^ (1 << 63 | 1));
            }
            kernel.delivered(message, now);
            sent += 1;
        }
        end = now;
    }
    kernel.outcome("", end)
}

#[test]
fn any_spoiled_word_fails_the_check() {
    let edge = |from, to, precedes| Edge { from, to, words: 2, precedes };
    let edges = vec![edge(0, 1, true), edge(1, 2, false), edge(2, 1, false)];
    let (work, mapping) = (vec![1; 3], vec![0, 1, 1]);
    let window = ImageWindow { image: 4, reach: 1, tiles: [2, 2], pixel_cycles: 1 };
    for job in [
        Job::SimdImage(window),
        Job::MimdImage(window),
        Job::TotalExchange {
            schedule: schedule::shift_exchange,
            words: 2,
            roles: vec![[true; 2]; 4],
        },
        Job::TotalExchange {
            schedule: schedule::shift_exchange,
            words: 2,
            roles: vec![[true, false], [true, true], [false, true], [false, true]],
        },
        Job::Collective(schedule::tree_broadcast, Operation::Broadcast { root: 1, words: 2 }),
        Job::Collective(schedule::direct_all_reduce, Operation::AllReduce { root: 0, words: 5 }),
        Job::Collective(schedule::ring_all_reduce, Operation::AllReduce { root: 0, words: 5 }),
        Job::Collective(schedule::dissemination, Operation::Barrier { root: None, skew_cycles: 9 }),
        Job::Tasks(TaskGraph { work, mapping, edges, rounds: 2, search: false }),
    ] {
        let clean = run(&job, None);
        assert!(clean.verified && clean.words > 0, "{job:?}");
        for word in 0..clean.words {
            assert!(!run(&job, Some(word)).verified, "word {word} of {job:?}");
        }
    }
}
