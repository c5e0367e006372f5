//! What sends or receives a frame.

use std::fmt::{self, Display};
use std::net::IpAddr;

use serde::{Serialize, Serializer};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Station {
    Link([u8; 6]),
    Ip(IpAddr),
    /// Stands in for every address that a frame does not show.
    #[default]
    Unknown,
}

impl Station {
    pub fn link(address: &[u8]) -> Self {
        address.try_into().map_or(Self::Unknown, Self::Link)
    }

    pub fn is_group(self) -> bool {
        match self {
            Self::Link(address) => address[0] & 1 == 1,
            Self::Ip(IpAddr::V4(address)) => address.is_multicast() || address.is_broadcast(),
            Self::Ip(IpAddr::V6(address)) => address.is_multicast(),
            Self::Unknown => false,
        }
    }

    /// A link address has its digits in pairs between colons or hyphens, in fours between dots, or
    /// all together.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(address) = text.parse() {
            return Some(Self::Ip(address));
        }
        if text.eq_ignore_ascii_case("unknown") {
            return Some(Self::Unknown);
        }
        let groups: Vec<_> = text.split([':', '-', '.']).collect();
        let digits: String = match groups.len() {
            6 => groups.iter().map(|pair| format!("{pair:0>2}")).collect(),
            1 | 3 => groups.concat(),
            _ => return None,
        };
        let regular = digits.len() == 12 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let address = u64::from_str_radix(&digits, 16).ok().filter(|_| regular)?;
        Some(Self::link(&address.to_be_bytes()[2..]))
    }
}

impl Display for Station {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Link(address) => out.write_str(&address.map(|it| format!("{it:02x}")).join(":")),
            Self::Ip(address) => address.fmt(out),
            Self::Unknown => out.write_str("unknown"),
        }
    }
}

impl Serialize for Station {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}
