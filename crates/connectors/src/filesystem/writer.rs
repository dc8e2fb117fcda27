//! Appends parcels to one hidden file for each partition, and rolls the files.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use weir_core::connector::{StagedWriter, WriterContext};
use weir_core::{Diagnostic, Result};
use weir_formats::parquet::{ParquetEncoder, ParquetWriter};

use super::commit::{Prepared, StagedFile, discard_hidden, sync_folders};
use super::encoder::take_part;
use super::{Output, failed};
use crate::common::now_millis;

const DEFAULT_FILE_BYTES: u64 = 128 << 20;
const DEFAULT_FILE_AGE: Duration = Duration::from_secs(30 * 60);

pub struct FileWriter {
    output: Arc<Output>,
    /// Starts the names of this run's files, which then sort in the order they were written.
    name_prefix: String,
    /// Ends the hidden names of this sink's files, in every run.
    hidden_suffix: String,
    files_made: u64,
    open: BTreeMap<String, OpenFile>,
    /// Its `open` files are as they stood at the last checkpoint.
    uncommitted: Prepared,
    /// Files that no checkpoint knows of.
    unprepared: Vec<PathBuf>,
    watermark: i64,
}

/// It holds no descriptor, so that any number of partitions can be open.
struct OpenFile {
    staged: StagedFile,
    path: PathBuf,
    parquet: Option<ParquetWriter>,
    opened_at: Instant,
    written_at: Instant,
    synced_len: u64,
}

impl OpenFile {
    fn handle(&self) -> std::io::Result<File> {
        File::options().append(true).open(&self.path)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.staged.len += bytes.len() as u64;
        self.handle()
            .and_then(|mut file| file.write_all(bytes))
            .map_err(failed("write", &self.path))
    }

    fn sync(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.synced_len, self.staged.len) < self.staged.len {
            self.handle().and_then(|file| file.sync_all()).map_err(failed("write", &self.path))?;
        }
        Ok(())
    }

    fn close(mut self) -> Result<StagedFile> {
        if let Some(parquet) = self.parquet.take() {
            self.append(&parquet.finish()?)?;
        }
        self.sync().map(|()| self.staged)
    }
}

impl FileWriter {
    pub fn open(output: Arc<Output>, context: WriterContext) -> Result<Self> {
        let root = &output.files.root;
        if root.is_file() {
            return Err(Diagnostic::new(format!(
                "cannot write into `{}`, which is a file",
                root.display()
            ))
            .hint("The path of a table that is written names a folder."));
        }
        fs::create_dir_all(root).map_err(failed("create the folder", root))?;
        sync_folders(root, [".."].into_iter())?;
        let mut restored = Prepared::read(&context.restored.unwrap_or_default())?;
        restored.cut_back(root)?;
        restored.publish(root, &output.options.success_file)?;
        let hidden_suffix = format!(".inprogress.{}", context.sink_id);
        discard_hidden(root, output.files.partition_keys.len(), &hidden_suffix)?;
        Ok(Self {
            output,
            name_prefix: format!("part-{:012x}-{:016x}", now_millis(), fastrand::u64(..)),
            hidden_suffix,
            files_made: 0,
            open: BTreeMap::new(),
            uncommitted: Prepared { incomplete: restored.incomplete, ..Prepared::default() },
            unprepared: vec![],
            watermark: i64::MIN,
        })
    }

    fn root(&self) -> &Path {
        &self.output.files.root
    }

    fn create(&mut self, folder: &str) -> Result<OpenFile> {
        let final_name = format!("{}-{:08}", self.name_prefix, self.files_made);
        self.files_made += 1;
        let hidden_name = format!(".{final_name}{}", self.hidden_suffix);
        let staged = StagedFile { folder: folder.into(), hidden_name, final_name, len: 0 };
        let path = staged.hidden_path(self.root());
        fs::create_dir_all(self.root().join(folder))
            .and_then(|()| File::create_new(&path))
            .map_err(failed("create", &path))?;
        self.unprepared.push(path.clone());
        let parquet = self.output.parquet.as_ref().map(ParquetEncoder::writer).transpose()?;
        let now = Instant::now();
        Ok(OpenFile { staged, path, parquet, opened_at: now, written_at: now, synced_len: 0 })
    }

