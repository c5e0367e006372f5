//! Arbiters and routings that a program defines, for its netlists to name.

use std::fmt;
use std::sync::Arc;

use super::routing::is_built_in;
use super::switch::built_in_arbiters;
use super::{Design, Netlist};
use crate::base::error::{Error, Result};
use crate::component::arbiter::{Arbiter, ArbiterKind, KINDS};
use crate::routing::{Head, RoutingFunction, Way};

#[derive(Clone)]
pub struct Definitions {
    /// The built-in ones too.
    pub arbiters: Vec<(&'static str, ArbiterKind)>,
    pub routings: Vec<(&'static str, Arc<RoutingFunction>)>,
}

impl Default for Definitions {
    fn default() -> Self {
        Self { arbiters: built_in_arbiters(), routings: Vec::new() }
    }
}

impl fmt::Debug for Definitions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let routings = self.routings.iter().map(|it| it.0);
        out.debug_list().entries(self.arbiters.iter().map(|it| it.0).chain(routings)).finish()
    }
}

impl Netlist {
    /// Lets any `arbiter` key name a new kind, which `build` makes for a number of requesters. Its
    /// seed differs from one arbiter to the next. A design with such an arbiter has no bill.
    pub fn define_arbiter(
        &mut self,
        name: &'static str,
        build: fn(requesters: usize, seed: u32) -> Box<dyn Arbiter>,
    ) -> Result<()> {
        let arbiters = &mut self.definitions.arbiters;
        refuse_taken("arbiter", name, arbiters.iter().any(|it| it.0 == name))?;
        let model_bytes = |_| size_of::<Box<dyn Arbiter>>() as u64;
        arbiters.push((name, ArbiterKind { name, build, reads_age: true, model_bytes }));
        Ok(())
    }

    /// Lets `network.routing` name a function, which must give the same head the same way every
    /// time. The bill counts a table for it. See also [`Design::is_deadlock_free`](super::Design::is_deadlock_free).
    pub fn define_routing(
        &mut self,
        name: &'static str,
        function: impl for<'a> Fn(Head<'a>) -> Way<'a> + Send + Sync + 'static,
    ) -> Result<()> {
        let routings = &mut self.definitions.routings;
        refuse_taken("routing", name, is_built_in(name) || routings.iter().any(|it| it.0 == name))?;
        routings.push((name, Arc::new(function)));
        Ok(())
    }
}

impl Design {
    /// Nothing says what their logic costs.
    pub(super) fn refuse_defined_arbiters(&self) -> Result<()> {
        let designs = self.switch_designs.iter();
        let allocators =
            designs.flat_map(|it| it.vc_allocator.into_iter().chain([it.switch_allocator]));
        match allocators
            .map(|it| it.arbiter.name)
            .find(|&name| KINDS.iter().all(|it| it.name != name))
        {
            Some(name) => Err(Error::new(format!("the arbiter `{name}` has no bill"))),
            None => Ok(()),
        }
    }
}

fn refuse_taken(what: &str, name: &str, is_taken: bool) -> Result<()> {
    if is_taken {
        return Err(Error::new(format!("`{name}` already names a kind of {what}")));
    }
    Ok(())
}
