//! Moves a block's expressions onto the operators that have been planned for it so far.

use std::collections::HashMap;

use weir_core::{Diagnostic, Result};
use weir_expr::aggregate::AggregateCall;
use weir_expr::{Expr, ExprKind};
use weir_plan::Rel;
use weir_plan::exprs::{as_column, factored};

use super::Binder;
use super::block::{Block, Slot};

/// Columns are only ever appended to `rel`, so an expression over it stays valid.
pub struct Stage<'b> {
    pub block: &'b Block,
    pub rel: Rel,
    /// The slots that have been computed, by their column in the block.
    pub slots: HashMap<usize, Expr>,
    /// Once rows are grouped, all that remains of the input.
    pub keys: Option<HashMap<Expr, Expr>>,
}

impl<'b> Stage<'b> {
    pub fn new(block: &'b Block) -> Self {
        Self::over_rel(block, block.input.rel.clone())
    }

    /// `rel` stands in for the block's input, and has those of its columns that will be used.
    pub fn over_rel(block: &'b Block, rel: Rel) -> Self {
        Self { block, rel, slots: HashMap::new(), keys: None }
    }

    /// The expression over `self.rel`, to which any subqueries in it are joined.
    pub fn lower(&mut self, binder: &mut Binder, expr: &Expr) -> Result<Expr> {
        let mut expr = expr.clone();
        self.lower_in_place(binder, &mut expr)?;
        Ok(expr)
    }

    pub fn lower_all(&mut self, binder: &mut Binder, exprs: &[Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.lower(binder, expr)).collect()
    }

    fn lower_in_place(&mut self, binder: &mut Binder, expr: &mut Expr) -> Result<()> {
        if let Some(key) = self.keys.as_ref().and_then(|keys| keys.get(expr)) {
            *expr = key.clone();
        } else if let Some(column) = as_column(expr) {
            *expr = self.column(binder, column, expr)?;
        } else {
            self.keys.iter().flat_map(HashMap::keys).for_each(|key| regroup(expr, key));
            let mut gained_nulls = false;
            for child in expr.children_mut() {
                let was_nullable = child.ty.nullable;
                self.lower_in_place(binder, child)?;
                gained_nulls |= child.ty.nullable && !was_nullable;
            }
            expr.ty.nullable |= gained_nulls;
        }
        Ok(())
    }

    fn column(&mut self, binder: &mut Binder, column: usize, expr: &Expr) -> Result<Expr> {
        if let Some(computed) = self.slots.get(&column) {
            return Ok(computed.clone());
        }
        let error = match self.block.slot(expr) {
            None if self.keys.is_none() => return Ok(expr.clone()),
            None => {
                let name = &self.block.input.columns[column].name;
                Diagnostic::new(format!("column `{name}` is neither grouped nor aggregated"))
                    .hint(format!("Add it to GROUP BY, or use an aggregate such as MAX({name})."))
            }
            Some(Slot::Subquery(subquery)) => {
                let value = self.subquery_value(binder, subquery)?;
                self.slots.insert(column, value.clone());
                return Ok(value);
            }
            Some(_) => Diagnostic::new("an aggregate or OVER call cannot be used here"),
        };
        Err(error.at(expr.span.clone()))
    }

    /// Makes columns of the expressions, and gives their places.
    pub fn materialize(&mut self, binder: &mut Binder, exprs: &[Expr]) -> Result<Vec<usize>> {
        let exprs = self.lower_all(binder, exprs)?;
        let (rel, places) = self.rel.extended(exprs);
        self.rel = rel;
        Ok(places)
    }

    /// Tests of subqueries come after the plain conditions, which make their work smaller.
    pub fn filter(&mut self, binder: &mut Binder, condition: &Expr) -> Result<()> {
        let block = self.block;
        let has_subquery =
            |term: &Expr| term.any(&mut |e| matches!(block.slot(e), Some(Slot::Subquery(_))));
        let (mut later, mut plain) = (vec![], vec![]);
        for term in factored(condition) {
            if has_subquery(&term) { &mut later } else { &mut plain }.push(term);
        }
        let plain = self.lower_all(binder, &plain)?;
        self.rel = binder.builder.filter(&self.rel, plain)?;
        for term in later {
            let (mut tested, mut wanted) = (&term, true);
            while let Some([negated]) = tested.as_call("NOT") {
                (tested, wanted) = (negated, !wanted);
            }
            match block.slot(tested) {
                Some(Slot::Subquery(subquery)) if subquery.is_test() => {
                    self.keep_if(binder, subquery, wanted)?;
                }
                _ => {
                    let term = self.lower(binder, &term)?;
                    self.rel = binder.builder.filter(&self.rel, vec![term])?;
                }
            }
        }
        Ok(())
    }
}

/// Binding flattens `AND` and `OR`. This brackets the terms of a key again, so that it is found.
fn regroup(expr: &mut Expr, key: &Expr) {
    if let ExprKind::Call { name: name @ ("AND" | "OR"), args } = &mut expr.kind
        && let Some(terms) = key.as_call(name)
        && let Some(start) = args.windows(terms.len()).position(|run| run == terms)
    {
        args.splice(start..start + terms.len(), [key.clone()]);
    }
}

pub fn operands(call: &AggregateCall<Expr>) -> impl Iterator<Item = Expr> {
    call.args.iter().chain(&call.filter).cloned()
}

/// The call over the places that its [`operands`] were given.
pub fn placed(
    call: &AggregateCall<Expr>,
    places: &mut impl Iterator<Item = usize>,
) -> AggregateCall {
    AggregateCall {
        function: call.function.clone(),
        args: places.take(call.args.len()).collect(),
        distinct: call.distinct,
        filter: call.filter.as_ref().and_then(|_| places.next()),
        ty: call.ty.clone(),
        span: call.span.clone(),
    }
}
