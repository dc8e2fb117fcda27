//! One job from start to end: restoring, starting its threads, and winding them down.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use weir_core::connector::WriterContext;
use weir_core::{Diagnostic, Result};
use weir_plan::{JobPlan, NodeId, Op, Write};
use weir_state::checkpoint::{Folder, JobCheckpoint, SinkCheckpoint, SourceCheckpoint, StateFiles};
use weir_state::{Overflow, Spill, WorkerState};

use crate::board::Board;
use crate::checkpoint::{
    Checkpointing, Coordinator, Publisher, Restore, Snapshot, connector_names,
};
use crate::rejected::RejectedRows;
use crate::sink::{Outbox, start_writer};
use crate::{Control, worker};

/// Expressions are evaluated recursively. Pages that are never touched cost nothing.
const WORKER_STACK_BYTES: usize = 64 << 20;
/// How long an ended job waits for a writer that is stuck in a call.
const WRITER_PATIENCE: Duration = Duration::from_secs(2);

pub struct Settings {
    pub workers: usize,
    /// Letters, digits and dashes that tell this script from others.
    pub script_id: String,
    /// The job's number in its script.
    pub job: usize,
    /// Where the script keeps rejected rows.
    pub folder: Folder,
    /// Bytes for state, over all workers.
    pub state_memory: u64,
    /// Where state goes beyond that. Without it, the job fails there.
    pub spill_folder: Option<PathBuf>,
    pub checkpointing: Option<Checkpointing>,
    pub restore: Option<Restore>,
    /// Whether a job without checkpoints that is stopped still commits its output so far.
    pub commits_when_stopped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The input has ended, and all output is committed.
    Finished,
    Stopped,
}

/// What all of a job's threads share.
pub struct Job {
    pub plan: JobPlan,
    pub board: Arc<Board>,
    /// Of sources and sinks, in checkpoints.
    pub names: BTreeMap<NodeId, String>,
    pub outboxes: BTreeMap<NodeId, Arc<Outbox>>,
    pub restored: JobCheckpoint,
    pub is_checkpointed: bool,
    pub rejected: RejectedRows,
}

impl Job {
    pub fn restored_source(&self, node: NodeId) -> Option<&SourceCheckpoint> {
        self.restored.sources.get(&self.names[&node])
    }
}

fn writes(plan: &JobPlan) -> impl Iterator<Item = (NodeId, &Write)> {
    plan.nodes.iter().enumerate().filter_map(|(id, node)| {
        if let Op::Write(write) = &node.op { Some((id, write)) } else { None }
    })
}

/// Runs the job on the calling thread and its own, until it ends, fails or is stopped.
pub fn run(plan: JobPlan, mut settings: Settings, control: &Control) -> Result<Ending> {
    let (job, state_files) = restore(plan, &mut settings)?;
    let (job, mut writers) = (Arc::new(job), vec![]);
    control.attach(Some(job.board.clone()));
    let ending = start_sinks(&job, &mut settings, &mut writers)
        .and_then(|publisher| run_workers(&job, &settings, state_files, publisher));

    job.outboxes.values().for_each(|outbox| outbox.close());
    let deadline = Instant::now() + WRITER_PATIENCE;
    writers.iter().for_each(|ended| {
        _ = ended.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    });
    control.attach(None);
    job.rejected.summarise();
    ending
}

fn restore(plan: JobPlan, settings: &mut Settings) -> Result<(Job, Option<Arc<StateFiles>>)> {
    let (board, names) = (Arc::new(Board::new(settings.workers)), connector_names(&plan));
    let is_checkpointed = settings.checkpointing.is_some();
    let mut outboxes = BTreeMap::new();
    for (id, write) in writes(&plan) {
        let held = settings
            .restore
            .as_ref()
            .map(|restore| restore.undelivered(&names[&id]))
            .transpose()?;
        let outbox = Outbox::new(
            board.clone(),
            write.sink.is_transactional(),
            is_checkpointed,
            held.unwrap_or_default(),
        );
        outboxes.insert(id, Arc::new(outbox));
    }
    let (mut restored, mut state_files) = (JobCheckpoint::default(), None);
    if let Some(restore) = settings.restore.take() {
        let (folder, checkpoint) =
            restore.adopt(&plan, settings.checkpointing.as_ref().map(|c| &*c.folder))?;
        state_files = Some(Arc::new(StateFiles::open(&folder, &checkpoint.files)?));
        restored = checkpoint;
    }
    restored.job = settings.job;
    let rejected = RejectedRows::new(settings.folder.clone(), board.clone());
    Ok((Job { plan, board, names, outboxes, restored, is_checkpointed, rejected }, state_files))
}

