//! Functions of numbers.

use std::f64::consts;

use weir_core::{Result, TypeKind, Value};

use crate::decimal::{self, Rounding};
use crate::function::{Function, Param::*, function, operator};
use crate::java::{Random, shortest_digits};
use crate::kernel::{Fault, Kernel, Site, binary, for_integer, per_row, unary};
use crate::{Context, Expr, coerce};

/// Declares functions from one DOUBLE to another.
macro_rules! of_double {
    ($($syntax:literal, $about:literal, $op:expr;)*) => {
        [$(function($syntax, &[Double])
            .about($about)
            .gives(TypeKind::Double)
            .kernel(|site| unary(site.ty, |x: f64| Some::<f64>($op(x))))),*]
    };
}

pub fn functions() -> Vec<Function> {
    let real = of_double! {
        "SQRT(x)", "The square root, or NaN for a negative number.", f64::sqrt;
        "EXP(x)", "e to the power `x`.", f64::exp;
        "LN(x)", "The natural logarithm.", f64::ln;
        "LOG(x)", "The natural logarithm.", f64::ln;
        "LOG2(x)", "The logarithm to base 2.", |x: f64| x.ln() / consts::LN_2;
        "LOG10(x)", "The logarithm to base 10.", f64::log10;
        "SIN(x)", "The sine of an angle in radians.", f64::sin;
        "COS(x)", "The cosine.", f64::cos;
        "TAN(x)", "The tangent.", f64::tan;
        "COT(x)", "The cotangent.", |x: f64| 1.0 / x.tan();
        "ASIN(x)", "The arc sine.", f64::asin;
        "ACOS(x)", "The arc cosine.", f64::acos;
        "ATAN(x)", "The arc tangent.", f64::atan;
        "SINH(x)", "The hyperbolic sine.", f64::sinh;
        "COSH(x)", "The hyperbolic cosine.", f64::cosh;
        "TANH(x)", "The hyperbolic tangent.", f64::tanh;
        "DEGREES(x)", "Radians as degrees.", f64::to_degrees;
        "RADIANS(x)", "Degrees as radians.", f64::to_radians;
    };
    exact().into_iter().chain(real).chain(others()).collect()
}

fn exact() -> Vec<Function> {
    vec![
        operator("+", "+x", &[Number])
            .about("`x` itself.")
            .rewrite(|mut args, _| Ok(args.remove(0))),
        function("ABS(x)", &[Number]).about("The magnitude.").fallible().kernel(magnitude),
        function("SIGN(x)", &[Number])
            .about("-1, 0 or 1, in the type of `x`.")
            .fallible()
            .kernel(sign),
        function("FLOOR(x)", &[Number])
            .about("The greatest whole number up to `x`.")
            .derives(whole_type)
            .kernel(|site| whole(site, Rounding::Floor)),
        function("CEIL(x)", &[Number])
            .also(&["CEILING"])
            .about("The least whole number from `x` on. Also `CEILING`.")
            .derives(whole_type)
            .kernel(|site| whole(site, Rounding::Ceiling)),
        function("ROUND(x, places)", &[Number, Integer])
            .defaults([Expr::int(0)])
            .about(
                "Rounds half away from zero. Negative `places` round to tens, hundreds and so on.",
            )
            .derives(rounded_type)
            .fallible_if(|call| !call.ty.kind.is_floating())
            .kernel(|site| round(site, Rounding::HalfUp)),
        function("TRUNCATE(x, places)", &[Number, Integer])
            .defaults([Expr::int(0)])
            .about("As `ROUND`, but towards zero.")
            .derives(rounded_type)
            .kernel(|site| round(site, Rounding::TowardsZero)),
    ]
}

