use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::{ChangelogMode, MetadataColumn};
use crate::{Changes, Diagnostic, Field, Result};

pub trait Source: Send + Sync {
    /// What is read, without secrets, such as `kafka topics payments`. A run does not resume from
    /// the checkpoint of a job that read something else.
    fn identity(&self) -> String;

    fn changelog(&self) -> ChangelogMode;

    fn is_bounded(&self) -> bool;

    fn metadata(&self) -> Vec<MetadataColumn>;

    /// The table's own `scan.watermark.idle-timeout`.
    fn idle_timeout(&self) -> Option<Duration> {
        None
    }

    /// Opens one worker's reader, on that worker's thread.
    fn open(&self, context: ReaderContext) -> Result<Box<dyn SourceReader>>;

    /// Makes a decoder for [`SourceEvent::Chunk`]s, if the readers emit any.
    fn chunk_decoder(&self, _request: &ReadRequest) -> Result<Option<Box<dyn ChunkDecoder>>> {
        Ok(None)
    }
}

/// What a query reads: batches hold `columns`, then `metadata`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadRequest {
    /// Some of the table's columns, by name. A `ROW` among them may have only some of its fields.
    pub columns: Vec<Field>,
    /// Keys from [`Source::metadata`], in the types given there.
    pub metadata: Vec<String>,
}

/// How far each split has been read, by the split's name. Part of the stored format.
pub type Positions = BTreeMap<String, String>;

pub struct ReaderContext {
    pub worker: usize,
    pub workers: usize,
    pub request: ReadRequest,
    /// When resuming, the positions of all the earlier run's readers together. Each reader takes
    /// the splits that are now its own.
    pub restored: Option<Positions>,
    /// Makes the worker poll again. Cheap, and callable from any thread.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

/// Reads the splits (files, partitions) that belong to one worker.
pub trait SourceReader {
    /// Appends what is ready, about `quota` rows at most, without waiting for more.
    ///
    /// The first poll announces every split that exists at the start, since only announced splits
    /// hold the watermark back.
    fn poll(&mut self, quota: usize, events: &mut Vec<SourceEvent>) -> Result<NextPoll>;

    /// The positions just after the events so far. No two readers report the same split.
    fn positions(&self) -> Positions;

    /// A checkpoint with this reader's `positions` has been published.
    fn checkpointed(&mut self, _positions: &Positions) -> Result<()> {
        Ok(())
    }

    fn progress(&self) -> ReadProgress;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextPoll {
    Now,
    After(Duration),
    WhenWoken,
    /// Every split has ended, or this reader will never have any.
    Finished,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ReadProgress {
    /// For bounded input: units read and units in all. Any unit serves, such as bytes.
    pub done_of_total: Option<(u64, u64)>,
    /// Records that exist and are not yet read.
    pub lag: Option<u64>,
}

/// A split's name, as in [`Positions`] and in messages: `payments-3`, or a file's path.
pub type SplitName = Arc<str>;

pub enum SourceEvent {
    /// The split holds the watermark from now on.
    SplitAdded(SplitName),
    /// Decoded rows, as consecutive runs: so many rows from this split, then so many from that.
    Rows {
        decoded: Decoded,
        runs: Vec<(SplitName, usize)>,
    },
    /// Whole records, for any worker's [`ChunkDecoder`]. `bytes` is private to the connector,
    /// and may just say where the records are.
    Chunk {
        split: SplitName,
        bytes: Vec<u8>,
    },
    /// The split has nothing more to give for now. Only such a split can become idle.
    CaughtUp(SplitName),
    SplitFinished(SplitName),
}

pub trait ChunkDecoder {
    fn decode(&mut self, split: &str, bytes: Vec<u8>) -> Result<Decoded>;
}

pub struct Decoded {
    pub changes: Changes,
    /// Records that were skipped or partly nulled under `ignore-parse-errors`.
    pub rejected: Vec<RejectedRecord>,
}

pub struct RejectedRecord {
    /// Such as `orders.csv, line 7` or `payments-3, offset 1042`.
    pub origin: String,
    pub error: Diagnostic,
    pub payload: Vec<u8>,
}
