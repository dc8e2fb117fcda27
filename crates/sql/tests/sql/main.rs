//! Tests of parsing and planning. What the plans compute is left to the conformance cases.

mod fuzz;
mod harness;
mod limits;
mod state_ids;
mod transcripts;
