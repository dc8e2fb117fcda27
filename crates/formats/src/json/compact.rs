//! An object or array that is read into a STRING column, respelt as Flink respells it.

use weir_core::text::{parse_decimal, write_double};

use super::encoder::{Astral, write_string};
use super::{Scan, Text};
use crate::text::write_stripped;

/// Writes the well-formed value at `pos` without spaces. A number with a fraction passes through a
/// double, unless `exact`, which in Flink depends on whether any DECIMAL is read.
pub fn write_compact(text: Text<'_>, pos: usize, exact: bool, out: &mut Vec<u8>) -> Scan {
    let mut separator: &[u8] = b"";
    let mut separate =
        |out: &mut Vec<u8>| out.extend_from_slice(std::mem::replace(&mut separator, b","));
    let first = text.at(pos);
    match first {
        b'{' | b'[' => {
            out.push(first);
            let end = if first == b'[' {
                text.elements(pos, |element| {
                    separate(out);
                    write_compact(text, element, exact, out)
                })
            } else {
                text.members(pos, |key, value| {
                    separate(out);
                    write_compact(text, key, exact, out)?;
                    out.push(b':');
                    write_compact(text, value, exact, out)
                })
            }?;
            out.push(text.at(end - 1));
            Ok(end)
        }
        b'"' => {
            let mut scratch = vec![];
            let (content, end) = text.string(pos, &mut scratch)?;
            write_string(out, content, Astral::Kept);
            Ok(end)
        }
        _ => {
            let end = text.skip_value(pos)?;
            let token = &text.bytes[pos..end];
            let is_fractional =
                !first.is_ascii_alphabetic() && token.iter().any(|b| b".eE".contains(b));
            if !is_fractional || write_fractional(token, exact, out).is_none() {
                out.extend_from_slice(token);
            }
            Ok(end)
        }
    }
}

fn write_fractional(token: &[u8], exact: bool, out: &mut Vec<u8>) -> Option<()> {
    if !exact {
        write_double(out, fast_float2::parse(token).ok().filter(|value: &f64| value.is_finite())?);
        return Some(());
    }
    let token = str::from_utf8(token).ok()?;
    let (mantissa, exponent) = token.split_once(['e', 'E']).unwrap_or((token, "0"));
    let places = u8::try_from(mantissa.split_once('.').map_or(0, |(_, rest)| rest.len())).ok()?;
    let scale = i32::from(places) - i32::from(exponent.parse::<i16>().ok()?);
    write_stripped(out, parse_decimal(mantissa.as_bytes(), 38, places).ok()?, scale, false);
    Some(())
}
