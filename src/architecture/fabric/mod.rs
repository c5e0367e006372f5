//! The switches whose fabric is columns of two-by-two cells, in place of an allocator and a crossbar.

mod cascade;
mod cost;
mod switch;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::kit::*;

/// What the columns are wired to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Batcher,
    /// Gives each output one of the flits that want it, and drops the others.
    BatcherBanyan,
    Counting,
}

const KINDS: [(&str, Kind); 3] = [
    ("batcher", Kind::Batcher),
    ("batcher-banyan", Kind::BatcherBanyan),
    ("counting", Kind::Counting),
];

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Fabric {
    /// A sorting, self-routing or counting network in place of a crossbar.
    #[schemars(transform = one_of(&KINDS))]
    fabric: String,
}

impl Fabric {
    fn kind(&self) -> Checked<Kind> {
        Ok(kind_named("fabric", "fabric", &self.fabric, &KINDS)?.1)
    }
}

impl Architecture for Fabric {
    fn switching() -> Option<&'static str> {
        Some("drop")
    }

    fn is_implied(given: &Given) -> bool {
        given.mentions("fabric")
    }

    fn accepts(&self) -> &'static [Feature] {
        &[Feature::RouteLookup]
    }

    fn configure(&self, _: &mut SwitchDesign, given: &Given) -> Checked<()> {
        match self.kind()? {
            Kind::BatcherBanyan => Ok(()),
            _ => given.forbid(Feature::RouteLookup, "this fabric reads no destination"),
        }
    }

    fn needs(&self, _: &SwitchDesign) -> Needs {
        let service = match self.kind() {
            Ok(Kind::Batcher) => Some(Service::Sort),
            Ok(Kind::Counting) => Some(Service::Count),
            _ => None,
        };
        Needs { bufferless: Some(Bufferless::Drop), lone_flits: true, service, ..Needs::default() }
    }

    fn pipeline(&self, design: &SwitchDesign) -> Pipeline {
        Pipeline::bufferless(design)
    }

    fn build(&self, placed: Placed) -> Switch {
        Switch::new(switch::FabricSwitch::new(placed, self.kind().expect("the key was checked")))
    }

    fn rtl(&self, _: Placed) -> Checked<Instance> {
        Err(ConfigError::new("", "a sorting or counting fabric has no twin"))
    }
}
