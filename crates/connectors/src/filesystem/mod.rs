//! `filesystem`: a file, or a folder of them, which may be partitioned into `key=value` folders.

mod commit;
mod cutter;
mod decoder;
#[cfg(target_os = "linux")]
mod direct;
mod encoder;
mod listing;
mod options;
mod partition;
mod reader;
mod sequential;
mod stream;
mod trigger;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use weir_core::connector::*;
use weir_core::options::{OptionReader, OptionSet};
use weir_core::{Diagnostic, Field, Result};
use weir_formats::Format;
use weir_formats::parquet::ParquetEncoder;

use options::{FileOptions, FileSinkOptions, FileSourceOptions};
use trigger::CommitTrigger;

use crate::common::{CommonOptions, NoSplits, Reference, whole_match};

pub fn reference() -> Reference {
    vec![
        ("filesystem", "", FileOptions::declarations()),
        ("filesystem-source", "", FileSourceOptions::declarations()),
        ("filesystem-sink", "", FileSinkOptions::declarations()),
    ]
}

/// What reading and writing a table have in common.
struct FileTable {
    root: PathBuf,
    format: Format,
    /// The columns that files hold, and their places in the table.
    stored: Vec<Field>,
    stored_indices: Vec<usize>,
    /// The columns that folder names hold, from the outermost in, and their places.
    partition_keys: Vec<(Field, usize)>,
    null_partition: String,
}

impl FileTable {
    fn new(table: &TableSpec, reader: &mut OptionReader<'_>) -> Result<Self> {
        let FileOptions { path, null_partition, .. } = reader.read("")?;
        reader.allow::<FileSourceOptions>("");
        reader.allow::<FileSinkOptions>("");
        let root = local_path(&path).map_err(|problem| reader.invalid("path", problem))?;
        let format = Format::read(reader, "format")?;
        let is_stored = |index: &usize| !table.partitioned_by.contains(index);
        let stored_indices: Vec<usize> = (0..table.columns.len()).filter(is_stored).collect();
        let stored: Vec<Field> = stored_indices.iter().map(|i| table.columns[*i].clone()).collect();
        let partition_keys: Vec<_> =
            table.partitioned_by.iter().map(|i| (table.columns[*i].clone(), *i)).collect();
        let is_unfit =
            |key: &&(Field, usize)| key.0.ty.kind.is_nested() || key.0.ty.kind.is_binary();
        if let Some((Field { name, ty }, _)) = partition_keys.iter().find(is_unfit) {
            return Err(Diagnostic::unsupported(format!(
                "partitioning by `{name}` of type {}",
                ty.kind
            )));
        }
        if let Format::Records(format) = &format {
            format.check(&stored)?;
        }
        Ok(Self { root, format, stored, stored_indices, partition_keys, null_partition })
    }

    fn identity(&self) -> String {
        format!("files {}", absolute(&self.root).display())
    }

    fn changelog(&self) -> ChangelogMode {
        match &self.format {
            Format::Records(format) => format.changelog(),
            Format::Parquet(_) => ChangelogMode::InsertOnly,
        }
    }
}

fn local_path(path: &str) -> Result<PathBuf, String> {
    let local = match path.strip_prefix("file:") {
        Some(rest) => rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest),
        None => match path.split_once("://") {
            Some((scheme, _)) => {
                return Err(format!("must be local: `{scheme}://` is not supported"));
            }
            None => path,
        },
    };
    if local.trim().is_empty() { Err("is empty".into()) } else { Ok(local.into()) }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// Describes a failure to do something, such as `read`, to a file or folder.
fn failed<'a>(action: &'a str, path: &'a Path) -> impl Fn(std::io::Error) -> Diagnostic + 'a {
    move |error| Diagnostic::new(format!("cannot {action} `{}`: {error}", path.display()))
}

