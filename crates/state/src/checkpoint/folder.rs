//! One script's checkpoint folder, and the right to write in it.
//!
//! Files are named `KIND-GENERATION-SERIAL`. Each run claims the next generation, and the latest
//! checkpoint is the manifest with the greatest generation and serial.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use weir_core::{Diagnostic, Result};

use super::{DataFile, DataFileWriter, Manifest};

const OWNER: &str = "owner";
const MANIFEST: &str = "checkpoint";
const DATA: &str = "data";
const DRAFT: &str = "draft";

pub(super) fn failed(verb: &str, path: &Path, error: io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot {verb} {}: {error}", path.display())).hint(
        "Checkpoints need a writable folder with free space. Mend this one, or name another in \
         `execution.checkpointing.dir`.",
    )
}

#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self { path }
    }

    /// Reads what a user named: a manifest, or a folder whose latest one is meant.
    pub fn open_checkpoint(path: &Path) -> Result<(Self, Manifest)> {
        if path.is_file() {
            let folder = Self::new(path.parent().unwrap_or(path).into());
            return Ok((folder, read_manifest(path)?));
        }
        let folder = Self::new(path.into());
        let manifest = folder.latest()?.ok_or_else(|| {
            Diagnostic::new(format!("there is no checkpoint at {}", path.display()))
                .hint("Name a job's checkpoint folder, or one of the `checkpoint-` files in it.")
        })?;
        Ok((folder, manifest))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has_checkpoint(&self) -> bool {
        self.list(MANIFEST).is_ok_and(|manifests| !manifests.is_empty())
    }

    pub fn latest(&self) -> Result<Option<Manifest>> {
        self.list(MANIFEST)?
            .last()
            .map(|(_, name)| read_manifest(&self.path.join(name)))
            .transpose()
    }

    pub fn open_data(&self, name: &str) -> Result<DataFile> {
        DataFile::open(self.path.join(name))
    }

    /// Makes the folder, readable by its owner only, as it will hold the job's data.
    pub fn create(&self) -> Result<()> {
        let missing: Vec<_> = self.path.ancestors().take_while(|path| !path.exists()).collect();
        let created = fs::DirBuilder::new().recursive(true).mode(0o700).create(&self.path);
        created.map_err(|error| failed("create", &self.path, error))?;
        missing.iter().filter_map(|path| path.parent()).try_for_each(sync_folder)
    }

    /// Takes the folder from any earlier run, which stops at its next checkpoint.
    pub fn claim(self, retained: usize) -> Result<OwnedFolder> {
        self.create()?;
        loop {
            let generation = self.newest_generation()? + 1;
            let path = self.path.join(file_name(OWNER, generation, 0));
            match create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => continue,
                created => created.map_err(|error| failed("create", &path, error))?,
            };
            sync_folder(&self.path)?;
            let (serial, published) = (AtomicU64::new(0), Mutex::default());
            return Ok(OwnedFolder { folder: self, generation, retained, serial, published });
        }
    }

    fn newest_generation(&self) -> Result<u64> {
        Ok(self.list(OWNER)?.last().map_or(0, |((generation, _), _)| *generation))
    }

    /// The files of one kind, oldest first, with their generation and serial.
    fn list(&self, kind: &str) -> Result<Vec<((u64, u64), String)>> {
        let entries = match fs::read_dir(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(vec![]),
            entries => entries.and_then(|entries| entries.collect::<io::Result<Vec<_>>>()),
        };
        let entries = entries.map_err(|error| failed("list", &self.path, error))?;
        let mut files: Vec<_> = (entries.into_iter())
            .filter_map(|entry| {
                let name = entry.file_name().into_string().ok()?;
                let (generation, serial) =
                    name.strip_prefix(kind)?.strip_prefix('-')?.split_once('-')?;
                Some(((generation.parse().ok()?, serial.parse().ok()?), name))
            })
            .collect();
        files.sort();
        Ok(files)
    }
}

/// A folder that this run has claimed.
pub struct OwnedFolder {
    folder: Folder,
    generation: u64,
    /// How many checkpoints to keep.
    retained: usize,
    serial: AtomicU64,
    /// This run's manifests that are still kept, oldest first, and the files that each needs.
    published: Mutex<VecDeque<(String, BTreeSet<String>)>>,
}

