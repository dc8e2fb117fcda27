//! Tests of parsing and planning. What the plans compute is left to the conformance cases.

mod harness;
mod transcripts;
