use arrow::array::AsArray;
use weir_core::{Changes, Result};
use weir_expr::{Evaluator, Expr, ExprKind};

use crate::{START, Setup, Step, Transform};

/// Filters, then projects.
pub struct Calc {
    filter: Option<Evaluator>,
    /// The input columns that the projection reads. Only these pass through the filter.
    read: Vec<usize>,
    columns: Evaluator,
}

impl Calc {
    pub fn new(calc: &weir_plan::Calc, setup: &Setup<'_>) -> Result<Self> {
        let (mut columns, mut read) = (calc.columns.clone(), vec![]);
        columns.iter_mut().for_each(|column| renumber(column, &mut read));
        let filter = setup.condition(calc.filter.as_ref())?;
        Ok(Self { filter, read, columns: Evaluator::new(&columns, setup.context)? })
    }
}

fn renumber(expr: &mut Expr, read: &mut Vec<usize>) {
    if let ExprKind::Column(column) = &mut expr.kind {
        *column = read.iter().position(|known| known == column).unwrap_or_else(|| {
            read.push(*column);
            read.len() - 1
        });
    }
    expr.children_mut().iter_mut().for_each(|child| renumber(child, read));
}

impl Transform for Calc {
    fn apply(&mut self, batch: Changes, step: &mut Step) -> Result<()> {
        // Here a watermark is the last time that is complete, and in SQL the first that is not.
        let watermark = (step.watermark != START).then(|| step.watermark.saturating_add(1));
        self.filter.iter_mut().chain([&mut self.columns]).for_each(|e| e.set_watermark(watermark));
        let mut kept = batch.project(&self.read);
        if let Some(filter) = &mut self.filter {
            kept = kept.filter(filter.evaluate(&batch)?[0].as_boolean())?;
        }
        if !kept.is_empty() {
            step.emit(kept.with_columns(self.columns.evaluate(&kept)?));
        }
        Ok(())
    }
}
