//! Architectures, allocators, arbiters and routings from outside the crate.

use flitwise::kit::*;
use flitwise::{Extensions, Head, Netlist, Run, Verdict, Way};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::support::{MESH, files_in};

const PLAIN: &str = "switch.router={architecture='plain',input_buffer={depth=2}}";

/// A wormhole switch with fixed priorities, which makes one mistake if it is asked to.
#[derive(Debug, Deserialize, JsonSchema)]
struct Plain {
    #[serde(default)]
    mistake: Mistake,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
struct Mistake {
    kind: String,
}

impl Architecture for Plain {
    fn accepts(&self) -> &'static [Feature] {
        &[Feature::InputBuffer]
    }

    fn build(&self, placed: Placed) -> Switch {
        let size = Size::of_ports(placed.ports.inputs.len(), placed.ports.outputs.len());
        let allocator = || AllocationUnit::new(&placed.design.switch_allocator, size, placed.seed);
        Switch::new(PlainSwitch {
            allocator: (self.mistake.kind == "asks twice").then(allocator),
            inputs: InputUnits::new(placed),
            spare: Fifo::new(FifoShape::new(1, 1)),
            turn: Register::new(1, false),
            crossbar: SwitchTraversal::new(placed, placed.ports.inputs.len()),
            outputs: OutputUnits::new(placed),
            mistake: self.mistake.kind.clone(),
        })
    }
}

structure! {
    struct PlainSwitch {
        inputs: InputUnits,
        spare: Fifo,
        turn: Register<bool>,
        allocator: Option<AllocationUnit>,
        crossbar: SwitchTraversal,
        outputs: OutputUnits,
    }
    parameters {
        mistake: String,
    }
}

impl Logic for PlainSwitch {
    type Next = Option<Flit>;

    fn evaluate(&self, lookup: Lookup, wires: &mut Wires) -> Option<Flit> {
        let Wires { ready, flits, transfers, .. } = wires;
        if let Some(allocator) = &self.allocator {
            flits
                .requests
                .extend(ready.ones().flat_map(|it| [0, 1].map(|to| Request::new(it, to))));
            allocator.allocate(flits, lookup, |queue| self.inputs.front(queue));
        }
        let (makes, mut taken) = (|mistake| self.mistake == mistake, Vec::new());
        for queue in ready.ones().filter(|_| !(makes("counts ticks") && self.turn.q())) {
            let held = self.inputs.held(queue);
            let output = held.map_or_else(|| self.inputs.route(queue, lookup).output, |it| it.0);
            let has_vc = held.is_some() || self.outputs.free(output) != 0 || makes("interleaves");
            let has_credit = self.outputs.can_send(output, 0, lookup.now) || makes("overruns");
            if has_vc && has_credit && (!taken.contains(&output) || makes("collides")) {
                taken.push(output);
                transfers.hold(Hold { queue, output, vc: 0, cycles: 0 });
                let flit = self.inputs.read(transfers, queue);
                if !(makes("loses") && flit.is_head() && flit.is_tail()) {
                    self.crossbar.send(transfers, flit, output);
                }
            }
        }
        ready.ones().next().filter(|_| makes("hoards")).map(|queue| self.inputs.front(queue))
    }

    fn commit(&mut self, hoarded: Option<Flit>, _: &Wires) {
        self.spare.clock(false, hoarded);
        self.turn.clock(!self.turn.q());
    }
}

/// Grants requests in the order in which they come.
#[derive(Debug, Clone)]
struct Greedy;

impl Allocator for Greedy {
    fn allocate(&self, matching: &mut Matching) {
        let mut grants: Vec<Request> = Vec::new();
        for request in &matching.requests {
            if grants.iter().all(|it| it.input != request.input && it.output != request.output) {
                grants.push(*request);
            }
        }
        matching.requests = grants;
    }

    fn commit(&mut self, _: &Matching) {}

    fn cost(&self, _: f64) -> AllocatorCost {
        AllocatorCost { area: 1e6, depth: 10.0 }
    }
}

#[derive(Debug, Clone)]
struct Last;

impl Arbiter for Last {
    fn pick(&self, bids: &[Bid]) -> usize {
        bids[bids.len() - 1].requester
    }

    fn cost(&self, _: ArbiterSize) -> Option<ArbiterCost> {
        Some(ArbiterCost { pick: 1e6, update: 0.0, depth: 1.0 })
    }
}

/// The ways that lead nearer in a 4x4 mesh, that of dimension order first.
fn minimal(head: Head) -> Vec<Way> {
    let last = head.last_switch();
    let distance = |switch: u32| (switch % 4).abs_diff(last % 4) + (switch / 4).abs_diff(last / 4);
    let mut ways: Vec<_> =
        head.ways().filter(|way| distance(way.to()) < distance(head.switch())).collect();
    ways.sort_by_key(|way| way.to().abs_diff(head.switch()));
    ways
}

