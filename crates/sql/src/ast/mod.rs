//! Statements as they were written. Scalar expressions are `sqlparser`'s; the rest is ours, so
//! that nothing can be parsed which the binder does not know.

mod query;
mod statement;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use query::*;
pub use sqlparser::ast::Expr;
use sqlparser::ast::Spanned;
pub use statement::*;
use weir_core::{SourceFile, Span};

/// What a statement's scalar expressions refer to.
pub struct Source {
    pub file: Arc<SourceFile>,
    /// By the byte offset of the placeholder that stands for each.
    pub subqueries: BTreeMap<usize, Subquery>,
}

pub struct Subquery {
    pub exists: bool,
    pub query: Arc<Query>,
}

impl Source {
    pub fn span(&self, span: sqlparser::tokenizer::Span) -> Option<Span> {
        Some(self.file.span(byte_range(span)?))
    }

    pub fn span_of(&self, expr: &Expr) -> Option<Span> {
        self.span(expr.span())
    }

    /// The subquery that `expr` stands for, if it does.
    pub fn subquery(&self, expr: &Expr) -> Option<&Subquery> {
        let Expr::Value(value) = expr else { return None };
        self.subqueries.get(&byte_range(value.span)?.start)
    }
}

/// Every token is placed on line 1, with its byte offset plus one as its column.
pub fn byte_range(span: sqlparser::tokenizer::Span) -> Option<std::ops::Range<usize>> {
    let offset = |column: u64| usize::try_from(column.checked_sub(1)?).ok();
    Some(offset(span.start.column)?..offset(span.end.column)?)
}

#[derive(Clone, Debug)]
pub struct Ident {
    pub name: String,
    pub span: Span,
}

/// One or more identifiers with dots between them.
#[derive(Clone, Debug)]
pub struct Name {
    pub parts: Vec<String>,
    pub span: Span,
}

impl Name {
    pub fn last(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.join("."))
    }
}
