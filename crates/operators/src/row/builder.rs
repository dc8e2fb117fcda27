use arrow::array::ArrayRef;
use weir_core::{Changes, ColumnBuilder, Result, RowKind, SqlType, Value};

use super::codec::Layout;
use crate::Step;

/// Rows per batch that an operator emits: few enough to stay in cache for the next operator.
const BATCH_ROWS: usize = 4096;

/// Builds batches a row at a time. Give a row's columns from left to right, then end it.
pub struct RowBuilder {
    columns: Vec<(Layout, ColumnBuilder)>,
    next_column: usize,
    kinds: Vec<RowKind>,
}

impl RowBuilder {
    pub fn new(types: &[SqlType]) -> Self {
        let columns = types.iter().map(|ty| (Layout::of(ty), ColumnBuilder::new(ty))).collect();
        Self { columns, next_column: 0, kinds: vec![] }
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// As many columns as `bytes` encodes.
    #[inline]
    pub fn encoded(&mut self, mut bytes: &[u8]) -> &mut Self {
        while !bytes.is_empty() {
            let (layout, column) = &mut self.columns[self.next_column];
            layout.decode(&mut bytes, column);
            self.next_column += 1;
        }
        self
    }

    #[inline]
    pub fn value(&mut self, value: &Value) -> &mut Self {
        self.columns[self.next_column].1.push(value);
        self.next_column += 1;
        self
    }

    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        values.iter().fold(self, Self::value)
    }

    /// Ends a row whose remaining columns are NULL.
    #[inline]
    pub fn end_row(&mut self, kind: RowKind) {
        self.columns[self.next_column..].iter_mut().for_each(|(_, column)| column.push_null());
        self.next_column = 0;
        self.kinds.push(kind);
    }

    /// Ends the row, and emits the batch if that fills it.
    #[inline]
    pub fn emit_row(&mut self, kind: RowKind, step: &mut Step) -> Result<()> {
        self.end_row(kind);
        if self.len() >= BATCH_ROWS { self.flush(step) } else { Ok(()) }
    }

    pub fn flush(&mut self, step: &mut Step) -> Result<()> {
        if self.len() > 0 {
            step.emit(self.finish()?);
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<Changes> {
        let columns = self.columns.iter_mut().map(|(_, column)| column.finish());
        let batch = Changes::new(columns.collect::<Result<Vec<ArrayRef>>>()?, &self.kinds);
        self.kinds.clear();
        Ok(batch)
    }

    /// Emits the change from one version of a row to the next. `write` gives a version's columns.
    #[inline]
    pub fn emit_change<T: PartialEq + Copy>(
        &mut self,
        (before, after): (Option<T>, Option<T>),
        step: &mut Step,
        write: impl Fn(&mut Self, T) -> &mut Self,
    ) -> Result<()> {
        match (before, after) {
            (Some(before), Some(after)) if before != after => {
                write(self, before).end_row(RowKind::UpdateBefore);
                write(self, after).emit_row(RowKind::UpdateAfter, step)
            }
            (Some(before), None) => write(self, before).emit_row(RowKind::Delete, step),
            (None, Some(after)) => write(self, after).emit_row(RowKind::Insert, step),
            _ => Ok(()),
        }
    }
}
