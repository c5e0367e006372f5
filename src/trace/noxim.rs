//! Noxim's traffic tables: a line of `src dst [pir [por [t_on [t_off [t_period]]]]]` for each flow.

use itertools::Itertools;

use super::flows::{Flow, MAX_FLOWS};
use super::input::{Input, cannot_read};
use super::reading::Endpoints;
use super::sheet::{number, rows, shown};
use crate::base::error::{Error, Result};
use crate::base::{Cycle, LAST_CYCLE};

const FORM: &str = "a Noxim table's line is `src dst [pir [por [t_on [t_off [t_period]]]]]`";
/// These two are those of Noxim's default configuration, whose packets are 8 flits of 32 bits.
const USUAL_RATE: f64 = 0.01;
pub const USUAL_BYTES: u32 = 32;

/// How surely a text is a traffic table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    None,
    /// It reads as one, but has the marks of a matrix.
    Slight,
    /// It reads as either.
    Even,
    Sure,
}

struct Line {
    ends: [u64; 2],
    /// The chances of a packet in a cycle that follows one without, and one with a packet.
    pir: f64,
    por: f64,
    /// It sends after the first and before the second, in each period.
    window: [Option<Cycle>; 3],
}

/// The words of a line, less any comment.
fn words(line: &[u8]) -> Vec<&[u8]> {
    let text = line.split(|byte| b"%#".contains(byte)).next().unwrap_or_default();
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect()
}

/// Noxim passes over a line that starts with no number.
fn is_title(words: &[&[u8]]) -> bool {
    words.first().is_none_or(|word| word[0].is_ascii_alphabetic() || word[0] == b'/')
}

impl Line {
    fn read(words: &[&[u8]]) -> Result<Self> {
        if !(2..=7).contains(&words.len()) {
            return Err(Error::new("the line does not have 2 to 7 numbers").remedy(FORM));
        }
        let bad = |place: usize, complaint: &str| {
            let name = ["src", "dst", "pir", "por", "t_on", "t_off", "t_period"][place];
            Error::new(format!("`{}` as `{name}` {complaint}", shown(words[place]))).remedy(FORM)
        };
        // A negative number asks for the default.
        let given = |place: usize| {
            words.get(place).filter(|it| number::whole(it) != Err(number::Flaw::Negative))
        };
        let whole = |place: usize| match number::whole(words[place]) {
            Ok(number) if number <= LAST_CYCLE => Ok(number),
            Ok(_) => Err(bad(place, "is too large")),
            Err(flaw) => Err(bad(place, flaw.explain().0)),
        };
        let chance = |place: usize, usual| match given(place).map(|it| number::real(it, b' ')) {
            None => Ok(usual),
            Some(Ok(chance)) if chance <= 1.0 => Ok(chance),
            Some(Ok(_)) => Err(bad(place, "is above 1")),
            Some(Err(flaw)) => Err(bad(place, flaw.explain_real().0)),
        };
        let cycle = |place| given(place).map(|_| whole(place)).transpose();
        let (ends, pir) = ([whole(0)?, whole(1)?], chance(2, USUAL_RATE)?);
        let (por, on, off) = (chance(3, pir)?, cycle(4)?.filter(|&it| it > 0), cycle(5)?);
        let period = cycle(6)?.filter(|&it| it > 0);
        if off.is_some_and(|off| off <= on.unwrap_or(0)) {
            return Err(bad(5, "is not after `t_on`"));
        }
        if period.is_some_and(|period| period <= off.or(on).unwrap_or(0)) {
            return Err(bad(6, "is not after `t_on` and `t_off`"));
        }
        Ok(Self { ends, pir, por, window: [on, off, period] })
    }
}

