//! Makes a table's definition from `CREATE TABLE`, and changes it by `ALTER TABLE`.

use weir_core::{Diagnostic, Field, Result, TypeKind};

use super::{Table, check_distinct};
use crate::ast::{
    Column, ColumnKind, CreateTable, Feature, Ident, Like, Merge, Position, TableChange,
    TableElement,
};

/// What to do with an element that the table has, or lacks.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Add,
    Modify,
    Either,
}

impl Like {
    fn merge(&self, feature: Feature) -> Merge {
        let rule = |wanted| self.rules.iter().rev().find(|(_, feature)| *feature == wanted);
        let default =
            if feature == Feature::Options { Merge::Overwriting } else { Merge::Including };
        rule(Some(feature)).or(rule(None)).map_or(default, |(merge, _)| *merge)
    }
}

impl Column {
    fn feature(&self) -> Option<Feature> {
        match self.kind {
            ColumnKind::Physical(_) => None,
            ColumnKind::Metadata { .. } => Some(Feature::Metadata),
            ColumnKind::Computed(_) => Some(Feature::Generated),
        }
    }
}

impl Table {
    fn bare(create: &CreateTable) -> Self {
        Self {
            columns: vec![],
            primary_key: None,
            watermark: None,
            partitioned_by: create.partitioned_by.clone(),
            options: create.options.clone(),
            comment: create.comment.clone(),
            span: create.name.span.clone(),
        }
    }

    pub fn create(create: &CreateTable) -> Result<Self> {
        let mut table = Self::bare(create);
        create.elements.iter().try_for_each(|element| table.put(element, Mode::Add))?;
        Ok(table)
    }

    pub fn create_like(create: &CreateTable, like: &Like, model: &Self) -> Result<Self> {
        let takes = |feature| like.merge(feature) != Merge::Excluding;
        let mut table = Self::bare(create);
        table.columns.clone_from(&model.columns);
        table.columns.retain(|column| column.feature().is_none_or(takes));
        table.primary_key = model.primary_key.clone().filter(|_| takes(Feature::Constraints));
        table.watermark = model.watermark.clone().filter(|_| takes(Feature::Watermarks));
        if takes(Feature::Partitions) && table.partitioned_by.is_empty() {
            table.partitioned_by.clone_from(&model.partitioned_by);
        }
        if takes(Feature::Options) {
            let repeated = create.options.iter().find(|(key, _)| model.options.get(key).is_some());
            if let (Some((key, _)), Merge::Including) = (repeated, like.merge(Feature::Options)) {
                return Err(Diagnostic::new(format!(
                    "`{}` has the option `{key}` too",
                    like.table
                ))
                .at(create.options.span(key))
                .hint("Write OVERWRITING OPTIONS in the LIKE clause."));
            }
            table.options.clone_from(&model.options);
            table.options.merge(&create.options);
        }
        for element in &create.elements {
            let feature = match element {
                TableElement::Column(column, _) => column.feature(),
                TableElement::Watermark(..) => Some(Feature::Watermarks),
                TableElement::PrimaryKey(_) | TableElement::Name(_) => None,
            };
            let overwrites = feature.is_some_and(|f| like.merge(f) == Merge::Overwriting);
            table.put(element, if overwrites { Mode::Either } else { Mode::Add })?;
        }
        Ok(table)
    }

    /// Columns that the query does not have come first. A list of bare names gives the order.
    pub fn create_as(create: &CreateTable, fields: &[Field]) -> Result<Self> {
        let mut table = Self::bare(create);
        for Field { name, ty } in fields {
            let name = Ident { name: name.clone(), span: create.name.span.clone() };
            if ty.kind == TypeKind::Null {
                return Err(Diagnostic::new(format!("column `{}` has no type", name.name))
                    .at(name.span)
                    .hint("Write CAST(NULL AS type) in the query."));
            }
            table.columns.push(Column {
                name,
                kind: ColumnKind::Physical(ty.clone()),
                comment: None,
            });
        }
        let (mut order, mut added) = (vec![], 0);
        for element in &create.elements {
            match element {
                TableElement::Name(name) => order.push(name),
                TableElement::Column(column, _) if table.place(&column.name).is_err() => {
                    table.columns.insert(added, column.clone());
                    added += 1;
                }
                _ => table.put(element, Mode::Either)?,
            }
        }
        if let Some(first) = order.first() {
            check_distinct(order.iter().copied())?;
            if order.len() != table.columns.len() {
                let message = format!("the list must name all {} columns", table.columns.len());
                return Err(Diagnostic::new(message).at(first.span.clone()));
            }
            let column = |name: &&Ident| Ok(table.columns[table.place(name)?].clone());
            table.columns = order.iter().map(column).collect::<Result<_>>()?;
        }
        Ok(table)
    }

