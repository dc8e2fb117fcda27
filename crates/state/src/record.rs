//! The stored form of state: (key, sub-key) entries with a value or a tombstone.
//!
//! A record is three fields, each a varint and that many bytes less one. A varint of 0 stands for
//! the previous record's key, or for a tombstone in place of a value.

use serde::Serialize;
use serde::de::DeserializeOwned;
use weir_core::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Record<'a> {
    pub key: &'a [u8],
    pub sub: &'a [u8],
    pub value: Option<&'a [u8]>,
}

impl Record<'_> {
    pub fn write(&self, same_key: bool, out: &mut Vec<u8>) {
        write_field(out, (!same_key).then_some(self.key));
        write_field(out, Some(self.sub));
        write_field(out, self.value);
    }
}

pub fn read_records<'a>(mut bytes: &'a [u8], records: &mut Vec<Record<'a>>) -> Result<()> {
    let mut key: &[u8] = &[];
    while !bytes.is_empty() {
        key = read_field(&mut bytes)?.unwrap_or(key);
        let sub = read_field(&mut bytes)?.ok_or_else(unreadable)?;
        records.push(Record { key, sub, value: read_field(&mut bytes)? });
    }
    Ok(())
}

#[inline]
fn write_field(out: &mut Vec<u8>, field: Option<&[u8]>) {
    let mut length = field.map_or(0, |bytes| bytes.len() + 1);
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
    out.extend_from_slice(field.unwrap_or_default());
}

fn read_field<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>> {
    let (length, rest) = postcard::take_from_bytes::<usize>(bytes).map_err(|_| unreadable())?;
    let (field, rest) = rest.split_at_checked(length.saturating_sub(1)).ok_or_else(unreadable)?;
    *bytes = rest;
    Ok((length > 0).then_some(field))
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| unreadable())
}

pub fn unreadable() -> Diagnostic {
    Diagnostic::new("stored state does not have the layout that this job expects")
        .hint("Resume with the script that wrote it, or start over with --fresh.")
}

/// Writes the entries of one key, part by part.
pub struct RecordWriter<'a> {
    out: &'a mut Vec<u8>,
    scratch: &'a mut Vec<u8>,
    key: &'a [u8],
    wrote_key: bool,
    part: u8,
}

impl<'a> RecordWriter<'a> {
    pub(crate) fn new(key: &'a [u8], out: &'a mut Vec<u8>, scratch: &'a mut Vec<u8>) -> Self {
        Self { out, scratch, key, wrote_key: false, part: 0 }
    }

    pub(crate) fn next_part(&mut self) {
        self.part += 1;
    }

    pub(crate) fn write<S: Serialize, V: Serialize>(&mut self, sub: &S, value: Option<&V>) {
        self.scratch.clear();
        self.scratch.push(self.part);
        append(self.scratch, sub);
        let sub_length = self.scratch.len();
        if let Some(value) = value {
            append(self.scratch, value);
        }
        let (sub, encoded) = self.scratch.split_at(sub_length);
        Record { key: self.key, sub, value: value.map(|_| encoded) }
            .write(self.wrote_key, self.out);
        self.wrote_key = true;
    }
}

fn append<T: Serialize>(out: &mut Vec<u8>, value: &T) {
    struct Append<'a>(&'a mut Vec<u8>);

    impl postcard::ser_flavors::Flavor for Append<'_> {
        type Output = ();

        #[inline]
        fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
            self.0.push(byte);
            Ok(())
        }

        #[inline]
        fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
            match bytes {
                [byte] => self.0.push(*byte),
                _ => self.0.extend_from_slice(bytes),
            }
            Ok(())
        }

        fn finalize(self) -> postcard::Result<()> {
            Ok(())
        }
    }

    postcard::serialize_with_flavor(value, Append(out)).expect("state types have known lengths");
}
