use weir_core::Changes;
use weir_state::{Key, KeyGroup};

use super::RowEncoder;

/// A list of keys, such as those of a batch's rows.
pub struct Keys {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
    /// Empty if each key is in the group that it hashes to.
    groups: Vec<KeyGroup>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { bytes: vec![], bounds: vec![0], groups: vec![] }
    }
}

impl Keys {
    pub fn new(batch: &Changes, columns: &[usize]) -> Self {
        let encoder = RowEncoder::of_columns(batch, columns);
        let mut bytes = Vec::with_capacity(batch.len() * columns.len() * 9 + 8);
        let mut bounds = Vec::with_capacity(batch.len() + 1);
        bounds.push(0);
        bounds.extend((0..batch.len()).map(|row| {
            encoder.append(row, &mut bytes);
            bytes.len()
        }));
        Self { bytes, bounds, groups: vec![] }
    }

    /// Adds a key to a list that began empty.
    #[inline]
    pub fn push(&mut self, group: KeyGroup, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.bounds.push(self.bytes.len());
        self.groups.push(group);
    }

    #[inline]
    pub fn get(&self, index: usize) -> Key<'_> {
        match self.groups.get(index) {
            Some(group) => Key::in_group(*group, self.bytes(index)),
            None => Key::new(self.bytes(index)),
        }
    }

    #[inline]
    pub fn bytes(&self, index: usize) -> &[u8] {
        &self.bytes[self.bounds[index]..self.bounds[index + 1]]
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Key<'_>> {
        (0..self.bounds.len() - 1).map(|index| self.get(index))
    }
}
