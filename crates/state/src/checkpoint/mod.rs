//! Checkpoints on disk: immutable checksummed files, and the manifests that make them count.

mod compaction;
mod data_file;
mod folder;
mod manifest;
mod state_files;

pub use compaction::{compact, run_worth_compacting};
pub use data_file::{DataFile, DataFileWriter};
pub use folder::{Folder, OwnedFolder};
pub use manifest::*;
pub use state_files::StateFiles;
use weir_core::Diagnostic;

/// The version of everything stored: files, manifests, key groups and the encodings of state.
pub const FORMAT_VERSION: u32 = 1;

fn damaged(path: &std::path::Path, why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("checkpoint file {} is damaged: {why}", path.display())).hint(
        "Put back a copy of it, resume from another checkpoint with -s, or start over with --fresh.",
    )
}

fn check_version(path: &std::path::Path, version: u32) -> weir_core::Result<()> {
    if version == FORMAT_VERSION {
        return Ok(());
    }
    Err(Diagnostic::new(format!(
        "checkpoint file {} has format version {version}, and this Weir reads {FORMAT_VERSION}",
        path.display()
    ))
    .hint("Run the release that wrote it, or a later one."))
}
