use std::io::Write;

use weir_core::TypeKind::*;
use weir_core::{Changes, Field, Result, Value};
use weir_formats::Format;
use weir_formats::parquet::ParquetEncoder;

use crate::support::*;

fn written(spec: &str, columns: &[Field], changes: &Changes) -> Vec<u8> {
    let Ok(Format::Parquet(format)) = read_format(spec) else { panic!("not Parquet") };
    let (encoder, mut packed) = (ParquetEncoder::new(format, columns).unwrap(), vec![]);
    encoder.pack(changes, &mut packed).unwrap();
    let mut writer = encoder.writer().unwrap();
    [writer.write(&packed).unwrap(), writer.finish().unwrap()].concat()
}

fn read(bytes: &[u8], columns: &[Field], start: u64) -> Result<Vec<Vec<Value>>> {
    let Format::Parquet(format) = read_format("parquet")? else { panic!("not Parquet") };
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    let (mut reader, mut rows) = (format.reader(file, columns, start, 2)?, vec![]);
    while let Some(changes) = reader.next_batch()? {
        rows.extend(values(&changes));
    }
    Ok(rows)
}

fn sample() -> (Vec<Field>, Changes) {
    let (mut columns, json) = every_type();
    columns.extend(fields([("m", map(array(TimestampLtz(6))))]));
    let text = format!("{json}{{}}\n{{\"m\":{{\"k\":[\"2024-01-05 01:02:03.123456Z\",null]}}}}");
    (columns.clone(), Table::new("json", columns).read_file(text).changes)
}

#[test]
fn every_type_survives_every_codec() {
    let (columns, changes) = sample();
    for codec in ["SNAPPY", "GZIP", "ZSTD", "LZ4", "LZ4_RAW", "UNCOMPRESSED"] {
        let bytes =
            written(&format!("parquet compression={codec} block.size=1"), &columns, &changes);
        assert_eq!(read(&bytes, &columns, 0).unwrap(), values(&changes));
        assert_eq!(read(&bytes, &columns, 2).unwrap(), values(&changes)[2..]);
        assert_eq!(read(&bytes, &[], 0).unwrap().len(), 3);
    }
}

#[test]
fn columns_are_matched_by_name_and_widened() {
    let (columns, changes) = sample();
    let bytes = written("parquet", &columns, &changes.slice(0, 1));
    let wanted = fields([("r", row([("y", STRING)])), ("absent", Int), ("TI", BigInt)]);
    assert_eq!(
        read(&bytes, &wanted, 0).unwrap(),
        [[Value::List(["z".into()].into()), Value::Null, 1.into()]]
    );
    let error = read(&bytes, &fields([("s1", Int)]), 0).unwrap_err().to_string();
    assert!(error.contains("column `s1`") && error.contains("not INT"), "{error}");
}

#[test]
fn a_damaged_file_gives_rows_or_an_error() {
    let (columns, changes) = sample();
    let bytes = written("parquet compression=UNCOMPRESSED", &columns, &changes);
    let mut random = fastrand::Rng::with_seed(1);
    let mut is_refused = |_: &_| {
        let mut damaged = bytes.clone();
        damaged[random.usize(..bytes.len())] = random.u8(..);
        read(&damaged, &columns, 0).is_err()
    };
    assert!((0..600).filter(&mut is_refused).count() > 40);
}
