use std::io::Read;
use std::path::Path;

use weir_core::{Diagnostic, Result};

const LARGEST_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub struct Script {
    /// As diagnostics show it.
    pub(crate) name: String,
    /// What tells it from other scripts, unless it sets `pipeline.name`.
    pub(crate) identity: String,
    pub(crate) text: String,
}

impl Script {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let name = name.into();
        Self { identity: name.clone(), name, text: text.into() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let script = Self::new(path.display().to_string(), read_text(path)?);
        let whole_path = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(Self { identity: whole_path.display().to_string(), ..script })
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), vec![]);
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            Diagnostic::new(format!("cannot read {name}: {error}")).hint("Check the path.")
        })?;
    if bytes.len() as u64 > LARGEST_BYTES {
        return Err(Diagnostic::new(format!("{name} is larger than {} MiB", LARGEST_BYTES >> 20))
            .hint("Keep data in a file of its own, and read it with the `filesystem` connector."));
    }
    // With carriage returns alone for line ends, the first comment would hide all the rest.
    if !bytes.contains(&b'\n') {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
        Diagnostic::new(format!("{name}, line {line}: the text is not UTF-8"))
            .hint("Save the file with the encoding UTF-8.")
    })
}
