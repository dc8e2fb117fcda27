use crate::Value;

/// The memory that a value owns beyond its own size, for keeping state within its budget.
/// An estimate will do, but it must be quick.
pub trait HeapSize {
    #[inline]
    fn heap_size(&self) -> usize {
        0
    }

    /// Starts bringing that memory into the cache.
    #[inline]
    fn prefetch_heap(&self) {}
}

/// Starts bringing a value's first few cache lines into the cache.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<i8>(), size_of_val(value).min(512));
    let mut offset = 0;
    while offset < size {
        prefetch_line(start.wrapping_add(offset));
        offset += 64;
    }
    prefetch_line(start.wrapping_add(size.saturating_sub(1)));
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address has no other effect.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const i8) {}

impl HeapSize for () {}
impl HeapSize for bool {}
impl HeapSize for u16 {}
impl HeapSize for u32 {}
impl HeapSize for u64 {}
impl HeapSize for i64 {}

impl<A: HeapSize, B: HeapSize> HeapSize for (A, B) {
    fn heap_size(&self) -> usize {
        self.0.heap_size() + self.1.heap_size()
    }

    #[inline]
    fn prefetch_heap(&self) {
        self.0.prefetch_heap();
        self.1.prefetch_heap();
    }
}

impl<A: HeapSize, B: HeapSize, C: HeapSize> HeapSize for (A, B, C) {
    fn heap_size(&self) -> usize {
        self.0.heap_size() + self.1.heap_size() + self.2.heap_size()
    }
}

impl<T: HeapSize> HeapSize for Option<T> {
    fn heap_size(&self) -> usize {
        self.as_ref().map_or(0, T::heap_size)
    }
}

/// Takes the first item as typical.
impl<T: HeapSize> HeapSize for Vec<T> {
    fn heap_size(&self) -> usize {
        self.capacity() * size_of::<T>() + self.len() * self.first().map_or(0, T::heap_size)
    }
}

impl HeapSize for Value {
    #[inline]
    fn heap_size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::List(items) => {
                size_of_val(&**items) + items.iter().map(Self::heap_size).sum::<usize>()
            }
            _ => 0,
        }
    }
}
