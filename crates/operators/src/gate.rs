//! Holding rows until the watermark passes them.

use arrow::array::Array;
use arrow::compute::interleave;
use weir_core::{Cells, Changes, ColumnReader, Diagnostic, Result, RowKind};
use weir_state::{Key, Store, Timeline};

use crate::row::{RowBuilder, RowEncoder};
use crate::{END, Setup, Step};

/// Gives its rows back in order of event time, and of arrival within one time.
///
/// A row that the watermark passes in the step it arrived never becomes state.
pub struct Gate {
    /// Without one, rows wait for the end of the input.
    time: Option<usize>,
    key: Vec<usize>,
    arrived: Vec<Changes>,
    waiting: Timeline,
    rows: RowBuilder,
}

pub struct Released {
    /// Holds all the rows of each time that it holds any of.
    pub rows: Option<Changes>,
    /// Every row up to this time is out.
    pub through: i64,
}

const KINDS: [RowKind; 4] =
    [RowKind::Insert, RowKind::UpdateBefore, RowKind::UpdateAfter, RowKind::Delete];

/// A source refuses a row without an event time, but an outer join can pad one in.
pub fn event_times(batch: &Changes, column: usize) -> Result<&[i64]> {
    match ColumnReader::new(batch.column(column)).cells {
        Cells::I64(times) if batch.column(column).null_count() == 0 => Ok(times),
        _ => Err(Diagnostic::new(
            "a row with NULL as its event time has reached a time-based operation",
        )
        .hint("After an outer join, filter out the rows in which that column IS NULL.")),
    }
}

impl Gate {
    /// For the operator's first input, whose rows are routed by `key`.
    pub fn new(time: Option<usize>, key: &[usize], setup: &Setup<'_>) -> Result<Self> {
        let (waiting, rows) =
            (setup.state.timeline("waiting")?, RowBuilder::new(&setup.inputs[0].types));
        Ok(Self { time, key: key.to_vec(), arrived: vec![], waiting, rows })
    }

    /// Takes the rows that the watermark has not passed, and reports the others as late.
    pub fn push_on_time(&mut self, batch: Changes, step: &mut Step) -> Result<()> {
        let Some(time) = self.time else {
            self.push(batch);
            return Ok(());
        };
        let (times, watermark) = (event_times(&batch, time)?, step.watermark);
        self.push(step.drop_late(0, batch.clone(), |row| times[row] <= watermark)?);
        Ok(())
    }

    pub fn push(&mut self, batch: Changes) {
        self.arrived.push(batch);
    }

    /// Call it once in each `advance`.
    pub fn release(&mut self, step: &mut Step) -> Result<Released> {
        let (mut order, mut payload) = (vec![], vec![]);
        let mut through = step.watermark;
        loop {
            if step.budget == 0 && through == step.watermark {
                // Finish the time that has been begun, if any, and leave the rest.
                let Some(next) = self.waiting.earliest().filter(|next| *next <= through) else {
                    break;
                };
                through = order.last().map_or(next.saturating_sub(1), |(time, _, _)| *time);
            }
            let Some(due) = self.waiting.pop(through, &mut payload)? else { break };
            step.budget = step.budget.saturating_sub(1);
            order.push((due.time, 0, self.rows.len() as u32));
            self.rows.encoded(&payload[1..]).end_row(KINDS[usize::from(payload[0])]);
        }
        step.backlog |= through < step.watermark;
        let waited = order.len();

        let arrived = std::mem::take(&mut self.arrived);
        for (index, batch) in arrived.iter().enumerate() {
            let times = self.time.map(|time| event_times(batch, time)).transpose()?;
            let (keys, rows) = (RowEncoder::of_columns(batch, &self.key), RowEncoder::new(batch));
            for row in 0..batch.len() {
                let time = times.map_or(END, |times| times[row]);
                if time <= through {
                    order.push((time, index as u32 + 1, row as u32));
                } else {
                    let group = Key::new(keys.encode(row, &mut payload)).group;
                    payload.clear();
                    payload.push(batch.kind(row) as u8);
                    rows.append(row, &mut payload);
                    self.waiting.push(time, group, &payload);
                }
            }
        }
        let rows = match order.len() {
            0 => None,
            all if all == waited => Some(self.rows.finish()?),
            _ => {
                order.sort_by_key(|(time, _, _)| *time);
                Some(gather(&[&[self.rows.finish()?], &arrived[..]].concat(), &order)?)
            }
        };
        Ok(Released { rows, through })
    }

    pub fn store(&mut self) -> &mut dyn Store {
        &mut self.waiting
    }
}

fn gather(batches: &[Changes], order: &[(i64, u32, u32)]) -> Result<Changes> {
    let rows: Vec<_> =
        order.iter().map(|(_, batch, row)| (*batch as usize, *row as usize)).collect();
    let columns = (0..batches[0].columns().len()).map(|column| {
        let parts: Vec<&dyn Array> =
            batches.iter().map(|batch| batch.column(column).as_ref()).collect();
        interleave(&parts, &rows)
    });
    let columns = columns.collect::<Result<_, _>>()?;
    if batches.iter().all(|batch| batch.kinds().is_none()) {
        return Ok(Changes::inserts(columns, rows.len()));
    }
    let kinds: Vec<_> = rows.iter().map(|(batch, row)| batches[*batch].kind(*row)).collect();
    Ok(Changes::new(columns, &kinds))
}
