//! The architectures, allocators, arbiters and routings that netlists can name.

use std::fmt;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;

use super::document::Document;
use super::routing::is_built_in;
use super::{Design, Netlist};
use crate::architecture;
use crate::base::error::{Error, Result};
use crate::component::allocator::{
    self, Allocator, AllocatorDesign, AllocatorKind, Builder, Family, Size,
};
use crate::component::arbiter::{Arbiter, ArbiterKind};
use crate::config::error::Checked;
use crate::config::values::plain;
use crate::routing::{Head, RoutingFunction, Way};
use crate::switch::architecture::{Architecture, Registry};
use crate::switch::feature::Given;

/// The built-in architectures, allocators, arbiters and routings, and those that a program adds.
///
/// [`main`](Self::main) runs the whole command line with them, and [`Netlist::with`] gives them to
/// one netlist. A name is in lower case, with `-` between its words, and must not be taken.
#[derive(Clone)]
pub struct Extensions {
    pub(super) architectures: Vec<(&'static str, ArchitectureKind)>,
    pub(super) allocators: Vec<(&'static str, AllocatorKind)>,
    pub(super) arbiters: Vec<(&'static str, ArbiterKind)>,
    pub(super) routings: Vec<(&'static str, RoutingFunction)>,
    has_additions: bool,
}

type ReadKeys =
    fn(&Document, design: &str, &dyn Fn(&str) -> bool) -> Checked<Arc<dyn Architecture>>;

#[derive(Clone)]
pub struct ArchitectureKind {
    /// Its own keys.
    pub keys: Arc<[String]>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    pub read: ReadKeys,
    pub switching: Option<&'static str>,
    pub is_implied: fn(&Given) -> bool,
    pub is_built_in: bool,
}

/// The keys of the table that a type is read from.
pub fn keys_of<T: JsonSchema>() -> Arc<[String]> {
    let schema = T::json_schema(&mut SchemaGenerator::default());
    let properties = schema.get("properties").and_then(|it| it.as_object());
    properties.into_iter().flat_map(|it| it.keys().cloned()).collect()
}

impl Registry for Extensions {
    fn add<A: Architecture + DeserializeOwned + JsonSchema>(&mut self, name: &'static str) {
        let kind = ArchitectureKind {
            keys: keys_of::<A>(),
            schema: A::json_schema,
            read: |document, design, is_own| {
                Ok(Arc::new(document.read_at::<A>(&["switch", design], is_own)?))
            },
            switching: A::switching(),
            is_implied: A::is_implied,
            is_built_in: !self.has_additions,
        };
        self.architectures.push((name, kind));
    }
}

/// Only what is built in.
impl Default for Extensions {
    fn default() -> Self {
        let mut extensions = Self {
            architectures: Vec::new(),
            allocators: allocator::KINDS.map(|it| (it.name, it)).into(),
            arbiters: ArbiterKind::built_in(),
            routings: Vec::new(),
            has_additions: false,
        };
        architecture::built_in(&mut extensions);
        extensions
    }
}

impl fmt::Debug for Extensions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Extensions").finish_non_exhaustive()
    }
}

/// Those of the command line, which every netlist that it loads starts with.
static INSTALLED: OnceLock<Extensions> = OnceLock::new();

impl Extensions {
    /// Lets `architecture = "NAME"` name a kind of switch, whose own keys are the fields of `A`.
    pub fn architecture<A: Architecture + DeserializeOwned + JsonSchema>(
        &mut self,
        name: &'static str,
    ) -> Result<&mut Self> {
        self.claim("architecture", name, has(&self.architectures, name))?;
        self.add::<A>(name);
        Ok(self)
    }

    /// Lets an allocator's `kind` name a new algorithm. Its seed differs from one allocator to the next.
    pub fn allocator(
        &mut self,
        name: &'static str,
        build: fn(&AllocatorDesign, Size, seed: u32) -> Box<dyn Allocator>,
    ) -> Result<&mut Self> {
        self.claim("allocator", name, has(&self.allocators, name))?;
        let kind = AllocatorKind {
            name,
            builder: Builder::Switch(build),
            family: Family::Defined,
            is_random: false,
            has_rtl: false,
        };
        self.allocators.push((name, kind));
        Ok(self)
    }

    /// Lets any `arbiter` key name a new kind, which `build` makes for a number of requesters. Its
    /// seed differs from one arbiter to the next.
    pub fn arbiter(
        &mut self,
        name: &'static str,
        build: fn(requesters: usize, seed: u32) -> Box<dyn Arbiter>,
    ) -> Result<&mut Self> {
        self.claim("arbiter", name, has(&self.arbiters, name))?;
        let model_bytes = |_| size_of::<Box<dyn Arbiter>>() as u64;
        self.arbiters.push((name, ArbiterKind { name, build, has_rtl: false, model_bytes }));
        Ok(self)
    }

    /// Lets `network.routing` name a function, which must give the same head the same way every
    /// time. The bill counts a table for it. See also [`Design::is_deadlock_free`].
    pub fn routing(
        &mut self,
        name: &'static str,
        function: impl for<'a> Fn(Head<'a>) -> Way<'a> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.add_routing(name, RoutingFunction::Oblivious(Arc::new(function)))
    }

    /// The same for a function that offers a head 1 to 24 ways, of which the switch selects the one
    /// with the most free VCs. The lowest `escape_vcs` VCs are kept for the first way, as Duato's
    /// escape channels.
    pub fn adaptive_routing(
        &mut self,
        name: &'static str,
        escape_vcs: u8,
        function: impl for<'a> Fn(Head<'a>) -> Vec<Way<'a>> + Send + Sync + 'static,
    ) -> Result<&mut Self> {
        self.add_routing(name, RoutingFunction::Adaptive { ways: Arc::new(function), escape_vcs })
    }

