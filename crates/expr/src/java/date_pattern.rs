//! Java's date patterns, in both dialects: Flink uses `DateTimeFormatter` for timestamps, and the
//! older `SimpleDateFormat` for text and seconds since 1970.

use weir_core::{Diagnostic, Result};

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub struct DatePattern {
    pub(super) pieces: Vec<Piece>,
    pub(super) legacy: bool,
    /// The text stays the same for this many milliseconds; 0 if it may change at any time.
    pub(super) steady_millis: i64,
    /// The latest text to be written, and the steady period that it is of.
    pub(super) latest: (Option<i64>, Vec<u8>),
}

pub(super) enum Piece {
    Text(String),
    /// A letter and how often it is repeated.
    Field(char, usize),
    Optional(Vec<Piece>),
}

impl DatePattern {
    pub fn modern(pattern: &str) -> Result<Self> {
        Self::compile(pattern, false)
    }

    pub fn legacy(pattern: &str) -> Result<Self> {
        Self::compile(pattern, true)
    }

    fn compile(pattern: &str, legacy: bool) -> Result<Self> {
        let pieces = pieces(pattern, legacy).map_err(|cause| {
            Diagnostic::new(format!("the date pattern '{pattern}' has {cause}")).hint(
                "Write it like 'yyyy-MM-dd HH:mm:ss', with other letters in doubled quotes: ''T''.",
            )
        })?;
        let steady_millis = steadiness(&pieces);
        Ok(Self { pieces, legacy, steady_millis, latest: (None, vec![]) })
    }

    /// How many digits of a second's fraction the pattern has.
    pub fn fraction_digits(pattern: &str) -> usize {
        pattern.split(|c| c != 'S').map(str::len).max().unwrap_or(0)
    }
}

fn pieces(pattern: &str, legacy: bool) -> Result<Vec<Piece>, String> {
    const LONGEST: usize = 1_000;
    if pattern.len() > LONGEST {
        return Err(format!("over the limit of {LONGEST} bytes"));
    }
    let letters =
        if legacy { "GyYMLwWDdFEuaHkKhmsSzZX" } else { "GuyYDMLdQqwWEecFaHkKhmsSAnNVzOXxZ" };
    let mut sections = vec![vec![]];
    let (mut chars, mut quoted) = (pattern.chars().peekable(), false);
    while let Some(next) = chars.next() {
        let piece = match next {
            '\'' if chars.next_if_eq(&'\'').is_none() => {
                quoted = !quoted;
                continue;
            }
            _ if quoted => Piece::Text(next.into()),
            '[' if !legacy => {
                sections.push(vec![]);
                continue;
            }
            ']' if sections.len() > 1 => Piece::Optional(sections.pop().unwrap_or_default()),
            _ if letters.contains(next) => {
                Piece::Field(next, 1 + std::iter::from_fn(|| chars.next_if_eq(&next)).count())
            }
            _ if next.is_ascii_alphabetic() => return Err(format!("the unknown letter `{next}`")),
            _ => Piece::Text(next.into()),
        };
        sections.last_mut().expect("the outermost stays").push(piece);
    }
    match sections.pop() {
        Some(pieces) if !quoted && sections.is_empty() => Ok(pieces),
        _ => Err("a quote or bracket that is never closed".into()),
    }
}

fn steadiness(pieces: &[Piece]) -> i64 {
    let each = pieces.iter().map(|piece| match piece {
        Piece::Optional(pieces) => steadiness(pieces),
        Piece::Field('S' | 'A' | 'n' | 'N' | 'V' | 'z' | 'O' | 'X' | 'x' | 'Z', _) => 0,
        Piece::Field('s', _) => 1_000,
        Piece::Field('m' | 'a' | 'H' | 'k' | 'K' | 'h', _) => 60_000,
        _ => 86_400_000,
    });
    each.min().unwrap_or(0)
}

/// Whether a field is spelt in digits.
pub(super) fn is_numeric(letter: char, count: usize) -> bool {
    match letter {
        'M' | 'L' | 'Q' | 'q' | 'e' | 'c' => count <= 2,
        _ => !"GEaVzOXxZ".contains(letter),
    }
}
