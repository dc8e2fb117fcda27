//! Flink's data types.

use std::sync::Arc;

use sqlparser::ast::{DataType, ObjectName};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;
use weir_core::{Diagnostic, Field, Result, SourceFile, SqlType, TypeKind};

use super::cursor::Cursor;
use super::dialect::Flink;
use super::tokens::tokenize;

const NAMES: &str = "ARRAY BIGINT BINARY BOOLEAN BYTES CHAR DATE DECIMAL DOUBLE FLOAT INT INTEGER \
    MAP MULTISET NUMERIC ROW SMALLINT STRING TIME TIMESTAMP TIMESTAMP_LTZ TINYINT VARBINARY VARCHAR";

/// Carries a type through `sqlparser`'s tree, which has no room for most of Flink's.
pub fn wrap(ty: &SqlType) -> DataType {
    DataType::Custom(ObjectName(vec![]), vec![ty.to_string()])
}

/// The type that a cast or a `RETURNING` clause names.
pub fn sql_type(data_type: &DataType) -> Result<SqlType> {
    let text = match data_type {
        DataType::Custom(name, parts) if name.0.is_empty() => parts.concat(),
        other => other.to_string(),
    };
    let file = SourceFile::new("type", &text);
    let mut tokens = vec![];
    tokenize(&file, &text, 0, &mut tokens)?;
    let dialect = Flink::new(file, "".into(), 0);
    let mut parser = Parser::new(&dialect).with_tokens_with_locations(tokens);
    let parsed = Cursor { parser: &mut parser, dialect: &dialect }.sql_type();
    parsed.map_err(|_| Diagnostic::unsupported(format!("the type {text}")))
}

impl Cursor<'_, '_> {
    pub fn sql_type(&mut self) -> Result<SqlType> {
        let kind = self.nested(Self::type_kind)?;
        self.type_suffix(kind)
    }

    fn type_suffix(&mut self, kind: TypeKind) -> Result<SqlType> {
        let nullable = self.choose(&[("NOT NULL", false), ("NULL", true)]).unwrap_or(true);
        let ty = SqlType { kind, nullable };
        if self.eat("ARRAY") {
            self.nested(|c| c.type_suffix(TypeKind::Array(ty.into())))
        } else if self.eat("MULTISET") {
            self.nested(|c| c.type_suffix(TypeKind::Multiset(ty.into())))
        } else {
            Ok(ty)
        }
    }

    fn type_kind(&mut self) -> Result<TypeKind> {
        use TypeKind::*;
        let Token::Word(word) = self.token_at(0).clone() else {
            return Err(self.expected("a type"));
        };
        let (name, span) = (word.value.to_ascii_uppercase(), self.here());
        self.skip(1);
        Ok(match name.as_str() {
            "BOOLEAN" => Boolean,
            "TINYINT" => TinyInt,
            "SMALLINT" => SmallInt,
            "INT" | "INTEGER" => Int,
            "BIGINT" => BigInt,
            "FLOAT" | "REAL" => Float,
            "DOUBLE" => {
                self.eat("PRECISION");
                Double
            }
            "DECIMAL" | "DEC" | "NUMERIC" => self.decimal()?,
            "STRING" => TypeKind::STRING,
            "BYTES" => TypeKind::BYTES,
            "CHAR" | "CHARACTER" if self.eat("VARYING") => Varchar(self.length(1)?),
            "CHAR" | "CHARACTER" => Char(self.length(1)?),
            "VARCHAR" => Varchar(self.length(TypeKind::MAX_LENGTH)?),
            "BINARY" => Binary(self.length(1)?),
            "VARBINARY" => Varbinary(self.length(1)?),
            "DATE" => Date,
            "TIME" => {
                let precision = self.precision(0)?;
                self.eat("WITHOUT TIME ZONE");
                Time(precision.min(3))
            }
            "TIMESTAMP" => self.timestamp()?,
            "TIMESTAMP_LTZ" => TimestampLtz(self.precision(6)?),
            "INTERVAL" => self.interval_type()?,
            "ARRAY" => Array(self.angled(Self::sql_type)?.into()),
            "MULTISET" => Multiset(self.angled(Self::sql_type)?.into()),
            "MAP" => self.angled(|c| {
                let key = c.sql_type()?;
                c.expect_token(&Token::Comma)?;
                Ok(Map(key.into(), c.sql_type()?.into()))
            })?,
            "ROW" => Row(self.row_fields()?),
            "RAW" | "VARIANT" | "STRUCTURED" | "BITMAP" => {
                return Err(Diagnostic::unsupported(format!("the type {name}")).at(span));
            }
            _ => {
                let error = Diagnostic::new(format!("unknown type `{}`", word.value)).at(span);
                return Err(error.suggest(&name, NAMES.split(' ')));
            }
        })
    }

