use std::collections::{BTreeMap, VecDeque};
use std::ops::{Bound, Range, RangeBounds};

use either::Either;
use weir_core::prefetch;

use super::Stored;
use super::tracked::{Container, Entry, Tracked};

/// Entries in the order of their sub-keys.
pub type Sorted<S, V> = Tracked<Ordered<S, V>>;

/// The most entries that one insertion or removal may shift before a queue becomes a tree.
const LONGEST_SHIFT: usize = 48;

/// Most keys hold few entries, or add at one end and remove at the other. A queue suits both.
pub enum Ordered<S, V> {
    Queue(VecDeque<(S, Entry<V>)>),
    Tree(BTreeMap<S, Entry<V>>),
}

use Ordered::{Queue, Tree};

impl<S, V> Default for Ordered<S, V> {
    fn default() -> Self {
        Queue(VecDeque::new())
    }
}

#[inline]
fn search<S: Ord, E>(queue: &VecDeque<(S, E)>, sub: &S) -> Result<usize, usize> {
    match queue.back() {
        Some((last, _)) if last >= sub => queue.binary_search_by(|(other, _)| other.cmp(sub)),
        _ => Err(queue.len()),
    }
}

fn indices<S: Ord, E>(queue: &VecDeque<(S, E)>, range: &impl RangeBounds<S>) -> Range<usize> {
    let before = |sub| queue.partition_point(|(other, _)| other < sub);
    let through = |sub| queue.partition_point(|(other, _)| other <= sub);
    let start = match range.start_bound() {
        Bound::Included(sub) => before(sub),
        Bound::Excluded(sub) => through(sub),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(sub) => through(sub),
        Bound::Excluded(sub) => before(sub),
        Bound::Unbounded => queue.len(),
    };
    start..end.max(start)
}

impl<S: Ord, V> Ordered<S, V> {
    /// Where `sub` is or belongs in the queue, after turning into a tree if that is deep inside.
    #[inline]
    fn prepare_shift(&mut self, sub: &S) -> Result<usize, usize> {
        let Queue(queue) = self else { return Err(0) };
        let found = search(queue, sub);
        let (Ok(index) | Err(index)) = found;
        if index.min(queue.len() - index) > LONGEST_SHIFT {
            *self = Tree(std::mem::take(queue).into_iter().collect());
        }
        found
    }
}

impl<S: Stored + Clone + Ord, V: Stored> Container for Ordered<S, V> {
    type Sub = S;
    type Value = V;

    #[inline]
    fn len(&self) -> usize {
        match self {
            Queue(queue) => queue.len(),
            Tree(tree) => tree.len(),
        }
    }

    fn get(&self, sub: &S) -> Option<&Entry<V>> {
        match self {
            Queue(queue) => search(queue, sub).ok().map(|index| &queue[index].1),
            Tree(tree) => tree.get(sub),
        }
    }

    fn get_mut(&mut self, sub: &S) -> Option<&mut Entry<V>> {
        match self {
            Queue(queue) => search(queue, sub).ok().map(|index| &mut queue[index].1),
            Tree(tree) => tree.get_mut(sub),
        }
    }

    #[inline]
    fn get_or_insert_with(&mut self, sub: &S, make: impl FnOnce() -> Entry<V>) -> &mut Entry<V> {
        match (self.prepare_shift(sub), self) {
            (Ok(index), Queue(queue)) => &mut queue[index].1,
            (Err(index), Queue(queue)) => {
                if queue.capacity() < 2 {
                    queue.reserve_exact(1);
                }
                &mut queue.insert_mut(index, (sub.clone(), make())).1
            }
            (_, Tree(tree)) => tree.entry(sub.clone()).or_insert_with(make),
        }
    }

    fn remove(&mut self, sub: &S) -> Option<Entry<V>> {
        match (self.prepare_shift(sub), self) {
            (found, Queue(queue)) => queue.remove(found.ok()?).map(|(_, entry)| entry),
            (_, Tree(tree)) => tree.remove(sub),
        }
    }

