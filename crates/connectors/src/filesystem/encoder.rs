//! Rows to parcels. A parcel is a run of parts, each of them a partition's encoded rows, its
//! folder, and the lengths of the two.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use weir_core::connector::SinkEncoder;
use weir_core::{Changes, ColumnReader, Diagnostic, Result};
use weir_formats::{Encoder, Format, Records};

use super::{Output, partition};
use crate::common::{damaged, put_numbers, take_numbers};

pub struct FileEncoder {
    output: Arc<Output>,
    /// Absent for Parquet.
    encoder: Option<Box<dyn Encoder>>,
    records: Records,
}

impl FileEncoder {
    pub fn new(output: Arc<Output>) -> Result<Self> {
        let encoder = match &output.files.format {
            Format::Records(format) => Some(format.encoder(&output.files.stored)?),
            Format::Parquet(_) => None,
        };
        Ok(Self { output, encoder, records: Records::lines() })
    }

    fn add_part(&mut self, folder: &[u8], stored: &Changes, parcel: &mut Vec<u8>) -> Result<()> {
        let start = parcel.len();
        if let Some(parquet) = &self.output.parquet {
            parquet.pack(stored, parcel)?;
        } else if let Some(encoder) = &mut self.encoder {
            self.records.clear();
            encoder.encode(stored, &mut self.records)?;
            if (0..stored.len()).any(|row| self.records.get(row).is_none()) {
                return Err(Diagnostic::new("a file in format `raw` cannot hold a NULL")
                    .hint("Filter the NULLs out, or replace them with COALESCE."));
            }
            parcel.reserve(self.records.bytes.len() + folder.len() + 16);
            parcel.extend_from_slice(&self.records.bytes);
        }
        let lengths = [parcel.len() - start, folder.len()].map(|len| len as u64);
        parcel.extend_from_slice(folder);
        put_numbers(parcel, lengths);
        Ok(())
    }

    fn rows_by_folder(&self, changes: &Changes) -> BTreeMap<Vec<u8>, Vec<u32>> {
        let columns = ColumnReader::all(changes.columns());
        let mut folders: BTreeMap<Vec<u8>, Vec<u32>> = BTreeMap::new();
        let (mut folder, mut scratch) = (vec![], vec![]);
        for row in 0..changes.len() {
            folder.clear();
            partition::write_path(&self.output.files, &columns, row, &mut scratch, &mut folder);
            match folders.get_mut(&folder) {
                Some(rows) => rows.push(row as u32),
                None => _ = folders.insert(folder.clone(), vec![row as u32]),
            }
        }
        folders
    }
}

impl SinkEncoder for FileEncoder {
    fn encode(&mut self, changes: &Changes) -> Result<Bytes> {
        let mut parcel = vec![];
        let stored = changes.project(&self.output.files.stored_indices);
        if !self.output.files.partition_keys.is_empty() {
            for (folder, rows) in self.rows_by_folder(changes) {
                self.add_part(&folder, &stored.take(&rows.into())?, &mut parcel)?;
            }
        } else if !changes.is_empty() {
            self.add_part(b"", &stored, &mut parcel)?;
        }
        Ok(parcel.into())
    }
}

/// Takes a part off the end of a parcel, as its folder and its rows.
pub fn take_part<'a>(parcel: &mut &'a [u8]) -> Result<(&'a str, &'a [u8])> {
    let (rest, [rows_len, folder_len]) = take_numbers(parcel)?;
    *parcel = rest;
    let mut take = |len: u64| parcel.split_off(parcel.len().checked_sub(len as usize)?..);
    let folder = take(folder_len).and_then(|folder| str::from_utf8(folder).ok());
    folder.zip(take(rows_len)).ok_or_else(damaged)
}
