//! Running a script's statements in order, each job to its end.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use weir_core::connector::Connectors;
use weir_core::options::Options;
use weir_core::{Diagnostic, Result, Span};
use weir_plan::{JobPlan, Op};
use weir_runtime::{Checkpointing, Control, Ending, Restore, Settings};
use weir_sql::{Outcome, Session, Statement};
use weir_state::checkpoint::Folder;
use xxhash_rust::xxh3::xxh3_64;

use crate::Script;
use crate::config::{KeyChecker, RunOptions, local_path};
use crate::progress::{Progress, script_id};

const DEFAULT_INTERVAL: Duration = Duration::from_secs(10);
/// Readers see a transaction's rows only at the next checkpoint.
const TRANSACTIONAL_INTERVAL: Duration = Duration::from_millis(100);

/// Where a script starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Start {
    /// Where its last run was cut off, if it was.
    #[default]
    Resume,
    Fresh,
    /// From this checkpoint, or the latest in this folder.
    From(PathBuf),
}

pub struct Runner {
    pub connectors: Arc<dyn Connectors>,
    /// From a configuration file. `settings` and then `SET` override it.
    pub defaults: Options,
    pub settings: Options,
    /// Runs first, and may only declare and set.
    pub init: Option<Script>,
    pub start: Start,
    pub control: Arc<Control>,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            connectors: Arc::new(weir_connectors::Builtin),
            defaults: Options::default(),
            settings: Options::default(),
            init: None,
            start: Start::default(),
            control: Arc::default(),
        }
    }
}

/// A session whose settings are checked as they change.
pub(crate) struct CheckedSession {
    pub session: Session,
    keys: KeyChecker,
}

impl CheckedSession {
    pub fn execute(&mut self, statement: &Statement) -> Result<Outcome> {
        let before = self.session.config().clone();
        let outcome = self.session.execute(statement)?;
        if *self.session.config() != before {
            self.keys.check(self.session.config())?;
        }
        Ok(outcome)
    }
}

impl Runner {
    pub fn run(&self, script: &Script) -> Result<Ending> {
        stacker::grow(weir_sql::STACK_BYTES, || {
            let mut run = Run {
                runner: self,
                script,
                records: BTreeMap::new(),
                inserts: 0,
                start: self.start.clone(),
            };
            run.statements()
        })
    }

    pub(crate) fn open_session(&self) -> Result<CheckedSession> {
        let (mut config, mut keys) = (self.defaults.clone(), KeyChecker::new());
        keys.report_file(&config);
        config.merge(&self.settings);
        keys.check(&config)?;
        let mut session =
            CheckedSession { session: Session::new(self.connectors.clone(), config), keys };
        for statement in self.init.iter().flat_map(|init| weir_sql::parse(&init.name, &init.text)) {
            let statement = statement?;
            if !matches!(session.execute(&statement)?, Outcome::Done) {
                let refusal = Diagnostic::new("an initialisation file can only declare and set");
                return Err(refusal
                    .at(statement.span())
                    .hint("Move this statement to the script."));
            }
        }
        Ok(session)
    }
}

struct Run<'a> {
    runner: &'a Runner,
    script: &'a Script,
    /// By folder, which `SET` can change from job to job.
    records: BTreeMap<PathBuf, Progress>,
    inserts: usize,
    start: Start,
}

