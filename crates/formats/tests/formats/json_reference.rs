//! The JSON decoder against `serde_json`, on seeded random records in every spelling.

use fastrand::Rng;
use serde_json::Value as Json;
use weir_core::text::parse_decimal;
use weir_core::{Field, TypeKind, Value};

use weir_core::map_order::{bucket, string_hash};

use crate::support::*;

fn columns() -> Vec<Field> {
    use TypeKind::*;
    fields([
        ("id", BigInt),
        ("i", Int),
        ("text", STRING),
        ("amount", decimal(12, 2)),
        ("ratio", Double),
        ("at", Timestamp(3)),
        ("ok", Boolean),
        ("a name that is longer than one vector", STRING),
        ("inner", row([("id", BigInt), ("text", STRING)])),
        ("list", array(Int)),
        ("tags", map(STRING)),
    ])
}

/// Writes records. The higher `disorder`, the rarer the spelling that the quick paths expect.
struct Writer {
    random: Rng,
    disorder: f32,
}

impl Writer {
    fn unusual(&mut self) -> bool {
        self.random.f32() < self.disorder
    }

    fn space(&mut self) -> &'static str {
        if self.unusual() { [" ", "\t", "  \r"][self.random.usize(..3)] } else { "" }
    }

    fn digits(&mut self, most: u32) -> u64 {
        let count = self.random.u32(..=most);
        self.random.u64(..10_u64.pow(count))
    }

    fn string(&mut self) -> String {
        let rare =
            ["\\\"", "\\\\", "\\n", "\\/", "\\u00e9", "\\ud83d\\ude00", "中", "😀", "}", ","];
        let len = self.random.usize(..80);
        let piece = |_| if self.unusual() { rare[self.random.usize(..rare.len())] } else { "x" };
        format!("\"{}\"", (0..len).map(piece).collect::<String>())
    }

    fn joined(&mut self, items: Vec<String>, [open, close]: [char; 2]) -> String {
        let items: Vec<_> =
            items.iter().map(|item| format!("{}{item}{}", self.space(), self.space())).collect();
        format!("{open}{}{}{close}", items.join(","), self.space())
    }

    fn value(&mut self, kind: &TypeKind) -> String {
        let sign = if self.random.u8(..4) == 0 { "-" } else { "" };
        match kind {
            _ if self.unusual() && self.random.bool() => "null".into(),
            TypeKind::BigInt => format!("{sign}{}", self.digits(18) + 1),
            TypeKind::Int => format!("{sign}{}", self.digits(9) + 1),
            TypeKind::Boolean => self.random.bool().to_string(),
            TypeKind::Decimal { .. } | TypeKind::Double => {
                let (whole, places) = (self.digits(8) + 1, self.random.usize(..6));
                let fraction = format!(".{:0places$}", self.digits(places as u32));
                let exponent = if self.unusual() { "E-1" } else { "" };
                format!("{sign}{whole}{}{exponent}", if places > 0 { &fraction } else { "" })
            }
            TypeKind::Timestamp(_) => {
                let (minute, second) = (u8::from(self.unusual()), self.random.u8(..60));
                let fraction = ["", ".5", ".025", ".123456789"][self.random.usize(..4)];
                format!("\"2024-02-29 23:5{minute}:{second:02}{fraction}\"")
            }
            TypeKind::Row(fields) => self.object(fields),
            TypeKind::Array(element) => {
                let items = (0..self.random.u8(..4)).map(|_| self.value(&element.kind)).collect();
                self.joined(items, ['[', ']'])
            }
            TypeKind::Map(_, value) => {
                let keys: Vec<_> = (0..3)
                    .map(|_| Field::new(self.random.u8(..4).to_string(), (**value).clone()))
                    .collect();
                self.object(&keys)
            }
            _ => self.string(),
        }
    }

    fn object(&mut self, fields: &[Field]) -> String {
        let mut members = vec![];
        for field in fields {
            // Sometimes absent, and sometimes there twice.
            for _ in 0..if self.unusual() { self.random.u8(..3) } else { 1 } {
                let name = if self.unusual() {
                    field.name.replace('i', "\\u0069")
                } else {
                    field.name.clone()
                };
                members.push(format!(
                    "\"{name}\"{}:{}{}",
                    self.space(),
                    self.space(),
                    self.value(&field.ty.kind)
                ));
            }
        }
        if self.unusual() {
            self.random.shuffle(&mut members);
        }
        self.joined(members, ['{', '}'])
    }
}

