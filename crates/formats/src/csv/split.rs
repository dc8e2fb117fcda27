//! Splits text into records and fields.
//!
//! CSV libraries differ from Flink's dialect: there an escape also works outside quotes and gives
//! `\n` its meaning, and text after a closing quote is an error.

use std::ops::Range;

use wide::u8x16;

use super::CsvOptions;

#[derive(Clone, Copy)]
pub struct Dialect {
    delimiter: [u8; 4],
    delimiter_len: usize,
    pub quote: Option<u8>,
    pub escape: Option<u8>,
    allow_comments: bool,
    trim_spaces: bool,
}

/// One record's fields.
#[derive(Default)]
pub struct Fields {
    /// Into the input, or into `unescaped` where the flag is set.
    spans: Vec<(Range<usize>, bool)>,
    unescaped: Vec<u8>,
}

impl Fields {
    pub fn len(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn get<'a>(&'a self, input: &'a [u8], index: usize) -> Option<&'a [u8]> {
        let (span, is_unescaped) = self.spans.get(index)?;
        Some(&(if *is_unescaped { &self.unescaped } else { input })[span.clone()])
    }

    pub fn iter<'a>(&'a self, input: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).filter_map(|index| self.get(input, index))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    OpenQuote,
    TextAfterQuote,
}

pub struct Split {
    /// Where the record's text ends. A line ending follows, unless the input ends here.
    pub end: usize,
    pub next: usize,
    pub flaw: Option<Flaw>,
}

impl Split {
    fn at(input: &[u8], end: usize, flaw: Option<Flaw>) -> Self {
        Self { end, next: end + 1 + usize::from(input[end..].starts_with(b"\r\n")), flaw }
    }

    fn at_line_end(input: &[u8], pos: usize, flaw: Option<Flaw>) -> Self {
        Self::at(input, find(input, pos, [b'\n', b'\r', b'\n', b'\n']), flaw)
    }
}

/// The first of `stops` from `pos` on, or the end.
#[inline(always)]
fn find(input: &[u8], mut pos: usize, stops: [u8; 4]) -> usize {
    while let Some(window) = input[pos..].first_chunk() {
        let [a, b, c, d] = stops.map(|stop| u8x16::from_array(*window).simd_eq(u8x16::splat(stop)));
        match (a | b | c | d).to_bitmask() {
            0 => pos += 16,
            found => return pos + found.trailing_zeros() as usize,
        }
    }
    (pos..input.len()).find(|at| stops.contains(&input[*at])).unwrap_or(input.len())
}

impl Dialect {
    pub fn new(options: &CsvOptions) -> Self {
        let mut delimiter = [0; 4];
        let delimiter_len = options.delimiter.0.encode_utf8(&mut delimiter).len();
        let quote = (!options.disable_quotes).then_some(options.quote.0);
        Self {
            delimiter,
            delimiter_len,
            quote,
            escape: options.escape.map(|escape| escape.0).filter(|escape| Some(*escape) != quote),
            allow_comments: options.allow_comments,
            trim_spaces: options.trim_spaces,
        }
    }

    pub fn delimiter(&self) -> &[u8] {
        &self.delimiter[..self.delimiter_len]
    }

    #[inline]
    fn is_delimiter(&self, input: &[u8], pos: usize) -> bool {
        input.get(pos) == Some(&self.delimiter[0])
            && (self.delimiter_len == 1 || input[pos..].starts_with(self.delimiter()))
    }

    fn skip_spaces(&self, input: &[u8], pos: usize) -> usize {
        let is_space = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != self.delimiter[0];
        pos + input[pos..].iter().take_while(is_space).count()
    }

    /// Splits the record at `pos`. A comment has no fields.
    pub fn split(&self, input: &[u8], mut pos: usize, fields: &mut Fields) -> Split {
        fields.spans.clear();
        fields.unescaped.clear();
        if self.allow_comments {
            pos = self.skip_spaces(input, pos);
            if input.get(pos) == Some(&b'#') {
                return Split::at_line_end(input, pos, None);
            }
        }
        loop {
            if self.trim_spaces {
                pos = self.skip_spaces(input, pos);
            }
            pos = match self.quote.filter(|quote| input.get(pos) == Some(quote)) {
                None => self.plain_field(input, pos, fields),
                Some(quote) => match self.quoted_field(input, pos + 1, quote, fields) {
                    Some(end) => self.skip_spaces(input, end),
                    None => return Split::at(input, input.len(), Some(Flaw::OpenQuote)),
                },
            };
            match input.get(pos) {
                _ if self.is_delimiter(input, pos) => pos += self.delimiter_len,
                None | Some(b'\n' | b'\r') => return Split::at(input, pos, None),
                _ => return Split::at_line_end(input, pos, Some(Flaw::TextAfterQuote)),
            }
        }
    }

