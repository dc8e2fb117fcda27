//! Taking expressions apart and moving them between inputs.

use std::collections::BTreeSet;

use weir_core::{SqlType, TypeKind};
use weir_expr::{Expr, ExprKind};

/// A column, then the fields within it.
pub(crate) type Path = Vec<usize>;

pub fn as_column(expr: &Expr) -> Option<usize> {
    if let ExprKind::Column(index) = expr.kind { Some(index) } else { None }
}

pub(crate) fn as_path(expr: &Expr) -> Option<Path> {
    match &expr.kind {
        ExprKind::Column(index) => Some(vec![*index]),
        ExprKind::Field(row, index) => as_path(row).map(|path| [path, vec![*index]].concat()),
        _ => None,
    }
}

/// Whether the expression costs nothing to repeat.
pub(crate) fn is_trivial(expr: &Expr) -> bool {
    expr.as_literal().is_some() || as_path(expr).is_some()
}

/// Visits every use of a column.
pub fn each_column(expr: &Expr, visit: &mut impl FnMut(usize)) {
    match expr.kind {
        ExprKind::Column(index) => visit(index),
        _ => expr.children().iter().for_each(|child| each_column(child, visit)),
    }
}

pub fn columns_of(expr: &Expr) -> BTreeSet<usize> {
    let mut columns = BTreeSet::new();
    each_column(expr, &mut |index| _ = columns.insert(index));
    columns
}

/// Replaces each outermost part for which `replacement` has one.
pub fn replace(expr: &Expr, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
    fn in_place(expr: &mut Expr, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) {
        match replacement(expr) {
            Some(new) => *expr = new,
            None => expr.children_mut().iter_mut().for_each(|child| in_place(child, replacement)),
        }
    }
    let mut expr = expr.clone();
    in_place(&mut expr, replacement);
    expr
}

pub fn renumber(expr: &Expr, new_index: impl Fn(usize) -> usize) -> Expr {
    replace(expr, &mut |part| Some(Expr::column(new_index(as_column(part)?), part.ty.clone())))
}

/// The expression over the input of the projection that makes its columns.
pub(crate) fn inline(expr: &Expr, columns: &[Expr]) -> Expr {
    replace(expr, &mut |part| Some(columns[as_column(part)?].clone()))
}

pub fn conjuncts(expr: &Expr) -> Vec<Expr> {
    match expr.as_call("AND") {
        Some(terms) => terms.iter().flat_map(conjuncts).collect(),
        None if expr.as_literal() == Some(&weir_core::Value::Bool(true)) => vec![],
        None => vec![expr.clone()],
    }
}

/// The conjuncts, and before a choice the equalities that all its branches have: they may be keys.
pub fn factored(expr: &Expr) -> Vec<Expr> {
    let with_shared = |term: Expr| {
        let mut branches = term.as_call("OR").unwrap_or_default().iter().map(conjuncts);
        let mut shared = branches.next().unwrap_or_default();
        shared.retain(|e| as_equality(e).is_some() && e.is_deterministic() && !e.can_fail());
        branches.for_each(|branch| shared.retain(|equality| branch.contains(equality)));
        shared.into_iter().chain([term])
    };
    conjuncts(expr).into_iter().flat_map(with_shared).collect()
}

pub fn conjunction(mut terms: Vec<Expr>) -> Option<Expr> {
    if terms.len() < 2 {
        return terms.pop();
    }
    let ty = SqlType { kind: TypeKind::Boolean, nullable: terms.iter().any(|t| t.ty.nullable) };
    Some(Expr { kind: ExprKind::Call { name: "AND", args: terms }, ty, span: None })
}

pub(crate) fn depth(expr: &Expr) -> usize {
    1 + expr.children().iter().map(depth).max().unwrap_or(0)
}

/// The place of `item`, which is added if it is new.
pub fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// The sides of an equality, and whether NULL equals NULL in it.
pub fn as_equality(expr: &Expr) -> Option<(&Expr, &Expr, bool)> {
    match &expr.kind {
        ExprKind::Call { name: name @ ("=" | "IS NOT DISTINCT FROM"), args } if args.len() == 2 => {
            Some((&args[0], &args[1], *name != "="))
        }
        _ => None,
    }
}

/// The values of `left - right`, both whole numbers, for which a comparison holds.
pub(crate) fn as_comparison(expr: &Expr) -> Option<(&Expr, &Expr, Option<i64>, Option<i64>)> {
    let ExprKind::Call { name, args } = &expr.kind else { return None };
    let (least, most) = match *name {
        "=" => (Some(0), Some(0)),
        "<" => (None, Some(-1)),
        "<=" => (None, Some(0)),
        ">" => (Some(1), None),
        ">=" => (Some(0), None),
        _ => return None,
    };
    Some((args.first()?, args.get(1)?, least, most))
}

/// Whether the condition cannot be TRUE when all of these columns are NULL.
pub(crate) fn rejects_nulls(condition: &Expr, is_null: &impl Fn(usize) -> bool) -> bool {
    let ExprKind::Call { name, args } = &condition.kind else {
        return becomes_null(condition, is_null);
    };
    match *name {
        "AND" => args.iter().any(|term| rejects_nulls(term, is_null)),
        "OR" => args.iter().all(|term| rejects_nulls(term, is_null)),
        "IS NOT NULL" | "IS TRUE" | "IS FALSE" => becomes_null(&args[0], is_null),
        _ => becomes_null(condition, is_null),
    }
}

/// Whether the expression is NULL when all of these columns are.
pub fn becomes_null(expr: &Expr, is_null: &impl Fn(usize) -> bool) -> bool {
    match &expr.kind {
        ExprKind::Column(index) => is_null(*index),
        ExprKind::Literal(_) => false,
        ExprKind::Field(row, _) => becomes_null(row, is_null),
        ExprKind::Call { name, args } => match *name {
            "IN" | "NOT" | "CAST" | "LIKE" => becomes_null(&args[0], is_null),
            "=" | "<>" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" => {
                args.iter().any(|arg| becomes_null(arg, is_null))
            }
            _ => false,
        },
    }
}
