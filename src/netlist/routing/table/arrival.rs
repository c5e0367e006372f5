//! Follows every packet through a user's table.

use crate::base::TerminalId;
use crate::base::mask::{low_bits, ones};
use crate::base::packet::Header;
use crate::config::error::{Checked, ConfigError};
use crate::routing::{ByInput, Position, Reach, Routing, start};
use crate::topology::{End, Graph};

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// Its packets are being followed.
    Open,
    Arrives,
    /// Some of its packets come to a switch that has no entry for them.
    Stops,
}

struct Follower<'a> {
    graph: &'a Graph,
    routing: &'a ByInput,
    /// Those that every hop has.
    channels: u64,
    /// For each switch's plain entry and then each case: the last destination that used it.
    fates: Vec<Option<(TerminalId, Fate)>>,
}

/// If the switches misroute, a flit may turn up at any of them, so no entry may be missing.
pub fn check(
    graph: &Graph,
    routing: &ByInput,
    channels: u8,
    misroutes: bool,
) -> Checked<Option<Reach>> {
    let channels = low_bits(channels);
    let fates = vec![None; graph.switches() as usize + routing.cases.len()];
    let mut follower = Follower { graph, routing, channels, fates };
    let refuse = |packets: String, destination, (at, flaw): (Position, &str)| {
        ConfigError::new("", format!("{packets} terminal {destination} {flaw}"))
            .remedy(format!("give `{destination}` an entry that leads to it"))
            .under(graph.switch_name(at.switch))
    };
    let reach = Reach::of(graph, |source, destination| {
        let fate = follower.follow(start(graph, source), destination, misroutes);
        fate.map_err(|flaw| refuse(format!("packets from terminal {source} to"), destination, flaw))
    })?;
    for destination in (0..graph.terminals()).filter(|_| misroutes) {
        for at in (0..graph.switches()).map(Position::fresh) {
            let fate = follower.follow(at, destination, true);
            fate.map_err(|flaw| refuse("misrouted flits for".into(), destination, flaw))?;
        }
    }
    Ok(reach)
}

impl Follower<'_> {
    /// Whether all packets from a position arrive, or else where some go astray. Depth first.
    fn follow(
        &mut self,
        from: Position,
        destination: TerminalId,
        must_arrive: bool,
    ) -> Result<bool, (Position, &'static str)> {
        let Self { graph, routing, channels, ref mut fates } = *self;
        let header = Header { destination, ..Header::default() };
        // Each open entry, with its next hop and the channels of that which are still to be followed.
        let (mut path, mut at) = (Vec::<(usize, Position, u64)>::new(), from);
        loop {
            let case = routing.case(at, destination).map(|it| graph.switches() as usize + it);
            let entry = case.unwrap_or(at.switch as usize);
            let route = routing.route(at, &header);
            let end =
                graph.outputs(at.switch).nth(route.output.into()).map(|it| graph.links()[it].to);
            let fate = match (fates[entry].filter(|it| it.0 == destination), end) {
                (Some((_, Fate::Open)), _) => return Err((at, "come back here in a circle")),
                (Some((_, fate)), _) => fate,
                (None, Some(End::Switch(switch, input))) => {
                    let next = Position { switch, input, channel: 0 };
                    let left = if routing.cases.is_empty() { 1 } else { route.channels & channels };
                    path.push((entry, next, left));
                    Fate::Open
                }
                (None, Some(End::Terminal(terminal))) if terminal == destination => Fate::Arrives,
                (None, Some(End::Terminal(_))) => return Err((at, "are sent to another terminal")),
                (None, None) if must_arrive => return Err((at, "find no entry here")),
                (None, None) => Fate::Stops,
            };
            fates[entry] = Some((destination, fate));
            if fate == Fate::Stops {
                path.iter().for_each(|it| fates[it.0] = Some((destination, fate)));
                return Ok(false);
            }
            while let Some((entry, ..)) = path.pop_if(|it| it.2 == 0) {
                fates[entry] = Some((destination, Fate::Arrives));
            }
            let Some((_, next, left)) = path.last_mut() else { return Ok(true) };
            at = Position { channel: ones(*left).next().unwrap_or(0) as u8, ..*next };
            *left &= *left - 1;
        }
    }
}