    #[inline(always)]
    fn plain_field(&self, input: &[u8], start: usize, fields: &mut Fields) -> usize {
        let stops = [self.delimiter[0], b'\n', b'\r', self.escape.unwrap_or(b'\n')];
        let mut field = Field::new(start, fields);
        let mut pos = start;
        loop {
            pos = find(input, pos, stops);
            match &input[pos..] {
                [] | [b'\n' | b'\r', ..] => break,
                _ if self.is_delimiter(input, pos) => break,
                [byte, escaped, ..] if Some(*byte) == self.escape => {
                    pos = field.replace(input, pos, unescape(*escaped));
                }
                _ => pos += 1,
            }
        }
        let rest = &input[field.copied..pos];
        let trimmed = if self.trim_spaces { rest.trim_ascii_end() } else { rest };
        let end = field.copied + trimmed.len();
        field.end(input, end);
        pos
    }

    /// Gives the position after the closing quote, if there is one.
    fn quoted_field(
        &self,
        input: &[u8],
        start: usize,
        quote: u8,
        fields: &mut Fields,
    ) -> Option<usize> {
        let stops = [quote, quote, quote, self.escape.unwrap_or(quote)];
        let mut field = Field::new(start, fields);
        let mut pos = start;
        loop {
            pos = find(input, pos, stops);
            pos = match (*input.get(pos)? == quote, input.get(pos + 1)) {
                (true, next) if next == Some(&quote) => field.replace(input, pos, quote),
                (true, _) => break,
                (false, escaped) => field.replace(input, pos, unescape(*escaped?)),
            };
        }
        field.end(input, pos);
        Some(pos + 1)
    }

    /// See [`RecordFormat::record_end`](crate::RecordFormat::record_end). It goes on past leading
    /// blank lines and comments, so that a header is always in a file's first block.
    pub fn record_end(&self, input: &[u8], from: usize) -> Option<usize> {
        let from = from.max(input.len() - input.trim_ascii_start().len());
        let mut split = Split::at_line_end(input, from.min(input.len()), None);
        let marks = [self.quote, self.escape, self.allow_comments.then_some(b'#')];
        if marks
            .into_iter()
            .flatten()
            .any(|mark| memchr::memchr(mark, &input[..split.end]).is_some())
        {
            let mut fields = Fields::default();
            let (mut start, mut has_record) = (0, false);
            while start <= from || !has_record {
                split = self.split(input, (start <= input.len()).then_some(start)?, &mut fields);
                has_record = has_record || (fields.len() > 0 && start < split.end);
                start = split.next;
            }
        }
        // A carriage return at the very end may be half of a line ending.
        (split.next <= input.len() && &input[split.end..] != b"\r").then_some(split.next)
    }
}

fn unescape(escaped: u8) -> u8 {
    match escaped {
        b'0' => 0,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        other => other,
    }
}

/// A field being read, which is copied only if it turns out to have escapes.
struct Field<'a> {
    fields: &'a mut Fields,
    start: usize,
    /// The input up to here is in `fields.unescaped`, from `copy_start` on.
    copied: usize,
    copy_start: usize,
}

impl<'a> Field<'a> {
    #[inline]
    fn new(start: usize, fields: &'a mut Fields) -> Self {
        Self { start, copied: start, copy_start: fields.unescaped.len(), fields }
    }

    /// Puts `byte` for the two bytes at `pos`, and gives the position after them.
    fn replace(&mut self, input: &[u8], pos: usize, byte: u8) -> usize {
        self.fields.unescaped.extend_from_slice(&input[self.copied..pos]);
        self.fields.unescaped.push(byte);
        self.copied = pos + 2;
        self.copied
    }

    #[inline]
    fn end(self, input: &[u8], end: usize) {
        let Fields { spans, unescaped } = self.fields;
        if self.copied == self.start {
            return spans.push((self.start..end, false));
        }
        unescaped.extend_from_slice(&input[self.copied..end]);
        spans.push((self.copy_start..unescaped.len(), true));
    }
}
