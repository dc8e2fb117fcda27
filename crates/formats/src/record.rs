//! What every format of self-contained records offers.

use std::ops::Range;
use std::sync::Arc;

use weir_core::connector::{ChangelogMode, MetadataColumn, ReadRequest, RejectedRecord};
use weir_core::{Changes, ColumnBuilder, Diagnostic, Field, Result};

/// The longest line or CSV record that is read from a file.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

pub trait RecordFormat: Send + Sync {
    fn changelog(&self) -> ChangelogMode {
        ChangelogMode::InsertOnly
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![]
    }

    fn fault_policy(&self) -> FaultPolicy {
        FaultPolicy { skips: false, prefix: None }
    }

    /// Whether every newline in a file ends a record, so that the file can be cut anywhere.
    fn is_line_delimited(&self) -> bool {
        true
    }

    /// The end of the record that holds byte `from`, if `bytes` goes on that far. `bytes` starts
    /// with a record.
    fn record_end(&self, bytes: &[u8], from: usize) -> Option<usize> {
        memchr::memchr(b'\n', bytes.get(from..)?).map(|at| from + at + 1)
    }

    /// Refuses columns that the format cannot hold.
    fn check(&self, columns: &[Field]) -> Result<()>;

    /// Records hold `columns`; batches hold what `request` asks for.
    fn decoder(&self, columns: &[Field], request: &ReadRequest) -> Result<Box<dyn Decoder>>;

    fn encoder(&self, columns: &[Field]) -> Result<Box<dyn Encoder>>;
}

/// Gathers rows from records. A record may give any number of rows, and a faulty one may still
/// give rows with NULLs in them.
pub trait Decoder {
    /// Decodes one message.
    fn push(&mut self, record: &[u8]) -> Result<()>;

    /// Decodes a message that has no value at all.
    fn push_absent(&mut self) {}

    /// Decodes whole records from a file. It may stop at the first fault, unless the format
    /// ignores errors.
    fn push_block(&mut self, block: Block<'_>, faults: &mut Vec<Fault>) {
        push_lines(self, block.bytes, faults);
    }

    /// The number of rows so far.
    fn rows(&self) -> usize;

    fn finish(&mut self) -> Result<Changes>;
}

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub bytes: &'a [u8],
    pub starts_file: bool,
}

pub struct Fault {
    /// Where the record lies in its block.
    pub record: Range<usize>,
    pub error: Diagnostic,
}

/// Whether a faulty record is set aside, or fails the job.
#[derive(Clone)]
pub struct FaultPolicy {
    pub(crate) skips: bool,
    /// What the format's option keys start with, if it has `ignore-parse-errors`.
    pub(crate) prefix: Option<Arc<str>>,
}

impl FaultPolicy {
    /// `origin` says where the record is, such as `orders.csv, line 7`.
    pub fn apply(
        &self,
        origin: String,
        error: Diagnostic,
        payload: &[u8],
    ) -> Result<RejectedRecord> {
        if self.skips {
            return Ok(RejectedRecord { origin, error, payload: payload.to_vec() });
        }
        let error = error.context(origin);
        let Some(prefix) = &self.prefix else { return Err(error) };
        let way_on = format!(
            "To carry on and keep such records aside, set '{prefix}ignore-parse-errors' = 'true'."
        );
        Err(if error.has_hint() { error.detail(way_on) } else { error.hint(way_on) })
    }
}

pub trait Encoder {
    /// Appends one record for each row.
    fn encode(&mut self, changes: &Changes, out: &mut Records) -> Result<()>;
}

/// Encoded records, end to end.
#[derive(Default)]
pub struct Records {
    pub bytes: Vec<u8>,
    /// `None` stands for a message without a value.
    spans: Vec<Option<Range<usize>>>,
    start: usize,
    lines: bool,
}

impl Records {
    /// Records that each end in a newline.
    pub fn lines() -> Self {
        Self { lines: true, ..Self::default() }
    }

    /// Makes a record of the bytes appended since the last one.
    #[inline]
    pub fn end_record(&mut self) {
        self.spans.push(Some(self.start..self.bytes.len()));
        if self.lines {
            self.bytes.push(b'\n');
        }
        self.start = self.bytes.len();
    }

    pub fn push_absent(&mut self) {
        self.spans.push(None);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.spans[index].clone().map(|span| &self.bytes[span])
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
        self.start = 0;
    }
}

/// The line that starts at `start`, without its ending, and where the next one starts.
pub(crate) fn line_at(bytes: &[u8], start: usize) -> (Range<usize>, usize) {
    let end = memchr::memchr(b'\n', &bytes[start..]).map_or(bytes.len(), |at| start + at);
    (start..end - usize::from(bytes[start..end].ends_with(b"\r")), end + 1)
}

pub(crate) fn push_lines<D: Decoder + ?Sized>(
    decoder: &mut D,
    bytes: &[u8],
    faults: &mut Vec<Fault>,
) {
    let mut start = 0;
    while start < bytes.len() {
        let (record, next) = line_at(bytes, start);
        if let Err(error) = decoder.push(&bytes[record.clone()]) {
            faults.push(Fault { record, error });
        }
        start = next;
    }
}

pub(crate) fn is_utf8(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok()
}

pub(crate) fn require_utf8(record: &[u8]) -> Result<()> {
    if is_utf8(record) {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the text is not in the UTF-8 encoding: `{}`", excerpt(record)))
        .hint("For a file, name its encoding, as in 'source.charset' = 'windows-1252'."))
}

/// The start of a value, fit for a message.
pub fn excerpt(bytes: &[u8]) -> String {
    const LONGEST: usize = 100;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST)]);
    let mut shown = String::new();
    for c in text.chars() {
        if c.is_control() { shown.extend(c.escape_debug()) } else { shown.push(c) }
    }
    shown + if bytes.len() > LONGEST { "..." } else { "" }
}

pub(crate) fn builders(columns: &[Field]) -> Vec<ColumnBuilder> {
    columns.iter().map(|column| ColumnBuilder::new(&column.ty)).collect()
}

pub(crate) fn finish_inserts(columns: &mut [ColumnBuilder], rows: &mut usize) -> Result<Changes> {
    let arrays = columns.iter_mut().map(ColumnBuilder::finish).collect::<Result<_>>()?;
    Ok(Changes::inserts(arrays, std::mem::take(rows)))
}

pub(crate) fn unsupported_column(format: &str, column: &Field) -> Diagnostic {
    let Field { name, ty } = column;
    Diagnostic::unsupported(format!("column `{name}` of type {} in format `{format}`", ty.kind))
}
