//! Cutting text that can only be read from start to end into pieces of whole records.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};

use weir_formats::{MAX_RECORD_BYTES, RecordFormat};

const PROBE_BYTES: usize = 1 << 10;
const PIECES_AHEAD: usize = 32;

/// Empty at the end of the text, and `None` where a record is too long.
type Piece = io::Result<Option<Vec<u8>>>;

pub enum Sequential {
    /// `ahead` holds what was read past the last cut.
    Here {
        format: Arc<dyn RecordFormat>,
        stream: Box<dyn Read + Send>,
        ahead: Vec<u8>,
    },
    Elsewhere(Receiver<Piece>),
}

impl Sequential {
    pub fn new(format: Arc<dyn RecordFormat>, stream: Box<dyn Read + Send>) -> Self {
        Self::Here { format, stream, ahead: vec![] }
    }

    /// Moves reading and cutting, into pieces of `size`, to a thread of their own. On a worker
    /// they would make all the others wait for it.
    pub fn ahead(mut self, size: usize) -> io::Result<Self> {
        let (send, pieces) = mpsc::sync_channel(PIECES_AHEAD);
        std::thread::Builder::new()
            .name("weir-read-ahead".into())
            .spawn(move || while send.send(self.next(size)).is_ok() {})?;
        Ok(Self::Elsewhere(pieces))
    }

    pub fn next(&mut self, size: usize) -> Piece {
        match self {
            Self::Here { format, stream, ahead } => {
                take_records(format.as_ref(), stream, ahead, size)
            }
            Self::Elsewhere(pieces) => pieces.recv().map_err(io::Error::other)?,
        }
    }
}

/// Gives whether there was any more to read.
pub fn read_more(stream: &mut dyn Read, bytes: &mut Vec<u8>, len: usize) -> io::Result<bool> {
    bytes.reserve(len + 64);
    Ok(stream.take(len as u64).read_to_end(bytes)? > 0)
}

/// At least `size` bytes of whole records, or all that is left, unless a record is too long.
fn take_records(
    format: &dyn RecordFormat,
    stream: &mut dyn Read,
    ahead: &mut Vec<u8>,
    size: usize,
) -> io::Result<Option<Vec<u8>>> {
    let mut more = (size + PROBE_BYTES).saturating_sub(ahead.len());
    let end = loop {
        let has_ended = more > 0 && !read_more(stream, ahead, more)?;
        match format.record_end(ahead, size - 1) {
            Some(end) => break end,
            None if has_ended => break ahead.len(),
            None if ahead.len() > size + MAX_RECORD_BYTES => return Ok(None),
            // Doubling keeps the rescanning of a long record linear.
            None => {
                more = ahead.len().max(PROBE_BYTES).min(size + MAX_RECORD_BYTES + 1 - ahead.len())
            }
        }
    };
    if end < ahead.len() / 2 {
        return Ok(Some(ahead.drain(..end).collect()));
    }
    let rest = ahead.split_off(end);
    Ok(Some(std::mem::replace(ahead, rest)))
}
