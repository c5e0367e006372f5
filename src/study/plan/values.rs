//! The values of `KEY=a,b,c` and `KEY=from:to:step`.

use super::MAX_POINTS;
use crate::base::error::{Error, Result};
use crate::config::error::shown;

/// Each item between commas, with every range written out.
pub fn expand(list: &str, has_ranges: bool) -> Result<Vec<String>> {
    let mut values = Vec::new();
    for item in items(list.trim().trim_end_matches(',')) {
        let item = item.trim();
        if item.is_empty() {
            return Err(Error::new("a value is missing").remedy("write a,b,c or from:to:step"));
        }
        let parts: Vec<_> = item.split(':').map(str::trim).collect();
        if has_ranges && parts.len() > 1 && Decimal::of(parts[0]).is_some() {
            let malformed = |why| {
                Error::new(format!("the range `{}` {why}", shown(item)))
                    .remedy("write from:to:step, as in 0.1:0.5:0.05, or 2:64:x2 to multiply")
            };
            values.extend(range(&parts).map_err(malformed)?.take(MAX_POINTS + 1));
        } else {
            values.push(item.into());
        }
        if values.len() > MAX_POINTS {
            return Err(Error::new(format!("there are more than {MAX_POINTS} values")));
        }
    }
    Ok(values)
}

/// Splits at the commas that are not inside a list, a table or a string.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote, mut escaped, mut last) = (0usize, None, false, ',');
    list.split(move |c: char| {
        match (quote, c) {
            (Some(_), _) if escaped => escaped = false,
            (Some('"'), '\\') => escaped = true,
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            // Within a bare word, it is an apostrophe.
            (None, '"' | '\'') if !last.is_alphanumeric() => quote = Some(c),
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        last = c;
        c == ',' && depth == 0 && quote.is_none()
    })
}

fn range(
    parts: &[&str],
) -> std::result::Result<impl Iterator<Item = String> + use<>, &'static str> {
    let &[from, to, step] = parts else { return Err("does not have three parts") };
    let factor = step.strip_prefix(['x', 'X', '*']);
    let [Some(from), Some(to), Some(step)] = [from, to, factor.unwrap_or(step)].map(Decimal::of)
    else {
        return Err(
            "has a part that is no number of up to 15 digits before the point and 12 after",
        );
    };
    let multiplies = factor.is_some();
    let next = move |Decimal(value): Decimal| match multiplies {
        true => value.checked_mul(step.0).map(|it| Decimal(it / Decimal::ONE)),
        false => Some(Decimal(value + step.0)),
    };
    let rises = next(from).is_none_or(|second| second > from);
    if next(from) == Some(from) || (from != to && rises != (to > from)) {
        return Err("never reaches its end");
    }
    let values = std::iter::successors(Some(from), move |&it| next(it).filter(|&next| next != it));
    let within = move |value: &Decimal| if rises { *value <= to } else { *value >= to };
    Ok(values.take_while(within).map(Decimal::text))
}

/// In units of 10^-12, so that three steps of 0.1 make 0.3 and a range meets its end.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
struct Decimal(i128);

impl Decimal {
    const PLACES: usize = 12;
    const ONE: i128 = 10i128.pow(Self::PLACES as u32);

    fn of(text: &str) -> Option<Self> {
        let number: f64 = text.replace('_', "").parse().ok().filter(|it: &f64| it.abs() < 1e15)?;
        // This is the shortest decimal that gives the same float, and never has an exponent.
        let plain = number.to_string();
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let zeros = "0".repeat(Self::PLACES.checked_sub(fraction.len())?);
        format!("{whole}{fraction}{zeros}").parse().ok().map(Self)
    }

    fn text(self) -> String {
        let (sign, size) = (if self.0 < 0 { "-" } else { "" }, self.0.abs());
        let text = format!("{sign}{}.{:02$}", size / Self::ONE, size % Self::ONE, Self::PLACES);
        text.trim_end_matches('0').trim_end_matches('.').into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(list: &str) -> String {
        expand(list, true).unwrap().join(" | ")
    }

    #[test]
    fn a_range_includes_its_end_and_has_no_rounding_errors() {
        assert_eq!(values("0.1:0.5:0.1"), "0.1 | 0.2 | 0.3 | 0.4 | 0.5");
        assert_eq!(values("0 : 1 : .3"), "0 | 0.3 | 0.6 | 0.9");
        assert_eq!(values("1e3:3_000:1e3, 7,"), "1000 | 2000 | 3000 | 7");
        assert_eq!(values("1:-1:-1,4:4:1"), "1 | 0 | -1 | 4");
        assert_eq!(values("2:20:x2,1:0.25:x0.5"), "2 | 4 | 8 | 16 | 1 | 0.5 | 0.25");
    }

    #[test]
    fn a_comma_inside_a_value_does_not_end_it() {
        assert_eq!(values("[4,4], [8,[2,2]]"), "[4,4] | [8,[2,2]]");
        assert_eq!(values(r#"{a="},",b=1},"x\",y",'z\',o'clock,a:b"#).matches('|').count(), 4);
    }

    #[test]
    fn a_range_without_an_end_is_refused() {
        for (list, why) in [
            ("1:5:0", "never reaches"),
            ("5:1:1", "never reaches"),
            ("0:8:x2", "never reaches"),
            ("1:5", "three parts"),
            ("1:inf:1", "no number"),
            ("0:1e14:1e-9", "more than"),
            ("1,,2", "missing"),
            ("", "missing"),
        ] {
            let message = expand(list, true).unwrap_err().to_string();
            assert!(message.contains(why), "{list}: {message}");
        }
    }
}
