//! The tables of a `FROM` clause.

use weir_core::{Diagnostic, Result, Span};
use weir_plan::{Builder, Rel};

use super::block::{Block, Clause};
use super::hints::TtlHints;
use super::query::Outer;
use super::relation::{Visibility, apply_alias, renamed};
use super::{Binder, Origin, Relation, checked};
use crate::ast::{self, ColumnKind, Hint, Ident, Name, TableKind, TableRef};
use crate::catalog::{Object, Table, View};
use crate::config::Expansion;
use crate::parser::MatchRecognize;

impl Binder<'_> {
    /// With `outer`, the leftmost table brings the outer query's columns in.
    pub(super) fn table(
        &mut self,
        table: &TableRef,
        outer: Option<Outer>,
        ttl: &[TtlHints],
    ) -> Result<Relation> {
        if let Some(time) = &table.as_of {
            return Err(Diagnostic::new(
                "FOR SYSTEM_TIME AS OF belongs on the right side of a join",
            )
            .at(self.span_of(time)));
        }
        self.aliased_table(table, outer, ttl)
    }

    pub(super) fn aliased_table(
        &mut self,
        table: &TableRef,
        outer: Option<Outer>,
        ttl: &[TtlHints],
    ) -> Result<Relation> {
        let domain = outer.map(|outer| outer.domain);
        let mut relation = match &table.kind {
            TableKind::Join(join) => {
                self.join(join, outer, ttl).map_err(|e| e.at(table.span.clone()))?
            }
            TableKind::Query { query, .. } => {
                let rel = self.query(query, outer)?;
                self.derived(rel, domain)
            }
            TableKind::Unnest { collection, ordinality } => {
                let nothing = Relation { rel: Builder::single_row(), columns: vec![] };
                let input = domain.unwrap_or(&nothing);
                return self.unnest(input, collection, *ordinality, table.alias.as_ref(), None);
            }
            TableKind::Named(name, hints) => {
                let relation = self.named(name, hints)?;
                self.beside_outer(relation, outer)?
            }
            TableKind::Function(name, args) => {
                let relation =
                    self.window_function(name, args).map_err(|e| e.at(name.span.clone()))?;
                self.beside_outer(relation, outer)?
            }
            TableKind::Match(input, clause) => {
                let input = self.table(input, None, &[])?;
                let relation = self.match_recognize(&input, clause)?;
                self.beside_outer(relation, outer)?
            }
        };
        relation.rel = checked(relation.rel, &table.span)?;
        apply_alias(&mut relation.columns, table.alias.as_ref())?;
        Ok(relation)
    }

    fn match_recognize(&mut self, input: &Relation, clause: &MatchRecognize) -> Result<Relation> {
        let (batch, mut block) = (self.builder.batch, Block::new(input.clone()));
        let mut rows = self.scoped(&mut block, Clause::plain("MATCH_RECOGNIZE"));
        let rel = crate::pattern::bind(clause, &input.rel, &mut rows, batch)?;
        Ok(self.relation(rel, &[]))
    }

    fn beside_outer(&self, mut relation: Relation, outer: Option<Outer>) -> Result<Relation> {
        relation.rel = self.for_each_outer_row(relation.rel, outer)?;
        relation.columns.extend(outer.iter().flat_map(|outer| outer.domain.columns.clone()));
        Ok(relation)
    }

    pub fn named_rel(&mut self, name: &Name) -> Result<Rel> {
        Ok(self.named(name, &[])?.rel)
    }

    fn named(&mut self, name: &Name, hints: &[Hint]) -> Result<Relation> {
        let no_hints = || match hints.first() {
            Some(hint) => {
                Err(Diagnostic::new(format!("`{name}` is not a table, and takes no hints"))
                    .at(hint.name.span.clone()))
            }
            None => Ok(()),
        };
        let cte = self.origin.ctes.iter().rev().find(|(cte, _)| name.parts == [cte.as_str()]);
        if let Some((_, rel)) = cte {
            no_hints()?;
            return Ok(self.relation(rel.clone(), &name.parts));
        }
        let (path, object) = self.catalog.find(&self.origin.database, name)?;
        let rel = match (self.named.get(&path).filter(|_| hints.is_empty()), &object) {
            (Some(rel), _) => rel.clone(),
            (None, Object::Table(table)) => {
                let table = self.hinted(table, hints)?;
                self.scan(&path, &table).map_err(|error| error.at(name.span.clone()))?
            }
            (None, Object::View(view)) => {
                no_hints()?;
                self.view(&Ident { name: path.name.clone(), span: name.span.clone() }, view)?
            }
        };
        if hints.is_empty() {
            self.named.insert(path.clone(), rel.clone());
        }
        let mut relation = self.relation(rel, &path.parts());
        if let Object::Table(table) = object {
            self.hide_metadata(&table, &mut relation);
        }
        Ok(relation)
    }

    fn hide_metadata(&self, table: &Table, relation: &mut Relation) {
        for (declared, column) in table.columns.iter().zip(&mut relation.columns) {
            let ColumnKind::Metadata { key, is_virtual: true, .. } = &declared.kind else {
                continue;
            };
            let rule =
                if key.is_some() { Expansion::ExcludeAliased } else { Expansion::ExcludeDefault };
            if self.config.expansion.contains(&rule) {
                column.visibility = Visibility::NotInStar;
            }
        }
    }

    /// The columns of a new view's query, which is checked on the way.
    pub fn view_columns(
        &mut self,
        name: &Name,
        query: &ast::Query,
        columns: &[Ident],
    ) -> Result<Vec<String>> {
        let rel = self.query(query, None)?;
        let names = rel.names();
        renamed(rel, &Ident { name: name.to_string(), span: name.span.clone() }, columns)?;
        Ok(names)
    }

    fn view(&mut self, name: &Ident, view: &View) -> Result<Rel> {
        let origin =
            Origin { source: view.source.clone(), database: view.database.clone(), ctes: vec![] };
        let mut rel = self.within(origin, |binder| binder.query(&view.query, None))?;
        let names = rel.names();
        if names != view.selected {
            let place = |column: &String| {
                let lost = || stale_view(&name.name, column, &name.span);
                names.iter().position(|name| name == column).ok_or_else(lost)
            };
            rel = rel.select(view.selected.iter().map(place).collect::<Result<Vec<_>>>()?);
        }
        renamed(rel, name, &view.columns)
    }
}

fn stale_view(view: &str, column: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(format!("view `{view}` has lost its column `{column}`"))
        .at(span.clone())
        .hint("A table that it reads has changed. Create the view again.")
}
