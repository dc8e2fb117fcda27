//! Numbered places that are reused, and that grow without moving what they hold.

const PAGE: usize = 1024;

pub struct Slab<T> {
    pages: Vec<Vec<T>>,
    len: u32,
    vacant: Vec<u32>,
}

impl<T: Default> Slab<T> {
    pub fn new() -> Self {
        Self { pages: vec![], len: 0, vacant: vec![] }
    }

    /// Vacant places included.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// A new place, or a vacated one as it was left.
    #[inline]
    pub fn occupy(&mut self) -> u32 {
        self.vacant.iter().nth_back(8).inspect(|soon| weir_core::prefetch(&self[**soon]));
        self.vacant.pop().unwrap_or_else(|| {
            let page = self.len as usize / PAGE;
            if page == self.pages.len() {
                self.pages.push(Vec::with_capacity(PAGE));
            }
            self.pages[page].push(T::default());
            self.len += 1;
            self.len - 1
        })
    }

    pub fn vacate(&mut self, place: u32) {
        self.vacant.push(place);
    }
}

impl<T> std::ops::Index<u32> for Slab<T> {
    type Output = T;

    #[inline]
    fn index(&self, place: u32) -> &T {
        &self.pages[place as usize / PAGE][place as usize % PAGE]
    }
}

impl<T> std::ops::IndexMut<u32> for Slab<T> {
    #[inline]
    fn index_mut(&mut self, place: u32) -> &mut T {
        &mut self.pages[place as usize / PAGE][place as usize % PAGE]
    }
}
