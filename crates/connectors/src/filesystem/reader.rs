//! The one reader of a table's files. It reads them one after another, and a file's position is
//! its offset, its row if it is Parquet, or `done`.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::Arc;
use std::time::Instant;

use weir_core::Result;
use weir_core::connector::*;
use weir_formats::Format;
use weir_formats::parquet::ParquetReader;

use super::cutter::Cutter;
use super::decoder::Assembly;
use super::listing::InputFile;
use super::{Input, failed};
use crate::common::parse_position;

const DONE: &str = "done";

/// What opening a file counts for against the quota, so that a poll among tiny files ends.
const ROWS_PER_FILE: usize = 64;

pub struct FileReader {
    input: Arc<Input>,
    assembly: Assembly,
    workers: usize,
    /// Every file that is known, as it stood when it was last not being read.
    positions: Positions,
    waiting: VecDeque<InputFile>,
    /// How many at the end of `waiting` the runtime has yet to hear of.
    unannounced: usize,
    current: Option<(InputFile, Reading)>,
    listed_at: Instant,
    done_bytes: u64,
    total_bytes: u64,
}

enum Reading {
    Text(Cutter),
    Parquet { reader: ParquetReader, row: u64 },
}

impl FileReader {
    pub fn open(input: Arc<Input>, context: ReaderContext) -> Result<Self> {
        let restored = context.restored.unwrap_or_default();
        let mut reader = Self {
            assembly: Assembly::new(&input.files, &context.request),
            input,
            workers: context.workers,
            positions: restored.clone(),
            waiting: VecDeque::new(),
            unannounced: 0,
            current: None,
            listed_at: Instant::now(),
            done_bytes: 0,
            total_bytes: 0,
        };
        reader.positions.retain(|_, position| position == DONE);
        reader.list()?;
        for (name, position) in restored.into_iter().filter(|(_, at)| at != DONE && at != "0") {
            if reader.positions.insert(name.clone(), position).is_none() {
                return Err(weir_core::Diagnostic::new(format!(
                    "`{name}` was partly read, and is gone"
                ))
                .hint("Put the file back, or start over with --fresh."));
            }
        }
        Ok(reader)
    }

    fn list(&mut self) -> Result<()> {
        for file in self.input.list()? {
            if !self.positions.contains_key(&*file.name) {
                self.positions.insert(file.name.to_string(), "0".into());
                self.total_bytes += file.size;
                self.unannounced += 1;
                self.waiting.push_back(file);
            }
        }
        self.listed_at = Instant::now();
        Ok(())
    }

    fn start(&self, file: &InputFile, quota: usize) -> Result<Reading> {
        let position = parse_position(&file.name, &self.positions[&*file.name])?;
        Ok(match &self.input.files.format {
            Format::Records(format) => Reading::Text(Cutter::open(
                self.input.clone(),
                format.clone(),
                file.clone(),
                position,
            )?),
            Format::Parquet(format) => {
                let opened = File::open(file.path()).map_err(failed("read", file.path()))?;
                let reader = format.reader(opened, &self.assembly.stored.columns, position, quota);
                Reading::Parquet {
                    reader: reader.map_err(|error| error.context(&file.name))?,
                    row: position,
                }
            }
        })
    }

    /// The current file's next event, and about how many rows it stands for.
    fn advance(&mut self, quota: usize) -> Result<Option<(SourceEvent, usize)>> {
        let Some((file, reading)) = &mut self.current else { return Ok(None) };
        let split = file.name.clone();
        match reading {
            Reading::Text(cutter) => Ok(cutter
                .next(quota)?
                .map(|(bytes, rows)| (SourceEvent::Chunk { split, bytes }, rows))),
            Reading::Parquet { reader, row } => {
                let Some(stored) = reader.next_batch().map_err(|error| error.context(&split))?
                else {
                    return Ok(None);
                };
                let rows = stored.len();
                *row += rows as u64;
                let changes = self.assembly.complete(&self.input.files, file, stored)?;
                let decoded = Decoded { changes, rejected: vec![] };
                Ok(Some((
                    SourceEvent::Rows { decoded, runs: vec![(split, rows)] },
                    rows * self.workers,
                )))
            }
        }
    }
}

impl SourceReader for FileReader {
    fn poll(&mut self, quota: usize, events: &mut Vec<SourceEvent>) -> Result<NextPoll> {
        let interval = self.input.options.monitor_interval;
        if interval.is_some_and(|interval| self.listed_at.elapsed() >= interval) {
            self.list()?;
        }
        let new_files =
            self.waiting.range(self.waiting.len() - std::mem::take(&mut self.unannounced)..);
        events.extend(new_files.map(|file| SourceEvent::SplitAdded(file.name.clone())));

        // Stopping a little short keeps the estimate's error from adding a chunk for one worker.
        let mut budget = quota * self.workers - quota / 16;
        while budget > 0 {
            if let Some((event, rows)) = self.advance(quota)? {
                events.push(event);
                budget = budget.saturating_sub(rows);
                continue;
            }
            if let Some((file, _)) = self.current.take() {
                self.done_bytes += file.size;
                self.positions.insert(file.name.to_string(), DONE.into());
                events.push(SourceEvent::SplitFinished(file.name));
                budget = budget.saturating_sub(ROWS_PER_FILE);
            }
            let Some(file) = self.waiting.pop_front() else {
                let wait = |interval: std::time::Duration| {
                    interval.saturating_sub(self.listed_at.elapsed())
                };
                return Ok(interval.map(wait).map_or(NextPoll::Finished, NextPoll::After));
            };
            self.current = Some((file.clone(), self.start(&file, quota)?));
        }
        Ok(NextPoll::Now)
    }

    fn positions(&self) -> Positions {
        let mut positions = self.positions.clone();
        if let Some((
            file,
            Reading::Text(Cutter { offset: at, .. }) | Reading::Parquet { row: at, .. },
        )) = &self.current
        {
            positions.insert(file.name.to_string(), at.to_string());
        }
        positions
    }

    fn progress(&self) -> ReadProgress {
        let partly = self.current.as_ref().map_or(0, |(file, reading)| match reading {
            Reading::Text(cutter) => cutter.offset.min(file.size),
            Reading::Parquet { reader, row } => {
                (file.size as f64 * *row as f64 / reader.total_rows().max(1) as f64) as u64
            }
        });
        let is_bounded = self.input.options.monitor_interval.is_none();
        ReadProgress {
            done_of_total: is_bounded.then_some((self.done_bytes + partly, self.total_bytes)),
            lag: None,
        }
    }
}