    fn angled<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect_token(&Token::Lt)?;
        let inside = parse(self)?;
        self.expect_token(&Token::Gt)?;
        Ok(inside)
    }

    fn row_fields(&mut self) -> Result<Arc<[Field]>> {
        let mut names = std::collections::HashSet::new();
        let field = |c: &mut Self| {
            let ident = c.ident()?;
            if !names.insert(ident.name.clone()) {
                let message = format!("the row has two fields named `{}`", ident.name);
                return Err(Diagnostic::new(message).at(ident.span));
            }
            let ty = c.sql_type()?;
            if c.eat("COMMENT") || c.at_string() {
                c.string()?;
            }
            Ok(Field::new(ident.name, ty))
        };
        let fields = match self.at_bracket() {
            true => self.bracketed(|c| c.list(field)),
            false => self.angled(|c| c.list(field)),
        };
        Ok(fields?.into())
    }

    fn number_in<T: TryFrom<u64>>(&mut self, what: &str, least: u64, most: u64) -> Result<T> {
        let (span, written) = (self.here(), self.token_at(0).to_string());
        let number = Some(self.number()?).filter(|number| (least..=most).contains(number));
        number.and_then(|number| T::try_from(number).ok()).ok_or_else(|| {
            Diagnostic::new(format!("the {what} must be from {least} to {most}, not {written}"))
                .at(span)
        })
    }

    fn length(&mut self, default: u32) -> Result<u32> {
        match self.at_bracket() {
            true => self.bracketed(|c| {
                c.number_in(
                    "length of a CHAR, VARCHAR or binary type",
                    1,
                    TypeKind::MAX_LENGTH.into(),
                )
            }),
            false => Ok(default),
        }
    }

    fn precision(&mut self, default: u8) -> Result<u8> {
        match self.at_bracket() {
            true => self.bracketed(|c| c.number_in("precision of a TIME or TIMESTAMP", 0, 9)),
            false => Ok(default),
        }
    }

    fn decimal(&mut self) -> Result<TypeKind> {
        if !self.at_bracket() {
            return Ok(TypeKind::Decimal { precision: 10, scale: 0 });
        }
        self.bracketed(|c| {
            let precision: u8 = c.number_in("precision of a DECIMAL", 1, 38)?;
            let scale = match c.eat_token(&Token::Comma) {
                true => c.number_in("scale of this DECIMAL", 0, precision.into())?,
                false => 0,
            };
            Ok(TypeKind::Decimal { precision, scale })
        })
    }

    fn timestamp(&mut self) -> Result<TypeKind> {
        let precision = self.precision(6)?;
        if self.at("WITH TIME ZONE") {
            return Err(self.unsupported("TIMESTAMP WITH TIME ZONE").hint("Use TIMESTAMP_LTZ."));
        }
        self.eat("WITHOUT TIME ZONE");
        Ok(match self.eat("WITH LOCAL TIME ZONE") {
            true => TypeKind::TimestampLtz(precision),
            false => TypeKind::Timestamp(precision),
        })
    }

    pub(super) fn interval_type(&mut self) -> Result<TypeKind> {
        let units = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"].map(|unit| (unit, unit));
        let unit = |c: &mut Self| {
            let unit = c.expect_one_of(&units)?;
            c.precision(0).map(|_| unit)
        };
        let first = unit(self)?;
        self.after("TO", unit)?;
        Ok(match first {
            "YEAR" | "MONTH" => TypeKind::IntervalYearMonth,
            _ => TypeKind::IntervalDayTime,
        })
    }
}
