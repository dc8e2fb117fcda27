//! Places in the user's files.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::options::is_secret_key;

/// A script, as diagnostics quote it.
pub struct SourceFile {
    name: String,
    /// The text with secret option values starred out, byte for byte.
    masked: String,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), masked: mask_secrets(text) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn masked_text(&self) -> &str {
        &self.masked
    }

    /// The place of a range of bytes, clamped to the file.
    pub fn span(self: &Arc<Self>, bytes: Range<usize>) -> Span {
        let start = self.masked.floor_char_boundary(bytes.start);
        let end = self.masked.ceil_char_boundary(bytes.end).max(start);
        Span { file: self.clone(), bytes: start..end }
    }
}

/// Stars out what follows a secret key, even when its `=` or closing quote is missing: a typing
/// slip on that line is just what makes a diagnostic quote it.
fn mask_secrets(text: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(?:['"`]([\w.-]+)['"`]\s*=?|([\w.-]+)['"`]?\s*=)\s*"#).expect("valid")
    });
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\A(?:'(?:[^']|'')*'?|[^\s,][^\n]*)"#).expect("valid"));
    let mut masked = text.to_owned();
    // Most scripts hold no secret, and need not pay for compiling the patterns.
    if !is_secret_key(text) {
        return masked;
    }
    for key in KEY.captures_iter(text) {
        let after = key.get(0).map_or(0, |whole| whole.end());
        let is_secret = key.iter().skip(1).flatten().any(|name| is_secret_key(name.as_str()));
        if is_secret && let Some(value) = VALUE.find(&text[after..]) {
            let star = |byte| if matches!(byte, b'\n' | b'\'') { byte as char } else { '*' };
            let stars: String = value.as_str().bytes().map(star).collect();
            masked.replace_range(after..after + value.len(), &stars);
        }
    }
    masked
}

/// A range of a script. All spans compare equal and hash alike, so that where an expression was
/// written never affects whether two are the same.
#[derive(Clone)]
pub struct Span {
    file: Arc<SourceFile>,
    bytes: Range<usize>,
}

impl Span {
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The line and column of the start, counted from 1.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.file.masked[..self.bytes.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Span {}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.line_and_column();
        write!(f, "{}:{line}:{column}", self.file.name)
    }
}

#[cfg(test)]
mod tests {
    use super::mask_secrets;

    #[test]
    fn secret_values_are_starred_and_keep_their_length() {
        for script in [
            "'topic' = 'a', 'password' = 'hunter2', 'x' = 'b'",
            "'topic' = 'a', 'properties.sasl.jaas.config' = 'M required\n password=\"hunter2\";'",
            "'topic' = 'a', 'password' 'hunter2'",
            "'topic' = 'a', 'password' = 'it''s hunter2é",
            "'topic' = 'a'; SET s3.secret-key = hunter2;",
        ] {
            let masked = mask_secrets(script);
            assert!(!masked.contains("hunter2"), "{masked}");
            assert!(masked.starts_with("'topic' = 'a'"), "{masked}");
            assert_eq!(masked.len(), script.len());
        }
    }
}
