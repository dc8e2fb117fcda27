//! Finds the members of an envelope, so that they can be read in any order.

use crate::json::{Malformed, Scan, Text};

/// Where an object's keys and values start.
#[derive(Default)]
pub struct Envelope {
    members: Vec<(usize, usize)>,
}

impl Envelope {
    /// Checks the syntax of the object at `pos`, and gives its end.
    pub fn scan(&mut self, text: Text<'_>, pos: usize) -> Scan {
        self.members.clear();
        if text.at(pos) != b'{' {
            return Err(Malformed(pos));
        }
        text.members(pos, |key, value| {
            self.members.push((key, value));
            text.skip_value(value)
        })
    }

    /// Where a member's value starts, unless it is absent or null.
    pub fn get(&self, text: Text<'_>, name: &str) -> Option<usize> {
        let is_named = |key: usize| {
            text.at(key + 1 + name.len()) == b'"'
                && text.bytes[key + 1..].starts_with(name.as_bytes())
        };
        let (_, value) = self.members.iter().rfind(|(key, _)| is_named(*key))?;
        (!text.is_null(*value)).then_some(*value)
    }

    /// A member that is a string.
    pub fn word<'a>(
        &self,
        text: Text<'a>,
        name: &str,
        scratch: &'a mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        let pos = self.get(text, name).filter(|pos| text.at(*pos) == b'"')?;
        Some(text.string(pos, scratch).ok()?.0)
    }
}
