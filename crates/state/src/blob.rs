use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use weir_core::{HeapSize, prefetch};

const INLINE: usize = 22;

/// An encoded key or row. Short ones need no allocation, and compare and hash as three words.
#[derive(Clone, PartialEq, Eq)]
pub struct Blob(Form);

#[derive(Clone, PartialEq, Eq)]
enum Form {
    /// Padded with zeros.
    Inline([u8; INLINE], u8),
    Heap(Box<[u8]>),
}

impl Default for Blob {
    fn default() -> Self {
        Self(Form::Inline([0; INLINE], 0))
    }
}

impl From<&[u8]> for Blob {
    #[inline]
    fn from(bytes: &[u8]) -> Self {
        let mut padded = [0; INLINE];
        let Some(start) = padded.get_mut(..bytes.len()) else {
            return Self(Form::Heap(bytes.into()));
        };
        start.copy_from_slice(bytes);
        Self(Form::Inline(padded, bytes.len() as u8))
    }
}

impl std::ops::Deref for Blob {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Form::Inline(padded, len) => &padded[..usize::from(*len).min(INLINE)],
            Form::Heap(bytes) => bytes,
        }
    }
}

impl Ord for Blob {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl PartialOrd for Blob {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Blob {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Form::Inline(padded, _) => {
                state.write_u128(u128::from_le_bytes(*padded.first_chunk().expect("long enough")));
                state.write_u64(u64::from_le_bytes(*padded.last_chunk().expect("long enough")));
            }
            Form::Heap(bytes) => state.write(bytes),
        }
    }
}

impl HeapSize for Blob {
    #[inline]
    fn heap_size(&self) -> usize {
        if let Form::Heap(bytes) = &self.0 { bytes.len() } else { 0 }
    }

    #[inline]
    fn prefetch_heap(&self) {
        if let Form::Heap(bytes) = &self.0 {
            prefetch(&**bytes);
        }
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.escape_ascii())
    }
}

impl Serialize for Blob {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self)
    }
}

impl<'de> Deserialize<'de> for Blob {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(Self::from)
    }
}
