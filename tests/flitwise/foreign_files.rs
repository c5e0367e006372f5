//! Other tools' files are refused for what they are.

use crate::support::*;

const FILES: &[(&[u8], &str)] = &[
    (b"PK\x03\x04\x14\x00\x06\x00[Content_Types].xml", "a workbook"),
    (b"PK\x03\x04\x14\x00\x00\x00trace.csv", "a zip archive"),
    (b"\x28\xb5\x2f\xfd\x24\x1f\xf9", "a zstd file"),
    (b"\xfd7zXZ\x00\x00\x04", "an xz file"),
    (b"\xff\xaa\xddDUMPI\x00\x00", "a DUMPI trace"),
    (b"hostname=n0\nnumprocs=4\nfileprefix=dumpi\n", "a DUMPI trace"),
    (b"\x03BOTF2\x00\x03", "an OTF2 trace"),
    (b"gem5\x12\x0a\x08system\x18\x80\xa0", "a gem5 protobuf trace"),
    (b"\n---------- Begin Simulation Statistics ----------\nsimTicks 5 # x\n", "gem5's statistics"),
    (b"   1000: system.ruby.network: injected 1 2\n", "a gem5 debug trace"),
    (b"# A torus\nimport sst\n", "an SST configuration"),
    (b"+ 2 /NodeList/0/DeviceList/0/TxQueue/Enqueue ns3::PppHeader (IP)\n", "an ns-3 ASCII trace"),
    (b"Creator \"igraph\"\nVersion 1\ngraph\n[\n node [ id 0 ]\n]\n", "a GML graph"),
    (b"graph [\n  node [\n    id 0\n  ]\n]\n", "a GML graph"),
    (b"{\"directed\": false, \"nodes\": [{\"id\": 0}], \"links\": []}", "a JSON graph"),
    (b"{\n \"traceEvents\": []}", "a Chrome or Kineto JSON trace"),
    (b"<?xml version=\"1.0\"?>\n<gexf version=\"1.2\"></gexf>", "a GEXF graph"),
    (b"*Vertices 2\n*Edges\n1 2\n", "a Pajek graph"),
    (b"router 0 node 0 router 1\nrouter 1 node 1\n", "a BookSim `anynet` file"),
];

#[test]
fn each_is_named_wherever_it_is_given() {
    let scratch = Scratch::new();
    let file = scratch.path("file");
    let pattern =
        |name| format!("check {MESH} --set traffic.pattern={name} --set traffic.file={file}");
    let network = format!("check {MESH} --set network={{topology='edge-list',file='{file}'}}");
    for (contents, what) in FILES {
        std::fs::write(&file, contents).unwrap();
        for line in [&format!("trace info {file}"), &pattern("flows"), &pattern("matrix"), &network]
        {
            let message = refusal(line);
            assert!(
                message.contains(&format!("this is {what}, which is not supported")),
                "{message}"
            );
        }
    }
}

#[test]
fn a_graph_is_no_trace_but_a_title_may_speak_of_one() {
    let scratch = Scratch::new();
    let graph = scratch.write("graph", "digraph { 0 -> 1 }");
    assert!(refusal(&format!("trace info {graph}")).contains("this is a DOT graph"));
    let trace =
        scratch.write("trace", "gem5 run, import sst\ncycle,source,destination,bytes\n0,0,1,8\n");
    assert_numbers(&json(&format!("trace info {trace}")), &[("messages", 1.0)]);
}
