//! Keys that name terminals, which must be among those that the network has.

use crate::base::TerminalId;
use crate::config::error::{Checked, ConfigError};
use crate::topology::limits::TerminalNumber;

pub type TerminalList = Vec<TerminalNumber>;

pub fn check_terminal(key: &str, terminal: TerminalId, terminals: u32) -> Checked<TerminalId> {
    if terminal < terminals {
        return Ok(terminal);
    }
    Err(ConfigError::new(key, format!("there is no terminal {terminal}"))
        .remedy(format!("the terminals are 0 to {}", terminals - 1)))
}

pub fn terminals_in(key: &str, list: &TerminalList, terminals: u32) -> Checked<Vec<TerminalId>> {
    let check = |(index, terminal): (usize, &TerminalNumber)| {
        check_terminal("", terminal.0, terminals)
            .map_err(|refusal| refusal.under(index).within(key))
    };
    list.iter().enumerate().map(check).collect()
}
