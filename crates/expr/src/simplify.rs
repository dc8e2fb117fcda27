//! Constant folding, and the few identities that spare work on every row.

use weir_core::Value;

use crate::{Context, Expr, ExprKind};

/// An expression of the same type and values. A constant part that fails is left as it is, since
/// a condition may keep every row from it.
pub fn simplify(mut expr: Expr, context: &Context) -> Expr {
    for child in expr.children_mut() {
        *child = simplify(std::mem::replace(child, Expr::boolean(true)), context);
    }
    let (ty, span) = (expr.ty.clone(), expr.span.clone());
    if expr.children().iter().all(|child| child.as_literal().is_some())
        && let Ok(Some(value)) = expr.constant(context)
    {
        return Expr { kind: ExprKind::Literal(value), ty, span };
    }
    let kind = match expr.kind {
        ExprKind::Call { name: name @ ("AND" | "OR"), args } => connective(name, args),
        ExprKind::Call { name: "CASE", args } => case(args),
        ExprKind::Call { name: "CAST", mut args } if args[0].ty.kind == ty.kind => {
            args.remove(0).kind
        }
        ExprKind::Field(row, index) if row.as_call("ROW").is_some() => {
            row.children()[index].kind.clone()
        }
        kind => kind,
    };
    Expr { kind, ty, span }
}

fn connective(name: &'static str, mut args: Vec<Expr>) -> ExprKind {
    let decisive = Value::Bool(name == "OR");
    if args.iter().any(|arg| arg.as_literal() == Some(&decisive)) {
        return ExprKind::Literal(decisive);
    }
    args.retain(|arg| arg.as_literal().is_none_or(Value::is_null));
    if args.len() == 1 { args.remove(0).kind } else { ExprKind::Call { name, args } }
}

fn case(args: Vec<Expr>) -> ExprKind {
    let mut kept = vec![];
    let mut args = args.into_iter();
    while let Some(condition) = args.next() {
        match (condition.as_literal(), args.next()) {
            (_, None) => kept.push(condition),
            (None, Some(value)) => kept.extend([condition, value]),
            (Some(Value::Bool(true)), Some(value)) => {
                kept.push(value);
                break;
            }
            _ => {}
        }
    }
    // Text of a narrower type cannot stand alone: a call's own type may decide what it computes.
    match kept.as_slice() {
        [only] if only.children().is_empty() => only.kind.clone(),
        _ => ExprKind::Call { name: "CASE", args: kept },
    }
}
