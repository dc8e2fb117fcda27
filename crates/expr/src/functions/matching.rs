//! `LIKE`, `SIMILAR TO` and Java's regular expressions.

use memchr::memmem::Finder;
use weir_core::map_order::{java_string_hash, presized_bucket};
use weir_core::{Diagnostic, Result, TypeKind, Value};

use crate::Expr;
use crate::function::{Function, Param::*, function, operator};
use crate::java::Regex;
use crate::kernel::{Compiled, Fault, Kernel, Site, checked_size, per_row};

const STRING: TypeKind = TypeKind::STRING;

/// A kernel over `(text, pattern, ...)`. A malformed pattern gives NULL.
macro_rules! with_regex {
    (|$text:ident, $regex:ident $(, $arg:ident: $ty:ty)*| $body:expr) => {
        |site| {
            let mut patterns = Compiled::new(site, 1, Regex::compile)?;
            per_row!(site, |$text: &str, pattern: &str $(, $arg: $ty)*| -> Result<_, Fault> {
                let Some($regex) = patterns.get(pattern)? else { return Ok(None) };
                Ok($body)
            })
        }
    };
}

pub fn functions() -> Vec<Function> {
    let test = |name, syntax, about| {
        operator(name, syntax, &[Text, Text, Text])
            .defaults([Expr::text("")])
            .about(about)
            .gives(TypeKind::Boolean)
            .fallible_if(|call| call.children()[1..].iter().any(|arg| arg.as_literal().is_none()))
    };
    let search = |syntax, params, gives, about| {
        function(syntax, params)
            .about(about)
            .gives(gives)
            .or_null()
            .fallible_if(has_varying_pattern)
    };
    vec![
        test(
            "LIKE",
            "text [NOT] LIKE pattern [ESCAPE character]",
            "Whether the whole text matches. `%` stands for any text, and `_` for one character.",
        )
        .kernel(|site| wildcards(site, |escaped| Like::compile(escaped, false))),
        test(
            "SIMILAR TO",
            "text [NOT] SIMILAR TO pattern [ESCAPE character]",
            "As `LIKE`, with alternatives, classes and repetition as in a regular expression.",
        )
        .kernel(|site| wildcards(site, |escaped| Like::compile(escaped, true))),
        function("REGEXP(text, pattern)", &[Text, Text])
            .about("Whether the pattern occurs in the text.")
            .gives(TypeKind::Boolean)
            .fallible_if(has_varying_pattern)
            .kernel(|site| {
                let mut patterns = Compiled::new(site, 1, Regex::compile)?;
                per_row!(site, |text: &str, pattern: &str| -> Result<_, Fault> {
                    patterns.get(pattern)?.as_ref().map_or(Ok(false), |regex| regex.is_match(text))
                })
            }),
        search(
            "REGEXP_EXTRACT(text, pattern, group)",
            &[Text, Text, Integer],
            STRING,
            "A group of the first match, by default the whole match, or NULL.",
        )
        .defaults([Expr::int(0)])
        .kernel(with_regex!(|text, regex, group: i64| {
            regex.find(text, 0, group as usize)?.and_then(|(_, group)| Some(&text[group?]))
        })),
        search("REGEXP_SUBSTR(text, pattern)", &[Text, Text], STRING, "The first match, or NULL.")
            .kernel(with_regex!(|text, regex| regex
                .find(text, 0, 0)?
                .map(|(whole, _)| &text[whole]))),
        search(
            "REGEXP_EXTRACT_ALL(text, pattern, group)",
            &[Text, Text, Integer],
            TypeKind::Array(STRING.nullable().into()),
            "A group of every match, by default group 1.",
        )
        .defaults([Expr::int(1)])
        .kernel(with_regex!(|text, regex, group: i64| {
            let mut found = vec![];
            regex.each_match(text, group as usize, |_, group| {
                found.push(group.map(|at| &text[at]))
            })?;
            ((group as usize) < regex.group_count()).then_some(found)
        })),
        search(
            "REGEXP_COUNT(text, pattern)",
            &[Text, Text],
            TypeKind::Int,
            "The number of matches.",
        )
        .kernel(with_regex!(|text, regex| {
            let mut count = 0i64;
            regex.each_match(text, 0, |_, _| count += 1)?;
            Some(count)
        })),
        search(
            "REGEXP_INSTR(text, pattern)",
            &[Text, Text],
            TypeKind::Int,
            "Where the first match starts, or 0.",
        )
        .kernel(with_regex!(|text, regex| {
            let found = regex.find(text, 0, 0)?;
            Some(found.map_or(0, |(whole, _)| super::text::length(&text[..whole.start]) + 1))
        })),
        search(
            "REGEXP_REPLACE(text, pattern, new)",
            &[Text, Text, Text],
            STRING,
            "With `new` in place of every match. `$1` in `new` has no special meaning.",
        )
        .kernel(with_regex!(|text, regex, new: &str| Some(replace(text, regex, new)?))),
        function("STR_TO_MAP(text, between_pairs, within_pair)", &[Text, Text, Text])
            .defaults([Expr::text(","), Expr::text("=")])
            .about("Reads `a=1,b=2` as a map. The separators are regular expressions.")
            .gives(TypeKind::Map(STRING.nullable().into(), STRING.nullable().into()))
            .fallible()
            .kernel(text_to_map),
    ]
}

