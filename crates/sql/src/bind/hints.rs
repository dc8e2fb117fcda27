//! `/*+ .. */` hints.

use std::time::Duration;

use weir_core::options::OptionReader;
use weir_core::{Diagnostic, Result};
use weir_plan::Ttl;

use super::Binder;
use crate::ast::{Hint, Select, TableKind, TableRef};
use crate::catalog::Table;

/// These choose among Flink's join algorithms, and change no result.
const JOIN_HINTS: [&str; 6] =
    ["BROADCAST", "SHUFFLE_HASH", "SHUFFLE_MERGE", "NEST_LOOP", "LOOKUP", "MULTI_JOIN"];

/// The time to live of one table's rows, by its name or alias.
pub struct TtlHints {
    table: String,
    ttl: Duration,
}

impl TtlHints {
    pub fn of(hints: &[Self], table: &TableRef) -> Option<Duration> {
        hints.iter().find(|hint| Some(hint.table.as_str()) == label(table)).map(|hint| hint.ttl)
    }

    /// For an aggregate over `from`.
    pub fn of_input(hints: &[Self], from: Option<&TableRef>) -> Ttl {
        [from.and_then(|table| Self::of(hints, table)), None]
    }
}

fn label(table: &TableRef) -> Option<&str> {
    match (&table.alias, &table.kind) {
        (Some(alias), _) => Some(&alias.name.name),
        (None, TableKind::Named(name, _)) => Some(name.last()),
        _ => None,
    }
}

fn labels(table: &TableRef) -> Vec<&str> {
    match &table.kind {
        TableKind::Join(join) => [labels(&join.left), labels(&join.right)].concat(),
        _ => Vec::from_iter(label(table)),
    }
}

fn unknown<'a>(hint: &Hint, place: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::new(format!("`{}` is no hint for {place}", hint.name.name))
        .at(hint.name.span.clone())
        .hint("OPTIONS goes after a table's name, and the other hints after SELECT.")
        .suggest(&hint.name.name, known)
}

/// Checks the hints of a `SELECT`, and reads its `STATE_TTL`.
pub fn state_ttl(select: &Select) -> Result<Vec<TtlHints>> {
    let mut ttls = vec![];
    for hint in &select.hints {
        let name = hint.name.name.to_uppercase();
        if JOIN_HINTS.contains(&name.as_str()) {
            continue;
        }
        if name != "STATE_TTL" {
            return Err(unknown(hint, "a query", JOIN_HINTS.into_iter().chain(["STATE_TTL"])));
        }
        let tables = select.from.as_ref().map(labels).unwrap_or_default();
        for (table, _) in hint.options.iter() {
            if !tables.contains(&table) {
                return Err(Diagnostic::new(format!(
                    "STATE_TTL names `{table}`, which is not in FROM"
                ))
                .at(hint.options.span(table))
                .hint("A table that has an alias goes by that.")
                .suggest(table, tables));
            }
            let ttl = OptionReader::new(&hint.options).value("", &[table], None)?;
            ttls.push(TtlHints { table: table.to_owned(), ttl });
        }
    }
    Ok(ttls)
}

impl Binder<'_> {
    /// The table with the options of its `OPTIONS` hints.
    pub(super) fn hinted(&self, table: &Table, hints: &[Hint]) -> Result<Table> {
        let mut table = table.clone();
        for hint in hints {
            if !hint.name.name.eq_ignore_ascii_case("OPTIONS") {
                return Err(unknown(hint, "a table", ["OPTIONS"]));
            }
            if !self.config.options_hint {
                return Err(Diagnostic::new("the OPTIONS hint is turned off")
                    .at(hint.name.span.clone())
                    .hint("SET 'table.dynamic-table-options.enabled' = 'true'."));
            }
            table.options.merge(&hint.options);
        }
        Ok(table)
    }
}
