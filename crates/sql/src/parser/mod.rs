//! Turns a script into statements. `sqlparser` reads the tokens and the scalar expressions.

mod cursor;
mod ddl;
mod dialect;
mod from;
mod match_recognize;
mod query;
mod scalar_syntax;
mod statement;
mod tokens;
mod types;

use std::sync::Arc;

use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan};
use weir_core::{Diagnostic, Result, SourceFile};

use self::cursor::Cursor;
use self::dialect::Flink;
pub use self::match_recognize::*;
pub use self::types::sql_type;
use crate::ast::{Source, Statement, byte_range};

const MAX_SCRIPT_BYTES: usize = 8 << 20;
const MAX_STATEMENT_TOKENS: usize = 400_000;
/// For brackets, `CASE`s, subqueries and types.
const MAX_NESTING: usize = 200;
/// For chains of operators other than `AND` and `OR`.
const MAX_EXPRESSION_DEPTH: usize = 1000;

/// Gives one entry for each statement, so that a faulty one does not hide those after it.
pub fn parse(file_name: &str, text: &str) -> Vec<Result<Statement>> {
    if text.len() > MAX_SCRIPT_BYTES {
        let limit = MAX_SCRIPT_BYTES >> 20;
        let error = Diagnostic::new(format!("{file_name} is larger than the limit of {limit} MiB"));
        return vec![Err(error.hint("Keep bulk data in a file, and read it as a table."))];
    }
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let file = SourceFile::new(file_name, text);
    let shared_text: Arc<str> = text.into();
    let statements = tokens::split_statements(&file, text).into_iter();
    statements.map(|tokens| parse_statement(&file, &shared_text, tokens?)).collect()
}

fn parse_statement(
    file: &Arc<SourceFile>,
    text: &Arc<str>,
    mut tokens: Vec<TokenWithSpan>,
) -> Result<Statement> {
    let whole = sqlparser::tokenizer::Span::union_iter(tokens.iter().map(|token| token.span));
    let bytes = byte_range(whole).unwrap_or_default();
    if tokens.len() > MAX_STATEMENT_TOKENS {
        let message = format!("the statement is over the limit of {MAX_STATEMENT_TOKENS} tokens");
        return Err(Diagnostic::new(message)
            .at(file.span(bytes.start..bytes.start))
            .hint("Keep bulk data in a file, and read it as a table."));
    }
    tokens.push(TokenWithSpan::at(Token::EOF, whole.end, whole.end));
    let dialect = Flink::new(file.clone(), text.clone(), tokens.len());
    let mut parser =
        Parser::new(&dialect).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(tokens);
    let mut cursor = Cursor { parser: &mut parser, dialect: &dialect };
    let kind = cursor.statement()?;
    cursor.expect_end()?;
    let source = Source { file: file.clone(), subqueries: dialect.subqueries.take() };
    Ok(Statement { kind, source: Arc::new(source), span: file.span(bytes) })
}