impl Run<'_> {
    fn statements(&mut self) -> Result<Ending> {
        let mut session = self.runner.open_session()?;
        let mut statements =
            weir_sql::parse(&self.script.name, &self.script.text).into_iter().peekable();
        while let Some(statement) = statements.next().transpose()? {
            let ending = match session.execute(&statement)? {
                Outcome::Done => Ending::Finished,
                Outcome::Text(text) => print(&text)?,
                Outcome::Query(plan) => {
                    let settings = self.settings(&RunOptions::new(session.session.config())?);
                    weir_runtime::run(
                        plan,
                        Settings { commits_when_stopped: true, ..settings },
                        &self.runner.control,
                    )?
                }
                Outcome::Insert(plan) => {
                    let options = RunOptions::new(session.session.config())?;
                    self.insert(plan, &options, statement.span(), statements.peek().is_none())?
                }
            };
            if ending == Ending::Stopped {
                return Ok(ending);
            }
        }
        self.records.values_mut().try_for_each(Progress::clear)?;
        Ok(Ending::Finished)
    }

    fn settings(&self, options: &RunOptions) -> Settings {
        let script_id = script_id(options.name.as_ref().unwrap_or(&self.script.identity));
        // A job without checkpoints needs the folder only if it rejects a row.
        let root = options.checkpoint_root().unwrap_or_else(|_| std::env::temp_dir());
        Settings {
            workers: options.workers(),
            folder: Folder::new(root.join(&script_id)),
            script_id,
            job: self.inserts,
            state_memory: options.state_memory(),
            spill_folder: options.spill_folder(),
            checkpointing: None,
            restore: None,
            commits_when_stopped: false,
        }
    }

    fn insert(
        &mut self,
        plan: JobPlan,
        options: &RunOptions,
        span: Span,
        is_last: bool,
    ) -> Result<Ending> {
        self.inserts += 1;
        let (mut settings, job) = (self.settings(options), self.inserts);
        let interval = checkpoint_interval(&plan, options);
        interval.map(|_| options.checkpoint_root()).transpose()?;
        // A bounded job starts over, so what it has written so far would be doubled.
        settings.commits_when_stopped = !plan.is_bounded();
        if let (Start::Resume, Some(path), 1) = (&self.start, &options.start_from, job) {
            // This stays in the script, where it must not undo the progress made since.
            if !settings.folder.has_checkpoint() {
                self.start = Start::From(local_path(path)?);
            }
        }
        let progress = match self.records.entry(settings.folder.path().into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Progress::open(
                settings.folder.path().into(),
                self.start != Start::Resume,
            )?),
        };

        let (fingerprint, place) =
            (format!("{:016x}", xxh3_64(plan_identity(&plan).as_bytes())), format!("{span:?}"));
        let named = if let Start::From(path) = &self.start {
            Some(Folder::open_checkpoint(path)?)
        } else {
            None
        };
        if progress.has_finished(job, &fingerprint)
            || named.as_ref().is_some_and(|(_, m)| m.finished_jobs.get(&job) == Some(&fingerprint))
        {
            log::info!(
                "skipping the job at {place}, which has finished before; --fresh runs it again"
            );
            progress.keep_finished(job, fingerprint);
            return Ok(Ending::Finished);
        }
        let choose = |progress: &Progress| match &named {
            Some((folder, manifest)) => manifest
                .job
                .clone()
                .map(|checkpoint| Restore { folder: folder.clone(), checkpoint }),
            // Only a job that takes no checkpoints can run ahead of an unfinished one without harm.
            None => (progress
                .unfinished()
                .filter(|unfinished| unfinished.job == job || interval.is_some() || is_last)
                .cloned())
            .map(|checkpoint| Restore { folder: progress.folder.clone(), checkpoint }),
        };
        // Refuse before claiming, so that a mistaken start leaves a running job alone.
        choose(progress)
            .map(|restore| vet(&restore, &plan, named.is_some(), options.may_drop_state))
            .transpose()
            .map_err(|error| error.at(span))?;
        // A job that resumes has output to commit, so it goes on taking checkpoints.
        if let Some(interval) = interval.or(choose(progress).map(|_| DEFAULT_INTERVAL)) {
            let folder = progress.claim(options.retained.get())?;
            let finished_jobs = progress.finished_before(job);
            settings.checkpointing = Some(Checkpointing {
                folder,
                interval,
                min_pause: options.min_pause,
                finished_jobs,
            });
            settings.restore = choose(progress);
        }
        if let Some(Restore { folder, checkpoint }) = &settings.restore {
            log::info!(
                "resuming the job at {place} from checkpoint {} in {}",
                checkpoint.checkpoint,
                folder.path().display()
            );
            self.start = if named.is_some() { Start::Fresh } else { Start::Resume };
        }

        let (is_checkpointed, folder) = (settings.checkpointing.is_some(), settings.folder.clone());
        let ending = weir_runtime::run(plan, settings, &self.runner.control)?;
        match ending {
            Ending::Finished if is_checkpointed || !is_last => progress.record_finished(
                job,
                fingerprint,
                is_checkpointed,
                options.retained.get(),
            )?,
            Ending::Finished => {}
            Ending::Stopped if is_checkpointed => {
                log::info!(
                    "stopped; running the script again resumes from the checkpoint in {}",
                    folder.path().display()
                );
            }
            Ending::Stopped => {
                log::warn!("stopped; this job takes no checkpoints, so it will start over")
            }
        }
        Ok(ending)
    }
}

fn checkpoint_interval(plan: &JobPlan, options: &RunOptions) -> Option<Duration> {
    let is_transactional = plan
        .nodes
        .iter()
        .any(|node| matches!(&node.op, Op::Write(write) if write.sink.is_transactional()));
    let default = if is_transactional { TRANSACTIONAL_INTERVAL } else { DEFAULT_INTERVAL };
    options
        .interval
        .or((!plan.is_bounded()).then_some(default))
        .filter(|interval| !interval.is_zero())
}

/// Changes when the job would write something else.
fn plan_identity(plan: &JobPlan) -> String {
    let tables: Vec<_> = weir_runtime::connector_names(plan).into_values().collect();
    format!("{plan}{tables:?}")
}

/// Refuses a start that would lose state, or that looks like another job's.
fn vet(restore: &Restore, plan: &JobPlan, is_named: bool, may_drop_state: bool) -> Result<()> {
    let (fit, folder) = (restore.fit(plan), restore.folder.path().display());
    let explained = |refusal: Diagnostic| {
        let lost = fit.lost.iter().map(|lost| format!("Only in the checkpoint: {lost}"));
        lost.chain(fit.new.iter().map(|new| format!("Only in the script: {new}")))
            .fold(refusal, Diagnostic::detail)
    };
    if fit.has_other_tables && !is_named {
        return Err(explained(Diagnostic::new(
            "this script has an unfinished job that read or wrote other tables",
        ))
        .hint(format!(
            "Start over with --fresh, or keep the state that still fits with -s {folder}"
        )));
    } else if !fit.lost.is_empty() && !may_drop_state {
        return Err(explained(Diagnostic::new(format!(
            "some state of the checkpoint in {folder} no longer fits this job"
        )))
        .hint("Drop that state with -n, or start over with --fresh."));
    }
    fit.lost.iter().for_each(|lost| log::warn!("dropping state: {lost}"));
    fit.new.iter().for_each(|new| log::info!("starting anew: {new}"));
    Ok(())
}

fn print(text: &str) -> Result<Ending> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(Ending::Stopped),
        Err(error) => Err(Diagnostic::new(format!("cannot write to standard output: {error}"))),
        Ok(()) => Ok(Ending::Finished),
    }
}
