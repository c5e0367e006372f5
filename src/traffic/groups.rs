//! Who receives a multicast.

use super::message::Message;
use crate::base::TerminalId;

/// The groups of a network. A sender never receives its own multicast, unless nobody else would.
#[derive(Debug, Clone, Default)]
pub struct Groups {
    pub terminals: u32,
    /// Each in rising order.
    pub listed: Vec<Vec<TerminalId>>,
}

impl Groups {
    pub fn has(&self, destination: u32) -> bool {
        destination < self.terminals
            || destination == Message::EVERYONE
            || ((Message::group(0) - destination) as usize) < self.listed.len()
    }

    fn members(&self, group: u32) -> &[TerminalId] {
        &self.listed[(Message::group(0) - group) as usize]
    }

    /// How many terminals receive a message.
    #[inline]
    pub fn count(&self, message: &Message) -> u32 {
        if !message.is_multicast() {
            return 1;
        }
        self.count_others(message.source, message.destination)
    }

    #[cold]
    fn count_others(&self, source: TerminalId, destination: u32) -> u32 {
        let others = match destination {
            Message::EVERYONE => self.terminals - 1,
            group => {
                let members = self.members(group);
                members.len() as u32 - u32::from(members.binary_search(&source).is_ok())
            }
        };
        others.max(1)
    }

    /// One of them. They count from the first after the source, so that senders start apart.
    #[inline]
    pub fn receiver(&self, message: &Message, index: u32) -> TerminalId {
        if !message.is_multicast() {
            return message.destination;
        }
        self.other(message.source, message.destination, index)
    }

    #[cold]
    fn other(&self, source: TerminalId, destination: u32, index: u32) -> TerminalId {
        match destination {
            Message::EVERYONE => (source + 1 + index) % self.terminals,
            group => {
                let members = self.members(group);
                let first = members.partition_point(|&member| member <= source);
                members[(first + index as usize) % members.len()]
            }
        }
    }

    pub fn receivers(&self, message: &Message) -> impl Iterator<Item = TerminalId> {
        let message = *message;
        (0..self.count(&message)).map(move |index| self.receiver(&message, index))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sender_is_left_out_unless_it_is_alone() {
        let groups = Groups { terminals: 4, listed: vec![vec![0, 2, 3], vec![2]] };
        let of = |source, group| -> Vec<_> {
            groups.receivers(&Message::new(source, group, 0)).collect()
        };
        assert_eq!(of(2, Message::EVERYONE), [3, 0, 1]);
        assert_eq!(of(2, Message::group(0)), [3, 0]);
        assert_eq!(of(1, Message::group(0)), [2, 3, 0]);
        assert_eq!(of(2, Message::group(1)), [2]);
        assert!(groups.has(Message::group(1)) && !groups.has(Message::group(2)) && !groups.has(4));
    }
}
