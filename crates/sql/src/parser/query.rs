//! Queries, apart from their `FROM` clause.

use sqlparser::ast::{OrderByExpr, WindowSpec};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use weir_core::Result;
use weir_core::options::Options;

use super::cursor::Cursor;
use super::tokens::{HINT_END, HINT_START};
use crate::ast::{
    Alias, Cte, Expr, Grouping, Hint, Ident, Name, Query, QueryBody, Select, SelectItem, SetKind,
    SetOperator,
};

impl Cursor<'_, '_> {
    pub fn at_query(&self, ahead: usize) -> bool {
        ["SELECT", "WITH", "VALUES", "TABLE"].iter().any(|word| self.word_at(ahead, word))
            && !(self.word_at(ahead, "TABLE") && *self.token_at(ahead + 1) == Token::LParen)
    }

    /// Whether a bracket opens here that holds a query and nothing else.
    pub fn at_bracketed_query(&self, ahead: usize) -> bool {
        let opening = |n: &usize| *self.token_at(ahead + n) == Token::LParen;
        let brackets = (0..=super::MAX_NESTING).take_while(opening).count();
        if brackets == 0 || !self.at_query(ahead + brackets) {
            return false;
        }
        // In `((SELECT ..) x`, what follows each inner bracket tells a query from its uses.
        let (mut depth, mut open, mut at) = (brackets, brackets, ahead + brackets);
        while open > 1 {
            match self.token_at(at) {
                Token::LParen => depth += 1,
                Token::RParen => depth -= 1,
                Token::EOF => return false,
                _ => {}
            }
            at += 1;
            if depth < open {
                open = depth;
                let words = ["UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "FETCH", "OFFSET"];
                if *self.token_at(at) != Token::RParen && !words.iter().any(|w| self.word_at(at, w))
                {
                    return false;
                }
            }
        }
        true
    }

    pub fn query(&mut self) -> Result<Query> {
        let start = self.offset();
        if self.at("WITH RECURSIVE") {
            return Err(self.unsupported("WITH RECURSIVE"));
        }
        let with = self.after("WITH", |c| c.list(Self::cte))?.unwrap_or_default();
        let body = self.set_operations(false)?;
        let order_by = self.order_by()?;
        let mut limit = self.after("LIMIT", |c| (!c.eat("ALL")).then(|| c.number()).transpose())?;
        let offset = self.after("OFFSET", Self::number)?;
        let rows = [("ROWS", ()), ("ROW", ())];
        if offset.is_some() {
            self.choose(&rows);
        }
        if limit.is_none() && self.eat("FETCH") {
            self.expect_one_of(&[("FIRST", ()), ("NEXT", ())])?;
            limit = Some(Some(if self.at_one_of("ROW ROWS") { 1 } else { self.number()? }));
            self.expect_one_of(&rows)?;
            self.expect("ONLY")?;
        }
        Ok(Query { with, body, order_by, offset, limit: limit.flatten(), span: self.since(start) })
    }

    pub fn order_by(&mut self) -> Result<Vec<OrderByExpr>> {
        let keys = self.after("ORDER BY", |c| c.list(|c| c.scalar(Parser::parse_order_by_expr)))?;
        Ok(keys.unwrap_or_default())
    }

    fn cte(&mut self) -> Result<Cte> {
        let name = self.ident()?;
        let columns = if self.at_bracket() { self.idents()? } else { vec![] };
        self.expect("AS")?;
        Ok(Cte { alias: Alias { name, columns }, query: self.bracketed(Self::query)? })
    }

    /// A chain of `INTERSECT`s, or of the `UNION`s and `EXCEPT`s that bind less tightly.
    fn set_operations(&mut self, intersect: bool) -> Result<QueryBody> {
        let first = self.set_operand(intersect)?;
        self.set_chain(first, intersect)
    }

    fn set_operand(&mut self, intersect: bool) -> Result<QueryBody> {
        if intersect { self.simple_query() } else { self.set_operations(true) }
    }

    fn set_chain(&mut self, first: QueryBody, intersect: bool) -> Result<QueryBody> {
        let kinds: &[_] = match intersect {
            true => &[("INTERSECT", SetKind::Intersect)],
            false => &[("UNION", SetKind::Union), ("EXCEPT", SetKind::Except)],
        };
        let mut operands = vec![first];
        let mut operator: Option<SetOperator> = None;
        while let Some((word, kind)) = kinds.iter().find(|(word, _)| self.at(word)) {
            let next = SetOperator { kind: *kind, all: self.word_at(1, "ALL"), span: self.here() };
            if let Some(earlier) = operator.take_if(|earlier| *earlier != next) {
                return self.nested(|c| c.set_chain(QueryBody::Set(earlier, operands), intersect));
            }
            self.expect(word)?;
            self.choose(&[("ALL", ()), ("DISTINCT", ())]);
            operator.get_or_insert(next);
            operands.push(self.set_operand(intersect)?);
        }
        Ok(match operator {
            Some(operator) => QueryBody::Set(operator, operands),
            None => operands.remove(0),
        })
    }

    fn simple_query(&mut self) -> Result<QueryBody> {
        let start = self.offset();
        if self.at_bracket() {
            Ok(QueryBody::Nested(self.bracketed(Self::query)?.into()))
        } else if self.at("SELECT") {
            Ok(QueryBody::Select(self.select()?.into()))
        } else if self.eat("VALUES") {
            Ok(QueryBody::Values(self.list(Self::values_row)?, self.since(start)))
        } else if self.eat("TABLE") {
            Ok(QueryBody::Table(self.named_table()?.into()))
        } else {
            Err(self.expected("a query"))
        }
    }

    fn values_row(&mut self) -> Result<Vec<Expr>> {
        if self.eat("ROW") {
            return self.bracketed(|c| c.list(Self::expr));
        }
        self.expr_or_tuple()
    }

    fn expr_or_tuple(&mut self) -> Result<Vec<Expr>> {
        Ok(match self.expr()? {
            Expr::Tuple(items) => items,
            single => vec![single],
        })
    }

    fn select(&mut self) -> Result<Select> {
        let span = self.here();
        self.expect("SELECT")?;
        Ok(Select {
            hints: self.hints()?,
            distinct: self.choose(&[("DISTINCT", true), ("ALL", false)]).unwrap_or(false),
            items: self.list(Self::select_item)?,
            from: self.after("FROM", Self::joined_tables)?,
            filter: self.after("WHERE", Self::expr)?,
            distinct_sets: self.at("GROUP BY DISTINCT"),
            group_by: self.after("GROUP BY", |c| {
                c.choose(&[("DISTINCT", ()), ("ALL", ())]);
                c.list(Self::grouping)
            })?,
            having: self.after("HAVING", Self::expr)?,
            windows: self.after("WINDOW", |c| c.list(Self::named_window))?.unwrap_or_default(),
            qualify: self.after("QUALIFY", Self::expr)?,
            span,
        })
    }

    fn select_item(&mut self) -> Result<SelectItem> {
        let start = self.offset();
        let mut parts = vec![];
        while let Token::Word(word) = self.token_at(2 * parts.len())
            && *self.token_at(2 * parts.len() + 1) == Token::Period
        {
            parts.push(word.value.clone());
        }
        if *self.token_at(2 * parts.len()) == Token::Mul {
            self.skip(2 * parts.len() + 1);
            return Ok(SelectItem::Star(Name { parts, span: self.since(start) }));
        }
        Ok(SelectItem::Expr(self.expr()?.into(), self.alias_name()?))
    }

    fn grouping(&mut self) -> Result<Grouping> {
        let is_call = *self.token_at(1) == Token::LParen;
        if self.eat("GROUPING SETS") {
            Ok(Grouping::Sets(self.bracketed(|c| c.list(Self::grouping))?))
        } else if is_call && self.eat("ROLLUP") {
            Ok(Grouping::Rollup(self.bracketed(|c| c.list(Self::expr_or_tuple))?))
        } else if is_call && self.eat("CUBE") {
            Ok(Grouping::Cube(self.bracketed(|c| c.list(Self::expr_or_tuple))?))
        } else if self.parser.consume_tokens(&[Token::LParen, Token::RParen]) {
            Ok(Grouping::Keys(vec![]))
        } else {
            Ok(Grouping::Keys(self.expr_or_tuple()?))
        }
    }

    fn named_window(&mut self) -> Result<(Ident, WindowSpec)> {
        let name = self.ident()?;
        self.expect("AS")?;
        self.expect_token(&Token::LParen)?;
        Ok((name, self.scalar(Parser::parse_window_spec)?))
    }

    pub fn hints(&mut self) -> Result<Vec<Hint>> {
        if !self.eat_token(&Token::Placeholder(HINT_START.into())) {
            return Ok(vec![]);
        }
        let hints = self.list(Self::hint)?;
        self.expect_token(&Token::Placeholder(HINT_END.into()))?;
        Ok(hints)
    }

    /// An argument without a value is a key whose value is empty.
    fn hint(&mut self) -> Result<Hint> {
        let name = self.ident()?;
        let mut options = Options::default();
        let text =
            |c: &mut Self| if c.at_string() { c.string() } else { Ok(c.name()?.to_string()) };
        if self.at_bracket() {
            self.tuple(|c| {
                let start = c.offset();
                let key = text(c)?;
                let value = if c.eat_token(&Token::Eq) { c.string()? } else { String::new() };
                options.set(key, value, Some(c.since(start)));
                Ok(())
            })?;
        }
        Ok(Hint { name, options })
    }
}
