//! What holds the terminals' packets back while a supervisor works on the network.

use crate::base::TerminalId;
use crate::base::mask::Mask;
use crate::routing::settings::Connection;

#[derive(Debug, Default)]
pub struct InjectionGate {
    /// No terminal begins a packet.
    pub is_shut: bool,
    /// Under centralised control, the packets that wait for a path, oldest first, and their sources.
    pub asking: Vec<Connection>,
    held: Option<Mask>,
}

impl InjectionGate {
    pub fn new(terminals: u32, is_central: bool) -> Self {
        Self { held: is_central.then(|| Mask::new(terminals as usize)), ..Self::default() }
    }

    /// A terminal has begun a packet.
    #[inline]
    pub fn ask(&mut self, source: TerminalId, destination: impl FnOnce() -> TerminalId) {
        if let Some(held) = &mut self.held {
            held.insert(source as usize);
            self.asking.push((source, destination()));
        }
    }

    #[inline]
    pub fn holds(&self, source: TerminalId) -> bool {
        self.held.as_ref().is_some_and(|held| held.contains(source as usize))
    }

    pub fn admit(&mut self, sources: &[TerminalId]) {
        let Some(held) = &mut self.held else { return };
        sources.iter().for_each(|&source| held.set(source as usize, false));
        self.asking.retain(|&(source, _)| held.contains(source as usize));
    }
}
