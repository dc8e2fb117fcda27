//! Decimals as Java's `BigDecimal` prints them.

use weir_core::text::{write_decimal, write_int};

/// As `toString`: plain, unless the scale is negative or the number is below a millionth.
pub fn write_scientific(out: &mut Vec<u8>, unscaled: i128, scale: i32) {
    if (0..=6).contains(&scale) {
        return write_decimal(out, unscaled, scale as u8);
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(unscaled.unsigned_abs()).as_bytes();
    let exponent = digits.len() as i64 - 1 - i64::from(scale);
    if scale >= 0 && exponent >= -6 {
        return write_decimal(out, unscaled, scale as u8);
    }
    if unscaled < 0 {
        out.push(b'-');
    }
    out.push(digits[0]);
    if digits.len() > 1 {
        out.push(b'.');
        out.extend_from_slice(&digits[1..]);
    }
    out.extend_from_slice(if exponent < 0 { b"E" } else { b"E+" });
    write_int(out, exponent);
}

/// Without trailing zeros. Unless `plain`, that makes 100 into `1E+2`.
pub fn write_stripped(out: &mut Vec<u8>, mut unscaled: i128, mut scale: i32, plain: bool) {
    if unscaled == 0 {
        return out.push(b'0');
    }
    // Dividing 64 bits is several times cheaper than dividing 128.
    let tenth = |value: i128| match i64::try_from(value) {
        Ok(small) => (small % 10 == 0).then(|| i128::from(small / 10)),
        Err(_) => (value % 10 == 0).then_some(value / 10),
    };
    while let Some(shorter) = tenth(unscaled).filter(|_| !plain || scale > 0) {
        (unscaled, scale) = (shorter, scale - 1);
    }
    if plain {
        write_decimal(out, unscaled, scale as u8);
    } else {
        write_scientific(out, unscaled, scale);
    }
}
