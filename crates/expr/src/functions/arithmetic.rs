//! `+`, `-`, `*`, `/` and `%` on numbers. A result that its type cannot hold is an error.

use arrow::datatypes::i256;
use weir_core::{Result, TypeKind, Value};

use crate::coerce::{convert, merge_kinds, unify};
use crate::decimal::{self, Rounding, digits_of, fit, rescale, widen};
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Kernel, Site, binary, for_integer, unary};
use crate::{Context, Expr, call, cast};

pub fn functions() -> Vec<Function> {
    let arithmetic = |name, syntax, about| {
        operator(name, syntax, &[Number, Number]).about(about).fallible_if(may_overflow)
    };
    vec![
        arithmetic("+", "a + b", "The sum, in the wider of the two types.")
            .derives(|args, context| result_type(Op::Add, args, context))
            .kernel(|site| calculate(Op::Add, site)),
        arithmetic("-", "a - b", "The difference.")
            .derives(|args, context| result_type(Op::Subtract, args, context))
            .kernel(|site| calculate(Op::Subtract, site)),
        arithmetic("*", "a * b", "The product.")
            .derives(|args, context| result_type(Op::Multiply, args, context))
            .kernel(|site| calculate(Op::Multiply, site)),
        arithmetic(
            "/",
            "a / b",
            "The quotient. Integers divide towards zero; decimals round half up.",
        )
        .derives(|args, context| result_type(Op::Divide, args, context))
        .fallible_if(|call| may_overflow(call) && !divides_safely(call))
        .kernel(|site| calculate(Op::Divide, site)),
        arithmetic("%", "a % b", "")
            .derives(|args, context| result_type(Op::Remainder, args, context))
            .fallible_if(|call| !call.ty.kind.is_floating() && !divides_safely(call))
            .kernel(|site| calculate(Op::Remainder, site)),
        function("MOD(a, b)", &[Number, Number])
            .about("The remainder, with the sign of `a`. Also `a % b`.")
            .rewrite(|args, context| {
                let divisor = args[1].ty.clone();
                let whole = args.iter().all(|arg| matches!(digits_of(&arg.ty.kind), Some((_, 0))));
                let remainder = call("%", args, context)?;
                if whole { cast(remainder, &divisor, context) } else { Ok(remainder) }
            }),
        operator("-", "-a", &[Number])
            .about("The negative.")
            .fallible_if(|call| call.ty.kind.is_integer())
            .kernel(negate),
    ]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// A decimal result has room for any operands, unless it was cut down to 38 digits.
fn may_overflow(call: &Expr) -> bool {
    match call.ty.kind {
        TypeKind::Float | TypeKind::Double => false,
        TypeKind::Decimal { precision, .. } => precision == 38 || call.as_call("/").is_some(),
        _ => true,
    }
}

fn divides_safely(call: &Expr) -> bool {
    let is_cut = matches!(call.ty.kind, TypeKind::Decimal { precision: 38, .. });
    !is_cut
        && matches!(call.children()[1].as_literal(), Some(Value::Int(1..) | Value::Decimal(1..)))
}

fn result_type(op: Op, args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    let (a, b) = (&args[0].ty.kind, &args[1].ty.kind);
    // Flink takes these two for equally wide, and so goes by the left one.
    if (a, b) == (&TypeKind::Float, &TypeKind::Double) {
        return convert(&mut args[1], &TypeKind::Float, context).map(|()| TypeKind::Float);
    }
    let (Some(TypeKind::Decimal { .. }), Some((p1, s1)), Some((p2, s2))) =
        (merge_kinds(a, b), digits_of(a), digits_of(b))
    else {
        return unify(args, context);
    };
    convert(&mut args[0], &TypeKind::Decimal { precision: p1, scale: s1 }, context)?;
    convert(&mut args[1], &TypeKind::Decimal { precision: p2, scale: s2 }, context)?;
    let (whole, scale) = match op {
        Op::Add | Op::Subtract => ((p1 - s1).max(p2 - s2) + 1, s1.max(s2)),
        Op::Multiply => (p1 - s1 + p2 - s2 + 1, s1 + s2),
        Op::Divide => (p1 - s1 + s2, (s1 + p2 + 1).max(6)),
        Op::Remainder => ((p1 - s1).min(p2 - s2), s1.max(s2)),
    };
    Ok(decimal::adjusted(whole + scale, scale))
}

fn calculate(op: Op, site: &Site) -> Result<Kernel> {
    let ty = site.ty;
    macro_rules! floating {
        ($native:ty) => {
            match op {
                Op::Add => binary(ty, |a: $native, b: $native| Some(a + b)),
                Op::Subtract => binary(ty, |a: $native, b: $native| Some(a - b)),
                Op::Multiply => binary(ty, |a: $native, b: $native| Some(a * b)),
                Op::Divide => binary(ty, |a: $native, b: $native| Some(a / b)),
                Op::Remainder => binary(ty, |a: $native, b: $native| Some(a % b)),
            }
        };
    }
    match ty.kind {
        TypeKind::Float => floating!(f32),
        TypeKind::Double => floating!(f64),
        TypeKind::Decimal { precision, scale } => decimals(op, site, precision, scale),
        _ => for_integer!(ty.kind, Int => match op {
            Op::Add => binary(ty, Int::checked_add),
            Op::Subtract => binary(ty, Int::checked_sub),
            Op::Multiply => binary(ty, Int::checked_mul),
            Op::Divide => binary(ty, Int::checked_div),
            Op::Remainder => binary(ty, |a: Int, b: Int| (b != 0).then(|| a.wrapping_rem(b))),
        }),
    }
}

/// Each operation is tried in 128 bits, and again in 256 if an intermediate value overflows.
fn decimals(op: Op, site: &Site, precision: u8, scale: u8) -> Result<Kernel> {
    let [s1, s2] = [0, 1].map(|side| digits_of(site.kind(side)).map_or(0, |(_, scale)| scale));
    let aligned = s1.max(s2);
    let align = move |a, b| Some((rescale(a, s1, aligned)?, rescale(b, s2, aligned)?));
    let align_wide = move |a, b| Some((widen(a, aligned - s1)?, widen(b, aligned - s2)?));
    let narrow = move |value: i256, from: u8| decimal::divide_wide(value, widen(1, from - scale)?);
    match op {
        Op::Add | Op::Subtract => binary(site.ty, move |a: i128, b: i128| {
            let b = if op == Op::Add { b } else { b.wrapping_neg() };
            let sum = match align(a, b).and_then(|(a, b)| a.checked_add(b)) {
                Some(sum) => rescale(sum, aligned, scale),
                None => align_wide(a, b).and_then(|(a, b)| narrow(a.checked_add(b)?, aligned)),
            };
            fit(sum?, precision)
        }),
        Op::Multiply => binary(site.ty, move |a: i128, b: i128| {
            let product = decimal::multiply(a, b).and_then(|exact| rescale(exact, s1 + s2, scale));
            let wide = || narrow(i256::from_i128(a).checked_mul(i256::from_i128(b))?, s1 + s2);
            fit(product.or_else(wide)?, precision)
        }),
        Op::Divide => {
            let (up, down) = ((scale + s2).saturating_sub(s1), s1.saturating_sub(scale + s2));
            binary(site.ty, move |a: i128, b: i128| {
                let quotient = match (rescale(a, 0, up), rescale(b, 0, down)) {
                    (Some(a), Some(b)) => decimal::divide(a, b, Rounding::HalfUp),
                    _ => decimal::divide_wide(widen(a, up)?, widen(b, down)?),
                };
                fit(quotient?, precision)
            })
        }
        Op::Remainder => binary(site.ty, move |a: i128, b: i128| match align(a, b) {
            Some((a, b)) => a.checked_rem(b),
            None => align_wide(a, b).and_then(|(a, b)| a.checked_rem(b)?.to_i128()),
        }),
    }
}

pub fn negate(site: &Site) -> Result<Kernel> {
    match site.ty.kind {
        TypeKind::Float => unary(site.ty, |value: f32| Some(-value)),
        TypeKind::Double => unary(site.ty, |value: f64| Some(-value)),
        TypeKind::Decimal { .. } => unary(site.ty, i128::checked_neg),
        _ => for_integer!(site.ty.kind, Int => unary(site.ty, Int::checked_neg)),
    }
}
