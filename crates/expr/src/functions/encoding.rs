//! Text to and from other representations, and digests.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use sha2::Digest;
use weir_core::map_order::java_string_hash;
use weir_core::text::DayAndTime;
use weir_core::{Diagnostic, Result, TypeKind, Value};

use crate::function::{Function, Param::*, function};
use crate::kernel::{Compiled, Fault, Kernel, Rest, Site, Written, per_row};
use crate::{Context, Expr, call, java};

const STRING: TypeKind = TypeKind::STRING;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub fn functions() -> Vec<Function> {
    let spelling = |syntax, params, about| function(syntax, params).about(about).gives(STRING);
    vec![
        function("ASCII(text)", &[Text])
            .about("The code point of the first character, or 0.")
            .gives(TypeKind::Int)
            .kernel(|site| {
                per_row!(site, |text: &str| text.chars().next().map_or(0, |c| c as i64))
            }),
        spelling(
            "CHR(code)",
            &[Integer],
            "The character whose code is `code` modulo 256; empty if that is negative.",
        )
        .or_null()
        .kernel(|site| {
            per_row!(site, |code: i64| String::from_iter((code >= 0).then_some(code as u8 as char)))
        }),
        spelling("BIN(integer)", &[Integer], "Binary digits, in 64-bit two's complement.")
            .kernel(|site| per_row!(site, |value: i64| format!("{value:b}"))),
        spelling("HEX(integer)", &[Integer], "Hexadecimal digits, in 64-bit two's complement.")
            .kernel(|site| per_row!(site, |value: i64| format!("{value:X}"))),
        spelling("HEX(text)", &[Octets], "Two hexadecimal digits for each byte.").kernel(|site| {
            per_row!(site, |bytes: &[u8]| Written(|out| write_hex(out, bytes, b"0123456789ABCDEF")))
        }),
        function("UNHEX(text)", &[Text])
            .about(
                "The bytes that hexadecimal digits spell, or NULL. An odd first digit gives a \
                 zero byte.",
            )
            .gives(TypeKind::BYTES)
            .or_null()
            .kernel(|site| per_row!(site, |digits: &[u8]| read_hex(digits))),
        spelling("TO_BASE64(text)", &[Octets], "Base64, on one line.")
            .kernel(|site| per_row!(site, |bytes: &[u8]| BASE64.encode(bytes))),
        spelling("FROM_BASE64(text)", &[Octets], "The text that Base64 spells.").fallible().kernel(
            |site| {
                per_row!(site, |text: &[u8]| match BASE64.decode(text) {
                    Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
                    Err(_) => Err(Fault::invalid("malformed Base64")),
                })
            },
        ),
        function("ENCODE(text, charset)", &[Text, Text])
            .about("Bytes in UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE or UTF-16LE.")
            .gives(TypeKind::BYTES)
            .fallible()
            .kernel(|site| {
                let mut charsets = Compiled::new(site, 1, Charset::named)?;
                per_row!(site, |text: &str, name: &str| charsets
                    .get(name)
                    .map(|charset| charset.encode(text)))
            }),
        spelling("DECODE(bytes, charset)", &[Bytes, Text], "The text that the bytes hold.")
            .fallible()
            .kernel(|site| {
                let mut charsets = Compiled::new(site, 1, Charset::named)?;
                per_row!(site, |bytes: &[u8], name: &str| charsets
                    .get(name)
                    .map(|charset| charset.decode(bytes)))
            }),
        spelling(
            "PRINTF(format, value, ...)",
            &[Text, Any],
            "As Java's `String.format`, or NULL if that fails.",
        )
        .defaults([Expr::null(TypeKind::Null)])
        .repeating()
        .or_null()
        .kernel(|site| {
            let kinds: Vec<_> = site.args[1..].iter().map(|arg| arg.ty.kind.clone()).collect();
            per_row!(site, |format: &str, args: Rest| {
                java::printf(format, &args.values().zip(&kinds).collect::<Vec<_>>())
            })
        }),
        function("UUID()", &[])
            .about("A random version 4 UUID.")
            .gives(TypeKind::Char(36))
            .varying()
            .kernel(|site| per_row!(site, || uuid::Uuid::new_v4().to_string())),
        digest::<md5::Md5>("MD5(text)"),
        digest::<sha1::Sha1>("SHA1(text)"),
        digest::<sha2::Sha224>("SHA224(text)"),
        digest::<sha2::Sha256>("SHA256(text)"),
        digest::<sha2::Sha384>("SHA384(text)"),
        digest::<sha2::Sha512>("SHA512(text)"),
        function("SHA2(text, bits)", &[Octets, Integer])
            .about("The SHA-2 digest of 224, 256, 384 or 512 bits.")
            .gives(TypeKind::Varchar(128))
            .fallible()
            .kernel(sha2_by_length),
        function("HASH_CODE(value)", &[Any])
            .about("Java's hash code of a value that is not nested, without its sign for text.")
            .derives(hashable)
            .kernel(|site| {
                let kind = site.kind(0).clone();
                per_row!(site, |value: Value| i64::from(hash_code(&value, &kind)))
            }),
        function("TYPEOF(value)", &[Any, Bool])
            .defaults([Expr::boolean(false)])
            .about(
                "The name of the value's type; with TRUE as a second argument, its full spelling.",
            )
            .rewrite(type_of),
    ]
}

