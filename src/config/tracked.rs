//! Finds the keys that a netlist gives and its design never reads.
//!
//! A key that only some designs have a use for is declared [`Tracked`]. The code that builds the
//! part which the key belongs to [reads](Tracked::read) it. Whatever is left unread when the design
//! is complete has no effect.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use serde::{Deserialize, Deserializer};

use super::error::Checked;
use super::schema::describe;

/// A value that remembers whether the design has used it. Dereferencing it, as a check of the
/// value does, is no use.
pub struct Tracked<T> {
    value: T,
    is_read: Rc<Cell<bool>>,
}

impl<T> Tracked<T> {
    pub fn read(&self) -> &T {
        self.is_read.set(true);
        &self.value
    }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// A tracked key that may be left out.
pub trait Optional<T> {
    fn read(&self) -> Option<&T>;

    /// Reads it only if the design has the part that it belongs to.
    fn read_if(&self, has_part: bool) -> Option<&T> {
        has_part.then(|| self.read())?
    }

    /// The same, but gives an unused value too, which must still be checked.
    fn cloned_and_read_if(&self, has_part: bool) -> Option<T>
    where
        T: Clone;
}

impl<T> Optional<T> for Option<Tracked<T>> {
    fn read(&self) -> Option<&T> {
        self.as_ref().map(Tracked::read)
    }

    fn cloned_and_read_if(&self, has_part: bool) -> Option<T>
    where
        T: Clone,
    {
        self.read_if(has_part).or(self.as_deref()).cloned()
    }
}

/// Serde passes no context to a value, so the key that is being read is kept here.
#[derive(Default)]
struct Ledger {
    key: Vec<String>,
    tracked: Vec<(Vec<String>, Rc<Cell<bool>>)>,
}

thread_local!(static LEDGER: RefCell<Option<Ledger>> = const { RefCell::new(None) });

fn with_ledger(change: impl FnOnce(&mut Ledger)) {
    LEDGER.with_borrow_mut(|ledger| ledger.as_mut().map(change));
}

/// Deserializes the value under one more segment of a key, which an error then has too.
pub fn under<T>(segment: impl ToString, deserialize: impl FnOnce() -> Checked<T>) -> Checked<T> {
    with_ledger(|ledger| ledger.key.push(segment.to_string()));
    let value = deserialize();
    with_ledger(|ledger| _ = ledger.key.pop());
    value.map_err(|refusal| refusal.under(segment))
}

/// Builds something, and also gives the keys that were left unread. A table stands for its keys.
pub fn unread_by<T>(build: impl FnOnce() -> T) -> (T, Vec<Vec<String>>) {
    let outer = LEDGER.replace(Some(Ledger::default()));
    let built = build();
    let tracked = LEDGER.replace(outer).unwrap_or_default().tracked;
    let mut unread: Vec<_> = tracked.into_iter().filter(|it| !it.1.get()).map(|it| it.0).collect();
    unread.sort();
    unread.dedup_by(|key, table| key.starts_with(table));
    (built, unread)
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Tracked<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let is_read = Rc::<Cell<bool>>::default();
        with_ledger(|ledger| ledger.tracked.push((ledger.key.clone(), is_read.clone())));
        Ok(Self { value: T::deserialize(input)?, is_read })
    }
}

describe!([T: schemars::JsonSchema] Tracked<T>, |generator| generator.subschema_for::<T>());
