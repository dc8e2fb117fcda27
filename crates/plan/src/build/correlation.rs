//! Takes the outer query's values back out of a subquery that only filters by them.

use weir_expr::Expr;

use crate::exprs::{conjuncts, inline, renumber};
use crate::{Calc, Join, JoinKind, JoinTiming, Op, Rel};

/// A plan as a projection of the pairs of `rows` and a domain that meet some conditions. Both are
/// over the columns of `rows`, then the domain's.
pub struct Pairs {
    pub rows: Rel,
    pub conditions: Vec<Expr>,
    pub columns: Vec<Expr>,
}

impl Rel {
    /// Works if there are only projections and filters around the join with `domain`.
    pub fn as_pairs_with(&self, domain: &Rel) -> Option<Pairs> {
        let (joined, mut above) = self.without_calcs(&|rel| matches!(rel.op, Op::Join(_)))?;
        let Op::Join(Join { kind: JoinKind::Inner, timing: JoinTiming::Regular, residual, .. }) =
            &joined.op
        else {
            return None;
        };
        let rows = joined.inputs[0].clone();
        let (_, right) = joined.inputs[1].without_calcs(&|rel| rel.id() == domain.id())?;
        let shifted = |expr: &Expr| renumber(expr, |column| rows.width() + column);
        let pair: Vec<_> =
            rows.columns().into_iter().chain(right.columns.iter().map(shifted)).collect();
        let over_pair = residual.iter().chain(&above.filter).flat_map(conjuncts);
        let conditions =
            right.filter.iter().map(shifted).chain(over_pair.map(|c| inline(&c, &pair)));
        above.columns.iter_mut().for_each(|column| *column = inline(column, &pair));
        Some(Pairs { conditions: conditions.collect(), columns: above.columns, rows })
    }

    /// The first operator below that is wanted, and one `Calc` for all those in between.
    fn without_calcs(&self, is_wanted: &dyn Fn(&Rel) -> bool) -> Option<(Rel, Calc)> {
        if is_wanted(self) {
            return Some((self.clone(), Calc { filter: None, columns: self.columns() }));
        }
        let Op::Calc(upper) = &self.op else { return None };
        let (below, lower) = self.inputs[0].without_calcs(is_wanted)?;
        Some((below, upper.merged_with(&lower)?))
    }
}
