//! Decodes chunks on any worker, and adds the columns that a file's name and folder give.

use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use arrow::array::ArrayRef;
use weir_core::connector::*;
use weir_core::{
    Changes, ColumnBuilder, ColumnReader, Diagnostic, Field, Result, SqlType, TypeKind, Value,
};
use weir_formats::{Block, Decoder, Fault, FaultPolicy, RecordFormat};

use super::cutter::{Chunk, shrunk};
use super::listing::InputFile;
use super::stream::LineCounter;
use super::{FileTable, Input, absolute, failed, partition};
use crate::common::metadata_column;

pub fn file_metadata() -> Vec<MetadataColumn> {
    vec![
        metadata_column("file.path", TypeKind::STRING),
        metadata_column("file.name", TypeKind::STRING),
        metadata_column("file.size", TypeKind::BigInt),
        metadata_column("file.modification-time", TypeKind::TimestampLtz(3)),
    ]
}

/// Where each requested column comes from.
pub struct Assembly {
    /// What the format is asked for.
    pub stored: ReadRequest,
    origins: Vec<Origin>,
}

enum Origin {
    /// The next of the format's columns.
    Stored,
    Folder(Field),
    File(MetadataColumn),
}

impl Assembly {
    pub fn new(files: &FileTable, request: &ReadRequest) -> Self {
        let mut stored = ReadRequest { columns: vec![], metadata: vec![] };
        let mut origins = vec![];
        for column in &request.columns {
            if files.partition_keys.iter().any(|(key, _)| key.name == column.name) {
                origins.push(Origin::Folder(column.clone()));
            } else {
                origins.push(Origin::Stored);
                stored.columns.push(column.clone());
            }
        }
        for key in &request.metadata {
            let known = file_metadata().into_iter().find(|column| column.key == *key);
            stored.metadata.extend(known.is_none().then(|| key.clone()));
            origins.push(known.map_or(Origin::Stored, Origin::File));
        }
        Self { stored, origins }
    }

    pub fn complete(
        &self,
        files: &FileTable,
        file: &InputFile,
        stored: Changes,
    ) -> Result<Changes> {
        let repeat = |ty: &SqlType, value: Value| {
            ColumnBuilder::array(ty, std::iter::repeat_n(&value, stored.len()))
        };
        let mut stored_columns = stored.columns().iter().cloned();
        let columns = self.origins.iter().map(|origin| match origin {
            Origin::Stored => stored_columns
                .next()
                .ok_or_else(|| Diagnostic::internal("a format left a column out")),
            Origin::Folder(key) => {
                let value: ArrayRef = partition::value(files, file.path(), key)
                    .map_err(|error| error.context(&file.name))?;
                repeat(&key.ty, ColumnReader::new(&value).get(0))
            }
            Origin::File(MetadataColumn { key, ty }) => repeat(
                ty,
                match key.as_str() {
                    "file.path" => absolute(file.path()).to_str().into(),
                    "file.name" => file.path().file_name().and_then(|name| name.to_str()).into(),
                    "file.size" => Value::Int(file.size as i64),
                    _ => Value::Int(file.modified_millis as i64),
                },
            ),
        });
        Ok(stored.with_columns(columns.collect::<Result<_>>()?))
    }
}

pub struct FileDecoder {
    input: Arc<Input>,
    assembly: Assembly,
    decoder: Box<dyn Decoder>,
    policy: FaultPolicy,
    /// The file that the last chunk was from, with what has been opened of it.
    name: SplitName,
    handle: Option<File>,
    lines: Option<LineCounter>,
    buffer: Vec<u8>,
}

impl FileDecoder {
    pub fn new(
        input: Arc<Input>,
        format: &dyn RecordFormat,
        request: &ReadRequest,
    ) -> Result<Self> {
        let assembly = Assembly::new(&input.files, request);
        Ok(Self {
            decoder: format.decoder(&input.files.stored, &assembly.stored)?,
            policy: format.fault_policy(),
            input,
            assembly,
            name: "".into(),
            handle: None,
            lines: None,
            buffer: vec![],
        })
    }

    fn fill_buffer(&mut self, file: &InputFile, chunk: &Chunk<'_>) -> Result<()> {
        let handle = match &self.handle {
            Some(handle) => handle,
            None => {
                self.handle.insert(File::open(file.path()).map_err(failed("read", file.path()))?)
            }
        };
        self.buffer.resize(self.buffer.len().max(chunk.len), 0);
        handle.read_exact_at(&mut self.buffer[..chunk.len], chunk.offset).map_err(|error| {
            match error.kind() {
                ErrorKind::UnexpectedEof => shrunk(&file.name),
                _ => failed("read", file.path())(error),
            }
        })
    }
}

impl ChunkDecoder for FileDecoder {
    fn decode(&mut self, split: &str, bytes: Vec<u8>) -> Result<Decoded> {
        let chunk = Chunk::unpack(&bytes)?;
        if *self.name != *split {
            (self.name, self.handle, self.lines) = (split.into(), None, None);
        }
        let file = InputFile {
            name: self.name.clone(),
            size: chunk.file_size,
            modified_millis: chunk.modified_millis,
        };
        if chunk.records.is_none() {
            self.fill_buffer(&file, &chunk)?;
        }
        let records = chunk.records.unwrap_or_else(|| &self.buffer[..chunk.len]);
        let mut faults = vec![];
        self.decoder
            .push_block(Block { bytes: records, starts_file: chunk.starts_file }, &mut faults);
        let stored = self.decoder.finish()?;

        let mut rejected = vec![];
        for Fault { record, error } in faults {
            let offset = chunk.offset + record.start as u64;
            let lines = match self.lines.take().filter(|lines| !lines.has_passed(offset)) {
                Some(lines) => lines,
                None => LineCounter::new(&self.input, file.path())?,
            };
            let origin = format!("{split}, line {}", self.lines.insert(lines).line_at(offset));
            rejected.push(self.policy.apply(origin, error, &records[record])?);
        }
        Ok(Decoded { changes: self.assembly.complete(&self.input.files, &file, stored)?, rejected })
    }
}