    fn add_routing(&mut self, name: &'static str, function: RoutingFunction) -> Result<&mut Self> {
        self.claim("routing", name, is_built_in(name) || has(&self.routings, name))?;
        self.routings.push((name, function));
        Ok(self)
    }

    fn claim(&mut self, what: &str, name: &str, is_taken: bool) -> Result<()> {
        if is_taken {
            return Err(Error::new(format!("`{name}` already names a kind of {what}")));
        }
        if plain(name) != name && what != "routing" {
            return Err(Error::new(format!("no netlist could name the {what} `{name}`"))
                .remedy(format!("call it `{}`", plain(name))));
        }
        self.has_additions = true;
        Ok(())
    }

    pub(crate) fn has_additions(&self) -> bool {
        self.has_additions
    }

    pub(crate) fn installed() -> &'static Self {
        static BUILT_IN: OnceLock<Extensions> = OnceLock::new();
        INSTALLED.get().unwrap_or_else(|| BUILT_IN.get_or_init(Self::default))
    }

    pub(crate) fn install(&self) {
        INSTALLED.get_or_init(|| self.clone());
    }
}

fn has<T>(kinds: &[(&str, T)], name: &str) -> bool {
    kinds.iter().any(|kind| kind.0 == name)
}

impl Netlist {
    /// Lets its keys name all that `extensions` has.
    pub fn with(self, extensions: &Extensions) -> Self {
        Self { extensions: extensions.clone(), ..self }
    }

    /// [`Extensions::arbiter`], for this netlist alone.
    pub fn define_arbiter(
        &mut self,
        name: &'static str,
        build: fn(requesters: usize, seed: u32) -> Box<dyn Arbiter>,
    ) -> Result<()> {
        self.extensions.arbiter(name, build).map(|_| ())
    }

    /// [`Extensions::routing`], for this netlist alone.
    pub fn define_routing(
        &mut self,
        name: &'static str,
        function: impl for<'a> Fn(Head<'a>) -> Way<'a> + Send + Sync + 'static,
    ) -> Result<()> {
        self.extensions.routing(name, function).map(|_| ())
    }
}

impl Design {
    pub(super) fn refuse_arbiters_without_cost(&self) -> Result<()> {
        let allocators = self.switch_designs.iter().flat_map(|it| it.allocators());
        match allocators.map(|it| it.arbiter).find(|arbiter| !arbiter.has_cost()) {
            Some(arbiter) => Err(Error::new(format!("the arbiter `{}` has no bill", arbiter.name))
                .remedy("state its cost in `Arbiter::cost`")),
            None => Ok(()),
        }
    }
}