fn write_hex(out: &mut Vec<u8>, bytes: &[u8], digits: &[u8; 16]) {
    out.extend(
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15].map(|at| digits[usize::from(at)])),
    );
}

fn read_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let digit = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
    let byte = |pair: &[u8]| match pair {
        [high, low] => Some(digit(high)? << 4 | digit(low)?),
        _ => digit(&pair[0]).map(|_| 0),
    };
    digits.rchunks(2).rev().map(byte).collect()
}

fn write_digest<D: Digest>(out: &mut Vec<u8>, bytes: &[u8]) {
    write_hex(out, &D::digest(bytes), b"0123456789abcdef");
}

fn digest<D: Digest + 'static>(syntax: &'static str) -> Function {
    function(syntax, &[Octets])
        .about("The digest, in lower-case hexadecimal.")
        .gives(TypeKind::Char(<D as Digest>::output_size() as u32 * 2))
        .kernel(|site| per_row!(site, |bytes: &[u8]| Written(|out| write_digest::<D>(out, bytes))))
}

fn sha2_by_length(site: &Site) -> Result<Kernel> {
    per_row!(site, |bytes: &[u8], bits: i64| -> Result<_, Fault> {
        let write = match bits {
            224 => write_digest::<sha2::Sha224>,
            256 => write_digest::<sha2::Sha256>,
            384 => write_digest::<sha2::Sha384>,
            512 => write_digest::<sha2::Sha512>,
            _ => return Err(Fault::invalid("a length other than 224, 256, 384 and 512")),
        };
        Ok(Written(move |out| write(out, bytes)))
    })
}

fn hashable(args: &mut [Expr], _: &Context) -> Result<TypeKind> {
    match &args[0].ty.kind {
        kind if kind.is_nested() => Err(Diagnostic::unsupported(format!("HASH_CODE of {kind}"))),
        _ => Ok(TypeKind::Int),
    }
}

