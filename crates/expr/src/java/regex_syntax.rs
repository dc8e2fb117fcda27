//! Rewrites a Java regular expression in the syntax of the Rust engines.

use std::str::Chars;

use weir_core::{Diagnostic, Result};

pub const LINE_ENDS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
const LINE_END: &str = r"\n\r\x{85}\x{2028}\x{2029}";
const HORIZONTAL_SPACE: &str =
    r"\t\x20\xA0\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}";

/// Java's named classes. The first are ASCII only.
const CLASSES: [(&str, &str); 21] = [
    ("Lower", "a-z"),
    ("Upper", "A-Z"),
    ("ASCII", r"\x00-\x7F"),
    ("Alpha", "a-zA-Z"),
    ("Digit", "0-9"),
    ("Alnum", "a-zA-Z0-9"),
    ("Punct", r"\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E"),
    ("Graph", r"\x21-\x7E"),
    ("Print", r"\x20-\x7E"),
    ("Blank", r"\x20\t"),
    ("Cntrl", r"\x00-\x1F\x7F"),
    ("XDigit", "0-9a-fA-F"),
    ("Space", r"\x20\t-\r"),
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaWhitespace", r"\s"),
    ("javaLetter", r"\p{L}"),
    ("javaDigit", r"\p{Nd}"),
    ("javaLetterOrDigit", r"\p{L}\p{Nd}"),
    ("InBasicLatin", r"\x00-\x7F"),
    ("InCJKUnifiedIdeographs", r"\x{4E00}-\x{9FFF}"),
];

pub struct Translated {
    pub exact: String,
    /// With `$` for the very end. `None` if the linear engine would misread the pattern.
    pub linear: Option<String>,
}

/// `None` if the pattern is malformed.
pub fn translate(pattern: &str) -> Result<Option<Translated>> {
    if pattern.replace(r"\\", "").contains(r"\X") {
        return Err(Diagnostic::unsupported(r"`\X` in a regular expression"));
    }
    let mut translator = Translator { rest: pattern.chars(), ..Translator::default() };
    if translator.run().is_none() {
        return Ok(None);
    }
    let end = format!(r"(?=(?:\r\n|[{LINE_END}])?\z)");
    let linear = (!translator.possessive).then(|| translator.out.replace(r"\Z", r"\z"));
    Ok(Some(Translated { exact: translator.out.replace(r"\Z", &end), linear }))
}

/// Escapes every literal backslash as `\x5C`, so that `\Z` in its output is always the anchor.
struct Translator<'a> {
    rest: Chars<'a>,
    out: String,
    class_depth: usize,
    /// The flags in force in each open group.
    flags: Vec<String>,
    possessive: bool,
}

impl Default for Translator<'_> {
    fn default() -> Self {
        let flags = vec![String::new()];
        Self { rest: "".chars(), out: String::new(), class_depth: 0, flags, possessive: false }
    }
}

impl<'a> Translator<'a> {
    fn run(&mut self) -> Option<()> {
        while let Some(next) = self.rest.next() {
            match next {
                '\\' => self.escape()?,
                '[' => self.open_class(),
                _ if self.class_depth > 0 => self.in_class(next),
                '.' if !self.has_flag('s') => self.class(LINE_END, true),
                '$' if !self.has_flag('m') => self.out.push_str(r"\Z"),
                '(' => self.open_group()?,
                ')' => {
                    self.flags.pop().filter(|_| !self.flags.is_empty())?;
                    self.out.push(')');
                }
                _ => {
                    self.possessive |= "*+?}".contains(next) && self.rest.as_str().starts_with('+');
                    self.out.push(next);
                }
            }
        }
        Some(())
    }

    fn has_flag(&self, flag: char) -> bool {
        self.flags.last().is_some_and(|flags| flags.contains(flag))
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.as_str().strip_prefix(prefix).map(|rest| self.rest = rest.chars()).is_some()
    }

