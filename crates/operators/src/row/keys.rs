use weir_core::Changes;
use weir_state::Key;

use super::RowEncoder;

/// The key of every row of a batch.
pub struct Keys {
    bytes: Vec<u8>,
    bounds: Vec<usize>,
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
        Self { bytes, bounds }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Key<'_> {
        Key::new(self.bytes(row))
    }

    #[inline]
    pub fn bytes(&self, row: usize) -> &[u8] {
        &self.bytes[self.bounds[row]..self.bounds[row + 1]]
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Key<'_>> {
        self.bounds.windows(2).map(|bounds| Key::new(&self.bytes[bounds[0]..bounds[1]]))
    }
}
