//! The built-in architectures compile outside the crate, so they use nothing but the public kit.

#[path = "../src/architecture/mod.rs"]
mod architecture;

use flitwise::kit::{self, Architecture, Registry};
use flitwise::{Extensions, Netlist, Run};

/// Adds each architecture again, under another name.
struct Copies(Extensions);

impl Registry for Copies {
    fn add<A: Architecture + serde::de::DeserializeOwned + schemars::JsonSchema>(
        &mut self,
        name: &'static str,
    ) {
        self.0.architecture::<A>(format!("outside-{name}").leak()).unwrap();
    }
}

#[test]
fn a_copy_from_outside_gives_the_same_results_and_the_same_bill() {
    let mut copies = Copies(Extensions::default());
    architecture::built_in(&mut copies);
    let netlist = |architecture: &str| {
        let mut netlist = Netlist::load("hw/mesh8x8.toml").unwrap().with(&copies.0);
        for change in [
            "network.dims=[3,3]",
            "run.cycles=500",
            &format!("switch.router.architecture={architecture}"),
        ] {
            netlist.set(change).unwrap();
        }
        let bill = netlist.bill().unwrap().to_string();
        (Run::new(netlist.check().unwrap()).simulate().unwrap().to_string(), bill)
    };
    assert_eq!(netlist("outside-vc-router"), netlist("vc-router"));
}