    /// Takes the text up to `end`, and skips that.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.as_str().split_once(end)?;
        self.rest = rest.chars();
        Some(taken)
    }

    fn open_group(&mut self) -> Option<()> {
        let mut flags = self.flags.last()?.clone();
        let options = self.rest.as_str().strip_prefix('?').unwrap_or("");
        let length = options.find(|c| !"imsxuUd-".contains(c)).unwrap_or(0);
        if length == 0 {
            self.flags.push(flags);
            self.out.push('(');
            return Some(());
        }
        let (on, off) = options[..length].split_once('-').unwrap_or((&options[..length], ""));
        flags = flags.chars().chain(on.chars()).filter(|flag| !off.contains(*flag)).collect();
        let shared = |flags: &str| flags.replace(['u', 'U', 'd'], "");
        let (on, off) = (shared(on), shared(off));
        self.rest = options[length..].chars();
        let end = self.rest.next()?;
        if end == ')' {
            self.flags.pop();
        }
        self.flags.push(flags);
        self.out += &format!("(?u{on}{}{off}{end}", if off.is_empty() { "" } else { "-" });
        Some(())
    }

    fn open_class(&mut self) {
        self.class_depth += 1;
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        if self.eat("]") {
            self.literal(']');
        }
    }

    fn in_class(&mut self, next: char) {
        let no_range = self.out.ends_with(['[', ']']) || self.out.ends_with("[^") || {
            let after = self.rest.as_str();
            after.starts_with(']')
                || [r"\d", r"\w", r"\s", r"\p"].iter().any(|c| after.starts_with(c))
        };
        match next {
            ']' => {
                self.class_depth -= 1;
                self.out.push(']');
            }
            '-' if !no_range && !self.out.ends_with('-') => self.out.push('-'),
            '&' if self.eat("&") => self.out.push_str("&&"),
            _ => self.literal(next),
        }
    }

    fn class(&mut self, members: &str, negated: bool) {
        self.out += &format!("[{}{members}]", if negated { "^" } else { "" });
    }

    fn literal(&mut self, c: char) {
        if c.is_alphanumeric() {
            self.out.push(c);
        } else {
            self.out += &format!(r"\x{{{:X}}}", u32::from(c));
        }
    }

    fn number(&mut self, digits: usize, radix: u32) -> Option<u32> {
        let (taken, rest) = self.rest.as_str().split_at_checked(digits)?;
        self.rest = rest.chars();
        u32::from_str_radix(taken, radix).ok()
    }

    fn escape(&mut self) -> Option<()> {
        let next = self.rest.next()?;
        let negated = next.is_ascii_uppercase();
        match next {
            'd' | 'D' | 'w' | 'W' | 's' | 'S' if self.has_flag('U') => {
                self.class(&format!(r"\{next}"), false)
            }
            'd' | 'D' => self.class("0-9", negated),
            'w' | 'W' => self.class("0-9A-Za-z_", negated),
            's' | 'S' => self.class(r"\x20\t-\r", negated),
            'h' | 'H' => self.class(HORIZONTAL_SPACE, negated),
            'v' | 'V' => self.class(&format!(r"\x0B\x0C{LINE_END}"), negated),
            'R' => self.out += &format!(r"(?:\r\n|[\x0B\x0C{LINE_END}])"),
            'p' | 'P' => self.property(negated)?,
            'Q' => {
                let quoted = self.until(r"\E");
                let quoted = quoted
                    .unwrap_or_else(|| std::mem::replace(&mut self.rest, "".chars()).as_str());
                quoted.chars().for_each(|c| self.literal(c));
            }
            'u' | 'x' | '0' | 'c' | 'e' | 'a' => {
                let code = self.code_point(next)?;
                // A lone surrogate matches nothing in valid text, and often ends a range.
                self.literal(char::from_u32(code).unwrap_or('\u{D7FF}'));
            }
            'A' | 'z' | 'Z' | 'b' | 'B' | 'G' | 'k' | 't' | 'n' | 'r' | 'f' | '1'..='9' => {
                self.out.extend(['\\', next]);
            }
            _ if next.is_ascii_alphabetic() => return None,
            _ => self.literal(next),
        }
        Some(())
    }

    fn code_point(&mut self, form: char) -> Option<u32> {
        match form {
            'a' => Some(7),
            'e' => Some(0x1B),
            'c' => Some(u32::from(self.rest.next()?) ^ 64),
            'x' if self.eat("{") => u32::from_str_radix(self.until("}")?, 16).ok(),
            'x' => self.number(2, 16),
            '0' => self.number(self.rest.clone().take(3).take_while(|c| c.is_digit(8)).count(), 8),
            _ => {
                let unit = self.number(4, 16)?;
                let pairs = (0xD800..0xDC00).contains(&unit) && self.eat(r"\u");
                let low = if pairs {
                    self.number(4, 16)?.checked_sub(0xDC00)?
                } else {
                    return Some(unit);
                };
                Some(0x10000 + ((unit - 0xD800) << 10) + low)
            }
        }
    }

    fn property(&mut self, negated: bool) -> Option<()> {
        let name =
            if self.eat("{") { self.until("}")?.into() } else { self.rest.next()?.to_string() };
        let members = match CLASSES.iter().find(|(known, _)| *known == name.replace('_', "")) {
            Some((_, members)) => (*members).to_owned(),
            None => format!(r"\p{{{}}}", name.strip_prefix("Is").unwrap_or(&name)),
        };
        self.class(&members, negated);
        Some(())
    }
}