fn start_sinks(
    job: &Job,
    settings: &mut Settings,
    writers: &mut Vec<Receiver<()>>,
) -> Result<Option<Publisher>> {
    let mut start = job.restored.clone();
    for (index, (id, _)) in writes(&job.plan).enumerate() {
        // After an edit, a sink that is kept may have the id that a new one would get.
        let mut ids =
            (index..).map(|index| format!("{}-{}-{index}", settings.script_id, settings.job));
        let sink_id =
            ids.find(|id| start.sinks.values().all(|sink| sink.sink_id != *id)).unwrap_or_default();
        let run_id = uuid::Uuid::new_v4().simple().to_string();
        start.sinks.entry(job.names[&id].clone()).or_insert(SinkCheckpoint {
            sink_id,
            run_id,
            ..Default::default()
        });
    }
    let generation = settings
        .checkpointing
        .as_ref()
        .map_or(0, |checkpointing| checkpointing.folder.generation());
    let mut publisher =
        settings.checkpointing.take().map(|c| Publisher::new(c, job.names.clone(), start.clone()));
    if let Some(publisher) = &mut publisher {
        // Opening a sink discards what was staged after this checkpoint. Publishing it again
        // first keeps a later one, from a run that has been fenced, from ever being chosen.
        let held: Vec<_> =
            job.outboxes.iter().map(|(id, outbox)| (*id, outbox.undelivered())).collect();
        let (sources, operators) = (start.sources.clone(), start.operators.clone());
        publisher.publish(Snapshot { sources, operators, changes: vec![] }, &held)?;
    }
    for (id, write) in writes(&job.plan) {
        let SinkCheckpoint { sink_id, run_id, prepared, .. } = start.sinks[&job.names[&id]].clone();
        let restored = job.restored.sinks.contains_key(&job.names[&id]).then_some(prepared);
        let context = WriterContext { sink_id, run_id, generation, restored };
        writers.push(start_writer(write, context, job.outboxes[&id].clone(), job.board.clone())?);
    }
    Ok(publisher)
}

fn run_workers(
    job: &Arc<Job>,
    settings: &Settings,
    restore: Option<Arc<StateFiles>>,
    publisher: Option<Publisher>,
) -> Result<Ending> {
    let (board, workers) = (&job.board, settings.workers);
    // The tree on disk has buffers and a cache of its own.
    let spill_memory = if settings.spill_folder.is_some() { settings.state_memory / 8 } else { 0 };
    let spill =
        settings.spill_folder.clone().map(|folder| Arc::new(Spill::new(folder, spill_memory)));
    let overflow = spill.map_or(Overflow::Fail, Overflow::Spill);
    let budget = (settings.state_memory - spill_memory) as usize / workers;
    let checkpoints = publisher.as_ref().map(|publisher| publisher.settings.folder.clone());
    // Each worker lets go of the restored files once it has read them.
    let (shared, restores) = (job.clone(), Mutex::new(vec![restore; workers]));
    let config =
        if workers == 1 { timely::Config::thread() } else { timely::Config::process(workers) };
    let config = timely::Config { worker: config.worker.idle_spin(Duration::ZERO), ..config };
    let threads = timely::execute(config, move |worker| {
        let (checkpoints, restore) = (checkpoints.clone(), restores.lock().pop().flatten());
        let state = WorkerState {
            worker: worker.index(),
            workers,
            budget,
            overflow: overflow.clone(),
            checkpoints,
            restore,
        };
        stacker::grow(WORKER_STACK_BYTES, || {
            shared.board.guard(|| worker::run(worker, shared.clone(), state))
        });
        worker
            .installed_dataflows()
            .into_iter()
            .for_each(|dataflow| worker.drop_dataflow(dataflow));
    });
    let threads =
        threads.map_err(cannot_spawn).inspect_err(|failure| board.fail(failure.clone()))?;

    let mut ending = None;
    board.guard(|| {
        Coordinator { job, publisher }
            .run(settings.commits_when_stopped)
            .map(|ended| ending = Some(ended))
    });
    board.dismiss_workers();
    threads.join();
    board
        .wait_for(Some(Instant::now()), |_| ending)?
        .ok_or_else(|| Diagnostic::internal("the job vanished"))
}

pub fn cannot_spawn(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot start a thread: {error}"))
        .hint("Lower the parallelism, or raise the limit on threads.")
}
