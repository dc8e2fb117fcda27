//! Reads one JSON value into a column: quickly if it has the usual spelling for the column's type,
//! and otherwise by a general path that gives the same result.

use std::borrow::Cow;
use std::sync::Arc;

use weir_core::text::POWERS_OF_TEN;
use weir_core::{ColumnBuilder, Diagnostic, Field, SqlType, TypeKind};

use super::compact::write_compact;
use super::{ObjectReader, Scan, Text, any_type, scan};
use crate::text::{ScalarReader, Spelling};
use weir_core::map_order::{bucket, string_hash};

#[derive(Clone)]
pub struct ReadSettings {
    /// What the format's option keys start with.
    pub prefix: Arc<str>,
    pub spelling: Spelling,
    pub requires_fields: bool,
    /// See [`write_compact`].
    pub exact_numbers: bool,
}

impl ReadSettings {
    pub fn for_columns(&self, columns: &[Field]) -> Self {
        let is_decimal = |kind: &TypeKind| matches!(kind, TypeKind::Decimal { .. });
        let exact_numbers = columns.iter().any(|column| any_type(&column.ty, &is_decimal));
        Self { exact_numbers, ..self.clone() }
    }
}

/// The state of reading one text. A value that does not fit its column does not stop the reading:
/// it becomes NULL, and the record's first such fault is kept here.
pub struct Parse<'a> {
    pub text: Text<'a>,
    pub scratch: Vec<u8>,
    pub fault: Option<Diagnostic>,
}

impl<'a> Parse<'a> {
    pub fn new(text: Text<'a>) -> Self {
        Self { text, scratch: vec![], fault: None }
    }

    pub fn report(&mut self, fault: impl FnOnce() -> Diagnostic) {
        self.fault.get_or_insert_with(fault);
    }
}

pub struct ValueReader {
    shape: Shape,
    scalar: ScalarReader,
    name: String,
    settings: ReadSettings,
}

enum Shape {
    Text,
    Integer { min: i64, max: i64 },
    Decimal { limit: i128, scale: usize },
    Double,
    Timestamp,
    OtherScalar,
    Row(Box<ObjectReader>),
    Array(Box<ValueReader>),
    Map(Box<ValueReader>),
}

