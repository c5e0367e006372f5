//! The bill of switches whose memories are banked, or whose wires set their area.

use serde_json::Value;

use crate::support::*;

fn bill(kind: &str, ports: u32, keys: &str, by: &str) -> Value {
    let keys: String = keys.split(' ').map(|key| format!(" switch.node.{key}")).collect();
    let sizes = format!("link.width=512 network={{topology='single',ports={ports}}}{keys}");
    json(&format!("cost hw/kinds/{kind}.toml --by {by} {}", set(&sizes)))
}

fn area(bill: &Value) -> f64 {
    number(bill, "total.area_mm2")
}

#[test]
fn a_switch_is_no_smaller_than_its_crossbars_wires() {
    for (by, rows) in [("component", "components"), ("instance", "instances")] {
        let bill = bill("wormhole", 16, "input_buffer.depth=2", by);
        // A flit has two marks, four bits of address and a valid bit; a wire takes 0.32 um.
        assert_near(area(&bill), (16.0 * 519.0 * 0.32e-3_f64).powi(2), 0.5);
        let rows = bill[rows].as_array().unwrap().iter();
        assert_near(rows.map(|it| number(it, "area_mm2")).sum(), area(&bill), 1e-4);
    }
    let deep = bill("wormhole", 16, "input_buffer.depth=256", "component");
    assert_near(area(&deep), number(&deep, "total.gates") * 1.06e-6, 1e-4);
}

#[test]
fn output_queues_in_banks_cost_about_what_as_many_slots_of_voqs_do() {
    let queued = |ports, depth| {
        let keys = format!("output_buffer.depth={depth} output_buffer.storage=sram");
        bill("output-queued", ports, &keys, "component")
    };
    let at_outputs = queued(64, 2048);
    let at_inputs =
        bill("islip", 64, "input_buffer.depth=32 input_buffer.storage=sram", "component");
    assert!((1.0..2.0).contains(&(area(&at_outputs) / area(&at_inputs))));
    // Twice the ports have twice the wire, and one more level of logic.
    let ghz = |bill: &Value| number(bill, "clock.estimated_ghz");
    assert!(ghz(&at_outputs) > ghz(&queued(32, 1024)) / 2.0);
    assert!(ghz(&at_outputs) > ghz(&at_inputs) / 2.0);
}
