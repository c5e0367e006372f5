//! The native trace: a CSV, checked whole before the run and then streamed.
//!
//! The first reading checks every cell and learns the `order` and the `ids`. If rows wait for
//! others, a second proves that each can be sent. The last reading feeds the replay.

mod header;
mod ids;
mod lines;
mod number;
mod order;
mod table;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use super::feed::{BATCH, Batch, Decoder, Position};
use super::input::{Input, Reread, cannot_read};
use super::waits::Waits;
use crate::base::error::{Error, Result};
use header::Column;
use ids::{Ids, Key};
use order::{Order, Survey};
use table::Table;

pub struct Reader {
    path: PathBuf,
    table: Table,
    order: Order,
    /// `None` when no row waits.
    ids: Option<Ids>,
    longest_bytes: u32,
    batch: usize,
}

impl Reader {
    pub fn open(input: Input, terminals: u32, dependencies: bool) -> Result<Self> {
        let path = input.path.clone();
        let (bytes, again) = input.rereadable().map_err(|e| cannot_read(e).in_file(&path))?;
        let mut table = Table::open(bytes, &path, terminals)?;
        let mut file = File { path, again, terminals };

        let dependencies = dependencies && table.has(Column::After);
        let (mut survey, mut keys, mut some_wait) = (Survey::default(), Vec::new(), false);
        let mut longest_bytes = 0;
        while let Some(entry) = table.next_entry()? {
            survey.add(entry);
            longest_bytes = entry.bytes.max(longest_bytes);
            if dependencies {
                let id = table.cell(Column::Id);
                keys.extend((!id.is_empty()).then(|| Key::new(id, entry.position)));
                some_wait |= !table.cell(Column::After).is_empty();
            }
        }
        let mut order = survey.finish();
        let ids = Ids::new(keys);
        file.refuse_duplicates(&ids)?;
        if some_wait {
            file.follow_waits(&ids, &mut order)?;
        }
        let ids = some_wait.then_some(ids);
        Ok(Self { table: file.table()?, path: file.path, order, ids, longest_bytes, batch: 0 })
    }
}

impl Decoder for Reader {
    fn total(&self) -> u64 {
        self.order.rows
    }

    fn longest_bytes(&self) -> u32 {
        self.longest_bytes
    }

    fn next_batch(&mut self) -> Result<Batch> {
        let changed = || Error::new("the file changed while it was replayed").in_file(&self.path);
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
            let after = self.ids.as_ref().map(|ids| ids.after(&self.table)).transpose()?;
            entries.push((entry, after.unwrap_or_default()));
        }
        self.batch += 1;
        Ok(Batch { entries, rest_from: self.order.floor(self.batch) })
    }
}

/// A file that has been read once, and the checks that read it again.
struct File {
    path: PathBuf,
    again: Reread,
    terminals: u32,
}

impl File {
    fn table(&mut self) -> Result<Table> {
        let bytes = self.again.bytes().map_err(|cause| cannot_read(cause).in_file(&self.path))?;
        Table::open(bytes, &self.path, self.terminals)
    }

    fn refuse_duplicates(&mut self, ids: &Ids) -> Result<()> {
        let Some(rows) = ids.duplicate() else { return Ok(()) };
        let rows = self.name(&rows)?;
        let ((_, first_line), (id, line)) = (&rows[0], &rows[1]);
        Err(Error::new(format!("the id `{id}` is already used on line {first_line}"))
            .at_line(&self.path, *line)
            .remedy(ids::remedy(id.as_bytes(), "give each row an id of its own")))
    }

    /// Plays the file through without time: whatever still waits at the end, waits on a circle.
    /// The strays get their lists on the way.
    fn follow_waits(&mut self, ids: &Ids, order: &mut Order) -> Result<()> {
        let mut table = self.table()?;
        let (mut waits, mut free) = (Waits::new(), Vec::new());
        while let Some(entry) = table.next_entry()? {
            let after = ids.after(&table)?;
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

    fn refuse_circle(&mut self, circle: &[Position]) -> Result<()> {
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
        Err(Error::new(message)
            .at_line(&self.path, *line)
            .remedy("break the circle in column `after`"))
    }

    /// The id and the line of each of these rows.
    fn name(&mut self, rows: &[Position]) -> Result<Vec<(String, u64)>> {
        let mut names = vec![Default::default(); rows.len()];
        let mut table = self.table()?;
        while let Some(entry) = table.next_entry()? {
            if let Some(index) = rows.iter().position(|&row| row == entry.position) {
                names[index] = (shown(table.cell(Column::Id)), table.line());
            }
        }
        Ok(names)
    }
}

/// A cell as an error quotes it: short, and without control characters.
fn shown(cell: &[u8]) -> String {
    const LONGEST: usize = 80;
    let text = String::from_utf8_lossy(&cell[..cell.len().min(LONGEST)]);
    text.replace(char::is_control, " ") + if cell.len() > LONGEST { "..." } else { "" }
}
