//! JSON's syntax. Each function takes a position and gives the position after what it passed.

use wide::u8x16;

use crate::excerpt;
use weir_core::Diagnostic;

/// The deepest nesting of arrays and objects that is read.
const MAX_DEPTH: usize = 500;

/// The text stops being JSON at this position.
#[derive(Clone, Copy)]
pub struct Malformed(pub usize);

impl Malformed {
    const TOO_DEEP: Self = Self(usize::MAX);

    /// `record` starts at position `start`.
    #[cold]
    pub fn explain(self, record: &[u8], start: usize) -> Diagnostic {
        if self.0 == Self::TOO_DEEP.0 {
            return Diagnostic::new(format!(
                "the JSON is nested more than {MAX_DEPTH} levels deep"
            ));
        }
        match record.get(self.0 - start..) {
            None | Some([]) => {
                Diagnostic::new(format!("the JSON record ends too early: `{}`", excerpt(record)))
                    .hint("In a file, each record must be on one line (JSON Lines).")
            }
            Some(rest) if self.0 == start => {
                Diagnostic::new(format!("expected a JSON object, found `{}`", excerpt(rest)))
            }
            Some(rest) => Diagnostic::new(format!(
                "malformed JSON at byte {} of the record: `{}`",
                self.0 - start + 1,
                excerpt(rest)
            )),
        }
    }
}

pub type Scan<T = usize> = Result<T, Malformed>;

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// A message may hold newlines; in a file they end the record.
    pub is_message: bool,
}

/// A bit for each quote, backslash and newline.
#[inline(always)]
fn string_stops(window: &[u8; 32]) -> u32 {
    let stops = |half: &[u8; 16]| {
        let is = |byte| u8x16::from_array(*half).simd_eq(u8x16::splat(byte));
        (is(b'"') | is(b'\\') | is(b'\n')).to_bitmask()
    };
    let (halves, _) = window.as_chunks();
    stops(&halves[0]) | stops(&halves[1]) << 16
}

