//! Comparisons. Floating-point numbers compare as in Java: NaN equals nothing, and -0 equals 0.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{Array, BooleanArray, Datum};
use arrow::buffer::BooleanBuffer;
use arrow::compute::kernels::cmp;
use weir_core::{Diagnostic, Result, TypeKind, Value};

use crate::coerce::{convert, merge_kinds, unify};
use crate::decimal::{digits_of, widen};
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Call, Kernel, Native, Operand, Rest, Site, for_integer, kernel, per_row};
use crate::{Context, Expr, call};

pub fn functions() -> Vec<Function> {
    let comparison = |name, syntax, about| {
        operator(name, syntax, &[Any, Any]).about(about).derives(make_comparable)
    };
    vec![
        comparison("=", "a = b", "Whether the values are equal.")
            .derives(make_equatable)
            .kernel(|site| compare(site, Test::Equal, false)),
        comparison("<>", "a <> b", "Whether the values differ. Also `!=`.")
            .derives(make_equatable)
            .kernel(|site| compare(site, Test::Unequal, false)),
        comparison("<", "a < b", "Whether `a` is less. Text is ordered by code point.")
            .kernel(|site| compare(site, Test::Less, false)),
        comparison("<=", "a <= b", "Whether `a` is less or equal.")
            .kernel(|site| compare(site, Test::LessOrEqual, false)),
        comparison(">", "a > b", "Whether `a` is greater.")
            .kernel(|site| compare(site, Test::Less, true)),
        comparison(">=", "a >= b", "Whether `a` is greater or equal.")
            .kernel(|site| compare(site, Test::LessOrEqual, true)),
        comparison(
            "IS NOT DISTINCT FROM",
            "a IS [NOT] DISTINCT FROM b",
            "Compares with NULL as an ordinary value.",
        )
        .never_null()
        .kernel(not_distinct),
        operator("BETWEEN", "a [NOT] BETWEEN [SYMMETRIC] low AND high", &[Any, Any, Any])
            .about(
                "Whether `low <= a` and `a <= high`. `SYMMETRIC` takes the bounds in either order.",
            )
            .rewrite(|args, context| {
                let bound =
                    |name, at: usize| call(name, vec![args[0].clone(), args[at].clone()], context);
                call("AND", vec![bound(">=", 1)?, bound("<=", 2)?], context)
            }),
        operator("BETWEEN SYMMETRIC", "", &[Any, Any, Any]).rewrite(|args, context| {
            let swapped = [0, 2, 1].map(|at| args[at].clone()).into();
            let either = [call("BETWEEN", args, context)?, call("BETWEEN", swapped, context)?];
            call("OR", either.into(), context)
        }),
        operator("IN", "a [NOT] IN (b, ...)", &[Any, Any])
            .repeating()
            .about("Whether `a` equals any entry. Also `= ANY (b, ...)`; `ANY` and `ALL` take any comparison. NULL if it does not and an entry is NULL.")
            .rewrite(in_list),
        function("$IN_SET(value, literal, ...)", &[Any])
            .repeating()
            .gives(TypeKind::Boolean)
            .kernel(in_set),
        function("GREATEST(a, ...)", &[Any])
            .repeating()
            .about("The greatest argument, or NULL if any is.")
            .derives(|args, context| unify(args, context))
            .kernel(|site| {
                per_row!(site, |all: Rest| all.values().max().filter(|_| !all.has_null()))
            }),
        function("LEAST(a, ...)", &[Any])
            .repeating()
            .about("The least argument, or NULL if any is.")
            .derives(|args, context| unify(args, context))
            .kernel(|site| per_row!(site, |all: Rest| all.values().min())),
    ]
}

#[derive(Clone, Copy)]
enum Test {
    Equal,
    Unequal,
    Less,
    LessOrEqual,
}

impl Test {
    fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
        }
    }
}

