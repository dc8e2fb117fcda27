use weir_state::{Blob, Boxed, Single, Sorted, key_state};
use xxhash_rust::xxh3::xxh3_64;

key_state! {
    /// Encoded rows in order of a sort key, and then of arrival.
    pub struct OrderedRows {
        arrivals: Single<u64>,
        /// By sort key and serial number.
        rows: Sorted<(Blob, u64), Blob>,
        /// A row's hash and serial number, so that a retraction need not search all its ties.
        by_hash: Boxed<Sorted<(u64, u64), ()>>,
    }
}

#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub sort_key: &'a [u8],
    /// No two rows that a key holds have the same.
    pub serial: u64,
    pub row: &'a Blob,
}

impl OrderedRows {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Only a `removable` row can be found by [`Self::remove`].
    pub fn insert(&mut self, sort_key: &[u8], row: &[u8], before_ties: bool, removable: bool) {
        let arrivals = self.arrivals.get_or_insert_with(|| 0);
        *arrivals += 1;
        let serial = if before_ties { !*arrivals } else { *arrivals };
        self.rows.insert(&(sort_key.into(), serial), row.into());
        if removable {
            self.by_hash.open().insert(&(xxh3_64(row), serial), ());
        }
    }

    /// Removes the first copy of the row, and gives its serial number.
    pub fn remove(&mut self, sort_key: &[u8], row: &[u8]) -> Option<u64> {
        let (hash, sort_key, by_hash) =
            (xxh3_64(row), Blob::from(sort_key), self.by_hash.get_mut()?);
        let mut serials =
            by_hash.range((hash, 0)..=(hash, u64::MAX)).map(|((_, serial), ())| *serial);
        let serial = serials.find(|serial| {
            self.rows.get(&(sort_key.clone(), *serial)).is_some_and(|r| **r == *row)
        })?;
        drop(serials);
        by_hash.remove(&(hash, serial));
        self.rows.remove(&(sort_key, serial));
        if self.rows.is_empty() {
            self.arrivals.take();
        }
        Some(serial)
    }

    /// Removes the last row, whatever it is.
    pub fn pop_last(&mut self) {
        if let (Some(((_, serial), row)), Some(by_hash)) =
            (self.rows.pop_last(), self.by_hash.get_mut())
        {
            by_hash.remove(&(xxh3_64(&row), serial));
        }
        if self.rows.is_empty() {
            self.arrivals.take();
        }
    }

    pub fn last_sort_key(&self) -> Option<&[u8]> {
        self.rows.last().map(|((sort_key, _), _)| &**sort_key)
    }

    pub fn iter(&self) -> impl Iterator<Item = Ranked<'_>> {
        self.rows.range(..).map(|((sort_key, serial), row)| Ranked {
            sort_key,
            serial: *serial,
            row,
        })
    }
}