impl ValueReader {
    pub fn new(name: String, ty: &SqlType, settings: &ReadSettings) -> Self {
        let inner = |ty: &SqlType| Box::new(Self::new(name.clone(), ty, settings));
        let shape = match &ty.kind {
            kind if kind.is_text() => Shape::Text,
            kind if kind.is_timestamp() => Shape::Timestamp,
            TypeKind::Double => Shape::Double,
            TypeKind::Decimal { precision, scale } => Shape::Decimal {
                limit: POWERS_OF_TEN[usize::from(*precision)],
                scale: (*scale).into(),
            },
            TypeKind::Row(fields) => {
                Shape::Row(Box::new(ObjectReader::new(&format!("{name}."), fields, settings)))
            }
            TypeKind::Array(element) => Shape::Array(inner(element)),
            kind => match (kind.integer_range(), kind.map_entry()) {
                (Some(range), _) => Shape::Integer { min: *range.start(), max: *range.end() },
                (_, Some((_, value))) => Shape::Map(inner(&value)),
                _ => Shape::OtherScalar,
            },
        };
        let scalar = ScalarReader::new(&ty.kind, settings.spelling);
        Self { shape, scalar, name, settings: settings.clone() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Appends exactly one value to `column`, unless the text is malformed.
    #[inline(always)]
    pub fn read(&mut self, parse: &mut Parse<'_>, pos: usize, column: &mut ColumnBuilder) -> Scan {
        match self.read_usual(parse.text, pos, column) {
            Some(end) => Ok(end),
            None => self.read_any(parse, pos, column),
        }
    }

    #[inline(always)]
    fn read_usual(&self, text: Text<'_>, pos: usize, column: &mut ColumnBuilder) -> Option<usize> {
        match self.shape {
            Shape::Text if text.at(pos) == b'"' => {
                let (start, stop) = (pos + 1, text.next_stop(pos + 1));
                if text.at(stop) != b'"' {
                    return None;
                }
                match text.window::<32>(start) {
                    // A copy of fixed size needs no call and no branch on the length.
                    Some(window) if stop - start <= 32 => column.push_written(|bytes| {
                        let end = bytes.len() + (stop - start);
                        bytes.extend_from_slice(window);
                        bytes.truncate(end);
                    }),
                    _ => column.push_bytes(&text.bytes[start..stop]),
                }
                Some(stop + 1)
            }
            Shape::Integer { min, max } => {
                let (negative, digits, end) = text.whole_part(pos)?;
                let value = if negative { -(digits as i64) } else { digits as i64 };
                (value >= min && value <= max && !text.number_goes_on(end)).then(|| {
                    column.push_int(value);
                    end
                })
            }
            Shape::Decimal { limit, scale } => {
                let (negative, digits, places, end) = short_number(text, pos)?;
                let factor = *scan::POWERS_OF_TEN.get(scale.checked_sub(places)?)?;
                let unscaled = (u128::from(digits) * u128::from(factor)) as i128;
                (unscaled < limit).then(|| {
                    column.push_decimal(if negative { -unscaled } else { unscaled });
                    end
                })
            }
            Shape::Double => {
                // Both operands are exact, so the quotient is rounded correctly.
                let (negative, digits, places, end) = short_number(text, pos)?;
                let value = digits as f64 / scan::POWERS_OF_TEN[places] as f64;
                (digits < 1 << f64::MANTISSA_DIGITS).then(|| {
                    column.push_float(if negative { -value } else { value });
                    end
                })
            }
            Shape::Timestamp if text.at(pos) == b'"' => {
                let timestamps = &self.scalar.timestamps;
                let (ticks, rest) = timestamps.take_in_last_minute(&text.bytes[pos + 1..])?;
                let rest = rest.strip_prefix(b"\"")?;
                column.push_int(ticks);
                Some(text.bytes.len() - rest.len())
            }
            _ => None,
        }
    }

    #[inline(never)]
    fn read_any(&mut self, parse: &mut Parse<'_>, pos: usize, column: &mut ColumnBuilder) -> Scan {
        let text = parse.text;
        let pos = text.skip_space(pos);
        let end = match (text.at(pos), &mut self.shape) {
            (b'n', _) if text.is_null(pos) => {
                column.push_null();
                return Ok(pos + 4);
            }
            (b'{', Shape::Row(object)) => {
                let row = column.len();
                object.read(parse, pos, column.children(), row)?
            }
            (b'[', Shape::Array(element)) => {
                text.elements(pos, |pos| element.read(parse, pos, &mut column.children()[0]))?
            }
            (b'{', Shape::Map(value)) => {
                value.read_entries(parse, pos, &mut column.children()[0])?
            }
            _ => return self.read_scalar(parse, pos, column),
        };
        column.push_nested();
        Ok(end)
    }

    #[inline(never)]
    fn read_scalar(
        &mut self,
        parse: &mut Parse<'_>,
        pos: usize,
        column: &mut ColumnBuilder,
    ) -> Scan {
        let text = parse.text;
        let first = text.at(pos);
        let (content, end) = if first == b'"' {
            text.string(pos, &mut parse.scratch)?
        } else {
            let end = text.skip_value(pos)?;
            (&text.bytes[pos..end], end)
        };
        let read = match (first, &self.shape) {
            (b'{' | b'[', Shape::Text) => {
                let mut compact = vec![];
                write_compact(text, pos, self.settings.exact_numbers, &mut compact)?;
                self.scalar.push(&compact, column)
            }
            // Flink cuts the fraction off a number, but only for INT and BIGINT.
            (b'-' | b'0'..=b'9', &Shape::Integer { min, max })
                if max > i16::MAX.into() && content.iter().any(|byte| b".eE".contains(byte)) =>
            {
                let whole = fast_float2::parse::<f64, _>(content).ok().map(|value| value as i128);
                let whole = whole.and_then(|whole| i64::try_from(whole).ok());
                whole
                    .filter(|whole| (min..=max).contains(whole))
                    .map(|whole| column.push_int(whole))
            }
            _ => self.scalar.push(content, column),
        };
        if read.is_none() {
            column.push_null();
            let refusal = || self.scalar.refusal(&self.name, content, &self.settings.prefix);
            parse.fault.get_or_insert_with(refusal);
        }
        Ok(end)
    }

    /// Reads an object as a map whose values are this reader's. A repeated key's last value wins.
    fn read_entries(&mut self, parse: &mut Parse<'_>, pos: usize, out: &mut ColumnBuilder) -> Scan {
        let text = parse.text;
        // Each entry's hash, key and value. Keys with escapes are rare, and only they are copied.
        let mut entries: Vec<(u32, Cow<'_, [u8]>, usize)> = vec![];
        let end = text.members(pos, |key, value| {
            let (name, end) = text.string(key, &mut parse.scratch)?;
            let spelt = &text.bytes[key + 1..end - 1];
            let name =
                if name.len() == spelt.len() { spelt.into() } else { Cow::Owned(name.into()) };
            entries.push((string_hash(&name), name, value));
            text.skip_value(value)
        })?;
        entries.sort_unstable_by(|a, b| (a.0, &a.1, b.2).cmp(&(b.0, &b.1, a.2)));
        entries.dedup_by(|later, kept| later.1 == kept.1);
        let len = entries.len();
        entries.sort_unstable_by_key(|(hash, _, value)| (bucket(*hash, len), *value));
        for (_, key, value) in entries {
            out.children()[0].push_bytes(&key);
            self.read(parse, value, &mut out.children()[1])?;
            out.push_nested();
        }
        Ok(end)
    }
}

/// The sign, digits, decimal places and end of a number that is short and has no exponent.
#[inline(always)]
fn short_number(text: Text<'_>, pos: usize) -> Option<(bool, u64, usize, usize)> {
    let (negative, mut digits, mut end) = text.whole_part(pos)?;
    let mut places = 0;
    if text.at(end) == b'.' {
        let (count @ 1..=8, fraction) = text.digits(end + 1)? else { return None };
        digits = digits.checked_mul(scan::POWERS_OF_TEN[count])?.checked_add(fraction)?;
        (places, end) = (count, end + 1 + count);
    }
    (!text.number_goes_on(end)).then_some((negative, digits, places, end))
}
