use weir_core::TypeKind::*;

use crate::support::*;

fn texts(spec: &str) -> Table {
    Table::new(spec, fields([("a", STRING), ("b", STRING)]))
}

#[test]
fn every_type_is_written_as_flink_writes_it_and_read_back() {
    let (columns, json) = every_type();
    let changes = Table::new("json", columns.clone()).read_file(json).changes;
    let table = Table::new("csv null-literal=", columns);
    let expected = "true,1,1.5,1.0E10,NaN,1E+2,1.5,1E-8,\"a,b\"\"c\",\"中/é😀\u{1}\n\",a-b.c_d,,AQL/,2024-01-05,\
                    01:02:03.12,\"2024-01-05 01:02:00\",\"2024-01-05 01:02:03.1234567\",\
                    \"2023-11-14 22:13:20.12Z\",\"a b;;c\",1;z\n";
    assert_eq!(table.write_text(&changes), expected);
    assert_eq!(values(&table.read_file(expected).changes), values(&changes));
}

#[test]
fn the_dialect_is_flinks() {
    let cases = [
        (
            "csv",
            "\"a\"\"b\" ,x\"y,\r\"l1\nl2\", z",
            "{'a':'a\\'b','b':'x\\'y'}\n{'a':'l1\\nl2','b':' z'}",
        ),
        ("csv escape-character=\\", "a\\nb\\q,\"x\\\"\"", "{'a':'a\\nbq','b':'x\\''}"),
        ("csv allow-comments=true", "  #x,\"\n a ,#", "{'a':'a ','b':'#'}"),
        (
            "csv trim-spaces=true ignore-trailing-unmappable=true",
            " x , \" y \",9",
            "{'a':'x','b':' y '}",
        ),
        ("csv empty-string-as-null=true", ",\"\"", "{'a':null,'b':null}"),
        ("csv field-delimiter=，", "甲！，乙", "{'a':'甲！','b':'乙'}"),
        ("csv field-delimiter=\\u0001", "x,\u{1}y", "{'a':'x,','b':'y'}"),
        (
            "csv ignore-parse-errors=true fail-on-missing-columns=true",
            "x\ny,z",
            "{'a':'y','b':'z'}",
        ),
        ("csv ignore-first-line=true", "\nTitle\nx,y", "{'a':'x','b':'y'}"),
        ("csv", "\n \"A\", B \nx,y\n  \na,b", "{'a':'x','b':'y'}\n{'a':'a','b':'b'}"),
    ];
    for (spec, text, expected) in cases {
        assert_eq!(texts(spec).shown(text), expected, "{spec}");
    }
}

#[test]
fn an_empty_line_is_a_row_only_where_it_spells_null() {
    let column = || fields([("a", STRING)]);
    assert_eq!(
        Table::new("csv null-literal=", column()).shown("x\n\ny\n"),
        "{'a':'x'}\n{'a':null}\n{'a':'y'}"
    );
    let table = Table::new("csv", column());
    assert_eq!(table.write_text(&table.read_file("x\n\n\"\"\n").changes), "x\n\"\"\n");
}

#[test]
fn faults_name_the_cause_and_the_option() {
    let table = Table::new("csv", fields([("id", Int), ("day", Date)]));
    table.assert_refuses("1;2024-01-05", &["'csv.field-delimiter' = ';'"]);
    table.assert_refuses("\"1\"\t\"2024-01-05\"", &["'csv.field-delimiter' = '\\t'"]);
    table.assert_refuses("1,05.01.2024", &["`05.01.2024`", "TO_DATE"]);
    table.assert_refuses(",2024-01-05", &["'csv.null-literal' = ''"]);
    assert_eq!(table.shown(",\n1,2024-1-5\n,"), "{'id':1,'day':'2024-01-05'}");
    let times = |spec| Table::new(spec, fields([("t", Timestamp(0))]));
    times("csv")
        .assert_refuses("2024-01-05T01:02:03", &["'csv.timestamp-format.standard' = 'ISO-8601'"]);
    assert_eq!(
        times("csv timestamp-format.standard=ISO-8601").shown("2024-01-05T01:02"),
        "{'t':'2024-01-05 01:02:00'}"
    );
    table.assert_refuses("number,date", &["csv.ignore-first-line"]);
    table.assert_refuses("day,id", &["another order"]);
    table.assert_refuses("1,2024-01-05,x", &["expected 2 fields, found 3"]);
    table.assert_refuses("1,\"2024-01-05\n2,2024-01-06", &["never closed"]);
    table.assert_refuses(b"1,caf\xe9", &["UTF-8", "source.charset"]);
    assert!(table.format.check(&fields([("m", map(Int))])).is_err());
    assert!(read_format("csv field-delimiter=ab").is_err());
}

#[test]
fn a_file_cut_at_any_record_end_gives_the_same_rows() {
    let table = texts("csv allow-comments=true escape-character=\\");
    let text = b"\n# it's \"odd\na,b\r\n\"x\ny\",z\\\nw\r\n\r\n\"\"\"\n\",q\"\nlast,row\n";
    let whole = values(&table.read_file(text).changes);
    assert_eq!(whole.len(), 3);
    for from in 0..text.len() {
        let (first, rest) = text.split_at(table.format.record_end(text, from).unwrap());
        let parts = [first, rest].map(|part| values(&table.read_file(part).changes));
        assert_eq!(parts.concat(), whole, "cut after byte {from}");
    }
}