/// How many digits `word` starts with, and their value, found without a branch.
#[inline(always)]
fn leading_digits(word: &[u8; 8]) -> (usize, u64) {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*word) ^ (ONES * 0x30);
    let above_nine = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    let values = values.unbounded_shl(64 - count * 8);
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (count as usize, fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

pub const POWERS_OF_TEN: [u64; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

impl<'a> Text<'a> {
    /// The byte at `pos`, or 0 past the end.
    #[inline(always)]
    pub fn at(self, pos: usize) -> u8 {
        self.bytes.get(pos).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn window<const N: usize>(self, pos: usize) -> Option<&'a [u8; N]> {
        self.bytes.get(pos..)?.first_chunk()
    }

    #[inline]
    pub fn skip_space(self, mut pos: usize) -> usize {
        loop {
            match self.at(pos) {
                b' ' | b'\t' | b'\r' => pos += 1,
                b'\n' if self.is_message => pos += 1,
                _ => return pos,
            }
        }
    }

    #[inline(always)]
    pub fn is_null(self, pos: usize) -> bool {
        self.window(pos) == Some(b"null")
    }

    /// The first quote, backslash or newline from `pos` on, or the end.
    #[inline(always)]
    pub fn next_stop(self, mut pos: usize) -> usize {
        while let Some(window) = self.window(pos) {
            match string_stops(window) {
                0 => pos += 32,
                stops => return pos + stops.trailing_zeros() as usize,
            }
        }
        self.next_stop_near_end(pos)
    }

    fn next_stop_near_end(self, pos: usize) -> usize {
        let len = self.bytes.len();
        let stops = match self.bytes.last_chunk() {
            Some(last) if pos < len => string_stops(last) >> (32 - (len - pos)),
            _ => return (pos..len).find(|at| b"\"\\\n".contains(&self.bytes[*at])).unwrap_or(len),
        };
        len.min(pos + stops.trailing_zeros() as usize)
    }

    /// Passes the string whose opening quote is at `pos`.
    #[inline(always)]
    pub fn skip_string(self, pos: usize) -> Scan {
        let stop = self.next_stop(pos + 1);
        if self.at(stop) == b'"' { Ok(stop + 1) } else { self.unescape(stop, |_| {}) }
    }

    /// Passes a string, and gives its content, which is put in `scratch` if it has escapes.
    #[inline]
    pub fn string<'s>(self, pos: usize, scratch: &'s mut Vec<u8>) -> Scan<(&'s [u8], usize)>
    where
        'a: 's,
    {
        let stop = self.next_stop(pos + 1);
        if self.at(stop) == b'"' {
            return Ok((&self.bytes[pos + 1..stop], stop + 1));
        }
        scratch.clear();
        let end = self.unescape(pos + 1, |piece| scratch.extend_from_slice(piece))?;
        Ok((scratch, end))
    }

    /// Passes the rest of a string, handing its content to `emit` in pieces.
    #[inline(never)]
    fn unescape(self, mut pos: usize, mut emit: impl FnMut(&[u8])) -> Scan {
        loop {
            let stop = self.next_stop(pos);
            emit(&self.bytes[pos..stop]);
            let (escaped, len) = match (self.at(stop), self.at(stop + 1)) {
                (b'"', _) => return Ok(stop + 1),
                (b'\n', _) if self.is_message => ('\n', 1),
                (b'\\', same @ (b'"' | b'\\' | b'/')) => (same.into(), 2),
                (b'\\', b'n') => ('\n', 2),
                (b'\\', b't') => ('\t', 2),
                (b'\\', b'r') => ('\r', 2),
                (b'\\', b'b') => ('\x08', 2),
                (b'\\', b'f') => ('\x0c', 2),
                _ => self.code_point(stop).ok_or(Malformed(stop))?,
            };
            emit(escaped.encode_utf8(&mut [0; 4]).as_bytes());
            pos = stop + len;
        }
    }

    /// A `\u` escape, or a surrogate pair of them. Java turns a lone surrogate into `?`.
    fn code_point(self, pos: usize) -> Option<(char, usize)> {
        let unit = |pos| {
            let [b'\\', b'u', digits @ ..] = self.window::<6>(pos)? else { return None };
            digits.iter().try_fold(0, |sum, d| Some(sum << 4 | char::from(*d).to_digit(16)? as u16))
        };
        let units =
            std::iter::once(unit(pos)?).chain(std::iter::once_with(|| unit(pos + 6)).flatten());
        let decoded = char::decode_utf16(units).next()?.unwrap_or('?');
        Some((decoded, 6 * decoded.len_utf16()))
    }

    /// The count and value of the digits at `pos`, unless there are over 15 or the end is near.
    #[inline(always)]
    pub fn digits(self, pos: usize) -> Option<(usize, u64)> {
        let (count, value) = leading_digits(self.window(pos)?);
        if count < 8 {
            return Some((count, value));
        }
        let (more, low) = leading_digits(self.window(pos + 8)?);
        (more < 8).then(|| (8 + more, value * POWERS_OF_TEN[more] + low))
    }

    /// The sign, digits and end of a number's whole part, if [`Self::digits`] can read it.
    #[inline(always)]
    pub fn whole_part(self, pos: usize) -> Option<(bool, u64, usize)> {
        let negative = self.at(pos) == b'-';
        // A branch, not arithmetic, so that the next load need not wait for this one.
        let start = if negative { std::hint::black_box(pos + 1) } else { pos };
        let (count, value) = self.digits(start)?;
        let is_valid = count == 1 || (count > 1 && self.at(start) != b'0');
        is_valid.then_some((negative, value, start + count))
    }

    /// Whether a fraction or an exponent starts at `pos`.
    #[inline(always)]
    pub fn number_goes_on(self, pos: usize) -> bool {
        matches!(self.at(pos), b'.' | b'e' | b'E')
    }

    fn skip_number(self, mut pos: usize) -> Scan {
        let skip_digits = |start: usize| {
            let rest = self.bytes.get(start..).unwrap_or_default();
            match rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
                0 => Err(Malformed(start)),
                count => Ok(start + count),
            }
        };
        pos += usize::from(self.at(pos) == b'-');
        pos = if self.at(pos) == b'0' { pos + 1 } else { skip_digits(pos)? };
        if self.at(pos) == b'.' {
            pos = skip_digits(pos + 1)?;
        }
        if matches!(self.at(pos), b'e' | b'E') {
            pos = skip_digits(pos + 1 + usize::from(matches!(self.at(pos + 1), b'+' | b'-')))?;
        }
        Ok(pos)
    }

    #[inline(always)]
    pub fn skip_value(self, pos: usize) -> Scan {
        if self.at(pos) == b'"' {
            return self.skip_string(pos);
        }
        if let Some((_, _, end)) = self.whole_part(pos) {
            if !self.number_goes_on(end) {
                return Ok(end);
            }
            if let (b'.', Some((count @ 1.., _))) = (self.at(end), self.digits(end + 1))
                && !self.number_goes_on(end + 1 + count)
            {
                return Ok(end + 1 + count);
            }
        }
        self.skip_nested(pos, 0)
    }

    fn skip_nested(self, pos: usize, depth: usize) -> Scan {
        let pos = self.skip_space(pos);
        match self.at(pos) {
            b'"' => self.skip_string(pos),
            b'n' if self.is_null(pos) => Ok(pos + 4),
            b't' if self.window(pos) == Some(b"true") => Ok(pos + 4),
            b'f' if self.window(pos) == Some(b"false") => Ok(pos + 5),
            b'[' | b'{' if depth == MAX_DEPTH => Err(Malformed::TOO_DEEP),
            b'[' => self.elements(pos, |pos| self.skip_nested(pos, depth + 1)),
            b'{' => self.members(pos, |_, pos| self.skip_nested(pos, depth + 1)),
            _ => self.skip_number(pos),
        }
    }

    /// Passes the array at `pos`; `element` passes each of its elements.
    #[inline]
    pub fn elements(self, pos: usize, element: impl FnMut(usize) -> Scan) -> Scan {
        self.items(pos, b']', element)
    }

    /// Passes the object at `pos`; `member` is given where each key and value start, and passes
    /// the value.
    #[inline]
    pub fn members(self, pos: usize, mut member: impl FnMut(usize, usize) -> Scan) -> Scan {
        self.items(pos, b'}', |key| member(key, self.skip_key(key)?))
    }

    /// Passes a key, its colon and any space.
    #[inline]
    pub fn skip_key(self, pos: usize) -> Scan {
        if self.at(pos) != b'"' {
            return Err(Malformed(pos));
        }
        let colon = self.skip_space(self.skip_string(pos)?);
        if self.at(colon) == b':' { Ok(self.skip_space(colon + 1)) } else { Err(Malformed(colon)) }
    }

    #[inline]
    fn items(self, pos: usize, close: u8, mut item: impl FnMut(usize) -> Scan) -> Scan {
        let mut pos = self.skip_space(pos + 1);
        if self.at(pos) == close {
            return Ok(pos + 1);
        }
        loop {
            pos = self.skip_space(item(pos)?);
            match self.at(pos) {
                b',' => pos = self.skip_space(pos + 1),
                byte if byte == close => return Ok(pos + 1),
                _ => return Err(Malformed(pos)),
            }
        }
    }
}
