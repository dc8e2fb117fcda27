//! Joins neighbouring projections and filters, where nothing is then computed twice.

use weir_core::Result;
use weir_expr::Expr;

use crate::exprs::{conjunction, conjuncts, depth, each_column, inline, is_trivial};
use crate::rel::{readers, transform};
use crate::{Calc, Op, Rel, Scan};

/// Merging stops here, so that a tall stack of views makes no deep expression.
const MAX_DEPTH: usize = 200;

pub fn merge_calcs(roots: &[Rel]) -> Result<Vec<Rel>> {
    let readers = readers(roots);
    transform(roots, |rel, inputs: Vec<Rel>| {
        let merged = match &rel.op {
            Op::Calc(calc) if readers[&rel.inputs[0].id()].len() == 1 => merge(calc, &inputs[0].op),
            _ => None,
        };
        Ok(match merged {
            Some(op) => rel.rebuilt(op, inputs[0].inputs.clone()),
            None => rel.with_inputs(inputs),
        })
    })
}

impl Calc {
    /// This after `lower`, as one.
    pub(crate) fn merged_with(&self, lower: &Self) -> Option<Self> {
        let Self { filter, columns } = inlined(self, &lower.columns)?;
        let terms = lower.filter.iter().chain(&filter).flat_map(conjuncts).collect();
        Some(Self { filter: conjunction(terms), columns })
    }
}

fn merge(upper: &Calc, lower: &Op) -> Option<Op> {
    match lower {
        Op::Calc(lower) => upper.merged_with(lower).map(Op::Calc),
        Op::Scan(scan) if upper.filter.is_none() && upper.columns.iter().all(is_trivial) => {
            Some(Op::Scan(Scan { columns: inlined(upper, &scan.columns)?.columns, ..scan.clone() }))
        }
        _ => None,
    }
}

fn inlined(upper: &Calc, lower: &[Expr]) -> Option<Calc> {
    let exprs = || upper.columns.iter().chain(&upper.filter);
    let mut uses = vec![0; lower.len()];
    exprs().for_each(|expr| each_column(expr, &mut |column| uses[column] += 1));
    let repeats = lower.iter().zip(uses).any(|(expr, uses)| uses > 1 && !is_trivial(expr));
    let depths = [exprs().map(depth).max(), lower.iter().map(depth).max()];
    if repeats || depths.into_iter().flatten().sum::<usize>() > MAX_DEPTH {
        return None;
    }
    Some(Calc {
        filter: upper.filter.as_ref().map(|filter| inline(filter, lower)),
        columns: upper.columns.iter().map(|column| inline(column, lower)).collect(),
    })
}
