//! Running an `INSERT` job: skipping it, resuming it or starting it, and noting how it ended.

use std::time::Duration;

use weir_core::{Diagnostic, Result, Span};
use weir_plan::{JobPlan, Op};
use weir_runtime::{Checkpointing, Control, Ending, Restore, Settings};
use weir_state::checkpoint::{Folder, Manifest};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::RunOptions;
use crate::progress::Progress;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);
/// Readers see a transaction's rows only at the next checkpoint.
const TRANSACTIONAL_INTERVAL: Duration = Duration::from_millis(100);

pub struct Insert<'a> {
    pub plan: JobPlan,
    pub span: Span,
    /// Nothing follows it in the script.
    pub is_last: bool,
    pub options: &'a RunOptions,
    pub settings: Settings,
    pub progress: &'a mut Progress,
    /// The checkpoint that the user named, until a job has started from it.
    pub named: &'a mut Option<(Folder, Manifest)>,
}

impl Insert<'_> {
    pub fn run(mut self, control: &Control) -> Result<Ending> {
        let (job, fingerprint) = (self.settings.job, self.fingerprint());
        let finished_in_named =
            self.named.as_ref().and_then(|(_, manifest)| manifest.finished_jobs.get(&job));
        if self.progress.has_finished(job, &fingerprint) || finished_in_named == Some(&fingerprint)
        {
            log::info!(
                "skipping the job at {:?}, which has finished before; --fresh runs it again",
                self.span
            );
            self.progress.keep_finished(job, fingerprint);
            return Ok(Ending::Finished);
        }
        self.prepare_checkpoints().map_err(|error| error.at(self.span.clone()))?;
        // A bounded job starts over, so what it has written so far would be doubled.
        self.settings.commits_when_stopped = !self.plan.is_bounded();

        let is_checkpointed = self.settings.checkpointing.is_some();
        let ending = weir_runtime::run(self.plan, self.settings, control)?;
        match ending {
            Ending::Finished if is_checkpointed || !self.is_last => {
                self.progress.record_finished(
                    job,
                    fingerprint,
                    is_checkpointed,
                    self.options.retained.get(),
                )?;
            }
            Ending::Finished => {}
            Ending::Stopped if is_checkpointed => log::info!(
                "stopped; running the script again resumes from the checkpoint in {}",
                self.progress.folder.path().display()
            ),
            Ending::Stopped => {
                log::warn!("stopped; this job takes no checkpoints, so it will start over")
            }
        }
        Ok(ending)
    }

    /// Changes when the job would write something else.
    fn fingerprint(&self) -> String {
        let tables: Vec<_> = weir_runtime::connector_names(&self.plan).into_values().collect();
        format!("{:016x}", xxh3_64(format!("{}{tables:?}", self.plan).as_bytes()))
    }

    fn interval(&self) -> Option<Duration> {
        let mut nodes = self.plan.nodes.iter();
        let is_transactional =
            nodes.any(|node| matches!(&node.op, Op::Write(write) if write.sink.is_transactional()));
        let default = if is_transactional { TRANSACTIONAL_INTERVAL } else { DEFAULT_INTERVAL };
        self.options
            .interval
            .or((!self.plan.is_bounded()).then_some(default))
            .filter(|interval| !interval.is_zero())
    }

    fn starting_point(&self) -> Option<Restore> {
        let (folder, checkpoint) = match &self.named {
            Some((folder, manifest)) => (folder, manifest.job.as_ref()?),
            None => (&self.progress.folder, self.progress.unfinished()?),
        };
        // A job without checkpoints can run ahead of the unfinished one and do it no harm.
        let is_ahead =
            checkpoint.job != self.settings.job && self.interval().is_none() && !self.is_last;
        (!is_ahead).then(|| Restore { folder: folder.clone(), checkpoint: checkpoint.clone() })
    }

    fn prepare_checkpoints(&mut self) -> Result<()> {
        let start = self.starting_point();
        // A job that resumes has output to commit, so it goes on taking checkpoints.
        let Some(interval) = self.interval().or(start.as_ref().map(|_| DEFAULT_INTERVAL)) else {
            return Ok(());
        };
        self.options.checkpoint_root()?;
        // Refuse before claiming, so that a mistaken start leaves a running job alone.
        start.map_or(Ok(()), |start| self.vet(&start))?;
        let folder = self.progress.claim(self.options.retained.get())?;
        let (min_pause, finished_jobs) =
            (self.options.min_pause, self.progress.finished_before(self.settings.job));
        self.settings.checkpointing =
            Some(Checkpointing { folder, interval, min_pause, finished_jobs });
        self.settings.restore = self.starting_point();
        *self.named = None;
        if let Some(Restore { folder, checkpoint }) = &self.settings.restore {
            let (number, folder) = (checkpoint.checkpoint, folder.path().display());
            log::info!("resuming the job at {:?} from checkpoint {number} in {folder}", self.span);
        }
        Ok(())
    }

    /// Refuses a start that would lose state, or that looks like another job's.
    fn vet(&self, start: &Restore) -> Result<()> {
        let (fit, folder) = (start.fit(&self.plan), start.folder.path().display());
        let refuse = |message: String, hint: String| {
            let lost = fit.lost.iter().map(|lost| format!("Only in the checkpoint: {lost}"));
            let new = fit.new.iter().map(|new| format!("Only in the script: {new}"));
            Err(lost.chain(new).fold(Diagnostic::new(message).hint(hint), Diagnostic::detail))
        };
        if fit.has_other_tables && self.named.is_none() {
            return refuse(
                "this script has an unfinished job that read or wrote other tables".into(),
                format!(
                    "Start over with --fresh, or keep the state that still fits with -s {folder}"
                ),
            );
        } else if !fit.lost.is_empty() && !self.options.may_drop_state {
            return refuse(
                format!("some state of the checkpoint in {folder} no longer fits this job"),
                "Drop that state with -n, or start over with --fresh.".into(),
            );
        }
        fit.lost.iter().for_each(|lost| log::warn!("dropping state: {lost}"));
        fit.new.iter().for_each(|new| log::info!("starting anew: {new}"));
        Ok(())
    }
}
