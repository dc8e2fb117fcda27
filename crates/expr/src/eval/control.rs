//! `AND`, `OR`, `CASE` and `COALESCE`, in which one argument decides which rows reach the next.

use std::sync::Arc;

use arrow::array::{Array, BooleanArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use weir_core::{Changes, Result};

use super::{Evaluator, NodeId, Rows};
use crate::kernel::Operand;

impl Evaluator {
    pub(super) fn connective(
        &mut self,
        id: NodeId,
        decisive: bool,
        batch: &Changes,
        rows: Rows,
    ) -> Result<Operand> {
        let len = batch.len();
        let mut open = every_row(rows, len);
        let mut nulls = None;
        for position in 0..self.nodes[id].inputs.len() {
            let reaching = if position == 0 { rows } else { Some(&open) };
            let operand = self.operand(self.nodes[id].inputs[position], batch, reaching)?;
            open &= &!&operand.rows_equal_to(decisive, len);
            nulls = NullBuffer::union(nulls.as_ref(), operand.nulls(len).as_ref());
        }
        let settled = !&open;
        let nulls = nulls.map(|nulls| NullBuffer::new(nulls.inner() | &settled));
        let values = if decisive { settled } else { open };
        Ok(Operand::column(Arc::new(BooleanArray::new(values, nulls))))
    }

    pub(super) fn case(&mut self, id: NodeId, batch: &Changes, rows: Rows) -> Result<Operand> {
        let last = self.nodes[id].inputs.len() - 1;
        let mut open = every_row(rows, batch.len());
        let mut branches = vec![];
        for position in (0..last).step_by(2) {
            let condition = self.operand(self.nodes[id].inputs[position], batch, Some(&open))?;
            let taken = &open & &condition.rows_equal_to(true, batch.len());
            if taken.count_set_bits() > 0 {
                open &= &!&taken;
                let value = self.nodes[id].inputs[position + 1];
                branches.push((self.operand(value, batch, Some(&taken))?, taken));
            }
        }
        self.merge(branches, self.nodes[id].inputs[last], &open, batch)
    }

    pub(super) fn coalesce(&mut self, id: NodeId, batch: &Changes, rows: Rows) -> Result<Operand> {
        let last = self.nodes[id].inputs.len() - 1;
        let mut open = every_row(rows, batch.len());
        let mut branches = vec![];
        for position in 0..last {
            let value = self.operand(self.nodes[id].inputs[position], batch, Some(&open))?;
            let valid = value.nulls(batch.len());
            let taken = valid.map_or_else(|| open.clone(), |valid| &open & valid.inner());
            open &= &!&taken;
            branches.push((value, taken));
        }
        self.merge(branches, self.nodes[id].inputs[last], &open, batch)
    }

    /// Takes each row from its branch, and the `open` rows from `otherwise`.
    fn merge(
        &mut self,
        mut branches: Vec<(Operand, BooleanBuffer)>,
        otherwise: NodeId,
        open: &BooleanBuffer,
        batch: &Changes,
    ) -> Result<Operand> {
        branches.retain(|(_, taken)| taken.count_set_bits() > 0);
        if open.count_set_bits() > 0 || branches.is_empty() {
            branches.push((self.operand(otherwise, batch, Some(open))?, open.clone()));
        }
        if branches.len() == 1 {
            return Ok(branches.remove(0).0);
        }
        let last = branches.len() - 1;
        let mask = branches[last].0.index_mask();
        let mut picks: Vec<_> = (0..batch.len()).map(|row| (last, row & mask)).collect();
        for (branch, (value, taken)) in branches[..last].iter().enumerate() {
            taken.set_indices().for_each(|row| picks[row] = (branch, row & value.index_mask()));
        }
        let arrays: Vec<&dyn Array> = branches.iter().map(|(value, _)| &*value.array).collect();
        Ok(Operand::column(arrow::compute::interleave(&arrays, &picks)?))
    }
}

fn every_row(rows: Rows, len: usize) -> BooleanBuffer {
    rows.cloned().unwrap_or_else(|| BooleanBuffer::new_set(len))
}
