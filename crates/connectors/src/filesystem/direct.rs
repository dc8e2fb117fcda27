//! Reading a large file from the disk, past the page cache.
//!
//! Input is read once, and filling the cache with it can cost several times the CPU of decoding it.

use std::fs::File;
use std::io::{self, IoSliceMut, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, ReadWriteFlags, preadv2};

const SMALLEST_FILE: u64 = 64 << 20;
/// Of offsets, lengths and addresses alike.
const ALIGNMENT: usize = 4096;
const BLOCK_BYTES: usize = 2 << 20;

pub struct DirectReader {
    file: File,
    /// Of the first byte that has not been in `block`.
    offset: u64,
    block: Vec<u8>,
    unread: Range<usize>,
}

impl DirectReader {
    /// `None` if the ordinary way is better, or the file system offers no other.
    pub fn open_if_uncached(path: &Path, bytes: Range<u64>) -> Option<Self> {
        let length =
            bytes.end.checked_sub(bytes.start).filter(|length| *length >= SMALLEST_FILE)?;
        let file = File::open(path).ok()?;
        let is_uncached = |at| {
            preadv2(&file, &mut [IoSliceMut::new(&mut [0])], at, ReadWriteFlags::NOWAIT)
                == Err(Errno::AGAIN)
        };
        // Asking starts to cache that place, so each run asks about others.
        if (0..9).filter(|_| is_uncached(bytes.start + fastrand::u64(..length))).count() < 3 {
            return None;
        }
        Self::open(path, bytes.start).ok()
    }

    fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let flags = OFlags::RDONLY | OFlags::DIRECT | OFlags::CLOEXEC;
        let file = rustix::fs::open(path, flags, Mode::empty())?.into();
        let mut reader =
            Self { file, offset, block: vec![0; BLOCK_BYTES + ALIGNMENT], unread: 0..0 };
        reader.fill().map(|()| reader)
    }

    fn fill(&mut self) -> io::Result<()> {
        let (start, skipped) =
            (self.block.as_ptr().align_offset(ALIGNMENT), self.offset as usize % ALIGNMENT);
        let read = self
            .file
            .read_at(&mut self.block[start..][..BLOCK_BYTES], self.offset - skipped as u64)?;
        self.unread = start + skipped..start + read.max(skipped);
        self.offset += self.unread.len() as u64;
        Ok(())
    }
}

impl Read for DirectReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.fill()?;
        }
        let count = (&self.block[self.unread.clone()]).read(out)?;
        self.unread.start += count;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_file_from_any_offset() {
        let mut content = vec![0; 3 * BLOCK_BYTES + 77];
        fastrand::Rng::with_seed(1).fill(&mut content);
        // Beside the test binary, as the temporary folder may be in memory.
        let file =
            tempfile::NamedTempFile::new_in(std::env::current_exe().unwrap().parent().unwrap())
                .unwrap();
        std::fs::write(&file, &content).unwrap();
        for offset in [0, 3, ALIGNMENT, BLOCK_BYTES + 1, content.len()] {
            let mut read = vec![];
            DirectReader::open(file.path(), offset as u64).unwrap().read_to_end(&mut read).unwrap();
            assert!(read == content[offset..]);
        }
    }
}
