//! Exact arithmetic on unscaled digits: in 64 bits where the values allow, and at worst in 256.

use arrow::datatypes::i256;
use weir_core::TypeKind;
use weir_core::text::{MAX_DECIMAL_PRECISION, POWERS_OF_TEN, parse_decimal};

/// The precision and scale of an exact number.
pub fn digits_of(kind: &TypeKind) -> Option<(u8, u8)> {
    Some(match kind {
        TypeKind::TinyInt => (3, 0),
        TypeKind::SmallInt => (5, 0),
        TypeKind::Int => (10, 0),
        TypeKind::BigInt => (19, 0),
        TypeKind::Decimal { precision, scale } => (*precision, *scale),
        _ => return None,
    })
}

/// The type for a result with these digits. Past 38 the scale gives way, down to 6.
pub fn adjusted(precision: u8, scale: u8) -> TypeKind {
    const LEAST_SCALE: u8 = 6;
    let excess = precision.saturating_sub(MAX_DECIMAL_PRECISION);
    let scale = scale.saturating_sub(excess).max(scale.min(LEAST_SCALE));
    TypeKind::Decimal { precision: (precision - excess).max(1), scale }
}

#[inline]
pub fn power(exponent: u8) -> i128 {
    POWERS_OF_TEN[usize::from(exponent)]
}

/// The value, if it has at most `precision` digits.
#[inline]
pub fn fit(value: i128, precision: u8) -> Option<i128> {
    (value.unsigned_abs() < power(precision) as u128).then_some(value)
}

#[inline]
pub fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// The quotient of the magnitudes, and the remainder.
#[inline]
fn divide_magnitudes(a: i128, b: i128) -> Option<(u128, u128)> {
    let (a, b) = (a.unsigned_abs(), b.unsigned_abs());
    match (u64::try_from(a), u64::try_from(b)) {
        (Ok(a), Ok(b)) => Some((a.checked_div(b)?.into(), (a % b).into())),
        _ => Some((a.checked_div(b)?, a % b)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    HalfUp,
    TowardsZero,
    Floor,
    Ceiling,
}

#[inline]
pub fn divide(a: i128, b: i128, rounding: Rounding) -> Option<i128> {
    let (quotient, remainder) = divide_magnitudes(a, b)?;
    let negative = (a < 0) != (b < 0);
    let away = match rounding {
        Rounding::HalfUp => remainder * 2 >= b.unsigned_abs(),
        Rounding::TowardsZero => false,
        Rounding::Floor => negative && remainder > 0,
        Rounding::Ceiling => !negative && remainder > 0,
    };
    let magnitude = i128::try_from(quotient + u128::from(away)).ok()?;
    Some(if negative { -magnitude } else { magnitude })
}

/// Changes the scale, rounding half up.
#[inline]
pub fn rescale(value: i128, from: u8, to: u8) -> Option<i128> {
    match to.checked_sub(from) {
        Some(0) => Some(value),
        Some(more) => multiply(value, *POWERS_OF_TEN.get(usize::from(more))?),
        None => divide(value, *POWERS_OF_TEN.get(usize::from(from - to))?, Rounding::HalfUp),
    }
}

/// The value with `exponent` more zeros.
pub fn widen(value: i128, exponent: u8) -> Option<i256> {
    i256::from_i128(value).checked_mul(i256::from_i128(10).checked_pow(exponent.into())?)
}

/// Rounds half up.
#[cold]
pub fn divide_wide(a: i256, b: i256) -> Option<i128> {
    let (quotient, remainder) = (a.checked_div(b)?, a.checked_rem(b)?.checked_abs()?);
    let away = remainder >= b.checked_abs()? - remainder;
    let step = if away { a.signum() * b.signum() } else { i256::ZERO };
    quotient.checked_add(step)?.to_i128()
}

/// The nearest DOUBLE.
#[inline]
pub fn to_double(value: i128, scale: u8) -> f64 {
    // Both operands are exact here, so the one division rounds correctly.
    if value.unsigned_abs() < 1 << f64::MANTISSA_DIGITS && scale <= 18 {
        return value as i64 as f64 / power(scale) as i64 as f64;
    }
    to_double_by_text(value, -i32::from(scale))
}

#[cold]
pub fn to_double_by_text(digits: i128, exponent: i32) -> f64 {
    fast_float2::parse(format!("{digits}e{exponent}")).unwrap_or(f64::NAN)
}

/// Rounds the shortest spelling of the number half up, as Java does.
pub fn from_double(value: f64, precision: u8, scale: u8) -> Option<i128> {
    parse_decimal(ryu::Buffer::new().format(value).as_bytes(), precision, scale).ok()
}