fn mesh(changes: &[&str]) -> Netlist {
    let mut extensions = Extensions::default();
    extensions.architecture::<Plain>("plain").unwrap();
    extensions.allocator("greedy", |_, _, _| Box::new(Greedy)).unwrap();
    extensions.arbiter("last", |_, _| Box::new(Last)).unwrap();
    extensions.adaptive_routing("with-escape", 1, minimal).unwrap();
    extensions.adaptive_routing("without-escape", 0, minimal).unwrap();
    let mut netlist = Netlist::load(MESH).unwrap().with(&extensions);
    let small = ["network.dims=[4,4]", "run={warmup=200,cycles=2000}"];
    small.iter().chain(changes).for_each(|change| netlist.set(change).unwrap());
    netlist
}

fn with_mistake(kind: &str) -> flitwise::Design {
    mesh(&[PLAIN, &format!("switch.router.mistake.kind='{kind}'")]).check().unwrap()
}

#[test]
fn a_sound_switch_conforms_and_has_a_bill() {
    assert_eq!(with_mistake("none").check_conformance(), Ok(()));
    // Each of 64 inputs has two slots, and each of 16 switches a spare one.
    assert_eq!(mesh(&[PLAIN]).bill().unwrap().figure("total.buffer_slots"), Some(144.0));
}

#[test]
fn the_conformance_kit_finds_each_mistake() {
    for (kind, words) in [
        ("collides", "is sent two flits in one cycle, in cycle"),
        ("overruns", "is sent a flit without a credit, in cycle"),
        ("asks twice", "makes two requests of an allocator that has one choice"),
        ("hoards", ".spare overflows, in cycle"),
        ("interleaves", "sends a flit out of order"),
        ("loses", "a flit or a credit is lost"),
        ("counts ticks", "results change when idle switches tick too"),
    ] {
        let told = with_mistake(kind).check_conformance().unwrap_err().to_string();
        assert!(told.contains(words), "{kind}: {told}");
    }
}

#[test]
fn a_run_ends_at_a_broken_rule_with_its_instance_and_cycle() {
    let messages = [0, 2].map(|source| (0, flitwise::Message::new(source, 1, 1)));
    let error =
        Run::new(with_mistake("collides")).messages(messages).simulate().unwrap_err().to_string();
    assert!(
        error.starts_with("s1_0.out")
            && error.ends_with("is sent two flits in one cycle, in cycle 2"),
        "{error}"
    );
}

#[test]
fn an_architecture_takes_only_its_own_keys_and_those_that_it_accepts() {
    let refusal = |changes| mesh(changes).check().unwrap_err().to_string();
    assert!(refusal(&[PLAIN, "switch.router.mistake.knid='a'"]).contains("did you mean `kind`?"));
    assert!(refusal(&[PLAIN, "switch.router.mistak={}"]).contains("did you mean `mistake`?"));
    assert!(
        refusal(&[PLAIN, "switch.router.crossbar={}"])
            .contains("a `plain` switch has no use for it")
    );
    assert!(refusal(&["switch.router.mistake={}"]).contains("it is for a `plain` switch"));
    assert!(refusal(&["switch.router.architecture=plane"]).contains("did you mean `plain`?"));
}

#[test]
fn an_allocator_and_an_arbiter_run_and_state_their_cost() {
    for (change, least) in [
        ("switch.router.switch_allocator.kind=greedy", 16e6),
        ("switch.router.switch_allocator.arbiter=last", 128e6),
    ] {
        let netlist = mesh(&[change]);
        assert_eq!(netlist.check().unwrap().check_conformance(), Ok(()));
        let gates = netlist.bill().unwrap().figure("total.arbiter_gates").unwrap();
        assert!((least..least + 1e6).contains(&gates), "{change}: {gates}");
    }
}

#[test]
fn an_adaptive_routing_is_proved_by_its_escape_channels_and_spreads_a_transpose() {
    let design = |routing: &str| {
        mesh(&[
            "traffic.pattern=transpose",
            "traffic.load=0.45",
            &format!("network.routing={routing}"),
        ])
        .check()
        .unwrap()
    };
    assert_eq!(design("without-escape").is_deadlock_free(), Ok(false));
    assert_eq!(design("with-escape").is_deadlock_free(), Ok(true));
    let saturates =
        |routing| Run::new(design(routing)).simulate().unwrap().verdict() == Verdict::Saturated;
    assert!(saturates("dimension-order") && !saturates("with-escape"));
}

#[test]
fn every_built_in_kind_conforms() {
    for file in files_in("hw/kinds".as_ref()) {
        assert_eq!(
            Netlist::load(&file).unwrap().check().unwrap().check_conformance(),
            Ok(()),
            "{file:?}"
        );
    }
}
