//! Makes the values of one column.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use fastrand::Rng;
use jiff::tz::TimeZone;
use weir_core::options::{OptionReader, OptionValue};
use weir_core::text::{MILLIS_PER_DAY, POWERS_OF_TEN, parse_decimal, write_int};
use weir_core::{
    ColumnBuilder, ColumnReader, Result, SqlType, TypeKind, Value, option_enum, options,
};

/// The most characters, bytes or elements in a value.
const MAX_LENGTH: usize = 1 << 16;

option_enum! {
    pub enum FieldKind { "random" => Random, "sequence" => Sequence }
}

options! {
    pub struct FieldOptions {
        /// Numbers and strings can be sequences.
        "kind" => kind: FieldKind = "random",
        /// The first of a sequence.
        "start" => start: Option<i64>,
        /// The last of a sequence.
        "end" => end: Option<i64>,
        /// The least random number or interval.
        "min" => min: Option<String>,
        /// The greatest random number or interval.
        "max" => max: Option<String>,
        /// A timestamp is the present, less a random time up to this.
        "max-past" => max_past: Option<Duration>,
        /// Of a string or bytes (100, or the declared length), or of a collection (3).
        "length" => length: Option<usize>,
        /// Makes a string or bytes of any length from 1 to `length`.
        "var-len" => varies: Option<bool>,
        /// The share of values that are NULL.
        "null-rate" => null_rate: f64 = "0",
    }
}

#[derive(Clone, Copy)]
pub struct Moment {
    millis: i64,
    local_millis: i64,
}

impl Moment {
    pub fn new(millis: i64, zone: &TimeZone) -> Self {
        let offset = zone.to_offset(jiff::Timestamp::from_millisecond(millis).unwrap_or_default());
        Self { millis, local_millis: millis + i64::from(offset.seconds()) * 1000 }
    }
}

pub struct Generator {
    values: Values,
    null_rate: f64,
}

enum Values {
    Sequence(RangeInclusive<i64>, TypeKind),
    Boolean,
    Integer(RangeInclusive<i64>),
    Float(RangeInclusive<f64>),
    Decimal(RangeInclusive<i128>),
    Text(RangeInclusive<usize>),
    Bytes(RangeInclusive<usize>),
    Date,
    Time,
    Timestamp { max_past: i64, ticks_per_milli: i64 },
    Row(Vec<Generator>),
    Array(usize, Box<Generator>),
    Map { length: usize, key_type: SqlType, entry: Box<[Generator; 2]> },
    Null,
}

/// One field's options. Each is taken by the generator that uses it, and any left over is refused.
struct Settings<'a, 'o> {
    options: FieldOptions,
    prefix: &'a str,
    reader: &'a mut OptionReader<'o>,
}

impl Settings<'_, '_> {
    fn refuse<T>(&self, key: &str, problem: impl std::fmt::Display) -> Result<T> {
        Err(self.reader.invalid(&format!("{}{key}", self.prefix), problem))
    }

