//! A checkpoint's table of contents: a line with the format version and a CRC-32, then JSON.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use weir_core::Result;
use weir_core::connector::Positions;

use super::{FORMAT_VERSION, check_version, damaged};

const HEADING: &str = "weir-checkpoint";

/// How far a script has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// The fingerprints of the jobs that ran to their end, by their number in the script.
    pub finished_jobs: BTreeMap<usize, String>,
    pub job: Option<JobCheckpoint>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct JobCheckpoint {
    /// The job's number in its script.
    pub job: usize,
    pub checkpoint: u64,
    /// Milliseconds since 1970.
    pub taken_at: i64,
    /// Oldest first.
    pub files: Vec<FileEntry>,
    pub sources: BTreeMap<String, SourceCheckpoint>,
    pub operators: BTreeMap<String, OperatorCheckpoint>,
    pub sinks: BTreeMap<String, SinkCheckpoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub name: String,
    pub state_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceCheckpoint {
    pub positions: Positions,
    pub watermark: Option<i64>,
    pub split_watermarks: BTreeMap<String, i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OperatorCheckpoint {
    /// What it computes, for telling users which state is kept or lost.
    pub description: String,
    pub watermark: i64,
    /// How many keys and timers it holds.
    pub entries: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SinkCheckpoint {
    pub sink_id: String,
    pub run_id: String,
    /// What the writer had staged.
    pub prepared: Vec<u8>,
    /// The numbers of the parcels that may not have been delivered.
    pub pending: std::ops::Range<u64>,
    /// The data files that hold those, each with the number after its last parcel.
    pub files: Vec<(String, u64)>,
}

impl Manifest {
    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.job.iter().flat_map(|job| {
            let parcels = job.sinks.values().flat_map(|sink| &sink.files).map(|(name, _)| name);
            job.files.iter().map(|file| &file.name).chain(parcels).map(String::as_str)
        })
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let json = serde_json::to_string(self).expect("plain data") + "\n";
        format!("{HEADING} {FORMAT_VERSION} {:08x}\n{json}", crc32fast::hash(json.as_bytes()))
            .into()
    }

    pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        let parts = str::from_utf8(bytes).ok().and_then(|text| {
            let (heading, json) = text.strip_prefix(HEADING)?.split_once('\n')?;
            let (version, checksum) = heading.trim().split_once(' ')?;
            Some((version.parse().ok()?, u32::from_str_radix(checksum, 16).ok()?, json))
        });
        let (version, checksum, json) = parts.ok_or_else(|| damaged(path, "it is no manifest"))?;
        check_version(path, version)?;
        if crc32fast::hash(json.as_bytes()) != checksum {
            return Err(damaged(path, "wrong checksum"));
        }
        serde_json::from_str(json).map_err(|error| damaged(path, error))
    }
}
