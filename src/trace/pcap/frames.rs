//! The frames of a pcap or pcapng file, each with its time and the link that it was seen on.

use std::io::{ErrorKind, Read};

use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, InterfaceDescriptionBlock, LegacyPcapBlock, PcapError, PcapHeader, nom};

use crate::base::error::{Error, Result};
use crate::trace::input::{Input, cannot_read};

const PCAPNG: [u8; 4] = *b"\n\r\r\n";
const MICROSECOND_PCAP: u32 = 0xa1b2_c3d4;
const NANOSECOND_PCAP: u32 = 0xa1b2_3c4d;
/// Some old Linuxes wrote this kind, whose frames have a longer header.
const MODIFIED_PCAP: u32 = 0xa1b2_cd34;
const MODIFIED_HEADER_BYTES: usize = 24;
/// The block that held frames in early pcapng files.
const OBSOLETE_PACKET: u32 = 2;
const CHUNK_BYTES: u64 = 1 << 20;
const MAX_BLOCK_BYTES: usize = 1 << 24;
const NANOSECONDS: i128 = 1_000_000_000;

pub struct Frame<'a> {
    /// Since 1970. A simple packet block has none.
    pub nanoseconds: Option<u64>,
    pub link_type: u16,
    pub wire_bytes: u32,
    /// As much as was captured.
    pub data: &'a [u8],
}

impl<'a> Frame<'a> {
    /// `unit` is that of the fraction of a second, in nanoseconds.
    fn of_pcap(block: &LegacyPcapBlock<'a>, unit: u64, link_type: u16) -> Self {
        let seconds = u64::from(block.ts_sec) * NANOSECONDS as u64;
        let nanoseconds = Some(seconds + u64::from(block.ts_usec) * unit);
        Self { nanoseconds, link_type, wire_bytes: block.origlen, data: block.data }
    }
}

pub fn is_magic(start: &[u8]) -> bool {
    let is = |magic: u32| start == magic.to_le_bytes() || start == magic.to_be_bytes();
    start == PCAPNG || [MICROSECOND_PCAP, NANOSECOND_PCAP, MODIFIED_PCAP].into_iter().any(is)
}

/// Shows every frame, in the order of the file.
pub fn read(input: &Input, mut visit: impl FnMut(Frame) -> Result<()>) -> Result<()> {
    let (mut bytes, mut buffer) = (input.bytes()?, Vec::new());
    let (mut state, mut number) = (State::Start, 1u64);
    let at =
        |number, error: Error| error.at(format_args!("{}: frame {number}", input.path.display()));
    loop {
        let added = bytes.by_ref().take(CHUNK_BYTES).read_to_end(&mut buffer);
        if added.map_err(|cause| at(number, cannot_read(cause)))? == 0 {
            let cut = || at(number, cannot_read(ErrorKind::UnexpectedEof.into()));
            return buffer.is_empty().then_some(()).ok_or_else(cut);
        }
        let mut rest = &buffer[..];
        loop {
            match state.step(&mut rest) {
                Ok(None) => {}
                Ok(Some(frame)) => {
                    visit(frame).map_err(|error| at(number, error))?;
                    number += 1;
                }
                Err(Halt::Hungry) => break,
                Err(Halt::Failed(error)) => return Err(at(number, error)),
            }
        }
        if rest.len() > MAX_BLOCK_BYTES {
            return Err(at(number, damaged(format!("it is over {MAX_BLOCK_BYTES} bytes long"))));
        }
        buffer.drain(..buffer.len() - rest.len());
    }
}

pub fn damaged(message: String) -> Error {
    Error::new(message).remedy("the file is damaged: copy or capture it again")
}

enum State {
    Start,
    Pcap(PcapHeader),
    /// The parser knows the modified kind only in the other byte order.
    BigEndianModified {
        link_type: u16,
    },
    Section {
        big_endian: bool,
        interfaces: Vec<Interface>,
    },
}

enum Halt {
    /// The next block is not all there.
    Hungry,
    Failed(Error),
}

