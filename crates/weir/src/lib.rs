//! Runs Flink SQL scripts.
//!
//! ```
//! let script = weir::Script::new("sum.sql", "SELECT SUM(n) FROM (VALUES (1), (2)) AS t (n);");
//! assert_eq!(weir::Runner::default().run(&script)?, weir::Ending::Finished);
//! # Ok::<(), weir::Diagnostic>(())
//! ```

mod check;
mod config;
mod insert;
mod progress;
mod runner;
mod script;

pub use check::Findings;
pub use config::{local_path, read_config_folder, settings_reference};
pub use runner::{Runner, Start};
pub use script::Script;
pub use weir_connectors::Builtin;
pub use weir_core::options::Options;
pub use weir_core::{Diagnostic, Result};
pub use weir_runtime::{Control, Ending, StateFit, Status, allow_huge_pages};
