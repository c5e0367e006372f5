//! Some neighbouring switches, and the loops that tick them.
//!
//! If all are plain and of one size, they lie side by side in memory and the loops are compiled for
//! them alone. That changes the speed, and nothing else.

use std::fmt::Debug;

use super::design::SwitchDesign;
use super::input_buffered::{InputBuffered, plain_size};
use super::io::{Io, Links, Socket};
use super::site::Site;
use super::stalls::Stalls;
use super::{Machine, Switch, Wires};
use crate::base::Cycle;
use crate::base::capacity::{Capacity, Plain};
use crate::base::flit::Flit;
use crate::base::mask::ones;
use crate::base::packet::Packets;
use crate::base::roster::Roster;
use crate::component::allocator::Compact;
use crate::component::link::Arrival;
use crate::routing::Routing;

/// A switch that is to be built.
pub struct Order<'a> {
    pub design: &'a SwitchDesign,
    pub site: Site,
    pub seed: u32,
    pub socket: Socket,
}

/// Few enough switches to stay in the host's cache.
pub const BLOCK: usize = Roster::WORD;

pub trait Bank: Debug + Send + Sync {
    fn len(&self) -> usize;

    fn switch(&self, index: usize) -> &(dyn Machine + 'static);

    fn switch_mut(&mut self, index: usize) -> (&mut dyn Machine, Socket);

    /// Writes flits and credits into their switches. Gives a bit for each that got a flit, by its
    /// place in its block.
    fn receive(&mut self, flits: &[Arrival<Flit>], credits: &[Arrival<()>], now: Cycle) -> u64;

    /// Ticks some switches of one block, and gives those that have more to do.
    ///
    /// The parts of their [`Io`] come one by one, which tells the compiler that they do not overlap.
    fn tick(
        &mut self,
        block_and_awake: (usize, u64),
        now_and_routing: (Cycle, &dyn Routing),
        packets: &Packets,
        links: &mut Links,
        stalls: &mut [Stalls],
        wires: &mut Wires,
    ) -> u64;

    /// Brings some switches of a block into the host's cache.
    fn warm(&mut self, block: usize, awake: u64, links: &Links);
}

/// `widest` is the most ports that any of them has.
pub fn build<'a>(
    orders: impl ExactSizeIterator<Item = Order<'a>> + Clone,
    widest: usize,
) -> Box<dyn Bank> {
    let first = orders.clone().next().and_then(|it| plain_size(it.design, &it.site, widest));
    let plain = match first {
        Some((..=16, 0)) => all_plain::<Plain<16, 0>>(orders.clone(), widest),
        // A wide switch with one channel blocks early, and so has long queues.
        Some((..=64, 0)) => all_plain::<Plain<64, 0, 8>>(orders.clone(), widest),
        Some((..=16, 1)) => all_plain::<Plain<16, 1>>(orders.clone(), widest),
        Some((..=64, 1)) => all_plain::<Plain<64, 1>>(orders.clone(), widest),
        Some((..=32, 2)) => all_plain::<Plain<32, 2>>(orders.clone(), widest),
        Some((..=64, 2)) => all_plain::<Plain<64, 2>>(orders.clone(), widest),
        Some((..=64, 3)) => all_plain::<Plain<64, 3>>(orders.clone(), widest),
        _ => None,
    };
    let boxed = |it: Order| (super::build(it.design, &it.site, widest, it.seed), it.socket);
    plain.unwrap_or_else(|| Box::new(Vec::from_iter(orders.map(boxed))))
}

fn all_plain<'a, C: Capacity>(
    orders: impl ExactSizeIterator<Item = Order<'a>>,
    widest: usize,
) -> Option<Box<dyn Bank>> {
    let mut switches = Vec::with_capacity(orders.len());
    for Order { design, site, seed, socket } in orders {
        plain_size(design, &site, widest)
            .filter(|size| size.0 <= C::ENTRIES && Some(1 << size.1) == C::CHANNELS)?;
        let switch = InputBuffered::<Compact<C>>::new(design, &site, seed);
        switches.push((switch, socket));
    }
    Some(Box::new(switches))
}

/// A switch, or a box with one of any kind.
trait Holder: Debug + Send + Sync {
    type Held: Machine + ?Sized;

    fn as_any_kind(&self) -> &(dyn Machine + 'static);

    fn as_any_kind_mut(&mut self) -> &mut dyn Machine;

    fn held(&mut self) -> &mut Self::Held;
}

impl<M: Machine + 'static> Holder for M {
    type Held = M;

    fn as_any_kind(&self) -> &(dyn Machine + 'static) {
        self
    }

    fn as_any_kind_mut(&mut self) -> &mut dyn Machine {
        self
    }

    #[inline(always)]
    fn held(&mut self) -> &mut M {
        self
    }
}

impl Holder for Switch {
    type Held = dyn Machine;

    fn as_any_kind(&self) -> &(dyn Machine + 'static) {
        &**self
    }

    fn as_any_kind_mut(&mut self) -> &mut dyn Machine {
        &mut **self
    }

    #[inline(always)]
    fn held(&mut self) -> &mut Self::Held {
        &mut **self
    }
}

impl<H: Holder> Bank for Vec<(H, Socket)> {
    fn len(&self) -> usize {
        self.len()
    }

    fn switch(&self, index: usize) -> &(dyn Machine + 'static) {
        self[index].0.as_any_kind()
    }

    fn switch_mut(&mut self, index: usize) -> (&mut dyn Machine, Socket) {
        let (switch, socket) = &mut self[index];
        (switch.as_any_kind_mut(), *socket)
    }

    fn receive(&mut self, flits: &[Arrival<Flit>], credits: &[Arrival<()>], now: Cycle) -> u64 {
        let (switches, mut woken) = (&mut self[..], 0);
        for flit in flits {
            let switch = flit.node() as usize;
            switches[switch].0.held().receive_flit(flit.port(), flit.channel(), flit.item());
            woken |= 1 << (switch % BLOCK);
        }
        for credit in credits {
            let (switch, _) = &mut switches[credit.node() as usize];
            switch.held().receive_credit(credit.port(), credit.channel(), now);
        }
        woken
    }

    fn tick(
        &mut self,
        (block, awake): (usize, u64),
        (now, routing): (Cycle, &dyn Routing),
        packets: &Packets,
        links: &mut Links,
        stalls: &mut [Stalls],
        wires: &mut Wires,
    ) -> u64 {
        // Checked once here, it need not be for each flit.
        assert!(links.flits.horizon() > 0 && links.credits.horizon() > 0);
        let (switches, mut still_awake) = (&mut self[block * BLOCK..], 0);
        for index in ones(awake) {
            let (switch, socket) = &mut switches[index];
            let io = &mut Io { now, socket, routing, packets, links, stalls };
            still_awake |= u64::from(switch.held().tick_in_network(io, wires)) << index;
        }
        still_awake
    }

    fn warm(&mut self, block: usize, awake: u64, links: &Links) {
        let switches = &mut self[block * BLOCK..];
        for index in ones(awake) {
            let (switch, socket) = &mut switches[index];
            switch.held().warm();
            links.warm(socket);
        }
    }
}
