//! Exact binary fractions, for text, remainders, huge angles and tables.

use super::words::settle;
use crate::arith::{Ieee, Plain, exp2i};
use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

/// The number `integer * 2^exponent`.
#[derive(Clone, Debug)]
pub struct Dyadic {
    pub integer: IBig,
    pub exponent: isize,
}

impl Dyadic {
    /// The sum of finite words.
    pub fn from_words<W: Ieee>(words: &[W]) -> Self {
        let parts =
            || words.iter().filter(|word| !word.is_zero()).map(|word| word.integer_decode());
        let exponent = parts().map(|(_, exponent, _)| exponent).min().unwrap_or(0);
        let terms = parts().map(|(digits, place, sign)| {
            IBig::from(digits as i64 * i64::from(sign)) << (place - exponent) as usize
        });
        Self { integer: terms.sum(), exponent: exponent.into() }
    }

    /// A stand-in for `numerator / denominator` that rounds to the same words of type `W`.
    pub fn from_ratio<W: Ieee>(numerator: UBig, denominator: &UBig) -> Self {
        let places = (2 - lowest_place::<W>()) as usize;
        let (quotient, remainder) = (numerator << places).div_rem(denominator);
        // A sticky bit: it is set if the division was inexact, so later roundings see no false tie.
        let integer = (quotient << 1) + u8::from(!remainder.is_zero());
        Self { integer: integer.into(), exponent: -(places as isize) - 1 }
    }

    /// The number in units of `2^exponent`, rounded down.
    pub fn in_units(&self, exponent: isize) -> IBig {
        match usize::try_from(self.exponent - exponent) {
            Ok(shift) => &self.integer << shift,
            Err(_) => &self.integer >> (exponent - self.exponent) as usize,
        }
    }

    /// Each word is the float nearest to what the words before it leave.
    pub fn nearest_words<W: Ieee, const K: usize>(&self) -> [W; K] {
        let mut words = [W::ZERO; K];
        let mut rest = self.integer.clone();
        for word in &mut words {
            let length = (&rest).unsigned_abs().bit_len() as isize;
            let place = (self.exponent + length - W::PRECISION as isize).max(lowest_place::<W>());
            let dropped = (place - self.exponent).max(0) as usize;
            let digits = round_shift(&rest, dropped);
            rest -= &digits << dropped;
            let place = (self.exponent + dropped as isize).clamp(-2000, 2000) as i32;
            let digits = i64::try_from(digits).expect("a word has at most 53 bits");
            *word = W::narrow(digits as f64 * exp2i(place / 2) * exp2i(place - place / 2));
            if word.is_infinite() {
                break;
            }
        }
        words
    }

    /// [`Dyadic::nearest_words`], normalised.
    pub fn to_words<W: Ieee, const K: usize>(&self) -> [W; K] {
        let mut words = self.nearest_words::<W, K>();
        if K > 1 && words[0].is_finite() && (words[0] + words[1]).is_infinite() {
            // Within half a unit of overflow, where normalising the tie would cross it.
            let unit = words[1] * W::epsilon() * W::narrow(0.5);
            words[1] = words[1] - unit;
            if K > 2 {
                words[2] = words[2] + unit;
            }
        }
        settle(Plain::default(), words)
    }
}

impl PartialEq for Dyadic {
    fn eq(&self, other: &Self) -> bool {
        let unit = self.exponent.min(other.exponent);
        self.in_units(unit) == other.in_units(unit)
    }
}

/// The exponent of the smallest subnormal.
pub fn lowest_place<W: Ieee>() -> isize {
    (W::MIN_EXPONENT - W::PRECISION + 1) as isize
}

/// `x / 2^bits`, rounded to nearest with ties to even.
fn round_shift(x: &IBig, bits: usize) -> IBig {
    if bits == 0 {
        return x.clone();
    }
    let halves = x >> (bits - 1);
    let is_tie = x.trailing_zeros() == Some(bits - 1);
    let round_up = halves.bit(0) && (!is_tie || halves.bit(1));
    (halves >> 1) + u8::from(round_up)
}