    fn for_each(&self, mut visit: impl FnMut(&S, &Entry<V>)) {
        match self {
            Queue(queue) => queue.iter().for_each(|(sub, entry)| visit(sub, entry)),
            Tree(tree) => tree.iter().for_each(|(sub, entry)| visit(sub, entry)),
        }
    }

    fn for_each_mut(&mut self, mut visit: impl FnMut(&S, &mut Entry<V>)) {
        match self {
            Queue(queue) => queue.iter_mut().for_each(|(sub, entry)| visit(sub, entry)),
            Tree(tree) => tree.iter_mut().for_each(|(sub, entry)| visit(sub, entry)),
        }
    }

    #[inline]
    fn prefetch(&self, depth: u8) {
        if let Queue(queue) = self
            && let (Some(front), Some(back)) = (queue.front(), queue.back())
        {
            if depth == 0 {
                prefetch(front);
                prefetch(back);
            } else {
                front.1.value.prefetch_heap();
            }
        }
    }

    #[inline]
    fn memory(&self) -> usize {
        size_of::<(S, Entry<V>)>()
            * match self {
                Queue(queue) => queue.capacity(),
                Tree(tree) => tree.len() * 3 / 2,
            }
    }
}

impl<S: Stored + Clone + Ord, V: Stored> Sorted<S, V> {
    #[inline]
    pub fn first(&self) -> Option<(&S, &V)> {
        match &self.entries {
            Queue(queue) => queue.front().map(|(sub, entry)| (sub, &entry.value)),
            Tree(tree) => tree.first_key_value().map(|(sub, entry)| (sub, &entry.value)),
        }
    }

    #[inline]
    pub fn last(&self) -> Option<(&S, &V)> {
        match &self.entries {
            Queue(queue) => queue.back().map(|(sub, entry)| (sub, &entry.value)),
            Tree(tree) => tree.last_key_value().map(|(sub, entry)| (sub, &entry.value)),
        }
    }

    /// Removes the first entry if its sub-key passes the test.
    #[inline]
    pub fn pop_first_if(&mut self, test: impl FnOnce(&S) -> bool) -> Option<(S, V)> {
        if !test(self.first()?.0) {
            return None;
        }
        let (sub, entry) = match &mut self.entries {
            Queue(queue) => queue.pop_front(),
            Tree(tree) => tree.pop_first(),
        }?;
        self.log.removed(&sub, &entry);
        Some((sub, entry.value))
    }

    pub fn pop_last(&mut self) -> Option<(S, V)> {
        let (sub, entry) = match &mut self.entries {
            Queue(queue) => queue.pop_back(),
            Tree(tree) => tree.pop_last(),
        }?;
        self.log.removed(&sub, &entry);
        Some((sub, entry.value))
    }

    /// The range must not end before it starts.
    pub fn range(&self, range: impl RangeBounds<S>) -> impl DoubleEndedIterator<Item = (&S, &V)> {
        match &self.entries {
            Queue(queue) => Either::Left(queue.range(indices(queue, &range)).map(|(s, e)| (s, e))),
            Tree(tree) => Either::Right(tree.range(range)),
        }
        .map(|(sub, entry)| (sub, &entry.value))
    }

    /// As [`Self::range`]. Every entry that is reached counts as changed.
    pub fn range_mut(
        &mut self,
        range: impl RangeBounds<S>,
    ) -> impl DoubleEndedIterator<Item = (&S, &mut V)> {
        let log = &mut self.log;
        match &mut self.entries {
            Queue(queue) => {
                Either::Left(queue.range_mut(indices(queue, &range)).map(|(s, e)| (&*s, e)))
            }
            Tree(tree) => Either::Right(tree.range_mut(range)),
        }
        .map(move |(sub, entry)| {
            log.changing(sub, entry);
            (sub, &mut entry.value)
        })
    }
}
