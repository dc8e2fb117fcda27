//! Merging data files, so that a checkpoint stays near the size of its state.

use std::ops::RangeFrom;

use weir_core::Result;

use super::{DataFileWriter, FileEntry, StateFiles};

const FEWEST_FILES: usize = 12;

/// The newest files, back to the oldest one that is no larger than all after it. A record is
/// then rewritten about once for each doubling of the data behind it.
pub fn run_worth_compacting(files: &[FileEntry]) -> Option<RangeFrom<usize>> {
    let mut later: u64 = files.iter().map(|file| file.state_bytes).sum();
    let start = files.iter().position(|file| {
        later -= file.state_bytes;
        file.state_bytes <= later
    })?;
    (files.len() - start >= FEWEST_FILES).then_some(start..)
}

/// Writes the tables that `keep` accepts as one file. Tombstones are dropped if `is_oldest`,
/// as no file then holds what they hide. `check` can abandon the work between key groups.
pub fn compact(
    files: &StateFiles,
    is_oldest: bool,
    keep: impl Fn(&str) -> bool,
    check: impl Fn() -> Result<()>,
    mut out: DataFileWriter,
) -> Result<FileEntry> {
    let mut merged = vec![];
    for table in files.tables().into_iter().filter(|table| keep(table)) {
        for group in files.groups(table) {
            check()?;
            files.read_merged(table, group, !is_oldest, |records| {
                merged.clear();
                for (index, record) in records.iter().enumerate() {
                    record.write(index > 0 && records[index - 1].key == record.key, &mut merged);
                }
                if merged.is_empty() {
                    Ok(())
                } else {
                    out.add_records(table, group, std::slice::from_ref(&merged))
                }
            })?;
        }
    }
    out.finish()
}
