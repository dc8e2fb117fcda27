//! Parts of text.

use weir_core::{Diagnostic, Result, TypeKind};

use super::{STRING, length, most_characters, natural, split_at};
use crate::function::{Function, Param::*, function};
use crate::kernel::per_row;
use crate::{Context, Expr, call};

pub fn functions() -> Vec<Function> {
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

fn varying_type(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    Ok(TypeKind::Varchar(most_characters(&args[0])))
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
        [byte] => field_by_byte(text, byte, index),
        _ => text.split(separator).nth(index),
    }
}

/// Looks at eight bytes at a time. Fields are too short for a search per separator to pay.
#[inline]
fn field_by_byte(text: &str, separator: u8, index: usize) -> Option<&str> {
    const LOW_BITS: u64 = u64::from_le_bytes([0x7F; 8]);
    let (words, tail) = text.as_bytes().as_chunks::<8>();
    let last = std::array::from_fn(|at| tail.get(at).copied().unwrap_or(!separator));
    let (mut passed, mut start) = (0, 0);
    for (number, word) in words.iter().chain([&last]).enumerate() {
        let differing = u64::from_le_bytes(*word) ^ u64::from_le_bytes([separator; 8]);
        // The high bit of each byte that is zero in `differing`.
        let mut found = !(((differing & LOW_BITS) + LOW_BITS) | differing | LOW_BITS);
        while found != 0 {
            let at = number * 8 + found.trailing_zeros() as usize / 8;
            if passed == index {
                return Some(&text[start..at]);
            }
            (passed, start, found) = (passed + 1, at + 1, found & (found - 1));
        }
    }
    (passed == index).then(|| &text[start..])
}
