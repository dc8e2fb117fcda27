//! Partition values to and from folder names such as `dt=2024-02-29/hr=9`.

use std::path::Path;

use arrow::array::ArrayRef;
use percent_encoding::{percent_decode_str, percent_encode_byte};
use weir_core::{ColumnBuilder, ColumnReader, Diagnostic, Field, Result};
use weir_formats::text::{ScalarReader, Spelling};

use super::FileTable;
use crate::console::write_java;

/// The keys and values in a path, from the outermost in.
pub fn pairs(path: &str) -> impl Iterator<Item = (String, String)> {
    let unescape = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    path.split('/')
        .filter_map(move |folder| folder.split_once('='))
        .map(move |(key, value)| (unescape(key), unescape(value)))
}

/// One row that holds the file's value of `key`.
pub fn value(files: &FileTable, file: &Path, key: &Field) -> Result<ArrayRef> {
    let folder = file.parent().unwrap_or(file).to_string_lossy();
    let name = &key.name;
    let Some((_, text)) = pairs(&folder).filter(|(found, _)| found == name).last() else {
        return Err(Diagnostic::new(format!(
            "no folder in the path gives partition column `{name}`"
        ))
        .hint(format!("Move the file into a folder named `{name}=VALUE`.")));
    };
    let mut column = ColumnBuilder::new(&key.ty);
    let mut reader = ScalarReader::new(&key.ty.kind, Spelling::Any);
    if text == files.null_partition {
        column.push_null();
    } else if reader.push(text.as_bytes(), &mut column).is_none() {
        return Err(reader.refusal(name, text.as_bytes(), ""));
    }
    column.finish()
}

/// Appends the folders of a row's partition, each with a slash behind it.
pub fn write_path(
    files: &FileTable,
    columns: &[ColumnReader<'_>],
    row: usize,
    text: &mut Vec<u8>,
    out: &mut Vec<u8>,
) {
    for (key, index) in &files.partition_keys {
        text.clear();
        if !columns[*index].is_null(row) {
            write_java(text, &key.ty.kind, &columns[*index], row);
        }
        escape(key.name.as_bytes(), out);
        out.push(b'=');
        escape(if text.is_empty() { files.null_partition.as_bytes() } else { text }, out);
        out.push(b'/');
    }
}

/// Escapes what Hive and Flink do, which leaves text outside ASCII as it is.
fn escape(text: &[u8], out: &mut Vec<u8>) {
    for byte in text {
        if byte.is_ascii_control() || b"\"#%'*/:=?\\{}[]^".contains(byte) {
            out.extend_from_slice(percent_encode_byte(*byte).as_bytes());
        } else {
            out.push(*byte);
        }
    }
}
