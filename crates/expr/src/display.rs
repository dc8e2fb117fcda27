//! Expressions as SQL, for plans and error messages.

use std::fmt;

use weir_core::{TypeKind, Value};

use crate::cast::spell;
use crate::{Expr, ExprKind};

impl Expr {
    /// The expression as SQL, with `column` naming each input column.
    pub fn to_sql(&self, column: &dyn Fn(usize) -> String) -> String {
        let (name, args) = match &self.kind {
            ExprKind::Column(index) => return column(*index),
            ExprKind::Literal(value) => return literal(value, &self.ty.kind),
            ExprKind::Field(row, index) => {
                let TypeKind::Row(fields) = &row.ty.kind else { unreachable!("a ROW") };
                return format!("{}.{}", row.to_sql(column), fields[*index].name);
            }
            ExprKind::Call { name, args } => (*name, args),
        };
        let own = precedence(self);
        let sql = args.iter().enumerate().map(|(position, arg)| {
            let needs_parentheses =
                own.zip(precedence(arg)).is_some_and(|(own, its)| its < own + position.min(1));
            let sql = arg.to_sql(column);
            if needs_parentheses { format!("({sql})") } else { sql }
        });
        let sql: Vec<_> = sql.collect();
        match (name, sql.as_slice()) {
            ("CAST" | "TRY_CAST", [value]) => format!("{name}({value} AS {})", self.ty.kind),
            ("CASE", [branches @ .., otherwise]) => {
                let each = branches.chunks(2).map(|b| format!("WHEN {} THEN {} ", b[0], b[1]));
                format!("CASE {}ELSE {otherwise} END", each.collect::<String>())
            }
            ("ITEM", [collection, key]) => format!("{collection}[{key}]"),
            ("ARRAY" | "MAP", _) => format!("{name}[{}]", sql.join(", ")),
            ("$IN_SET", [value, list @ ..]) => format!("{value} IN ({})", list.join(", ")),
            ("LIKE" | "SIMILAR TO", [text, pattern, escape]) => match escape.as_str() {
                "''" => format!("{text} {name} {pattern}"),
                _ => format!("{text} {name} {pattern} ESCAPE {escape}"),
            },
            ("NOT", [value]) => format!("NOT {value}"),
            ("-", [value]) => format!("-({value})"),
            (_, [value]) if own.is_some() => format!("{value} {name}"),
            _ if own.is_some() => sql.join(&format!(" {name} ")),
            _ => format!("{name}({})", sql.join(", ")),
        }
    }
}

/// How tightly an operator binds.
fn precedence(expr: &Expr) -> Option<usize> {
    let ExprKind::Call { name, args } = &expr.kind else { return None };
    Some(match *name {
        "OR" => 1,
        "AND" => 2,
        "NOT" => 3,
        "IS NOT DISTINCT FROM" => 4,
        _ if name.starts_with("IS ") && args.len() == 1 => 4,
        "=" | "<>" | "<" | "<=" | ">" | ">=" | "$IN_SET" => 5,
        "LIKE" | "SIMILAR TO" => 5,
        "+" | "-" => 6,
        "*" | "/" | "%" | "||" => 7,
        _ => return None,
    })
}

fn literal(value: &Value, kind: &TypeKind) -> String {
    let text = || spell(value, kind);
    match (value, kind) {
        (Value::Null, _) => "NULL".into(),
        (Value::Text(text), _) => format!("'{}'", text.replace('\'', "''")),
        (Value::Bytes(bytes), _) => {
            format!("x'{}'", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
        }
        (_, TypeKind::Date) => format!("DATE '{}'", text()),
        (_, TypeKind::Time(_)) => format!("TIME '{}'", text()),
        (_, TypeKind::Timestamp(_)) => format!("TIMESTAMP '{}'", text()),
        (_, TypeKind::TimestampLtz(_)) => format!("TIMESTAMP '{}Z'", text()),
        (_, TypeKind::IntervalDayTime) => format!("INTERVAL '{}' DAY TO SECOND", text()),
        (_, TypeKind::IntervalYearMonth) => format!("INTERVAL '{}' YEAR TO MONTH", text()),
        _ => text(),
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_sql(&|index| format!("${index}")))
    }
}
