//! Parser, catalog and binder for Flink SQL.
