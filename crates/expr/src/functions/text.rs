//! Functions of text. Positions and lengths count code points, from 1.

use std::borrow::Cow;

use weir_core::{Diagnostic, Result, TypeKind};

use crate::cast::parse_double;
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Fault, Kernel, Rest, Site, Written, checked_size, per_row};
use crate::{Context, Expr, call};

const STRING: TypeKind = TypeKind::STRING;

pub fn functions() -> Vec<Function> {
    [building(), cutting(), tests()].into_iter().flatten().collect()
}

fn building() -> Vec<Function> {
    vec![
        operator("||", "a || b", &[Text, Text])
            .about("`a` followed by `b`.")
            .derives(joined_type)
            .kernel(concat),
        function("CONCAT(text, ...)", &[Text])
            .repeating()
            .about("The arguments in a row, or NULL if any is.")
            .gives(STRING)
            .kernel(concat),
        function("CONCAT_WS(separator, text, ...)", &[Text])
            .repeating()
            .about("The arguments that are not NULL, with a separator between them.")
            .gives(STRING)
            .kernel(|site| {
                per_row!(site, |separator: &[u8], parts: Rest| Written(|out| {
                    for (position, part) in parts.each::<&[u8]>().flatten().enumerate() {
                        out.extend_from_slice(if position > 0 { separator } else { b"" });
                        out.extend_from_slice(part);
                    }
                }))
            }),
        function("UPPER(text)", &[Text])
            .about("In upper case.")
            .kernel(|site| change_case(site, <[u8]>::make_ascii_uppercase, str::to_uppercase)),
        function("LOWER(text)", &[Text])
            .about("In lower case.")
            .kernel(|site| change_case(site, <[u8]>::make_ascii_lowercase, str::to_lowercase)),
        function("INITCAP(text)", &[Text])
            .about("Each run of ASCII letters and digits in lower case, but for its first.")
            .kernel(|site| per_row!(site, |text: &[u8]| Written(|out| capitalise(out, text)))),
        function("REVERSE(text)", &[Text])
            .about("The characters in reverse order.")
            .gives(STRING)
            .kernel(|site| per_row!(site, |text: &str| reversed(text))),
        function("REPEAT(text, count)", &[Text, Integer])
            .about("The text `count` times over.")
            .gives(STRING)
            .fallible()
            .kernel(|site| {
                per_row!(site, |text: &str, count: i64| {
                    checked_size(text.len().saturating_mul(natural(count)))
                        .map(|()| text.repeat(natural(count)))
                })
            }),
        function("LPAD(text, length, padding)", &[Text, Integer, Text])
            .about(
                "Padded in front, or cut short, to `length`. NULL if that is negative or \
                 `padding` is empty.",
            )
            .gives(STRING)
            .or_null()
            .fallible()
            .kernel(|site| {
                per_row!(site, |text: &str, length: i64, with: &str| pad(text, length, with, true))
            }),
        function("RPAD(text, length, padding)", &[Text, Integer, Text])
            .about("As `LPAD`, but padded at the end.")
            .gives(STRING)
            .or_null()
            .fallible()
            .kernel(|site| {
                per_row!(site, |text: &str, length: i64, with: &str| pad(text, length, with, false))
            }),
        function("REPLACE(text, old, new)", &[Text, Text, Text])
            .about("With `new` in place of each `old`.")
            .gives(STRING)
            .fallible_if(|call| call.children()[2].as_literal().is_none())
            .kernel(|site| {
                per_row!(site, |text: &str, old: &str, new: &str| replace(text, old, new))
            }),
        function("TRANSLATE(text, from, to)", &[Text, Text, Text])
            .about(
                "Swaps each character of `from` for its partner in `to`, or drops it if it has \
                 none.",
            )
            .gives(STRING)
            .kernel(|site| {
                per_row!(site, |text: &str, from: Option<&str>, to: Option<&str>| {
                    let (from, to) = (from.unwrap_or(""), to.unwrap_or(""));
                    let swap = |c| {
                        from.chars().position(|f| f == c).map_or(Some(c), |at| to.chars().nth(at))
                    };
                    text.chars().filter_map(swap).collect::<String>()
                })
            }),
        function(
            "OVERLAY(text PLACING new FROM start FOR length)",
            &[Text, Text, Integer, Integer],
        )
        .about("With `new` in place of `length` characters.")
        .gives(STRING)
        .kernel(|site| {
            per_row!(site, |text: &str, new: &str, start: i64, length: i64| overlay(
                text, new, start, length
            ))
        }),
        function("OVERLAY(text PLACING new FROM start)", &[Text, Text, Integer])
            .about("With `new` in place of as many characters as it has.")
            .gives(STRING)
            .kernel(|site| {
                per_row!(site, |text: &str, new: &str, start: i64| overlay(
                    text,
                    new,
                    start,
                    length(new) as i64
                ))
            }),
    ]
}

