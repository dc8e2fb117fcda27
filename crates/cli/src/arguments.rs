use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use weir::{Options, Result, Runner, Script, Start, read_config_folder};

/// Runs Apache Flink SQL scripts.
#[derive(Parser)]
#[command(name = "weir", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a script's statements in order, resuming where its last run was cut off
    #[command(
        after_help = "Example:\n  weir run job.sql -p 4 -D execution.checkpointing.interval=30s"
    )]
    Run(Job),
    /// Plan a script without connecting to anything, and report each statement that would fail
    Check(Job),
    /// Run the risk-control job on generated payments, and print its alerts
    Demo {
        /// How many payments to generate
        #[arg(long, value_name = "N", default_value = "200000")]
        events: NonZeroU64,
    },
}

#[derive(Args)]
pub struct Job {
    #[arg(value_name = "SCRIPT.sql")]
    script: PathBuf,
    /// Worker threads [default: the usable cores]
    #[arg(short, long, value_name = "N")]
    parallelism: Option<NonZeroUsize>,
    /// A setting, as with SET
    #[arg(short = 'D', value_name = "KEY=VALUE", value_parser = key_and_value)]
    settings: Vec<(String, String)>,
    /// A Flink conf folder [default: $FLINK_CONF_DIR]
    #[arg(long, value_name = "DIR")]
    config: Option<PathBuf>,
    /// A file of declarations and settings to run first
    #[arg(short, long, value_name = "INIT.sql")]
    init: Option<PathBuf>,
    /// Start from this checkpoint, or the latest in this folder
    #[arg(short = 's', long, alias = "fromSavepoint", value_name = "PATH")]
    from_savepoint: Option<String>,
    /// Allow dropping state that no longer fits the script
    #[arg(short = 'n', long, alias = "allowNonRestoredState")]
    allow_non_restored_state: bool,
    /// Start over, whatever an earlier run left
    #[arg(long, conflicts_with = "from_savepoint")]
    fresh: bool,
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or("expected KEY=VALUE")
}

impl Job {
    pub fn load(self) -> Result<(Runner, Script)> {
        let mut settings = Options::from_iter(self.settings);
        if let Some(workers) = self.parallelism {
            settings.set("parallelism.default", workers.to_string(), None);
        }
        if self.allow_non_restored_state {
            settings.set("execution.state-recovery.ignore-unclaimed-state", "true", None);
        }
        let config = self.config.or_else(|| {
            std::env::var_os("FLINK_CONF_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from)
        });
        let runner = Runner {
            defaults: config.as_deref().map(read_config_folder).transpose()?.unwrap_or_default(),
            settings,
            init: self.init.as_deref().map(Script::read).transpose()?,
            start: match self.from_savepoint {
                Some(uri) => Start::From(weir::local_path(&uri)?),
                None if self.fresh => Start::Fresh,
                None => Start::Resume,
            },
            ..Runner::default()
        };
        Ok((runner, Script::read(&self.script)?))
    }
}
