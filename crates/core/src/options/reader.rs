use std::collections::BTreeSet;

use super::{OptionSet, OptionValue, Options, is_secret_key};
use crate::{Diagnostic, Result, nearest};

/// Reads declared options, remembering which keys are real so that the rest can be refused.
pub struct OptionReader<'a> {
    options: &'a Options,
    known: BTreeSet<String>,
}

impl<'a> OptionReader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, known: BTreeSet::new() }
    }

    pub fn options(&self) -> &'a Options {
        self.options
    }

    /// Reads a set whose keys all start with `prefix`, such as `value.json.`.
    pub fn read<T: OptionSet>(&mut self, prefix: &str) -> Result<T> {
        self.allow::<T>(prefix);
        T::read(self, prefix)
    }

    /// Accepts a set's keys without reading them: a table's sink options while it is being read.
    pub fn allow<T: OptionSet>(&mut self, prefix: &str) {
        let keys = T::declarations().into_iter().flat_map(|declaration| declaration.keys);
        self.known.extend(keys.map(|key| format!("{prefix}{key}")));
    }

    /// Every entry under `prefix`, with the prefix taken off. The caller checks them.
    pub fn prefixed(&mut self, prefix: &str) -> Vec<(&'a str, &'a str)> {
        let under = |(key, value): (&'a str, &'a str)| Some((key.strip_prefix(prefix)?, value));
        let entries: Vec<_> = self.options.iter().filter_map(under).collect();
        self.known.extend(entries.iter().map(|(key, _)| format!("{prefix}{key}")));
        entries
    }

    pub fn value<T: OptionValue>(
        &mut self,
        prefix: &str,
        keys: &[&str],
        default: Option<&str>,
    ) -> Result<T> {
        let keys: Vec<String> = keys.iter().map(|key| format!("{prefix}{key}")).collect();
        self.known.extend(keys.iter().cloned());
        let given = keys.iter().find_map(|key| Some((key, self.options.get(key)?)));
        let Some((key, text)) = given.or(default.map(|text| (&keys[0], text))) else {
            return T::absent().ok_or_else(|| self.missing(&keys[0]));
        };
        T::parse(text).ok_or_else(|| {
            let shown = if is_secret_key(key) { "******" } else { text };
            self.invalid(key, format!("cannot be `{shown}`"))
                .hint(format!("It takes: {}.", T::type_name()))
        })
    }

    /// An error about one option, at its place. `problem` continues the sentence.
    pub fn invalid(&self, key: &str, problem: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("option `{key}` {problem}")).at(self.options.span(key))
    }

    pub fn missing(&self, key: &str) -> Diagnostic {
        match nearest(key, self.unknown_keys()) {
            Some(typed) => self.unknown(typed).hint(format!("Did you mean `{key}`?")),
            None => Diagnostic::new(format!("option `{key}` is required"))
                .hint(format!("Add '{key}' = '...' to the WITH clause.")),
        }
    }

    /// The given keys that nothing has declared.
    pub fn unknown_keys(&self) -> impl Iterator<Item = &'a str> {
        self.options.iter().map(|(key, _)| key).filter(|key| !self.known.contains(*key))
    }

    /// Refuses the first unknown key, naming the nearest real one.
    pub fn finish(self) -> Result<()> {
        let Some(typed) = self.unknown_keys().next() else { return Ok(()) };
        let known = || self.known.iter().map(String::as_str);
        let lacks_prefix = |key: &&str| key.ends_with(&format!(".{typed}"));
        let hint = match known().find(lacks_prefix).or_else(|| nearest(typed, known())) {
            Some(key) => format!("Did you mean `{key}`?"),
            None => format!("The options here are: {}.", known().collect::<Vec<_>>().join(", ")),
        };
        Err(self.unknown(typed).hint(hint))
    }

    fn unknown(&self, key: &str) -> Diagnostic {
        Diagnostic::new(format!("unknown option `{key}`")).at(self.options.span(key))
    }
}
