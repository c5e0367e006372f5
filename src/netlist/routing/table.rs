//! `[routing.table]`: routes that the user writes, a table for each switch.

use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::mask::low_bits;
use crate::base::packet::Header;
use crate::base::{Port, SwitchId, TerminalId, Vc};
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::schema::describe;
use crate::config::values::Whole;
use crate::routing::{Position, Route, Routing, Table};
use crate::switch::design::MAX_VCS;
use crate::topology::{End, Graph};

/// Stands for each destination that has no entry of its own.
const REST: &str = "rest";
const MAX_ENTRIES: u64 = 1 << 24;

type Output = Whole<Port, 0, { Port::MAX as u64 - 1 }>;

/// By switch's name, and then by destination.
pub struct TableSpec(BTreeMap<String, BTreeMap<String, Entry>>);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// The name of the next switch. An entry has this or `output`.
    to: Option<String>,
    /// The number of the output port.
    output: Option<Output>,
    /// The VCs that a packet may take there. Default: all.
    channels: Option<Vec<Whole<Vc, 0, { MAX_VCS as u64 - 1 }>>>,
}

/// An entry as a table, or as only its `to` or its `output`.
struct Shorthand(Entry);

describe!([] Shorthand, |generator| {
    let entry = generator.subschema_for::<Entry>();
    json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<Output>(), entry] })
});

describe!([] TableSpec, |generator| {
    json_schema!({
        "type": "object",
        "properties": {
            "file": {
                "description": "A file that holds the switches' tables. Default: none.",
                "type": "string",
            },
        },
        "additionalProperties": generator.subschema_for::<BTreeMap<String, Shorthand>>(),
    })
});

impl<'de> Deserialize<'de> for Shorthand {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Forms;
        impl<'de> Visitor<'de> for Forms {
            type Value = Entry;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("the next switch's name, an output's number, or a table")
            }

            fn visit_str<E>(self, to: &str) -> Result<Entry, E> {
                Ok(Entry { to: Some(to.into()), output: None, channels: None })
            }

            fn visit_u64<E: de::Error>(self, output: u64) -> Result<Entry, E> {
                let output = Whole::deserialize(de::value::U64Deserializer::new(output))?;
                Ok(Entry { to: None, output: Some(output), channels: None })
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Entry, A::Error> {
                Entry::deserialize(MapAccessDeserializer::new(map))
            }
        }
        input.deserialize_any(Forms).map(Self)
    }
}

impl<'de> Deserialize<'de> for TableSpec {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Switches;
        impl<'de> Visitor<'de> for Switches {
            type Value = TableSpec;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a table for each switch, or `{ file = \"routes.toml\" }`")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<TableSpec, A::Error> {
                let mut switches = BTreeMap::new();
                while let Some(name) = map.next_key::<String>()? {
                    if name == "file" {
                        // Its entries have been added already.
                        map.next_value::<String>()?;
                        continue;
                    }
                    let entries: BTreeMap<String, Shorthand> = map.next_value()?;
                    switches
                        .insert(name, entries.into_iter().map(|(key, it)| (key, it.0)).collect());
                }
                Ok(TableSpec(switches))
            }
        }
        input.deserialize_map(Switches)
    }
}

impl TableSpec {
    /// Whether it picks links by their outputs' numbers, and not only by where they lead.
    pub fn names_outputs(&self) -> bool {
        self.0.values().flat_map(BTreeMap::values).any(|entry| entry.output.is_some())
    }

    /// Refuses a table by which some packet would not arrive. If the switches misroute, a packet may
    /// turn up at any of them.
    pub fn check(&self, graph: &Graph, channels: u8, misroutes: bool) -> Checked<Table> {
        if u64::from(graph.switches()) * u64::from(graph.terminals()) > MAX_ENTRIES {
            return Err(ConfigError::new(
                "",
                format!("would have more than {MAX_ENTRIES} entries"),
            )
            .remedy("remove it, and let the table be generated"));
        }
        let numbers: BTreeMap<_, _> =
            (0..graph.switches()).map(|switch| (graph.switch_name(switch), switch)).collect();
        let mut routes = BTreeMap::new();
        for (name, entries) in &self.0 {
            let unknown =
                || ConfigError::unknown("", "switch", name, numbers.keys().map(String::as_str));
            let &switch = numbers.get(name).ok_or_else(|| unknown().under(name))?;
            for (key, entry) in entries {
                let in_entry = |refusal: ConfigError| refusal.under(key).under(name);
                let destination = destination(key, graph).map_err(in_entry)?;
                let route = entry.route(graph, switch, channels).map_err(in_entry)?;
                if routes.insert((switch, destination), route).is_some() {
                    return Err(in_entry(ConfigError::new(
                        "",
                        "names a destination a second time",
                    )));
                }
            }
        }
        let table = Table::of(graph, |switch, destination| {
            let (exit, output) = graph.exit(destination);
            let own = routes.get(&(switch, Some(destination))).copied();
            own.or((exit == switch).then_some(Route::on_any_channel(output)))
                .or(routes.get(&(switch, None)).copied())
                .unwrap_or(Route::on_any_channel(Route::NOWHERE))
        });
        (0..graph.terminals()).try_for_each(|it| check_arrives(graph, &table, it, misroutes))?;
        Ok(table)
    }
}