/// The type in which two values are compared. Text is read as the other side's type.
fn comparison_type(a: &TypeKind, b: &TypeKind) -> Result<TypeKind> {
    let read_as = |text: &TypeKind, other: &TypeKind| match other {
        _ if !text.is_text() || other.is_nested() => None,
        TypeKind::Timestamp(precision) => Some(TypeKind::Timestamp((*precision).max(3))),
        TypeKind::TimestampLtz(precision) => Some(TypeKind::TimestampLtz((*precision).max(3))),
        TypeKind::Decimal { .. } => Some(TypeKind::Double),
        _ if other.is_binary() => Some(TypeKind::BYTES),
        _ => Some(other.clone()),
    };
    (merge_kinds(a, b).or_else(|| read_as(a, b)).or_else(|| read_as(b, a)))
        .ok_or_else(|| incomparable(a, b))
}

/// A wall-clock time and an instant are ordered as instants.
fn make_comparable(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    let common = match (&args[0].ty.kind, &args[1].ty.kind) {
        (a @ TypeKind::Timestamp(_), b @ TypeKind::TimestampLtz(_)) => comparison_type(b, a),
        (a, b) => comparison_type(a, b),
    };
    compare_as(common?, args, context)
}

fn compare_as(common: TypeKind, args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    for arg in args {
        // A decimal that the common type would round keeps its own, and is compared exactly.
        if scale_of(&arg.ty.kind) <= scale_of(&common) || common.is_floating() {
            convert(arg, &common, context)?;
        }
    }
    Ok(TypeKind::Boolean)
}

/// Flink refuses this pair rather than guess whether '1.0' equals 1.
fn make_equatable(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    match [&args[0].ty.kind, &args[1].ty.kind] {
        [a, b] | [b, a] if a.is_text() && b.is_numeric() => Err(incomparable(a, b)),
        [a, b] => compare_as(comparison_type(a, b)?, args, context),
    }
}

fn incomparable(a: &TypeKind, b: &TypeKind) -> Diagnostic {
    Diagnostic::new(format!("{a} cannot be compared with {b}"))
        .hint("CAST one side to the other's type.")
}

fn scale_of(kind: &TypeKind) -> u8 {
    digits_of(kind).map_or(0, |(_, scale)| scale)
}

fn compare(site: &Site, test: Test, swapped: bool) -> Result<Kernel> {
    use TypeKind::*;
    let oriented = move |order: Ordering| test.holds(if swapped { order.reverse() } else { order });
    let (left_scale, right_scale) = (scale_of(site.kind(0)), scale_of(site.kind(1)));
    let bits = match site.kind(0) {
        _ if left_scale != right_scale => {
            return per_row!(site, |a: i128, b: i128| oriented(
                widen(a, right_scale).cmp(&widen(b, left_scale))
            ));
        }
        kind if kind.is_nested() || *kind == Null => {
            let kind = kind.clone();
            return per_row!(site, |a: Value, b: Value| oriented(
                in_order(a, &kind).cmp(&in_order(b, &kind))
            ));
        }
        Boolean | Char(_) | Varchar(_) | Binary(_) | Varbinary(_) => compare_in_arrow,
        Float => compare_numbers::<f32>,
        Double => compare_numbers::<f64>,
        Decimal { .. } => compare_numbers::<i128>,
        kind => for_integer!(kind, Int => compare_numbers::<Int> as fn(_, &_, &_) -> _),
    };
    kernel(move |call| {
        let (a, b) = (&call.args[usize::from(swapped)], &call.args[usize::from(!swapped)]);
        Ok(Arc::new(BooleanArray::new(bits(test, a, b)?, call.nulls())))
    })
}

/// Sorts the entries of every map in the value, since their order is no part of it.
fn in_order(value: Value, kind: &TypeKind) -> Value {
    let Value::List(parts) = value else { return value };
    let item = kind.clone().nullable().list_item();
    let part_kind = |position: usize| match (kind, &item) {
        (TypeKind::Row(fields), _) => &fields[position].ty.kind,
        (_, item) => item.as_ref().map_or(kind, |item| &item.kind),
    };
    let parts = parts.into_iter().enumerate().map(|(at, part)| in_order(part, part_kind(at)));
    let mut parts: Box<[_]> = parts.collect();
    if kind.map_entry().is_some() {
        parts.sort_unstable();
    }
    Value::List(parts)
}

