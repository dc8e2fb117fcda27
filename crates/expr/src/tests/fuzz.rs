//! Every function and cast over extreme arguments. None may panic or break its declaration, and a
//! row's result may not depend on its batch or on which arguments are literals.

use fastrand::Rng;
use weir_core::{Changes, ColumnBuilder, ColumnReader, Field, Result, SqlType, TypeKind, Value};

use crate::catalog::TOPICS;
use crate::decimal::power;
use crate::{Context, Evaluator, Expr, call, cast, try_cast};

const ROWS: usize = 6;
const PATTERNS_PER_LANGUAGE: usize = 1000;
const CALLS_PER_FUNCTION: usize = 40;

const WORDS: &str = "|  |a|é😀|,|%|_|\\|(|[a-|a*?|(?<=a)|$|^|\\Q|'|-|.|0|-1.5e300|NaN|true\
    |9223372036854775808|2024-02-30|0001-01-01 00:00:00|9999-12-31 23:59:59.999999999|24:00:00\
    |yyyy-MM-dd|yyyyMMddHHmmssSSS|EEEEE G QQQQ z XXX VV A N|[[yy]|999999999|YEAR|MILLENNIUM|WEEK\
    |DAY|HOUR|MILLISECOND|EPOCH|BOTH|UTC|GMT+23:59|Asia/Tehran|UTF-16|QUERY|http://a@[:/?#|%5$s\
    |%-9.3e%<g|%(,020d|%.0f %x|{\"a\":[1e999999999999,{}]}|[[],\"\\ud800\"]|$..*|lax $.a[-9:]\
    |$[?(@>1)]|$.a.length()|NULL|ERROR|WITH|EMPTY ARRAY";

/// Functions that read a language of their own, with a subject and the pieces of that language.
const LANGUAGES: [(&str, &str, &str); 7] = [
    (
        "REGEXP_EXTRACT_ALL",
        "aé😀-1\n",
        r"\ ( ) [ ] (? ^ $ - && * + ? {2 } < = ! : i u x Q E p 0 1 é . |",
    ),
    ("SIMILAR TO", "aé", r"% _ [ ] ( ) | ^ - * {2} \ é [:ALPHA:]"),
    (
        "JSON_EXISTS",
        r#"{"a":[1,{"é":null}]}"#,
        r#"$ . .. a é [ ] * ' " , : -1 ?( ) @ == && ! length()"#,
    ),
    ("PRINTF", "é", "% $ 1 0 . , ( - < s d f e g x c n é"),
    ("DATE_FORMAT", "2024-02-29 13:45:30", "' y M d E S z Z X a G é"),
    ("TO_TIMESTAMP", "2024é0229Z99", "' [ ] yyyy y MM M d D H SS n X V a Q é"),
    ("UNIX_TIMESTAMP", "2024é0229Z99", "' yyyy y MM M d D H SS X z a é"),
];

fn scalar_kinds() -> Vec<TypeKind> {
    use TypeKind::*;
    let decimals = [(1, 0), (5, 5), (10, 2), (38, 0), (38, 18), (38, 38)];
    let mut kinds =
        vec![Null, Boolean, TinyInt, SmallInt, Int, BigInt, Float, Double, Date, Time(0), Time(3)];
    kinds.extend([TypeKind::STRING, TypeKind::BYTES, IntervalYearMonth, IntervalDayTime]);
    kinds.extend(decimals.map(|(precision, scale)| Decimal { precision, scale }));
    kinds.extend(
        [0, 3, 6, 9].into_iter().flat_map(|digits| [Timestamp(digits), TimestampLtz(digits)]),
    );
    kinds
}

fn kinds() -> Vec<TypeKind> {
    let mut kinds = scalar_kinds();
    for part in
        [TypeKind::Null, TypeKind::Int, TypeKind::Double, TypeKind::STRING].map(TypeKind::nullable)
    {
        kinds.push(TypeKind::Array(part.clone().into()));
        kinds.push(TypeKind::Map(part.clone().into(), TypeKind::Date.nullable().into()));
        kinds.push(TypeKind::Multiset(part.clone().into()));
        kinds.push(TypeKind::Row([Field::new("a", part.clone()), Field::new("b", part)].into()));
    }
    kinds
}

