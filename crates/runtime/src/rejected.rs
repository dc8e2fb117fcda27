//! Rows that were late or could not be read: counted, reported and kept.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use arrow::util::display::array_value_to_string;
use parking_lot::Mutex;
use serde_json::{Value, json};
use weir_core::connector::RejectedRecord;
use weir_core::{Changes, Field, Result};
use weir_state::checkpoint::Folder;

use crate::board::Board;

const FILE_NAME: &str = "rejected-rows.jsonl";
/// The file is then renamed, replacing the one before it, so twice this is the most that is kept.
const FILE_BYTES: u64 = 32 << 20;
const WARNING_INTERVAL: Duration = Duration::from_secs(60);

pub struct RejectedRows {
    folder: Folder,
    board: Arc<Board>,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    file: Option<File>,
    warned_at: Option<Instant>,
}

impl RejectedRows {
    pub fn new(folder: Folder, board: Arc<Board>) -> Self {
        Self { folder, board, log: Mutex::default() }
    }

    pub fn undecodable(&self, records: Vec<RejectedRecord>) -> Result<()> {
        let line = |record: &RejectedRecord| {
            entry(
                "undecodable",
                &record.origin,
                record.error.message(),
                String::from_utf8_lossy(&record.payload).into(),
            )
        };
        self.keep(records.iter().map(line).collect())
    }

    pub fn late(
        &self,
        operator: &str,
        fields: &[Field],
        rows: &Changes,
        watermark: i64,
    ) -> Result<()> {
        let watermark = jiff::Timestamp::from_millisecond(watermark.saturating_add(1));
        let error = watermark
            .map_or("the input had ended".into(), |at| format!("the watermark had reached {at}"));
        let payload = |row| row_as_json(fields.iter().map(|field| field.name.as_str()), rows, row);
        self.keep(
            (0..rows.len()).map(|row| entry("late", operator, &error, payload(row))).collect(),
        )
    }

    fn keep(&self, entries: Vec<Value>) -> Result<()> {
        let Some(first) = entries.first() else { return Ok(()) };
        let total = self.board.gauges.rejected_rows.fetch_add(entries.len() as u64, Relaxed)
            + entries.len() as u64;
        let mut log = self.log.lock();
        let lines: String = entries.iter().map(|entry| format!("{entry}\n")).collect();
        self.append(&mut log.file, &lines)?;
        if log.warned_at.is_none_or(|at| at.elapsed() >= WARNING_INTERVAL) {
            log.warned_at = Some(Instant::now());
            let [reason, origin, error] =
                ["reason", "origin", "error"].map(|key| first[key].as_str().unwrap_or(""));
            log::warn!(
                "rejected a row as {reason} ({origin}: {error}); {total} so far, kept in {}",
                self.path().display()
            );
        }
        Ok(())
    }

    fn append(&self, open: &mut Option<File>, lines: &str) -> Result<()> {
        if open.is_none() {
            self.folder.create()?;
        }
        let mut append = || {
            let mut file = match open.take() {
                Some(file) => file,
                None => File::options().append(true).create(true).mode(0o600).open(self.path())?,
            };
            file.write_all(lines.as_bytes())?;
            if file.metadata()?.len() >= FILE_BYTES {
                return std::fs::rename(self.path(), self.path().with_extension("old.jsonl"));
            }
            *open = Some(file);
            Ok(())
        };
        append().map_err(|error| {
            weir_core::Diagnostic::new(format!(
                "cannot keep a rejected row in {}: {error}",
                self.path().display()
            ))
            .hint("Mend that folder, or name another in `execution.checkpointing.dir`.")
        })
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(FILE_NAME)
    }

    pub fn summarise(&self) {
        let gauges = &self.board.gauges;
        if let count @ 1.. = gauges.rejected_rows.load(Relaxed) {
            log::warn!("rejected rows: {count}, kept in {}", self.path().display());
        }
        if let count @ 1.. = gauges.ignored_retractions.load(Relaxed) {
            log::warn!(
                "retractions ignored because their rows had expired or were never seen: {count}"
            );
        }
    }
}

fn entry(reason: &str, origin: &str, error: &str, payload: Value) -> Value {
    let now = jiff::Timestamp::now().to_string();
    json!({"reason": reason, "origin": origin, "error": error, "payload": payload, "rejected_at": now})
}

/// The row's values as text, by column.
pub fn row_as_json<'a>(names: impl Iterator<Item = &'a str>, rows: &Changes, row: usize) -> Value {
    let text = |column: &arrow::array::ArrayRef| {
        column.is_valid(row).then(|| array_value_to_string(column, row).ok()).flatten()
    };
    names.zip(rows.columns()).map(|(name, column)| (name, text(column))).collect()
}
