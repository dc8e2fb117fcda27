//! Functions of text. Positions and lengths count code points, from 1.

pub mod building;
pub mod cutting;
pub mod searching;

use weir_core::TypeKind;

use crate::Expr;

const STRING: TypeKind = TypeKind::STRING;

fn most_characters(text: &Expr) -> u32 {
    match text.ty.kind {
        TypeKind::Char(length) | TypeKind::Varchar(length) => length,
        _ => TypeKind::MAX_LENGTH,
    }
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

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
