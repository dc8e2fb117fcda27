//! Java's character sets.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, mem};
use weir_core::options::OptionValue;

/// The library follows the web's standard, which has no true Latin-1, and reads `UTF-16` the
/// other way round than Java.
#[derive(Clone, Copy)]
pub enum Charset {
    Latin1,
    /// Big-endian, unless a byte-order mark says otherwise. Written with the mark.
    Utf16,
    Other(&'static Encoding),
}

impl OptionValue for Charset {
    fn type_name() -> String {
        "encoding, such as `GBK`".into()
    }

    fn parse(text: &str) -> Option<Self> {
        match text.trim().to_ascii_uppercase().as_str() {
            "ISO-8859-1" | "LATIN1" => Some(Self::Latin1),
            "UTF-16" => Some(Self::Utf16),
            _ => Encoding::for_label_no_replacement(text.as_bytes()).map(Self::Other),
        }
    }
}

impl Charset {
    /// As in Java, bytes that are no character become U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Latin1 => mem::decode_latin1(bytes),
            Self::Utf16 => UTF_16BE.decode(bytes).0,
            Self::Other(encoding) => encoding.decode_without_bom_handling(bytes).0,
        }
    }

    pub fn encode(self, text: &str, out: &mut Vec<u8>) {
        let units = text.encode_utf16();
        match self {
            Self::Latin1 => out.extend(text.chars().map(|c| u8::try_from(c).unwrap_or(b'?'))),
            Self::Utf16 => out.extend([0xfeff].into_iter().chain(units).flat_map(u16::to_be_bytes)),
            Self::Other(to) if to == UTF_16BE => out.extend(units.flat_map(u16::to_be_bytes)),
            Self::Other(to) if to == UTF_16LE => out.extend(units.flat_map(u16::to_le_bytes)),
            Self::Other(to) => out.extend_from_slice(&to.encode(text).0),
        }
    }
}
