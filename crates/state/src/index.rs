//! From a key's hash to its place.
//!
//! Large tables spend their time waiting for memory. Unlike a library's hash table, this one can
//! say where a probe will land, so that a batch's probes are all under way at once.

use weir_core::prefetch;

/// Linear probing from a hash's leading bits, at most five eighths full.
pub struct Index {
    cells: Vec<Cell>,
    shift: u32,
    len: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    hash: u32,
    /// One more than the place, so that 0 is an empty cell.
    place: u32,
}

impl Index {
    pub fn new() -> Self {
        Self { cells: vec![Cell::default(); 16], shift: 32 - 4, len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.cells[..])
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        (hash >> self.shift) as usize
    }

    #[inline]
    fn next(&self, at: usize) -> usize {
        (at + 1) & (self.cells.len() - 1)
    }

    #[inline]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.cells[self.home(hash)]);
    }

    /// The first cell from the hash's home that is empty or passes the test.
    #[inline]
    fn probe(&self, hash: u32, is_it: impl Fn(Cell) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.cells[at].place != 0 && !is_it(self.cells[at]) {
            at = self.next(at);
        }
        at
    }

    #[inline]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        self.cells[self.probe(hash, |cell| cell.hash == hash && is_it(cell.place - 1))]
            .place
            .checked_sub(1)
    }

    #[inline]
    pub fn insert(&mut self, hash: u32, place: u32) {
        if self.len >= self.cells.len() / 8 * 5 {
            self.grow();
        }
        self.len += 1;
        let at = self.probe(hash, |_| false);
        self.cells[at] = Cell { hash, place: place + 1 };
    }

    #[cold]
    fn grow(&mut self) {
        let doubled = vec![Cell::default(); 2 * self.cells.len()];
        self.shift -= 1;
        for cell in
            std::mem::replace(&mut self.cells, doubled).into_iter().filter(|cell| cell.place != 0)
        {
            let at = self.probe(cell.hash, |_| false);
            self.cells[at] = cell;
        }
    }

    pub fn renumber(&mut self, hash: u32, from: u32, to: u32) {
        let at = self.probe(hash, |cell| cell.place == from + 1);
        self.cells[at].place = to + 1;
    }

    /// Moves later cells back into the gap, so that no probe stops short of its key.
    pub fn remove(&mut self, hash: u32, place: u32) {
        let mut gap = self.probe(hash, |cell| cell.place == place + 1);
        self.len -= usize::from(self.cells[gap].place != 0);
        let (mut at, mask) = (self.next(gap), self.cells.len() - 1);
        while self.cells[at].place != 0 {
            let from_home = at.wrapping_sub(self.home(self.cells[at].hash)) & mask;
            if from_home >= at.wrapping_sub(gap) & mask {
                self.cells[gap] = self.cells[at];
                gap = at;
            }
            at = self.next(at);
        }
        self.cells[gap] = Cell::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_list_despite_collisions_and_wrapping() {
        let (mut dice, mut index, mut held) = (fastrand::Rng::with_seed(1), Index::new(), vec![]);
        for place in 0..3000 {
            let hash = [dice.u32(..), u32::MAX, dice.u32(..8) << 29][dice.usize(..3)];
            index.insert(hash, place);
            held.push((hash, place));
            if dice.u8(..5) > 0 {
                let (hash, place) = held.swap_remove(dice.usize(..held.len()));
                index.remove(hash, place);
                assert_eq!(index.find(hash, |found| found == place), None);
            }
        }
        assert_eq!(index.len(), held.len());
        assert!(
            held.iter().all(|(hash, place)| index.find(*hash, |found| found == *place).is_some())
        );
    }
}
