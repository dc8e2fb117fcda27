//! Finds a table's files.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;
use std::time::UNIX_EPOCH;

use weir_core::connector::SplitName;
use weir_core::{Diagnostic, Result};

use super::{Input, absolute, failed};

/// Also ends a circle of symbolic links.
const MAX_DEPTH: usize = 32;

#[derive(Clone)]
pub struct InputFile {
    pub name: SplitName,
    pub size: u64,
    pub modified_millis: u64,
}

impl InputFile {
    pub fn path(&self) -> &Path {
        Path::new(&*self.name)
    }
}

impl Input {
    /// The files that are there now, in the order of their paths.
    pub(super) fn list(&self) -> Result<Vec<InputFile>> {
        let root = &self.files.root;
        let metadata = fs::metadata(root).map_err(|error| {
            let error = failed("read", root)(error).at(self.place.clone());
            if root.to_string_lossy().contains(['*', '?']) {
                error.hint("A path has no wildcards: name the folder, and set 'source.path.regex-pattern'.")
            } else if root.is_relative() {
                error.detail(format!("From the working folder, that is `{}`.", absolute(root).display()))
            } else {
                error
            }
        })?;
        let mut files = vec![];
        self.visit(root, &metadata, 0, &mut files)?;
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(files)
    }

    fn visit(
        &self,
        path: &Path,
        metadata: &Metadata,
        depth: usize,
        files: &mut Vec<InputFile>,
    ) -> Result<()> {
        let refuse =
            |problem| Err(Diagnostic::new(format!("cannot read `{}`: {problem}", path.display())));
        if metadata.is_dir() {
            if depth == MAX_DEPTH {
                return refuse(format!("it is more than {MAX_DEPTH} folders deep"));
            }
            for entry in fs::read_dir(path).map_err(failed("list", path))? {
                let entry = entry.map_err(failed("list", path))?;
                if !matches!(entry.file_name().as_encoded_bytes(), [b'.' | b'_', ..]) {
                    match fs::metadata(entry.path()) {
                        // It was moved away since the folder was read.
                        Err(error)
                            if error.kind() == ErrorKind::NotFound
                                && !entry.path().is_symlink() => {}
                        found => {
                            let metadata = found.map_err(failed("read", &entry.path()))?;
                            self.visit(&entry.path(), &metadata, depth + 1, files)?;
                        }
                    }
                }
            }
            return Ok(());
        }
        if self
            .pattern
            .as_ref()
            .is_some_and(|regex| !regex.is_match(&absolute(path).to_string_lossy()))
        {
            return Ok(());
        }
        if !metadata.is_file() {
            return refuse("it is not a regular file".into());
        }
        let Some(name) = path.to_str() else { return refuse("its name is not UTF-8".into()) };
        let modified =
            metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let modified_millis = modified.unwrap_or_default().as_millis() as u64;
        files.push(InputFile { name: name.into(), size: metadata.len(), modified_millis });
        Ok(())
    }
}