fn has_varying_pattern(call: &Expr) -> bool {
    call.children()[1].as_literal().is_none()
}

fn replace(text: &str, regex: &mut Regex, new: &str) -> Result<String, Fault> {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    regex.each_match(text, 0, |found, _| {
        if checked_size(out.len()).is_ok() {
            out.extend([&text[copied..found.start], new]);
            copied = found.end;
        }
    })?;
    checked_size(out.len()).map(|()| out + &text[copied..])
}

fn text_to_map(site: &Site) -> Result<Kernel> {
    let separator = |pattern: &str| {
        Regex::compile(pattern)?.ok_or_else(|| {
            Diagnostic::new(format!("the separator '{pattern}' is not a regular expression"))
                .hint("Put a backslash before a character such as `*`, `+` or `(`.")
        })
    };
    let (mut outer, mut inner) =
        (Compiled::new(site, 1, separator)?, Compiled::new(site, 2, separator)?);
    per_row!(site, |text: &str, between: &str, within: &str| -> Result<_, Fault> {
        let mut entries = vec![];
        for pair in outer.get(between)?.split(text, 0)? {
            let parts = inner.get(within)?.split(pair, 2)?;
            entries.push((Value::from(parts[0]), parts.get(1).copied().into()));
        }
        let size = entries.len();
        entries.sort_by_key(|(key, _)| {
            presized_bucket(key.as_text().map_or(0, java_string_hash), size)
        });
        Ok(super::collection::map_of(entries))
    })
}

enum Like {
    Equals(String),
    Prefix(String),
    Suffix(String),
    Contains(Box<Finder<'static>>),
    Other(regex::Regex),
}

/// The pattern is compiled together with its escape character, as one text.
fn wildcards(site: &Site, compile: fn(&str) -> Result<Like>) -> Result<Kernel> {
    let joined = |escape: &str, pattern: &str| format!("{escape}\0{pattern}");
    if let (Some(pattern), Some(escape)) = (site.literal_text(1), site.literal_text(2)) {
        let like =
            compile(&joined(escape, pattern)).map_err(|e| e.at(site.args[1].span.clone()))?;
        return per_row!(site, |text: &str| like.matches(text));
    }
    let mut patterns = Compiled::lazy(compile);
    per_row!(site, |text: &str, pattern: &str, escape: &str| {
        patterns.get(&joined(escape, pattern)).map(|like| like.matches(text))
    })
}

impl Like {
    fn compile(joined: &str, similar: bool) -> Result<Self> {
        let (escape, pattern) = joined.split_once('\0').unwrap_or(("", joined));
        let invalid = |cause: &str| Diagnostic::new(format!("the pattern '{pattern}' {cause}"));
        if escape.chars().count() > 1 {
            return Err(invalid("needs an ESCAPE of one character"));
        }
        let wildcard = |c| c == '%' || c == '_' || escape.contains(c);
        let core = pattern.trim_matches('%');
        if !similar && !core.contains(wildcard) && escape != "%" {
            return Ok(match (pattern.starts_with('%'), pattern.ends_with('%')) {
                (false, false) => Self::Equals(core.into()),
                (false, true) => Self::Prefix(core.into()),
                (true, false) => Self::Suffix(core.into()),
                (true, true) => Self::Contains(Finder::new(core).into_owned().into()),
            });
        }
        let special = if similar { "[]()|^-+*_%?{}" } else { "_%" };
        let (mut regex, mut chars, mut class_depth) = (String::new(), pattern.chars(), 0);
        while let Some(next) = chars.next() {
            match next {
                _ if escape.contains(next) => {
                    let escaped = chars.next().filter(|c| special.contains(*c) || *c == next);
                    let escaped =
                        escaped.ok_or_else(|| invalid("escapes an ordinary character"))?;
                    regex += &regex::escape(&escaped.to_string());
                }
                '%' if class_depth == 0 => regex += ".*",
                '_' if class_depth == 0 => regex += ".",
                _ if similar && (special.contains(next) || next == ',' || next == ':') => {
                    class_depth += i32::from(next == '[') - i32::from(next == ']');
                    regex.push(next);
                }
                _ => regex += &regex::escape(&next.to_string()),
            }
        }
        for class in ["ALPHA", "UPPER", "LOWER", "DIGIT", "SPACE", "ALNUM"] {
            regex =
                regex.replace(&format!("[:{class}:]"), &format!("[:{}:]", class.to_lowercase()));
        }
        let regex = regex::Regex::new(&format!(r"(?s)\A(?:{regex})\z"));
        regex.map(Self::Other).map_err(|_| invalid("is malformed or too large"))
    }

    #[inline]
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Equals(whole) => text == whole,
            Self::Prefix(prefix) => text.starts_with(prefix),
            Self::Suffix(suffix) => text.ends_with(suffix),
            Self::Contains(part) => part.find(text.as_bytes()).is_some(),
            Self::Other(regex) => regex.is_match(text),
        }
    }
}
