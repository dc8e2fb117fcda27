use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use weir::{Options, Result, Runner, Script};

use crate::faults::{CRASH, Cue, Stage, Staged};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A checkpoint folder and a sink that outlive the runs of a script.
pub struct Bench {
    pub folder: tempfile::TempDir,
    pub stage: Staged,
    pub settings: Options,
}

impl Bench {
    pub fn new(seed: u64, largest_batch: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let stage = Stage {
            cue: Cue::None,
            largest_batch,
            dice: fastrand::Rng::with_seed(seed),
            losses: 0.0,
            printed: String::new(),
            committed: Default::default(),
        };
        let path = folder.path().to_str().unwrap();
        let settings = Options::from_iter([
            ("table.local-time-zone", "UTC"),
            ("execution.checkpointing.dir", path),
            ("io.tmp.dirs", path),
        ]);
        Self { folder, stage: Staged(Arc::new(Mutex::new(stage))), settings }
    }

    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.settings.set(key, value, None);
        self
    }

    pub fn runner(&self, workers: usize, cue: Cue) -> Runner {
        self.stage.0.lock().cue = cue;
        let mut settings = self.settings.clone();
        settings.set("parallelism.default", workers.to_string(), None);
        Runner { connectors: Arc::new(self.stage.clone()), settings, ..Runner::default() }
    }

    pub fn run(&self, script: &Script, workers: usize) -> Result<Printed> {
        self.runner(workers, Cue::None).run(script)?;
        Ok(self.printed())
    }

    /// Crashes up to `crashes` times, about every `stride` rows, restarting on 1 to 4 workers.
    pub fn run_with_crashes(
        self,
        script: &Script,
        crashes: usize,
        stride: usize,
    ) -> Result<Printed> {
        let bench = self.with("execution.checkpointing.interval", "1 ms");
        let mut dice = bench.stage.0.lock().dice.fork();
        bench.stage.0.lock().losses = 0.05;
        for _ in 0..crashes {
            let cue = match dice.u8(..6) {
                0 => Cue::CrashAtCommit { after: dice.bool() },
                _ => Cue::Checkpoint(dice.usize(1..=stride), dice.usize(..=stride / 2)),
            };
            match bench.runner(dice.usize(1..=4), cue).run(script) {
                Err(error) if error.message() == CRASH => {}
                ended => return ended.map(|_| bench.printed()),
            }
        }
        bench.run(script, dice.usize(1..=4))
    }

    pub fn printed(&self) -> Printed {
        Printed(self.stage.0.lock().printed.clone())
    }
}

pub struct Printed(pub String);

impl Printed {
    pub fn is_insert_only(&self) -> bool {
        self.0.split_terminator('\n').all(|line| line.starts_with("+I"))
    }

    /// The rows that upserts by the first column leave, sorted.
    pub fn upserted(&self) -> Vec<String> {
        let mut rows = BTreeMap::new();
        for (kind, row) in self.0.lines().map(|line| line.split_at(2)) {
            assert_ne!(kind, "-U");
            rows.insert(row.split(',').next(), (kind != "-D").then(|| row.to_owned()));
        }
        let mut rows: Vec<_> = rows.into_values().flatten().collect();
        rows.sort();
        rows
    }

    /// The rows that the changelog leaves, sorted, or the first retraction of a row it lacks.
    pub fn table(&self) -> Result<Vec<String>, String> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for line in self.0.split_terminator('\n') {
            let count = counts.entry(&line[2..]).or_default();
            *count = count
                .checked_add_signed(if line.starts_with('+') { 1 } else { -1 })
                .ok_or_else(|| format!("nothing to retract for {line}"))?;
        }
        Ok(counts
            .into_iter()
            .flat_map(|(row, count)| std::iter::repeat_n(row.to_owned(), count))
            .collect())
    }
}
