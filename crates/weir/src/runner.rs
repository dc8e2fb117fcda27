//! Running a script's statements in order, each job to its end.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use weir_core::connector::Connectors;
use weir_core::options::Options;
use weir_core::{Diagnostic, Result, Span};
use weir_plan::JobPlan;
use weir_runtime::{Control, Ending, Settings};
use weir_sql::{Outcome, Session, Statement};
use weir_state::checkpoint::{Folder, Manifest};

use crate::Script;
use crate::config::{KeyChecker, RunOptions, local_path, state_folder};
use crate::insert::Insert;
use crate::progress::{Progress, script_id};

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
            Run {
                runner: self,
                script,
                records: BTreeMap::new(),
                inserts: 0,
                named: self.named_checkpoint()?,
            }
            .statements()
        })
    }

    pub(crate) fn named_checkpoint(&self) -> Result<Option<(Folder, Manifest)>> {
        let Start::From(path) = &self.start else { return Ok(None) };
        Folder::open_checkpoint(path).map(Some)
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
    named: Option<(Folder, Manifest)>,
}

impl Run<'_> {
    fn statements(&mut self) -> Result<Ending> {
        let mut session = self.runner.open_session()?;
        let mut statements =
            weir_sql::parse(&self.script.name, &self.script.text).into_iter().peekable();
        if statements.peek().is_none() {
            log::warn!("{} has no statements", self.script.name);
        }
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
        if self.named.as_ref().is_some_and(|(_, manifest)| manifest.job.is_some()) {
            log::warn!("the checkpoint was not used, as only an INSERT can start from one");
        }
        self.records.values_mut().try_for_each(Progress::clear)?;
        Ok(Ending::Finished)
    }

    fn settings(&self, options: &RunOptions) -> Settings {
        let script_id = script_id(options.name.as_ref().unwrap_or(&self.script.identity));
        // A job without checkpoints needs the folder only if it rejects a row.
        let root = options
            .checkpoint_root()
            .or_else(|_| state_folder())
            .unwrap_or_else(|_| std::env::temp_dir());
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
        let settings = self.settings(options);
        // A path in the settings stays there, and must not undo the progress made since.
        let is_untouched = self.inserts == 1
            && self.runner.start == Start::Resume
            && !settings.folder.has_checkpoint();
        if let Some(path) = options.start_from.as_ref().filter(|_| is_untouched) {
            self.named = Some(Folder::open_checkpoint(&local_path(path)?)?);
        }
        let progress = match self.records.entry(settings.folder.path().into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Progress::open(
                settings.folder.clone(),
                self.runner.start != Start::Resume,
            )?),
        };
        Insert { plan, span, is_last, options, settings, progress, named: &mut self.named }
            .run(&self.runner.control)
    }
}

fn print(text: &str) -> Result<Ending> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(Ending::Stopped),
        Err(error) => Err(Diagnostic::new(format!("cannot write to standard output: {error}"))),
        Ok(()) => Ok(Ending::Finished),
    }
}
