//! A file of sections, each checksummed and found through an index at the end.
//!
//! The layout is: sections, the index in postcard, then the index's length (8 bytes), its CRC-32
//! (4), the format version (4) and a magic word (8). Numbers are little-endian.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use weir_core::Result;

use super::folder::failed;
use super::{FORMAT_VERSION, FileEntry, check_version, damaged};
use crate::KeyGroup;

const MAGIC: &[u8; 8] = b"WEIRDATA";
const FOOTER_BYTES: usize = 24;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Section {
    offset: u64,
    length: u64,
    checksum: u32,
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    tables: BTreeMap<String, BTreeMap<KeyGroup, Vec<Section>>>,
    /// Each sink's parcels, by their number.
    parcels: BTreeMap<String, BTreeMap<u64, Section>>,
}

pub struct DataFileWriter {
    path: PathBuf,
    name: String,
    file: BufWriter<File>,
    length: u64,
    state_bytes: u64,
    index: Index,
}

impl DataFileWriter {
    pub(super) fn new(path: PathBuf, name: String, file: File) -> Self {
        let file = BufWriter::with_capacity(256 << 10, file);
        Self { path, name, file, length: 0, state_bytes: 0, index: Index::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn add_records(
        &mut self,
        table: &str,
        group: KeyGroup,
        records: &[Vec<u8>],
    ) -> Result<()> {
        let section = self.write(records).map_err(|error| failed("write", &self.path, error))?;
        self.state_bytes += section.length;
        self.index.tables.entry(table.into()).or_default().entry(group).or_default().push(section);
        Ok(())
    }

    pub fn add_parcel(&mut self, sink: &str, number: u64, parcel: &[u8]) -> Result<()> {
        let section = self.write(&[parcel]).map_err(|error| failed("write", &self.path, error))?;
        self.index.parcels.entry(sink.into()).or_default().insert(number, section);
        Ok(())
    }

    fn write(&mut self, pieces: &[impl AsRef<[u8]>]) -> io::Result<Section> {
        let (offset, mut checksum) = (self.length, crc32fast::Hasher::new());
        for piece in pieces.iter().map(AsRef::as_ref) {
            checksum.update(piece);
            self.file.write_all(piece)?;
            self.length += piece.len() as u64;
        }
        Ok(Section { offset, length: self.length - offset, checksum: checksum.finalize() })
    }

    /// Syncs the file. Publishing a manifest syncs its name.
    pub fn finish(mut self) -> Result<FileEntry> {
        self.write_index().map_err(|error| failed("write", &self.path, error))?;
        Ok(FileEntry { name: self.name, state_bytes: self.state_bytes })
    }

    fn write_index(&mut self) -> io::Result<()> {
        let index = self.write(&[postcard::to_allocvec(&self.index).map_err(io::Error::other)?])?;
        self.file.write_all(&index.length.to_le_bytes())?;
        self.file.write_all(&index.checksum.to_le_bytes())?;
        self.file.write_all(&FORMAT_VERSION.to_le_bytes())?;
        self.file.write_all(MAGIC)?;
        self.file.flush()?;
        self.file.get_ref().sync_data()
    }
}

pub struct DataFile {
    path: PathBuf,
    file: File,
    index: Index,
}

impl DataFile {
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).map_err(|error| damaged(&path, error))?;
        let length = file.metadata().map_err(|error| failed("read", &path, error))?.len();
        let cut_short = || damaged(&path, "it is cut short");
        let footer_at = length.checked_sub(FOOTER_BYTES as u64).ok_or_else(cut_short)?;
        let mut footer = [0; FOOTER_BYTES];
        file.read_exact_at(&mut footer, footer_at).map_err(|error| failed("read", &path, error))?;
        if !footer.ends_with(MAGIC) {
            return Err(cut_short());
        }
        let word = |at: usize| u32::from_le_bytes(*footer[at..].first_chunk().expect("in bounds"));
        check_version(&path, word(12))?;
        let length = u64::from(word(0)) | u64::from(word(4)) << 32;
        let offset = footer_at.checked_sub(length).ok_or_else(cut_short)?;
        let mut opened = Self { path, file, index: Index::default() };
        let index = opened.read(&Section { offset, length, checksum: word(8) })?;
        opened.index =
            postcard::from_bytes(&index).map_err(|error| damaged(&opened.path, error))?;
        Ok(opened)
    }

    pub(super) fn tables(&self) -> impl Iterator<Item = &str> {
        self.index.tables.keys().map(String::as_str)
    }

    pub(super) fn groups(&self, table: &str) -> impl Iterator<Item = KeyGroup> {
        self.index.tables.get(table).into_iter().flat_map(|groups| groups.keys().copied())
    }

    pub(super) fn records(
        &self,
        table: &str,
        group: KeyGroup,
    ) -> impl Iterator<Item = Result<Vec<u8>>> {
        let sections = self.index.tables.get(table).and_then(|groups| groups.get(&group));
        sections.into_iter().flatten().map(|section| self.read(section))
    }

    /// A sink's parcels from number `first` on, in order.
    pub fn parcels(&self, sink: &str, first: u64) -> Result<Vec<Bytes>> {
        let sections = self.index.parcels.get(sink).into_iter().flat_map(|all| all.range(first..));
        sections.map(|(_, section)| self.read(section).map(Bytes::from)).collect()
    }

    fn read(&self, section: &Section) -> Result<Vec<u8>> {
        let mut bytes = vec![0; section.length as usize];
        self.file.read_exact_at(&mut bytes, section.offset).map_err(|e| damaged(&self.path, e))?;
        if crc32fast::hash(&bytes) != section.checksum {
            return Err(damaged(&self.path, format!("wrong checksum at byte {}", section.offset)));
        }
        Ok(bytes)
    }
}
