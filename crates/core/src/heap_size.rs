use crate::Value;

/// The memory that a value owns beyond its own size, for keeping state within its budget.
/// An estimate will do, but it must be quick.
pub trait HeapSize {
    #[inline]
    fn heap_size(&self) -> usize {
        0
    }
}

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