    fn range<T: PartialOrd + Copy>(
        &mut self,
        default: RangeInclusive<T>,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<RangeInclusive<T>> {
        let (min, max) = (self.options.min.take(), self.options.max.take());
        let bound = |key, text: Option<String>, default| match text {
            None => Ok(default),
            Some(text) => parse(text.trim()).map_or_else(
                || {
                    self.refuse(
                        key,
                        format!("cannot be `{text}`, which is no value of the column's type"),
                    )
                },
                Ok,
            ),
        };
        let range = bound("min", min, *default.start())?..=bound("max", max, *default.end())?;
        if range.is_empty() { self.refuse("max", "is below the minimum") } else { Ok(range) }
    }

    fn length(&mut self, default: usize, declared: usize) -> Result<usize> {
        match self.options.length.take().unwrap_or(default) {
            length if length > declared.min(MAX_LENGTH) => {
                self.refuse("length", format!("must be at most {}", declared.min(MAX_LENGTH)))
            }
            length => Ok(length),
        }
    }

    fn lengths(&mut self, declared: u32) -> Result<RangeInclusive<usize>> {
        let default = if declared == TypeKind::MAX_LENGTH { 100 } else { declared as usize };
        let length = self.length(default.min(MAX_LENGTH), declared as usize)?;
        Ok(if self.options.varies.take() == Some(true) { length.min(1) } else { length }..=length)
    }

    fn inner(&mut self, name: &str, ty: &SqlType) -> Result<Generator> {
        Generator::new(&format!("{}{name}.", self.prefix), ty, self.reader)
    }

    fn sequence(&mut self, kind: &TypeKind) -> Result<Values> {
        let fits = match kind {
            TypeKind::Decimal { precision, scale } => {
                let limit = i64::try_from(POWERS_OF_TEN[usize::from(precision - scale)] - 1)
                    .unwrap_or(i64::MAX);
                -limit..=limit
            }
            _ if kind.is_numeric() || kind.is_text() => {
                kind.integer_range().unwrap_or(i64::MIN..=i64::MAX)
            }
            _ => return self.refuse("kind", format!("cannot be `sequence` for type {kind}")),
        };
        let bounds = [("start", self.options.start.take()), ("end", self.options.end.take())];
        let [start, end] = bounds.map(|(key, bound)| match bound {
            None => Err(self.reader.missing(&format!("{}{key}", self.prefix))),
            Some(bound) if fits.contains(&bound) => Ok(bound),
            Some(_) => self.refuse(key, format!("is out of the range of {kind}")),
        });
        match start?..=end? {
            range if range.is_empty() => self.refuse("end", "is below the start"),
            range => Ok(Values::Sequence(range, kind.clone())),
        }
    }

    fn random(&mut self, kind: &TypeKind) -> Result<Values> {
        use TypeKind::*;
        Ok(match kind {
            Null => Values::Null,
            Boolean => Values::Boolean,
            TinyInt | SmallInt | Int | BigInt | IntervalYearMonth | IntervalDayTime => {
                let widest = if *kind == IntervalYearMonth { 120_000 } else { i64::MAX };
                let all = kind.integer_range().unwrap_or(0..=widest);
                Values::Integer(
                    self.range(all.clone(), |text| i64::parse(text).filter(|n| all.contains(n)))?,
                )
            }
            Float | Double => {
                let widest = if *kind == Float { f32::MAX.into() } else { f64::MAX };
                Values::Float(
                    self.range(0.0..=widest, |text| {
                        f64::parse(text).filter(|n| n.abs() <= widest)
                    })?,
                )
            }
            Decimal { precision, scale } => {
                let widest = POWERS_OF_TEN[usize::from(*precision)] - 1;
                let parse = |text: &str| {
                    Some(parse_decimal(text.as_bytes(), 38, *scale).ok()?.clamp(-widest, widest))
                };
                Values::Decimal(self.range(0..=widest, parse)?)
            }
            Char(length) => Values::Text(self.fixed(*length)?),
            Binary(length) => Values::Bytes(self.fixed(*length)?),
            Varchar(length) => Values::Text(self.lengths(*length)?),
            Varbinary(length) => Values::Bytes(self.lengths(*length)?),
            Date => Values::Date,
            Time(_) => Values::Time,
            Timestamp(precision) | TimestampLtz(precision) => Values::Timestamp {
                max_past: self.options.max_past.take().unwrap_or_default().as_millis() as i64,
                ticks_per_milli: TypeKind::ticks_per_second(*precision) / 1000,
            },
            Row(fields) => Values::Row(
                fields.iter().map(|f| self.inner(&f.name, &f.ty)).collect::<Result<_>>()?,
            ),
            Array(element) => Values::Array(
                self.length(3, MAX_LENGTH)?,
                Box::new(self.inner("element", element)?),
            ),
            Map(key, value) => {
                let entry = [self.inner("key", key)?, self.inner("value", value)?];
                self.map(key, entry)?
            }
            Multiset(element) => {
                let counts = Generator { values: Values::Integer(1..=10), null_rate: 0.0 };
                let entry = [self.inner("element", element)?, counts];
                self.map(element, entry)?
            }
        })
    }

    fn map(&mut self, key: &SqlType, entry: [Generator; 2]) -> Result<Values> {
        let length = self.length(3, MAX_LENGTH)?;
        Ok(Values::Map { length, key_type: key.clone(), entry: Box::new(entry) })
    }

    fn fixed(&mut self, declared: u32) -> Result<RangeInclusive<usize>> {
        self.length(declared as usize, declared as usize).map(|length| length..=length)
    }
}

impl Generator {
    pub fn new(prefix: &str, ty: &SqlType, reader: &mut OptionReader<'_>) -> Result<Self> {
        let mut settings = Settings { options: reader.read(prefix)?, prefix, reader };
        let values = match settings.options.kind {
            FieldKind::Random => settings.random(&ty.kind)?,
            FieldKind::Sequence => settings.sequence(&ty.kind)?,
        };
        let FieldOptions { start, end, min, max, max_past, length, varies, null_rate, .. } =
            &settings.options;
        let left_over = [
            ("start", start.is_some()),
            ("end", end.is_some()),
            ("min", min.is_some()),
            ("max", max.is_some()),
            ("max-past", max_past.is_some()),
            ("length", length.is_some()),
            ("var-len", *varies == Some(true)),
        ];
        if let Some((key, _)) = left_over.into_iter().find(|(_, is_set)| *is_set) {
            let kind =
                if settings.options.kind == FieldKind::Random { "random" } else { "sequence of" };
            return settings.refuse(key, format!("does not apply to a {kind} {}", ty.kind));
        }
        if !(0.0..=1.0).contains(null_rate) {
            return settings.refuse("null-rate", "must be from 0 to 1");
        }
        Ok(Self { values, null_rate: *null_rate })
    }

