//! The Kafka connectors, through the `weir` binary and against a real broker.

mod broker;
mod exactly_once;
#[path = "../files/job.rs"]
mod job;
mod messages;
mod offsets;
mod security;
