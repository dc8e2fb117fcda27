//! What a checkpoint holds of the file sink, and how that is published.
//!
//! A file is written under a hidden name and published by renaming it. Its final name is new for
//! every run, so nothing is ever overwritten.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use weir_core::Result;

use super::failed;
use crate::common::damaged;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct StagedFile {
    /// Below the table's path; empty, or ending in a slash.
    pub folder: String,
    pub hidden_name: String,
    pub final_name: String,
    pub len: u64,
}

impl StagedFile {
    pub fn hidden_path(&self, root: &Path) -> PathBuf {
        root.join(&self.folder).join(&self.hidden_name)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Prepared {
    /// To be published with this checkpoint.
    pub closed: Vec<StagedFile>,
    /// Partitions to be marked as complete after that.
    pub complete: Vec<String>,
    /// Files that go on growing. After a crash they are cut back to this length and published.
    pub open: Vec<StagedFile>,
    /// Partitions that are not complete yet, and the time that has to pass for each.
    pub incomplete: BTreeMap<String, i64>,
}

impl Prepared {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        if bytes.is_empty() {
            Ok(Self::default())
        } else {
            serde_json::from_slice(bytes).map_err(|_| damaged())
        }
    }

    /// Publishing twice is harmless: a file that is no longer hidden has been published.
    pub fn publish(&self, root: &Path, success_file: &str) -> Result<()> {
        for file in &self.closed {
            let hidden = file.hidden_path(root);
            match fs::rename(&hidden, hidden.with_file_name(&file.final_name)) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                renamed => renamed.map_err(failed("publish", &hidden))?,
            }
        }
        sync_folders(root, self.closed.iter().map(|file| file.folder.as_str()))?;
        for folder in &self.complete {
            let marker = root.join(folder).join(success_file);
            match File::create(&marker) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                created => _ = created.map_err(failed("create", &marker))?,
            }
        }
        sync_folders(root, self.complete.iter().map(String::as_str))
    }

    /// Closes the files that were open at the checkpoint, dropping what was written after it.
    pub fn cut_back(&mut self, root: &Path) -> Result<()> {
        for file in self.open.drain(..) {
            let path = file.hidden_path(root);
            match File::options().write(true).open(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                opened => opened
                    .and_then(|handle| handle.set_len(file.len).and_then(|()| handle.sync_all()))
                    .map_err(failed("write", &path))?,
            }
            self.closed.push(file);
        }
        Ok(())
    }
}

/// Makes the entries of these folders durable, and those of the folders above them up to `root`.
pub fn sync_folders<'a>(root: &Path, folders: impl Iterator<Item = &'a str>) -> Result<()> {
    let folders: BTreeSet<&Path> =
        folders.flat_map(|folder| Path::new(folder).ancestors()).collect();
    for folder in folders {
        let path = root.join(folder);
        match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            opened => opened.and_then(|folder| folder.sync_all()).map_err(failed("sync", &path))?,
        }
    }
    Ok(())
}

/// Deletes the hidden files whose names end in `suffix`, down to `depth` folders below.
pub fn discard_hidden(folder: &Path, depth: usize, suffix: &str) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(failed("list", folder))? {
        let entry = entry.map_err(failed("list", folder))?;
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        if name.starts_with(".part-") && name.ends_with(suffix) {
            fs::remove_file(&path).map_err(failed("delete", &path))?;
        } else if depth > 0 && name.contains('=') && path.is_dir() {
            discard_hidden(&path, depth - 1, suffix)?;
        }
    }
    Ok(())
}
