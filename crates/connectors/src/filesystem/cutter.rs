//! Cuts a text file into chunks of whole records, for all workers to decode.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use weir_core::{Diagnostic, Result};
use weir_formats::{MAX_RECORD_BYTES, RecordFormat};

use super::listing::InputFile;
use super::sequential::{Sequential, read_more};
use super::stream::{LineCounter, check_start};
use super::{Input, failed};
use crate::common::{put_numbers, take_numbers};

/// Small enough to stay in a core's cache between being read and being decoded.
const CHUNK_BYTES: usize = 256 << 10;
const SMALLEST_READ_AHEAD: u64 = 1 << 20;
const SAMPLE_BYTES: usize = 8 << 10;
const PROBE_BYTES: usize = 1 << 10;

/// Some records of a file. Unless they come with it, the decoding worker reads them itself.
pub struct Chunk<'a> {
    pub records: Option<&'a [u8]>,
    pub offset: u64,
    pub len: usize,
    pub starts_file: bool,
    pub file_size: u64,
    pub modified_millis: u64,
}

impl<'a> Chunk<'a> {
    pub fn unpack(bytes: &'a [u8]) -> Result<Self> {
        let (records, [offset, len, starts_file, file_size, modified_millis]) =
            take_numbers(bytes)?;
        let records = (!records.is_empty()).then_some(records);
        Ok(Self {
            records,
            offset,
            len: len as usize,
            starts_file: starts_file != 0,
            file_size,
            modified_millis,
        })
    }
}

pub struct Cutter {
    input: Arc<Input>,
    file: InputFile,
    /// In the text, which for a compressed file is longer than the file.
    pub offset: u64,
    first_record: u64,
    bytes_per_row: usize,
    text: Text,
}

enum Text {
    /// Lines in a plain file: only the bytes around each cut are read here.
    Seekable(File),
    Sequential(Sequential),
}

impl Cutter {
    pub fn open(
        input: Arc<Input>,
        format: Arc<dyn RecordFormat>,
        file: InputFile,
        offset: u64,
    ) -> Result<Self> {
        let path = file.path();
        let mut sample = vec![];
        let mut stream = input.stream(path)?;
        read_more(&mut stream, &mut sample, SAMPLE_BYTES).map_err(failed("read", path))?;
        let first_record = check_start(path, &sample)? as u64;
        let offset = offset.max(first_record);
        let bytes_per_row = sample.len() / memchr::memchr_iter(b'\n', &sample).count().max(1);

        let sequential = |stream| {
            let text = Sequential::new(format.clone(), stream);
            let text =
                if file.size >= SMALLEST_READ_AHEAD { text.ahead(CHUNK_BYTES) } else { Ok(text) };
            text.map(Text::Sequential).map_err(failed("read", path))
        };
        let (text, reached) = if let Some(stream) = direct_stream(&input, &file, offset) {
            (sequential(stream)?, file.size)
        } else if format.is_line_delimited() && input.is_plain(path) {
            (Text::Seekable(File::open(path).map_err(failed("read", path))?), file.size)
        } else {
            let mut stream = Box::new(io::Cursor::new(sample).chain(stream));
            let skipped = io::copy(&mut stream.by_ref().take(offset), &mut io::sink());
            (sequential(stream)?, skipped.map_err(failed("read", path))?)
        };
        if reached < offset {
            return Err(shrunk(&file.name));
        }
        Ok(Self { input, file, offset, first_record, bytes_per_row: bytes_per_row.max(1), text })
    }

    /// The next chunk and about how many rows it has: up to `rows`, as one of equal parts.
    pub fn next(&mut self, rows: usize) -> Result<Option<(Vec<u8>, usize)>> {
        let wanted = (rows.max(1) - 1).saturating_mul(self.bytes_per_row) + 1;
        let size = wanted.div_ceil(wanted.div_ceil(CHUNK_BYTES));
        let cut = match &mut self.text {
            Text::Seekable(file) => line_end(file, self.offset + size as u64 - 1, self.file.size)
                .map(|end| end.map(|end| (vec![], (end - self.offset) as usize))),
            Text::Sequential(text) => text.next(size).map(|records| {
                records.map(|records| {
                    let len = records.len();
                    (records, len)
                })
            }),
        };
        let cut = cut.map_err(failed("read", self.file.path()))?;
        let (mut bytes, len) = cut.ok_or_else(|| self.too_long(self.offset + size as u64 - 1))?;
        if len == 0 {
            return Ok(None);
        }
        let starts_file = (self.offset == self.first_record).into();
        put_numbers(
            &mut bytes,
            [self.offset, len as u64, starts_file, self.file.size, self.file.modified_millis],
        );
        self.offset += len as u64;
        Ok(Some((bytes, (len / self.bytes_per_row).max(1))))
    }

    /// `offset` lies in the record.
    fn too_long(&self, offset: u64) -> Diagnostic {
        let line = LineCounter::new(&self.input, self.file.path())
            .map_or(1, |mut lines| lines.line_at(offset));
        Diagnostic::new(format!(
            "{}, line {line}: a record is longer than the limit of {} MiB",
            self.file.name,
            MAX_RECORD_BYTES >> 20
        ))
        .hint("Check that each record ends in a newline, and that no quote is left open.")
    }
}

#[cfg(target_os = "linux")]
fn direct_stream(input: &Input, file: &InputFile, offset: u64) -> Option<Box<dyn Read + Send>> {
    let path = Some(file.path()).filter(|path| input.is_plain(path))?;
    Some(Box::new(super::direct::DirectReader::open_if_uncached(path, offset..file.size)?))
}

#[cfg(not(target_os = "linux"))]
fn direct_stream(_: &Input, _: &InputFile, _: u64) -> Option<Box<dyn Read + Send>> {
    None
}

pub fn shrunk(name: &str) -> Diagnostic {
    Diagnostic::new(format!("`{name}` has become shorter since reading it began"))
        .hint("Put the file back as it was, or start over with --fresh.")
}

/// The end of the line that holds byte `from`, unless the line is too long.
fn line_end(file: &File, from: u64, size: u64) -> io::Result<Option<u64>> {
    let mut probe = vec![0; PROBE_BYTES];
    let mut offset = from;
    while offset < size {
        if offset - from > MAX_RECORD_BYTES as u64 {
            return Ok(None);
        }
        probe.truncate((size - offset) as usize);
        file.read_exact_at(&mut probe, offset)?;
        if let Some(at) = memchr::memchr(b'\n', &probe) {
            return Ok(Some(offset + at as u64 + 1));
        }
        offset += probe.len() as u64;
        probe.resize((probe.len() * 2).min(CHUNK_BYTES), 0);
    }
    Ok(Some(size))
}
