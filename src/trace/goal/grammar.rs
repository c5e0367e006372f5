//! The statements of GOAL: those that LogGOPSim's `txt2bin` takes, with freer spacing and case.

use winnow::Parser;
use winnow::ascii::{Caseless, digit1, space0};
use winnow::combinator::{alt, eof, opt, peek, preceded};
use winnow::error::{ContextError, ModalResult};
use winnow::token::{one_of, take_while};

use crate::base::error::{Error, Result};
use crate::program::Moment;
use crate::trace::sheet::shown;

/// `txt2bin` keeps -1 as this number, so a schedule may spell it either way.
pub const ANY: u64 = u32::MAX as u64;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Statement<'a> {
    NumRanks(u64),
    Rank(u64),
    Open,
    Close,
    Operation { label: Option<&'a [u8]>, operation: Operation, options: Options },
    Dependency { later: &'a [u8], earlier: &'a [u8], moment: Moment },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Calc { nanoseconds: u64 },
    Send { bytes: u64, to: u64 },
    Recv { from: u64 },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    pub tag: Option<u64>,
    pub cpu: Option<u64>,
    pub nic: Option<u64>,
}

/// A failure carries what was expected.
type Parsed<T> = ModalResult<T, ContextError<&'static str>>;

/// Takes the first statement off a line.
pub fn next<'a>(line: &mut &'a [u8]) -> Result<Statement<'a>> {
    let parsed = statement(line);
    *line = line.trim_ascii_start();
    parsed.map_err(|failure| {
        let expected = failure.into_inner().ok().and_then(|it| it.context().next().copied());
        let expected = expected.unwrap_or("a statement");
        Error::new(match *line {
            [] => format!("expected {expected}, but the line ends"),
            rest => format!("expected {expected}, but found `{}`", shown(rest)),
        })
        .remedy(
            "statements are as `a: send 64b to 1 tag 0`, `b: recv 64b from 1 tag 0`, \
             `c: calc 100` and `c requires b`, one to a line",
        )
    })
}

fn statement<'a>(line: &mut &'a [u8]) -> Parsed<Statement<'a>> {
    if let Some(brace) =
        opt(alt((word("{").value(Statement::Open), word("}").value(Statement::Close))))
            .parse_next(line)?
    {
        return Ok(brace);
    }
    let relation =
        alt((word("requires").value(Moment::End), word("irequires").value(Moment::Start)));
    if let Some((later, moment)) = opt((label, relation)).parse_next(line)? {
        let earlier = label.context("a label").parse_next(line)?;
        end.context("the end of the line").parse_next(line)?;
        return Ok(Statement::Dependency { later, earlier, moment });
    }
    let label = opt((label, word(":"))).parse_next(line)?.map(|(label, ())| label);
    if label.is_none() && has("num_ranks", line)? {
        return number.map(Statement::NumRanks).parse_next(line);
    }
    if label.is_none() && has("rank", line)? {
        return number.map(Statement::Rank).parse_next(line);
    }
    let operation = operation(line)?;
    Ok(Statement::Operation { label, operation, options: options(operation, line)? })
}

fn operation(line: &mut &[u8]) -> Parsed<Operation> {
    if has("calc", line)? {
        return Ok(Operation::Calc { nanoseconds: number(line)? });
    }
    let mut kind = alt((word("send").value(true), word("recv").value(false)))
        .context("`send`, `recv`, `calc` or a dependency");
    let (is_send, bytes) = (kind.parse_next(line)?, number(line)?);
    word("b").context("`b` after a whole number of bytes").parse_next(line)?;
    Ok(if is_send {
        Operation::Send {
            bytes,
            to: preceded(word("to").context("`to`"), number).parse_next(line)?,
        }
    } else {
        let from = preceded(word("from").context("`from`"), number_or_any).parse_next(line)?;
        Operation::Recv { from }
    })
}

/// In any order, and each at most once.
fn options(operation: Operation, line: &mut &[u8]) -> Parsed<Options> {
    let is_message = !matches!(operation, Operation::Calc { .. });
    let mut options = Options::default();
    loop {
        if is_message && options.tag.is_none() && has("tag", line)? {
            options.tag = Some(number_or_any(line)?);
        } else if options.cpu.is_none() && has("cpu", line)? {
            options.cpu = Some(number(line)?);
        } else if is_message && options.nic.is_none() && has("nic", line)? {
            options.nic = Some(number(line)?);
        } else {
            let expected = match is_message {
                true => "one each of `tag`, `cpu` and `nic`, or the end of the line",
                false => "`cpu` or the end of the line after a whole number of nanoseconds",
            };
            return end.context(expected).value(options).parse_next(line);
        }
    }
}

fn word<'a>(
    word: &'static str,
) -> impl Parser<&'a [u8], (), winnow::error::ErrMode<ContextError<&'static str>>> {
    (space0, Caseless(word)).void()
}

/// Takes a word, if it comes next.
fn has(text: &'static str, line: &mut &[u8]) -> Parsed<bool> {
    Ok(opt(word(text)).parse_next(line)?.is_some())
}

fn label<'a>(line: &mut &'a [u8]) -> Parsed<&'a [u8]> {
    let first = one_of(|byte: u8| byte.is_ascii_alphabetic() || byte == b'_');
    let rest = take_while(0.., |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_');
    preceded(space0, (first, rest).take()).parse_next(line)
}

fn number(line: &mut &[u8]) -> Parsed<u64> {
    preceded(space0, digit1.parse_to())
        .context("a whole number from 0 to 2^64 - 1")
        .parse_next(line)
}

fn number_or_any(line: &mut &[u8]) -> Parsed<u64> {
    if has("-1", line)? { Ok(ANY) } else { number(line) }
}

fn end(line: &mut &[u8]) -> Parsed<()> {
    preceded(space0, alt((eof.void(), peek(b'}').void()))).parse_next(line)
}
