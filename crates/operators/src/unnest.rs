use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, UInt32Array};
use arrow::compute::{take, take_arrays};
use weir_core::{Changes, ColumnReader, Result, TypeKind};
use weir_expr::Evaluator;

use crate::{Setup, Step, Transform};

/// Repeats each row for each item of a collection.
pub struct Unnest {
    plan: weir_plan::Unnest,
    condition: Option<Evaluator>,
    is_multiset: bool,
}

/// One row of the output.
#[derive(Clone, Copy)]
struct Pick {
    row: u32,
    /// The item's index among all the batch's, and its position in its own collection.
    item: Option<(u32, i32)>,
}

impl Unnest {
    pub fn new(plan: &weir_plan::Unnest, setup: &Setup<'_>) -> Result<Self> {
        Ok(Self {
            plan: plan.clone(),
            condition: setup.condition(plan.condition.as_ref())?,
            is_multiset: matches!(
                setup.inputs[0].types[plan.collection].kind,
                TypeKind::Multiset(_)
            ),
        })
    }

    fn assemble(&self, batch: &Changes, items: &ArrayRef, picks: &[Pick]) -> Result<Changes> {
        let repeated = batch.take(&picks.iter().map(|pick| pick.row).collect())?;
        let mut columns = repeated.columns().to_vec();
        columns.extend(spread(items, picks.iter().map(|pick| Some(pick.item?.0)).collect())?);
        if self.plan.ordinality {
            columns
                .push(Arc::new(Int32Array::from_iter(picks.iter().map(|pick| Some(pick.item?.1)))));
        }
        Ok(repeated.with_columns(columns))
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
        let mut picks = vec![];
        for row in (0..batch.len()).filter(|row| lists.is_valid(*row)) {
            let copies = ColumnReader::items(lists.value_offsets(), row).flat_map(|item| {
                (0..counts.as_ref().map_or(1, |counts| counts.int(item))).map(move |_| item as u32)
            });
            picks.extend(copies.zip(1..).map(|item| Pick { row: row as u32, item: Some(item) }));
        }
        let candidates = self.condition.is_some().then(|| self.assemble(&batch, items, &picks));
        if let (Some(condition), Some(candidates)) = (&mut self.condition, candidates) {
            let passes = condition.evaluate(&candidates?)?;
            let mut passes = passes[0].as_boolean().iter();
            picks.retain(|_| passes.next().flatten() == Some(true));
        }
        if self.plan.outer {
            let mut has_item = vec![false; batch.len()];
            picks.iter().for_each(|pick| has_item[pick.row as usize] = true);
            let bare = (0..batch.len() as u32).filter(|row| !has_item[*row as usize]);
            picks.extend(bare.map(|row| Pick { row, item: None }));
            picks.sort_by_key(|pick| pick.row);
        }
        step.emit(self.assemble(&batch, items, &picks)?);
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
