use std::collections::BTreeSet;

use weir_core::Result;

use super::{DataFile, FileEntry, Folder};
use crate::KeyGroup;
use crate::record::{Record, read_records};

/// Consecutive data files read as one, in which later records replace earlier ones.
pub struct StateFiles {
    files: Vec<DataFile>,
}

impl StateFiles {
    pub fn open(folder: &Folder, files: &[FileEntry]) -> Result<Self> {
        Ok(Self { files: files.iter().map(|f| folder.open_data(&f.name)).collect::<Result<_>>()? })
    }

    pub(super) fn tables(&self) -> BTreeSet<&str> {
        self.files.iter().flat_map(DataFile::tables).collect()
    }

    pub(crate) fn groups(&self, table: &str) -> impl Iterator<Item = KeyGroup> + use<> {
        self.files.iter().flat_map(|file| file.groups(table)).collect::<BTreeSet<_>>().into_iter()
    }

    /// Gives `read` the latest record of each entry, ordered by the bytes of key and sub-key.
    pub(crate) fn read_merged(
        &self,
        table: &str,
        group: KeyGroup,
        with_tombstones: bool,
        read: impl FnOnce(&[Record<'_>]) -> Result<()>,
    ) -> Result<()> {
        let sections = self.files.iter().flat_map(|file| file.records(table, group));
        let sections = sections.collect::<Result<Vec<_>>>()?;
        let mut records = vec![];
        sections.iter().try_for_each(|section| read_records(section, &mut records))?;
        // Keys are too short for a call to `memcmp` to pay.
        records.sort_by(|a, b| a.key.iter().cmp(b.key).then_with(|| a.sub.iter().cmp(b.sub)));
        records.dedup_by(|later, earlier| {
            let same_entry = (later.key, later.sub) == (earlier.key, earlier.sub);
            if same_entry {
                *earlier = *later;
            }
            same_entry
        });
        records.retain(|record| with_tombstones || record.value.is_some());
        read(&records)
    }
}
