//! Option values, spelt as Flink spells them.

use std::time::Duration;

pub trait OptionValue: Sized {
    /// What may be written, for errors and the reference.
    fn type_name() -> String;

    fn parse(text: &str) -> Option<Self>;

    /// The value when the option is not given; `None` makes it required.
    fn absent() -> Option<Self> {
        None
    }
}

impl<T: OptionValue> OptionValue for Option<T> {
    fn type_name() -> String {
        T::type_name()
    }

    fn parse(text: &str) -> Option<Self> {
        T::parse(text).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

impl<T: OptionValue> OptionValue for Vec<T> {
    fn type_name() -> String {
        format!("{}, separated by `;`", T::type_name())
    }

    fn parse(text: &str) -> Option<Self> {
        text.split(';').map(str::trim).filter(|item| !item.is_empty()).map(T::parse).collect()
    }
}

impl OptionValue for String {
    fn type_name() -> String {
        "text".into()
    }

    fn parse(text: &str) -> Option<Self> {
        Some(text.into())
    }
}

macro_rules! parsed_by_std {
    ($($ty:ty => $name:literal),+) => {$(
        impl OptionValue for $ty {
            fn type_name() -> String {
                $name.into()
            }

            fn parse(text: &str) -> Option<Self> {
                text.trim().to_ascii_lowercase().parse().ok()
            }
        }
    )+};
}

parsed_by_std! {
    bool => "`true`, `false`",
    i64 => "whole number",
    u64 => "whole number from 0",
    usize => "whole number from 0",
    std::num::NonZeroUsize => "whole number from 1",
    f64 => "number"
}

fn number_and_unit(text: &str) -> Option<(u64, String)> {
    let text = text.trim();
    let digits = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    Some((text[..digits].parse().ok()?, text[digits..].trim().to_lowercase()))
}

impl OptionValue for Duration {
    fn type_name() -> String {
        "duration, such as `10 s`".into()
    }

    fn parse(text: &str) -> Option<Self> {
        if text.trim_start().starts_with(['P', 'p']) {
            return text.trim().parse::<jiff::SignedDuration>().ok()?.try_into().ok();
        }
        let (number, unit) = number_and_unit(text)?;
        let nanos: u64 = match unit.as_str() {
            "ns" | "nano" | "nanos" | "nanosecond" | "nanoseconds" => 1,
            "µs" | "micro" | "micros" | "microsecond" | "microseconds" => 1_000,
            "" | "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => 1_000_000,
            "s" | "sec" | "secs" | "second" | "seconds" => 1_000_000_000,
            "m" | "min" | "minute" | "minutes" => 60_000_000_000,
            "h" | "hour" | "hours" => 3_600_000_000_000,
            "d" | "day" | "days" => 86_400_000_000_000,
            _ => return None,
        };
        // 584 years is as good as for ever, and can still be added to an `Instant`.
        Some(Duration::from_nanos(number.saturating_mul(nanos)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub u64);

impl OptionValue for ByteSize {
    fn type_name() -> String {
        "size, such as `128 mb`".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let (number, unit) = number_and_unit(text)?;
        let shift = match unit.as_str() {
            "" | "b" | "bytes" => 0,
            "k" | "kb" | "kibibytes" => 10,
            "m" | "mb" | "mebibytes" => 20,
            "g" | "gb" | "gibibytes" => 30,
            "t" | "tb" | "tebibytes" => 40,
            _ => return None,
        };
        number.checked_mul(1 << shift).map(Self)
    }
}

/// A region such as `Asia/Shanghai`, or an offset such as `GMT+08:00`.
impl OptionValue for jiff::tz::TimeZone {
    fn type_name() -> String {
        "time zone, such as `Asia/Shanghai` or `GMT+08:00`".into()
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let offset = text.strip_prefix("GMT").or(text.strip_prefix("UTC")).unwrap_or(text);
        let sign = match offset.bytes().next() {
            None if !text.is_empty() => return Some(Self::UTC),
            Some(b'+') => 1,
            Some(b'-') => -1,
            _ => return Self::get(text).ok(),
        };
        let digits = &offset[1..];
        let (hours, minutes) = match digits.split_once(':') {
            Some(parts) => parts,
            None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
            None => (digits, "0"),
        };
        let minutes = minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?;
        let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes) * 60;
        jiff::tz::Offset::from_seconds(sign * seconds).ok().map(Self::fixed)
    }
}
