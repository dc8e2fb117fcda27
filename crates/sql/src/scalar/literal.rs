//! Literals, whose types follow from how they are spelt.

use sqlparser::ast::{self, DataType, TimezoneInfo};
use weir_core::text::{MAX_DECIMAL_PRECISION, parse_decimal};
use weir_core::{Diagnostic, Result, TypeKind, Value};
use weir_expr::Expr;

use super::{Binder, placed};

/// The fields of an interval in order, each with its length and what precedes it in a literal.
const YEAR_TO_MONTH: [(&str, i64, char); 2] = [("YEAR", 12, ' '), ("MONTH", 1, '-')];
const DAY_TO_SECOND: [(&str, i64, char); 4] = [
    ("DAY", 86_400_000, ' '),
    ("HOUR", 3_600_000, ' '),
    ("MINUTE", 60_000, ':'),
    ("SECOND", 1_000, ':'),
];

impl Binder<'_> {
    /// `sign` goes before a number's digits.
    pub(super) fn literal(&self, literal: &ast::ValueWithSpan, sign: &str) -> Result<Expr> {
        use ast::Value::*;
        let bound = match &literal.value {
            Null => Ok(Expr::null(TypeKind::Null)),
            Boolean(value) => Ok(Expr::boolean(*value)),
            Number(digits, false) => number(&format!("{sign}{digits}")),
            SingleQuotedString(text) | UnicodeStringLiteral(text) | NationalStringLiteral(text) => {
                Ok(Expr::text(text))
            }
            HexStringLiteral(digits) => bytes(digits),
            Placeholder(_) => Err(Diagnostic::unsupported("a subquery or parameter in this place")),
            _ => Err(Diagnostic::unsupported("this kind of literal")),
        };
        placed(bound, self.scope.span(literal.span))
    }

    pub(super) fn time_literal(&self, literal: &ast::TypedString) -> Result<Expr> {
        let span = self.scope.span(literal.value.span);
        let text = literal.value.clone().into_string().unwrap_or_default();
        let digits = text.rsplit_once('.').map_or(0, |(_, fraction)| fraction.len().min(9) as u8);
        let (kind, example) = match literal.data_type {
            DataType::Date => (TypeKind::Date, "2024-02-29"),
            DataType::Time(None, TimezoneInfo::None) => (TypeKind::Time(digits.min(3)), "13:45:30"),
            DataType::Timestamp(None, TimezoneInfo::None) => {
                (TypeKind::Timestamp(digits), "2024-02-29 13:45:30.123")
            }
            DataType::Timestamp(None, TimezoneInfo::WithTimeZone) => {
                (TypeKind::TimestampLtz(digits), "2024-02-29 13:45:30.123")
            }
            ref other => return Err(Diagnostic::unsupported(format!("a {other} literal")).at(span)),
        };
        let context = self.scope.context();
        let read =
            |kind: TypeKind| weir_expr::cast(Expr::text(text.trim()), &kind.not_null(), context);
        // A cast moves 30 February to the month's last day, which a literal must not do.
        let day_exists = !kind.is_timestamp() || read(TypeKind::Date)?.as_literal().is_some();
        match read(kind.clone())? {
            bound if day_exists && bound.as_literal().is_some() => Ok(bound.at(span)),
            _ => Err(Diagnostic::new(format!("'{text}' is not a valid {kind}"))
                .at(span)
                .hint(format!("Spell it like '{example}'."))),
        }
    }

    pub(super) fn interval(&mut self, interval: &ast::Interval) -> Result<Expr> {
        let (negative, amount) = match &*interval.value {
            ast::Expr::UnaryOp { op: ast::UnaryOperator::Minus, expr } => (true, &**expr),
            amount => (false, amount),
        };
        let amount = self.bind(amount)?;
        let span = amount.span.clone();
        let name = |field: &ast::DateTimeField| field.to_string().trim_end_matches('S').to_owned();
        let Some(first) = interval.leading_field.as_ref().map(name) else {
            let error = Diagnostic::new("an interval needs a unit after its value").at(span);
            return Err(error.hint("Write it like INTERVAL '10' MINUTE."));
        };
        let last = interval.last_field.as_ref().map_or_else(|| first.clone(), name);
        let bound = match amount.as_literal().and_then(Value::as_text) {
            Some(text) => interval_literal(text, &first, &last),
            None => interval_literal("1", &first, &last)
                .and_then(|one| self.call("*", vec![one, amount])),
        };
        let bound = if negative { bound.and_then(|b| self.call("-", vec![b])) } else { bound };
        placed(bound.map(|bound| weir_expr::simplify(bound, self.scope.context())), span)
    }
}

