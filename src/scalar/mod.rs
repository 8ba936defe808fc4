//! [`MultiWord`]: operators, special values, conversions and text.

mod compare;
mod constants;
mod convert;
mod format;
mod functions;
mod operators;
mod parse;
mod pod;
mod rounding;
mod traits;
mod word;

pub use parse::ParseError;
pub use word::Word;

use crate::arith::Plain;
use crate::math::words::{settle, single};
use crate::network::scale;
use std::num::FpCategory;

/// A number held as the exact sum of `K` floats, for `K` = 2, 3 or 4.
///
/// It stands in for `f64` with about `K` times the digits of its word and the same exponent range.
/// The words are *normalised*: largest first, and each so small that adding it to the one before
/// changes nothing. Infinities, NaN and the sign of zero live in the leading word.
///
/// ```
/// use multiword::Qd;
///
/// let root = Qd::from(2).sqrt();
/// assert_eq!(format!("{root:.50}"), "1.41421356237309504880168872420969807856967187537695");
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MultiWord<T, const K: usize>(pub(crate) [T; K]);

/// Two `f64` words: 32 digits.
pub type Dd = MultiWord<f64, 2>;
/// Three `f64` words: 48 digits.
pub type Td = MultiWord<f64, 3>;
/// Four `f64` words: 64 digits.
pub type Qd = MultiWord<f64, 4>;
/// Two `f32` words: 14 digits.
pub type Ds = MultiWord<f32, 2>;
/// Three `f32` words: 21 digits.
pub type Ts = MultiWord<f32, 3>;
/// Four `f32` words: 28 digits.
pub type Qs = MultiWord<f32, 4>;

impl<T: Word, const K: usize> MultiWord<T, K> {
    /// The sum of any words, normalised without loss.
    ///
    /// ```
    /// # use multiword::Dd;
    /// assert_eq!(Dd::from_words([1e-30, 1.0]).words(), [1.0, 1e-30]);
    /// ```
    pub fn from_words(words: [T; K]) -> Self {
        let a = Plain::default();
        let sum = |words: [T; K]| words[1..].iter().fold(words[0], |sum, &word| sum + word);
        if words[1..].iter().all(|word| word.is_zero()) {
            return Self::from_word(words[0]);
        }
        let settled = settle(a, words);
        if settled.iter().all(|word| word.is_finite()) {
            return Self(settled);
        }
        // Either the sum is not finite, or only a step toward it overflowed.
        let quarter = scale(a, words, T::narrow(0.25));
        let settled = scale(a, settle(a, quarter), T::narrow(4.0));
        let is_finite = settled.iter().all(|word| word.is_finite());
        Self(if is_finite { settled } else { single(a, sum(quarter) * T::infinity()) })
    }

    /// The words, largest first.
    #[inline]
    pub const fn words(self) -> [T; K] {
        self.0
    }

    /// One word as a number. Unlike `From`, it can make a `const`.
    ///
    /// ```
    /// # use multiword::Qd;
    /// const HALF: Qd = Qd::from_word(0.5);
    /// assert_eq!(HALF + HALF, 1.0);
    /// ```
    #[inline]
    pub const fn from_word(word: T) -> Self {
        const { assert!(2 <= K && K <= 4, "a MultiWord has 2, 3 or 4 words") };
        let mut words = [T::ZERO; K];
        words[0] = word;
        Self(words)
    }

    /// Whether this is NaN.
    #[inline]
    pub fn is_nan(self) -> bool {
        self.0[0].is_nan()
    }

    /// Whether this is an infinity of either sign.
    #[inline]
    pub fn is_infinite(self) -> bool {
        self.0[0].is_infinite()
    }

    /// Whether this is neither infinite nor NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.0[0].is_finite()
    }

    /// Whether the leading word is neither zero, subnormal, infinite nor NaN.
    #[inline]
    pub fn is_normal(self) -> bool {
        self.0[0].is_normal()
    }

    /// Whether the leading word is subnormal.
    #[inline]
    pub fn is_subnormal(self) -> bool {
        self.0[0].is_subnormal()
    }

    /// The category of the leading word.
    #[inline]
    pub fn classify(self) -> FpCategory {
        self.0[0].classify()
    }

    /// Whether the sign bit is clear, as it is for `0.0`.
    #[inline]
    pub fn is_sign_positive(self) -> bool {
        self.0[0].is_sign_positive()
    }

    /// Whether the sign bit is set, as it is for `-0.0`.
    #[inline]
    pub fn is_sign_negative(self) -> bool {
        self.0[0].is_sign_negative()
    }

    /// The absolute value.
    #[inline]
    pub fn abs(self) -> Self {
        if self.is_sign_negative() { -self } else { self }
    }

    /// 1 with this number's sign, or NaN.
    #[inline]
    pub fn signum(self) -> Self {
        Self::from_word(self.0[0].signum())
    }

    /// This magnitude with the sign of `sign`.
    #[inline]
    pub fn copysign(self, sign: Self) -> Self {
        if self.is_sign_negative() == sign.is_sign_negative() { self } else { -self }
    }
}

// A `const fn` cannot add through a trait, so each word type has its own.
macro_rules! from_normalised_words {
    ($($word:ty),*) => {$(
        impl<const K: usize> MultiWord<$word, K> {
            /// The number whose [`words`](Self::words) these are. Unlike `from_words`, it can make a `const`.
            ///
            /// # Panics
            /// If the words are not normalised. In a `const`, that is an error at compile time.
            ///
            /// ```
            /// # use multiword::Dd;
            /// const TENTH: Dd = Dd::from_normalised_words([0.1, -5.551115123125783e-18]);
            /// assert_eq!(TENTH.to_string(), "0.1");
            /// ```
            pub const fn from_normalised_words(words: [$word; K]) -> Self {
                let (mut number, mut at) = (Self::from_word(words[0]), 1);
                while at < K {
                    let (high, low) = (words[at - 1], words[at]);
                    assert!(low == 0.0 || (high.is_finite() && high + low == high), "the words are not normalised");
                    number.0[at] = low;
                    at += 1;
                }
                number
            }
        }
    )*};
}

from_normalised_words!(f32, f64);

impl<T: Word, const K: usize> Default for MultiWord<T, K> {
    #[inline]
    fn default() -> Self {
        Self::ZERO
    }
}
