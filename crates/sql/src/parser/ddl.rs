//! `CREATE`, `ALTER` and `DROP`.

use sqlparser::tokenizer::Token;
use weir_core::options::Options;
use weir_core::{Diagnostic, Result};

use super::cursor::Cursor;
use crate::ast::{
    Column, ColumnKind, CreateTable, CreateView, Existing, Feature, Ident, Like, Merge, ObjectKind,
    Position, PrimaryKey, StatementKind, TableChange, TableElement,
};

const OBJECT_KINDS: [(&str, ObjectKind); 2] =
    [("TABLE", ObjectKind::Table), ("VIEW", ObjectKind::View)];

impl Cursor<'_, '_> {
    pub fn create(&mut self) -> Result<StatementKind> {
        let mut existing = self.expect_one_of(&[
            ("CREATE OR REPLACE", Existing::Replace),
            ("CREATE", Existing::Refuse),
            ("REPLACE", Existing::Require),
        ])?;
        if self.eat("DATABASE") {
            let (if_not_exists, name) = (self.eat("IF NOT EXISTS"), self.name()?);
            // Both only describe the database.
            self.after("COMMENT", Self::string)?;
            self.after("WITH", Self::options)?;
            return Ok(StatementKind::CreateDatabase { name, if_not_exists });
        }
        if self.eat("CATALOG") {
            let (if_not_exists, name) = (self.eat("IF NOT EXISTS"), self.ident()?);
            self.after("COMMENT", Self::string)?;
            let options = self.after("WITH", Self::options)?.unwrap_or_default();
            return Ok(StatementKind::CreateCatalog { name, if_not_exists, options });
        }
        let temporary = self.eat("TEMPORARY");
        let kind = self.object_kind()?;
        if self.eat("IF NOT EXISTS") {
            existing = Existing::Keep;
        }
        let name = self.name()?;
        if kind == ObjectKind::View {
            let columns = if self.at_bracket() { self.idents()? } else { vec![] };
            self.after("COMMENT", Self::string)?;
            self.expect("AS")?;
            let query = self.query()?.into();
            let view = CreateView { name, temporary, existing, columns, query };
            return Ok(StatementKind::CreateView(view));
        }
        let elements = if self.at_bracket() { self.table_elements()? } else { vec![] };
        let comment = self.after("COMMENT", Self::string)?;
        if self.at("DISTRIBUTED") {
            return Err(self.unsupported("DISTRIBUTED").hint("No connector here has buckets."));
        }
        Ok(StatementKind::CreateTable(Box::new(CreateTable {
            name,
            temporary,
            existing,
            elements,
            comment,
            partitioned_by: self.after("PARTITIONED BY", Self::idents)?.unwrap_or_default(),
            options: self.after("WITH", Self::options)?.unwrap_or_default(),
            like: self.after("LIKE", Self::like)?,
            query: self.after("AS", Self::query)?,
        })))
    }

    fn object_kind(&mut self) -> Result<ObjectKind> {
        if self.at("FUNCTION") || self.at("SYSTEM FUNCTION") {
            let function = self.here();
            self.choose(&[("FUNCTION", ()), ("SYSTEM FUNCTION", ())]);
            self.choose(&[("IF EXISTS", ()), ("IF NOT EXISTS", ())]);
            let mut what = format!("the user-defined function `{}`", self.name()?);
            if let Some(class) = self.after("AS", Self::string)? {
                what += &format!(", of class {class},");
            }
            let error = weir_core::Diagnostic::unsupported(what).at(function);
            return Err(error.hint("Weir runs no Java or Python. Use the built-in functions."));
        }
        if self.at("MODEL") {
            return Err(self.unsupported("a model"));
        }
        if self.at("MATERIALIZED") {
            let error = self.unsupported("a materialized table");
            return Err(error.hint("Use CREATE TABLE .. AS."));
        }
        self.expect_one_of(&OBJECT_KINDS)
    }

    fn table_elements(&mut self) -> Result<Vec<TableElement>> {
        let elements = match self.at_bracket() {
            true => self.bracketed(|c| c.list(Self::table_element))?,
            false => vec![self.table_element()?],
        };
        Ok(elements.into_iter().flatten().collect())
    }

    /// A column that is declared the primary key gives two elements.
    fn table_element(&mut self) -> Result<Vec<TableElement>> {
        if self.eat("WATERMARK FOR") {
            let column = self.ident()?;
            self.expect("AS")?;
            return Ok(vec![TableElement::Watermark(column, self.written()?)]);
        }
        if let Some(key) = self.primary_key(Self::idents)? {
            return Ok(vec![key]);
        }
        let name = self.ident()?;
        if matches!(self.token_at(0), Token::Comma | Token::RParen) {
            return Ok(vec![TableElement::Name(name)]);
        }
        let kind = self.column_kind()?;
        let key = self.primary_key(|_| Ok(vec![name.clone()]))?;
        let comment = self.after("COMMENT", Self::string)?;
        let position = match self.eat("FIRST") {
            true => Some(Position::First),
            false => self.after("AFTER", Self::ident)?.map(Position::After),
        };
        let column = TableElement::Column(Column { name, kind, comment }, position);
        Ok([column].into_iter().chain(key).collect())
    }

    fn column_kind(&mut self) -> Result<ColumnKind> {
        if self.eat("AS") {
            return Ok(ColumnKind::Computed(self.written()?));
        }
        let ty = self.sql_type()?;
        if !self.eat("METADATA") {
            return Ok(ColumnKind::Physical(ty));
        }
        let key = self.after("FROM", Self::string)?;
        Ok(ColumnKind::Metadata { ty, key, is_virtual: self.eat("VIRTUAL") })
    }

