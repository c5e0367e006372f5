//! Finds the modules and packages that a SystemVerilog text uses, however it is formatted.

use itertools::Itertools;

/// The names that stand where a module is instantiated or a package is read.
pub fn references(text: &str) -> Vec<&str> {
    let tokens = [""].into_iter().chain(tokens(text)).chain([""; 2]);
    let reference = |(before, name, next, after): (_, _, _, _)| {
        // A block's label may be followed by a statement, as in `begin : fifo if (`.
        let is_instance = before != ":" && is_word(next) && matches!(after, "(" | "[");
        (is_word(name) && (matches!(next, "#" | "::") || is_instance)).then_some(name)
    };
    tokens.tuple_windows().filter_map(reference).collect()
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$')
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_in_word)
}

/// Words, `::` and single marks. Comments and strings are left out.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        if let Some(comment) = text.strip_prefix("//") {
            text = comment.split_once('\n').map_or("", |(_, rest)| rest);
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").map_or("", |(_, rest)| rest);
        } else if let Some(string) = text.strip_prefix('"') {
            text = after_string(string);
        } else {
            let length = match first {
                _ if is_in_word(first) => text.find(|it| !is_in_word(it)).unwrap_or(text.len()),
                _ if text.starts_with("::") => 2,
                _ => first.len_utf8(),
            };
            tokens.extend((!first.is_whitespace()).then_some(&text[..length]));
            text = &text[length..];
        }
    }
    tokens
}

/// What follows the closing quote.
fn after_string(string: &str) -> &str {
    let mut letters = string.chars();
    while let Some(letter) = letters.next().filter(|&letter| letter != '"') {
        if letter == '\\' {
            letters.next();
        }
    }
    letters.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_use_is_found_in_any_layout() {
        for text in [
            "fifo #(.N(1)) a (.*);",
            "fifo#(1)a(.*);",
            "fifo // größe\r\n\t# (1) a ();",
            "fifo a (.*);",
            "fifo /* two */ a[1:0] ();",
            "import fifo :: *;",
            "x = y ? 0 : fifo::N;",
            r#"$display("\" //"); fifo a ();"#,
        ] {
            assert!(references(text).contains(&"fifo"), "{text}");
        }
    }

    #[test]
    fn a_mere_mention_is_no_use() {
        for text in [
            "// fifo #(1) a ();",
            "/* fifo #(1)\n a (); */",
            r#"$display("fifo a (");"#,
            "my_fifo #(1) fifo (.*);",
            "begin : fifo if (x)",
            "logic fifo;",
        ] {
            assert!(!references(text).contains(&"fifo"), "{text}");
        }
    }
}
