//! Flattens a finished plan for the runtime.

use std::collections::HashSet;
use std::time::Duration;

use weir_core::Result;
use weir_expr::Expr;

use crate::exprs::{as_column, conjunction, conjuncts};
use crate::properties::is_updating;
use crate::rel::{RelId, in_order, transform};
use crate::{Builder, Calc, JobPlan, Join, JoinTiming, Node, NodeId, Op, Rel, state_id};

pub fn lower(builder: &Builder, roots: &[Rel]) -> Result<JobPlan> {
    let mut nodes: Vec<Node> = vec![];
    let unnormalized = unnormalized(roots);
    transform(roots, |rel, inputs: Vec<NodeId>| {
        if is_identity(rel) {
            return Ok(inputs[0]);
        }
        let updates: Vec<_> = inputs.iter().map(|input| nodes[*input].updating).collect();
        let updating = is_updating(&rel.op, &updates);
        let state_ttl = (0..inputs.len()).map(|input| state_ttl(builder, rel, input)).collect();
        let node = |op, inputs, updating, state_ttl| {
            let (fields, state_id) = (rel.fields.clone(), String::new());
            Node { op, inputs, fields, updating, state_id, state_ttl }
        };
        nodes.push(node(guard_conditions(builder, rel.op.clone())?, inputs, updating, state_ttl));
        // In batch mode nothing sees a passing result, on which an expression might fail.
        if builder.batch && updating && !unnormalized.contains(&rel.id()) {
            nodes.push(node(Op::Consolidate, vec![nodes.len() - 1], false, vec![None]));
        }
        Ok(nodes.len() - 1)
    })?;
    state_id::assign(&mut nodes);
    Ok(JobPlan { nodes, context: builder.context.clone(), batch: builder.batch })
}

/// `AND` goes on after a NULL, but a row that one condition has dropped must not fail the next.
fn guard_conditions(builder: &Builder, mut op: Op) -> Result<Op> {
    if let Op::Calc(Calc { filter: condition, .. }) | Op::Join(Join { residual: condition, .. }) =
        &mut op
    {
        let mut terms: Vec<_> = condition.iter().flat_map(conjuncts).collect();
        let guards = terms.iter().rposition(Expr::can_fail).unwrap_or(0);
        for guard in terms[..guards].iter_mut().filter(|guard| guard.ty.nullable) {
            *guard = builder.call("IS TRUE", [guard.clone()])?;
        }
        *condition = conjunction(terms);
    }
    Ok(op)
}

/// The scans and filters whose changes make sense only to the `Normalize` that follows them.
fn unnormalized(roots: &[Rel]) -> HashSet<RelId> {
    let order = in_order(roots);
    let normalizers = order.iter().filter(|rel| matches!(rel.op, Op::Normalize { .. }));
    let upstream = |rel| std::iter::successors(Some(rel), |rel: &&Rel| rel.inputs.first()).skip(1);
    normalizers.flat_map(upstream).map(Rel::id).collect()
}

fn is_identity(rel: &Rel) -> bool {
    let Op::Calc(calc) = &rel.op else { return false };
    let all = (0..rel.inputs[0].width()).map(Some);
    calc.filter.is_none() && calc.columns.iter().map(as_column).eq(all)
}

/// State that time itself clears has no time to live.
fn state_ttl(builder: &Builder, rel: &Rel, input: usize) -> Option<Duration> {
    let expires = match &rel.op {
        Op::Aggregate(_) | Op::Over(_) | Op::Normalize { .. } | Op::Upsert { .. } => true,
        Op::Rank(rank) => rank.window.is_none(),
        Op::Join(join) => join.timing == JoinTiming::Regular,
        _ => false,
    };
    let ttl =
        (expires && !builder.batch).then(|| rel.ttl_hints[input].unwrap_or(builder.state_ttl));
    ttl.filter(|ttl| !ttl.is_zero())
}
