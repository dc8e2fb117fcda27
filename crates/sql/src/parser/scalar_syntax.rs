//! Flink's special scalar syntax. Each form becomes a plain call, with its keywords as strings.

use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::{
    BinaryOperator, CaseWhen, CastKind, DataType, Expr, Function, FunctionArg, FunctionArgExpr,
    FunctionArgumentList, FunctionArguments, Ident, Interval, ObjectName, TimezoneInfo,
    TypedString, UnaryOperator, Value, WindowType,
};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Span, Token};
use weir_core::{Diagnostic, Result, TypeKind};

use super::cursor::Cursor;
use super::tokens::is_word;
use super::types;

type Arguments = Result<Vec<Expr>>;

/// Binds tighter than comparisons, so that an operand ends at `IN` and `AND`.
const OPERAND: u8 = 20;

impl Cursor<'_, '_> {
    pub(super) fn special_prefix(&mut self) -> Result<Option<Expr>> {
        let word = match self.token_at(0) {
            Token::Word(word) => word,
            Token::SingleQuotedString(_) => return self.continued_string(),
            _ => return self.time_difference(),
        };
        if word.quote_style.is_some() {
            return Ok(None);
        }
        let (name, start) = (word.value.to_ascii_uppercase(), self.parser.peek_token_ref().span);
        let arguments: fn(&mut Self) -> Arguments = match (name.as_str(), self.token_at(1)) {
            ("CASE", _) => return self.case().map(Some),
            ("TIMESTAMP", _) if self.at("TIMESTAMP WITH LOCAL TIME ZONE") => {
                self.skip(5);
                let value = self.scalar(Parser::parse_value)?;
                let data_type = DataType::Timestamp(None, TimezoneInfo::WithTimeZone);
                let literal = TypedString { data_type, value, uses_odbc_syntax: false };
                return Ok(Some(Expr::TypedString(literal)));
            }
            ("INTERVAL", Token::SingleQuotedString(_)) if self.ends_at_to() => {
                return self.interval_before_to().map(Some);
            }
            ("_UTF", Token::Minus) | ("_UTF8" | "_UTF16" | "_UTF16LE" | "_LATIN1", _) => {
                // All text is Unicode, whichever character set a literal names.
                let is_text =
                    |ahead: &usize| matches!(self.token_at(*ahead), Token::SingleQuotedString(_));
                let Some(ahead) = (1..5).find(is_text) else { return Ok(None) };
                self.skip(ahead);
                return Ok(Some(Expr::Value(self.scalar(Parser::parse_value)?)));
            }
            ("ARRAY" | "MAP" | "MULTISET", Token::LBracket) => {
                self.skip(2);
                let items = self.list(Self::argument)?;
                self.expect_token(&Token::RBracket)?;
                return Ok(Some(Expr::Function(self.call_since(start, &name, items))));
            }
            ("RUNNING" | "FINAL", Token::Word(next))
                if *self.token_at(2) == Token::LParen && navigates(&next.value) =>
            {
                self.skip(1);
                let call = self.operand(u8::MAX)?;
                return Ok(Some(Expr::Function(self.call_since(start, &name, vec![call]))));
            }
            (_, token) if *token != Token::LParen => return Ok(None),
            ("EXTRACT", _) => Self::extract,
            ("FLOOR" | "CEIL" | "CEILING", _) => Self::floor,
            ("TIMESTAMPADD" | "TIMESTAMPDIFF", _) => Self::unit_first,
            ("SUBSTRING" | "SUBSTR", _) => |c| c.separated(&["FROM", "FOR"]),
            ("OVERLAY", _) => |c| c.separated(&["PLACING", "FROM", "FOR"]),
            ("POSITION", _) => Self::position,
            ("TRIM", _) => Self::trim,
            ("JSON_EXISTS", _) => Self::json_exists,
            ("JSON_VALUE", _) => Self::json_value,
            ("JSON_QUERY", _) => Self::json_query,
            ("JSON_OBJECT" | "JSON_OBJECTAGG", _) => |c| c.json_items(Self::json_member, "NULL"),
            ("JSON_ARRAY" | "JSON_ARRAYAGG", _) => |c| c.json_items(Self::json_element, "ABSENT"),
            _ => return Ok(None),
        };
        self.skip(1);
        let needs = || Diagnostic::new(format!("{name} needs arguments")).at(self.here());
        if *self.token_at(1) == Token::RParen && !matches!(&*name, "JSON_OBJECT" | "JSON_ARRAY") {
            return Err(needs());
        }
        let args = self.bracketed(arguments)?;
        let mut call = self.call_since(start, &name, args);
        if name.ends_with("AGG") {
            self.aggregate_clauses(&mut call)?;
        }
        Ok(Some(Expr::Function(call)))
    }

