//! Writes any trace as a native one that replays alike.

use std::collections::BTreeMap;
use std::path::Path;

use super::feed::Decoder;
use super::record::Recorder;
use super::{Body, Trace};
use crate::base::Cycle;
use crate::base::error::{Error, Result};

/// Endings that promise a format that is only read.
const FOREIGN: [&str; 7] = ["pcap", "pcapng", "cap", "json", "tra", "goal", "et"];

impl Trace {
    /// Gives the number of messages.
    pub fn convert(self, output: &Path) -> Result<u64> {
        refuse_foreign_name(output)?;
        let path = self.path.clone();
        let written = self
            .into_messages()
            .and_then(|mut decoder| decoder.write(output).map(|()| decoder.extent().messages));
        written.map_err(|error| error.in_file(&path))
    }

    pub(super) fn into_messages(self) -> Result<Box<dyn Decoder>> {
        match self.body {
            Body::Messages(decoder) => Ok(decoder),
            Body::Program(program) => program.recorded(),
        }
    }
}

impl dyn Decoder {
    fn write(&mut self, output: &Path) -> Result<()> {
        let mut some_wait = false;
        self.scan(Cycle::MAX, |_, after| {
            some_wait |= !after.is_empty();
            Ok(())
        })?;
        let mut recorder =
            Recorder::with_columns(output, if some_wait { ",id,after" } else { "" })?;
        // Rows keep their positions, since those order the messages of one cycle.
        let (mut early, mut written) = (BTreeMap::new(), 0);
        self.scan(Cycle::MAX, |entry, after| {
            early.insert(entry.position, (entry, after));
            while let Some((entry, after)) = early.remove(&written) {
                recorder.write_entry(entry, some_wait.then_some(&after))?;
                written += 1;
            }
            Ok(())
        })?;
        recorder.finish()
    }
}

fn refuse_foreign_name(output: &Path) -> Result<()> {
    let name = output.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let unpacked = name.trim_end_matches(".gz").trim_end_matches(".bz2");
    let ending = unpacked.rsplit_once('.').map(|it| it.1).filter(|it| FOREIGN.contains(it));
    let Some(ending) = ending else { return Ok(()) };
    let error = Error::new(format!("only native traces are written, not .{ending}"));
    Err(error.in_file(output).remedy("end the name in .csv, .csv.gz or .csv.bz2"))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{file, messages, netrace};
    use super::super::{Reading, Target};
    use super::*;

    fn converted(trace: &[u8]) -> String {
        let (input, output) = (file(trace), file(""));
        let trace = Trace::open(input.path(), &Reading::default(), &Target::default()).unwrap();
        trace.convert(output.path()).unwrap();
        std::fs::read_to_string(output.path()).unwrap()
    }

    #[test]
    fn rows_keep_their_order_their_waits_and_their_multicasts() {
        let text =
            "Id;Cycle;Source;Destination;Bytes;After\na;9;0;All;8;c b\nb;5;1;0;0\nc;1;2;0;64\n";
        let expected = "cycle,source,destination,bytes,id,after\n\
                        9,0,all,8,0,2 1\n5,1,0,0,1,\n1,2,0,64,2,\n";
        assert_eq!(converted(text.as_bytes()), expected);
        assert_eq!(messages(text), messages(expected));
    }

    #[test]
    fn a_netrace_replays_alike() {
        let packets: Vec<_> = (0..3000).map(|id| (id / 2, vec![id as u32 * 2 + 1])).collect();
        let trace = netrace(&packets);
        assert_eq!(messages(converted(&trace)).unwrap(), messages(&trace).unwrap());
    }
}
