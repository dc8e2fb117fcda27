use std::sync::Arc;

use weir_core::connector::ReadRequest;
use weir_core::options::{OptionReader, Options};
use weir_core::{Changes, ColumnBuilder, ColumnReader, Field, Result, SqlType, TypeKind, Value};
use weir_formats::{Block, Decoder, Format, RecordFormat, Records};

pub const STRING: TypeKind = TypeKind::STRING;

pub fn decimal(precision: u8, scale: u8) -> TypeKind {
    TypeKind::Decimal { precision, scale }
}

pub fn array(element: TypeKind) -> TypeKind {
    TypeKind::Array(element.nullable().into())
}

pub fn map(value: TypeKind) -> TypeKind {
    TypeKind::Map(STRING.nullable().into(), value.nullable().into())
}

pub fn fields<const N: usize>(columns: [(&str, TypeKind); N]) -> Vec<Field> {
    columns.map(|(name, kind)| Field::new(name, kind.nullable())).into()
}

pub fn row<const N: usize>(columns: [(&str, TypeKind); N]) -> TypeKind {
    TypeKind::Row(fields(columns).into())
}

/// `spec` is a format's name, then its options as `key=value`, with spaces between.
pub fn read_format(spec: &str) -> Result<Format> {
    let mut words = spec.split(' ');
    let name = words.next().unwrap();
    let pairs = words.map(|word| word.split_once('=').unwrap());
    let mut options: Options = pairs.map(|(key, value)| (format!("{name}.{key}"), value)).collect();
    options.set("format", name, None);
    let mut reader = OptionReader::new(&options);
    let format = Format::read(&mut reader, "format")?;
    reader.finish().map(|()| format)
}

pub struct Table {
    pub format: Arc<dyn RecordFormat>,
    pub columns: Vec<Field>,
}

/// Rows, and the report of each fault.
pub struct Outcome {
    pub changes: Changes,
    pub faults: Vec<String>,
}

impl Table {
    pub fn new(spec: &str, columns: Vec<Field>) -> Self {
        let Format::Records(format) = read_format(spec).unwrap() else { panic!("not records") };
        format.check(&columns).unwrap();
        Self { format, columns }
    }

    pub fn decoder(&self, metadata: &[&str]) -> Box<dyn Decoder> {
        let metadata = metadata.iter().map(|key| key.to_string()).collect();
        self.format
            .decoder(&self.columns, &ReadRequest { columns: self.columns.clone(), metadata })
            .unwrap()
    }

    pub fn read_file(&self, bytes: impl AsRef<[u8]>) -> Outcome {
        let (mut decoder, mut faults) = (self.decoder(&[]), vec![]);
        decoder.push_block(Block { bytes: bytes.as_ref(), starts_file: true }, &mut faults);
        let faults = faults.iter().map(|fault| fault.error.to_string()).collect();
        Outcome { changes: decoder.finish().unwrap(), faults }
    }

    pub fn write(&self, changes: &Changes) -> Vec<u8> {
        let mut records = Records::lines();
        self.format.encoder(&self.columns).unwrap().encode(changes, &mut records).unwrap();
        records.bytes
    }

    pub fn write_text(&self, changes: &Changes) -> String {
        String::from_utf8(self.write(changes)).unwrap()
    }

    /// The rows of a file as JSON, which is the handiest way to spell them.
    pub fn shown(&self, bytes: impl AsRef<[u8]>) -> String {
        let json = Table::new("json encode.decimal-as-plain-number=true", self.columns.clone());
        json.write_text(&self.read_file(bytes).changes).trim_end().replace('"', "'")
    }

    #[track_caller]
    pub fn assert_refuses(&self, bytes: impl AsRef<[u8]>, words: &[&str]) {
        let faults = self.read_file(bytes).faults.concat();
        assert!(
            words.iter().all(|word| faults.contains(word)),
            "{words:?} are not all in: {faults}"
        );
    }
}

pub fn values(changes: &Changes) -> Vec<Vec<Value>> {
    let columns = ColumnReader::all(changes.columns());
    (0..changes.len()).map(|row| columns.iter().map(|column| column.get(row)).collect()).collect()
}

pub fn one_column(ty: &SqlType, values: &[Value]) -> Changes {
    Changes::inserts(vec![ColumnBuilder::array(ty, values).unwrap()], values.len())
}

/// Columns of every type that all of JSON, CSV and Parquet hold, and a row of them as JSON.
pub fn every_type() -> (Vec<Field>, &'static str) {
    use TypeKind::*;
    let columns = fields([
        ("bo", Boolean),
        ("ti", TinyInt),
        ("f", Float),
        ("d", Double),
        ("nan", Double),
        ("d1", decimal(10, 2)),
        ("d2", decimal(10, 2)),
        ("d3", decimal(20, 10)),
        ("s1", STRING),
        ("s2", STRING),
        ("s3", STRING),
        ("n", STRING),
        ("b", TypeKind::BYTES),
        ("dt", Date),
        ("tm", Time(3)),
        ("t0", Timestamp(3)),
        ("t9", Timestamp(9)),
        ("lz", TimestampLtz(3)),
        ("ar", array(STRING)),
        ("r", row([("x", Int), ("y", STRING)])),
    ]);
    let json = concat!(
        r#"{"bo":true,"ti":1,"f":1.5,"d":1.0E10,"nan":"NaN","d1":1E+2,"d2":1.5,"d3":1E-8,"#,
        r#""s1":"a,b\"c","s2":"中/é\uD83D\uDE00\u0001\n","s3":"a-b.c_d","n":null,"b":"AQL/","#,
        r#""dt":"2024-01-05","tm":"01:02:03.12","t0":"2024-01-05 01:02:00","#,
        r#""t9":"2024-01-05 01:02:03.1234567","lz":"2023-11-14 22:13:20.12Z","#,
        r#""ar":["a b",null,"c"],"r":{"x":1,"y":"z"}}"#,
        "\n"
    );
    (columns, json)
}
