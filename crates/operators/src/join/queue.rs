//! Spreading a join that multiplies its rows over many steps.

use weir_core::{Changes, Result, RowKind};
use weir_state::{Store, Timeline};

use crate::row::{RowBuilder, RowEncoder};
use crate::{Keys, Setup, Step};

/// Pairs that a join may try in one step.
const PAIRS_PER_STEP: usize = 1 << 17;
const ROWS_PER_TURN: usize = 256;

/// Input that waits for its turn. It suits joins whose result does not depend on the order of
/// their input, and that nothing is retracted from.
pub struct Queue {
    /// A row's time here is its side.
    waiting: Timeline,
    rows: [RowBuilder; 2],
    /// In this step.
    pub pairs_tried: usize,
}

impl Queue {
    pub fn new(setup: &Setup<'_>) -> Result<Self> {
        let rows = [0, 1].map(|side| RowBuilder::new(&setup.inputs[side].types));
        Ok(Self { waiting: setup.state.timeline("queue")?, rows, pairs_tried: 0 })
    }

    pub fn has_had_enough(&self) -> bool {
        self.pairs_tried >= PAIRS_PER_STEP
    }

    /// Takes the batch's rows from `first` on.
    pub fn push(&mut self, side: usize, batch: &Changes, keys: &Keys, first: usize) {
        let (encoder, mut bytes) = (RowEncoder::new(batch), vec![]);
        for row in first..batch.len() {
            self.waiting.push(side as i64, keys.get(row).group, encoder.encode(row, &mut bytes));
        }
    }

    /// A side and some of its rows, until the step has had its share.
    pub fn next_turn(&mut self, step: &mut Step) -> Result<Option<(usize, Changes)>> {
        let Some(side) =
            self.waiting.earliest().filter(|_| !self.has_had_enough() && step.budget > 0)
        else {
            step.backlog |= self.waiting.earliest().is_some();
            self.pairs_tried = 0;
            return Ok(None);
        };
        let (rows, mut bytes) = (&mut self.rows[side as usize], vec![]);
        while rows.len() < ROWS_PER_TURN
            && step.next_due(&mut self.waiting, side, &mut bytes)?.is_some()
        {
            rows.encoded(&bytes).end_row(RowKind::Insert);
        }
        Ok(Some((side as usize, rows.finish()?)))
    }

    pub fn store(&mut self) -> &mut dyn Store {
        &mut self.waiting
    }
}
