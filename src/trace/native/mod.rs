//! The native trace: a CSV, checked whole before the run and then streamed.
//!
//! The first reading checks every cell and learns the `order` and the `ids`. If rows wait for
//! others, a second proves that each can be sent. The last reading feeds the replay.

mod ids;
mod order;
mod table;
#[cfg(test)]
mod tests;

use super::feed::{BATCH, Batch, Decoder, Extent, Position};
use super::input::Input;
use super::reading::Endpoints;
use super::sheet::shown;
use super::sorter::Sorter;
use super::waits::Waits;
use crate::base::error::{Error, Result};
use ids::{Ids, Key};
use order::{Order, Survey};
use table::{AFTER, ID, Table};
pub use table::{GROUP, SCHEMA};

/// A file whose order would hold more rows than this in memory is sorted on disk instead.
const MAX_ROWS_AHEAD: u64 = 1 << 19;

struct Reader {
    file: File,
    table: Table,
    order: Order,
    /// `None` when no row waits.
    ids: Option<Ids>,
    extent: Extent,
    batch: usize,
}

pub fn open(input: Input, endpoints: Endpoints, dependencies: bool) -> Result<Box<dyn Decoder>> {
    let file = File { input, endpoints };
    let mut table = file.table()?;
    let dependencies = dependencies && table.sheet.has(AFTER);
    let (mut survey, mut keys, mut some_wait) = (Survey::default(), Vec::new(), false);
    let mut extent = Extent::default();
    while let Some(entry) = table.next_entry()? {
        survey.add(entry);
        extent.add(entry.bytes);
        if dependencies {
            let id = table.sheet.cell(ID);
            keys.extend((!id.is_empty()).then(|| Key::new(id, entry.position)));
            some_wait |= !table.sheet.cell(AFTER).is_empty();
        }
    }
    let mut order = survey.finish();
    let ids = Ids::new(keys);
    file.refuse_duplicates(&ids)?;
    let ids = some_wait.then_some(ids);
    match &ids {
        Some(ids) => file.follow_waits(ids, &mut order)?,
        None if order.rows_ahead > MAX_ROWS_AHEAD => return file.sorted(),
        None => {}
    }
    Ok(Box::new(Reader { table: file.table()?, file, order, ids, extent, batch: 0 }))
}

impl Decoder for Reader {
    fn extent(&self) -> Extent {
        self.extent
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let changed = || Error::new("the file changed while it was read");
        let mut entries = Vec::with_capacity(BATCH as usize);
        if self.batch == 0 {
            entries.extend(self.order.strays.values().cloned());
        }
        let floor = self.order.floor(self.batch);
        for _ in 0..BATCH.min(self.order.rows - self.batch as u64 * BATCH) {
            let entry = self.table.next_entry()?.ok_or_else(changed)?;
            if self.order.strays.contains_key(&entry.position) {
                continue;
            }
            if floor.is_none_or(|floor| entry.cycle < floor) {
                return Err(changed());
            }
            let after = self.ids.as_ref().map(|ids| ids.after(&self.table.sheet)).transpose()?;
            entries.push((entry, after.unwrap_or_default()));
        }
        self.batch += 1;
        Ok(Batch { entries, rest_from: self.order.floor(self.batch) })
    }

    fn rewind(&mut self) -> Result<()> {
        (self.table, self.batch) = (self.file.table()?, 0);
        Ok(())
    }
}

/// A file, and the checks that read it again.
struct File {
    input: Input,
    endpoints: Endpoints,
}

impl File {
    fn table(&self) -> Result<Table> {
        Table::open(&self.input, self.endpoints.clone())
    }

    fn sorted(&self) -> Result<Box<dyn Decoder>> {
        let (mut table, mut sorter) = (self.table()?, Sorter::default());
        while let Some(entry) = table.next_entry()? {
            sorter.add(entry.cycle, [entry.source, entry.destination], entry.bytes)?;
        }
        sorter.finish(Ok)
    }

    fn refuse_duplicates(&self, ids: &Ids) -> Result<()> {
        let Some(rows) = ids.duplicate() else { return Ok(()) };
        let rows = self.name(&rows)?;
        let ((_, first_line), (id, line)) = (&rows[0], &rows[1]);
        Err(Error::new(format!("the id `{id}` is already used on line {first_line}"))
            .at_line(&self.input.path, *line)
            .remedy(ids::remedy(id.as_bytes(), "give each row an id of its own")))
    }

    /// Plays the file through without time: whatever still waits at the end, waits on a dependency cycle.
    /// The strays get their lists on the way.
    fn follow_waits(&self, ids: &Ids, order: &mut Order) -> Result<()> {
        let mut table = self.table()?;
        let (mut waits, mut free) = (Waits::new(), Vec::new());
        while let Some(entry) = table.next_entry()? {
            let after = ids.after(&table.sheet)?;
            free.extend(waits.hold(entry.position, entry.position, &after));
            while let Some(position) = free.pop() {
                waits.done(position, |waiter| free.push(waiter));
            }
            if let Some(stray) = order.strays.get_mut(&entry.position) {
                stray.1 = after;
            }
        }
        self.refuse_circle(&waits.circle())
    }

    fn refuse_circle(&self, circle: &[Position]) -> Result<()> {
        const NAMED: usize = 8;
        if circle.is_empty() {
            return Ok(());
        }
        let rows = self.name(&circle[..circle.len().min(NAMED)])?;
        let mut steps: Vec<_> =
            rows.iter().map(|(id, line)| format!("`{id}` (line {line})")).collect();
        if circle.len() > NAMED {
            steps.push(format!("{} more", circle.len() - NAMED));
        }
        let (first, line) = &rows[0];
        let message = match circle {
            [_] => format!("`{first}` waits for itself"),
            _ => format!("messages wait in a circle: {} after `{first}`", steps.join(" after ")),
        };
        let error = Error::new(message).at_line(&self.input.path, *line);
        Err(error.remedy("break the circle in column `after`"))
    }

    /// The id and the line of each of these rows.
    fn name(&self, rows: &[Position]) -> Result<Vec<(String, u64)>> {
        let mut names = vec![Default::default(); rows.len()];
        let mut table = self.table()?;
        while let Some(entry) = table.next_entry()? {
            if let Some(index) = rows.iter().position(|&row| row == entry.position) {
                names[index] = (shown(table.sheet.cell(ID)), table.sheet.rows.line());
            }
        }
        Ok(names)
    }
}
