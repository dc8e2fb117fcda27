//! Connectors that replay the real ones' rows in small batches, crash on cue, and collect what
//! `print` would write in transactions.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;
use weir::{Builtin, Diagnostic, Result};
use weir_core::Changes;
use weir_core::connector::*;

pub const CRASH: &str = "a staged crash";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    None,
    /// So many rows, then a checkpoint, then so many more, then the crash.
    Checkpoint(usize, usize),
    AwaitCheckpoint(usize),
    Crash(usize),
    /// So many rows, then none until the cue changes.
    Hold(usize),
    /// The sink fails just before or just after its next commit.
    CrashAtCommit {
        after: bool,
    },
}

pub struct Stage {
    pub cue: Cue,
    /// 0 leaves the sources as they are.
    pub largest_batch: usize,
    pub dice: fastrand::Rng,
    /// The chance that a write or commit finds its transaction lost.
    pub losses: f64,
    pub printed: String,
    /// By run and sink.
    pub committed: std::collections::HashMap<String, u64>,
}

#[derive(Clone)]
pub struct Staged(pub Arc<Mutex<Stage>>);

impl Connectors for Staged {
    fn source(&self, table: &TableSpec) -> Result<Arc<dyn Source>> {
        let real = Builtin.source(table)?;
        Ok(if self.0.lock().largest_batch == 0 {
            real
        } else {
            Arc::new(Replay(real, self.clone()))
        })
    }

    fn sink(&self, table: &TableSpec) -> Result<Arc<dyn Sink>> {
        let real = Builtin.sink(table)?;
        let is_print = table.options.get("connector") == Some("print");
        Ok(if is_print {
            Arc::new(Collect(real, self.clone(), table.name.ends_with("upserts")))
        } else {
            real
        })
    }

    fn results(&self, table: &TableSpec, updating: bool) -> Result<Arc<dyn Sink>> {
        Builtin.results(table, updating)
    }
}

struct Replay(Arc<dyn Source>, Staged);

impl Source for Replay {
    fn identity(&self) -> String {
        self.0.identity()
    }

    fn changelog(&self) -> ChangelogMode {
        self.0.changelog()
    }

    fn is_bounded(&self) -> bool {
        self.0.is_bounded()
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        self.0.metadata()
    }

    fn open(&self, context: ReaderContext) -> Result<Box<dyn SourceReader>> {
        // The last worker reads, so that rescaling moves the reader too.
        let is_owner = context.worker == context.workers - 1;
        let next =
            context.restored.as_ref().map_or(0, |positions| positions["row"].parse().unwrap());
        let rows = if is_owner { self.read_all(context)? } else { vec![] };
        Ok(Box::new(Replayer { rows, next, is_owner, has_started: false, stage: self.1.clone() }))
    }
}

impl Replay {
    fn read_all(&self, context: ReaderContext) -> Result<Vec<(SplitName, Changes)>> {
        let mut decoder = self.0.chunk_decoder(&context.request)?;
        let mut reader =
            self.0.open(ReaderContext { worker: 0, workers: 1, restored: None, ..context })?;
        let (mut events, mut rows) = (vec![], vec![]);
        while reader.poll(4096, &mut events)? != NextPoll::Finished {}
        for event in events {
            let (changes, runs) = match event {
                SourceEvent::Rows { decoded, runs } => (decoded.changes, runs),
                SourceEvent::Chunk { split, bytes } => {
                    let changes = decoder.as_mut().unwrap().decode(&split, bytes)?.changes;
                    let runs = vec![(split, changes.len())];
                    (changes, runs)
                }
                _ => continue,
            };
            let splits =
                runs.into_iter().flat_map(|(split, rows)| std::iter::repeat_n(split, rows));
            rows.extend(splits.enumerate().map(|(row, split)| (split, changes.slice(row, 1))));
        }
        Ok(rows)
    }
}

struct Replayer {
    rows: Vec<(SplitName, Changes)>,
    next: usize,
    is_owner: bool,
    has_started: bool,
    stage: Staged,
}

