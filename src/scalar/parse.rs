//! Decimal text to numbers, correctly rounded.

use super::{MultiWord, Word};
use crate::arith::Ieee;
use crate::math::dyadic::Dyadic;
use dashu_int::UBig;
use std::num::IntErrorKind;
use std::str::FromStr;

/// The error of parsing a number: that of `f64`, whose syntax this shares.
pub type ParseError = std::num::ParseFloatError;

/// No rounding boundary has more significant digits: 309 before the point and 1075 after it.
const DECISIVE_DIGITS: usize = 1400;
/// Decimal exponents past this overflow or underflow every type.
const EXPONENT_LIMIT: i128 = 400;

impl<T: Word, const K: usize> FromStr for MultiWord<T, K> {
    type Err = ParseError;

    /// Accepts what `f64` accepts. Each word is the float nearest to what those before it leave.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        let nearest: f64 = text.parse()?;
        let unsigned = text.trim_start_matches(['+', '-']);
        if unsigned.starts_with(char::is_alphabetic) {
            return Ok(nearest.into());
        }
        let magnitude = Self(read_decimal::<T>(unsigned).to_words());
        Ok(if text.starts_with('-') { -magnitude } else { magnitude })
    }
}

/// A decimal integer, cut off where it no longer fits.
fn read_exponent(text: &str) -> Option<i64> {
    match text.parse::<i64>().map_err(|error| *error.kind()) {
        Err(IntErrorKind::PosOverflow) => Some(i64::MAX),
        Err(IntErrorKind::NegOverflow) => Some(i64::MIN),
        parsed => parsed.ok(),
    }
    .filter(|_| text.bytes().skip(1).all(|byte| byte.is_ascii_digit()))
}

/// Reads text that is known to be well formed, in bounded memory.
fn read_decimal<W: Ieee>(text: &str) -> Dyadic {
    let (significand, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let exponent = i128::from(read_exponent(exponent).expect("the text is well formed"));

    let all = || whole.chars().chain(fraction.chars());
    let zeros = all().take_while(|&digit| digit == '0').count();
    let mut significant = all().skip(zeros);
    let mut digits: String = significant.by_ref().take(DECISIVE_DIGITS).collect();
    if significant.any(|digit| digit != '0') {
        digits.push('1');
    }
    let point =
        (exponent + whole.len() as i128 - zeros as i128).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT);
    decimal::<W>(digits.parse().unwrap_or(UBig::ZERO), point as isize - digits.len() as isize)
}

/// A stand-in for `digits * 10^exponent` that rounds to the same words of type `W`.
pub(super) fn decimal<W: Ieee>(digits: UBig, exponent: isize) -> Dyadic {
    let power = UBig::from(10u8).pow(exponent.unsigned_abs());
    if exponent >= 0 {
        Dyadic { integer: (digits * power).into(), exponent: 0 }
    } else {
        Dyadic::from_ratio::<W>(digits, &power)
    }
}

impl<T: Word, const K: usize> MultiWord<T, K> {
    /// Reads a sign, digits and a point, and in radix 16 a binary exponent.
    pub(super) fn parse_in_radix(text: &str, radix: u32) -> Result<Self, ParseError> {
        // The standard library's error has no constructor, but parsing makes one.
        let invalid = || "?".parse::<f64>().expect_err("not a number");
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (significand, exponent) = match unsigned.split_once(['p', 'P']).filter(|_| radix == 16)
        {
            Some((significand, exponent)) => {
                (significand, read_exponent(exponent).ok_or_else(invalid)?)
            }
            None => (unsigned, 0),
        };
        let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
        let digits = [whole, fraction].concat();
        if !digits.chars().all(|digit| digit.is_digit(radix)) {
            return text
                .parse()
                .ok()
                .filter(|special: &Self| {
                    !special.is_finite() && !unsigned.contains(char::is_numeric)
                })
                .ok_or_else(invalid);
        }
        let numerator = UBig::from_str_radix(&digits, radix).map_err(|_| invalid())?;
        let value = if radix == 16 {
            // Past this, the number has overflowed or underflowed whatever its digits are.
            let limit = 4 * digits.len() as i64 + 1100;
            let exponent = exponent.clamp(-limit, limit) as isize - 4 * fraction.len() as isize;
            Dyadic { integer: numerator.into(), exponent }
        } else {
            Dyadic::from_ratio::<T>(numerator, &UBig::from(radix).pow(fraction.len()))
        };
        let magnitude = Self(value.to_words());
        Ok(if text.starts_with('-') { -magnitude } else { magnitude })
    }
}
