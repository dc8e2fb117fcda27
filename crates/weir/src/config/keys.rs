//! Telling the user about every key that has no effect.

use std::collections::BTreeSet;

use weir_core::options::{OptionSet, Options};
use weir_core::{Diagnostic, Result};
use weir_sql::TableConfig;

use super::RunOptions;

/// Flink's configuration keys, old names included.
const FLINK_KEYS: &str = include_str!("flink-keys.txt");

/// Looks at each key once.
pub struct KeyChecker {
    applied: Vec<&'static str>,
    seen: BTreeSet<String>,
}

impl KeyChecker {
    pub fn new() -> Self {
        let declarations = [RunOptions::declarations(), TableConfig::declarations()].concat();
        Self {
            applied: declarations.iter().flat_map(|option| option.keys).copied().collect(),
            seen: BTreeSet::new(),
        }
    }

    /// Reports the keys of a configuration file in one line: it may have a hundred for the JVM.
    pub fn report_file(&mut self, options: &Options) {
        let keys = options.iter().map(|(key, _)| key).filter(|key| !self.applied.contains(key));
        let unused: Vec<_> = keys.filter(|key| self.seen.insert((*key).to_owned())).collect();
        if !unused.is_empty() {
            log::warn!(
                "these keys of the configuration file have no effect in Weir: {}",
                unused.join(", ")
            );
        }
    }

    /// Refuses bad values and misspelt keys, and reports other keys that have no effect.
    pub fn check(&mut self, options: &Options) -> Result<()> {
        for (key, _) in options.iter().filter(|(key, _)| !self.applied.contains(key)) {
            if !self.seen.insert(key.to_owned()) {
                continue;
            } else if FLINK_KEYS.lines().any(|known| known == key) {
                log::warn!("`{key}` has no effect in Weir");
            } else if let Some(meant) = self.near_miss(key) {
                let unknown = Diagnostic::new(format!("unknown setting `{key}`"));
                return Err(unknown.at(options.span(key)).hint(format!("Did you mean `{meant}`?")));
            } else {
                log::warn!("`{key}` is no setting of Flink's or Weir's, and has no effect");
            }
        }
        RunOptions::new(options).and(TableConfig::new(options)).map(drop)
    }

    /// A slip in a key that Weir applies changes results, so those get more suspicion.
    fn near_miss(&self, key: &str) -> Option<&'static str> {
        let plain = |key: &str| key.to_lowercase().replace(['.', '-', '_', ' '], "");
        let typed = plain(key);
        let candidates =
            self.applied.iter().map(|key| (*key, 3)).chain(FLINK_KEYS.lines().map(|key| (key, 1)));
        let near = candidates.filter(|(known, slips)| known.len().abs_diff(key.len()) <= slips + 4);
        let measured = near.map(|(known, slips)| {
            (strsim::osa_distance(&typed, &plain(known)), slips.min(known.len() / 6), known)
        });
        measured
            .filter(|(distance, slips, _)| distance <= slips)
            .min_by_key(|(distance, ..)| *distance)
            .map(|(.., known)| known)
    }
}
