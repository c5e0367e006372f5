//! Tells a first line that counts the switches and the links from one that is a link.

use std::collections::BTreeSet;

use super::Row;
use super::rows::whole;
use crate::base::error::{Error, Result};

/// Whether the `numbers` of the first line count the `rows` below it.
pub fn are_of(numbers: &[u32], rows: &[Row]) -> Result<bool> {
    let ends = rows.iter().flat_map(|row| &row.ends);
    let switches: BTreeSet<_> = ends.map(|end| whole(end).ok_or(end)).collect();
    let is_switch = |number| switches.contains(&Ok(number));
    let counts_switches = |number| number as usize == switches.len();
    // A list may give each link once for each direction.
    let counts_links = |number| [number as usize, 2 * number as usize].contains(&rows.len());
    let (first, second) = match *numbers {
        [count] => return Ok(counts_switches(count) || counts_links(count)),
        // Matrix Market counts the rows, the columns and the entries.
        [rows, columns, links] if rows == columns => {
            return Ok(counts_switches(rows) && counts_links(links));
        }
        [first, second] => (first, second),
        _ => return Ok(false),
    };
    let may_be_either = if counts_switches(first) && counts_links(second) {
        first != second && is_switch(second)
    } else if counts_links(first) && counts_switches(second) {
        is_switch(first)
    } else if counts_switches(first) && second > first + 1 && !is_switch(second) {
        // The count of links is wrong, or a link leaves a gap in the switches' numbers.
        true
    } else {
        return Ok(false);
    };
    if may_be_either {
        return Err(Error::new("this line may be a link, or count the switches and the links")
            .remedy(
                "start it with `#` if it is no link, or else put the header `from to` above it",
            ));
    }
    Ok(true)
}
