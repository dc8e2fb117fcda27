//! Pairs of a batch's rows with stored rows: testing them and emitting them, a column at a time.

use arrow::array::{Array, ArrayRef, NullBufferBuilder, UInt32Array, new_null_array};
use arrow::compute::take;
use weir_core::{Changes, ColumnReader, Result, RowKind, SqlType};
use weir_expr::Evaluator;
use weir_plan::JoinKind;

use super::LEFT;
use crate::row::RowBuilder;
use crate::{Setup, Step};

/// Collects candidates from one side, for probing rows from the other.
pub struct Pairs {
    residual: Option<Evaluator>,
    /// Whether the output has the left columns alone.
    left_only: bool,
    stored: [RowBuilder; 2],
    probes: Vec<u32>,
}

/// The candidates, numbered in the order they were added.
pub struct Tested {
    probe_side: usize,
    stored: Changes,
    /// `None` if all match.
    matches: Option<ArrayRef>,
    left_only: bool,
    picks: [Picks; 2],
    kinds: Vec<RowKind>,
}

struct Picks {
    rows: Vec<u32>,
    valid: NullBufferBuilder,
}

impl Pairs {
    pub fn new(plan: &weir_plan::Join, setup: &Setup<'_>) -> Result<Self> {
        let types = |side: usize| -> &[SqlType] { &setup.inputs[side].types };
        Ok(Self {
            residual: setup.condition(plan.residual.as_ref())?,
            left_only: matches!(plan.kind, JoinKind::Semi | JoinKind::Anti),
            stored: [0, 1].map(|side| RowBuilder::new(types(side))),
            probes: vec![],
        })
    }

    pub fn len(&self) -> usize {
        self.probes.len()
    }

    #[inline]
    pub fn add(&mut self, probe_side: usize, probe: usize, stored: &[u8]) {
        self.stored[1 - probe_side].encoded(stored).end_row(RowKind::Insert);
        self.probes.push(probe as u32);
    }

    pub fn test(&mut self, probe_side: usize, batch: &Changes) -> Result<Tested> {
        let (stored, probes) =
            (self.stored[1 - probe_side].finish()?, std::mem::take(&mut self.probes));
        let mut matches = None;
        if let Some(residual) = self.residual.as_mut().filter(|_| !stored.is_empty()) {
            let mut sides = [batch.take(&probes.into())?, stored.clone()];
            sides.swap(LEFT, probe_side);
            let columns = [sides[0].columns(), sides[1].columns()].concat();
            matches = residual.evaluate(&stored.with_columns(columns))?.pop();
        }
        let picks = [0, 1].map(|_| Picks { rows: vec![], valid: NullBufferBuilder::new(0) });
        Ok(Tested { probe_side, stored, matches, left_only: self.left_only, picks, kinds: vec![] })
    }
}

impl Tested {
    /// Whether each candidate matches.
    pub fn matches(&self) -> Vec<bool> {
        let matches = self.matches.as_ref().map(|matches| ColumnReader::new(matches));
        (0..self.stored.len())
            .map(|pair| matches.as_ref().is_none_or(|m| m.is_true(pair)))
            .collect()
    }

    /// Adds a row to the output. A side that is `None` is NULL.
    #[inline]
    pub fn pick(&mut self, kind: RowKind, probe: Option<usize>, candidate: Option<usize>) {
        for (picks, row) in self.picks.iter_mut().zip([probe, candidate]) {
            picks.rows.push(row.unwrap_or(0) as u32);
            picks.valid.append(row.is_some());
        }
        self.kinds.push(kind);
    }

    pub fn emit(self, batch: &Changes, step: &mut Step) -> Result<()> {
        if self.kinds.is_empty() {
            return Ok(());
        }
        let [probes, candidates] = self.picks;
        let mut sides = [(batch, probes), (&self.stored, candidates)];
        sides.swap(LEFT, self.probe_side);
        let mut columns = vec![];
        for (rows, mut picks) in sides.into_iter().take(if self.left_only { 1 } else { 2 }) {
            let picks = UInt32Array::new(picks.rows.into(), picks.valid.finish());
            let is_all =
                picks.null_count() == 0 && picks.values().iter().copied().eq(0..rows.len() as u32);
            for column in rows.columns() {
                columns.push(match () {
                    _ if is_all => column.clone(),
                    _ if rows.is_empty() => new_null_array(column.data_type(), picks.len()),
                    _ => take(column, &picks, None)?,
                });
            }
        }
        step.emit(Changes::new(columns, &self.kinds));
        Ok(())
    }
}
