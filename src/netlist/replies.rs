//! What a bounded reply queue asks of the network.
//!
//! A terminal whose queue is full takes no request until a reply has left. So requests depend on
//! replies, and a request must never hold up a reply at their common interface.

use super::Design;
use super::fault::{Checked, Fault};
use super::obstacles::{refuse_any, refuse_stop_wires, refuse_supervision};
use crate::routing::proof::Answers;
use crate::topology::End;
use crate::traffic::synthetic::{Form, Traffic};

impl Design {
    /// The dependence of requests on replies, where a full queue can make one.
    pub(super) fn answers(&self) -> Option<Answers> {
        self.interface.reply_queue?;
        let classes = |forms: &mut dyn Iterator<Item = Form>| forms.map(|it| it.class).collect();
        let requests: Vec<u8> = classes(&mut self.traffic.iter().flat_map(Traffic::requests));
        let replies: Vec<u8> = classes(&mut self.traffic.iter().flat_map(Traffic::replies));
        let copies = &self.routes.class_copies;
        let copy = |class: &u8| copies.get(usize::from(*class)).or(copies.last());
        let share_a_copy = |request| replies.iter().any(|reply| copy(reply) == copy(request));
        let carried =
            |classes: &[u8]| classes.iter().map(|it| self.last_class().min(*it)).collect();
        let answers = Answers { requests: carried(&requests), replies: carried(&replies) };
        requests.iter().any(share_a_copy).then_some(answers)
    }

    /// The room that a message other than a reply must find at its switch before it starts.
    pub(crate) fn request_room(&self) -> u32 {
        if self.answers().is_none() || self.routes.class_channels.is_empty() {
            return 0;
        }
        let sizes = self.traffic.iter().flat_map(|it| &it.mix).map(|kind| kind.form.size);
        let flits = sizes.map(|size| self.interface.packing.flits(size.most_bits())).max();
        flits.unwrap_or(0).try_into().unwrap_or(u32::MAX)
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
        return Err(Fault::new(KEY, message)
            .remedy("deepen the buffers, or give replies a copy of the network"));
    }
    Ok(())
}