/// `head` is the start of a text, with its lines ended by LF.
pub fn likeness(head: &[u8]) -> Likeness {
    let lines = || head.split(|&byte| byte == b'\n');
    let is_marked = lines().any(|line| line.trim_ascii_start().starts_with(b"%"));
    let mut titles = lines().take_while(|line| is_title(&words(line)));
    // That is a header, whose columns may be in another order.
    if titles.any(|line| line.contains(&b'\t') && !words(line).is_empty()) {
        return Likeness::None;
    }
    let rows = lines().map(words).skip_while(|it| is_title(it)).filter(|it| !it.is_empty());
    let rows = rows.take(1000).collect_vec();
    let sound = rows.iter().filter_map(|row| Line::read(row).ok()).collect_vec();
    let has_fraction = sound.iter().any(|line| line.pir.fract() != 0.0) && rows[0].len() > 2;
    // A table with a bad line is still one, and is refused for that line.
    let may_be_damaged = has_fraction && (is_marked || 2 * sound.len() > rows.len());
    if sound.is_empty() || sound.len() < rows.len() && !may_be_damaged {
        return Likeness::None;
    }
    let (count, width) = (rows.len(), rows[0].len());
    let value = |row: usize, column: usize| number::real(rows[row][column], b' ').ok();
    let counts_from = |first| (0..count).all(|row| value(row, 0) == Some((row + first) as f64));
    let is_even = rows.iter().all(|row| row.len() == width);
    let has_labels =
        is_even && count > 1 && width == count + 1 && (counts_from(0) || counts_from(1));
    if !(has_labels || is_even && width == count) || is_marked && has_fraction {
        return Likeness::Sure;
    }
    let has_no_diagonal = (0..count).all(|it| value(it, it + width - count) == Some(0.0));
    if sound.len() < count {
        Likeness::None
    } else if has_no_diagonal || sound.iter().any(|line| line.ends[0] == line.ends[1]) {
        Likeness::Slight
    } else if has_fraction || is_marked {
        Likeness::Sure
    } else {
        Likeness::Even
    }
}

pub fn ambiguous() -> Error {
    Error::new("this may be a Noxim traffic table, or a matrix")
        .remedy("start a table with a `%` comment, or put commas between a matrix's cells")
}

pub fn read(input: &Input, endpoints: &Endpoints) -> Result<Vec<Flow>> {
    let (mut lines, mut flows) = (Vec::new(), Vec::new());
    for (number, text) in (1..).zip(rows::lines(input)?) {
        let locate = |error: Error| error.at_line(&input.path, number);
        let text = text.map_err(|cause| locate(cannot_read(cause)))?;
        let words = words(&text);
        if words.is_empty() || lines.is_empty() && is_title(&words) {
            continue;
        }
        if lines.len() == MAX_FLOWS {
            return Err(locate(Error::new(format!("there are more than {MAX_FLOWS} flows"))));
        }
        let line = Line::read(&words).map_err(locate)?;
        let [source, destination] = line.ends.map(|end| endpoints.place(end).map_err(locate));
        let [on, stop, period] = line.window;
        flows.push(Flow {
            source: source?,
            destination: destination?,
            rate: line.pir,
            bytes: None,
            start: on.map_or(0, |on| on + 1),
            stop,
            period,
        });
        lines.push(line);
    }
    let by_source = lines.iter().zip(&mut flows).sorted_by_key(|it| it.0.ends[0]);
    for (_, own) in &by_source.chunk_by(|it| it.0.ends[0]) {
        settle_rates(own.collect()).map_err(|error| error.in_file(&input.path))?;
    }
    Ok(flows)
}

/// A source is a Markov chain of two states, by whether it sent in the last cycle. Each of its flows
/// gets its rate in the long run.
fn settle_rates(own: Vec<(&Line, &mut Flow)>) -> Result<()> {
    if own.iter().all(|it| it.0.pir == it.0.por) {
        return Ok(());
    }
    if !own.iter().map(|it| it.0.window).all_equal() {
        let source = own[0].0.ends[0];
        return Err(Error::new(format!(
            "source {source} has a `por` other than its `pir`, and flows with different times"
        ))
        .remedy("make each `por` its `pir`, which is then the flow's mean rate"));
    }
    let sum = |chance: fn(&Line) -> f64| own.iter().map(|it| chance(it.0)).sum::<f64>().min(1.0);
    let (starts, goes_on) = (sum(|it| it.pir), sum(|it| it.por));
    let busy = if starts > 0.0 { starts / (starts + 1.0 - goes_on) } else { 0.0 };
    for (line, flow) in own {
        flow.rate = (1.0 - busy) * line.pir + busy * line.por;
    }
    Ok(())
}
