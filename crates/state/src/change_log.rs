//! The records that the next checkpoint will take from one store.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use weir_core::Result;

use crate::{KEY_GROUPS, KeyGroup, Spill};

/// Evicting a changed entry adds it here, so between checkpoints this can outgrow memory too.
#[derive(Default)]
pub struct ChangeLog {
    /// Empty, or one buffer for each key group.
    groups: Vec<Vec<u8>>,
    overflow: Option<OverflowFile>,
}

struct OverflowFile {
    file: File,
    length: u64,
    pieces: BTreeMap<KeyGroup, Vec<Range<u64>>>,
}

impl ChangeLog {
    #[inline]
    pub(crate) fn group(&mut self, group: KeyGroup) -> &mut Vec<u8> {
        if self.groups.is_empty() {
            self.groups.resize(KEY_GROUPS, vec![]);
        }
        &mut self.groups[usize::from(group.0)]
    }

    pub(crate) fn move_to_disk_beyond(&mut self, limit: usize, spill: &Spill) -> Result<()> {
        if self.groups.iter().map(Vec::len).sum::<usize>() <= limit {
            return Ok(());
        }
        let overflow = match &mut self.overflow {
            Some(overflow) => overflow,
            none => none.insert(OverflowFile {
                file: spill.nameless_file()?,
                length: 0,
                pieces: BTreeMap::new(),
            }),
        };
        for (group, records) in self.groups.iter_mut().enumerate().filter(|(_, r)| !r.is_empty()) {
            overflow.file.write_all(records).map_err(|error| spill.failed(error))?;
            let start = overflow.length;
            overflow.length += std::mem::take(records).len() as u64;
            overflow.pieces.entry(KeyGroup(group as u16)).or_default().push(start..overflow.length);
        }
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
        self.log.overflow.is_none() && self.log.groups.iter().all(Vec::is_empty)
    }

    /// Visits the records of each key group that has any.
    pub(crate) fn for_each_group(
        self,
        mut visit: impl FnMut(&str, KeyGroup, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        for (group, mut records) in self.log.groups.into_iter().enumerate() {
            let group = KeyGroup(group as u16);
            if let Some(overflow) = &self.log.overflow {
                let mut earlier = vec![];
                for piece in overflow.pieces.get(&group).into_iter().flatten() {
                    let start = earlier.len();
                    earlier.resize(start + (piece.end - piece.start) as usize, 0);
                    overflow.file.read_exact_at(&mut earlier[start..], piece.start)?;
                }
                earlier.append(&mut records);
                records = earlier;
            }
            if !records.is_empty() {
                visit(&self.table, group, &records)?;
            }
        }
        Ok(())
    }
}
