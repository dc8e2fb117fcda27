use weir_core::Result;

use super::{Part, Stored};
use crate::RecordWriter;
use crate::record::decode;

/// One value, or none.
pub struct Single<T> {
    value: Option<T>,
    saved: bool,
    changed: bool,
}

impl<T> Default for Single<T> {
    fn default() -> Self {
        Self { value: None, saved: false, changed: false }
    }
}

impl<T> Single<T> {
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.changed = true;
        self.value.as_mut()
    }

    #[inline]
    pub fn get_or_insert_with(&mut self, make: impl FnOnce() -> T) -> &mut T {
        self.changed = true;
        self.value.get_or_insert_with(make)
    }

    /// Gives the value that was there.
    #[inline]
    pub fn set(&mut self, value: T) -> Option<T> {
        self.changed = true;
        self.value.replace(value)
    }

    #[inline]
    pub fn take(&mut self) -> Option<T> {
        self.changed = true;
        self.value.take()
    }
}

impl<T: Stored> Part for Single<T> {
    fn save_changes(&mut self, out: &mut RecordWriter<'_>) {
        if self.changed && !self.is_void() {
            out.write(&(), self.value.as_ref());
        }
        (self.saved, self.changed) = (self.value.is_some(), false);
        out.next_part();
    }

    fn save_all(&self, out: &mut RecordWriter<'_>) {
        if self.value.is_some() {
            out.write(&(), self.value.as_ref());
        }
        out.next_part();
    }

    fn load(&mut self, _: u8, _: &[u8], value: &[u8]) -> Result<()> {
        *self = Self { value: Some(decode(value)?), saved: true, changed: false };
        Ok(())
    }

    fn clear(&mut self) {
        self.take();
    }

    #[inline]
    fn is_void(&self) -> bool {
        self.value.is_none() && !self.saved
    }

    #[inline]
    fn prefetch(&self, depth: u8) {
        if let (0, Some(value)) = (depth, &self.value) {
            value.prefetch_heap();
        }
    }

    #[inline]
    fn memory(&self) -> usize {
        self.value.as_ref().map_or(0, T::heap_size)
    }
}
