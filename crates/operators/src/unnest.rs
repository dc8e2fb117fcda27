use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, UInt32Array};
use arrow::compute::{take, take_arrays};
use weir_core::{Changes, ColumnReader, Result, TypeKind};

use crate::{Setup, Step, Transform};

/// Repeats each row for each item of a collection.
pub struct Unnest {
    plan: weir_plan::Unnest,
    is_multiset: bool,
}

impl Unnest {
    pub fn new(plan: &weir_plan::Unnest, setup: &Setup<'_>) -> Self {
        let is_multiset =
            matches!(setup.inputs[0].types[plan.collection].kind, TypeKind::Multiset(_));
        Self { plan: plan.clone(), is_multiset }
    }
}

impl Transform for Unnest {
    fn apply(&mut self, batch: Changes, step: &mut Step) -> Result<()> {
        let lists = batch.column(self.plan.collection).as_list::<i32>();
        let (mut items, mut counts) = (lists.values(), None);
        if self.is_multiset {
            counts = Some(ColumnReader::new(items.as_struct().column(1)));
            items = items.as_struct().column(0);
        }
        let (mut rows, mut picked, mut positions) = (vec![], vec![], vec![]);
        for row in 0..batch.len() {
            let start = picked.len();
            for item in
                ColumnReader::items(lists.value_offsets(), row).filter(|_| lists.is_valid(row))
            {
                let copies = counts.as_ref().map_or(1, |counts| counts.int(item));
                picked.extend((0..copies).map(|_| Some(item as u32)));
            }
            positions.extend((1..=picked.len() - start).map(|position| Some(position as i32)));
            if picked.len() == start && self.plan.outer {
                picked.push(None);
                positions.push(None);
            }
            rows.resize(picked.len(), row as u32);
        }
        let repeated = batch.take(&rows.into())?;
        let mut columns = repeated.columns().to_vec();
        columns.extend(spread(items, picked)?);
        if self.plan.ordinality {
            columns.push(Arc::new(Int32Array::from(positions)));
        }
        step.emit(repeated.with_columns(columns));
        Ok(())
    }
}

/// The picked items as one column, or as one for each field if they are rows.
fn spread(items: &ArrayRef, picked: Vec<Option<u32>>) -> Result<Vec<ArrayRef>> {
    let Some(rows) = items.as_struct_opt() else {
        return Ok(vec![take(items, &UInt32Array::from(picked), None)?]);
    };
    let present = picked.into_iter().map(|item| item.filter(|item| rows.is_valid(*item as usize)));
    Ok(take_arrays(rows.columns(), &present.collect::<UInt32Array>(), None)?)
}
