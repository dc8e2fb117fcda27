//! Runs Flink SQL scripts.
