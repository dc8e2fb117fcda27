//! Tells the kinds of statement apart, and parses those that define nothing.

use sqlparser::tokenizer::Token;
use weir_core::options::Options;
use weir_core::{Diagnostic, Result};

use super::cursor::Cursor;
use crate::ast::{Conflict, Insert, NameFilter, ObjectKind, Show, StatementKind};

const FIRST_WORDS: &str =
    "ALTER CREATE DESCRIBE DROP EXECUTE EXPLAIN INSERT REPLACE RESET SELECT SET SHOW USE WITH";

/// Flink's statements that have no counterpart here, with the reason or the way round.
const UNSUPPORTED: [(&str, &str); 5] = [
    ("ADD JAR|REMOVE JAR|SHOW JARS", "Weir runs no Java. Its connectors and formats are built in."),
    ("LOAD MODULE|UNLOAD MODULE|SHOW FULL MODULES", "Weir has only its built-in functions."),
    ("UPDATE|DELETE|TRUNCATE|MERGE", "Write the new rows with INSERT INTO."),
    ("COMPILE PLAN|COMPILE AND EXECUTE PLAN|EXECUTE PLAN", "Run the INSERT statement itself."),
    (
        "ANALYZE TABLE|CALL|STOP JOB|SHOW JOBS|DESCRIBE JOB|SHOW PARTITIONS|SHOW PROCEDURES|SHOW MODELS|\
        DESCRIBE CATALOG|DESCRIBE FUNCTION|DESCRIBE MODEL|SHOW CREATE CATALOG",
        "Remove the statement.",
    ),
];

impl Cursor<'_, '_> {
    pub fn statement(&mut self) -> Result<StatementKind> {
        for (phrases, hint) in UNSUPPORTED {
            if let Some(phrase) = phrases.split('|').find(|phrase| self.at(phrase)) {
                return Err(self.unsupported(phrase).hint(hint));
            }
        }
        if self.at_one_of("CREATE REPLACE") {
            self.create()
        } else if self.eat("ALTER") {
            self.alter()
        } else if self.eat("DROP") {
            self.drop_object()
        } else if self.eat("USE MODULES") {
            self.expect("core").map(|()| StatementKind::UseCoreModule)
        } else if self.eat("USE CATALOG") {
            Ok(StatementKind::UseCatalog(self.ident()?))
        } else if self.eat("USE") {
            Ok(StatementKind::UseDatabase(self.name()?))
        } else if self.eat("SET") {
            self.set()
        } else if self.eat("RESET") {
            Ok(StatementKind::Reset((!self.at_end()).then(|| self.setting(None)).transpose()?))
        } else if self.eat("SHOW") {
            Ok(StatementKind::Show(self.show()?, self.name_filter()?))
        } else if self.eat("DESCRIBE") || self.eat("DESC") {
            self.eat("EXTENDED");
            Ok(StatementKind::Show(Show::Columns(self.name()?), None))
        } else if self.eat("EXPLAIN") {
            self.explain_statement()
        } else {
            self.job()
        }
    }

    fn explain_statement(&mut self) -> Result<StatementKind> {
        // There is one form of plan, and it shows changelog modes.
        while self.eat("PLAN FOR") || self.eat("CHANGELOG_MODE") || self.eat_token(&Token::Comma) {}
        if self.at_one_of("ESTIMATED_COST JSON_EXECUTION_PLAN PLAN_ADVICE") {
            let detail = format!("EXPLAIN {}", self.token_at(0));
            return Err(self.unsupported(&detail).hint("Use plain EXPLAIN."));
        }
        let job = if self.at_one_of("CREATE REPLACE") { self.create()? } else { self.job()? };
        Ok(StatementKind::Explain(job.into()))
    }

    fn job(&mut self) -> Result<StatementKind> {
        self.eat("EXECUTE");
        if self.eat("BEGIN STATEMENT SET") || self.eat("STATEMENT SET BEGIN") {
            self.eat_token(&Token::SemiColon);
            let mut inserts = vec![];
            while inserts.is_empty() || !self.eat("END") {
                if !self.at("INSERT") && !inserts.is_empty() {
                    return Err(self.expected("INSERT, or the END of the statement set"));
                }
                inserts.push(self.insert()?);
                self.expect_token(&Token::SemiColon)?;
                while self.eat_token(&Token::SemiColon) {}
            }
            Ok(StatementKind::Insert(inserts))
        } else if self.at("INSERT") {
            Ok(StatementKind::Insert(vec![self.insert()?]))
        } else if self.at_query(0) || self.at_bracket() {
            Ok(StatementKind::Query(self.query()?.into()))
        } else {
            let typed = self.token_at(0).to_string();
            Err(self.expected("a statement").suggest(&typed, FIRST_WORDS.split(' ')))
        }
    }

