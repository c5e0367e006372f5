//! The queues between a host and its terminals.

use std::collections::{HashMap, VecDeque};

use crate::base::TerminalId;
use crate::sim::message_records::Delivery;
use crate::traffic::message::Message;

/// The queues that a [`Simulation`](super::Simulation) keeps at each terminal. By default they have
/// no bound.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queues {
    /// The flits of the messages that may wait to enter the network. An empty queue takes any message.
    pub injection_flits: Option<u64>,
    /// While so many deliveries wait for the host, the terminal takes no flit, and the network backs up.
    pub ejection_messages: Option<u32>,
    /// Whether a message waits for all earlier ones of its source, destination and class. Those that
    /// wait do not count towards `ejection_messages`.
    pub in_order: bool,
}

/// What has been offered at one terminal.
#[derive(Debug, Clone, Default)]
pub struct InjectionQueue {
    /// The flits of all messages so far, and of those before each that may still be queued.
    total: u64,
    starts: VecDeque<u64>,
}

impl InjectionQueue {
    /// Of the last so many messages.
    pub fn flits(&self, queued: usize) -> u64 {
        self.starts.get(self.starts.len() - queued).map_or(0, |start| self.total - start)
    }

    pub fn push(&mut self, flits: u64, queued: usize) {
        self.starts.drain(..self.starts.len() - queued);
        self.starts.push_back(self.total);
        self.total += flits;
    }
}

/// Puts each flow's messages back in order. In the network a message's tag is its number in its flow.
#[derive(Debug, Default)]
pub struct ReorderBuffer(HashMap<(TerminalId, TerminalId, u8), Flow>);

#[derive(Debug, Default)]
struct Flow {
    /// The number of the first of the `slots`.
    first: u64,
    /// Each with its own tag.
    slots: VecDeque<(u64, Fate)>,
}

#[derive(Debug)]
enum Fate {
    UnderWay,
    Lost,
    Delivered(Box<Delivery>),
}

fn flow_of(message: &Message) -> (TerminalId, TerminalId, u8) {
    (message.source, message.destination, message.class)
}

impl ReorderBuffer {
    pub fn number(&mut self, message: Message) -> Message {
        let flow = self.0.entry(flow_of(&message)).or_default();
        flow.slots.push_back((message.tag, Fate::UnderWay));
        Message { tag: flow.first + flow.slots.len() as u64 - 1, ..message }
    }

    /// A message has ended. Gives its own tag, and adds the deliveries that no longer wait.
    pub fn end(
        &mut self,
        message: &Message,
        delivery: Option<Delivery>,
        released: &mut Vec<Delivery>,
    ) -> u64 {
        let flow = self.0.get_mut(&flow_of(message)).expect("it was numbered");
        let (tag, fate) = &mut flow.slots[(message.tag - flow.first) as usize];
        let tag = *tag;
        *fate = delivery.map_or(Fate::Lost, |it| Fate::Delivered(it.tagged(tag).into()));
        let ended = flow.slots.iter().take_while(|it| !matches!(it.1, Fate::UnderWay)).count();
        flow.first += ended as u64;
        for (_, fate) in flow.slots.drain(..ended) {
            if let Fate::Delivered(delivery) = fate {
                released.push(*delivery);
            }
        }
        if flow.slots.is_empty() {
            self.0.remove(&flow_of(message));
        }
        tag
    }
}