impl Datum for Operand {
    fn get(&self) -> (&dyn Array, bool) {
        (&self.array, self.constant)
    }
}

fn compare_in_arrow(test: Test, a: &Operand, b: &Operand) -> Result<BooleanBuffer> {
    let compare = match test {
        Test::Equal => cmp::eq,
        Test::Unequal => cmp::neq,
        Test::Less => cmp::lt,
        Test::LessOrEqual => cmp::lt_eq,
    };
    Ok(compare(a, b)?.into_parts().0)
}

fn compare_numbers<T: Native>(test: Test, a: &Operand, b: &Operand) -> Result<BooleanBuffer> {
    fn each<T: Copy>(a: &[T], b: &[T], holds: impl Fn(T, T) -> bool) -> BooleanBuffer {
        match (a, b) {
            (_, &[b]) => BooleanBuffer::collect_bool(a.len(), |row| holds(a[row], b)),
            (&[a], _) => BooleanBuffer::collect_bool(b.len(), |row| holds(a, b[row])),
            _ => BooleanBuffer::collect_bool(a.len(), |row| holds(a[row], b[row])),
        }
    }
    let (a, b) = (T::values(&a.array), T::values(&b.array));
    Ok(match test {
        Test::Equal => each(a, b, |a, b| a == b),
        Test::Unequal => !&each(a, b, |a, b| a == b),
        Test::Less => each(a, b, |a, b| a < b),
        Test::LessOrEqual => each(a, b, |a, b| a <= b),
    })
}

fn not_distinct(site: &Site) -> Result<Kernel> {
    let mut equal = compare(site, Test::Equal, false)?;
    kernel(move |call: &Call| {
        let [a, b] = [0, 1].map(|side| super::conditional::present(&call.args[side], call.len));
        let equal = equal(call)?;
        let equal = arrow::array::as_boolean_array(&equal).values();
        Ok(Arc::new(BooleanArray::new(&(&(&a & &b) & equal) | &!&(&a | &b), None)))
    })
}

fn in_list(mut args: Vec<Expr>, context: &Context) -> Result<Expr> {
    /// Up to here, comparing whole columns beats a search for each row.
    const FEW: usize = 6;
    let mut kinds = args.iter().map(|arg| &arg.ty.kind);
    let common = kinds.try_fold(TypeKind::Null, |common, kind| comparison_type(&common, kind))?;
    let is_exact = |arg: &Expr| scale_of(&arg.ty.kind) <= scale_of(&common);
    if args.len() > 1 + FEW && !common.is_floating() && args.iter().all(is_exact) {
        let mut set = args.clone();
        set.iter_mut().try_for_each(|arg| convert(arg, &common, context))?;
        if set[1..].iter().all(|entry| entry.as_literal().is_some()) {
            return call("$IN_SET", set, context);
        }
    }
    if common.is_numeric() {
        let mut texts = args.iter_mut().filter(|arg| arg.ty.kind.is_text());
        texts.try_for_each(|text| convert(text, &common, context))?;
    }
    let value = args.remove(0);
    let tests = args.into_iter().map(|entry| call("=", vec![value.clone(), entry], context));
    call("OR", tests.collect::<Result<_>>()?, context)
}

fn in_set(site: &Site) -> Result<Kernel> {
    let mut set: Vec<_> = site.args[1..].iter().filter_map(Expr::as_literal).cloned().collect();
    set.sort_unstable();
    let absent = set.first().is_none_or(|least| !least.is_null()).then_some(false);
    let result = move |found: bool| if found { Some(true) } else { absent };
    let mut search = if site.kind(0).is_text() {
        per_row!(site, |text: &str| result(
            set.binary_search_by(|entry| entry.as_text().cmp(&Some(text))).is_ok()
        ))
    } else {
        per_row!(site, |value: Value| result(set.binary_search(&value).is_ok()))
    }?;
    kernel(move |call| search(&Call { args: &call.args[..1], ..*call }))
}