    fn put(&mut self, element: &TableElement, mode: Mode) -> Result<()> {
        let check = |exists: bool, what: &str, span: &weir_core::Span| {
            let problem = match (mode, exists) {
                (Mode::Add, true) => "already has",
                (Mode::Modify, false) => "does not have",
                _ => return Ok(()),
            };
            Err(Diagnostic::new(format!("the table {problem} {what}")).at(span.clone()))
        };
        match element {
            TableElement::Name(Ident { name, span }) => {
                return Err(
                    Diagnostic::new(format!("column `{name}` needs a type")).at(span.clone())
                );
            }
            TableElement::PrimaryKey(key) => {
                check(self.primary_key.is_some(), "a primary key", &key.span)?;
                self.primary_key = Some(key.clone());
            }
            TableElement::Watermark(column, expr) => {
                check(self.watermark.is_some(), "a watermark", &column.span)?;
                self.watermark = Some((column.clone(), expr.clone()));
            }
            TableElement::Column(column, position) => {
                let Ident { name, span } = &column.name;
                let old = self.columns.iter().position(|known| known.name.name == *name);
                check(old.is_some(), &format!("a column `{name}`"), span)?;
                let comment = old.and_then(|old| self.columns.remove(old).comment);
                let place = match position {
                    Some(Position::First) => 0,
                    Some(Position::After(other)) => self.place(other)? + 1,
                    None => old.unwrap_or(self.columns.len()),
                };
                let comment = column.comment.clone().or(comment);
                self.columns.insert(place, Column { comment, ..column.clone() });
            }
        }
        Ok(())
    }

    /// What refers to a column that is gone is found when the table is checked.
    pub fn alter(&mut self, change: &TableChange) -> Result<()> {
        let lacks = |what: &str| Diagnostic::new(format!("the table does not have {what}"));
        match change {
            TableChange::Add(all) => all.iter().try_for_each(|e| self.put(e, Mode::Add))?,
            TableChange::Modify(all) => all.iter().try_for_each(|e| self.put(e, Mode::Modify))?,
            TableChange::DropColumns(names) => {
                for name in names {
                    self.columns.remove(self.place(name)?);
                }
            }
            TableChange::DropPrimaryKey(name) => {
                let key = self.primary_key.take().ok_or_else(|| lacks("a primary key"))?;
                if let Some(Ident { name, span }) = name
                    && *name != key.constraint_name()
                {
                    return Err(lacks(&format!("a constraint `{name}`")).at(span.clone()));
                }
            }
            TableChange::DropWatermark => {
                _ = self.watermark.take().ok_or_else(|| lacks("a watermark"))?
            }
            TableChange::RenameColumn(old, new) => {
                let place = self.place(old)?;
                self.columns[place].name = new.clone();
                let key = self.primary_key.iter_mut().flat_map(|key| &mut key.columns);
                key.filter(|column| column.name == old.name)
                    .for_each(|column| *column = new.clone());
            }
            TableChange::Set(options) => self.options.merge(options),
            TableChange::Reset(keys) => keys.iter().for_each(|key| _ = self.options.remove(key)),
        }
        Ok(())
    }
}

impl crate::ast::PrimaryKey {
    pub fn constraint_name(&self) -> String {
        let columns: Vec<_> = self.columns.iter().map(|column| column.name.as_str()).collect();
        self.name.clone().unwrap_or_else(|| format!("PK_{}", columns.join("_")))
    }
}
