//! The columns that an expression can name.

use std::rc::Rc;

use weir_core::{Diagnostic, Result, TypeKind};
use weir_plan::Rel;

use super::Binder;
use crate::ast::{Alias, Ident};
use crate::catalog::check_distinct;

/// A plan, and what each of its columns is called.
#[derive(Clone)]
pub struct Relation {
    pub rel: Rel,
    pub columns: Vec<Column>,
}

#[derive(Clone)]
pub struct Column {
    /// The alias, or the full name, of the column's table.
    pub table: Rc<[String]>,
    pub name: String,
    pub visibility: Visibility,
    /// How many queries out it comes from. The nearest column of a name wins.
    pub level: usize,
    pub id: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Everywhere,
    NotInStar,
    /// A column that `USING` has merged with another.
    OnlyQualified,
}

impl Column {
    pub fn belongs_to(&self, qualifier: &[String]) -> bool {
        self.table.ends_with(qualifier)
            && !(qualifier.is_empty() && self.visibility == Visibility::OnlyQualified)
    }
}

impl Binder<'_> {
    /// Names the first `width` columns after their fields.
    pub(super) fn columns(&mut self, rel: &Rel, width: usize, table: &[String]) -> Vec<Column> {
        let table: Rc<[String]> = table.into();
        let column = |(field, id): (&weir_core::Field, usize)| {
            let (table, name) = (table.clone(), field.name.clone());
            Column { table, name, visibility: Visibility::Everywhere, level: 0, id }
        };
        rel.fields[..width].iter().zip(&mut self.column_ids).map(column).collect()
    }

    pub(super) fn relation(&mut self, rel: Rel, table: &[String]) -> Relation {
        Relation { columns: self.columns(&rel, rel.width(), table), rel }
    }

    /// The result of a query that was bound under `outer`, whose columns follow its own.
    pub(super) fn derived(&mut self, rel: Rel, outer: Option<&Relation>) -> Relation {
        let outer = outer.map_or(&[][..], |outer| &outer.columns);
        let own = self.columns(&rel, rel.width() - outer.len(), &[]);
        Relation { columns: [&own, outer].concat(), rel }
    }
}

impl Relation {
    /// The places of the columns that come from outer queries.
    pub fn outer_columns(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|place| self.columns[*place].level > 0).collect()
    }

    /// The column that a dotted name starts with, and how many of its parts name it.
    pub fn resolve(&self, parts: &[String]) -> Result<(usize, usize)> {
        let mut found: Vec<_> = (0..parts.len().min(4))
            .flat_map(|qualifiers| {
                let fits = move |(_, column): &(usize, &Column)| {
                    column.name == parts[qualifiers] && column.belongs_to(&parts[..qualifiers])
                };
                let matches = self.columns.iter().enumerate().filter(fits);
                matches.map(move |(place, c)| (c.level, std::cmp::Reverse(qualifiers + 1), place))
            })
            .collect();
        found.sort_unstable();
        match found[..] {
            [] => Err(self.unknown(parts)),
            [a, b, ..] if (a.0, a.1) == (b.0, b.1) => Err(self.ambiguous(parts, a.2, b.2)),
            [(_, length, place), ..] => Ok((place, length.0)),
        }
    }

    /// A field may be named without its `ROW` column, if nothing else has its name. Gives the
    /// column, the field, and how many parts of the name that takes.
    pub fn field_of_row(&self, parts: &[String]) -> Option<(usize, Option<usize>, usize)> {
        let candidates = (0..parts.len().min(2)).filter(|at| !self.has(&parts[*at]));
        let mut found = candidates.flat_map(|at| {
            self.columns.iter().enumerate().filter_map(move |(place, column)| {
                let TypeKind::Row(fields) = &self.rel.fields[place].ty.kind else { return None };
                let field = fields.iter().position(|field| field.name == parts[at])?;
                column.belongs_to(&parts[..at]).then_some((place, Some(field), at + 1))
            })
        });
        found.next().filter(|_| found.next().is_none())
    }

    pub fn place(&self, ident: &Ident) -> Result<usize> {
        let found = self.resolve(std::slice::from_ref(&ident.name));
        found.map(|(place, _)| place).map_err(|error| error.at(ident.span.clone()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column.name == name && column.belongs_to(&[]))
    }

    fn ambiguous(&self, parts: &[String], a: usize, b: usize) -> Diagnostic {
        let name = &self.columns[a].name;
        let hint = match [a, b].map(|place| self.columns[place].table.last()) {
            [Some(a), Some(b)] if a != b => format!("Write {a}.{name} or {b}.{name}."),
            _ => "Give one of the two another name.".to_owned(),
        };
        Diagnostic::new(format!("column `{}` is ambiguous", parts.join("."))).hint(hint)
    }

    fn unknown(&self, parts: &[String]) -> Diagnostic {
        const LISTED: usize = 30;
        let (name, qualifier) = (&parts[parts.len() - 1], &parts[..parts.len() - 1]);
        let nearby = self.columns.iter().filter(|column| column.belongs_to(qualifier));
        let names: Vec<_> = nearby.map(|column| column.name.as_str()).collect();
        let error = Diagnostic::new(format!("column `{}` does not exist", parts.join(".")));
        if names.is_empty() && !qualifier.is_empty() {
            let tables =
                self.columns.iter().filter_map(|column| Some(column.table.last()?.as_str()));
            let error = error.detail(format!("No table here is called `{}`.", parts[0]));
            return error.suggest(&parts[0], tables);
        }
        let error = match names.len() {
            1..=LISTED => error.hint(format!("The columns here are: {}.", names.join(", "))),
            _ => error,
        };
        error.suggest(name, names)
    }
}

/// Gives the columns of one table its alias.
pub fn apply_alias(columns: &mut [Column], alias: Option<&Alias>) -> Result<()> {
    let Some(Alias { name, columns: names }) = alias else { return Ok(()) };
    let mut own: Vec<_> = columns.iter_mut().filter(|column| column.level == 0).collect();
    check_names(name, names, own.len())?;
    let table: Rc<[String]> = [name.name.clone()].into();
    own.iter_mut().for_each(|column| column.table = table.clone());
    own.into_iter().zip(names).for_each(|(column, name)| column.name.clone_from(&name.name));
    Ok(())
}

fn check_names(table: &Ident, names: &[Ident], width: usize) -> Result<()> {
    if !names.is_empty() && names.len() != width {
        let message = format!("`{}` has {width} columns, but {} names", table.name, names.len());
        return Err(Diagnostic::new(message).at(table.span.clone()));
    }
    check_distinct(names)
}

/// Renames the columns of a view or a `WITH` query, if it lists any names.
pub fn renamed(rel: Rel, table: &Ident, names: &[Ident]) -> Result<Rel> {
    check_names(table, names, rel.width())?;
    let names: Vec<_> = names.iter().map(|ident| ident.name.clone()).collect();
    Ok(if names.is_empty() { rel } else { rel.project(rel.columns(), &names) })
}
