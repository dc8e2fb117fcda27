//! Keyed tables, timers, spilling and checkpoint files.