fn value(ty: &SqlType, rng: &mut Rng) -> Value {
    use TypeKind::*;
    let mut integer = |least: i64, most: i64| {
        let choices = [least, least + 1, -1, 0, 1, 2, 3, 40, 256, most / 1000, most - 1, most];
        // Counts in the millions are allowed, and would only make the test slow.
        let choices = choices.into_iter().filter(|n| (least..=most).contains(n) && *n != 2_147_483);
        Value::Int(rng.choice(choices.collect::<Vec<_>>()).unwrap_or(0))
    };
    let present = match &ty.kind {
        kind if let Some(range) = kind.integer_range() => integer(*range.start(), *range.end()),
        Date | IntervalYearMonth => integer(i32::MIN.into(), i32::MAX.into()),
        Time(_) => integer(0, 86_399_000),
        Timestamp(_) | TimestampLtz(_) | IntervalDayTime => integer(i64::MIN, i64::MAX),
        Null => Value::Null,
        Boolean => Value::Bool(rng.bool()),
        Float | Double => {
            let choices =
                [0.0, 0.5, 1.005, 1e-320, 1e18, f32::MAX.into(), f64::MAX, f64::INFINITY, f64::NAN];
            let number = choices[rng.usize(..choices.len())] * if rng.bool() { 1.0 } else { -1.0 };
            Value::Float(if ty.kind == Float { f64::from(number as f32) } else { number })
        }
        Decimal { precision, .. } => {
            let choices = [0, 1, 5, power(precision / 2), power(*precision) - 1];
            Value::Decimal(choices[rng.usize(..choices.len())] * if rng.bool() { 1 } else { -1 })
        }
        Varbinary(_) => Value::Bytes((0..rng.usize(..4)).map(|_| rng.u8(..)).collect()),
        Varchar(_) => rng.choice(WORDS.split('|').collect::<Vec<_>>()).into(),
        Row(fields) => Value::List(fields.iter().map(|field| value(&field.ty, rng)).collect()),
        _ => {
            let item = ty.list_item().expect("a collection");
            Value::List((0..rng.usize(..3)).map(|_| value(&item, rng)).collect())
        }
    };
    if ty.nullable && rng.u8(..6) == 0 { Value::Null } else { present }
}

struct Arguments {
    exprs: Vec<Expr>,
    batch: Changes,
}

fn arguments(kinds: Vec<TypeKind>, rng: &mut Rng) -> Arguments {
    let (mut exprs, mut columns) = (vec![], vec![]);
    for kind in kinds {
        let ty = SqlType { nullable: kind == TypeKind::Null || rng.bool(), kind };
        if rng.u8(..3) == 0 {
            exprs.push(Expr::literal(value(&ty, rng), ty));
        } else {
            let values: Vec<_> = (0..ROWS).map(|_| value(&ty, rng)).collect();
            columns.push(ColumnBuilder::array(&ty, &values).unwrap());
            exprs.push(Expr::column(columns.len() - 1, ty));
        }
    }
    Arguments { exprs, batch: Changes::inserts(columns, ROWS) }
}

fn with_row(mut expr: Expr, batch: &Changes, row: usize) -> Expr {
    if let crate::ExprKind::Column(index) = expr.kind {
        return Expr::literal(ColumnReader::new(batch.column(index)).get(row), expr.ty);
    }
    expr.children_mut().iter_mut().for_each(|child| *child = with_row(child.clone(), batch, row));
    expr
}