fn others() -> Vec<Function> {
    let random = |syntax, params, about| function(syntax, params).about(about).varying();
    vec![
        function("LOG(base, x)", &[Double, Double])
            .about("The logarithm to any base.")
            .kernel(|site| binary(site.ty, |base: f64, x: f64| Some(x.ln() / base.ln()))),
        function("POWER(x, y)", &[Double, Double]).about("`x` to the power `y`.").kernel(|site| {
            let is_undefined = |x: f64, y: f64| x.abs() == 1.0 && !y.is_finite();
            binary(site.ty, move |x, y| Some(if is_undefined(x, y) { f64::NAN } else { x.powf(y) }))
        }),
        function("ATAN2(y, x)", &[Double, Double])
            .about("The angle of the point (`x`, `y`).")
            .kernel(|site| binary(site.ty, |y: f64, x: f64| Some(y.atan2(x)))),
        function("PI()", &[]).about("3.14159...").rewrite(|_, _| double(consts::PI)),
        function("E()", &[]).about("2.71828...").rewrite(|_, _| double(consts::E)),
        random("RAND()", &[], "A random number from 0 up to, but not including, 1.")
            .gives(TypeKind::Double)
            .kernel(|site| per_row!(site, || fastrand::f64())),
        random("RAND(seed)", &[Integer], "The same, in the sequence that Java gives for the seed.")
            .gives(TypeKind::Double)
            .kernel(|site| {
                let mut seeded = Seeded::new(site);
                per_row!(site, |seed: i64| seeded.by(seed).fraction())
            }),
        random(
            "RAND_INTEGER(bound)",
            &[Integer],
            "A random integer from 0 up to, but not including, `bound`.",
        )
        .gives(TypeKind::Int)
        .fallible()
        .kernel(|site| {
            per_row!(site, |bound: i64| checked(bound).map(|bound| fastrand::i64(0..bound)))
        }),
        random("RAND_INTEGER(seed, bound)", &[Integer, Integer], "The same, from a seed.")
            .gives(TypeKind::Int)
            .fallible()
            .kernel(|site| {
                let mut seeded = Seeded::new(site);
                per_row!(site, |seed: i64, bound: i64| checked(bound)
                    .map(|bound| seeded.by(seed).below(bound)))
            }),
    ]
}

fn double(value: f64) -> Result<Expr> {
    Ok(Expr::literal(Value::Float(value), TypeKind::Double.not_null()))
}

fn checked(bound: i64) -> Result<i64, Fault> {
    let fits = (1..=i32::MAX.into()).contains(&bound);
    fits.then_some(bound).ok_or(Fault::invalid("a bound that is not a positive INT"))
}

/// A literal seed starts one sequence; any other starts a new one for each row.
struct Seeded {
    is_literal: bool,
    random: Option<Random>,
}

impl Seeded {
    fn new(site: &Site) -> Self {
        Self { is_literal: site.args[0].as_literal().is_some(), random: None }
    }

    fn by(&mut self, seed: i64) -> &mut Random {
        self.random.take_if(|_| !self.is_literal);
        self.random.get_or_insert_with(|| Random::new(seed))
    }
}

/// A kernel for FLOAT or DOUBLE.
fn floating(site: &Site, op: fn(f64) -> f64) -> Result<Kernel> {
    match site.ty.kind {
        TypeKind::Float => unary(site.ty, move |x: f32| Some(op(x.into()) as f32)),
        _ => unary(site.ty, move |x: f64| Some(op(x))),
    }
}

fn magnitude(site: &Site) -> Result<Kernel> {
    match site.ty.kind {
        TypeKind::Float | TypeKind::Double => floating(site, f64::abs),
        TypeKind::Decimal { .. } => unary(site.ty, i128::checked_abs),
        _ => for_integer!(site.ty.kind, Int => unary(site.ty, Int::checked_abs)),
    }
}

fn sign(site: &Site) -> Result<Kernel> {
    match site.ty.kind {
        TypeKind::Float | TypeKind::Double => {
            floating(site, |x| if x == 0.0 { x } else { x.signum() })
        }
        TypeKind::Decimal { precision, scale } => unary(site.ty, move |x: i128| {
            decimal::fit(x.signum() * decimal::power(scale), precision)
        }),
        _ => for_integer!(site.ty.kind, Int => unary(site.ty, |x: Int| Some(x.signum()))),
    }
}

