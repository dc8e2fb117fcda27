//! The layout of a parcel, which checkpoints hold.
//!
//! A parcel is a run of messages. Each is three fields: key, value and extras. A field is a 32-bit
//! length and that many bytes, or all ones for an absent field. The extras, if present, are fields
//! again: the topic, the timestamp, and then each header's name and value.

use weir_core::Result;

use crate::common::damaged;

const ABSENT: u32 = u32::MAX;

#[inline]
pub fn put_field(out: &mut Vec<u8>, field: Option<&[u8]>) {
    out.extend_from_slice(&field.map_or(ABSENT, |bytes| bytes.len() as u32).to_le_bytes());
    if let Some(bytes) = field {
        out.extend_from_slice(bytes);
    }
}

#[inline]
pub fn take_field<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>> {
    let (len, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
    *bytes = rest;
    match u32::from_le_bytes(*len) {
        ABSENT => Ok(None),
        len => bytes.split_off(..len as usize).map(Some).ok_or_else(damaged),
    }
}
