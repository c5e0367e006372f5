//! Route computation, and selection among the ways that an adaptive routing offers.
//! RTL: `flitwise_route_lookup` and `flitwise_selector`.

use super::InputUnits;
use super::vc_state::room_test;
use crate::base::{Cycle, bits_for};
use crate::component::cost::logic::*;
use crate::component::cost::{Context, Event, Measure, Price, RouteLogic, Step};
use crate::component::describe::{Cell, Reader, Shown, Value};
use crate::routing::{Alternative, Route, Selection};
use crate::switch::design::SwitchDesign;
use crate::switch::lookup::{Lookup, Query};
use crate::switch::ports::LinkPlan;
use crate::switch::unit::OutputUnits;
use crate::switch::view::View;
use crate::switch::wires::{Selected, Transfers};

/// The routing function is combinational. A head that chooses once remembers its choice while it waits.
#[derive(Debug, Clone)]
pub struct RouteComputation {
    selection: Selection,
    /// By queue, or empty if a head chooses anew in each cycle.
    kept: Box<[Option<u8>]>,
}

impl RouteComputation {
    pub fn new(design: &SwitchDesign, queues: usize) -> Self {
        let kept = vec![None; if design.chooses_once { queues } else { 0 }];
        Self { selection: design.selection, kept: kept.into() }
    }

    /// A head forgets its choice once it has an output VC.
    #[inline]
    pub fn clock(&mut self, transfers: &Transfers) {
        if !self.kept.is_empty() {
            transfers.selections.iter().for_each(|it| self.kept[it.queue] = Some(it.place));
            transfers.holds.iter().for_each(|hold| self.kept[hold.queue] = None);
        }
    }
}

impl InputUnits {
    /// The route of the head at the front of a queue. An adaptive routing gives its escape route.
    #[inline(always)]
    pub fn route(&self, queue: usize, lookup: Lookup) -> Route {
        self.query(queue, lookup).route()
    }

    #[inline(always)]
    pub(super) fn query<'a>(&self, queue: usize, lookup: Lookup<'a>) -> Query<'a> {
        let (input, vc) = self.place(queue);
        lookup.query(input, vc, self.front(queue))
    }

    /// The route that a head asks for in this cycle, with only the output VCs that it can take.
    #[inline(always)]
    pub fn select_route(
        &self,
        queue: usize,
        outputs: &OutputUnits,
        lookup: Lookup,
        transfers: &mut Transfers,
    ) -> Route {
        match self.route.selection {
            Selection::Oblivious => self.open(queue, self.route(queue, lookup), outputs, lookup),
            _ => self.adapt(queue, outputs, lookup, transfers),
        }
    }

    #[inline(never)]
    fn adapt(
        &self,
        queue: usize,
        outputs: &OutputUnits,
        lookup: Lookup,
        transfers: &mut Transfers,
    ) -> Route {
        let query = self.query(queue, lookup);
        let ways = &mut query.alternatives()[..];
        ways.iter_mut().for_each(|way| way.route = query.in_bank(way.route));
        let chosen = if ways.is_empty() { None } else { self.select(queue, ways, outputs, lookup) };
        let (route, place) = match chosen {
            Some(chosen) => chosen,
            None => (self.open(queue, query.route(), outputs, lookup), 0),
        };
        transfers.selections.push(Selected { queue, route, place });
        route
    }

    #[inline(always)]
    fn open(&self, queue: usize, route: Route, outputs: &OutputUnits, lookup: Lookup) -> Route {
        let (free, length) =
            (route.channels & outputs.free(route.output), || self.length(queue, lookup));
        Route { channels: outputs.with_room(route.output, free, length), ..route }
    }

    /// The alternative that a head takes, if any, and its place among them.
    #[inline(never)]
    fn select(
        &self,
        queue: usize,
        ways: &[Alternative],
        outputs: &OutputUnits,
        lookup: Lookup,
    ) -> Option<(Route, u8)> {
        let open = |way: &Alternative| self.open(queue, way.route, outputs, lookup);
        let Selection::ShortestQueue { bias } = self.route.selection else {
            let ways = ways.iter().map(open).filter(|way| way.channels != 0);
            return Some((ways.min_by_key(|way| way.channels.count_zeros())?, 0));
        };
        let kept = self.route.kept.get(queue).copied().flatten();
        let place = kept.unwrap_or_else(|| shortest(ways, bias, outputs));
        Some((open(ways.get(usize::from(place))?), place))
    }

    /// Whether a head at the front of a queue has been routed, and holds no output VC yet.
    fn is_routing(&self, queue: usize) -> bool {
        let is_idle = !self.states.is_waiting(queue) && self.held(queue).is_none();
        self.count(queue) > 0 && is_idle && self.front(queue).is_head()
    }

    pub(super) fn describe_lookup(&self, reader: &mut dyn Reader, view: &View, queue: usize) {
        let outputs = view.ports.outputs.len();
        let route = || match self.is_routing(queue) {
            true => Value::Number(self.route(queue, view.lookup).output.into()),
            false => Value::Idle,
        };
        let (ways, cycles) = (outputs as f64, view.design.route_cycles);
        let price = |context: &Context, _| match view.design.lookahead {
            // The header brings the output's number.
            Some(_) => routing(decoder(ways), 0.0).on_path(Step::new(decoder_depth(ways), cycles)),
            None => lookup_price(context, ways, |depth| Step::new(depth, cycles)),
        };
        reader.instance("route_lookup", Cell::new(&price).showing(Shown::Nothing), |reader| {
            reader.output("output", bits_for(outputs), route);
        });
    }

    /// Describes a queue's selection logic, if the routing is adaptive. Queues are weighed only
    /// where a packet enters the network.
    pub(super) fn describe_selection(&self, reader: &mut dyn Reader, view: &View, queue: usize) {
        let View { design, ports, wires, .. } = *view;
        let (outputs, vcs) = (ports.outputs.len(), design.channels());
        let is_entry = !ports.inputs[usize::from(self.place(queue).0)].is_hop;
        let weighs = match self.route.selection {
            Selection::MostFree { .. } => false,
            Selection::ShortestQueue { .. } if is_entry => true,
            _ => return,
        };
        let room = |plan: &LinkPlan| plan.credits.saturating_mul(plan.link.channels.into());
        let price = |context: &Context, _| match weighs {
            true => shortest_queue_price(
                context,
                outputs as f64,
                ports.outputs.iter().map(room).max().unwrap_or(0).into(),
            ),
            false => most_free_price(context, outputs as f64, vcs.into()),
        };
        let chosen = |part: fn(Route) -> u64| {
            let selection = wires.transfers.selections.iter().find(|it| it.queue == queue);
            let open = selection.filter(|it| it.route.channels != 0);
            open.map_or(Value::Idle, |it| Value::Number(part(it.route)))
        };
        reader.instance("selector", Cell::new(&price), |reader| {
            reader.output("output", bits_for(outputs), || chosen(|way| way.output.into()));
            reader.output("channels", vcs.into(), || chosen(|way| way.channels));
            if let Some(&kept) = self.route.kept.get(queue) {
                reader.register("has_chosen", 1u32, || kept.is_some().into());
                reader.register("detours", 1u32, || (kept > Some(0)).into());
            }
        });
    }
}

