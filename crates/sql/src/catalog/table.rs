//! A table's definition.

use weir_core::connector::TableSpec;
use weir_core::options::Options;
use weir_core::{Diagnostic, Field, Result, Span, SqlType};
use weir_expr::Context;

use crate::ast::{Column, ColumnKind, Ident, PrimaryKey, Written};

#[derive(Clone)]
pub struct Table {
    pub columns: Vec<Column>,
    pub primary_key: Option<PrimaryKey>,
    pub watermark: Option<(Ident, Written)>,
    pub partitioned_by: Vec<Ident>,
    pub options: Options,
    pub comment: Option<String>,
    pub span: Span,
}

impl Column {
    /// The key under which the connector knows a metadata column.
    pub fn metadata_key(&self) -> Option<&str> {
        let ColumnKind::Metadata { key, .. } = &self.kind else { return None };
        Some(key.as_deref().unwrap_or(&self.name.name))
    }

    /// Whether `INSERT` gives it a value.
    pub fn is_written(&self) -> bool {
        matches!(
            self.kind,
            ColumnKind::Physical(_) | ColumnKind::Metadata { is_virtual: false, .. }
        )
    }
}

impl Table {
    pub fn place(&self, Ident { name, span }: &Ident) -> Result<usize> {
        let names = || self.columns.iter().map(|column| column.name.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            let error = Diagnostic::new(format!("the table has no column `{name}`"));
            error.at(span.clone()).suggest(name, names())
        })
    }

    pub fn is_key(&self, column: &Column) -> bool {
        self.primary_key.iter().flat_map(|key| &key.columns).any(|c| c.name == column.name.name)
    }

    /// The declared type, which a computed column does not have. A key is never NULL.
    pub fn stored_type(&self, column: &Column) -> Option<SqlType> {
        let (ColumnKind::Physical(ty) | ColumnKind::Metadata { ty, .. }) = &column.kind else {
            return None;
        };
        Some(ty.with_nullable(ty.nullable && !self.is_key(column)))
    }

    /// The table as its connector sees it.
    pub fn spec(&self, name: &str, context: &Context) -> Result<TableSpec> {
        let physical = self.columns.iter().filter(|c| matches!(c.kind, ColumnKind::Physical(_)));
        let field =
            |column: &Column| Some(Field::new(&column.name.name, self.stored_type(column)?));
        let columns: Vec<_> = physical.filter_map(field).collect();
        let places = |idents: &[Ident], clause: &str| -> Result<Vec<usize>> {
            check_distinct(idents)?;
            let place = |ident: &Ident| {
                self.place(ident)?;
                columns.iter().position(|field| field.name == ident.name).ok_or_else(|| {
                    Diagnostic::new(format!("`{}` is not a physical column", ident.name))
                        .at(ident.span.clone())
                        .detail(format!("{clause} cannot name computed or metadata columns."))
                })
            };
            idents.iter().map(place).collect()
        };
        let key = self.primary_key.as_ref().map(|key| places(&key.columns, "PRIMARY KEY"));
        Ok(TableSpec {
            name: name.to_owned(),
            primary_key: key.transpose()?,
            partitioned_by: places(&self.partitioned_by, "PARTITIONED BY")?,
            columns,
            options: self.options.clone(),
            time_zone: context.time_zone.clone(),
            span: Some(self.span.clone()),
        })
    }
}

pub fn check_distinct<'a>(idents: impl IntoIterator<Item = &'a Ident>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match idents.into_iter().find(|ident| !seen.insert(&ident.name)) {
        Some(Ident { name, span }) => {
            Err(Diagnostic::new(format!("column `{name}` is named twice")).at(span.clone()))
        }
        None => Ok(()),
    }
}
