//! Java's regular expressions. Those that need no backtracking run in linear time.

use std::ops::Range;

use weir_core::{Diagnostic, Result};

use super::regex_syntax::{LINE_ENDS, translate};
use crate::kernel::Fault;

pub struct Regex {
    /// Takes `$` for the very end of the text, so serves unless the text ends with a line break.
    linear: Option<(regex::Regex, regex::CaptureLocations)>,
    /// Is there if `linear` may not serve.
    backtracking: Option<fancy_regex::Regex>,
}

/// The whole match, and one group of it.
type Found = Option<(Range<usize>, Option<Range<usize>>)>;

impl Regex {
    /// `None` for a malformed pattern, which Flink's functions take for no match.
    pub fn compile(pattern: &str) -> Result<Option<Self>> {
        const LONGEST: usize = 1 << 20;
        if pattern.len() > LONGEST {
            return Err(Diagnostic::new("a regular expression is over the limit of 1 MiB"));
        }
        let Some(translated) = translate(pattern)? else { return Ok(None) };
        let linear = translated.linear.as_deref().and_then(|text| regex::Regex::new(text).ok());
        let linear = linear.map(|regex| {
            let groups = regex.capture_locations();
            (regex, groups)
        });
        if linear.is_some() && translated.linear.as_ref() == Some(&translated.exact) {
            return Ok(Some(Self { linear, backtracking: None }));
        }
        match fancy_regex::Regex::new(&translated.exact) {
            Ok(regex) => Ok(Some(Self { linear, backtracking: Some(regex) })),
            Err(fancy_regex::Error::CompileError(cause)) if !is_malformed(&cause) => {
                Err(Diagnostic::unsupported(format!("the regular expression '{pattern}'"))
                    .detail(format!("{cause}.")))
            }
            Err(_) => Ok(None),
        }
    }

    /// Counts the whole match as group 0.
    pub fn group_count(&self) -> usize {
        let linear = self.linear.as_ref().map(|(regex, _)| regex.captures_len());
        linear.or(self.backtracking.as_ref().map(fancy_regex::Regex::captures_len)).unwrap_or(1)
    }

    fn backtracking_for(&self, text: &str) -> Option<&fancy_regex::Regex> {
        self.backtracking.as_ref().filter(|_| self.linear.is_none() || text.ends_with(LINE_ENDS))
    }

    pub fn is_match(&self, text: &str) -> Result<bool, Fault> {
        match self.backtracking_for(text) {
            Some(regex) => regex.is_match(text).map_err(too_costly),
            None => Ok(self.linear.as_ref().is_some_and(|(regex, _)| regex.is_match(text))),
        }
    }

    pub fn find(&mut self, text: &str, from: usize, group: usize) -> Result<Found, Fault> {
        let group = group.min(self.group_count());
        if let Some(regex) = self.backtracking_for(text) {
            let groups = regex.captures_from_pos(text, from).map_err(too_costly)?;
            let range = |index| Some(groups.as_ref()?.get(index)?.range());
            return Ok(range(0).map(|whole| (whole, range(group))));
        }
        Ok(self.linear.as_mut().and_then(|(regex, groups)| match group {
            0 => regex.find_at(text, from).map(|whole| (whole.range(), Some(whole.range()))),
            _ => {
                let whole = regex.captures_read_at(groups, text, from)?;
                Some((whole.range(), groups.get(group).map(|(start, end)| start..end)))
            }
        }))
    }

    /// Visits every match. As in Java, an empty one may come right after another.
    pub fn each_match(
        &mut self,
        text: &str,
        group: usize,
        mut visit: impl FnMut(Range<usize>, Option<Range<usize>>),
    ) -> Result<(), Fault> {
        let mut from = 0;
        while let Some((whole, part)) = self.find(text, from, group)? {
            let (end, is_empty) = (whole.end, whole.is_empty());
            visit(whole, part);
            from = match text[end..].chars().next() {
                _ if !is_empty => end,
                Some(next) => end + next.len_utf8(),
                None => break,
            };
        }
        Ok(())
    }

    /// As `String.split`: at most `limit` parts, or for 0 all but the empty ones at the end.
    pub fn split<'t>(&mut self, text: &'t str, limit: usize) -> Result<Vec<&'t str>, Fault> {
        let (mut parts, mut start) = (vec![], 0);
        self.each_match(text, 0, |found, _| {
            if found.end > 0 && parts.len() + 1 != limit {
                parts.push(&text[start..found.start]);
                start = found.end;
            }
        })?;
        parts.push(&text[start..]);
        while limit == 0 && parts.last() == Some(&"") {
            parts.pop();
        }
        Ok(parts)
    }
}

fn is_malformed(error: &fancy_regex::CompileError) -> bool {
    match error {
        fancy_regex::CompileError::InnerError(inner) => inner
            .syntax_error()
            .is_some_and(|error| !error.to_string().contains("Unicode property")),
        _ => false,
    }
}

fn too_costly(_: fancy_regex::Error) -> Fault {
    Fault::invalid("a regular expression that backtracks too much")
}
