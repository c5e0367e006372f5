//! The fields of Chakra's `et_def.proto` that a replay reads. The decoder skips the others.

use prost::{Enumeration, Message, Oneof};

/// The first message of a file.
#[derive(Message)]
pub struct GlobalMetadata {
    #[prost(string, tag = "1")]
    pub version: String,
    #[prost(message, repeated, tag = "2")]
    pub attr: Vec<Attribute>,
}

/// Every later one. Text is kept as bytes, since a name that is not UTF-8 does no harm.
#[derive(Message)]
pub struct Node {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(bytes, tag = "2")]
    pub name: Vec<u8>,
    #[prost(enumeration = "NodeType", tag = "3")]
    pub node_type: i32,
    #[prost(uint64, repeated, tag = "4")]
    pub ctrl_deps: Vec<u64>,
    #[prost(uint64, repeated, tag = "5")]
    pub data_deps: Vec<u64>,
    #[prost(uint64, tag = "7")]
    pub duration_micros: u64,
    #[prost(message, optional, tag = "8")]
    pub inputs: Option<IoInfo>,
    #[prost(message, repeated, tag = "10")]
    pub attr: Vec<Attribute>,
}

/// The attributes of a [`GlobalMetadata`], counted in no memory.
#[derive(Message)]
pub struct MetadataOutline {
    #[prost(message, repeated, tag = "2")]
    pub attr: Vec<()>,
}

/// The attributes of a [`Node`], counted in no memory.
#[derive(Message)]
pub struct NodeOutline {
    #[prost(message, repeated, tag = "10")]
    pub attr: Vec<()>,
}

#[derive(Message)]
pub struct IoInfo {
    #[prost(bytes, tag = "1")]
    pub values: Vec<u8>,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    /// `None` for a list, or for bytes.
    #[prost(oneof = "Value", tags = "3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29")]
    pub value: Option<Value>,
}

#[derive(Oneof)]
pub enum Value {
    #[prost(double, tag = "3")]
    Double(f64),
    #[prost(float, tag = "5")]
    Float(f32),
    #[prost(int32, tag = "7")]
    Int32(i32),
    #[prost(int64, tag = "9")]
    Int64(i64),
    #[prost(uint32, tag = "11")]
    Uint32(u32),
    #[prost(uint64, tag = "13")]
    Uint64(u64),
    #[prost(sint32, tag = "15")]
    Sint32(i32),
    #[prost(sint64, tag = "17")]
    Sint64(i64),
    #[prost(fixed32, tag = "19")]
    Fixed32(u32),
    #[prost(fixed64, tag = "21")]
    Fixed64(u64),
    #[prost(sfixed32, tag = "23")]
    Sfixed32(i32),
    #[prost(sfixed64, tag = "25")]
    Sfixed64(i64),
    #[prost(bool, tag = "27")]
    Bool(bool),
    #[prost(bytes, tag = "29")]
    Text(Vec<u8>),
}

impl Value {
    /// Writers disagree on the type of each attribute, so any type that holds an integer will do.
    pub fn integer(&self) -> Option<i128> {
        let whole = |real: f64| (real.fract() == 0.0).then_some(real as i128);
        match *self {
            Self::Double(real) => whole(real),
            Self::Float(real) => whole(real.into()),
            Self::Int32(it) | Self::Sint32(it) | Self::Sfixed32(it) => Some(it.into()),
            Self::Int64(it) | Self::Sint64(it) | Self::Sfixed64(it) => Some(it.into()),
            Self::Uint32(it) | Self::Fixed32(it) => Some(it.into()),
            Self::Uint64(it) | Self::Fixed64(it) => Some(it.into()),
            Self::Bool(it) => Some(it.into()),
            Self::Text(ref text) => str::from_utf8(text).ok()?.parse().ok(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Enumeration)]
pub enum NodeType {
    Invalid = 0,
    Metadata = 1,
    MemLoad = 2,
    MemStore = 3,
    Comp = 4,
    CommSend = 5,
    CommRecv = 6,
    CommColl = 7,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Enumeration)]
pub enum CommType {
    AllReduce = 0,
    Reduce = 1,
    AllGather = 2,
    Gather = 3,
    Scatter = 4,
    Broadcast = 5,
    AllToAll = 6,
    ReduceScatter = 7,
    ReduceScatterBlock = 8,
    Barrier = 9,
}

impl CommType {
    pub fn name(self) -> &'static str {
        match self {
            Self::AllReduce => "all-reduce",
            Self::Reduce => "reduce",
            Self::AllGather => "all-gather",
            Self::Gather => "gather",
            Self::Scatter => "scatter",
            Self::Broadcast => "broadcast",
            Self::AllToAll => "all-to-all",
            Self::ReduceScatter | Self::ReduceScatterBlock => "reduce-scatter",
            Self::Barrier => "barrier",
        }
    }
}
