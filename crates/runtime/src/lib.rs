//! Runs a plan on timely workers, with checkpoints.
