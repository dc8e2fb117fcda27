//! Writing each checkpoint's files and manifest, and compacting the files in the background.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use weir_core::{Diagnostic, Result};
use weir_plan::NodeId;
use weir_state::checkpoint::{
    FileEntry, JobCheckpoint, Manifest, StateFiles, compact, run_worth_compacting,
};

use super::{Checkpointing, Snapshot};
use crate::board::unix_millis;
use crate::sink::Undelivered;

pub struct Publisher {
    pub settings: Checkpointing,
    names: BTreeMap<NodeId, String>,
    latest: JobCheckpoint,
    compaction: Option<Compaction>,
}

struct Compaction {
    /// The files that it replaces.
    run: Range<usize>,
    abandoned: Arc<AtomicBool>,
    thread: JoinHandle<Result<FileEntry>>,
}

impl Publisher {
    /// `start` names only files that are in the folder.
    pub fn new(
        settings: Checkpointing,
        names: BTreeMap<NodeId, String>,
        start: JobCheckpoint,
    ) -> Self {
        Self { settings, names, latest: start, compaction: None }
    }

    /// Gives the checkpoint's number.
    pub fn publish(&mut self, snapshot: Snapshot, sinks: &[(NodeId, Undelivered)]) -> Result<u64> {
        // A newer run removes this one's files, and then being fenced is the cause.
        self.adopt_compaction()
            .or_else(|error| self.settings.folder.check_claim().and(Err(error)))?;
        let (folder, latest) = (&self.settings.folder, &mut self.latest);
        let mut data = None;
        for changes in snapshot.changes {
            latest.files.extend(changes.write(folder, &mut data)?);
        }
        for (node, held) in sinks {
            let name = &self.names[node];
            let sink = latest.sinks.entry(name.clone()).or_default();
            let end = held.first + held.parcels.len() as u64;
            sink.files.retain(|(_, file_end)| *file_end > held.first);
            let stored = sink.files.last().map_or(held.first, |(_, file_end)| *file_end);
            if stored < end {
                let data = folder.create_data_once(&mut data)?;
                (stored..end).try_for_each(|n| {
                    data.add_parcel(name, n, &held.parcels[(n - held.first) as usize])
                })?;
                sink.files.push((data.name().to_owned(), end));
            }
            (sink.prepared, sink.pending) = (held.prepared.clone(), held.first..end);
        }
        let file = data.map(|data| data.finish()).transpose()?;
        latest.files.extend(file.filter(|file| file.state_bytes > 0));
        (latest.sources, latest.operators) = (snapshot.sources, snapshot.operators);
        (latest.checkpoint, latest.taken_at) = (latest.checkpoint + 1, unix_millis());
        folder.publish(&Manifest {
            finished_jobs: self.settings.finished_jobs.clone(),
            job: Some(latest.clone()),
        })?;
        self.start_compaction()?;
        Ok(self.latest.checkpoint)
    }

    fn start_compaction(&mut self) -> Result<()> {
        let files = &self.latest.files;
        let Some(run) = run_worth_compacting(files).filter(|_| self.compaction.is_none()) else {
            return Ok(());
        };
        let (run, abandoned) = (run.start..files.len(), Arc::new(AtomicBool::new(false)));
        let (folder, inputs) = (self.settings.folder.clone(), files[run.clone()].to_vec());
        let (is_oldest, flag) = (run.start == 0, abandoned.clone());
        let merge = move || {
            let check = || {
                if flag.load(Ordering::Relaxed) {
                    Err(Diagnostic::new("the job has ended"))
                } else {
                    Ok(())
                }
            };
            let out = folder.create_data()?;
            let name = out.name().to_owned();
            let merged = StateFiles::open(&folder, &inputs)
                .and_then(|files| compact(&files, is_oldest, |_| true, check, out));
            merged.or_else(|failure| folder.remove(&name).and(Err(failure)))
        };
        let thread = std::thread::Builder::new().name("weir-compact".into()).spawn(merge);
        self.compaction =
            Some(Compaction { run, abandoned, thread: thread.map_err(crate::job::cannot_spawn)? });
        Ok(())
    }

    fn adopt_compaction(&mut self) -> Result<()> {
        if let Some(done) = self.compaction.take_if(|compaction| compaction.thread.is_finished()) {
            let merged =
                done.thread.join().map_err(|_| Diagnostic::internal("compaction panicked"))??;
            self.latest.files.splice(done.run, [merged]);
        }
        Ok(())
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        if let Some(compaction) = self.compaction.take() {
            compaction.abandoned.store(true, Ordering::Relaxed);
            if let Ok(Ok(unused)) = compaction.thread.join() {
                // The next run clears it away if this fails.
                _ = self.settings.folder.remove(&unused.name);
            }
        }
    }
}
