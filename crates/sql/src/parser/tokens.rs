//! Cuts a script into the tokens of each statement, placed by byte offset.

use std::sync::Arc;

use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace};
use weir_core::{Diagnostic, Result, SourceFile};

use super::dialect::Flink;

pub const HINT_START: &str = "/*+";
pub const HINT_END: &str = "*/";

pub fn is_word(token: &Token, word: &str) -> bool {
    matches!(token, Token::Word(w) if w.quote_style.is_none() && w.value.eq_ignore_ascii_case(word))
}

pub fn split_statements(file: &Arc<SourceFile>, text: &str) -> Vec<Result<Vec<TokenWithSpan>>> {
    let mut tokens = vec![];
    let outcome = tokenize(file, &with_dash_comments(text), 0, &mut tokens);
    let mut statements = vec![];
    let mut current: Vec<TokenWithSpan> = vec![];
    // Where the part after the latest semicolon begins, inside a statement set.
    let mut part = 0;
    for token in tokens {
        if token.token != Token::SemiColon {
            current.push(token);
        } else if opens_set(&current) && !closes_set(&current[part..]) {
            current.push(token);
            part = current.len();
        } else if !current.is_empty() {
            statements.push(Ok(std::mem::take(&mut current)));
            part = 0;
        }
    }
    match outcome {
        Err(error) => statements.push(Err(error)),
        Ok(()) if current.is_empty() => {}
        Ok(()) => statements.push(Ok(current)),
    }
    statements
}

/// Flink also starts a comment with `//`, which `sqlparser` knows only as `--`. After a colon it
/// is part of a URL, in a `SET` without quotes.
fn with_dash_comments(script: &str) -> String {
    const ENCLOSED: [(&str, &str); 6] =
        [("'", "'"), ("`", "`"), ("--", "\n"), ("//", "\n"), ("/*", "*/"), ("://", "")];
    let mut text = String::with_capacity(script.len());
    let mut rest = script;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some((open, close)) = ENCLOSED.iter().find(|(open, _)| rest.starts_with(open)) {
            let inside = rest[open.len()..].find(close);
            length = inside.map_or(rest.len(), |inside| open.len() + inside + close.len());
        }
        let (piece, after) = rest.split_at(length);
        text.extend(piece.strip_prefix("//").map_or(["", piece], |comment| ["--", comment]));
        rest = after;
    }
    text
}

fn opens_set(statement: &[TokenWithSpan]) -> bool {
    let mut pairs = statement.windows(2).take(12);
    pairs.any(|pair| is_word(&pair[0].token, "STATEMENT") && is_word(&pair[1].token, "SET"))
}

fn closes_set(part: &[TokenWithSpan]) -> bool {
    part.first().is_some_and(|first| is_word(&first.token, "END"))
}

/// Appends the tokens of `text`, which starts at byte `base` of the file, up to any error.
pub fn tokenize(
    file: &Arc<SourceFile>,
    text: &str,
    base: usize,
    out: &mut Vec<TokenWithSpan>,
) -> Result<()> {
    let dialect = Flink::new(file.clone(), "".into(), 0);
    let mut raw = vec![];
    let outcome = Tokenizer::new(&dialect, text).tokenize_with_location_into_buf(&mut raw);
    let mut offsets = Offsets { rest: text.chars(), at: Location::new(1, 1), offset: base };
    for TokenWithSpan { token, span } in raw {
        let (start, end) = (offsets.of(span.start), offsets.of(span.end));
        match token {
            Token::Whitespace(Whitespace::MultiLineComment(hint)) if hint.starts_with('+') => {
                let inside = start + HINT_START.len();
                out.push(placed(Token::Placeholder(HINT_START.into()), start, inside));
                tokenize(file, &hint[1..], inside, out)?;
                out.push(placed(Token::Placeholder(HINT_END.into()), end - HINT_END.len(), end));
            }
            Token::Whitespace(_) => {}
            // There is no shift operator, so this closes two types.
            Token::ShiftRight => {
                out.extend([placed(Token::Gt, start, start + 1), placed(Token::Gt, end - 1, end)]);
            }
            Token::EscapedStringLiteral(text) => {
                out.push(placed(Token::SingleQuotedString(text), start, end));
            }
            Token::SingleQuotedString(escape)
                if let [.., literal, word] = &out[..]
                    && is_word(&word.token, "UESCAPE")
                    && let Token::UnicodeStringLiteral(text) = &literal.token =>
            {
                let start = literal.span.start.column as usize - 1;
                let text = unescaped(text, &escape, &dialect).ok_or_else(|| {
                    Diagnostic::new(format!("this string is not valid with UESCAPE '{escape}'"))
                        .at(file.span(start..end))
                        .hint("Follow the one escape character with four hexadecimal digits.")
                })?;
                out.truncate(out.len() - 2);
                out.push(placed(text, start, end));
            }
            token => out.push(placed(token, start, end)),
        }
    }
    outcome.map_err(|error| {
        let start = offsets.offset;
        let (message, hint) = match text[start - base..].chars().next() {
            Some('\'') => ("this string is never closed", "Write a quote inside a string as ''."),
            Some('`') => ("this name is never closed", "End it with a backtick."),
            Some('/') => ("this comment is never closed", "End it with */."),
            _ => (error.message.as_str(), "Strings go in single quotes, and names in backticks."),
        };
        Diagnostic::new(message).at(file.span(start..start + 1)).hint(hint)
    })
}

/// Reads a Unicode literal again, with a backslash for each `escape`.
fn unescaped(text: &str, escape: &str, dialect: &Flink) -> Option<Token> {
    let character = escape.parse::<char>().ok()?;
    let doubled = escape.repeat(2);
    let parts = text.split(&doubled).map(|part| part.replace(character, "\\"));
    let text = parts.collect::<Vec<_>>().join(escape).replace('\'', "''");
    Tokenizer::new(dialect, &format!("U&'{text}'")).tokenize().ok()?.pop()
}

fn placed(token: Token, start: usize, end: usize) -> TokenWithSpan {
    let location = |offset: usize| Location::new(1, offset as u64 + 1);
    TokenWithSpan::at(token, location(start), location(end))
}

/// Turns ascending lines and columns into byte offsets.
struct Offsets<'a> {
    rest: std::str::Chars<'a>,
    at: Location,
    offset: usize,
}

impl Offsets<'_> {
    fn of(&mut self, location: Location) -> usize {
        while self.at < location
            && let Some(next) = self.rest.next()
        {
            self.offset += next.len_utf8();
            self.at = match next {
                '\n' => Location::new(self.at.line + 1, 1),
                _ => Location::new(self.at.line, self.at.column + 1),
            };
        }
        self.offset
    }
}