fn cutting() -> Vec<Function> {
    let space = || [Expr::text(" ")];
    let cut = |syntax, params, about| function(syntax, params).about(about).derives(varying_type);
    vec![
        cut(
            "SUBSTRING(text FROM start FOR length)",
            &[Text, Integer, Integer],
            "Part of the text. A negative `start` counts from the end. Also with commas, and as \
             `SUBSTR`.",
        )
        .also(&["SUBSTR"])
        .defaults([Expr::int(i32::MAX)])
        .or_null()
        .kernel(|site| {
            per_row!(site, |text: &str, start: i64, length: i64| substring(text, start, length))
        }),
        cut("LEFT(text, length)", &[Text, Integer], "The first characters.").or_null().kernel(
            |site| per_row!(site, |text: &str, count: i64| split_at(text, natural(count)).0),
        ),
        cut("RIGHT(text, length)", &[Text, Integer], "The last characters.").or_null().kernel(
            |site| {
                per_row!(site, |text: &str, count: i64| split_at(
                    text,
                    length(text).saturating_sub(natural(count))
                )
                .1)
            },
        ),
        function("TRIM([BOTH | LEADING | TRAILING] [characters] FROM text)", &[Text, Text, Text])
            .with_keywords()
            .about("Without spaces, or any of `characters`, at its ends. Also `TRIM(text)`.")
            .rewrite(trim),
        cut("BTRIM(text, characters)", &[Text, Text], "Trims both ends.").defaults(space()).kernel(
            |site| per_row!(site, |text: &str, set: &str| text.trim_matches(|c| set.contains(c))),
        ),
        cut("LTRIM(text, characters)", &[Text, Text], "Trims the front.").defaults(space()).kernel(
            |site| {
                per_row!(site, |text: &str, set: &str| text.trim_start_matches(|c| set.contains(c)))
            },
        ),
        cut("RTRIM(text, characters)", &[Text, Text], "Trims the end.").defaults(space()).kernel(
            |site| {
                per_row!(site, |text: &str, set: &str| text.trim_end_matches(|c| set.contains(c)))
            },
        ),
        function("SPLIT(text, separator)", &[Text, Text])
            .about("The fields as an array. An empty separator gives each character.")
            .gives(TypeKind::Array(STRING.nullable().into()))
            .kernel(|site| {
                per_row!(site, |text: &str, separator: &str| -> Vec<&str> {
                    match (text, separator) {
                        ("", _) => vec![],
                        (_, "") => text.split_inclusive(|_| true).collect(),
                        _ => text.split(separator).collect(),
                    }
                })
            }),
        function("SPLIT_INDEX(text, separator, index)", &[Text, Text, Integer])
            .about("One field, counted from 0, or NULL if there is none.")
            .gives(STRING)
            .or_null()
            .kernel(|site| {
                per_row!(site, |text: &str, separator: &str, index: i64| field(
                    text, separator, index
                ))
            }),
        function("SPLIT_INDEX(text, code, index)", &[Text, Integer, Integer])
            .about("The same, with the separator's character code.")
            .rewrite(|mut args, context| {
                args[1] = call("CHR", vec![args[1].clone()], context)?;
                call("SPLIT_INDEX", args, context)
            }),
    ]
}

