//! What several connectors share.

use std::num::NonZeroUsize;
use std::time::Duration;

use weir_core::connector::*;
use weir_core::options::{Declaration, OptionReader, OptionSet};
use weir_core::{Diagnostic, Result, TypeKind, option_enum, options};

pub type Reference = Vec<(&'static str, &'static str, Vec<Declaration>)>;

option_enum! {
    pub enum WatermarkEmission { "on-periodic" => Periodic, "on-event" => OnEvent }
}

options! {
    pub struct CommonOptions {
        /// A split that has had nothing to give for this long stops holding the watermark back.
        "scan.watermark.idle-timeout" => idle_timeout: Option<Duration>,
        /// Not needed: the watermark follows every batch of rows.
        "scan.watermark.emit.strategy" => _emission: Option<WatermarkEmission>,
        /// Not needed: all workers share the reading.
        "scan.parallelism" => _scan_parallelism: Option<NonZeroUsize>,
        /// Not needed: all workers encode, and one thread writes.
        "sink.parallelism" => _sink_parallelism: Option<NonZeroUsize>,
    }
}

pub fn refuse_alignment(reader: &OptionReader<'_>) -> Result<()> {
    match reader.unknown_keys().find(|key| key.starts_with("scan.watermark.alignment.")) {
        Some(key) => Err(reader.invalid(key, "is not supported: no split waits for another").hint(
            "Remove the alignment options. They limit the size of state, and change no result.",
        )),
        None => Ok(()),
    }
}

pub fn reference() -> Reference {
    vec![("common", "", CommonOptions::declarations())]
}

pub fn metadata_column(key: &str, kind: TypeKind) -> MetadataColumn {
    MetadataColumn { key: key.into(), ty: kind.not_null() }
}

pub fn now_millis() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// A regular expression that must match the whole of a text.
pub fn whole_match(pattern: &str) -> Result<regex::Regex, String> {
    regex::Regex::new(&format!("^(?:{pattern})$"))
        .map_err(|error| format!("is not a regular expression: {error}"))
}

/// A number that a reader put in its positions.
pub fn parse_position<T: std::str::FromStr>(split: &str, position: &str) -> Result<T> {
    position.parse().map_err(|_| {
        Diagnostic::new(format!("the checkpoint holds no usable position for `{split}`"))
            .hint("Start over with --fresh.")
    })
}

/// Appends numbers, for [`take_numbers`].
pub fn put_numbers<const N: usize>(bytes: &mut Vec<u8>, numbers: [u64; N]) {
    bytes.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
}

/// Splits the numbers off the end of a chunk or parcel.
pub fn take_numbers<const N: usize>(bytes: &[u8]) -> Result<(&[u8], [u64; N])> {
    let (rest, tail) = bytes.split_at(bytes.len().checked_sub(N * 8).ok_or_else(damaged)?);
    Ok((rest, std::array::from_fn(|index| u64::from_le_bytes(tail.as_chunks().0[index]))))
}

pub fn damaged() -> Diagnostic {
    Diagnostic::internal("a connector cannot read what it packed earlier")
}

/// The reader of a worker that has nothing of its own to read.
pub struct NoSplits;

impl SourceReader for NoSplits {
    fn poll(&mut self, _: usize, _: &mut Vec<SourceEvent>) -> Result<NextPoll> {
        Ok(NextPoll::Finished)
    }

    fn positions(&self) -> Positions {
        Positions::new()
    }

    fn progress(&self) -> ReadProgress {
        ReadProgress::default()
    }
}
