//! The records that the next checkpoint will take from one store.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use weir_core::Result;

use crate::{KEY_GROUPS, KeyGroup, Spill};

/// Records go into blocks of about this size, so that a large log grows without being copied.
const BLOCK_BYTES: usize = 32 << 10;
const BLOCK_SLACK: usize = 1 << 10;

/// A checkpoint can hold more changes than memory has room for, so this too can spill.
#[derive(Default)]
pub struct ChangeLog {
    /// Empty, or one for each key group.
    groups: Vec<GroupLog>,
    /// Of the full blocks in memory.
    bytes: usize,
    /// With its length.
    overflow: Option<(File, u64)>,
}

/// Oldest first.
#[derive(Clone, Default)]
struct GroupLog {
    on_disk: Vec<Range<u64>>,
    full: Vec<Vec<u8>>,
    open: Vec<u8>,
}

impl ChangeLog {
    /// Where a key's records go.
    #[inline]
    pub(crate) fn group(&mut self, group: KeyGroup) -> &mut Vec<u8> {
        if self.groups.is_empty() {
            self.groups.resize(KEY_GROUPS, GroupLog::default());
        }
        let log = &mut self.groups[usize::from(group.0)];
        if log.open.len() > BLOCK_BYTES - BLOCK_SLACK {
            self.bytes += log.open.capacity();
            log.full.push(std::mem::replace(&mut log.open, Vec::with_capacity(BLOCK_BYTES)));
        }
        &mut log.open
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn move_to_disk(&mut self, spill: &Spill) -> Result<()> {
        let (file, length) = match &mut self.overflow {
            Some(overflow) => overflow,
            none => none.insert((spill.nameless_file()?, 0)),
        };
        for log in &mut self.groups {
            for block in log.full.drain(..) {
                file.write_all(&block).map_err(|error| spill.failed(error))?;
                log.on_disk.push(*length..*length + block.len() as u64);
                *length += block.len() as u64;
            }
        }
        self.bytes = 0;
        Ok(())
    }
}

/// What one store on one worker changed between two checkpoints.
pub struct TableChanges {
    pub(crate) table: String,
    pub(crate) log: ChangeLog,
}

impl TableChanges {
    pub fn is_empty(&self) -> bool {
        self.log
            .groups
            .iter()
            .all(|log| log.on_disk.is_empty() && log.full.is_empty() && log.open.is_empty())
    }

    /// Visits the records of each key group that has any.
    pub(crate) fn for_each_group(
        self,
        mut visit: impl FnMut(&str, KeyGroup, &[Vec<u8>]) -> io::Result<()>,
    ) -> io::Result<()> {
        for (group, log) in self.log.groups.into_iter().enumerate() {
            let mut blocks = vec![];
            for (piece, (file, _)) in log.on_disk.iter().zip(self.log.overflow.iter().cycle()) {
                let mut block = vec![0; (piece.end - piece.start) as usize];
                file.read_exact_at(&mut block, piece.start)?;
                blocks.push(block);
            }
            blocks.extend(log.full.into_iter().chain([log.open]).filter(|block| !block.is_empty()));
            if !blocks.is_empty() {
                visit(&self.table, KeyGroup(group as u16), &blocks)?;
            }
        }
        Ok(())
    }
}