fn tests() -> Vec<Function> {
    let position =
        |syntax, params, about| function(syntax, params).about(about).gives(TypeKind::Int);
    let affix =
        |syntax, params, about| function(syntax, params).about(about).gives(TypeKind::Boolean);
    let starts =
        |site: &Site| per_row!(site, |text: &[u8], prefix: &[u8]| text.starts_with(prefix));
    let ends = |site: &Site| per_row!(site, |text: &[u8], suffix: &[u8]| text.ends_with(suffix));
    let class = |syntax, about| affix(syntax, &[Any], about).never_null();
    vec![
        position(
            "CHAR_LENGTH(text)",
            &[Text],
            "The number of characters. Also `CHARACTER_LENGTH`.",
        )
        .also(&["CHARACTER_LENGTH"])
        .kernel(|site| per_row!(site, |text: &str| length(text))),
        position(
            "LOCATE(sought, text, start)",
            &[Text, Text, Integer],
            "Where `sought` first occurs, or 0. Also `POSITION(sought IN text [FROM start])`.",
        )
        .also(&["POSITION"])
        .defaults([Expr::int(1)])
        .kernel(|site| {
            per_row!(site, |sought: &str, text: &str, start: i64| locate(sought, text, start))
        }),
        position(
            "INSTR(text, sought, start, occurrence)",
            &[Text, Text, Integer, Integer],
            "Where an occurrence of `sought` is, or 0. A negative `start` searches back from the \
             end.",
        )
        .defaults([Expr::int(1), Expr::int(1)])
        .fallible()
        .kernel(|site| {
            per_row!(site, |text: &str, sought: &str, start: i64, nth: i64| match nth {
                1.. => Ok(occurrence(text, sought, start, nth)),
                _ => Err(Fault::invalid("an occurrence below 1")),
            })
        }),
        affix("STARTSWITH(text, prefix)", &[Text, Text], "Whether the text starts so.")
            .kernel(starts),
        affix("STARTSWITH(bytes, prefix)", &[Bytes, Bytes], "The same for bytes.").kernel(starts),
        affix("ENDSWITH(text, suffix)", &[Text, Text], "Whether the text ends so.").kernel(ends),
        affix("ENDSWITH(bytes, suffix)", &[Bytes, Bytes], "The same for bytes.").kernel(ends),
        class("IS_DECIMAL(value)", "Whether it is a number, or text that spells one.").kernel(
            |site| classify(site, TypeKind::is_numeric, |text| parse_double::<f64>(text).is_some()),
        ),
        class("IS_DIGIT(value)", "Whether it is an integer, or text of digits alone.").kernel(
            |site| classify(site, TypeKind::is_integer, |text| text.chars().all(char::is_numeric)),
        ),
        class("IS_ALPHA(value)", "Whether it is text of letters alone.")
            .kernel(|site| classify(site, |_| false, |text| text.chars().all(char::is_alphabetic))),
    ]
}

fn most_characters(text: &Expr) -> u32 {
    match text.ty.kind {
        TypeKind::Char(length) | TypeKind::Varchar(length) => length,
        _ => TypeKind::MAX_LENGTH,
    }
}

fn joined_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    let length = (most_characters(&args[0]) + most_characters(&args[1])).min(TypeKind::MAX_LENGTH);
    let is_fixed = args.iter().all(|arg| matches!(arg.ty.kind, TypeKind::Char(_)));
    Ok(if is_fixed { TypeKind::Char(length) } else { TypeKind::Varchar(length) })
}

fn varying_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    Ok(TypeKind::Varchar(most_characters(&args[0])))
}

fn natural(count: i64) -> usize {
    count.try_into().unwrap_or(0)
}

#[inline]
pub fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().count() }
}

/// After `count` characters, or at the end.
#[inline]
fn split_at(text: &str, count: usize) -> (&str, &str) {
    match text.as_bytes().get(..count) {
        None => (text, ""),
        Some(bytes) if bytes.is_ascii() => text.split_at(count),
        _ => text.split_at(text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)),
    }
}

fn concat(site: &Site) -> Result<Kernel> {
    per_row!(site, |parts: Rest| (!parts.has_null()).then_some(Written(|out| {
        parts.each::<&[u8]>().flatten().for_each(|part| out.extend_from_slice(part));
    })))
}

fn change_case(site: &Site, ascii: fn(&mut [u8]), unicode: fn(&str) -> String) -> Result<Kernel> {
    per_row!(site, |text: &str| Written(|out| {
        if !text.is_ascii() {
            return out.extend_from_slice(unicode(text).as_bytes());
        }
        let start = out.len();
        out.extend_from_slice(text.as_bytes());
        ascii(&mut out[start..]);
    }))
}

