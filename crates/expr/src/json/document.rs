//! A JSON value as a slice of its text, so that the parts which no path visits are only skipped.

use std::borrow::Cow;

use jiter::Jiter;

use super::{write_array, write_object, write_string};
use crate::java::write_big_decimal;

/// One valid value, without the space around it.
#[derive(Clone, Copy, PartialEq)]
pub struct Json<'a>(&'a str);

impl<'a> Json<'a> {
    /// The value that the text starts with. As in Flink, what follows it is ignored, though a
    /// bare number or word must end at a space.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut reader = Jiter::new(text.as_bytes());
        let value = Self::next(&mut reader, text)?;
        let runs_on = text[reader.current_index()..].starts_with(|c: char| !c.is_whitespace());
        (!runs_on || value.0.ends_with(['"', ']', '}'])).then_some(value)
    }

    fn next(reader: &mut Jiter, text: &'a str) -> Option<Self> {
        let first = reader.peek().ok()?;
        let start = reader.current_index();
        reader.known_skip(first).ok()?;
        Some(Self(&text[start..reader.current_index()]))
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_scalar(self) -> bool {
        !self.is_array() && !self.is_object()
    }

    pub fn as_number(self) -> Option<f64> {
        fast_float2::parse(self.0).ok()
    }

    pub fn as_string(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if !inside.contains('\\') {
            return Some(inside.into());
        }
        Some(Jiter::new(self.0.as_bytes()).next_str().ok()?.to_owned().into())
    }

    /// Visits an object's members, each with what `read_key` makes of its key.
    fn visit<K>(self, read_key: impl Fn(&str) -> K, mut visit: impl FnMut(K, Self)) -> Option<()> {
        let mut reader = Jiter::new(self.0.as_bytes());
        let mut next = self.is_object().then(|| reader.next_object().ok())??.map(&read_key);
        while let Some(key) = next {
            visit(key, Self::next(&mut reader, self.0)?);
            next = reader.next_key().ok()?.map(&read_key);
        }
        Some(())
    }

    /// Of members with the same name, the last.
    pub fn member(self, name: &str) -> Option<Self> {
        let mut found = None;
        self.visit(|key| key == name, |is_it, value| found = is_it.then_some(value).or(found));
        found
    }

    /// An array's elements or an object's values.
    pub fn children(self) -> Vec<Self> {
        let mut children = vec![];
        self.visit(|_| (), |(), value| children.push(value));
        let mut reader = Jiter::new(self.0.as_bytes());
        let mut more = self.is_array() && matches!(reader.next_array(), Ok(Some(_)));
        while more {
            children.extend(Self::next(&mut reader, self.0));
            more = matches!(reader.array_step(), Ok(Some(_)));
        }
        children
    }

    /// A string's content, or any other value as JSON.
    pub fn to_text(self) -> Cow<'a, str> {
        self.as_string().unwrap_or_else(|| {
            match self.is_scalar() && !self.0.contains(['.', 'e', 'E']) {
                true => self.0.into(),
                false => self.to_json().into(),
            }
        })
    }

    /// Without spaces, with members by name, and with numbers as Java spells them.
    pub fn to_json(self) -> String {
        let mut out = vec![];
        self.write(&mut out);
        String::from_utf8_lossy(&out).into_owned()
    }

    fn write(self, out: &mut Vec<u8>) {
        if self.is_object() {
            let mut members = vec![];
            self.visit(str::to_owned, |key, value| members.push((key, value)));
            write_object(out, members, |out, value| value.write(out));
        } else if self.is_array() {
            write_array(out, self.children(), |out, element| element.write(out));
        } else if let Some(text) = self.as_string() {
            write_string(out, &text);
        } else if self.0.ends_with(|c: char| c.is_ascii_digit()) {
            write_big_decimal(out, self.0);
        } else {
            out.extend(self.0.as_bytes());
        }
    }
}