    fn is_full(&self, file: &OpenFile) -> bool {
        let options = &self.output.options;
        let limit = options.compacted_size.filter(|_| options.compacts).or(options.file_size);
        file.staged.len >= limit.map_or(DEFAULT_FILE_BYTES, |size| size.0)
    }

    /// Whether a rolling policy keeps the file open past a checkpoint. A Parquet file cannot be
    /// cut back to a checkpoint, so none keeps it.
    fn stays_open(&self, file: &OpenFile) -> bool {
        let options = &self.output.options;
        let has_policy =
            options.file_size.is_some() || options.rollover.or(options.inactivity).is_some();
        has_policy
            && !options.compacts
            && file.parquet.is_none()
            && file.opened_at.elapsed() < options.rollover.unwrap_or(DEFAULT_FILE_AGE)
            && file.written_at.elapsed() < options.inactivity.unwrap_or(DEFAULT_FILE_AGE)
    }

    /// Takes the partitions whose time has come.
    fn take_complete(&mut self) -> Vec<String> {
        let Some(trigger) = &self.output.trigger else { return vec![] };
        let clock = trigger.clock(self.watermark);
        let due = self.uncommitted.incomplete.extract_if(.., |_, deadline| clock > *deadline);
        due.map(|(folder, _)| folder).collect()
    }
}

impl StagedWriter for FileWriter {
    fn write(&mut self, parcel: &Bytes) -> Result<()> {
        let mut rest = &parcel[..];
        while !rest.is_empty() {
            let (folder, rows) = take_part(&mut rest)?;
            if let Some(trigger) = &self.output.trigger
                && !self.uncommitted.incomplete.contains_key(folder)
            {
                self.uncommitted.incomplete.insert(folder.into(), trigger.deadline(folder)?);
            }
            let mut file = self.open.remove(folder).map_or_else(|| self.create(folder), Ok)?;
            match file.parquet.as_mut().map(|parquet| parquet.write(rows)).transpose()? {
                Some(pages) => file.append(&pages)?,
                None => file.append(rows)?,
            }
            file.written_at = Instant::now();
            if self.is_full(&file) {
                self.uncommitted.closed.push(file.close()?);
            } else {
                self.open.insert(folder.into(), file);
            }
        }
        Ok(())
    }

    fn advance(&mut self, watermark: i64) {
        self.watermark = watermark;
    }

    fn prepare(&mut self, last: bool) -> Result<Vec<u8>> {
        self.unprepared.clear();
        let complete = self.take_complete();
        for (folder, mut file) in std::mem::take(&mut self.open) {
            if !last && complete.binary_search(&folder).is_err() && self.stays_open(&file) {
                file.sync()?;
                self.open.insert(folder, file);
            } else {
                self.uncommitted.closed.push(file.close()?);
            }
        }
        self.uncommitted.complete.extend(complete);
        self.uncommitted.open = self.open.values().map(|file| file.staged.clone()).collect();
        let Prepared { closed, open, .. } = &self.uncommitted;
        sync_folders(self.root(), closed.iter().chain(open).map(|file| file.folder.as_str()))?;
        serde_json::to_vec(&self.uncommitted).map_err(Diagnostic::internal)
    }

    fn commit(&mut self, prepared: &[u8]) -> Result<()> {
        let prepared = Prepared::read(prepared)?;
        prepared.publish(self.root(), &self.output.options.success_file)?;
        let Prepared { closed, complete, .. } = &mut self.uncommitted;
        drop_published(closed, &prepared.closed);
        drop_published(complete, &prepared.complete);
        Ok(())
    }
}

/// A job that fails leaves no litter. After a crash, the next run clears it.
impl Drop for FileWriter {
    fn drop(&mut self) {
        self.unprepared.iter().for_each(|path| _ = fs::remove_file(path));
    }
}

/// Both lists are stretches of one sequence, and `pending` starts no earlier than `published`.
fn drop_published<T: PartialEq>(pending: &mut Vec<T>, published: &[T]) {
    let last = published.last().and_then(|last| pending.iter().position(|item| item == last));
    pending.drain(..last.map_or(0, |index| index + 1));
}
