//! What a bounded reply queue asks of the network.
//!
//! A terminal whose queue is full takes no request until a reply has left. So requests depend on
//! replies, and a request must never hold up a reply at their common interface.

use super::Design;
use super::obstacles::{refuse_any, refuse_stop_wires, refuse_supervision};
use crate::config::error::{Checked, ConfigError};
use crate::routing::proof::Answers;
use crate::topology::End;
use crate::traffic::synthetic::{Form, Traffic};

impl Design {
    /// The dependence of requests on replies, where a full queue can make one.
    pub(super) fn answers(&self) -> Option<Answers> {
        self.interface.reply_queue?;
        let classes = |forms: &mut dyn Iterator<Item = Form>| forms.map(|it| it.class).collect();
        let operations = self.traffic.iter().filter(|it| it.operation.is_some());
        let requests = self.traffic.iter().flat_map(Traffic::requests);
        let requests: Vec<u8> = classes(&mut requests.chain(operations.flat_map(Traffic::forms)));
        let replies: Vec<u8> = classes(&mut self.traffic.iter().flat_map(Traffic::replies));
        let copies = &self.routes.class_copies;
        let copy = |class: &u8| copies.get(usize::from(*class)).or(copies.last());
        let share_a_copy = |request| replies.iter().any(|reply| copy(reply) == copy(request));
        let carried =
            |classes: &[u8]| classes.iter().map(|it| self.last_class().min(*it)).collect();
        // A reply also waits for whatever message is stalled in its terminal's interface.
        let all: Vec<u8> = classes(&mut self.traffic.iter().flat_map(Traffic::forms));
        let awaited = if self.messages_can_stall_on_entry() { &all } else { &replies };
        let answers = Answers { requests: carried(&requests), awaited: carried(awaited) };
        requests.iter().any(share_a_copy).then_some(answers)
    }

    /// The flits of the longest message that is not a reply.
    fn longest_request(&self) -> u64 {
        let sizes = self.traffic.iter().flat_map(|it| &it.mix).map(|kind| kind.form.size);
        sizes.map(|size| self.interface.packing.flits(size.most_bits())).max().unwrap_or(0)
    }

    /// Whether a message that has room in its switch may still wait: each of its later packets
    /// needs a virtual channel that is empty.
    fn messages_can_stall_on_entry(&self) -> bool {
        self.interface.waits_for_tail_credit
            && self.longest_request() > self.interface.packing.packet_flits.into()
    }

    /// The room that a message other than a reply must find at its switch before it starts.
    pub(crate) fn request_room(&self) -> u32 {
        if self.answers().is_none() || self.routes.class_channels.is_empty() {
            return 0;
        }
        self.longest_request().try_into().unwrap_or(u32::MAX)
    }

    /// Whether a reply interrupts a request, which it must if the two have a network each and their
    /// terminal sends on one link at a time.
    pub(crate) fn replies_preempt(&self) -> bool {
        self.interface.one_at_a_time
            && self.interface.reply_queue.is_some()
            && self.answers().is_none()
    }

    /// The slots that a channel from a terminal has to itself, at the least.
    fn entry_slots(&self) -> u32 {
        let plan = |terminal| self.link_plan(self.graph.leaving(End::Terminal(terminal)));
        (0..self.terminals()).map(plan).map(|plan| plan.credits - plan.shared).min().unwrap_or(0)
    }
}

/// Whether all replies come from memories. Those have their own wires, and never wait for a request.
fn only_memories_reply(design: &Design) -> bool {
    design.has_operations() && design.traffic.iter().all(|it| it.replies().next().is_none())
}

/// Unless told otherwise, a memory holds the requests that its full rate needs.
pub fn bound_memories(design: &mut Design) {
    if only_memories_reply(design) {
        let at_full_rate = design.interface.reply_cycles as u32 + u32::from(design.routes.channels);
        design.interface.reply_queue.get_or_insert(at_full_rate);
    }
}

pub fn check(design: &Design) -> Checked<()> {
    const KEY: &str = "interface.reply_queue";
    if design.interface.reply_queue.is_none() || only_memories_reply(design) {
        return Ok(());
    }
    refuse_stop_wires(KEY, design)?;
    refuse_supervision(KEY, design)?;
    refuse_any(KEY, &[(design.all_traffic().any(|it| it.pattern.is_multicast()), "multicast")])?;
    let (needed, slots) = (design.request_room(), design.entry_slots());
    if needed > slots {
        let message = format!(
            "a message of {needed} flits would hold up replies while it enters a buffer of {slots}"
        );
        return Err(ConfigError::new(KEY, message)
            .remedy("deepen the buffers, or give replies a copy of the network"));
    }
    Ok(())
}
