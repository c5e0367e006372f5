//! Numbers as people and spreadsheets write them. Whole ones never pass through a float.

const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\'', '\u{2019}', '_'];
const DECIMAL_MARKS: [char; 2] = ['.', ','];

/// Why a cell is not a whole number.
#[derive(Debug, PartialEq, Eq)]
pub enum Flaw {
    Empty,
    NotANumber,
    Negative,
    Fraction,
    /// `1,000` is one in some countries and a thousand in others.
    Ambiguous,
    /// `1.23457E+11` is what a spreadsheet leaves of a long number.
    Rounded,
}

impl Flaw {
    /// As [`explain`](Self::explain), for a cell that may have a fraction.
    pub fn explain_real(&self) -> (&'static str, &'static str) {
        let remedy = match self {
            Self::Ambiguous => "save it without separators, and with more or fewer than 3 decimals",
            _ => "write a number, 0 or more",
        };
        (self.explain().0, remedy)
    }

    /// What is wrong with the cell, and the remedy.
    pub fn explain(&self) -> (&'static str, &'static str) {
        let whole = "write a whole number, 0 or more";
        match self {
            Self::Empty => ("is empty", whole),
            Self::NotANumber => ("is not a number", whole),
            Self::Negative => ("is negative", whole),
            Self::Fraction => ("has a fraction", whole),
            Self::Ambiguous => (
                "is ambiguous: its mark may be a thousands separator or a decimal mark",
                "save the column without separators or decimals",
            ),
            Self::Rounded => (
                "is in scientific notation, in which a spreadsheet rounds digits away",
                "write every digit: format the column as a number without decimals",
            ),
        }
    }
}

/// The number in a trimmed cell, or `u64::MAX` if it is larger.
pub fn whole(cell: &[u8]) -> Result<u64, Flaw> {
    match cell {
        [] => Err(Flaw::Empty),
        _ if cell.iter().all(u8::is_ascii_digit) => Ok(value_of(cell)),
        _ => decorated(String::from_utf8_lossy(cell).trim()),
    }
}

/// The number, 0 or more, in a trimmed cell of a file with this separator.
pub fn real(cell: &[u8], separator: u8) -> Result<f64, Flaw> {
    // Where commas or spaces part the cells, a point is a decimal mark.
    let has_decimal_point = b", ".contains(&separator) && cell.contains(&b'.');
    match whole(cell) {
        Ok(value) if value < u64::MAX => return Ok(value as f64),
        Err(Flaw::Ambiguous) if has_decimal_point => {}
        Ok(_) | Err(Flaw::Fraction | Flaw::Rounded) => {}
        Err(flaw) => return Err(flaw),
    }
    let text = String::from_utf8_lossy(cell);
    let plain = without_groups(text.trim()).unwrap_or_else(|| text.trim().into());
    let value = plain.replace(',', ".").parse::<f64>().ok();
    value.filter(|value| value.is_finite()).ok_or(Flaw::NotANumber)
}

fn value_of(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()))
}

fn decorated(text: &str) -> Result<u64, Flaw> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unzip();
    let exponent = exponent.map(str::parse::<i16>).transpose().map_err(|_| Flaw::NotANumber)?;
    let plain = without_groups(mantissa.unwrap_or(unsigned)).ok_or(Flaw::NotANumber)?;
    let (integer, decimals) = plain.split_once(DECIMAL_MARKS).unwrap_or((&plain, ""));
    let digits = [integer, decimals].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Flaw::NotANumber);
    }
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    if text.starts_with('-') {
        return Err(Flaw::Negative);
    }
    if exponent.is_none() && decimals.len() == 3 && is_first_group(integer) {
        return Err(Flaw::Ambiguous);
    }
    let whole_digits = integer.len() as i64 + i64::from(exponent.unwrap_or(0));
    let zeros =
        u32::try_from(whole_digits - significant.len() as i64).map_err(|_| Flaw::Fraction)?;
    // `1E+06` and `2.5E+09` are round by intent; longer ones that stop short of the units were cut.
    if whole_digits > digits.len() as i64 && significant.len() > 2 {
        return Err(Flaw::Rounded);
    }
    Ok(value_of(significant.as_bytes()).saturating_mul(10u64.saturating_pow(zeros)))
}

/// Drops thousands separators that can be nothing else, as in `1 000` and `1,000,000`.
fn without_groups(mantissa: &str) -> Option<String> {
    let marks = mantissa.matches(DECIMAL_MARKS).count();
    let groups = |mark: &char| GROUP_MARKS.contains(mark) || marks > 1;
    let Some(mark) = mantissa.chars().find(|c| !c.is_ascii_digit()).filter(groups) else {
        return Some(mantissa.into());
    };
    let integer = mantissa.split(|c| c != mark && DECIMAL_MARKS.contains(&c)).next()?;
    let mut groups = integer.split(mark);
    let regular = groups.next().is_some_and(is_first_group) && groups.all(|group| group.len() == 3);
    regular.then(|| integer.replace(mark, "") + &mantissa[integer.len()..])
}

fn is_first_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && !digits.starts_with('0')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_whole_number_is_exact() {
        for (value, spellings) in [
            (0, &["0", "-0.0", "0.000", "0.00E+00"][..]),
            (64, &["064", "+64", "64.0", "64,00", "64.", "6.4e1", "6.400000000000000000e+01"]),
            (1000, &["1 000", "1\u{a0}000", "1'000", "1,000.00", "1.000,0", "1000.000"]),
            (1_000_000, &["1E+06", "1,00E+06", "1,000,000", "1.000.000", "1_000_000"]),
            ((1 << 53) + 1, &["9007199254740993", "9007199254740993.0", "9.007199254740993e15"]),
            (u64::MAX, &["99999999999999999999999", "1e300"]),
        ] {
            for text in spellings {
                assert_eq!(whole(text.as_bytes()), Ok(value), "{text}");
            }
        }
    }

    #[test]
    fn every_flaw_is_told_apart() {
        for (flaw, spellings) in [
            (Flaw::Empty, &[""][..]),
            (Flaw::NotANumber, &["x", ".", "1e", "0x10", "1 2", "10.0.0.1", "NaN", "64 B", "1é"]),
            (Flaw::Negative, &["-1", "-1.5"]),
            (Flaw::Fraction, &["1.5", "0,500", "1e-3", "1234.567"]),
            (Flaw::Ambiguous, &["1,000", "1.000", "12,345"]),
            (Flaw::Rounded, &["1.23457E+11", "1,23E+06"]),
        ] {
            for text in spellings {
                assert_eq!(whole(text.as_bytes()).as_ref(), Err(&flaw), "{text}");
            }
        }
    }
}
