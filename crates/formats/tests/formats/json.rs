use weir_core::TypeKind::*;
use weir_core::Value;
use weir_formats::Records;

use crate::support::*;

#[test]
fn every_type_is_written_as_it_was_read() {
    let (columns, text) = every_type();
    let table = Table::new("json", columns);
    assert_eq!(table.write_text(&table.read_file(text.repeat(2)).changes), text.repeat(2));
}

#[test]
fn options_change_how_values_are_written() {
    let columns = fields([("d", decimal(10, 2)), ("n", Int), ("t", TimestampLtz(3))]);
    let changes = Table::new("json", columns.clone())
        .read_file(r#"{"d":100,"t":"2024-01-05 01:02:00Z"}"#)
        .changes;
    let spec = "json encode.decimal-as-plain-number=true encode.ignore-null-fields=true timestamp-format.standard=ISO-8601";
    assert_eq!(
        Table::new(spec, columns).write_text(&changes),
        "{\"d\":100.00,\"t\":\"2024-01-05T01:02:00Z\"}\n"
    );
}

#[test]
fn a_null_map_key_fails_or_is_dropped_or_named() {
    let table = |spec| Table::new(spec, fields([("m", map(Int))]));
    let entry = Value::List([Value::Null, 1.into()].into());
    let changes = one_column(&map(Int).nullable(), &[Value::List([entry].into())]);
    assert_eq!(table("json map-null-key.mode=DROP").write_text(&changes), "{\"m\":{}}\n");
    assert_eq!(
        table("json map-null-key.mode=LITERAL").write_text(&changes),
        "{\"m\":{\"null\":1}}\n"
    );
    let strict = table("json");
    let failure =
        strict.format.encoder(&strict.columns).unwrap().encode(&changes, &mut Records::lines());
    assert!(failure.unwrap_err().to_string().contains("json.map-null-key.mode"));
}

#[test]
fn values_of_another_kind_are_converted() {
    let table = Table::new("json ignore-parse-errors=true", fields([("v", Int)]));
    let lines = ["1.9", "-1.9", "1e2", "\" 5 \"", "\"1.5\"", "true", "[1]", "3000000000"]
        .map(|v| format!("{{\"v\":{v}}}\n"));
    let expected =
        ["1", "-1", "100", "5", "null", "null", "null", "null"].map(|v| format!("{{'v':{v}}}"));
    assert_eq!(table.shown(lines.concat()), expected.join("\n"));

    let nested = r#"{"s": {"a": 1.50, "b": [1e3, "\u00e9"]}}"#;
    let text =
        |columns| values(&Table::new("json", columns).read_file(nested).changes)[0][0].clone();
    assert_eq!(text(fields([("s", STRING)])), r#"{"a":1.5,"b":[1000.0,"é"]}"#.into());
    assert_eq!(
        text(fields([("s", STRING), ("d", decimal(5, 2))])),
        r#"{"a":1.5,"b":[1E+3,"é"]}"#.into()
    );
}

#[test]
fn a_bad_record_spoils_only_itself() {
    let table =
        Table::new("json ignore-parse-errors=true", fields([("a", Int), ("l", array(Int))]));
    let text = b"[{\"a\":1},{\"a\":2}]\n{\"a\":3,\"l\":[1,\n{\"a\":\"\xff\"}\n{\"a\":4,\"l\":[1,\"q\"]} {\"a\":5}\n7";
    assert_eq!(
        table.shown(text),
        "{'a':1,'l':null}\n{'a':2,'l':null}\n{'a':4,'l':[1,null]}\n{'a':5,'l':null}"
    );
    assert_eq!(table.read_file(text).faults.len(), 4);
}

#[test]
fn faults_name_the_value_and_the_way_on() {
    let table =
        Table::new("json", fields([("t", Timestamp(3)), ("r", row([("d", decimal(3, 1))]))]));
    table.assert_refuses(
        r#"{"t":"2024-01-05T01:02:03"}"#,
        &["`2024-01-05T01:02:03`", "json.timestamp-format.standard"],
    );
    table.assert_refuses(r#"{"t":"05/01/2024"}"#, &["column `t`", "TO_TIMESTAMP("]);
    table.assert_refuses(r#"{"t":"2024-02-30 00:00:00"}"#, &["a day that exists"]);
    table.assert_refuses(r#"{"t":1709200000}"#, &["TO_TIMESTAMP_LTZ"]);
    table.assert_refuses(r#"{"r":{"d":1234.5}}"#, &["column `r.d`", "wider"]);
    table.assert_refuses("{\n\"t\": null\n}", &["one line"]);
    table.assert_refuses(format!("{{\"x\":{}", "[".repeat(100_000)), &["levels deep"]);
    Table::new("json fail-on-missing-field=true", fields([("a", Int)]))
        .assert_refuses("{}", &["`a` is missing"]);
}

#[test]
fn keys_that_never_repeat_are_still_read_rightly() {
    let text: String =
        (0..3000).map(|n| format!("{{\"key{n}\":0,{}\"a\":{n}}}\n", " ".repeat(n % 400))).collect();
    let rows = values(&Table::new("json", fields([("a", BigInt)])).read_file(text).changes);
    assert_eq!(rows.concat(), (0..3000).map(Value::Int).collect::<Vec<_>>());
}