    fn primary_key(
        &mut self,
        columns: impl FnOnce(&mut Self) -> Result<Vec<Ident>>,
    ) -> Result<Option<TableElement>> {
        let start = self.offset();
        let name = self.after("CONSTRAINT", Self::ident)?.map(|ident| ident.name);
        if self.at("UNIQUE") {
            return Err(self.unsupported("a UNIQUE constraint"));
        }
        if name.is_none() && !self.at("PRIMARY KEY") {
            return Ok(None);
        }
        self.expect("PRIMARY KEY")?;
        let key = PrimaryKey { name, columns: columns(self)?, span: self.since(start) };
        if !self.eat("NOT ENFORCED") {
            let error = Diagnostic::new("a primary key cannot be enforced").at(key.span);
            return Err(error.hint("Write NOT ENFORCED after it."));
        }
        Ok(Some(TableElement::PrimaryKey(key)))
    }

    fn like(&mut self) -> Result<Like> {
        let merges = [
            ("INCLUDING", Merge::Including),
            ("EXCLUDING", Merge::Excluding),
            ("OVERWRITING", Merge::Overwriting),
        ];
        let features = [
            ("ALL", None),
            ("CONSTRAINTS", Some(Feature::Constraints)),
            ("DISTRIBUTION", Some(Feature::Distribution)),
            ("GENERATED", Some(Feature::Generated)),
            ("METADATA", Some(Feature::Metadata)),
            ("OPTIONS", Some(Feature::Options)),
            ("PARTITIONS", Some(Feature::Partitions)),
            ("WATERMARKS", Some(Feature::Watermarks)),
        ];
        let mut like = Like { table: self.name()?, rules: vec![] };
        if self.eat_token(&Token::LParen) {
            while !self.eat_token(&Token::RParen) {
                like.rules.push((self.expect_one_of(&merges)?, self.expect_one_of(&features)?));
                self.eat_token(&Token::Comma);
            }
        }
        Ok(like)
    }

    pub fn alter(&mut self) -> Result<StatementKind> {
        if self.eat("DATABASE") {
            let name = self.name()?;
            self.expect("SET")?;
            return self.options().map(|_| StatementKind::AlterDatabase(name));
        }
        if self.eat("CATALOG") {
            let name = self.ident()?;
            if self.eat("RESET") {
                // A catalog has one option that can be reset.
                let keys = self.tuple(Self::string)?;
                let defaults = keys.iter().filter(|key| *key == "default-database");
                let options = defaults.map(|key| (key.as_str(), "default")).collect();
                return Ok(StatementKind::AlterCatalog(name, options));
            }
            let options = match self.expect_one_of(&[("SET", true), ("COMMENT", false)])? {
                true => self.options()?,
                false => self.string().map(|_| Options::default())?,
            };
            return Ok(StatementKind::AlterCatalog(name, options));
        }
        let kind = self.object_kind()?;
        let (if_exists, name) = (self.eat("IF EXISTS"), self.name()?);
        if self.eat("RENAME TO") {
            return Ok(StatementKind::Rename { kind, name, if_exists, to: self.name()? });
        }
        if kind == ObjectKind::View {
            self.expect("AS")?;
            return Ok(StatementKind::AlterView { name, query: self.query()?.into() });
        }
        Ok(StatementKind::AlterTable { name, if_exists, change: self.table_change()? })
    }

    fn table_change(&mut self) -> Result<TableChange> {
        for part in ["PARTITION", "DISTRIBUTION"] {
            if self.word_at(1, part) || self.word_at(1, "IF") {
                return Err(self.unsupported(&format!("changing a table's {part}")));
            }
        }
        Ok(if self.eat("ADD") {
            TableChange::Add(self.table_elements()?)
        } else if self.eat("MODIFY") {
            TableChange::Modify(self.table_elements()?)
        } else if self.eat("DROP PRIMARY KEY") {
            TableChange::DropPrimaryKey(None)
        } else if self.eat("DROP CONSTRAINT") {
            TableChange::DropPrimaryKey(Some(self.ident()?))
        } else if self.eat("DROP WATERMARK") {
            TableChange::DropWatermark
        } else if self.eat("DROP") {
            TableChange::DropColumns(self.ident_or_idents()?)
        } else if self.eat("RENAME") {
            let old = self.ident()?;
            self.expect("TO")?;
            TableChange::RenameColumn(old, self.ident()?)
        } else if self.eat("SET") {
            TableChange::Set(self.options()?)
        } else if self.eat("RESET") {
            TableChange::Reset(self.tuple(Self::string)?)
        } else {
            return Err(self.expected("ADD, MODIFY, DROP, RENAME, SET or RESET"));
        })
    }

    pub fn drop_object(&mut self) -> Result<StatementKind> {
        if self.eat("CATALOG") {
            let if_exists = self.eat("IF EXISTS");
            return Ok(StatementKind::DropCatalog { if_exists, name: self.ident()? });
        }
        if self.eat("DATABASE") {
            let (if_exists, name) = (self.eat("IF EXISTS"), self.name()?);
            let cascade = self.choose(&[("CASCADE", true), ("RESTRICT", false)]).unwrap_or(false);
            return Ok(StatementKind::DropDatabase { name, if_exists, cascade });
        }
        let (temporary, kind) = (self.eat("TEMPORARY"), self.object_kind()?);
        let if_exists = self.eat("IF EXISTS");
        Ok(StatementKind::Drop { kind, temporary, if_exists, name: self.name()? })
    }
}
