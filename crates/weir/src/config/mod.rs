//! The settings of `SET`, `-D` and Flink's configuration files that concern running a job.

mod folder;
mod keys;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub use folder::read_config_folder;
pub use keys::KeyChecker;
use weir_core::options::{ByteSize, OptionReader, OptionSet, Options, reference_table};
use weir_core::{Diagnostic, Result, option_enum, options};
use weir_runtime::MAX_WORKERS;
use weir_sql::TableConfig;

/// The share of the process's memory that state may fill. The rest is for batches in flight,
/// outboxes, checkpoints on their way to disk, and what the allocator holds back.
const STATE_SHARE: f64 = 0.5;

options! {
    pub struct RunOptions {
        /// Worker threads. By default, one for each usable core.
        "parallelism.default" => parallelism: Option<NonZeroUsize>,
        /// Overrides `parallelism.default`, unless it is -1.
        "table.exec.resource.default-parallelism" => table_parallelism: i64 = "-1",
        /// The name by which a script's checkpoints are found again. By default, its path.
        "pipeline.name" => name: Option<String>,
        /// By default 10 s for an unbounded `INSERT`, 100 ms if it has a transactional sink, and
        /// no checkpoints for a bounded one. 0 turns them off.
        "execution.checkpointing.interval" => interval: Option<Duration>,
        /// The least time from the end of one checkpoint to the start of the next.
        "execution.checkpointing.min-pause" => min_pause: Duration = "0 ms",
        /// A local folder or `file://` URI. By default `$XDG_STATE_HOME/weir`, or
        /// `~/.local/state/weir`.
        "execution.checkpointing.dir" | "state.checkpoints.dir" | "state.backend.fs.checkpointdir"
            => folder: Option<String>,
        /// Checkpoints are always exactly-once, which satisfies both.
        "execution.checkpointing.mode" => mode: CheckpointMode = "EXACTLY_ONCE",
        /// How many checkpoints to keep.
        "execution.checkpointing.num-retained" | "state.checkpoints.num-retained"
            => retained: NonZeroUsize = "1",
        /// A checkpoint to start from, as with `-s`.
        "execution.state-recovery.path" | "execution.savepoint.path" => start_from: Option<String>,
        /// Lets a job start although some of the checkpoint's state no longer fits, as with `-n`.
        "execution.state-recovery.ignore-unclaimed-state"
            | "execution.savepoint.ignore-unclaimed-state" => may_drop_state: bool = "false",
        /// With `hashmap`, a job whose state outgrows memory fails instead of spilling to disk.
        "state.backend.type" | "state.backend" => backend: Backend = "rocksdb",
        /// Half of it is for state. By default, half of the machine's or the cgroup's memory.
        "taskmanager.memory.process.size" => memory: Option<ByteSize>,
        /// Where state spills: the first of these folders. By default, the system's.
        "io.tmp.dirs" | "taskmanager.tmp.dirs" => scratch: Option<String>,
    }
}

option_enum! {
    pub enum CheckpointMode { "EXACTLY_ONCE" => ExactlyOnce, "AT_LEAST_ONCE" => AtLeastOnce }
}

option_enum! {
    pub enum Backend {
        "rocksdb" => RocksDb,
        "forst" => ForSt,
        "hashmap" => HashMap,
        "filesystem" => OldFileSystem,
        "jobmanager" => OldJobManager,
    }
}

impl RunOptions {
    pub fn new(config: &Options) -> Result<Self> {
        let mut reader = OptionReader::new(config);
        let options: Self = reader.read("")?;
        if options.workers() > MAX_WORKERS {
            let key = if options.table_parallelism > 0 {
                "table.exec.resource.default-parallelism"
            } else {
                "parallelism.default"
            };
            return Err(reader
                .invalid(key, format!("cannot be more than {MAX_WORKERS}"))
                .hint("One worker for each core is the fastest."));
        }
        Ok(options)
    }

    pub fn workers(&self) -> usize {
        let overriding = usize::try_from(self.table_parallelism).ok().and_then(NonZeroUsize::new);
        let cores =
            || std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_WORKERS));
        overriding.or(self.parallelism).map_or_else(cores, NonZeroUsize::get)
    }

    pub fn state_memory(&self) -> u64 {
        let process = self.memory.map_or_else(|| usable_memory() / 2, |size| size.0);
        (process as f64 * STATE_SHARE) as u64
    }

    pub fn spill_folder(&self) -> Option<PathBuf> {
        let first =
            self.scratch.as_deref().and_then(|folders| folders.split([',', '|', ':']).next());
        let folder = first.map_or_else(std::env::temp_dir, PathBuf::from);
        matches!(self.backend, Backend::RocksDb | Backend::ForSt).then_some(folder)
    }

    /// The folder in which each script has one of its own.
    pub fn checkpoint_root(&self) -> Result<PathBuf> {
        self.folder.as_deref().map_or_else(state_folder, local_path)
    }
}

pub fn state_folder() -> Result<PathBuf> {
    let state_home =
        std::env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let state_home = state_home.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    state_home.map(|home| home.join("weir")).ok_or_else(|| {
        Diagnostic::new("there is no home folder to keep checkpoints in")
            .hint("Set `execution.checkpointing.dir`.")
    })
}

pub fn local_path(uri: &str) -> Result<PathBuf> {
    match uri.split_once("://") {
        Some(("file", path)) => Ok(path.into()),
        Some((scheme, _)) => {
            Err(Diagnostic::unsupported(format!("keeping checkpoints on `{scheme}://`"))
                .hint("Set `execution.checkpointing.dir` to a local folder."))
        }
        None => Ok(uri.strip_prefix("file:").unwrap_or(uri).into()),
    }
}

fn usable_memory() -> u64 {
    const WHEN_UNKNOWN: u64 = 2 << 30;
    let Ok(mut system) = sysinfo::System::new() else { return WHEN_UNKNOWN };
    system.refresh_memory();
    system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)
}

/// The tables of the manual's page of settings.
pub fn settings_reference() -> String {
    let [running, sql] = [RunOptions::declarations(), TableConfig::declarations()]
        .map(|set| reference_table("", &set));
    format!("## Running\n\n{running}\n## SQL\n\n{sql}")
}