    /// A string that goes on in another, on a later line.
    fn continued_string(&mut self) -> Result<Option<Expr>> {
        if !matches!(self.token_at(1), Token::SingleQuotedString(_)) {
            return Ok(None);
        }
        let (start, mut text) = (self.parser.peek_token_ref().span, String::new());
        loop {
            let end = self.here().bytes().end;
            text += &self.string()?;
            if !self.at_string() || !self.dialect.text[end..self.offset()].contains('\n') {
                let span = start.union(&self.parser.get_current_token().span);
                return Ok(Some(Expr::Value(Value::SingleQuotedString(text).with_span(span))));
            }
        }
    }

    /// `(to - from) DAY [TO SECOND]`.
    fn time_difference(&mut self) -> Result<Option<Expr>> {
        let follows_interval = is_word(&self.parser.get_current_token().token, "INTERVAL");
        if !self.at_bracket() || follows_interval || !self.has_unit_after_brackets() {
            return Ok(None);
        }
        let start = self.parser.peek_token_ref().span;
        Ok(Some(match self.bracketed(Self::argument)? {
            Expr::BinaryOp { left, op: BinaryOperator::Minus, right } => {
                let unit = keyword(match self.interval_type()? {
                    TypeKind::IntervalYearMonth => "MONTH",
                    _ => "DAY",
                });
                let args = vec![unit, *right, *left];
                Expr::Function(self.call_since(start, "TIME DIFFERENCE", args))
            }
            other => Expr::Nested(other.into()),
        }))
    }

    fn has_unit_after_brackets(&self) -> bool {
        let (mut depth, mut ahead) = (1, 1);
        while depth > 0 {
            match self.token_at(ahead) {
                Token::LParen if depth < super::MAX_NESTING => depth += 1,
                Token::RParen => depth -= 1,
                Token::LParen | Token::EOF => return false,
                _ => {}
            }
            ahead += 1;
        }
        "YEAR MONTH DAY HOUR MINUTE SECOND".split(' ').any(|unit| self.word_at(ahead, unit))
    }

    /// `= ANY (a, b)` and its kin, over values rather than a query.
    fn quantified_list(&mut self, left: &Expr) -> Result<Option<Expr>> {
        let compare_op = match self.token_at(0) {
            Token::Eq => BinaryOperator::Eq,
            Token::Neq => BinaryOperator::NotEq,
            Token::Lt => BinaryOperator::Lt,
            Token::LtEq => BinaryOperator::LtEq,
            Token::Gt => BinaryOperator::Gt,
            Token::GtEq => BinaryOperator::GtEq,
            _ => return Ok(None),
        };
        let is_all = self.word_at(1, "ALL");
        let is_quantified = is_all || self.word_at(1, "ANY") || self.word_at(1, "SOME");
        if !is_quantified || *self.token_at(2) != Token::LParen || self.at_bracketed_query(2) {
            return Ok(None);
        }
        self.check_depth(left)?;
        self.skip(2);
        let right = Expr::Tuple(self.bracketed(|c| c.list(Self::argument))?).into();
        let left = left.clone().into();
        Ok(Some(match is_all {
            true => Expr::AllOp { left, compare_op, right },
            false => Expr::AnyOp { left, compare_op, right, is_some: false },
        }))
    }

    pub(super) fn special_infix(&mut self, left: &Expr, precedence: u8) -> Result<Option<Expr>> {
        let likes = [
            ("LIKE", ("LIKE", false)),
            ("NOT LIKE", ("LIKE", true)),
            ("SIMILAR TO", ("SIMILAR TO", false)),
            ("NOT SIMILAR TO", ("SIMILAR TO", true)),
        ];
        if let Some((name, negated)) = self.choose(&likes) {
            let mut args = vec![left.clone(), self.operand(OPERAND)?];
            args.extend(self.after("ESCAPE", |c| c.operand(OPERAND))?);
            return self.test(name, negated, args);
        }
        let forms = [
            ("BETWEEN SYMMETRIC", (false, true)),
            ("NOT BETWEEN SYMMETRIC", (true, true)),
            ("BETWEEN ASYMMETRIC", (false, false)),
            ("NOT BETWEEN ASYMMETRIC", (true, false)),
        ];
        let Some((negated, symmetric)) = self.choose(&forms) else {
            return self.quantified_list(left);
        };
        let low = self.operand(precedence)?;
        self.expect("AND")?;
        let args = vec![left.clone(), low, self.operand(precedence)?];
        self.test(if symmetric { "BETWEEN SYMMETRIC" } else { "BETWEEN" }, negated, args)
    }

