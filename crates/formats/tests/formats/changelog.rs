use weir_core::TypeKind::*;
use weir_core::Value;

use crate::support::*;

fn table(spec: &str) -> Table {
    Table::new(spec, fields([("k", STRING), ("n", Int)]))
}

#[test]
fn an_update_gives_the_row_before_and_after_and_is_written_as_two_messages() {
    let cases = [
        (
            "debezium-json",
            r#"{"op":"u","after":{"k":"a","n":2},"before":{"k":"a"}}"#,
            r#"{"before":{"k":"a","n":null},"after":null,"op":"d"} {"before":null,"after":{"k":"a","n":2},"op":"c"}"#,
        ),
        (
            "ogg-json",
            r#"{"before":{"k":"a"},"after":{"k":"a","n":2},"op_type":"U"}"#,
            r#"{"before":{"k":"a","n":null},"after":null,"op_type":"D"} {"before":null,"after":{"k":"a","n":2},"op_type":"I"}"#,
        ),
        (
            "canal-json",
            r#"{"data":[{"k":"a","n":"2"}],"old":[{"n":null}],"type":"UPDATE"}"#,
            r#"{"data":[{"k":"a","n":null}],"type":"DELETE"} {"data":[{"k":"a","n":2}],"type":"INSERT"}"#,
        ),
        (
            "maxwell-json",
            r#"{"type":"update","data":{"k":"a","n":2},"old":{"n":null}}"#,
            r#"{"data":{"k":"a","n":null},"type":"delete"} {"data":{"k":"a","n":2},"type":"insert"}"#,
        ),
    ];
    for (name, update, written) in cases {
        let changes = table(name).read_file(update).changes;
        assert_eq!([0, 1].map(|row| changes.kind(row).symbol()), ["-U", "+U"], "{name}");
        assert_eq!(table(name).write_text(&changes), written.replace(' ', "\n") + "\n");
    }
}

#[test]
fn metadata_comes_from_the_envelope() {
    let read = |spec, keys: &[&str], message: &str| {
        let mut decoder = table(spec).decoder(keys);
        decoder.push(message.as_bytes()).unwrap();
        values(&decoder.finish().unwrap())[0][2..].to_vec()
    };
    let debezium = r#"{"schema":{"a": 1},"payload":{"after":{},"source":{"db":"shop","ts_ms":5},"op":"r","ts_ms":7}}"#;
    let keys =
        ["source.database", "source.timestamp", "ingestion-timestamp", "source.table", "schema"];
    let expected = ["shop".into(), 5.into(), 7.into(), Value::Null, r#"{"a":1}"#.into()];
    assert_eq!(read("debezium-json schema-include=true", &keys, debezium), expected);
    let maxwell = r#"{"type":"insert","ts":3,"data":{},"primary_key_columns":["k"]}"#;
    let expected = [3000.into(), Value::List(["k".into()].into())];
    assert_eq!(
        read("maxwell-json", &["ingestion-timestamp", "primary-key-columns"], maxwell),
        expected
    );
}

#[test]
fn faulty_envelopes_are_explained() {
    let debezium = table("debezium-json");
    debezium.assert_refuses(r#"{"before":null,"after":{},"op":"u"}"#, &["REPLICA IDENTITY"]);
    debezium
        .assert_refuses(r#"{"schema":{},"payload":{"op":"c"}}"#, &["debezium-json.schema-include"]);
    debezium.assert_refuses(r#"{"op":"t"}"#, &["`op` cannot be `t`"]);
    table("canal-json")
        .assert_refuses(r#"{"data":[{},{}],"old":[{}],"type":"UPDATE"}"#, &["different numbers"]);
}