impl From<nom::Err<PcapError<&[u8]>>> for Halt {
    fn from(cause: nom::Err<PcapError<&[u8]>>) -> Self {
        match cause {
            nom::Err::Incomplete(_) => Self::Hungry,
            _ => Self::Failed(damaged("its header cannot be parsed".into())),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl State {
    /// Takes one block off `bytes`, and gives its frame if it has one.
    fn step<'a>(&mut self, bytes: &mut &'a [u8]) -> std::result::Result<Option<Frame<'a>>, Halt> {
        match self {
            Self::Start if bytes.starts_with(&PCAPNG) => {
                *self = Self::Section { big_endian: false, interfaces: Vec::new() };
                Ok(None)
            }
            Self::Start if bytes.starts_with(&MODIFIED_PCAP.to_be_bytes()) => {
                let ([.., high, low], rest) =
                    bytes.split_first_chunk::<24>().ok_or(Halt::Hungry)?;
                let link_type = u16::from_be_bytes([*high, *low]);
                (*bytes, *self) = (rest, Self::BigEndianModified { link_type });
                Ok(None)
            }
            Self::BigEndianModified { link_type } => {
                let (_, frame) = pcap_parser::parse_pcap_frame_be(bytes)?;
                let body = bytes.get(MODIFIED_HEADER_BYTES..).ok_or(Halt::Hungry)?;
                let data;
                (data, *bytes) = body.split_at_checked(frame.data.len()).ok_or(Halt::Hungry)?;
                Ok(Some(Frame { data, ..Frame::of_pcap(&frame, 1000, *link_type) }))
            }
            Self::Start => {
                let (rest, header) = pcap_parser::parse_pcap_header(bytes)?;
                (*bytes, *self) = (rest, Self::Pcap(header));
                Ok(None)
            }
            Self::Pcap(header) => {
                let frame;
                (*bytes, frame) = match (header.is_modified_format(), header.is_bigendian()) {
                    (true, _) => pcap_parser::parse_pcap_frame_modified(bytes)?,
                    (false, true) => pcap_parser::parse_pcap_frame_be(bytes)?,
                    (false, false) => pcap_parser::parse_pcap_frame(bytes)?,
                };
                let unit = if header.is_nanosecond_precision() { 1 } else { 1000 };
                // The upper half of the link type tells whether frames end in their checksum.
                Ok(Some(Frame::of_pcap(&frame, unit, header.network.0 as u16)))
            }
            Self::Section { big_endian, interfaces } => {
                let block;
                (*bytes, block) = match big_endian {
                    true => pcap_parser::parse_block_be(bytes)?,
                    false => pcap_parser::parse_block_le(bytes)?,
                };
                match block {
                    Block::SectionHeader(section) => {
                        (*big_endian, *interfaces) = (section.big_endian(), Vec::new());
                    }
                    Block::InterfaceDescription(it) => {
                        interfaces.push(Interface::new(&it, *big_endian)?);
                    }
                    block => return Ok(frame_in(block, interfaces)?),
                }
                Ok(None)
            }
        }
    }
}

fn frame_in<'a>(block: Block<'a>, interfaces: &[Interface]) -> Result<Option<Frame<'a>>> {
    let is_obsolete = |kind: u32| [kind, kind.swap_bytes()].contains(&OBSOLETE_PACKET);
    let (interface, ticks, wire_bytes, data) = match block {
        Block::EnhancedPacket(it) => {
            let ticks = u64::from(it.ts_high) << 32 | u64::from(it.ts_low);
            (it.if_id, Some(ticks), it.origlen, &it.data[..it.packet_data().len()])
        }
        Block::SimplePacket(it) => (0, None, it.origlen, &it.data[..it.packet_data().len()]),
        Block::Unknown(it) if is_obsolete(it.block_type) => {
            return Err(Error::new("it is in a block of an obsolete kind")
                .remedy("save the capture again, as `editcap old.pcapng new.pcapng` does"));
        }
        _ => return Ok(None),
    };
    let undescribed = || damaged(format!("its interface, {interface}, is not described"));
    let interface = interfaces.get(interface as usize).ok_or_else(undescribed)?;
    let nanoseconds = ticks.map(|ticks| interface.nanoseconds(ticks)).transpose()?;
    Ok(Some(Frame { nanoseconds, link_type: interface.link_type, wire_bytes, data }))
}

struct Interface {
    link_type: u16,
    ticks_per_second: i128,
    offset_seconds: i64,
}

impl Interface {
    /// The parser's own methods know no binary resolution and no big-endian offset.
    fn new(block: &InterfaceDescriptionBlock, big_endian: bool) -> Result<Self> {
        let base: i128 = if block.if_tsresol & 0x80 == 0 { 10 } else { 2 };
        let too_short = || damaged("an interface's unit of time is too short".into());
        let ticks_per_second =
            base.checked_pow((block.if_tsresol & 0x7f).into()).ok_or_else(too_short)?;
        let offset_seconds =
            if big_endian { block.if_tsoffset.swap_bytes() } else { block.if_tsoffset };
        Ok(Self { link_type: block.linktype.0 as u16, ticks_per_second, offset_seconds })
    }

    fn nanoseconds(&self, ticks: u64) -> Result<u64> {
        let time = i128::from(ticks) * NANOSECONDS / self.ticks_per_second;
        u64::try_from(time + i128::from(self.offset_seconds) * NANOSECONDS)
            .map_err(|_| damaged("its time is not between the years 1970 and 2554".into()))
    }
}
