//! `[routing.table]`: routes that the user writes, a table for each switch.

mod arrival;

use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::mask::low_bits;
use crate::base::{Port, SwitchId, TerminalId, Vc};
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::schema::describe;
use crate::config::values::Whole;
use crate::routing::{ByInput, Case, Reach, Route, Table};
use crate::switch::design::MAX_VCS;
use crate::topology::Graph;

/// Stands for each destination that has no entry of its own.
pub const REST: &str = "rest";
const MAX_ENTRIES: u64 = 1 << 24;

type Channels = Vec<Whole<Vc, 0, { MAX_VCS as u64 - 1 }>>;
type Output = Whole<Port, 0, { Port::MAX as u64 - 1 }>;

/// By switch's name, and then by destination.
pub struct TableSpec(BTreeMap<String, BTreeMap<String, Vec<Entry>>>);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// The name of the next switch. An entry has this or `output`.
    to: Option<String>,
    /// The number of the output port.
    output: Option<Output>,
    /// The VCs that a packet may take there. Default: all.
    channels: Option<Channels>,
    /// The switch from which a packet must have come for the entry to hold. Default: any, or a
    /// terminal.
    from: Option<String>,
    /// With `from`: the VCs in one of which it must have come. Default: any.
    from_channels: Option<Channels>,
}

/// An entry as a table, or as only its `to` or its `output`; or a list of those.
struct Shorthand(Vec<Entry>);

describe!([] Shorthand, |generator| {
    let entry = generator.subschema_for::<Entry>();
    json_schema!({ "anyOf": [{ "type": "string" }, generator.subschema_for::<Output>(), entry, { "type": "array", "items": { "anyOf": [{ "type": "string" }, { "type": "object" }, generator.subschema_for::<Output>()] } }] })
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
            type Value = Vec<Entry>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str(
                    "the next switch's name, an output's number, a table, or a list of those",
                )
            }

            fn visit_str<E>(self, to: &str) -> Result<Vec<Entry>, E> {
                Ok(vec![Entry { to: Some(to.into()), ..Entry::default() }])
            }

            fn visit_u64<E: de::Error>(self, output: u64) -> Result<Vec<Entry>, E> {
                let output = Whole::deserialize(de::value::U64Deserializer::new(output))?;
                Ok(vec![Entry { output: Some(output), ..Entry::default() }])
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<Entry>, A::Error> {
                Entry::deserialize(MapAccessDeserializer::new(map)).map(|entry| vec![entry])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Vec<Entry>, A::Error> {
                let items = Vec::<Shorthand>::deserialize(SeqAccessDeserializer::new(items))?;
                Ok(items.into_iter().flat_map(|item| item.0).collect())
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
        self.0.values().flat_map(BTreeMap::values).flatten().any(|entry| entry.output.is_some())
    }

    /// Refuses a table by which some packet would go astray, and finds the pairs that it leaves out.
    pub fn reach(&self, graph: &Graph, channels: u8, misroutes: bool) -> Checked<Option<Reach>> {
        arrival::check(graph, &self.build(graph, channels)?, channels, misroutes)
    }

    pub fn build(&self, graph: &Graph, channels: u8) -> Checked<ByInput> {
        if u64::from(graph.switches()) * u64::from(graph.terminals()) > MAX_ENTRIES {
            return Err(ConfigError::new(
                "",
                format!("would have more than {MAX_ENTRIES} entries"),
            )
            .remedy("remove it, and let the table be generated"));
        }
        let numbers: BTreeMap<_, _> =
            (0..graph.switches()).map(|switch| (graph.switch_name(switch), switch)).collect();
        let (mut routes, mut cases) = (BTreeMap::new(), Vec::new());
        for (name, entries) in &self.0 {
            let unknown =
                || ConfigError::unknown("", "switch", name, numbers.keys().map(String::as_str));
            let &switch = numbers.get(name).ok_or_else(|| unknown().under(name))?;
            for (key, list) in entries {
                let in_entry = |refusal: ConfigError| refusal.under(key).under(name);
                let destination = destination(key, graph).map_err(in_entry)?;
                let first = cases.len() as u32;
                let route = read(list, graph, switch, channels, &mut cases).map_err(in_entry)?;
                if routes
                    .insert((switch, destination), (route, first..cases.len() as u32))
                    .is_some()
                {
                    return Err(in_entry(ConfigError::new(
                        "",
                        "names a destination a second time",
                    )));
                }
            }
        }
        let entry = |switch, destination| {
            let (exit, output) = graph.exit(destination);
            let own = routes.get(&(switch, Some(destination))).cloned();
            own.or((exit == switch).then_some((Route::on_any_channel(output), 0..0)))
                .or_else(|| routes.get(&(switch, None)).cloned())
                .unwrap_or((Route::on_any_channel(Route::NOWHERE), 0..0))
        };
        let row = |switch| (0..graph.terminals()).map(|it| entry(switch, it).1).collect();
        let entries = (0..graph.switches()).filter(|_| !cases.is_empty()).map(row).collect();
        Ok(ByInput { table: Table::of(graph, |switch, it| entry(switch, it).0), cases, entries })
    }
}

/// Adds a list's entries that have a `from` to the `cases`, and gives the route of all other packets.
fn read(
    list: &[Entry],
    graph: &Graph,
    switch: SwitchId,
    channels: u8,
    cases: &mut Vec<Case>,
) -> Checked<Route> {
    for (index, entry) in list.iter().enumerate() {
        let route = entry.route(graph, switch, channels)?;
        let Some(from) = &entry.from else {
            if entry.from_channels.is_some() {
                return Err(ConfigError::senseless("from_channels", "the entry has no `from`"));
            }
            if index + 1 < list.len() {
                let refusal =
                    ConfigError::new("", "holds for all packets, so those after it never do");
                return Err(refusal.remedy("put it last").under(index));
            }
            return Ok(route);
        };
        let senders = graph.inputs(switch).map(|link| graph.links()[link].hop());
        let names: Vec<_> = senders.map(|hop| hop.map(|it| graph.switch_name(it.0))).collect();
        let inputs = (0..).zip(&names).filter(|it| it.1.as_ref() == Some(from));
        let inputs: Vec<_> = inputs.map(|it| it.0).collect();
        if inputs.is_empty() {
            return Err(ConfigError::new("", format!("no link leads here from `{}`", shown(from)))
                .expected_one_of(from, names.iter().flatten().map(String::as_str)));
        }
        cases.push(Case {
            inputs,
            channels: mask("from_channels", &entry.from_channels, channels)?,
            route,
        });
    }
    Ok(Route::on_any_channel(Route::NOWHERE))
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
        Ok(Route { output, channels: mask("channels", &self.channels, channels)? })
    }
}

fn mask(key: &str, listed: &Option<Channels>, channels: u8) -> Checked<u64> {
    let Some(listed) = listed else { return Ok(u64::MAX) };
    match listed.iter().fold(0, |mask, channel| mask | 1 << channel.0) {
        mask if mask != 0 && mask & !low_bits(channels) == 0 => Ok(mask),
        _ => Err(ConfigError::new(key, "must name channels that every hop has")
            .remedy(format!("those are 0 to {}", channels - 1))),
    }
}
