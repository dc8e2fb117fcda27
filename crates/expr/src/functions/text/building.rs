//! New text from old.

use std::borrow::Cow;

use weir_core::{Result, TypeKind};

use super::{STRING, length, most_characters, natural, reversed, split_at};
use crate::function::{Function, Param::*, function, operator};
use crate::kernel::{Fault, Kernel, Rest, Site, Written, checked_size, per_row};
use crate::{Context, Expr};

pub fn functions() -> Vec<Function> {
    vec![
        operator("||", "a || b", &[Text, Text])
            .repeating()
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

fn joined_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    let length =
        args.iter().map(most_characters).fold(0, u32::saturating_add).min(TypeKind::MAX_LENGTH);
    let is_fixed = args.iter().all(|arg| matches!(arg.ty.kind, TypeKind::Char(_)));
    Ok(if is_fixed { TypeKind::Char(length) } else { TypeKind::Varchar(length) })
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
