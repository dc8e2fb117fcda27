//! Casts from text.

use weir_core::text::{DecimalError, parse_decimal};
use weir_core::{Result, TypeKind};

use crate::kernel::{Fault, Kernel, Site, per_row};
use crate::time::{WallClock, parse_date, parse_time, parse_timestamp};

fn malformed() -> Fault {
    Fault::invalid("malformed text")
}

pub fn from_text(site: &Site) -> Result<Kernel> {
    use TypeKind::*;
    let to = &site.ty.kind;
    if let Some(range) = to.integer_range() {
        return per_row!(site, |text: &str| parse_integer(text.trim_matches(' '))
            .and_then(|value| range.contains(&value).then_some(value).ok_or(Fault::Overflow)));
    }
    match *to {
        Boolean => per_row!(site, |text: &str| parse_boolean(text).ok_or_else(malformed)),
        Double => per_row!(site, |text: &str| parse_double::<f64>(text).ok_or_else(malformed)),
        Float => per_row!(site, |text: &str| {
            parse_double::<f32>(text).map(f64::from).ok_or_else(malformed)
        }),
        Decimal { precision, scale } => per_row!(site, |text: &str| {
            parse_decimal(text.as_bytes().trim_ascii(), precision, scale).map_err(|error| {
                if error == DecimalError::TooLarge { Fault::Overflow } else { malformed() }
            })
        }),
        _ => {
            let clock = WallClock::new(to, site.context);
            let (parse, cause): (fn(&str) -> _, _) = match to {
                Date => (parse_date, "text that is not a date such as 2024-02-29"),
                Time(_) => (parse_time, "text that is not a time such as 13:45:30"),
                _ => (parse_timestamp, "text that is not a timestamp such as 2024-02-29 13:45:30"),
            };
            per_row!(site, |text: &str| match parse(text) {
                Some(time) => clock.store(time).ok_or(Fault::Overflow),
                None => Err(Fault::invalid(cause)),
            })
        }
    }
}

fn parse_boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_true = is_any(["true", "t", "yes", "y", "1"]);
    (is_true || is_any(["false", "f", "no", "n", "0"])).then_some(is_true)
}

/// Drops any fraction.
fn parse_integer(text: &str) -> Result<i64, Fault> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    let whole = match text.split_once('.') {
        Some((_, fraction)) if !fraction.bytes().all(|byte| byte.is_ascii_digit()) => "",
        Some(("" | "+" | "-", _)) => "0",
        Some((whole, _)) => whole,
        None => text,
    };
    whole.parse::<i64>().map_err(|error| match error.kind() {
        PosOverflow | NegOverflow => Fault::Overflow,
        _ => malformed(),
    })
}

/// As Java's `Double.parseDouble`, but for hexadecimal.
pub fn parse_double<F: fast_float2::FastFloat>(text: &str) -> Option<F> {
    let text = text.trim_matches(|c| c <= ' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.starts_with(char::is_alphabetic) {
        return fast_float2::parse(text).ok().filter(|_| matches!(unsigned, "NaN" | "Infinity"));
    }
    fast_float2::parse(text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text)).ok()
}
