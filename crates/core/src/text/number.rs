pub const MAX_DECIMAL_PRECISION: u8 = 38;

pub const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

#[inline]
pub fn write_int(out: &mut Vec<u8>, value: i64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

/// Plain notation with exactly `scale` digits after the point.
pub fn write_decimal(out: &mut Vec<u8>, unscaled: i128, scale: u8) {
    if unscaled < 0 {
        out.push(b'-');
    }
    let mut buffer = itoa::Buffer::new();
    let digits = match u64::try_from(unscaled.unsigned_abs()) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(unscaled.unsigned_abs()),
    };
    let (whole, fraction) = digits.as_bytes().split_at(digits.len().saturating_sub(scale.into()));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if scale > 0 {
        out.push(b'.');
        out.resize(out.len() + usize::from(scale) - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}

/// As Java's `Double.toString`.
pub fn write_double(out: &mut Vec<u8>, value: f64) {
    write_shortest(out, value, ryu::Buffer::new().format(value));
}

/// As Java's `Float.toString`.
pub fn write_float(out: &mut Vec<u8>, value: f32) {
    write_shortest(out, value.into(), ryu::Buffer::new().format(value));
}

fn write_shortest(out: &mut Vec<u8>, value: f64, shortest: &str) {
    if value.is_infinite() {
        return out.extend_from_slice(if value > 0.0 { b"Infinity" } else { b"-Infinity" });
    }
    if value.is_nan() || value == 0.0 || (1e-3..1e7).contains(&value.abs()) {
        return out.extend_from_slice(shortest.as_bytes());
    }
    let (mantissa, exponent) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let mantissa = mantissa.trim_start_matches('-');
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_start_matches('0');
    let leading_zeros = digits.len() - significant.len();
    let exponent = exponent.parse().unwrap_or(0) + whole.len() as i64 - 1 - leading_zeros as i64;
    let (first, rest) = significant.trim_end_matches('0').split_at(1);
    let sign = if value < 0.0 { "-" } else { "" };
    let rest = if rest.is_empty() { "0" } else { rest };
    out.extend_from_slice(format!("{sign}{first}.{rest}E{exponent}").as_bytes());
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalError {
    Malformed,
    TooLarge,
}

/// Reads `-12.5` or `1.25E+1` as unscaled digits, rounding half up.
pub fn parse_decimal(text: &[u8], precision: u8, scale: u8) -> Result<i128, DecimalError> {
    let (negative, text) = match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    };
    let digit_count = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = text.split_at(digit_count(text));
    let (fraction, rest) = match rest {
        [b'.', rest @ ..] => rest.split_at(digit_count(rest)),
        _ => (&[][..], rest),
    };
    let exponent: i32 = match rest {
        _ if whole.is_empty() && fraction.is_empty() => None,
        [] => Some(0),
        [b'e' | b'E', rest @ ..] => str::from_utf8(rest).ok().and_then(|text| text.parse().ok()),
        _ => None,
    }
    .ok_or(DecimalError::Malformed)?;

    let limit = POWERS_OF_TEN[usize::from(precision)];
    let mut digits = whole.iter().chain(fraction).map(|digit| i128::from(digit - b'0'));
    let kept = whole.len() as i64 + i64::from(exponent) + i64::from(scale);
    let mut unscaled = 0;
    for _ in 0..kept {
        let digit = digits.next();
        if unscaled >= POWERS_OF_TEN[usize::from(MAX_DECIMAL_PRECISION) - 1] {
            return Err(DecimalError::TooLarge);
        } else if digit.is_none() && unscaled == 0 {
            break;
        }
        unscaled = unscaled * 10 + digit.unwrap_or(0);
    }
    unscaled += i128::from(kept >= 0 && digits.next().is_some_and(|digit| digit >= 5));
    if unscaled >= limit {
        return Err(DecimalError::TooLarge);
    }
    Ok(if negative { -unscaled } else { unscaled })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(write: impl FnOnce(&mut Vec<u8>)) -> String {
        let mut out = vec![];
        write(&mut out);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn doubles_are_spelt_as_in_java() {
        let cases = [(1.0, "1.0"), (1e7, "1.0E7"), (-0.00012, "-1.2E-4"), (1.5e300, "1.5E300")];
        for (value, text) in cases {
            assert_eq!(written(|out| write_double(out, value)), text);
        }
    }

    #[test]
    fn decimals_round_half_up_and_refuse_overflow() {
        assert_eq!(parse_decimal(b"-1.005", 5, 2), Ok(-101));
        assert_eq!(parse_decimal(b"12e-4", 5, 2), Ok(0));
        assert_eq!(parse_decimal(b".5E1", 5, 2), Ok(500));
        assert_eq!(parse_decimal(b"0e2000000000", 5, 2), Ok(0));
        assert_eq!(parse_decimal(b"999.995", 5, 2), Err(DecimalError::TooLarge));
        assert_eq!(parse_decimal(b"1,5", 5, 2), Err(DecimalError::Malformed));
        assert_eq!(written(|out| write_decimal(out, -5, 3)), "-0.005");
    }
}
