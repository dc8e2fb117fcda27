//! Keys, and the groups in which they move between workers.

use xxhash_rust::xxh3::xxh3_64;

/// Part of the stored format, and the limit on parallelism.
pub const KEY_GROUPS: usize = 512;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct KeyGroup(pub(crate) u16);

impl KeyGroup {
    #[inline]
    pub fn worker(self, workers: usize) -> usize {
        usize::from(self.0) * workers / KEY_GROUPS
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Key<'a> {
    pub bytes: &'a [u8],
    pub group: KeyGroup,
    pub(crate) hash: u32,
}

impl<'a> Key<'a> {
    /// A key by which rows are routed. The hash that picks its group is part of the stored format.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let hash = xxh3_64(bytes);
        Self { bytes, group: KeyGroup((hash >> 32) as u16 % KEY_GROUPS as u16), hash: hash as u32 }
    }

    /// A finer key, such as a user's window, that must stay with the key it was derived from.
    #[inline]
    pub fn in_group(group: KeyGroup, bytes: &'a [u8]) -> Self {
        Self { group, ..Self::new(bytes) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_group_of_a_key_never_changes() {
        // XXH3's published hash of no bytes is 0x2D06800538D394C2.
        assert_eq!(Key::new(b"").group, KeyGroup(0x8005 % 512));
    }
}