    fn insert(&mut self) -> Result<Insert> {
        if self.at("INSERT OVERWRITE") {
            let error = self.unsupported("INSERT OVERWRITE");
            return Err(error.hint("Remove the old data first, and use INSERT INTO."));
        }
        self.expect("INSERT INTO")?;
        let (table, hints) = (self.name()?, self.hints()?);
        let column_list = |c: &mut Self| match c.at_bracket() && *c.token_at(1) != Token::LParen {
            true if !c.at_query(1) => c.idents(),
            _ => Ok(vec![]),
        };
        let mut columns = column_list(self)?;
        let value = |c: &mut Self| {
            let column = c.ident()?;
            c.eat_token(&Token::Eq).then(|| Ok((column, c.expr()?))).transpose()
        };
        let partition = self.after("PARTITION", |c| c.tuple(value))?.into_iter().flatten();
        let partition = partition.flatten().collect();
        if columns.is_empty() {
            columns = column_list(self)?;
        }
        let query = self.query()?;
        let start = self.offset();
        let actions = [
            ("DO ERROR", Conflict::Error),
            ("DO NOTHING", Conflict::Nothing),
            ("DO DEDUPLICATE", Conflict::Deduplicate),
        ];
        let action = self.after("ON CONFLICT", |c| c.expect_one_of(&actions))?;
        let on_conflict = action.map(|action| (action, self.since(start)));
        Ok(Insert { table, hints, partition, columns, query, on_conflict })
    }

    fn set(&mut self) -> Result<StatementKind> {
        if self.at_end() {
            return Ok(StatementKind::Show(Show::Settings, None));
        }
        let start = self.offset();
        let key = self.setting(Some(&Token::Eq))?;
        self.expect_token(&Token::Eq)?;
        let mut options = Options::default();
        options.set(key, self.setting(None)?, Some(self.since(start)));
        Ok(StatementKind::Set(options))
    }

    /// A key or value of `SET`: a string, or the bare text of older scripts, on one line.
    fn setting(&mut self, until: Option<&Token>) -> Result<String> {
        if self.at_string() || matches!(self.token_at(0), Token::DoubleQuotedString(_)) {
            return self.string();
        }
        let start = self.offset();
        while !self.at_end() && Some(self.token_at(0)) != until {
            self.skip(1);
        }
        let span = self.since(start);
        match &self.dialect.text[span.bytes()] {
            "" => Err(self.expected("a string in single quotes")),
            text if text.contains('\n') => {
                Err(Diagnostic::new("the setting runs over several lines")
                    .at(span)
                    .hint("Write SET 'key' = 'value', and end it with a semicolon."))
            }
            text => Ok(text.to_owned()),
        }
    }

    fn show(&mut self) -> Result<Show> {
        let within = |c: &mut Self| c.eat("FROM") || c.eat("IN");
        let database = |c: &mut Self| within(c).then(|| c.name()).transpose();
        Ok(if self.eat("CATALOGS") {
            Show::Catalogs
        } else if self.eat("MODULES") {
            Show::Modules
        } else if self.eat("CURRENT CATALOG") {
            Show::CurrentCatalog
        } else if self.eat("CURRENT DATABASE") {
            Show::CurrentDatabase
        } else if self.eat("DATABASES") {
            Show::Databases(within(self).then(|| self.ident()).transpose()?)
        } else if self.eat("TABLES") {
            Show::Tables(database(self)?)
        } else if self.eat("VIEWS") {
            Show::Views(database(self)?)
        } else if self.eat("COLUMNS") {
            Show::Columns(database(self)?.ok_or_else(|| self.expected("FROM"))?)
        } else if self.eat("CREATE TABLE") {
            Show::Create(ObjectKind::Table, self.name()?)
        } else if self.eat("CREATE VIEW") {
            Show::Create(ObjectKind::View, self.name()?)
        } else if let Some(user_only) =
            self.choose(&[("FUNCTIONS", false), ("USER FUNCTIONS", true)])
        {
            Show::Functions { user_only }
        } else {
            let kinds = "CATALOGS, DATABASES, TABLES, VIEWS, COLUMNS, FUNCTIONS, CURRENT or CREATE";
            return Err(self.expected(kinds));
        })
    }

    fn name_filter(&mut self) -> Result<Option<NameFilter>> {
        if self.at_end() {
            return Ok(None);
        }
        let negated = self.eat("NOT");
        let ignore_case = self.expect_one_of(&[("LIKE", false), ("ILIKE", true)])?;
        Ok(Some(NameFilter { pattern: self.string()?, negated, ignore_case }))
    }
}
