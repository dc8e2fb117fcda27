//! Where things are in text, and what it is made of.

use weir_core::{Result, TypeKind};

use super::{length, natural, reversed, split_at};
use crate::Expr;
use crate::cast::parse_double;
use crate::function::{Function, Param::*, function};
use crate::kernel::{Fault, Kernel, Rest, Site, per_row};

pub fn functions() -> Vec<Function> {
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