fn whole_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    Ok(match args[0].ty.kind {
        TypeKind::Decimal { precision, .. } => TypeKind::Decimal { precision, scale: 0 },
        ref other => other.clone(),
    })
}

fn whole(site: &Site, rounding: Rounding) -> Result<Kernel> {
    match *site.kind(0) {
        TypeKind::Float | TypeKind::Double => {
            floating(site, if rounding == Rounding::Floor { f64::floor } else { f64::ceil })
        }
        TypeKind::Decimal { scale, .. } => {
            unary(site.ty, move |x: i128| decimal::divide(x, decimal::power(scale), rounding))
        }
        _ => crate::kernel::identity(),
    }
}

fn rounded_type(args: &mut [Expr], context: &Context) -> Result<TypeKind> {
    coerce::convert(&mut args[1], &TypeKind::Int, context)?;
    Ok(match (&args[0].ty.kind, args[1].as_literal()) {
        (&TypeKind::Decimal { precision, scale }, Some(&Value::Int(places)))
            if places < scale.into() =>
        {
            let kept = places.max(0) as u8;
            TypeKind::Decimal { precision: (precision - scale + 1 + kept).min(38), scale: kept }
        }
        (other, _) => other.clone(),
    })
}

fn round(site: &Site, rounding: Rounding) -> Result<Kernel> {
    match (site.kind(0), &site.ty.kind) {
        (&TypeKind::Decimal { scale: from, .. }, &TypeKind::Decimal { precision, scale }) => {
            binary(site.ty, move |x: i128, places: i32| {
                let (digits, zeros) =
                    drop_digits(x, i64::from(from) - i64::from(places), rounding)?;
                decimal::fit(decimal::rescale(digits, from, scale + zeros)?, precision)
            })
        }
        (TypeKind::Double, _) => {
            binary(site.ty, move |x, places| Some(round_double(x, places, rounding)))
        }
        (TypeKind::Float, _) => binary(site.ty, move |x: f32, places| {
            Some(round_double(x.into(), places, rounding) as f32)
        }),
        (kind, _) => for_integer!(kind, Int => binary(site.ty, move |x: Int, places: i32| {
            let (digits, zeros) = drop_digits(x.into(), -i64::from(places), rounding)?;
            Int::try_from(digits * decimal::power(zeros)).ok()
        })),
    }
}

/// Rounds away the last `count` digits. Gives the rest, and the number of zeros that it stands for.
#[inline]
fn drop_digits(value: i128, count: i64, rounding: Rounding) -> Option<(i128, u8)> {
    match count {
        ..=0 => Some((value, 0)),
        1..=38 => {
            Some((decimal::divide(value, decimal::power(count as u8), rounding)?, count as u8))
        }
        _ => Some((0, 0)),
    }
}

/// Rounds the shortest decimal spelling, as Java does.
#[inline]
fn round_double(x: f64, places: i32, rounding: Rounding) -> f64 {
    if let Ok(places @ ..=18) = u8::try_from(places) {
        let factor = decimal::power(places) as i64 as f64;
        let scaled = x.abs() * factor + if rounding == Rounding::HalfUp { 0.5 } else { 0.0 };
        let whole = scaled as i64 as f64;
        // Away from a boundary, the error of the product cannot change the outcome.
        if scaled < 1e11 && (1e-4..1.0 - 1e-4).contains(&(scaled - whole)) {
            return (whole / factor).copysign(x) + 0.0;
        }
    }
    round_by_digits(x, places, rounding)
}

#[cold]
fn round_by_digits(x: f64, places: i32, rounding: Rounding) -> f64 {
    if !x.is_finite() {
        return x;
    }
    let (digits, exponent) = shortest_digits(x);
    let dropped = drop_digits(digits, -i64::from(exponent) - i64::from(places), rounding);
    dropped.map_or(x, |(digits, zeros)| {
        decimal::to_double_by_text(digits, exponent + i32::from(zeros))
    })
}
