//! Writes Chakra files by protobuf's wire format, without the reader's own description of it.

use std::fs;
use std::io::Write;

use crate::support::Scratch;

pub const ALL_REDUCE: u64 = 0;
pub const ALL_GATHER: u64 = 2;
pub const BROADCAST: u64 = 5;

pub fn varint(value: u64) -> Vec<u8> {
    match value {
        0..128 => vec![value as u8],
        _ => [vec![value as u8 | 128], varint(value >> 7)].concat(),
    }
}

pub fn delimited(bytes: &[u8]) -> Vec<u8> {
    [&varint(bytes.len() as u64), bytes].concat()
}

fn integer(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn nested(field: u64, bytes: &[u8]) -> Vec<u8> {
    [varint(field << 3 | 2), delimited(bytes)].concat()
}

#[derive(Clone)]
pub struct Node(pub Vec<u8>);

impl Node {
    pub fn new(id: u64, node_type: u64) -> Self {
        Self([integer(1, id), integer(3, node_type)].concat())
    }

    pub fn compute(id: u64, microseconds: u64) -> Self {
        Self::new(id, 4).with(integer(7, microseconds))
    }

    pub fn send(id: u64, to: u64, bytes: u64) -> Self {
        Self::new(id, 5).attribute("comm_dst", integer(7, to)).number("comm_size", bytes)
    }

    pub fn receive(id: u64, from: u64, bytes: u64) -> Self {
        Self::new(id, 6).attribute("comm_src", integer(7, from)).number("comm_size", bytes)
    }

    pub fn collective(id: u64, comm_type: u64, bytes: u64) -> Self {
        Self::new(id, 7).number("comm_type", comm_type).number("comm_size", bytes)
    }

    /// PyTorch's description of its process groups.
    pub fn groups(id: u64, json: &str) -> Self {
        let inputs = nested(1, format!("['{json}']").as_bytes());
        Self::new(id, 1).named("## process_group:init ##").with(nested(8, &inputs))
    }

    pub fn named(self, name: &str) -> Self {
        self.with(nested(2, name.as_bytes()))
    }

    pub fn after(self, id: u64) -> Self {
        self.with(nested(5, &varint(id)))
    }

    pub fn controlled_by(self, id: u64) -> Self {
        self.with(integer(4, id))
    }

    pub fn on_cpu(self) -> Self {
        self.attribute("is_cpu_op", integer(27, 1))
    }

    pub fn in_group(self, name: &str) -> Self {
        self.attribute("pg_name", nested(29, name.as_bytes()))
    }

    pub fn number(self, name: &str, value: u64) -> Self {
        self.attribute(name, integer(9, value))
    }

    fn attribute(self, name: &str, value: Vec<u8>) -> Self {
        self.with(nested(10, &[nested(1, name.as_bytes()), value].concat()))
    }

    fn with(self, field: Vec<u8>) -> Self {
        Self([self.0, field].concat())
    }
}

pub fn file(nodes: &[Node]) -> Vec<u8> {
    file_with(nested(1, b"0.0.4"), nodes)
}

/// As Chakra's converter writes it.
pub fn pytorch_file(nodes: &[Node]) -> Vec<u8> {
    file_with(nested(2, &[nested(1, b"start_ts"), integer(13, 5)].concat()), nodes)
}

fn file_with(metadata: Vec<u8>, nodes: &[Node]) -> Vec<u8> {
    [&metadata]
        .into_iter()
        .chain(nodes.iter().map(|it| &it.0))
        .flat_map(|it| delimited(it))
        .collect()
}

/// A scratch folder whose `et` has a file for each rank.
pub fn folder(ranks: u64, nodes: impl Fn(u64) -> Vec<Node>) -> Scratch {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("et")).unwrap();
    for rank in 0..ranks {
        fs::write(scratch.path(&format!("et/job.{rank}.et")), file(&nodes(rank))).unwrap();
    }
    scratch
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

pub fn tar(files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    archive.into_inner().unwrap()
}
