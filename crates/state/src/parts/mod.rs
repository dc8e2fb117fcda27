//! What one key's state is made of. Each part knows which of its entries a checkpoint lacks.

mod boxed;
mod hashed;
mod single;
mod sorted;
mod tracked;

pub use boxed::Boxed;
pub use hashed::Hashed;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use single::Single;
pub use sorted::Sorted;
use weir_core::{Diagnostic, HeapSize, Result};

use crate::RecordWriter;

/// A sub-key or value. Its postcard encoding is part of the stored format.
pub trait Stored: Serialize + DeserializeOwned + HeapSize {}

impl<T: Serialize + DeserializeOwned + HeapSize> Stored for T {}

/// A [`Single`], [`Sorted`] or [`Hashed`], or a [`key_state!`](crate::key_state) struct of parts.
pub trait Part: Default {
    /// How many of the first three it has. Stored sub-keys start with the number of theirs.
    const LEAVES: u8 = 1;

    /// Writes what changed since the last call.
    fn save_changes(&mut self, out: &mut RecordWriter<'_>);

    fn save_all(&self, out: &mut RecordWriter<'_>);

    /// Adds an entry that is already saved.
    fn load(&mut self, leaf: u8, sub: &[u8], value: &[u8]) -> Result<()>;

    fn clear(&mut self);

    /// Whether it holds no entry and owes no tombstone.
    fn is_void(&self) -> bool;

    fn memory(&self) -> usize;

    /// Starts loading what an update is likely to touch, `depth` pointers further than the first.
    fn prefetch(&self, depth: u8);
}

#[doc(hidden)]
pub fn unknown_part(leaf: u8) -> Diagnostic {
    crate::record::unreadable().detail(format!("It has at least {} parts too many.", leaf + 1))
}

/// Declares a struct of [`Part`]s. Their order is part of the stored format: add new ones last.
///
/// ```
/// use weir_state::{Single, Sorted};
/// weir_state::key_state! {
///     struct History { total: Single<i64>, amounts_by_time: Sorted<i64, i64> }
/// }
/// ```
#[macro_export]
macro_rules! key_state {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {
            $( $(#[$field_meta:meta])* $field_vis:vis $field:ident : $ty:ty ),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Default)]
        $vis struct $name { $( $(#[$field_meta])* $field_vis $field: $ty ),+ }

        impl $crate::Part for $name {
            fn save_changes(&mut self, out: &mut $crate::RecordWriter<'_>) {
                $( $crate::Part::save_changes(&mut self.$field, out); )+
            }

            fn save_all(&self, out: &mut $crate::RecordWriter<'_>) {
                $( $crate::Part::save_all(&self.$field, out); )+
            }

            const LEAVES: u8 = 0 $( + <$ty as $crate::Part>::LEAVES )+;

            fn load(&mut self, leaf: u8, sub: &[u8], value: &[u8]) -> $crate::Result<()> {
                $(
                    let Some(leaf) = leaf.checked_sub(<$ty as $crate::Part>::LEAVES) else {
                        return $crate::Part::load(&mut self.$field, leaf, sub, value);
                    };
                )+
                Err($crate::unknown_part(leaf))
            }

            fn clear(&mut self) {
                $( $crate::Part::clear(&mut self.$field); )+
            }

            #[inline]
            fn is_void(&self) -> bool {
                $( $crate::Part::is_void(&self.$field) )&&+
            }

            #[inline]
            fn prefetch(&self, depth: u8) {
                $( $crate::Part::prefetch(&self.$field, depth); )+
            }

            #[inline]
            fn memory(&self) -> usize {
                0 $( + $crate::Part::memory(&self.$field) )+
            }
        }
    };
}
