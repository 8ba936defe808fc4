//! The oracle: exact binary fractions. It shares no code with the library.

use dashu_int::IBig;
use dashu_int::ops::{BitTest, SquareRoot, UnsignedAbs};
use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

/// `digits * 2^exponent`.
#[derive(Clone, Debug, Default)]
pub struct Exact {
    digits: IBig,
    exponent: isize,
}

/// Bits that division and roots keep.
const KEPT: usize = 700;

impl Exact {
    pub fn integer(digits: impl Into<IBig>) -> Self {
        Self { digits: digits.into(), exponent: 0 }
    }

    pub fn float(x: f64) -> Self {
        assert!(x.is_finite(), "{x} is not finite");
        let (digits, exponent, sign) = num_traits::Float::integer_decode(x);
        Self { digits: IBig::from(digits) * sign, exponent: exponent.into() }
    }

    pub fn is_zero(&self) -> bool {
        self.digits.is_zero()
    }

    pub fn abs(&self) -> Self {
        Self { digits: (&self.digits).unsigned_abs().into(), exponent: self.exponent }
    }

    pub fn shifted(mut self, bits: isize) -> Self {
        self.exponent += bits;
        self
    }

    fn length(&self) -> usize {
        (&self.digits).unsigned_abs().bit_len()
    }

    /// The least power of two above the magnitude.
    pub fn order(&self) -> isize {
        if self.is_zero() { isize::MIN / 4 } else { self.exponent + self.length() as isize }
    }

    /// The leading `bits` bits.
    pub fn cut(self, bits: usize) -> Self {
        let dropped = self.length().saturating_sub(bits);
        Self { digits: self.digits >> dropped, exponent: self.exponent + dropped as isize }
    }

    pub fn floor(&self) -> IBig {
        if self.exponent >= 0 {
            &self.digits << self.exponent as usize
        } else {
            &self.digits >> -self.exponent as usize
        }
    }

    pub fn to_f64(&self) -> f64 {
        let short = self.clone().cut(60);
        let exponent = short.exponent.clamp(-2000, 2000) as i32;
        short.digits.to_f64().value() * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
    }

    /// The quotient, to `bits` bits.
    pub fn over_to(&self, divisor: &Self, bits: usize) -> Self {
        let lift = (bits + divisor.length()).saturating_sub(self.length());
        Self {
            digits: (&self.digits << lift) / &divisor.digits,
            exponent: self.exponent - divisor.exponent - lift as isize,
        }
    }

    /// The quotient, which must be a binary fraction.
    pub fn over_exactly(&self, divisor: &Self) -> Self {
        let twos = divisor.digits.trailing_zeros().expect("the divisor is not zero");
        let exponent = self.exponent - divisor.exponent - twos as isize;
        let digits = &self.digits / (&divisor.digits >> twos);
        let zeros = digits.trailing_zeros().unwrap_or(0);
        Self { digits: digits >> zeros, exponent: exponent + zeros as isize }
    }

    pub fn over(&self, divisor: &Self) -> Self {
        self.over_to(divisor, KEPT)
    }

    pub fn sqrt(&self) -> Self {
        let lift = 2 * KEPT + self.exponent.rem_euclid(2) as usize;
        Self {
            digits: (&self.digits << lift).sqrt().into(),
            exponent: (self.exponent - lift as isize) / 2,
        }
    }
}

impl Add for &Exact {
    type Output = Exact;
    fn add(self, other: Self) -> Exact {
        let (low, high) =
            if self.exponent < other.exponent { (self, other) } else { (other, self) };
        if low.is_zero() {
            return high.clone();
        }
        Exact {
            digits: (&high.digits << (high.exponent - low.exponent) as usize) + &low.digits,
            exponent: low.exponent,
        }
    }
}

impl Neg for &Exact {
    type Output = Exact;
    fn neg(self) -> Exact {
        Exact { digits: -&self.digits, exponent: self.exponent }
    }
}

impl Sub for &Exact {
    type Output = Exact;
    fn sub(self, other: Self) -> Exact {
        self + &-other
    }
}

impl Mul for &Exact {
    type Output = Exact;
    fn mul(self, other: Self) -> Exact {
        Exact { digits: &self.digits * &other.digits, exponent: self.exponent + other.exponent }
    }
}

impl std::iter::Sum for Exact {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), |sum, term| &sum + &term)
    }
}

impl PartialEq for Exact {
    fn eq(&self, other: &Self) -> bool {
        (self - other).is_zero()
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some((self - other).digits.cmp(&IBig::ZERO))
    }
}
