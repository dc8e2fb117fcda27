use weir_core::TypeKind::{self, *};
use weir_core::Value;

use crate::support::*;

#[test]
fn values_are_their_bytes_both_ways() {
    let cases: [(&str, TypeKind, &[u8], Value); 7] = [
        ("raw", STRING, "茶".as_bytes(), "茶".into()),
        ("raw charset=GBK", STRING, b"\xb2\xe8", "茶".into()),
        ("raw charset=ISO-8859-1", STRING, b"\xe9\x80", "é\u{80}".into()),
        ("raw charset=UTF-16", STRING, b"\xfe\xff\0a", "a".into()),
        ("raw", SmallInt, b"\xff\xfe", (-2).into()),
        ("raw endianness=little-endian", Int, b"\x01\x02\0\0", 513.into()),
        ("raw", Float, b"\x3f\xc0\0\0", Value::Float(1.5)),
    ];
    for (spec, kind, bytes, value) in cases {
        let table = Table::new(spec, fields([("v", kind)]));
        let changes = table.read_file(bytes).changes;
        assert_eq!(values(&changes), [[value]], "{spec}");
        assert_eq!(table.write(&changes), [bytes, b"\n"].concat(), "{spec}");
    }
    Table::new("raw", fields([("v", Int)])).assert_refuses("12", &["4 bytes, not 2"]);
}
