use arrow::array::UInt32Array;
use weir_core::{Changes, Result, RowKind};
use weir_plan::Window;

use super::{Grid, WindowTime};
use crate::row::RowBuilder;
use crate::{START, Setup, Step, Transform};

const BATCH_ROWS: usize = 8192;

/// Copies each row into each of its windows.
pub struct AssignWindows {
    time: WindowTime,
    grid: Grid,
    bounds: RowBuilder,
}

impl AssignWindows {
    pub fn new(window: &Window, setup: &Setup<'_>) -> Self {
        Self {
            time: WindowTime::of_clock(window.clock, &setup.inputs[0], setup.context),
            grid: Grid::new(&window.shape),
            bounds: RowBuilder::new(&setup.output[setup.inputs[0].types.len()..]),
        }
    }
}

impl Transform for AssignWindows {
    fn apply(&mut self, batch: Changes, step: &mut Step) -> Result<()> {
        let mut rows = vec![];
        for (row, time) in self.time.of_rows(&batch, step.now)?.into_iter().enumerate() {
            for (start, end) in self.grid.open_windows(time, START) {
                self.bounds.values(&self.time.bounds(start, end)).end_row(RowKind::Insert);
                rows.push(row as u32);
            }
            if rows.len() >= BATCH_ROWS || row + 1 == batch.len() {
                let rows = UInt32Array::from(std::mem::take(&mut rows));
                let is_unchanged = rows.values().iter().copied().eq(0..batch.len() as u32);
                let copies = if is_unchanged { batch.clone() } else { batch.take(&rows)? };
                step.emit(
                    copies
                        .with_columns([copies.columns(), self.bounds.finish()?.columns()].concat()),
                );
            }
        }
        Ok(())
    }
}
