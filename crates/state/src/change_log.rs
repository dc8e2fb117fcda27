//! The records that the next checkpoint will take from one store.

use weir_core::Result;

use crate::checkpoint::{DataFileWriter, FileEntry, OwnedFolder};
use crate::{KEY_GROUPS, KeyGroup};

/// Records go into blocks of about this size, so that a large log grows without being copied.
const BLOCK_BYTES: usize = 16 << 10;
const BLOCK_SLACK: usize = 1 << 10;
/// Full blocks beyond this go to disk at once, so that saving state does not double its memory.
const BYTES_IN_MEMORY: usize = 8 << 20;

/// What one store on one worker has changed since the last checkpoint.
pub struct TableChanges {
    table: String,
    /// Empty, or one for each key group.
    groups: Vec<GroupLog>,
    full_bytes: usize,
    /// A data file of the next checkpoint, begun early.
    own_file: Option<DataFileWriter>,
}

#[derive(Clone, Default)]
struct GroupLog {
    full: Vec<Vec<u8>>,
    open: Vec<u8>,
}

impl TableChanges {
    pub(crate) fn new(table: String) -> Self {
        Self { table, groups: vec![], full_bytes: 0, own_file: None }
    }

    pub(crate) fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.table.clone()))
    }

    /// Where a key's records go.
    #[inline]
    pub(crate) fn group(&mut self, group: KeyGroup) -> &mut Vec<u8> {
        if self.groups.is_empty() {
            self.groups.resize(KEY_GROUPS, GroupLog::default());
        }
        let log = &mut self.groups[usize::from(group.0)];
        if log.open.len() > BLOCK_BYTES - BLOCK_SLACK {
            self.full_bytes += log.open.len();
            log.full.push(std::mem::replace(&mut log.open, Vec::with_capacity(BLOCK_BYTES)));
        }
        &mut log.open
    }

    #[inline]
    pub(crate) fn write_out_if_large(&mut self, folder: &OwnedFolder) -> Result<()> {
        if self.full_bytes > BYTES_IN_MEMORY {
            let mut file = self.own_file.take().map_or_else(|| folder.create_data(), Ok)?;
            self.write_full_blocks(|table, group, blocks| file.add_records(table, group, blocks))?;
            self.own_file = Some(file);
        }
        Ok(())
    }

    fn write_full_blocks(
        &mut self,
        mut write: impl FnMut(&str, KeyGroup, &[Vec<u8>]) -> Result<()>,
    ) -> Result<()> {
        self.full_bytes = 0;
        let mut filled = self.groups.iter_mut().enumerate().filter(|(_, log)| !log.full.is_empty());
        filled.try_for_each(|(group, log)| {
            write(&self.table, KeyGroup(group as u16), &std::mem::take(&mut log.full))
        })
    }

    /// Adds the changes to a checkpoint's `shared` file, or finishes and gives their own.
    pub fn write(
        mut self,
        folder: &OwnedFolder,
        shared: &mut Option<DataFileWriter>,
    ) -> Result<Option<FileEntry>> {
        for log in self.groups.iter_mut().filter(|log| !log.open.is_empty()) {
            log.full.push(std::mem::take(&mut log.open));
        }
        let mut own_file = self.own_file.take();
        let file = if own_file.is_some() { &mut own_file } else { shared };
        self.write_full_blocks(|table, group, blocks| {
            folder.create_data_once(file)?.add_records(table, group, blocks)
        })?;
        own_file.map(DataFileWriter::finish).transpose()
    }
}