fn expected(json: &Json, kind: &TypeKind) -> Value {
    match (json, kind) {
        (Json::Null, _) => Value::Null,
        (Json::Bool(value), _) => Value::Bool(*value),
        (Json::Number(number), TypeKind::Double) => Value::Float(number.as_f64().unwrap()),
        (Json::Number(number), TypeKind::Decimal { .. }) => {
            Value::Decimal(parse_decimal(number.to_string().as_bytes(), 12, 2).unwrap())
        }
        (Json::Number(number), _) => number.as_i64().into(),
        (Json::String(text), TypeKind::Timestamp(_)) => {
            format!("{text}Z").parse::<jiff::Timestamp>().unwrap().as_millisecond().into()
        }
        (Json::String(text), _) => text.as_str().into(),
        (Json::Array(items), TypeKind::Array(element)) => {
            Value::List(items.iter().map(|item| expected(item, &element.kind)).collect())
        }
        (Json::Object(_), TypeKind::Row(fields)) => Value::List(expected_row(json, fields).into()),
        (Json::Object(members), TypeKind::Map(_, ty)) => {
            let entry = |(key, value): (&String, _)| {
                Value::List([key.as_str().into(), expected(value, &ty.kind)].into())
            };
            let mut members: Vec<_> = members.iter().collect();
            // The keys are four digits, which all have buckets of their own.
            members.sort_by_key(|(key, _)| bucket(string_hash(key.as_bytes()), 4));
            Value::List(members.into_iter().map(entry).collect())
        }
        _ => panic!("{json} was not written for {kind}"),
    }
}

fn expected_row(json: &Json, fields: &[Field]) -> Vec<Value> {
    fields.iter().map(|field| expected(&json[&field.name], &field.ty.kind)).collect()
}

#[test]
fn any_spelling_gives_the_reference_parsers_values() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let mut writer = Writer { disorder: random.f32().powi(3), random };
        let records: Vec<String> = (0..20).map(|_| writer.object(&columns())).collect();
        let read = columns().into_iter().filter(|_| writer.random.u8(..3) > 0).collect();
        let table = Table::new("json", read);
        let parse =
            |record: &String| expected_row(&serde_json::from_str(record).unwrap(), &table.columns);
        let expected: Vec<_> = records.iter().map(parse).collect();

        let file = table.read_file(records.join("\n"));
        assert_eq!((values(&file.changes), file.faults), (expected.clone(), vec![]), "seed {seed}");
        let mut messages = table.decoder(&[]);
        records.iter().for_each(|record| messages.push(record.as_bytes()).unwrap());
        assert_eq!(values(&messages.finish().unwrap()), expected, "seed {seed}");

        let written = table.write_text(&file.changes).lines().map(String::from).collect::<Vec<_>>();
        assert_eq!(written.iter().map(parse).collect::<Vec<_>>(), expected, "seed {seed}");
    }
}

#[test]
fn a_damaged_record_gives_a_row_only_if_it_is_still_json() {
    let mut writer = Writer { random: Rng::with_seed(1), disorder: 0.02 };
    let mut decoder = Table::new("json ignore-parse-errors=true", columns()).decoder(&[]);
    for _ in 0..5000 {
        let mut record = writer.object(&columns()).into_bytes();
        let at = writer.random.usize(1..record.len());
        record[at] = *writer.random.choice(b"{}[]\",:0-.e x").unwrap();
        let mut reference =
            serde_json::Deserializer::from_slice(&record).into_iter::<serde::de::IgnoredAny>();
        let is_json = str::from_utf8(&record).is_ok() && reference.next().unwrap().is_ok();
        let rows = decoder.rows();
        _ = decoder.push(&record);
        assert_eq!(decoder.rows() > rows, is_json, "{}", String::from_utf8_lossy(&record));
    }
    decoder.finish().unwrap();
}
