//! The relational plan, its rewrites, and changelog and key inference.
//!
//! A [`Builder`] makes [`Rel`]s, choosing each one's streaming form from what is known of its
//! inputs. [`Builder::finish`] rewrites them to cost less and flattens them into a [`JobPlan`].

mod build;
mod columns;
mod explain;
pub mod exprs;
mod job;
mod lower;
mod op;
mod pattern;
mod properties;
mod rel;
mod rewrite;
mod state_id;

pub use build::{Aggregation, Builder, Grouping, Pairs, SetOperation, Ttl};
pub use job::{JobPlan, Node, NodeId};
pub use op::*;
pub use pattern::*;
pub use properties::{Role, TimeKind};
pub use rel::Rel;
