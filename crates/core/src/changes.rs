//! A batch of changelog rows.

use std::fmt;

use arrow::array::{Array, ArrayRef, BooleanArray, UInt32Array};
use arrow::compute::{self, FilterBuilder};

use crate::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum RowKind {
    Insert,
    UpdateBefore,
    UpdateAfter,
    Delete,
}

impl RowKind {
    /// Whether the row joins the table, rather than leaves it.
    #[inline]
    pub fn adds(self) -> bool {
        matches!(self, Self::Insert | Self::UpdateAfter)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Insert => "+I",
            Self::UpdateBefore => "-U",
            Self::UpdateAfter => "+U",
            Self::Delete => "-D",
        }
    }
}

impl fmt::Display for RowKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.symbol())
    }
}

/// Columns of equal length, and each row's kind. Names and SQL types stay in the plan.
#[derive(Clone, Debug)]
pub struct Changes {
    columns: Vec<ArrayRef>,
    len: usize,
    /// `None` when every row is an insert.
    kinds: Option<std::sync::Arc<[RowKind]>>,
}

impl Changes {
    /// The length is explicit because a batch may have no columns, as for `COUNT(*)`.
    pub fn inserts(columns: Vec<ArrayRef>, len: usize) -> Self {
        debug_assert!(columns.iter().all(|column| column.len() == len));
        Self { columns, len, kinds: None }
    }

    pub fn new(columns: Vec<ArrayRef>, kinds: &[RowKind]) -> Self {
        let mut changes = Self::inserts(columns, kinds.len());
        if kinds.iter().any(|kind| *kind != RowKind::Insert) {
            changes.kinds = Some(kinds.into());
        }
        changes
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn columns(&self) -> &[ArrayRef] {
        &self.columns
    }

    pub fn column(&self, index: usize) -> &ArrayRef {
        &self.columns[index]
    }

    /// `None` when every row is an insert.
    pub fn kinds(&self) -> Option<&[RowKind]> {
        self.kinds.as_deref()
    }

    #[inline]
    pub fn kind(&self, row: usize) -> RowKind {
        self.kinds.as_ref().map_or(RowKind::Insert, |kinds| kinds[row])
    }

    /// The same rows with other columns.
    pub fn with_columns(&self, columns: Vec<ArrayRef>) -> Self {
        Self { kinds: self.kinds.clone(), ..Self::inserts(columns, self.len) }
    }

    pub fn project(&self, indices: &[usize]) -> Self {
        self.with_columns(indices.iter().map(|index| self.columns[*index].clone()).collect())
    }

    /// The rows where `keep` is TRUE.
    pub fn filter(&self, keep: &BooleanArray) -> Result<Self> {
        let mut builder = FilterBuilder::new(keep);
        if self.columns.len() > 1 {
            builder = builder.optimize();
        }
        let predicate = builder.build();
        if predicate.count() == self.len {
            return Ok(self.clone());
        }
        let columns = self.columns.iter().map(|c| predicate.filter(c)).collect::<Result<_, _>>()?;
        let kinds = self.kinds().map(|kinds| {
            let kept = kinds.iter().zip(keep).filter(|(_, keep)| *keep == Some(true));
            kept.map(|(kind, _)| *kind).collect()
        });
        Ok(Self { columns, len: predicate.count(), kinds })
    }

    pub fn take(&self, rows: &UInt32Array) -> Result<Self> {
        let columns = compute::take_arrays(&self.columns, rows, None)?;
        let kinds =
            self.kinds().map(|kinds| rows.values().iter().map(|r| kinds[*r as usize]).collect());
        Ok(Self { columns, len: rows.len(), kinds })
    }

    pub fn slice(&self, start: usize, len: usize) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.slice(start, len)).collect(),
            len,
            kinds: self.kinds().map(|kinds| kinds[start..start + len].into()),
        }
    }

    /// Joins one or more batches of the same types.
    pub fn concat(batches: &[Changes]) -> Result<Self> {
        if let [only] = batches {
            return Ok(only.clone());
        }
        let width = batches.first().map_or(0, |batch| batch.columns.len());
        let columns = (0..width).map(|index| {
            let parts: Vec<&dyn Array> =
                batches.iter().map(|b| b.columns[index].as_ref()).collect();
            compute::concat(&parts)
        });
        let kinds = batches.iter().any(|batch| batch.kinds.is_some()).then(|| {
            batches.iter().flat_map(|batch| (0..batch.len).map(|row| batch.kind(row))).collect()
        });
        let len = batches.iter().map(Self::len).sum();
        Ok(Self { columns: columns.collect::<Result<_, _>>()?, len, kinds })
    }
}