    fn test(&self, name: &str, negated: bool, args: Vec<Expr>) -> Result<Option<Expr>> {
        self.check_depth(&args[0])?;
        let test = Expr::Function(self.call_since(Span::empty(), name, args));
        Ok(Some(if negated {
            Expr::UnaryOp { op: UnaryOperator::Not, expr: test.into() }
        } else {
            test
        }))
    }

    /// Whether the `TO` after an interval belongs to a `FLOOR` or `CEIL` around it.
    fn ends_at_to(&self) -> bool {
        let ranges = ["YEAR MONTH", "DAY HOUR MINUTE SECOND"];
        let continues = |units: &&str| {
            let mut units = units.split(' ');
            units.any(|unit| self.word_at(2, unit)) && units.any(|unit| self.word_at(4, unit))
        };
        self.word_at(3, "TO") && !ranges.iter().any(continues)
    }

    fn interval_before_to(&mut self) -> Result<Expr> {
        self.skip(1);
        Ok(Expr::Interval(Interval {
            value: Expr::Value(self.scalar(Parser::parse_value)?).into(),
            leading_field: Some(self.scalar(Parser::parse_date_time_field)?),
            leading_precision: None,
            last_field: None,
            fractional_seconds_precision: None,
        }))
    }

    fn argument(&mut self) -> Result<Expr> {
        self.operand(0)
    }

    /// A call whose name spans everything from `start` on.
    fn call_since(&self, start: Span, name: &str, args: Vec<Expr>) -> Function {
        let span = start.union(&self.parser.get_current_token().span);
        let args = args.into_iter().map(|arg| FunctionArg::Unnamed(FunctionArgExpr::Expr(arg)));
        Function {
            name: ObjectName::from(vec![Ident::with_span(span, name)]),
            uses_odbc_syntax: false,
            parameters: FunctionArguments::None,
            args: FunctionArguments::List(FunctionArgumentList {
                duplicate_treatment: None,
                args: args.collect(),
                clauses: vec![],
            }),
            within_group: vec![],
            filter: None,
            null_treatment: None,
            over: None,
        }
    }

    fn aggregate_clauses(&mut self, call: &mut Function) -> Result<()> {
        let condition = |c: &mut Self| c.expect("WHERE").and_then(|()| c.argument());
        call.filter = self.after("FILTER", |c| c.bracketed(condition))?.map(Box::new);
        call.over = self.after("OVER", |c| match c.eat_token(&Token::LParen) {
            true => c.scalar(Parser::parse_window_spec).map(WindowType::WindowSpec),
            false => c.scalar(Parser::parse_identifier).map(WindowType::NamedWindow),
        })?;
        Ok(())
    }

    /// After an operand, each `WHEN` holds a tuple of the values that it lists.
    fn case(&mut self) -> Result<Expr> {
        let case_token = AttachedToken(self.parser.next_token());
        let operand = (!self.at("WHEN")).then(|| self.argument()).transpose()?.map(Box::new);
        let mut conditions = vec![];
        while conditions.is_empty() || self.at("WHEN") {
            self.expect("WHEN")?;
            let condition = match operand {
                Some(_) => Expr::Tuple(self.list(Self::argument)?),
                None => self.argument()?,
            };
            self.expect("THEN")?;
            conditions.push(CaseWhen { condition, result: self.argument()? });
        }
        let else_result = self.after("ELSE", Self::argument)?.map(Box::new);
        self.expect("END")?;
        let end_token = AttachedToken(self.parser.get_current_token().clone());
        Ok(Expr::Case { case_token, end_token, operand, conditions, else_result })
    }

    fn unit(&mut self) -> Result<Expr> {
        let (Token::Word(sqlparser::tokenizer::Word { value, .. })
        | Token::SingleQuotedString(value)) = self.token_at(0)
        else {
            return Err(self.expected("a unit of time, such as DAY"));
        };
        let unit = value.to_ascii_uppercase();
        self.skip(1);
        Ok(keyword(unit.trim_start_matches("SQL_TSI_").trim_end_matches('S')))
    }

    fn extract(&mut self) -> Arguments {
        let unit = self.unit()?;
        self.expect("FROM")?;
        Ok(vec![unit, self.argument()?])
    }

    fn floor(&mut self) -> Arguments {
        let value = self.argument()?;
        Ok([value].into_iter().chain(self.after("TO", Self::unit)?).collect())
    }

    fn unit_first(&mut self) -> Arguments {
        let unit = self.unit()?;
        self.expect_token(&Token::Comma)?;
        Ok([unit].into_iter().chain(self.list(Self::argument)?).collect())
    }

