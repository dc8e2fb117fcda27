//! Resolves the names in a query, and builds its plan.

mod block;
mod from;
mod group;
mod hints;
mod insert;
mod join;
mod over;
mod query;
mod relation;
mod scan;
mod select;
mod stage;
mod subquery;
mod unnest;
mod window;

use std::collections::HashMap;
use std::sync::Arc;

use weir_core::connector::Connectors;
use weir_core::{Diagnostic, Result, Span};
use weir_expr::Expr;
use weir_plan::{Builder, Rel};

pub use self::insert::Target;
use self::relation::Relation;
use crate::TableConfig;
use crate::ast::{self, Source};
use crate::catalog::{Catalog, Database, ObjectPath};

/// Queries within queries, through views too.
const MAX_DEPTH: usize = 300;
/// Operators from a source to a sink.
const MAX_PLAN_DEPTH: usize = 2000;
/// Query blocks in one statement. A correlated subquery is bound several times.
const MAX_BLOCKS: usize = 20_000;

/// Binds one statement.
pub struct Binder<'a> {
    catalog: &'a Catalog,
    connectors: &'a dyn Connectors,
    config: &'a TableConfig,
    pub builder: Builder,
    origin: Origin,
    /// A table or view that is named twice is planned once.
    named: HashMap<ObjectPath, Rel>,
    /// The ids of the columns that subqueries have taken from outer queries.
    outer_uses: Vec<usize>,
    column_ids: std::ops::RangeFrom<usize>,
    depth: usize,
    blocks: usize,
}

/// Where the text that is being bound was written.
struct Origin {
    source: Arc<Source>,
    database: Database,
    /// The `WITH` queries in sight, innermost last.
    ctes: Vec<(String, Rel)>,
}

impl<'a> Binder<'a> {
    pub fn new(
        catalog: &'a Catalog,
        connectors: &'a dyn Connectors,
        config: &'a TableConfig,
        source: &Arc<Source>,
    ) -> Result<Self> {
        Ok(Self {
            catalog,
            connectors,
            config,
            builder: config.builder()?,
            origin: Origin {
                source: source.clone(),
                database: catalog.current.clone(),
                ctes: vec![],
            },
            named: HashMap::new(),
            outer_uses: vec![],
            column_ids: 0..,
            depth: 0,
            blocks: 0,
        })
    }

    fn within<T>(
        &mut self,
        origin: Origin,
        bind: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.origin, origin);
        let bound = bind(self);
        self.origin = outer;
        bound
    }

    /// Binds a query or part of one, within the limits.
    fn nested(&mut self, span: &Span, bind: impl FnOnce(&mut Self) -> Result<Rel>) -> Result<Rel> {
        self.blocks += 1;
        if self.blocks > MAX_BLOCKS {
            return Err(too_large(span, MAX_BLOCKS, "query blocks"));
        }
        if self.depth == MAX_DEPTH {
            let error = too_large(span, MAX_DEPTH, "nested queries and views");
            return Err(error.detail("A view that reads itself has no end."));
        }
        self.depth += 1;
        let bound = bind(self);
        self.depth -= 1;
        checked(bound?, span)
    }

    fn span_of(&self, expr: &ast::Expr) -> Option<Span> {
        self.origin.source.span_of(expr)
    }

    fn call(&self, name: &str, args: impl Into<Vec<Expr>>) -> Result<Expr> {
        self.builder.call(name, args)
    }
}

fn too_large(span: &Span, limit: usize, what: &str) -> Diagnostic {
    Diagnostic::new(format!("the statement is over the limit of {limit} {what}"))
        .at(span.clone())
        .hint("Split it into several jobs.")
}

fn checked(rel: Rel, span: &Span) -> Result<Rel> {
    if rel.depth > MAX_PLAN_DEPTH {
        return Err(too_large(span, MAX_PLAN_DEPTH, "operators in a chain"));
    }
    Ok(rel)
}