fn number(text: &str) -> Result<Expr> {
    let out_of_range = || Diagnostic::new("this number is out of range");
    if text.contains(['e', 'E']) {
        let value = text.parse().ok().filter(|value: &f64| value.is_finite());
        let value = Value::Float(value.ok_or_else(out_of_range)?);
        return Ok(Expr::literal(value, TypeKind::Double.not_null()));
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    if let ("", Ok(value)) = (fraction, whole.parse::<i64>()) {
        let kind = if i32::try_from(value).is_ok() { TypeKind::Int } else { TypeKind::BigInt };
        return Ok(Expr::literal(Value::Int(value), kind.not_null()));
    }
    let whole_digits = whole.trim_start_matches('-').len();
    let excess = (whole_digits + fraction.len()).saturating_sub(MAX_DECIMAL_PRECISION.into());
    let zeros = whole_digits - whole.trim_start_matches(['-', '0']).len();
    if excess > zeros {
        return Err(out_of_range().hint("A DECIMAL has 38 digits. Add E0 to make it a DOUBLE."));
    }
    let (precision, scale) = ((whole_digits + fraction.len() - excess) as u8, fraction.len() as u8);
    let value = parse_decimal(text.as_bytes(), precision, scale).map_err(|_| out_of_range())?;
    Ok(Expr::literal(Value::Decimal(value), TypeKind::Decimal { precision, scale }.not_null()))
}

fn bytes(digits: &str) -> Result<Expr> {
    let pairs = (0..digits.len()).step_by(2).map(|at| digits.get(at..at + 2));
    let bytes: Option<Box<[u8]>> = pairs.map(|pair| u8::from_str_radix(pair?, 16).ok()).collect();
    let bytes = bytes.ok_or_else(|| Diagnostic::new("bytes are pairs of hexadecimal digits"))?;
    let ty = TypeKind::Binary(bytes.len() as u32).not_null();
    Ok(Expr::literal(Value::Bytes(bytes), ty))
}

fn interval_literal(text: &str, first: &str, last: &str) -> Result<Expr> {
    let between = |fields: &'static [(&str, i64, char)]| {
        let [first, last] = [first, last].map(|name| fields.iter().position(|f| f.0 == name));
        fields.get(first?..=last?).filter(|fields| !fields.is_empty())
    };
    let (kind, fields): (_, &[_]) = match (between(&YEAR_TO_MONTH), between(&DAY_TO_SECOND)) {
        (Some(fields), _) => (TypeKind::IntervalYearMonth, fields),
        (_, Some(fields)) => (TypeKind::IntervalDayTime, fields),
        _ if first != last => return Err(Diagnostic::unsupported(format!("{first} TO {last}"))),
        _ if first == "QUARTER" => (TypeKind::IntervalYearMonth, &[("QUARTER", 3, ' ')]),
        _ if first == "WEEK" => (TypeKind::IntervalDayTime, &[("WEEK", 604_800_000, ' ')]),
        _ if first == "MILLISECOND" => (TypeKind::IntervalDayTime, &[("MILLISECOND", 1, ' ')]),
        _ => return Err(Diagnostic::unsupported(format!("the interval unit {first}"))),
    };
    let fits = |length: &i64| kind == TypeKind::IntervalDayTime || i32::try_from(*length).is_ok();
    let length = interval_length(text.trim(), fields).filter(fits).ok_or_else(|| {
        let units = if first == last { first.to_owned() } else { format!("{first} TO {last}") };
        Diagnostic::new(format!("'{text}' is not a valid interval of {units}"))
            .hint("Write it like INTERVAL '90' MINUTE or INTERVAL '1 02:03:04.5' DAY TO SECOND.")
    })?;
    Ok(Expr::literal(Value::Int(length), kind.not_null()))
}

fn interval_length(text: &str, fields: &[(&str, i64, char)]) -> Option<i64> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    let mut total = 0i64;
    for (position, (name, length, _)) in fields.iter().enumerate() {
        let digits;
        (digits, rest) = match fields.get(position + 1) {
            Some((_, _, separator)) => rest.split_once(*separator)?,
            None => (rest, ""),
        };
        let (whole, fraction) =
            digits.split_once('.').filter(|_| *name == "SECOND").unwrap_or((digits, ""));
        if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let part = whole.parse::<i64>().ok()?.checked_mul(*length)?;
        if position > 0 && part >= fields[position - 1].1 {
            return None;
        }
        let millis: i64 = format!("{fraction:0<3.3}").parse().ok()?;
        total = total.checked_add(part)?.checked_add(millis)?;
    }
    Some(if text.starts_with('-') { -total } else { total })
}
