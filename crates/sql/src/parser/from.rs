//! The `FROM` clause.

use sqlparser::tokenizer::Token;
use weir_core::{Diagnostic, Result};
use weir_plan::JoinKind;

use super::cursor::Cursor;
use crate::ast::{Alias, Argument, ArgumentValue, Join, JoinCondition, TableKind, TableRef};

const MAX_JOINS: usize = 500;

const JOIN_KINDS: [(&str, JoinKind); 8] = [
    ("JOIN", JoinKind::Inner),
    ("INNER JOIN", JoinKind::Inner),
    ("LEFT JOIN", JoinKind::Left),
    ("LEFT OUTER JOIN", JoinKind::Left),
    ("RIGHT JOIN", JoinKind::Right),
    ("RIGHT OUTER JOIN", JoinKind::Right),
    ("FULL JOIN", JoinKind::Full),
    ("FULL OUTER JOIN", JoinKind::Full),
];

impl Cursor<'_, '_> {
    /// A comma binds as tightly as `JOIN`, so a later `ON` sees the tables before it.
    pub fn joined_tables(&mut self) -> Result<TableRef> {
        let mut left = self.table()?;
        for _ in 0..MAX_JOINS {
            let span = self.here();
            let (kind, right, condition);
            if self.eat_token(&Token::Comma) || self.eat("CROSS JOIN") {
                (kind, right, condition) = (JoinKind::Inner, self.table()?, JoinCondition::None);
            } else if self.eat("NATURAL") {
                kind = self.expect_one_of(&JOIN_KINDS)?;
                (right, condition) = (self.table()?, JoinCondition::Natural);
            } else if let Some(chosen) = self.choose(&JOIN_KINDS) {
                (kind, right, condition) = (chosen, self.table()?, self.join_condition()?);
            } else {
                return Ok(left);
            }
            let kind = TableKind::Join(Box::new(Join { left, right, kind, condition }));
            left = TableRef { kind, alias: None, as_of: None, span };
        }
        Err(Diagnostic::new(format!("FROM is over the limit of {MAX_JOINS} tables"))
            .at(self.here()))
    }

    fn join_condition(&mut self) -> Result<JoinCondition> {
        match self.expect_one_of(&[("ON", true), ("USING", false)])? {
            true => Ok(JoinCondition::On(self.expr()?.into())),
            false => Ok(JoinCondition::Using(self.idents()?)),
        }
    }

    fn table(&mut self) -> Result<TableRef> {
        let mut table = self.table_primary()?;
        if self.eat("FOR SYSTEM_TIME AS OF") {
            table.as_of = Some(self.expr()?.into());
        }
        table.alias = self.table_alias()?.or(table.alias);
        if self.at("MATCH_RECOGNIZE") {
            let span = self.here();
            let kind = TableKind::Match(table.into(), self.match_recognize()?.into());
            table = TableRef { kind, alias: self.table_alias()?, as_of: None, span };
        }
        if let Some(clause) = ["TABLESAMPLE", "PIVOT", "UNPIVOT", "CROSS APPLY", "OUTER APPLY"]
            .iter()
            .find(|c| self.at(c))
        {
            return Err(self.unsupported(clause));
        }
        Ok(table)
    }

    fn table_alias(&mut self) -> Result<Option<Alias>> {
        let Some(name) = self.alias_name()? else { return Ok(None) };
        let columns = if self.at_bracket() { self.idents()? } else { vec![] };
        Ok(Some(Alias { name, columns }))
    }

    fn table_primary(&mut self) -> Result<TableRef> {
        let start = self.offset();
        let lateral = self.eat("LATERAL");
        let kind = if self.at_bracketed_query(0) {
            TableKind::Query { query: self.bracketed(Self::query)?.into(), lateral }
        } else if self.at_bracket() {
            return self.bracketed(Self::joined_tables);
        } else if self.eat("TABLE") {
            self.bracketed(Self::table_function)?
        } else if *self.token_at(1) == Token::LParen {
            self.table_function()?
        } else {
            return self.named_table();
        };
        Ok(TableRef { kind, alias: None, as_of: None, span: self.since(start) })
    }

    pub fn named_table(&mut self) -> Result<TableRef> {
        let name = self.name()?;
        let span = name.span.clone();
        Ok(TableRef { kind: TableKind::Named(name, self.hints()?), alias: None, as_of: None, span })
    }

    fn table_function(&mut self) -> Result<TableKind> {
        if self.eat("UNNEST") {
            let collection = self.bracketed(Self::expr)?.into();
            return Ok(TableKind::Unnest { collection, ordinality: self.eat("WITH ORDINALITY") });
        }
        if self.at_one_of("ML_PREDICT ML_EVALUATE VECTOR_SEARCH TO_CHANGELOG FROM_CHANGELOG") {
            return Err(self.unsupported(&format!("the table function {}", self.token_at(0))));
        }
        Ok(TableKind::Function(self.ident()?, self.tuple(Self::table_argument)?))
    }

    fn table_argument(&mut self) -> Result<Argument> {
        let start = self.offset();
        let name = (*self.token_at(1) == Token::RArrow).then(|| self.ident()).transpose()?;
        if name.is_some() {
            self.skip(1);
        }
        let value = if self.eat("DESCRIPTOR") {
            ArgumentValue::Descriptor(self.idents()?)
        } else if self.eat("TABLE") || self.at_bracketed_query(0) {
            let table = self.nested(Self::table_primary)?.into();
            let partition_by = self.after("PARTITION BY", Self::ident_or_idents)?;
            ArgumentValue::Table { table, partition_by: partition_by.unwrap_or_default() }
        } else {
            ArgumentValue::Scalar(self.expr()?.into())
        };
        Ok(Argument { name, value, span: self.since(start) })
    }
}