/// The place of the way with the least hops times flits queued. All but the first start at `bias`.
fn shortest(ways: &[Alternative], bias: u32, outputs: &OutputUnits) -> u8 {
    let wait = |&place: &usize| {
        let queued = outputs.claimed(ways[place].route.output);
        Cycle::from(ways[place].hops) * queued + if place == 0 { 0 } else { bias.into() }
    };
    (0..ways.len()).min_by_key(wait).unwrap_or(0) as u8
}

/// `step` puts its depth on a flit's path.
pub fn lookup_price(context: &Context, outputs: f64, step: impl Fn(f64) -> Step) -> Price {
    let address = f64::from(context.format.destination);
    let (table_bits, area, depth) = match context.routing {
        // A table is constant, so it is gates and not storage.
        RouteLogic::Table => {
            let bits = context.terminals * log2(outputs);
            (bits, bits * GATE / 2.0, decoder_depth(context.terminals) + address)
        }
        RouteLogic::Tag | RouteLogic::Comparisons { fields: 0 } => (0.0, 0.0, 0.0),
        // Tests each field for "less" and "greater" against a constant.
        RouteLogic::Comparisons { fields } => {
            let fields = f64::from(fields);
            let area = 2.0 * GATE * address + first_of(fields + 1.0) + encoder(outputs);
            let depth = 1.0 + log2(address / fields) + first_of_depth(fields) + log2(outputs);
            (0.0, area, depth)
        }
    };
    routing(area, table_bits).on_path(step(depth))
}

/// For each output it tests the room in every VC, counts the open ones in unary, and
/// holds that count against the highest.
fn most_free_price(context: &Context, outputs: f64, vcs: f64) -> Price {
    // Comparisons give every alternative as they are, but a table needs a bit for each output.
    let table_bits =
        if context.routing == RouteLogic::Table { context.terminals * outputs } else { 0.0 };
    let length = f64::from(context.format.length);
    // This takes the place of the VC state's test, which is billed there.
    let room = outputs * vcs * comparator(length) - room_test(context, outputs, vcs);
    let tally = GATE * vcs * (vcs - 1.0);
    let choice = outputs * (tally + vcs * (3.0 * GATE + MUX2)) + first_of(outputs);
    let depth = 2.0 * (vcs - 1.0) + log2(outputs) + log2(vcs);
    routing(table_bits * GATE / 2.0 + room + choice, table_bits)
        .on_path(Step::new(depth + first_of_depth(outputs) + MUX2_DEPTH, 0))
}

/// For each of two ways it picks the count of queued flits, and multiplies that by the hops.
fn shortest_queue_price(context: &Context, outputs: f64, flits: f64) -> Price {
    let (count, hops) = (log2(flits + 1.0), log2(context.terminals));
    let table_bits = 2.0 * context.terminals * hops;
    let each_way = count * (selector(outputs) + hops * (FULL_ADDER + GATE));
    let choice = comparator(count + hops) + log2(outputs) * MUX2;
    let depth = log2(outputs) + 2.0 * MUX2_DEPTH * log2(hops) + 2.0 * carry_depth(count + hops);
    routing(table_bits * GATE / 2.0 + 2.0 * each_way + choice, table_bits)
        .on_path(Step::new(depth + MUX2_DEPTH, 0))
}

fn routing(area: f64, table_bits: f64) -> Price {
    Price { billed_as: Some(Measure::RoutingGates), event: Some(Event::Packet), ..Price::of(area) }
        .count(Measure::RoutingTableBits, table_bits)
}