    /// Arguments with these words, or commas, between them.
    fn separated(&mut self, words: &[&str]) -> Arguments {
        let mut args = vec![self.argument()?];
        for word in words {
            if !self.eat(word) && !self.eat_token(&Token::Comma) {
                break;
            }
            args.push(self.argument()?);
        }
        Ok(args)
    }

    fn position(&mut self) -> Arguments {
        let sought = self.operand(OPERAND)?;
        self.expect("IN")?;
        Ok([sought].into_iter().chain(self.separated(&["FROM"])?).collect())
    }

    fn trim(&mut self) -> Arguments {
        let ends = self.one_of(&["BOTH", "LEADING", "TRAILING"]).unwrap_or("BOTH");
        let first = if self.at("FROM") { keyword(" ") } else { self.argument()? };
        Ok(match self.after("FROM", Self::argument)? {
            Some(text) => vec![keyword(ends), first, text],
            None => vec![keyword(ends), keyword(" "), first],
        })
    }

    fn one_of(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.eat(phrase))
    }

    fn json_exists(&mut self) -> Arguments {
        let mut args = self.list(Self::argument)?;
        let on_error = self.one_of(&["TRUE", "FALSE", "UNKNOWN", "ERROR"]);
        if on_error.is_some() {
            self.expect("ON ERROR")?;
        }
        args.push(keyword(on_error.unwrap_or("FALSE")));
        Ok(args)
    }

    /// The document, the path, and a NULL of the type to return.
    fn json_subject(&mut self) -> Arguments {
        let mut args = self.list(Self::argument)?;
        let ty = self.after("RETURNING", Self::sql_type)?.unwrap_or(TypeKind::STRING.nullable());
        let (expr, data_type) = (null().into(), types::wrap(&ty));
        args.push(Expr::Cast { kind: CastKind::Cast, expr, data_type, format: None });
        Ok(args)
    }

    /// What to do `ON EMPTY` and `ON ERROR`: each a keyword and a default.
    fn json_fallbacks(&mut self, choices: &[&'static str]) -> Arguments {
        let mut fallbacks = vec![keyword("NULL"), null(), keyword("NULL"), null()];
        while let Some(choice) = self.one_of(choices) {
            let default = if choice == "DEFAULT" { self.argument()? } else { null() };
            let at = self.expect_one_of(&[("ON EMPTY", 0), ("ON ERROR", 2)])?;
            (fallbacks[at], fallbacks[at + 1]) = (keyword(choice), default);
        }
        Ok(fallbacks)
    }

    fn json_value(&mut self) -> Arguments {
        Ok([self.json_subject()?, self.json_fallbacks(&["NULL", "ERROR", "DEFAULT"])?].concat())
    }

    fn json_query(&mut self) -> Arguments {
        let mut args = self.json_subject()?;
        let wrapper = self.one_of(&["WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL", "WITH"]);
        if wrapper.is_some() {
            self.eat("ARRAY");
            self.expect("WRAPPER")?;
        }
        args.push(keyword(wrapper.unwrap_or("WITHOUT")));
        let fallbacks = self.json_fallbacks(&["NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT"])?;
        args.extend(fallbacks.into_iter().step_by(2));
        Ok(args)
    }

    fn json_element(&mut self) -> Arguments {
        Ok(vec![self.argument()?])
    }

    fn json_member(&mut self) -> Arguments {
        let names_key = self.at("KEY") && !self.word_at(1, "VALUE");
        self.skip(names_key.into());
        let key = self.operand(OPERAND + 1)?;
        if !self.eat_token(&Token::Colon) && !self.eat_token(&Token::Comma) {
            self.expect("VALUE")?;
        }
        Ok(vec![key, self.argument()?])
    }

    /// What to do `ON NULL`, then the items.
    fn json_items(&mut self, item: fn(&mut Self) -> Arguments, usual: &'static str) -> Arguments {
        let is_empty = *self.token_at(0) == Token::RParen;
        let items = if is_empty { vec![] } else { self.list(item)?.concat() };
        let on_null = self.choose(&[("NULL ON NULL", "NULL"), ("ABSENT ON NULL", "ABSENT")]);
        Ok([keyword(on_null.unwrap_or(usual))].into_iter().chain(items).collect())
    }
}

/// Whether a function of this name reads the rows of a match.
fn navigates(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    matches!(name.as_str(), "FIRST" | "LAST") || crate::scalar::is_aggregate(&name)
}

fn keyword(word: &str) -> Expr {
    Expr::value(Value::SingleQuotedString(word.into()))
}

fn null() -> Expr {
    Expr::value(Value::Null)
}