/// Gives how many rows had a result.
fn check(planned: Result<Expr>, batch: &Changes, context: &Context) -> usize {
    let is_users =
        |error: &weir_core::Diagnostic| assert!(!error.message().contains("internal"), "{error}");
    let Ok(expr) = planned.inspect_err(is_users) else { return 0 };
    let Ok(mut evaluator) =
        Evaluator::new(std::slice::from_ref(&expr), context).inspect_err(is_users)
    else {
        return 0;
    };
    let mut values_of = |batch: &Changes| -> Option<Vec<Value>> {
        let array = evaluator.evaluate(batch).inspect_err(is_users).ok()?.remove(0);
        assert_eq!((array.data_type(), array.len()), (&expr.ty.arrow(), batch.len()), "{expr}");
        assert!(expr.ty.nullable || array.logical_null_count() == 0, "{expr} gave NULL");
        Some((0..batch.len()).map(|row| ColumnReader::new(&array).get(row)).collect())
    };
    let together = values_of(batch);
    let apart: Vec<_> =
        (0..ROWS).map(|row| values_of(&batch.slice(row, 1)).map(|it| it[0].clone())).collect();
    assert_eq!(values_of(&batch.slice(0, 0)), Some(vec![]), "{expr}");
    for (row, alone) in apart.iter().enumerate() {
        let spelt = with_row(expr.clone(), batch, row);
        assert!(alone.is_some() || expr.can_fail(), "{spelt} failed, as {expr} must not");
        if let (Some(Value::Decimal(digits)), TypeKind::Decimal { precision, .. }) =
            (alone, &expr.ty.kind)
        {
            assert!(digits.abs() < power(*precision), "{spelt} has too many digits");
        }
        if let Ok(Some(constant)) = spelt.constant(context) {
            assert_eq!(Some(&constant), alone.as_ref(), "{spelt}");
        }
    }
    if expr.is_deterministic() {
        assert_eq!(together, apart.iter().cloned().collect(), "{expr}");
    }
    apart.iter().flatten().count()
}

fn context() -> Context {
    Context { time_zone: crate::time_zone("America/New_York").unwrap() }
}

#[test]
fn every_function_withstands_extreme_arguments() {
    let (context, kinds) = (context(), kinds());
    let public =
        TOPICS.iter().flat_map(|(_, functions)| functions).filter(|it| !it.about.is_empty());
    let mut results = 0;
    for (seed, function) in public.enumerate() {
        let rng = &mut Rng::with_seed(seed as u64);
        for _ in 0..CALLS_PER_FUNCTION {
            let count = function.missing(&[]) + if function.repeats { rng.usize(..3) } else { 0 };
            let mut chosen: Vec<TypeKind> = vec![];
            for param in (0..count).map(|position| function.param(position)) {
                let accepted: Vec<_> = kinds.iter().filter(|kind| param.accepts(kind)).collect();
                let repeated = chosen.last().filter(|last| param.accepts(last) && rng.bool());
                chosen.push(repeated.unwrap_or(accepted[rng.usize(..accepted.len())]).clone());
            }
            let Arguments { exprs, batch } = arguments(chosen, rng);
            results += check(call(function.name, exprs, &context), &batch, &context);
        }
    }
    assert!(results > 20_000, "only {results} calls were well typed");
}

#[test]
fn no_pattern_or_path_causes_a_panic() {
    let (context, rng) = (context(), &mut Rng::with_seed(2));
    for (name, subject, pieces) in LANGUAGES {
        let pieces: Vec<_> = pieces.split(' ').collect();
        let results = (0..PATTERNS_PER_LANGUAGE).filter(|_| {
            let pattern: String =
                (0..rng.usize(1..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let mut args = vec![Expr::text(subject), Expr::text(&pattern)];
            match name {
                "PRINTF" => args = vec![Expr::text(&pattern), Expr::int(-65), Expr::text(subject)],
                "JSON_EXISTS" => args.push(Expr::text("FALSE")),
                _ => {}
            }
            call(name, args, &context).and_then(|expr| expr.constant(&context)).is_ok()
        });
        assert!(results.count() > PATTERNS_PER_LANGUAGE / 10, "{name} refused nearly all");
    }
}

#[test]
fn every_cast_withstands_extreme_values() {
    let (context, rng) = (context(), &mut Rng::with_seed(1));
    let lengths = [TypeKind::Char(3), TypeKind::Varchar(1), TypeKind::Binary(2)];
    let mut results = 0;
    for from in kinds() {
        for to in kinds().into_iter().chain(lengths.clone()).map(TypeKind::nullable) {
            let Arguments { exprs, batch } = arguments(vec![from.clone()], rng);
            results += check(cast(exprs[0].clone(), &to, &context), &batch, &context);
            results += check(try_cast(exprs[0].clone(), &to, &context), &batch, &context);
        }
    }
    assert!(results > 4_000, "only {results} casts were allowed");
}
