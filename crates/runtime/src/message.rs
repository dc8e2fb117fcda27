//! What travels along the dataflow's edges.

use std::sync::Arc;

use arrow::array::{RecordBatch, RecordBatchOptions};
use arrow::datatypes::{Field, Schema};
use arrow::error::ArrowError;
use arrow::ipc::reader::StreamReader;
use arrow::ipc::writer::StreamWriter;
use bytes::Bytes;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use weir_core::connector::SplitName;
use weir_core::{Changes, RowKind};

#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    /// The worker that the next exchange delivers it to.
    pub to: usize,
    pub tag: Tag,
    pub body: Body,
}

/// Where a message entered its step. Sorting by tag restores the order in which each reader or
/// stateful operator gave its rows, whichever workers they then passed through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tag {
    pub node: usize,
    pub worker: usize,
    pub serial: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Body {
    Rows(Rows),
    /// A reader's rows, as runs from one split each.
    ReadRows(Rows, Vec<(SplitName, usize)>),
    Chunk(SplitName, Vec<u8>),
    Splits(Vec<SplitNews>),
    Mark(Mark),
    Parcel(Bytes),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum SplitNews {
    Added(SplitName),
    Advanced(SplitName, i64),
    Idle(SplitName),
    Finished(SplitName),
    ReaderFinished,
}

/// How far one worker's copy of a node has come. It is sent when it changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub watermark: i64,
    /// The watermark is not to be waited for.
    pub idle: bool,
    /// Something upstream has work left over, so rows of earlier processing times may yet come.
    pub behind: bool,
}

impl Message {
    pub fn new(tag: Tag, body: Body) -> Self {
        Self { to: 0, tag, body }
    }

    pub fn rows(tag: Tag, changes: Changes) -> Self {
        Self::new(tag, Body::Rows(Rows(changes)))
    }

    pub fn copies_for_all(self, workers: usize) -> impl Iterator<Item = Self> {
        (0..workers).map(move |to| Self { to, ..self.clone() })
    }
}

/// Threads pass these as they are. Timely also needs them to have a form in bytes: Arrow IPC.
#[derive(Clone)]
pub struct Rows(pub Changes);

impl Rows {
    fn to_ipc(&self) -> Result<Vec<u8>, ArrowError> {
        let fields =
            self.0.columns().iter().map(|column| Field::new("", column.data_type().clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let options = RecordBatchOptions::new().with_row_count(Some(self.0.len()));
        let mut writer = StreamWriter::try_new(vec![], &schema)?;
        writer.write(&RecordBatch::try_new_with_options(
            schema,
            self.0.columns().to_vec(),
            &options,
        )?)?;
        writer.into_inner()
    }

    fn from_ipc(ipc: &[u8], kinds: Option<Vec<RowKind>>) -> Result<Self, ArrowError> {
        let missing = || ArrowError::IpcError("no batch".into());
        let (_, columns, len) =
            StreamReader::try_new(ipc, None)?.next().ok_or_else(missing)??.into_parts();
        Ok(Self(match kinds {
            Some(kinds) => Changes::new(columns, &kinds),
            None => Changes::inserts(columns, len),
        }))
    }
}

impl Serialize for Rows {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ipc = Bytes::from(self.to_ipc().map_err(serde::ser::Error::custom)?);
        (ipc, self.0.kinds()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (ipc, kinds) = <(Bytes, _)>::deserialize(deserializer)?;
        Self::from_ipc(&ipc, kinds).map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::StringArray;

    use super::*;

    #[test]
    fn rows_survive_being_bytes() {
        let column = Arc::new(StringArray::from(vec![Some("a"), None]));
        let rows = Rows(Changes::new(vec![column], &[RowKind::Insert, RowKind::Delete]));
        let back: Rows = serde_json::from_str(&serde_json::to_string(&rows).unwrap()).unwrap();
        assert_eq!((back.0.columns(), back.0.kinds()), (rows.0.columns(), rows.0.kinds()));
    }
}
