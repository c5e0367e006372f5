//! The keys under `trace`, by which a sweep sets and varies what `run` takes as options.

use super::own_keys::{choice, flag, take_keys};
use crate::base::error::{Error, Result};
use crate::study::point::Replayed;
use crate::trace::Reading;
use crate::wave::Span;

/// Those besides `file`.
pub const READING_KEYS: [&str; 9] = [
    "window",
    "speed",
    "fold",
    "ignore_dependencies",
    "regions",
    "stations",
    "station_map",
    "chip",
    "collectives",
];

/// Takes the assignments to `trace` out of a list, and gives the trace that they describe.
pub fn take(assignments: &mut Vec<String>) -> Result<Option<Replayed>> {
    let (mut file, mut reading) = (None, Reading::default());
    let any = take_keys(assignments, "trace.", |key, value| {
        if key == "file" {
            file = Some(value.into());
            return Ok(());
        }
        read(&mut reading, key, value)
    })?;
    if any && file.is_none() {
        return Err(Error::new("a key under `trace` is set, but no trace is given"));
    }
    Ok(file.map(|file| Replayed { file, reading }))
}

fn read(reading: &mut Reading, key: &str, value: &str) -> Result<()> {
    match key {
        "window" => reading.window = Some(value.parse()?),
        "speed" => reading.speed = Some(value.parse()?),
        "fold" => reading.fold = flag(value)?,
        "ignore_dependencies" => reading.ignore_dependencies = flag(value)?,
        "regions" => reading.regions = Some(value.parse::<Span>()?.inclusive()),
        "stations" => reading.stations = Some(choice(value)?),
        "chip" => {
            reading.chip = Some(value.parse().map_err(|_| Error::new("not a chip's number"))?)
        }
        "collectives" => reading.collectives = Some(choice(value)?),
        "station_map" => reading.station_map = Some(value.into()),
        _ => {
            let known = READING_KEYS.into_iter().chain(["file"]);
            return Err(Error::new("unknown key").expected_one_of(key, known));
        }
    }
    Ok(())
}
