//! SQL values as JSON, spelt as Flink's JSON functions spell them.

use std::io::Write;

use base64::Engine;
use weir_core::text::DayAndTime;
use weir_core::{TypeKind, Value};

use crate::cast::spell;
use crate::java::write_big_decimal;

pub fn write_string(out: &mut Vec<u8>, text: &str) {
    out.push(b'"');
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            8 | 9 | 10 | 12 | 13 => out.extend([b'\\', b"btn fr"[usize::from(byte - 8)]]),
            ..b' ' => _ = write!(out, "\\u{byte:04X}"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

pub fn write_array<T>(
    out: &mut Vec<u8>,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Vec<u8>, T),
) {
    write_items(out, *b"[]", items, write);
}

/// Members go in order of their names. Of those with one name, the last is kept.
pub fn write_object<K: AsRef<str>, T>(
    out: &mut Vec<u8>,
    mut members: Vec<(K, T)>,
    write: impl Fn(&mut Vec<u8>, T),
) {
    members.reverse();
    members.sort_by(|a, b| a.0.as_ref().encode_utf16().cmp(b.0.as_ref().encode_utf16()));
    members.dedup_by(|a, b| a.0.as_ref() == b.0.as_ref());
    write_items(out, *b"{}", members, |out, (key, value)| {
        write_string(out, key.as_ref());
        out.push(b':');
        write(out, value);
    });
}

fn write_items<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Vec<u8>, T),
) {
    out.push(open);
    for (position, item) in items.into_iter().enumerate() {
        out.extend((position > 0).then_some(b','));
        write(out, item);
    }
    out.push(close);
}

pub fn write_value(out: &mut Vec<u8>, value: &Value, kind: &TypeKind) {
    let write_typed =
        |out: &mut Vec<u8>, (value, kind): (&Value, &TypeKind)| write_value(out, value, kind);
    match (value, kind) {
        (Value::Null, _) => out.extend(b"null"),
        (Value::Bool(value), _) => _ = write!(out, "{value}"),
        (Value::Text(text), _) => write_string(out, text),
        (Value::Bytes(bytes), _) => {
            write_string(out, &base64::prelude::BASE64_STANDARD.encode(bytes))
        }
        (Value::Int(value), _) if kind.is_integer() => _ = write!(out, "{value}"),
        (Value::Float(number), _) if number.is_finite() => {
            write_big_decimal(out, &spell(value, &TypeKind::Double))
        }
        (Value::Decimal(_), _) => write_big_decimal(out, &spell(value, kind)),
        (Value::Int(ticks), TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision)) => {
            out.push(b'"');
            DayAndTime::from_ticks(*ticks, TypeKind::ticks_per_second(*precision))
                .write(out, b'T', 0);
            out.extend(matches!(kind, TypeKind::TimestampLtz(_)).then_some(b'Z'));
            out.push(b'"');
        }
        (Value::List(items), TypeKind::Array(element)) => {
            write_array(out, items, |out, item| write_value(out, item, &element.kind));
        }
        (Value::List(values), TypeKind::Row(fields)) => {
            let members = fields
                .iter()
                .zip(values)
                .map(|(field, value)| (&field.name, (value, &field.ty.kind)));
            write_object(out, members.collect(), write_typed);
        }
        (Value::List(entries), _) if let Some((key, value)) = kind.map_entry() => {
            let name =
                |name: &Value| name.as_text().map_or_else(|| spell(name, &key.kind), Into::into);
            let pairs = entries.iter().filter_map(Value::as_list);
            write_object(
                out,
                pairs.map(|pair| (name(&pair[0]), (&pair[1], &value.kind))).collect(),
                write_typed,
            );
        }
        _ => write_string(out, &spell(value, kind)),
    }
}