/// `None` for the rest.
fn destination(key: &str, graph: &Graph) -> Checked<Option<TerminalId>> {
    match key.parse() {
        Ok(terminal) if terminal < graph.terminals() => Ok(Some(terminal)),
        _ if key.eq_ignore_ascii_case(REST) => Ok(None),
        _ => Err(ConfigError::new("", "is no destination")
            .remedy(format!("give a terminal from 0 to {}, or `{REST}`", graph.terminals() - 1))),
    }
}

impl Entry {
    fn route(&self, graph: &Graph, switch: SwitchId, channels: u8) -> Checked<Route> {
        let ends = graph.links()[graph.outputs(switch)].iter();
        let names: Vec<_> = ends.map(|link| graph.node_name(link.to)).collect();
        let output = match (&self.to, self.output) {
            (Some(to), None) => names.iter().position(|name| name == to).ok_or_else(|| {
                ConfigError::new("", format!("no link leads from here to `{}`", shown(to)))
                    .expected_one_of(to, names.iter().map(String::as_str))
            })? as Port,
            (None, Some(Whole(output))) if usize::from(output) < names.len() => output,
            (None, Some(Whole(output))) => {
                return Err(ConfigError::new("", format!("there is no output {output}"))
                    .remedy(format!("the outputs are 0 to {}", names.len() - 1)));
            }
            _ => return Err(ConfigError::new("", "needs either `to` or `output`")),
        };
        let Some(listed) = &self.channels else { return Ok(Route::on_any_channel(output)) };
        match listed.iter().fold(0, |mask, channel| mask | 1 << channel.0) {
            mask if mask != 0 && mask & !low_bits(channels) == 0 => {
                Ok(Route { output, channels: mask })
            }
            _ => Err(ConfigError::new("channels", "must name channels that every hop has")
                .remedy(format!("those are 0 to {}", channels - 1))),
        }
    }
}

fn check_arrives(
    graph: &Graph,
    table: &Table,
    destination: TerminalId,
    misroutes: bool,
) -> Checked<()> {
    let header = Header { destination, ..Header::default() };
    // By switch, the first source whose packets passed it. Those of earlier sources arrived.
    let mut passed = vec![None; graph.switches() as usize];
    let entries = (0..graph.terminals()).map(|terminal| graph.entry(terminal).0);
    let elsewhere = (0..graph.switches()).filter(|_| misroutes);
    for (source, mut switch) in (0..).zip(entries.chain(elsewhere)) {
        let flaw = loop {
            match passed[switch as usize] {
                Some(first) if first == source => break Some("come back here in a circle"),
                Some(_) => break None,
                None => passed[switch as usize] = Some(source),
            }
            let output = table.route(Position::fresh(switch), &header).output;
            match graph.outputs(switch).nth(output.into()).map(|link| graph.links()[link].to) {
                Some(End::Switch(next, _)) => switch = next,
                Some(End::Terminal(terminal)) if terminal == destination => break None,
                Some(End::Terminal(_)) => break Some("are sent to another terminal"),
                None => break Some("find no entry here"),
            }
        };
        if let Some(flaw) = flaw {
            let message = if source < graph.terminals() {
                format!("packets from terminal {source} to terminal {destination} {flaw}")
            } else {
                format!("misrouted flits for terminal {destination} {flaw}")
            };
            let remedy = format!("give `{destination}` an entry that leads to it");
            return Err(ConfigError::new("", message)
                .remedy(remedy)
                .under(graph.switch_name(switch)));
        }
    }
    Ok(())
}
