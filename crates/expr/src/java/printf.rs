//! `String.format`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use weir_core::{TypeKind, Value};

use super::shortest_digits;
use crate::cast::spell;
use crate::decimal::{self, Rounding};

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"%(?:([0-9]+)\$)?([-#+ 0,(<]*)([0-9]+)?(?:\.([0-9]+))?(.?)").expect("valid")
});

/// `None` if a specifier is malformed or does not suit its argument.
pub fn printf(format: &str, args: &[(Value, &TypeKind)]) -> Option<String> {
    let (mut out, mut copied) = (String::new(), 0);
    let (mut ordinary, mut latest) = (0.., None);
    for parts in SPECIFIER.captures_iter(format) {
        let whole = parts.get(0)?;
        out += &format[copied..whole.start()];
        copied = whole.end();
        let specifier = Specifier::new(&parts)?;
        if matches!(specifier.conversion, '%' | 'n') {
            out += &specifier.pad(if specifier.conversion == '%' { "%" } else { "\n" });
            continue;
        }
        latest = match parts.get(1) {
            _ if specifier.flags.contains('<') => latest,
            Some(position) => position.as_str().parse::<usize>().ok()?.checked_sub(1),
            None => ordinary.next(),
        };
        let (value, kind) = args.get(latest?)?;
        let text = specifier.pad(&specifier.convert(value, kind)?);
        out += &if specifier.conversion.is_uppercase() { text.to_uppercase() } else { text };
    }
    Some(out + &format[copied..])
}

struct Specifier<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

impl<'a> Specifier<'a> {
    fn new(parts: &Captures<'a>) -> Option<Self> {
        let size =
            |group| parts.get(group).map(|size| size.as_str().parse::<u16>()).transpose().ok();
        Some(Self {
            flags: parts.get(2)?.as_str(),
            width: size(3)?.unwrap_or(0).into(),
            precision: size(4)?.map(Into::into),
            conversion: parts[5].chars().next()?,
        })
    }

    fn pad(&self, text: &str) -> String {
        let width = self.width;
        if self.flags.contains('-') { format!("{text:<width$}") } else { format!("{text:>width$}") }
    }

    fn convert(&self, value: &Value, kind: &TypeKind) -> Option<String> {
        let text = match (self.conversion.to_ascii_lowercase(), value) {
            ('b', _) => (!matches!(value, Value::Null | Value::Bool(false))).to_string(),
            (_, Value::Null) => "null".into(),
            ('s', Value::Bool(value)) => value.to_string(),
            ('s', _) => spell(value, kind),
            ('c', Value::Int(code)) => char::from_u32((*code).try_into().ok()?)?.into(),
            ('d', Value::Int(value)) if self.precision.is_none() => {
                return Some(self.signed(*value < 0, &value.unsigned_abs().to_string()));
            }
            (radix @ ('x' | 'o'), Value::Int(value)) => {
                let bits = *value as u64 & (*kind.integer_range()?.end() as u64 * 2 + 1);
                let (prefix, digits) = if radix == 'x' {
                    ("0x", format!("{bits:x}"))
                } else {
                    ("0", format!("{bits:o}"))
                };
                return Some(self.zero_filled(
                    if self.flags.contains('#') { prefix } else { "" },
                    &digits,
                    "",
                ));
            }
            ('e' | 'f' | 'g', Value::Float(number)) if !number.is_finite() => spell(value, kind),
            ('e' | 'f' | 'g', Value::Float(number)) => {
                return Some(self.signed(
                    number.is_sign_negative(),
                    &self.real(shortest_digits(number.abs()))?,
                ));
            }
            ('e' | 'f' | 'g', Value::Decimal(digits)) => {
                let scale = decimal::digits_of(kind)?.1;
                return Some(
                    self.signed(*digits < 0, &self.real((digits.abs(), -i32::from(scale)))?),
                );
            }
            _ => return None,
        };
        Some(text.chars().take(self.precision.unwrap_or(usize::MAX)).collect())
    }

    /// Spells `digits` times ten to the `exponent`.
    fn real(&self, (digits, exponent): (i128, i32)) -> Option<String> {
        let places = self.precision.unwrap_or(6) as i32;
        let significant = match self.conversion.to_ascii_lowercase() {
            'f' => return fixed(digits, exponent, places),
            'e' => places + 1,
            _ => places.max(1),
        };
        let mut magnitude = digits.checked_ilog10().map_or(0, |log| log as i32 + exponent);
        magnitude +=
            i32::from(fixed(digits, exponent - magnitude, significant - 1)?.starts_with("10"));
        if self.conversion.eq_ignore_ascii_case(&'g') && (-4..significant).contains(&magnitude) {
            return fixed(digits, exponent, significant - 1 - magnitude);
        }
        Some(format!("{}e{magnitude:+03}", fixed(digits, exponent - magnitude, significant - 1)?))
    }

    fn signed(&self, negative: bool, digits: &str) -> String {
        let mut digits = digits.to_owned();
        if self.flags.contains(',') {
            let whole = digits.find(['.', 'e']).unwrap_or(digits.len());
            (1..whole).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
        }
        let (prefix, suffix) = match negative {
            true if self.flags.contains('(') => ("(", ")"),
            true => ("-", ""),
            false => {
                (["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or(""), "")
            }
        };
        self.zero_filled(prefix, &digits, suffix)
    }

    fn zero_filled(&self, prefix: &str, digits: &str, suffix: &str) -> String {
        let width = if self.flags.contains('0') { self.width } else { 0 };
        let width = width.saturating_sub(prefix.len() + suffix.len());
        format!("{prefix}{digits:0>width$}{suffix}")
    }
}

/// With exactly `places` digits after the point, rounding half up.
fn fixed(digits: i128, exponent: i32, places: i32) -> Option<String> {
    let scaled = match exponent + places {
        zeros @ 0.. => format!("{digits}{}", "0".repeat(zeros as usize)),
        ..-38 => "0".into(),
        excess => {
            decimal::divide(digits, decimal::power(-excess as u8), Rounding::HalfUp)?.to_string()
        }
    };
    let places = places as usize;
    let significant = scaled.trim_start_matches('0');
    let mut text = "0".repeat((places + 1).saturating_sub(significant.len())) + significant;
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    Some(text)
}