pub fn hash_code(value: &Value, kind: &TypeKind) -> i32 {
    let fold = |long: i64| (long ^ (long >> 32)) as i32;
    let mix = |hash: i32, next: i32| hash.wrapping_mul(31).wrapping_add(next);
    match (value, kind) {
        (Value::Bool(value), _) => [1237, 1231][usize::from(*value)],
        (Value::Text(text), _) => java_string_hash(text).cast_signed().wrapping_abs(),
        (Value::Bytes(bytes), _) => bytes.iter().map(|byte| i32::from(*byte as i8)).fold(1, mix),
        (Value::Float(value), TypeKind::Float) => (*value as f32).to_bits() as i32,
        (Value::Float(value), _) => fold(Value::canonical_float(*value).to_bits() as i64),
        (Value::Decimal(digits), TypeKind::Decimal { scale, .. }) => {
            let words = [96, 64, 32, 0].map(|shift| (digits.unsigned_abs() >> shift) as i32);
            mix(
                words.into_iter().fold(0, mix).wrapping_mul(digits.signum() as i32),
                (*scale).into(),
            )
        }
        (Value::Int(ticks), TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision)) => {
            let time = DayAndTime::from_ticks(*ticks, TypeKind::ticks_per_second(*precision));
            mix(fold(time.to_ticks(1000).unwrap_or(*ticks)), (time.nanos % 1_000_000) as i32)
        }
        (Value::Int(value), TypeKind::BigInt | TypeKind::IntervalDayTime) => fold(*value),
        _ => value.as_int().unwrap_or(0) as i32,
    }
}

fn type_of(args: Vec<Expr>, context: &Context) -> Result<Expr> {
    let brief = args[0].ty.to_string();
    let full =
        brief.replace("STRING", "VARCHAR(2147483647)").replace("BYTES", "VARBINARY(2147483647)");
    let [full, brief] =
        [full, brief].map(|name| Expr::literal(name.as_str().into(), STRING.not_null()));
    Ok(crate::simplify(call("CASE", vec![args[1].clone(), full, brief], context)?, context))
}

#[derive(Clone, Copy, PartialEq)]
enum Charset {
    Utf8,
    /// One byte for each character up to this one.
    SingleByte(char),
    /// Big-endian with a byte-order mark, or as the mark says.
    Utf16,
    Utf16Big,
    Utf16Little,
}

impl Charset {
    fn named(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_uppercase().replace(['-', '_'], "").as_str() {
            "UTF8" => Self::Utf8,
            "USASCII" | "ASCII" => Self::SingleByte('\x7F'),
            "ISO88591" | "LATIN1" => Self::SingleByte('\u{FF}'),
            "UTF16" => Self::Utf16,
            "UTF16BE" => Self::Utf16Big,
            "UTF16LE" => Self::Utf16Little,
            _ => {
                return Err(Diagnostic::unsupported(format!("the character set `{name}`"))
                    .hint("Use UTF-8, US-ASCII, ISO-8859-1, UTF-16, UTF-16BE or UTF-16LE."));
            }
        })
    }

    fn encode(self, text: &str) -> Vec<u8> {
        let mark = (self == Self::Utf16 && !text.is_empty()).then_some(0xFEFF);
        let units = mark.into_iter().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::SingleByte(last) => {
                text.chars().map(|c| if c <= last { c as u8 } else { b'?' }).collect()
            }
            Self::Utf16Little => units.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16 | Self::Utf16Big => units.flat_map(u16::to_be_bytes).collect(),
        }
    }

    fn decode(self, bytes: &[u8]) -> String {
        let unit = match (self, bytes) {
            (Self::Utf8, _) => return String::from_utf8_lossy(bytes).into_owned(),
            (Self::SingleByte(last), _) => {
                let known = |c| if c <= last { c } else { char::REPLACEMENT_CHARACTER };
                return bytes.iter().map(|byte| known(char::from(*byte))).collect();
            }
            (Self::Utf16, [0xFF, 0xFE, rest @ ..]) => return Self::Utf16Little.decode(rest),
            (Self::Utf16, [0xFE, 0xFF, rest @ ..]) => return Self::Utf16Big.decode(rest),
            (Self::Utf16Little, _) => u16::from_le_bytes,
            _ => u16::from_be_bytes,
        };
        let units = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xFFFD, unit));
        String::from_utf16_lossy(&units.collect::<Vec<_>>())
    }
}