impl std::ops::Deref for OwnedFolder {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

impl OwnedFolder {
    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn create_data(&self) -> Result<DataFileWriter> {
        let name = self.next_name(DATA);
        let path = self.path.join(&name);
        let file = create_new(&path).map_err(|error| failed("create", &path, error))?;
        Ok(DataFileWriter::new(path, name, file))
    }

    /// For a file that is only worth creating once there is something to put in it.
    pub fn create_data_once<'a>(
        &self,
        file: &'a mut Option<DataFileWriter>,
    ) -> Result<&'a mut DataFileWriter> {
        match file {
            Some(file) => Ok(file),
            None => Ok(file.insert(self.create_data()?)),
        }
    }

    /// Makes the checkpoint count. Once this succeeds, every later run starts from it or from a
    /// later one, so its output may be committed.
    pub fn publish(&self, manifest: &Manifest) -> Result<PathBuf> {
        let (draft, name) = (self.path.join(self.next_name(DRAFT)), self.next_name(MANIFEST));
        let path = self.path.join(&name);
        let write = || {
            let mut file = create_new(&draft)?;
            file.write_all(&manifest.encode())?;
            file.sync_data()?;
            fs::rename(&draft, &path)
        };
        let written = write().map_err(|error| failed("write", &path, error));
        // A newer run may have cleared the draft away, and then being fenced is the cause.
        let synced = written.and_then(|()| sync_folder(&self.path));
        self.check_claim().and(synced)?;

        let mut published = self.published.lock();
        published.push_back((name, manifest.file_names().map(str::to_owned).collect()));
        if published.len() == self.retained {
            self.remove_all(|(generation, _), name| {
                generation < self.generation && !published.iter().any(|(_, f)| f.contains(name))
            })?;
        } else if published.len() > self.retained
            && let Some((oldest, files)) = published.pop_front()
        {
            self.remove(&oldest)?;
            let is_unused = |name: &&String| !published.iter().any(|(_, f)| f.contains(*name));
            files.iter().filter(is_unused).try_for_each(|name| self.remove(name))?;
        }
        Ok(path)
    }

    /// Forgets the script's progress, so that its next run starts over.
    pub fn clear(&self) -> Result<()> {
        self.check_claim()?;
        self.published.lock().clear();
        self.remove_all(|(generation, _), name| {
            generation < self.generation
                || (generation == self.generation && !name.starts_with(OWNER))
        })
    }

    pub fn check_claim(&self) -> Result<()> {
        if self.newest_generation()? == self.generation {
            return Ok(());
        }
        Err(Diagnostic::new("another run of this script has taken over, so this one stops")
            .detail(format!("Both keep their checkpoints in {}.", self.path.display()))
            .hint("To run both, give each its own `pipeline.name`."))
    }

    /// Manifests go first, oldest first, so that a crash leaves none without its files.
    fn remove_all(&self, doomed: impl Fn((u64, u64), &str) -> bool) -> Result<()> {
        for kind in [MANIFEST, DATA, DRAFT, OWNER] {
            for (_, name) in self.list(kind)?.iter().filter(|(id, name)| doomed(*id, name)) {
                self.remove(name)?;
            }
            if kind == MANIFEST {
                sync_folder(&self.path)?;
            }
        }
        Ok(())
    }

    /// Removes a file that no kept checkpoint needs.
    pub fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(failed("remove", &path, error))
            }
            _ => Ok(()),
        }
    }

    fn next_name(&self, kind: &str) -> String {
        file_name(kind, self.generation, self.serial.fetch_add(1, Ordering::Relaxed))
    }
}

fn file_name(kind: &str, generation: u64, serial: u64) -> String {
    format!("{kind}-{generation:06}-{serial:09}")
}

fn create_new(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

fn sync_folder(path: &Path) -> Result<()> {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    File::open(path)
        .and_then(|folder| folder.sync_all())
        .map_err(|error| failed("sync", path, error))
}

fn read_manifest(path: &Path) -> Result<Manifest> {
    Manifest::decode(path, &fs::read(path).map_err(|error| failed("read", path, error))?)
}
