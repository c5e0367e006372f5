//! Damage to a file, of the kinds that hands, tools and disks do.

use itertools::Itertools;

use super::Dice;

/// Small, or past every limit: a size between the two is valid, and only slow.
const NUMBERS: &str = "0 1 2 3 5 8 -1 -0 0.5 1.0 1e-300 1e308 1e999 nan inf 00 0x10 1_0 4294967295 4294967296 \
                       4611686018427387904 9223372036854775807 18446744073709551615 18446744073709551616";
const MARKS: [&str; 26] = [
    "\"",
    "'",
    ",",
    ";",
    "=",
    ".",
    ":",
    "#",
    "//",
    "/*",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "[]",
    "{}",
    "\n",
    "\r",
    "\t",
    " ",
    "\0",
    "\u{1b}[2J",
    "\u{feff}",
    "é",
];

/// Runs of letters, digits and hyphens, and each other byte alone.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    text.chunk_by(|a, b| in_word(a) && in_word(b)).collect()
}

/// One to three changes. `words` are those that the format knows.
pub fn of_text(dice: &mut Dice, text: &[u8], words: &str) -> Vec<u8> {
    (0..*dice.pick(&[1, 1, 2, 3])).fold(text.to_vec(), |text, _| {
        if dice.below(5) == 0 { of_lines(dice, &text) } else { of_tokens(dice, &text, words) }
    })
}

fn of_lines(dice: &mut Dice, text: &[u8]) -> Vec<u8> {
    let mut lines = text.split(|&byte| byte == b'\n').collect_vec();
    let [one, other] = [(); 2].map(|()| dice.below(lines.len()));
    match dice.below(4) {
        0 => _ = lines.remove(one),
        1 => lines.insert(one, lines[other]),
        2 => lines.swap(one, other),
        _ => return text[..dice.below(text.len() + 1)].into(),
    }
    lines.join(&b'\n')
}

fn of_tokens(dice: &mut Dice, text: &[u8], words: &str) -> Vec<u8> {
    let mut tokens = tokens(text);
    let numbers = tokens.iter().positions(|it| it[0].is_ascii_digit()).collect_vec();
    let names = tokens.iter().positions(|it| it[0].is_ascii_alphabetic()).collect_vec();
    if numbers.is_empty() || names.is_empty() {
        return of_bytes(dice, text);
    }
    let (number, name, any) = (*dice.pick(&numbers), *dice.pick(&names), dice.below(tokens.len()));
    let long = tokens[any].repeat(5000);
    match dice.below(12) {
        0..=3 => tokens[number] = dice.pick(&NUMBERS.split_whitespace().collect_vec()).as_bytes(),
        4 | 5 => tokens[name] = dice.pick(&words.split_whitespace().collect_vec()).as_bytes(),
        6 => tokens[name] = tokens[*dice.pick(&names)],
        7 | 8 => tokens.insert(any, dice.pick(&MARKS).as_bytes()),
        9 => _ = tokens.remove(any),
        10 => tokens[any] = &long,
        _ => tokens.insert(any, b"\xff"),
    }
    tokens.concat()
}

/// Likewise, for a binary format.
pub fn of_bytes(dice: &mut Dice, bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..*dice.pick(&[1, 1, 2, 3]) {
        let start = dice.below(bytes.len() + 1);
        let field = start..bytes.len().min(start + dice.pick(&[1, 1, 2, 4, 8]));
        match dice.below(8) {
            0..=2 => bytes[field].fill(*dice.pick(&[0, 1, 0x7f, 0x80, 0xff])),
            3..=5 => bytes[field].iter_mut().take(1).for_each(|byte| *byte ^= 1 << dice.below(8)),
            6 => _ = bytes.drain(field),
            _ => bytes.truncate(start),
        }
    }
    bytes
}
