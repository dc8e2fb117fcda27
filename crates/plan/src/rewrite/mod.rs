//! Rewrites that keep a plan's result and lower its cost.

mod merge;
mod prune;
mod repeatable;

use std::collections::HashMap;

use weir_core::Result;
use weir_expr::{Expr, simplify};

use crate::rel::{RelId, readers, transform};
use crate::{Builder, Op, Rel};

pub fn rewrite(builder: &Builder, roots: &[Rel]) -> Result<Vec<Rel>> {
    let roots = share(roots)?;
    let mut pushdown = Pushdown { builder, readers: readers(&roots), shared: HashMap::new() };
    let roots: Vec<_> =
        roots.iter().map(|root| pushdown.push(root, vec![])).collect::<Result<_>>()?;
    let roots = transform(&roots, |rel, inputs| Ok(Builder::keyed(&rel.with_inputs(inputs))))?;
    let roots = transform(&roots, |rel, inputs| Ok(simplified(builder, rel, inputs)))?;
    let roots = merge::merge_calcs(&prune::prune(builder, &roots)?)?;
    repeatable::make_retractions_match(builder, &roots)
}

/// Makes one operator of those that compute the same from the same inputs.
fn share(roots: &[Rel]) -> Result<Vec<Rel>> {
    /// Comparing every pair of a vast number of siblings would cost more than it saves.
    const COMPARED: usize = 64;
    let mut known: HashMap<Vec<RelId>, Vec<Rel>> = HashMap::new();
    transform(roots, |rel, inputs: Vec<Rel>| {
        let siblings = known.entry(inputs.iter().map(Rel::id).collect()).or_default();
        let is_twin = |other: &&Rel| {
            let same_types =
                other.fields.iter().map(|f| &f.ty).eq(rel.fields.iter().map(|f| &f.ty));
            other.op == rel.op && other.ttl_hints == rel.ttl_hints && same_types
        };
        let compared = if matches!(rel.op, Op::Scan(_)) { usize::MAX } else { COMPARED };
        if let Some(twin) = siblings.iter().rev().take(compared).find(is_twin) {
            return Ok(twin.clone());
        }
        let rel = rel.with_inputs(inputs);
        siblings.extend((!repeatable::varies(&rel)).then(|| rel.clone()));
        Ok(rel)
    })
}

/// Filters as early as possible, but not ahead of an operator that others read too.
struct Pushdown<'a> {
    builder: &'a Builder,
    readers: HashMap<RelId, Vec<Rel>>,
    shared: HashMap<RelId, Rel>,
}

impl Pushdown<'_> {
    fn push(&mut self, rel: &Rel, conditions: Vec<Expr>) -> Result<Rel> {
        let builder = self.builder;
        if self.readers.get(&rel.id()).is_none_or(|readers| readers.len() < 2) {
            return builder.distribute(rel, conditions, &mut |input, c| self.push(input, c));
        }
        if !self.shared.contains_key(&rel.id()) {
            let pushed = builder.distribute(rel, vec![], &mut |input, c| self.push(input, c))?;
            self.shared.insert(rel.id(), pushed);
        }
        Ok(self.shared[&rel.id()].guarded(conditions))
    }
}

fn simplified(builder: &Builder, rel: &Rel, inputs: Vec<Rel>) -> Rel {
    let mut op = rel.op.clone();
    let exprs: Vec<&mut Expr> = match &mut op {
        Op::Calc(calc) => calc.columns.iter_mut().chain(&mut calc.filter).collect(),
        Op::Join(join) => join.residual.iter_mut().collect(),
        _ => return rel.with_inputs(inputs),
    };
    for expr in exprs {
        *expr = simplify(expr.clone(), &builder.context);
    }
    rel.rebuilt(op, inputs)
}