    /// How many rows there are, if a sequence ends them.
    pub fn rows(&self) -> Option<u64> {
        match &self.values {
            Values::Sequence(range, _) => {
                Some(range.end().abs_diff(*range.start()).saturating_add(1))
            }
            Values::Row(inner) => inner.iter().filter_map(Self::rows).min(),
            Values::Map { entry, .. } => entry.iter().filter_map(Self::rows).min(),
            Values::Array(_, inner) => inner.rows(),
            _ => None,
        }
    }

    pub fn push(&self, row: u64, now: Moment, random: &mut Rng, column: &mut ColumnBuilder) {
        if self.null_rate > 0.0 && random.f64() < self.null_rate {
            return column.push_null();
        }
        match &self.values {
            Values::Sequence(range, kind) => {
                push_number(range.start().wrapping_add_unsigned(row), kind, column)
            }
            Values::Null => column.push_null(),
            Values::Boolean => column.push_bool(random.bool()),
            Values::Integer(range) => column.push_int(random.i64(range.clone())),
            Values::Decimal(range) => column.push_decimal(random.i128(range.clone())),
            Values::Float(range) => {
                let share = random.f64();
                column.push_float(range.start() * (1.0 - share) + range.end() * share);
            }
            Values::Text(lengths) | Values::Bytes(lengths) => column.push_written(|bytes| {
                let start = bytes.len();
                bytes.resize(start + random.usize(lengths.clone()), 0);
                random.fill(&mut bytes[start..]);
                if let Values::Text(_) = self.values {
                    bytes[start..]
                        .iter_mut()
                        .for_each(|byte| *byte = b"0123456789abcdef"[usize::from(*byte & 15)]);
                }
            }),
            Values::Date => column.push_int(now.local_millis.div_euclid(MILLIS_PER_DAY)),
            Values::Time => column.push_int(now.local_millis.rem_euclid(MILLIS_PER_DAY)),
            Values::Timestamp { max_past, ticks_per_milli } => {
                column.push_int(
                    (now.millis - random.i64(0..=*max_past)).saturating_mul(*ticks_per_milli),
                );
            }
            Values::Row(fields) => {
                fields
                    .iter()
                    .zip(column.children())
                    .for_each(|(field, child)| field.push(row, now, random, child));
                column.push_nested();
            }
            Values::Array(length, element) => {
                (0..*length)
                    .for_each(|_| element.push(row, now, random, &mut column.children()[0]));
                column.push_nested();
            }
            Values::Map { length, key_type, entry } => {
                let entries = &mut column.children()[0];
                for key in entry[0].distinct(*length, key_type, row, now, random) {
                    entries.children()[0].push(&key);
                    entry[1].push(row, now, random, &mut entries.children()[1]);
                    entries.push_nested();
                }
                column.push_nested();
            }
        }
    }

    /// The different values among `count` that are drawn.
    fn distinct(
        &self,
        count: usize,
        ty: &SqlType,
        row: u64,
        now: Moment,
        random: &mut Rng,
    ) -> BTreeSet<Value> {
        let mut column = ColumnBuilder::new(ty);
        (0..count).for_each(|_| self.push(row, now, random, &mut column));
        let values = |array| (0..count).map(|index| ColumnReader::new(&array).get(index)).collect();
        column.finish().map(values).unwrap_or_default()
    }
}

fn push_number(number: i64, kind: &TypeKind, column: &mut ColumnBuilder) {
    match kind {
        TypeKind::Decimal { scale, .. } => {
            column.push_decimal(i128::from(number) * POWERS_OF_TEN[usize::from(*scale)])
        }
        _ if kind.is_floating() => column.push_float(number as f64),
        _ if kind.is_text() => column.push_written(|bytes| write_int(bytes, number)),
        _ => column.push_int(number),
    }
}
