//! Tables that a netlist defines under a name, and refers to elsewhere.

use std::num::NonZeroU8;

use super::document::Document;
use crate::config::error::{Checked, ConfigError, shown};
use crate::config::values::check_name;

/// The place, from 1 and in the order of the names, of the `[SECTION.NAME]` that a key names.
pub fn place(
    document: &Document,
    section: &str,
    key: &str,
    name: &Option<String>,
) -> Checked<Option<NonZeroU8>> {
    let Some(name) = name else { return Ok(None) };
    let names = document.keys(&[section]);
    let Ok(place) = names.binary_search(&name.as_str()) else {
        let refusal = ConfigError::new(key, format!("there is no `[{section}.{}]`", shown(name)));
        return Err(refusal.remedy("define that table").expected_one_of(name, names));
    };
    Ok(NonZeroU8::new(place as u8 + 1))
}

/// Refuses a section with a bad name, or with more tables than [`place`] can number.
pub fn check_names<'a>(
    section: &str,
    names: impl ExactSizeIterator<Item = &'a String>,
) -> Checked<()> {
    if names.len() > u8::MAX.into() {
        return Err(ConfigError::new(section, format!("has {} tables", names.len()))
            .remedy(format!("use at most {}", u8::MAX)));
    }
    names
        .into_iter()
        .try_for_each(|it| check_name("", it).map_err(|error| error.under(it).under(section)))
}