pub fn source(table: &TableSpec, reader: &mut OptionReader<'_>) -> Result<Arc<dyn Source>> {
    let files = FileTable::new(table, reader)?;
    let options: FileSourceOptions = reader.read("")?;
    let CommonOptions { idle_timeout, .. } = reader.read("")?;
    let pattern = options.pattern.as_deref().map(whole_match).transpose();
    let pattern =
        pattern.map_err(|problem| reader.invalid("source.path.regex-pattern", problem))?;
    if options.monitor_interval.is_some_and(|interval| interval.is_zero()) {
        return Err(reader.invalid("source.monitor-interval", "must be above zero"));
    }
    if options.charset.is_some() && matches!(files.format, Format::Parquet(_)) {
        return Err(reader.invalid("source.charset", "does not apply to Parquet"));
    }
    let place = table.options.span("path");
    Ok(Arc::new(FileSource(Arc::new(Input { files, options, pattern, idle_timeout, place }))))
}

/// A table that is being read.
struct Input {
    files: FileTable,
    options: FileSourceOptions,
    pattern: Option<regex::Regex>,
    idle_timeout: Option<Duration>,
    /// Where the script gives the path.
    place: Option<weir_core::Span>,
}

struct FileSource(Arc<Input>);

impl Source for FileSource {
    fn identity(&self) -> String {
        self.0.files.identity()
    }

    fn changelog(&self) -> ChangelogMode {
        self.0.files.changelog()
    }

    fn is_bounded(&self) -> bool {
        self.0.options.monitor_interval.is_none()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        let mut columns = decoder::file_metadata();
        if let Format::Records(format) = &self.0.files.format {
            columns.extend(format.metadata());
        }
        columns
    }

    fn idle_timeout(&self) -> Option<Duration> {
        self.0.idle_timeout
    }

    fn open(&self, context: ReaderContext) -> Result<Box<dyn SourceReader>> {
        if context.worker > 0 {
            return Ok(Box::new(NoSplits));
        }
        Ok(Box::new(reader::FileReader::open(self.0.clone(), context)?))
    }

    fn chunk_decoder(&self, request: &ReadRequest) -> Result<Option<Box<dyn ChunkDecoder>>> {
        let Format::Records(format) = &self.0.files.format else { return Ok(None) };
        Ok(Some(Box::new(decoder::FileDecoder::new(self.0.clone(), format.as_ref(), request)?)))
    }
}

pub fn sink(table: &TableSpec, reader: &mut OptionReader<'_>) -> Result<Arc<dyn Sink>> {
    let files = FileTable::new(table, reader)?;
    let options: FileSinkOptions = reader.read("")?;
    let trigger = CommitTrigger::new(&options, &files, reader)?;
    if files.stored.is_empty() {
        return Err(Diagnostic::new(
            "every column is a partition key, which leaves nothing to write",
        ));
    }
    let parquet = match &files.format {
        Format::Parquet(format) => Some(ParquetEncoder::new(format.clone(), &files.stored)?),
        Format::Records(format) => format.encoder(&files.stored).map(|_| None)?,
    };
    Ok(Arc::new(FileSink(Arc::new(Output { files, options, trigger, parquet }))))
}

/// A table that is being written.
struct Output {
    files: FileTable,
    options: FileSinkOptions,
    trigger: Option<CommitTrigger>,
    parquet: Option<ParquetEncoder>,
}

struct FileSink(Arc<Output>);

impl Sink for FileSink {
    fn identity(&self) -> String {
        self.0.files.identity()
    }

    fn accepts(&self) -> ChangelogMode {
        self.0.files.changelog()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![]
    }

    fn encoder(&self, _: &[String]) -> Result<Box<dyn SinkEncoder>> {
        Ok(Box::new(encoder::FileEncoder::new(self.0.clone())?))
    }

    fn open(&self, context: WriterContext) -> Result<Writer> {
        Ok(Writer::Staged(Box::new(writer::FileWriter::open(self.0.clone(), context)?)))
    }
}
