//! Runs the `weir` binary on a script, in a folder of its own.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// Far beyond anything but a hang.
const PATIENCE: Duration = Duration::from_secs(180);

#[track_caller]
pub fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in:\n{text}");
}

/// A working folder that holds a script and its checkpoints.
pub struct Job(TempDir);

impl Job {
    pub fn new(script: &str) -> Self {
        let job = Self(TempDir::new().unwrap());
        job.write("job.sql", script);
        job
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// The file appears whole.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(".draft"), content).unwrap();
        fs::rename(self.path(".draft"), self.path(name)).unwrap();
    }

    pub fn start(&self, parallelism: usize) -> Running {
        let (stdout, stderr) = (self.path(".stdout"), self.path(".stderr"));
        let child = Command::new(env!("CARGO_BIN_EXE_weir"))
            .args(["run", "job.sql", "-p", &parallelism.to_string()])
            .current_dir(self.0.path())
            .env("XDG_STATE_HOME", self.path(".state"))
            .env_remove("FLINK_CONF_DIR")
            .stdin(Stdio::null())
            .stdout(File::create(&stdout).unwrap())
            .stderr(File::create(&stderr).unwrap())
            .spawn()
            .unwrap();
        Running { child, stdout, stderr }
    }

    /// Runs to the end, and gives the printed lines in sorted order.
    #[track_caller]
    pub fn run(&self) -> Vec<String> {
        self.start(2).finish()
    }

    /// Runs to a failure, and gives the report.
    #[track_caller]
    pub fn fail(&self) -> String {
        let mut running = self.start(2);
        assert_eq!(running.exit_code(), Some(1), "{}", running.log());
        running.log()
    }
}

/// Dropping it is `kill -9`.
pub struct Running {
    child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Running {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.stderr).unwrap()
    }

    fn printed(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            fs::read_to_string(&self.stdout).unwrap().lines().map(String::from).collect();
        lines.sort();
        lines
    }

    /// Fails at once, with the log, if the job does.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut has_happened: impl FnMut() -> bool) {
        wait_until(what, || {
            let exit = self.child.try_wait().unwrap();
            let has_happened = has_happened();
            assert!(has_happened || exit.is_none(), "it ended before {what}:\n{}", self.log());
            has_happened
        });
    }

    #[track_caller]
    pub fn wait_for_lines(&mut self, count: usize) {
        let stdout = self.stdout.clone();
        self.wait_until("it printed enough", || {
            fs::read_to_string(&stdout).unwrap().lines().count() >= count
        });
    }

    fn exit_code(&mut self) -> Option<i32> {
        wait_until("the job ends", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    pub fn finish(mut self) -> Vec<String> {
        assert_eq!(self.exit_code(), Some(0), "{}", self.log());
        self.printed()
    }

    /// As Ctrl-C does.
    #[track_caller]
    pub fn stop(self) -> Vec<String> {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.finish()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
