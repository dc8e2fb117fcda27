//! A file's text as a stream: decompressed, and turned into UTF-8.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use weir_core::{Diagnostic, Result};

use super::{Input, failed};

#[derive(Clone, Copy)]
enum Compression {
    Gzip,
    Deflate,
    Zstd,
    Unsupported,
}

/// As in Flink, the name decides.
fn compression(path: &Path) -> Option<Compression> {
    Some(match path.extension()?.to_ascii_lowercase().to_str()? {
        "gz" | "gzip" => Compression::Gzip,
        "deflate" => Compression::Deflate,
        "zst" => Compression::Zstd,
        "bz2" | "xz" | "zip" => Compression::Unsupported,
        _ => return None,
    })
}

impl Input {
    /// Whether the file's bytes are its text, so that any part of it can be read directly.
    pub(super) fn is_plain(&self, path: &Path) -> bool {
        compression(path).is_none() && self.options.charset.is_none()
    }

    pub(super) fn stream(&self, path: &Path) -> Result<Box<dyn Read + Send>> {
        let file = File::open(path).map_err(failed("read", path))?;
        let bytes: Box<dyn Read + Send> = match compression(path) {
            None => Box::new(file),
            Some(Compression::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Some(Compression::Deflate) => Box::new(flate2::read::ZlibDecoder::new(file)),
            Some(Compression::Zstd) => {
                Box::new(zstd::Decoder::new(file).map_err(failed("read", path))?)
            }
            Some(Compression::Unsupported) => {
                return Err(Diagnostic::unsupported(format!(
                    "the compression of `{}`",
                    path.display()
                ))
                .hint("Unpack the file, or compress it as .gz or .zst."));
            }
        };
        Ok(match self.options.charset {
            Some(charset) => {
                Box::new(DecodeReaderBytesBuilder::new().encoding(Some(charset.0)).build(bytes))
            }
            None => bytes,
        })
    }
}

/// The length of the byte-order mark that `head` starts with. Refuses what is plainly not text in
/// UTF-8, of which even ignoring errors would make nothing.
pub fn check_start(path: &Path, head: &[u8]) -> Result<usize> {
    let utf16 = |name| format!("Set 'source.charset' = '{name}', or save the file as UTF-8.");
    let (what, hint) = match head {
        [0xef, 0xbb, 0xbf, ..] => return Ok(3),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            ("in the UTF-32 encoding", "Save it as UTF-8.".into())
        }
        [0xff, 0xfe, ..] | [b' '..=b'~', 0, 1..=255, 0, ..] => {
            ("in the UTF-16 encoding", utf16("UTF-16LE"))
        }
        [0xfe, 0xff, ..] | [0, b' '..=b'~', 0, 1..=255, ..] => {
            ("in the UTF-16 encoding", utf16("UTF-16BE"))
        }
        [0x1f, 0x8b, ..] => ("compressed with gzip", "Give it a name that ends in .gz.".into()),
        [b'P', b'K', 3, 4, ..] => {
            ("a zip archive or a spreadsheet", "Unpack it, or export it as CSV.".into())
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => {
            ("a Parquet file", "Set 'format' = 'parquet'.".into())
        }
        _ => return Ok(0),
    };
    Err(Diagnostic::new(format!("`{}` is {what}", path.display())).hint(hint))
}

/// Turns offsets into line numbers, for messages. Offsets that grow cost one pass in all.
pub struct LineCounter {
    text: BufReader<Box<dyn Read + Send>>,
    offset: u64,
    line: u64,
}

impl LineCounter {
    pub fn new(input: &Input, path: &Path) -> Result<Self> {
        Ok(Self {
            text: BufReader::with_capacity(1 << 16, input.stream(path)?),
            offset: 0,
            line: 1,
        })
    }

    pub fn has_passed(&self, offset: u64) -> bool {
        self.offset > offset
    }

    pub fn line_at(&mut self, offset: u64) -> u64 {
        while self.offset < offset
            && let Ok(bytes @ [_, ..]) = self.text.fill_buf()
        {
            let len = bytes.len().min((offset - self.offset) as usize);
            self.line += memchr::memchr_iter(b'\n', &bytes[..len]).count() as u64;
            self.offset += len as u64;
            self.text.consume(len);
        }
        self.line
    }
}