fn capitalise(out: &mut Vec<u8>, text: &[u8]) {
    let mut in_word = false;
    for byte in text {
        out.push(if in_word { byte.to_ascii_lowercase() } else { byte.to_ascii_uppercase() });
        in_word = byte.is_ascii_alphanumeric();
    }
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

fn pad(text: &str, wanted: i64, padding: &str, in_front: bool) -> Result<Option<String>, Fault> {
    if wanted < 0 || padding.is_empty() {
        return Ok(None);
    }
    checked_size(natural(wanted))?;
    let kept = split_at(text, natural(wanted)).0;
    let filler = padding.chars().cycle().take(natural(wanted) - length(kept));
    Ok(Some(match in_front {
        true => filler.chain(kept.chars()).collect(),
        false => kept.chars().chain(filler).collect(),
    }))
}

fn replace<'a>(
    text: &'a str,
    old: &'a str,
    new: &'a str,
) -> Result<Written<impl FnOnce(&mut Vec<u8>) + 'a>, Fault> {
    if new.len() > old.len() && checked_size(text.len().saturating_mul(new.len())).is_err() {
        checked_size(text.matches(old).count().saturating_mul(new.len()))?;
    }
    Ok(Written(move |out: &mut Vec<u8>| {
        let mut copied = 0;
        let mut replace_at = |at: usize| {
            out.extend_from_slice(&text.as_bytes()[copied..at]);
            out.extend_from_slice(new.as_bytes());
            copied = at + old.len();
        };
        match old.as_bytes() {
            &[byte] => memchr::memchr_iter(byte, text.as_bytes()).for_each(replace_at),
            _ => text.match_indices(old).for_each(|(at, _)| replace_at(at)),
        }
        out.extend_from_slice(&text.as_bytes()[copied..]);
    }))
}

fn overlay<'a>(text: &'a str, new: &str, start: i64, count: i64) -> Cow<'a, str> {
    let (before, rest) = split_at(text, natural(start.saturating_sub(1)));
    if start < 1 || rest.is_empty() {
        return text.into();
    }
    [before, new, split_at(rest, count.try_into().unwrap_or(usize::MAX)).1].concat().into()
}

fn substring(text: &str, start: i64, count: i64) -> Option<&str> {
    let skipped = match start {
        0.. => natural(start - 1),
        _ => length(text).checked_sub(start.unsigned_abs() as usize).unwrap_or(usize::MAX),
    };
    Some(split_at(split_at(text, skipped).1, count.try_into().ok()?).0)
}

fn trim(args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let [ends, characters, text] = args.try_into().expect("three were declared");
    let name = match ends.as_literal().and_then(|ends| ends.as_text()) {
        Some("BOTH") => "BTRIM",
        Some("LEADING") => "LTRIM",
        Some("TRAILING") => "RTRIM",
        _ => return Err(Diagnostic::new("TRIM takes BOTH, LEADING or TRAILING")),
    };
    call(name, vec![text, characters], context)
}

#[inline]
fn field<'a>(text: &'a str, separator: &str, index: i64) -> Option<&'a str> {
    let index = usize::try_from(index).ok().filter(|_| !text.is_empty())?;
    match *separator.as_bytes() {
        [] => text.split(char::is_whitespace).nth(index),
        [byte] => {
            let mut ends =
                text.bytes().enumerate().filter(|(_, next)| *next == byte).map(|(at, _)| at);
            let start = if index == 0 { 0 } else { ends.nth(index - 1)? + 1 };
            Some(&text[start..ends.next().unwrap_or(text.len())])
        }
        _ => text.split(separator).nth(index),
    }
}

fn locate(sought: &str, text: &str, start: i64) -> usize {
    let skipped = if sought.is_empty() { 0 } else { natural(start.saturating_sub(1)) };
    let rest = split_at(text, skipped).1;
    rest.find(sought).map_or(0, |at| skipped + length(&rest[..at]) + 1)
}

fn occurrence(text: &str, sought: &str, start: i64, nth: i64) -> usize {
    if start < 0 {
        return match occurrence(&reversed(text), &reversed(sought), start.saturating_neg(), nth) {
            0 => 0,
            from_end => length(text) + 2 - from_end - length(sought),
        };
    } else if start == 0 || sought.is_empty() {
        return usize::from(start > 0);
    }
    let skipped = natural(start - 1);
    let rest = split_at(text, skipped).1;
    let mut found =
        rest.char_indices().zip(1..).filter(|((at, _), _)| rest[*at..].starts_with(sought));
    found.nth(natural(nth - 1)).map_or(0, |(_, position)| skipped + position)
}

fn classify(
    site: &Site,
    by_type: fn(&TypeKind) -> bool,
    by_text: fn(&str) -> bool,
) -> Result<Kernel> {
    let type_decides = by_type(site.kind(0));
    per_row!(site, |value: Rest| match value.each::<&str>().next().flatten() {
        Some(text) => !text.is_empty() && by_text(text),
        None => type_decides && !value.has_null(),
    })
}
