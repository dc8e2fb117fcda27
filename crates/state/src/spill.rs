//! Scratch space on local disk for state that does not fit in memory. It is never read after a
//! crash: checkpoints alone are durable.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use fjall::{Database, Keyspace, KeyspaceCreateOptions};
use weir_core::{Diagnostic, Result};

const FOLDER_PREFIX: &str = "weir-spill-";
const LOCK_FILE: &str = "in-use";

/// One job's scratch space, made when first needed and removed when dropped.
pub struct Spill {
    parent: PathBuf,
    memory: u64,
    opened: OnceLock<Result<Opened>>,
    next_prefix: AtomicU32,
    /// Bytes in the tree's write buffer.
    buffered: AtomicU64,
}

struct Opened {
    keyspace: Keyspace,
    _database: Database,
    _lock: File,
    _folder: tempfile::TempDir,
}

impl Spill {
    /// `memory` is for the tree's own write buffers and cache.
    pub fn new(parent: PathBuf, memory: u64) -> Self {
        Self {
            parent,
            memory,
            opened: OnceLock::new(),
            next_prefix: AtomicU32::new(0),
            buffered: AtomicU64::new(0),
        }
    }

    /// Sets one store's keys apart from the others'.
    pub(crate) fn new_prefix(&self) -> [u8; 4] {
        self.next_prefix.fetch_add(1, Ordering::Relaxed).to_be_bytes()
    }

    /// Stores a value, or with `None` removes it.
    pub(crate) fn write(&self, key: &[u8], value: Option<&[u8]>) -> Result<()> {
        const ENTRY_OVERHEAD: usize = 128;
        let bytes = (ENTRY_OVERHEAD + value.map_or(0, <[u8]>::len)) as u64;
        self.with(|tree| {
            value.map_or_else(|| tree.remove(key), |value| tree.insert(key, value))?;
            // Left to itself, the tree asks its thread for a new buffer at every write to a full
            // one. That can fill the thread's queue, which it then blocks on for ever.
            if self.buffered.fetch_add(bytes, Ordering::Relaxed)
                > (self.memory / 8).clamp(2 << 20, 32 << 20)
            {
                self.buffered.store(0, Ordering::Relaxed);
                tree.rotate_memtable()?;
            }
            Ok(())
        })
    }

    /// Runs an operation on the tree. Writes go through [`Self::write`].
    pub(crate) fn with<T>(&self, run: impl FnOnce(&Keyspace) -> fjall::Result<T>) -> Result<T> {
        let opened = self.opened.get_or_init(|| self.open().map_err(|error| self.failed(error)));
        run(&opened.as_ref().map_err(Clone::clone)?.keyspace).map_err(|error| self.failed(error))
    }

    fn failed(&self, error: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("cannot spill state to {}: {error}", self.parent.display()))
            .hint("Free space there, or name another folder in `io.tmp.dirs`.")
    }

    fn open(&self) -> fjall::Result<Opened> {
        use std::os::unix::fs::PermissionsExt;
        remove_abandoned(&self.parent);
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(&self.parent)?;
        // Locked before it has its name, or another job could take this folder for abandoned.
        let lock = File::create(folder.path().join("opening"))?;
        lock.lock()?;
        fs::rename(folder.path().join("opening"), folder.path().join(LOCK_FILE))?;
        let database = Database::builder(folder.path().join("tree"))
            .cache_size(self.memory / 2)
            .manual_journal_persist(true)
            .worker_threads(1)
            .open()?;
        let options = || {
            KeyspaceCreateOptions::default()
                .manual_journal_persist(true)
                .max_memtable_size(u64::MAX)
        };
        let keyspace = database.keyspace("state", options)?;
        Ok(Opened { keyspace, _database: database, _lock: lock, _folder: folder })
    }
}

/// Removes the scratch folders of killed jobs: the kernel has released their locks.
fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(FOLDER_PREFIX)
            && File::open(entry.path().join(LOCK_FILE)).is_ok_and(|lock| lock.try_lock().is_ok())
            && let Err(error) = fs::remove_dir_all(entry.path())
        {
            log::debug!("cannot remove {}: {error}", entry.path().display());
        }
    }
}
