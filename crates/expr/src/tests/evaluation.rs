//! Which rows reach which part of an expression, and what a failure says.

use weir_core::{Changes, ColumnBuilder, ColumnReader, Result, TypeKind, Value};

use crate::{Context, Evaluator, Expr, call};

fn of(name: &str, args: impl Into<Vec<Expr>>) -> Expr {
    call(name, args.into(), &Context::default()).unwrap()
}

fn n() -> Expr {
    Expr::column(0, TypeKind::Int.nullable())
}

fn share() -> Expr {
    of("/", [Expr::int(12), n()])
}

/// Each expression's values where `n` is 4, 0 and NULL; or the error and its row.
fn evaluate(exprs: &[Expr]) -> Result<Vec<Vec<Value>>, (String, Option<usize>)> {
    let column = ColumnBuilder::array(&n().ty, &[4.into(), 0.into(), Value::Null]).unwrap();
    let mut evaluator = Evaluator::new(exprs, &Context::default()).unwrap();
    let arrays = evaluator.evaluate(&Changes::inserts(vec![column], 3));
    let arrays = arrays.map_err(|error| (error.message().to_owned(), evaluator.failed_row()))?;
    Ok(arrays
        .iter()
        .map(|array| (0..3).map(|row| ColumnReader::new(array).get(row)).collect())
        .collect())
}

#[test]
fn guards_keep_rows_from_what_would_fail_on_them() {
    let (is_zero, is_large) = (of("=", [n(), Expr::int(0)]), of(">", [share(), Expr::int(1)]));
    let exprs = [
        of("CASE", [is_zero.clone(), Expr::int(-1), share()]),
        of("COALESCE", [of("NULLIF", [n(), Expr::int(4)]), share()]),
        of("OR", [is_zero.clone(), is_large.clone()]),
        of("AND", [of("NOT", [is_zero]), is_large]),
        of("CASE", [of(">", [n(), Expr::int(9)]), of("/", [Expr::int(1), Expr::int(0)]), n()]),
    ];
    let (yes, no) = (Value::Bool(true), Value::Bool(false));
    let expected = [
        [3.into(), (-1).into()],
        [3.into(), 0.into()],
        [yes.clone(), yes.clone()],
        [yes, no],
        [4.into(), 0.into()],
    ];
    assert_eq!(evaluate(&exprs).unwrap(), expected.map(|[a, b]| vec![a, b, Value::Null]));
}

#[test]
fn a_part_that_was_guarded_once_still_fails_where_it_is_not() {
    let guarded = |test| of("CASE", [of(test, [n(), Expr::int(1)]), share(), Expr::int(0)]);
    let failure = ("division by zero in 12 / 0".to_owned(), Some(1));
    assert_eq!(evaluate(&[guarded(">"), guarded("<")]), Err(failure));
}

#[test]
fn overflow_names_the_values() {
    let product = of("*", [of("+", [n(), Expr::int(1)]), Expr::int(i32::MAX)]);
    assert_eq!(product.to_string(), "($0 + 1) * 2147483647");
    assert_eq!(evaluate(&[product]), Err(("overflow in 5 * 2147483647".to_owned(), Some(0))));
}

#[test]
fn random_calls_are_not_shared() {
    let values = evaluate(&[of("UUID", []), of("UUID", [])]).unwrap().concat();
    assert_eq!(values.iter().collect::<std::collections::HashSet<_>>().len(), 6);
}

#[test]
fn split_index_finds_fields_across_word_boundaries() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let pieces = (0..rng.usize(1..30)).filter_map(|_| rng.choice(["/", ".", "0", "é", "¯"]));
        let (text, index) = (pieces.collect::<String>(), rng.usize(..8));
        let field =
            of("SPLIT_INDEX", [Expr::text(&text), Expr::text("/"), Expr::int(index as i32)]);
        let expected = text.split('/').nth(index).into();
        assert_eq!(field.constant(&Context::default()).unwrap(), Some(expected), "{field}");
    }
}

#[test]
fn no_value_grows_past_the_limit() {
    let kilobyte = of(
        "LPAD",
        [of("NULLIF", [of("HEX", [n()]), Expr::text("0")]), Expr::int(1024), Expr::text("x")],
    );
    let large = of("REPEAT", [kilobyte, Expr::int(33 << 10)]);
    for expr in [
        of("||", [large.clone(), large.clone()]),
        of("CONCAT", vec![large.clone(); 4]),
        of("ARRAY", vec![of("ROW", [large]); 2]),
    ] {
        let (message, row) = evaluate(&[expr]).unwrap_err();
        assert!(message.contains("over the limit of 64 MiB"), "{message}");
        assert_eq!(row, Some(0));
    }
}
