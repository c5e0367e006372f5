//! Tells a trace's format by its content.

use super::input::Input;
use super::noxim::{self, Likeness};
use super::reading::Reading;
use super::sheet::rows;
use super::{chakra, flows, goal, matrix, native, netrace, pcap, tenstorrent};
use crate::base::error::{Error, Result};
use crate::base::foreign::{Role, refuse_text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Native,
    Netrace,
    Capture,
    Tenstorrent,
    Goal,
    Chakra,
    Matrix,
    Flows,
    Noxim,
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
        goal::refuse_binary(&input.head(8)?)?;
        if chakra::is_trace(input)? {
            return Ok(Self::Chakra);
        }
        let head = rows::head(input)?;
        if goal::is_schedule(&head) {
            return Ok(Self::Goal);
        }
        let [trace, flows] =
            [native::SCHEMA, flows::SCHEMA].map(|it| it.find(&head).map_or(0, |(_, named)| named));
        if trace.max(flows) < native::SCHEMA.required {
            refuse_text(&head, Role::Traffic)?;
            match noxim::likeness(&head) {
                Likeness::Sure => return Ok(Self::Noxim),
                Likeness::Even => return Err(noxim::ambiguous()),
                Likeness::Slight | Likeness::None => {}
            }
        }
        if tenstorrent::is_json(&head) {
            return Ok(Self::Tenstorrent);
        }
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
            Self::Goal => "GOAL schedule",
            Self::Chakra => "Chakra execution trace",
            Self::Matrix => "traffic matrix",
            Self::Flows => "flow list",
            Self::Noxim => "Noxim traffic table",
        }
    }

    /// Refuses what only another format can do.
    pub fn check(self, reading: &Reading) -> Result<()> {
        let timed = [
            ("--window", reading.window.is_some()),
            ("--ignore-dependencies", reading.ignore_dependencies),
        ];
        if let Some((option, _)) =
            timed.iter().find(|it| it.1 && matches!(self, Self::Goal | Self::Chakra))
        {
            let message = format!("`{option}` needs fixed times, and a {} has none", self.name());
            return Err(Error::new(message).remedy("run it with `--record`, and use that record"));
        }
        let options = [
            ("--collectives", reading.collectives.is_some(), Self::Chakra),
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
