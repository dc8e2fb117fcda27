use weir_core::{Result, prefetch};

use super::Part;
use crate::RecordWriter;

/// Parts that most keys do not need, at the cost of one pointer until they do.
pub struct Boxed<P>(Option<Box<P>>);

impl<P> Default for Boxed<P> {
    fn default() -> Self {
        Self(None)
    }
}

impl<P: Part> Boxed<P> {
    #[inline]
    pub fn get(&self) -> Option<&P> {
        self.0.as_deref()
    }

    #[inline]
    pub fn get_mut(&mut self) -> Option<&mut P> {
        self.0.as_deref_mut()
    }

    #[inline]
    pub fn open(&mut self) -> &mut P {
        self.0.get_or_insert_default()
    }
}

impl<P: Part> Part for Boxed<P> {
    const LEAVES: u8 = P::LEAVES;

    fn save_changes(&mut self, out: &mut RecordWriter<'_>) {
        match &mut self.0 {
            Some(part) => part.save_changes(out),
            None => (0..P::LEAVES).for_each(|_| out.next_part()),
        }
    }

    fn save_all(&self, out: &mut RecordWriter<'_>) {
        match &self.0 {
            Some(part) => part.save_all(out),
            None => (0..P::LEAVES).for_each(|_| out.next_part()),
        }
    }

    fn load(&mut self, leaf: u8, sub: &[u8], value: &[u8]) -> Result<()> {
        self.open().load(leaf, sub, value)
    }

    fn clear(&mut self) {
        self.0.iter_mut().for_each(|part| part.clear());
    }

    #[inline]
    fn is_void(&self) -> bool {
        self.get().is_none_or(P::is_void)
    }

    #[inline]
    fn prefetch(&self, depth: u8) {
        match (self.get(), depth.checked_sub(1)) {
            (Some(part), Some(depth)) => part.prefetch(depth),
            (Some(part), None) => prefetch(part),
            (None, _) => {}
        }
    }

    #[inline]
    fn memory(&self) -> usize {
        self.get().map_or(0, |part| size_of::<P>() + part.memory())
    }
}
