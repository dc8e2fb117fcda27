//! Aggregation state shared by GROUP BY, windows and OVER, and the GROUP BY operator.

mod calls;
mod group;
mod group_by;
mod sliding;

pub use calls::{Accumulators, Arguments, Calls};
pub use group::Group;
pub use group_by::GroupAggregate;
pub use sliding::{Slice, Sliding};