impl SourceReader for Replayer {
    fn poll(&mut self, _: usize, events: &mut Vec<SourceEvent>) -> Result<NextPoll> {
        let rest = self.rows.get(self.next..).unwrap_or_default();
        if !std::mem::replace(&mut self.has_started, true) {
            events.extend(
                rest.chunk_by(|a, b| a.0 == b.0)
                    .map(|rows| SourceEvent::SplitAdded(rows[0].0.clone())),
            );
        }
        let Some((split, _)) = rest.first() else { return Ok(NextPoll::Finished) };
        let stage = &mut *self.stage.0.lock();
        let mut count = stage
            .dice
            .usize(1..=stage.largest_batch)
            .min(rest.iter().take_while(|row| row.0 == *split).count());
        // An update's two rows come from one record, which no real reader cuts in two.
        count += usize::from(
            rest[count - 1].1.kind(0) == weir_core::RowKind::UpdateBefore && count < rest.len(),
        );
        stage.cue = match stage.cue {
            Cue::AwaitCheckpoint(_) | Cue::Hold(0) => {
                return Ok(NextPoll::After(Duration::from_millis(1)));
            }
            Cue::Crash(0) => return Err(Diagnostic::new(CRASH)),
            Cue::Hold(rows) => Cue::Hold(rows.saturating_sub(count)),
            Cue::Crash(rows) => Cue::Crash(rows.saturating_sub(count)),
            Cue::Checkpoint(rows, then) if rows <= count => Cue::AwaitCheckpoint(then),
            Cue::Checkpoint(rows, then) => Cue::Checkpoint(rows - count, then),
            other => other,
        };
        let changes =
            Changes::concat(&rest[..count].iter().map(|row| row.1.clone()).collect::<Vec<_>>())?;
        events.push(SourceEvent::Rows {
            decoded: Decoded { changes, rejected: vec![] },
            runs: vec![(split.clone(), count)],
        });
        if rest[count..].iter().all(|row| row.0 != *split) {
            events.push(SourceEvent::SplitFinished(split.clone()));
        }
        self.next += count;
        Ok(NextPoll::Now)
    }

    fn positions(&self) -> Positions {
        self.is_owner.then(|| ("row".into(), self.next.to_string())).into_iter().collect()
    }

    fn checkpointed(&mut self, positions: &Positions) -> Result<()> {
        let stage = &mut *self.stage.0.lock();
        if let Cue::AwaitCheckpoint(then) = stage.cue
            && self.is_owner
            && *positions == self.positions()
        {
            stage.cue = Cue::Crash(then);
        }
        Ok(())
    }

    fn progress(&self) -> ReadProgress {
        ReadProgress::default()
    }
}

/// A table named `upserts` asks for them.
struct Collect(Arc<dyn Sink>, Staged, bool);

impl Sink for Collect {
    fn identity(&self) -> String {
        self.0.identity()
    }

    fn accepts(&self) -> ChangelogMode {
        if self.2 { ChangelogMode::Upsert } else { self.0.accepts() }
    }

    fn metadata(&self) -> Vec<MetadataColumn> {
        vec![]
    }

    fn is_transactional(&self) -> bool {
        true
    }

    fn encoder(&self, metadata: &[String]) -> Result<Box<dyn SinkEncoder>> {
        self.0.encoder(metadata)
    }

    fn open(&self, context: WriterContext) -> Result<Writer> {
        let collector =
            Collector { run: context.run_id, open: String::new(), stage: self.1.clone() };
        Ok(Writer::Transactional(Box::new(collector)))
    }
}

struct Collector {
    run: String,
    open: String,
    stage: Staged,
}

impl Stage {
    fn fate(&mut self) -> Transaction {
        if self.dice.f64() < self.losses { Transaction::Lost } else { Transaction::Intact }
    }
}

impl TransactionalWriter for Collector {
    fn recover(&mut self, known: u64) -> Result<u64> {
        self.open.clear();
        let committed = self.stage.0.lock().committed.get(&self.run).copied().unwrap_or(0);
        assert!(committed >= known);
        Ok(committed)
    }

    fn write(&mut self, parcel: &Bytes) -> Result<Transaction> {
        // A count of rows follows the text.
        self.open += str::from_utf8(&parcel[..parcel.len() - 8]).unwrap();
        Ok(Transaction::Intact)
    }

    fn commit(&mut self, parcels: u64) -> Result<Transaction> {
        let stage = &mut *self.stage.0.lock();
        if stage.cue == (Cue::CrashAtCommit { after: false }) {
            return Err(Diagnostic::new(CRASH));
        } else if stage.fate() == Transaction::Lost {
            return Ok(Transaction::Lost);
        }
        stage.printed += &std::mem::take(&mut self.open);
        stage.committed.insert(self.run.clone(), parcels);
        if stage.cue == (Cue::CrashAtCommit { after: true }) {
            return Err(Diagnostic::new(CRASH));
        }
        // A commit can succeed and still look lost.
        Ok(stage.fate())
    }
}
