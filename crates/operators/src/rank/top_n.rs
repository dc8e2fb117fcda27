use weir_core::{Changes, Result, RowKind, Value};
use weir_plan::{Rank, RankFunction};
use weir_state::{Blob, Key, Part, Store, Timeline};

use super::ordered_rows::Ranked;
use super::{OrderedRows, Places};
use crate::keyed::{Keyed, Touched};
use crate::row::{RowBuilder, RowEncoder, SortKeyEncoder};
use crate::window::AttachedWindows;
use crate::{Operator, Setup, Step};

/// Top-N of any input. Emits each partition's net change once in a step, or a window's rows when
/// it closes.
///
/// State: each partition's leading rows, or all its rows if the leaders can be taken back.
pub struct TopN {
    plan: Rank,
    retracting: bool,
    partitions: Keyed<OrderedRows>,
    /// With the rows that the output has, and their places.
    touched: Touched<Vec<(u64, Blob)>>,
    windows: Option<(AttachedWindows, Timeline)>,
    out: RowBuilder,
}

impl TopN {
    pub fn new(plan: &Rank, setup: &Setup<'_>) -> Result<Self> {
        let (partitions, windows) = match &plan.window {
            Some(window) => {
                let key = [&plan.partition[..], &[window.start, window.end]].concat();
                let windows =
                    (AttachedWindows::new(window, setup.context), setup.state.timeline("timers")?);
                (Keyed::lasting("partitions", &key, setup)?, Some(windows))
            }
            None => (Keyed::new("partitions", &plan.partition, setup)?, None),
        };
        Ok(Self {
            plan: plan.clone(),
            retracting: setup.inputs[0].updating,
            partitions,
            touched: Touched::default(),
            windows,
            out: RowBuilder::new(&setup.output),
        })
    }
}

/// The rows up to the last place that is wanted, with their places.
fn leaders<'a>(plan: &Rank, rows: &'a OrderedRows) -> impl Iterator<Item = (u64, Ranked<'a>)> {
    let (mut places, mut previous) = (Places::default(), None);
    let placed = rows.iter().map(move |ranked| {
        places.next(
            plan.function != RankFunction::RowNumber
                && previous.replace(ranked.sort_key) == Some(ranked.sort_key),
        );
        (places.get(plan.function), ranked)
    });
    placed.take_while(|(place, _)| *place <= plan.last)
}

/// The rows that the output should have. The place is 0 unless it is part of them.
fn shown<'a>(plan: &Rank, rows: &'a OrderedRows) -> impl Iterator<Item = (u64, &'a Blob)> {
    let wanted = leaders(plan, rows).filter(|(place, _)| *place >= plan.first);
    wanted.map(|(place, ranked)| (if plan.emit_place { place } else { 0 }, ranked.row))
}

fn write<'a>(out: &'a mut RowBuilder, (place, row): (u64, &Blob)) -> &'a mut RowBuilder {
    out.encoded(row).values(&[Value::Int(place as i64)][..usize::from(place > 0)])
}

impl Operator for TopN {
    fn key(&self, _: usize) -> Vec<usize> {
        self.partitions.columns.clone()
    }

    fn on_batch(&mut self, _: usize, mut batch: Changes, step: &mut Step) -> Result<()> {
        let mut closes_at = vec![];
        if let Some((windows, _)) = &self.windows {
            batch = windows.drop_late(0, batch, step)?;
            closes_at = windows.last_moments(&batch);
        }
        let plan = &self.plan;
        let (sort_keys, encoder) =
            (SortKeyEncoder::new(&batch, &plan.order), RowEncoder::new(&batch));
        let (mut sort_key, mut bytes) = (vec![], vec![]);
        let counts_rows = plan.function == RankFunction::RowNumber;
        for (row, slot) in self.partitions.fetch_rows(&batch)?.into_iter().enumerate() {
            let sort_key = sort_keys.encode(row, &mut sort_key);
            let rows = self.partitions.get(slot);
            let is_full = !self.retracting && counts_rows && rows.len() as u64 >= plan.last;
            if is_full
                && rows
                    .last_sort_key()
                    .is_none_or(|last| sort_key > last || (sort_key == last && !plan.latest_wins))
            {
                continue;
            }
            let (key, rows) = self.partitions.renew(slot, step.now)?;
            match &mut self.windows {
                Some((_, timers)) if rows.is_empty() => {
                    timers.push(closes_at[row], key.group, key.bytes)
                }
                Some(_) => {}
                None => self.touched.note(slot, || {
                    Ok(shown(plan, rows).map(|(place, row)| (place, row.clone())).collect())
                })?,
            }
            let bytes = encoder.encode(row, &mut bytes);
            if batch.kind(row).adds() {
                rows.insert(sort_key, bytes, plan.latest_wins, self.retracting);
            } else if rows.remove(sort_key, bytes).is_none() {
                step.ignored_retractions += 1;
            }
            // With ties, trimming takes a count of the leaders, so it waits for the rows to double.
            if is_full {
                rows.pop_last();
            } else if !self.retracting && !counts_rows && rows.len().is_power_of_two() {
                (leaders(plan, rows).count()..rows.len()).for_each(|_| rows.pop_last());
            }
        }
        Ok(())
    }

    fn advance(&mut self, step: &mut Step) -> Result<()> {
        for (slot, before) in self.touched.drain() {
            let before = before.iter().map(|(place, row)| (*place, row)).collect();
            let (gone, come) =
                differences(before, shown(&self.plan, self.partitions.get(slot)).collect());
            // Only a row that takes over another's place is an update of it.
            let updates = if self.plan.emit_place || self.plan.last == 1 {
                gone.len().min(come.len())
            } else {
                0
            };
            let changes = (gone
                .iter()
                .zip(&come)
                .take(updates)
                .map(|(gone, come)| (Some(*gone), Some(*come))))
            .chain(gone[updates..].iter().map(|gone| (Some(*gone), None)))
            .chain(come[updates..].iter().map(|come| (None, Some(*come))));
            for change in changes {
                self.out.emit_change(change, step, write)?;
            }
        }
        if let Some((windows, timers)) = &mut self.windows {
            let (closed, mut bytes) = (windows.time.closed_through(step), vec![]);
            while let Some(due) = step.next_due(timers, closed, &mut bytes)? {
                let slot = self.partitions.fetch(Key::in_group(due.group, &bytes))?;
                let rows = self.partitions.get_mut(slot);
                shown(&self.plan, rows).try_for_each(|row| {
                    write(&mut self.out, row).emit_row(RowKind::Insert, step)
                })?;
                rows.clear();
            }
            windows.time.conclude(step, timers, 1);
        }
        self.out.flush(step)?;
        self.partitions.expire(step)
    }

    fn stores(&mut self) -> Vec<&mut dyn Store> {
        let mut stores = self.partitions.stores();
        stores.extend(self.windows.as_mut().map(|(_, timers)| timers as &mut dyn Store));
        stores
    }
}

/// What is only in `before`, and what is only in `after`, counting copies.
fn differences<T: Ord + Copy>(mut before: Vec<T>, mut after: Vec<T>) -> (Vec<T>, Vec<T>) {
    before.sort();
    after.sort();
    let (mut gone, mut come, mut after) = (vec![], vec![], after.into_iter().peekable());
    for item in before {
        come.extend(std::iter::from_fn(|| after.next_if(|other| *other < item)));
        if after.next_if_eq(&item).is_none() {
            gone.push(item);
        }
    }
    come.extend(after);
    (gone, come)
}
