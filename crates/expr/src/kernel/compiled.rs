//! Patterns, paths and zone names, compiled once however often they recur.

use std::collections::HashMap;

use weir_core::Result;

use super::{Fault, Site};

pub struct Compiled<T> {
    compile: fn(&str) -> Result<T>,
    /// The latest to be used, which for a literal is the only one.
    latest: Option<(String, T)>,
    others: HashMap<String, T>,
}

impl<T> Compiled<T> {
    pub fn lazy(compile: fn(&str) -> Result<T>) -> Self {
        Self { compile, latest: None, others: HashMap::new() }
    }

    /// For the argument at `position`. A literal is compiled, and so checked, at once.
    pub fn new(site: &Site, position: usize, compile: fn(&str) -> Result<T>) -> Result<Self> {
        let literal = site.literal_text(position).map(|text| Ok((text.to_owned(), compile(text)?)));
        let latest: Result<_> = literal.transpose();
        let latest = latest.map_err(|error| error.at(site.args[position].span.clone()))?;
        Ok(Self { latest, ..Self::lazy(compile) })
    }

    #[inline]
    pub fn get(&mut self, text: &str) -> Result<&mut T, Fault> {
        if self.latest.as_ref().is_none_or(|(latest, _)| latest != text) {
            self.switch_to(text)?;
        }
        Ok(&mut self.latest.as_mut().expect("just set").1)
    }

    fn switch_to(&mut self, text: &str) -> Result<()> {
        const MOST_KEPT: usize = 256;
        let entry = match self.others.remove_entry(text) {
            Some(entry) => entry,
            None => (text.to_owned(), (self.compile)(text)?),
        };
        if self.others.len() == MOST_KEPT {
            self.others.clear();
        }
        self.others.extend(self.latest.replace(entry));
        Ok(())
    }
}
