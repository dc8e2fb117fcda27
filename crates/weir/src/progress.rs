//! A script's record of how far it has come, which lets the next run go on from there.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use weir_core::Result;
use weir_state::checkpoint::{Folder, JobCheckpoint, Manifest, OwnedFolder};
use xxhash_rust::xxh3::xxh3_64;

/// A readable part and a hash, in letters, digits and dashes.
pub fn script_id(identity: &str) -> String {
    let stem = Path::new(identity).file_stem().unwrap_or_default().to_string_lossy();
    let readable: String =
        stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).take(40).collect();
    format!("{readable}-{:012x}", xxh3_64(identity.as_bytes()) >> 16)
}

/// The record in one folder. Reading it disturbs nothing; writing takes over from any other run.
pub struct Progress {
    pub folder: Folder,
    owned: Option<Arc<OwnedFolder>>,
    manifest: Manifest,
    /// The earlier record is to be replaced, not followed.
    is_fresh: bool,
    has_record: bool,
}

impl Progress {
    pub fn open(folder: Folder, is_fresh: bool) -> Result<Self> {
        let has_record = folder.has_checkpoint();
        let manifest = if is_fresh || !has_record { None } else { folder.latest()? };
        Ok(Self {
            folder,
            owned: None,
            manifest: manifest.unwrap_or_default(),
            is_fresh,
            has_record,
        })
    }

    pub fn has_finished(&self, job: usize, fingerprint: &str) -> bool {
        self.manifest.finished_jobs.get(&job).is_some_and(|finished| finished == fingerprint)
    }

    pub fn unfinished(&self) -> Option<&JobCheckpoint> {
        self.manifest.job.as_ref()
    }

    /// What a job's checkpoints say of the others. Those after it must run again if it does.
    pub fn finished_before(&self, job: usize) -> BTreeMap<usize, String> {
        self.manifest
            .finished_jobs
            .range(..job)
            .map(|(job, fingerprint)| (*job, fingerprint.clone()))
            .collect()
    }

    pub fn claim(&mut self, retained: usize) -> Result<Arc<OwnedFolder>> {
        if let Some(owned) = &self.owned {
            return Ok(owned.clone());
        }
        let owned = Arc::new(self.folder.clone().claim(retained)?);
        // A run that was still going may have published more up to the moment it was fenced.
        if !self.is_fresh {
            self.manifest = owned.latest()?.unwrap_or_default();
        }
        Ok(self.owned.insert(owned).clone())
    }

    /// Notes a job that another record says has finished.
    pub fn keep_finished(&mut self, job: usize, fingerprint: String) {
        self.manifest.finished_jobs.insert(job, fingerprint);
    }

    pub fn record_finished(
        &mut self,
        job: usize,
        fingerprint: String,
        was_checkpointed: bool,
        retained: usize,
    ) -> Result<()> {
        let owned = self.claim(retained)?;
        let mut finished_jobs = self.finished_before(job);
        finished_jobs.insert(job, fingerprint);
        // An edited job ahead of an unfinished one must not cost that one its checkpoint.
        self.manifest =
            Manifest { finished_jobs, job: self.manifest.job.take().filter(|_| !was_checkpointed) };
        owned.publish(&self.manifest).map(drop)
    }

    /// The script has run to its end, so its next run starts over.
    pub fn clear(&mut self) -> Result<()> {
        if self.owned.is_some() || self.has_record { self.claim(1)?.clear() } else { Ok(()) }
    }
}
