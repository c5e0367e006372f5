//! Tells a trace's format by its content.

use super::input::Input;
use super::reading::Reading;
use super::sheet::rows;
use super::{flows, matrix, native, netrace, pcap, tenstorrent};
use crate::base::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Native,
    Netrace,
    Capture,
    Tenstorrent,
    Matrix,
    Flows,
}

impl Format {
    pub fn of(input: &Input) -> Result<Self> {
        let magic = input.head(4)?;
        if magic == netrace::MAGIC {
            return Ok(Self::Netrace);
        }
        if pcap::is_magic(&magic) {
            return Ok(Self::Capture);
        }
        let head = rows::head(input)?;
        if tenstorrent::is_json(&head) {
            return Ok(Self::Tenstorrent);
        }
        let [trace, flows] =
            [native::SCHEMA, flows::SCHEMA].map(|it| it.find(&head).map_or(0, |(_, named)| named));
        Ok(match trace.max(flows) {
            // The corner of a matrix may well say `source`.
            0 | 1 if matrix::find(&head).is_some() => Self::Matrix,
            _ if flows > trace => Self::Flows,
            _ => Self::Native,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Native => "native trace",
            Self::Netrace => "netrace file",
            Self::Capture => "packet capture",
            Self::Tenstorrent => "Tenstorrent NoC trace",
            Self::Matrix => "traffic matrix",
            Self::Flows => "flow list",
        }
    }

    /// Refuses what only another format can do.
    pub fn check(self, reading: &Reading) -> Result<()> {
        let options = [
            ("--regions", reading.regions.is_some(), Self::Netrace),
            ("--stations", reading.stations.is_some(), Self::Capture),
            ("--chip", reading.chip.is_some(), Self::Tenstorrent),
        ];
        let misplaced = options.into_iter().find(|&(_, given, format)| given && format != self);
        let Some((option, _, format)) = misplaced else { return Ok(()) };
        let message =
            format!("`{option}` is for a {}, and this is a {}", format.name(), self.name());
        Err(Error::new(message))
    }
}
