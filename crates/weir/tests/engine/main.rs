//! Whole scripts, run in this process under seeded batch sizes, crashes and rescaling.

mod conformance;
mod faults;
mod harness;
mod layering;
mod properties;
mod reference;
mod restarts;
mod time;
