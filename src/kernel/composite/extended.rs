//! One real number with an exponent of its own, so that no step of a formula leaves the range.
//!
//! An infinity counts as a huge finite number. A formula then gives its limit at infinity, with the
//! signs of its zeros, where IEEE arithmetic would give NaN.

use super::Reals;
use super::batch::{Batch, Mask};
use crate::arith::{exp2i, exponent};
use crate::math::constants::LN_2;
use crate::math::dyadic::Dyadic;
use crate::math::elementary::Function;
use dashu_int::ops::{BitTest, UnsignedAbs};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// The exponent of an infinity. Even its square root is beyond any product of finite arguments.
const INFINITE: i64 = 1 << 14;
/// The exponent of a zero, which is below any other.
const ZERO: i64 = i64::MIN / 4;
/// Below this exponent, a sine and its like equal their argument in five words.
const TINY: i64 = -300;

/// `significand * 2^exponent`.
///
/// The significand is brought near 1 when it is used, not when it is made. An argument thus reaches
/// [`Reals::sum_of_products`] and [`Reals::sin_cos`] with all its words, however far apart they are.
#[derive(Clone, Copy)]
pub struct Extended<'a> {
    significand: Batch<'a>,
    exponent: i64,
}

impl<'a> Extended<'a> {
    /// From a batch of one lane.
    pub fn new(significand: Batch<'a>) -> Self {
        Self { significand, exponent: 0 }
    }

    /// The number in the usual range, which it may overflow or underflow.
    pub fn value(self) -> Batch<'a> {
        self.significand.ldexp(self.exponent)
    }

    /// The same number, with a finite significand.
    fn finite(self) -> Self {
        match self.significand.leading(0) {
            leading if leading.is_infinite() => Self {
                significand: self.significand.constant(leading.signum()),
                exponent: INFINITE,
            },
            _ => self,
        }
    }

    /// The significand near 1, unless it is zero or NaN, and its exponent.
    #[inline(never)]
    fn parts(self) -> (Batch<'a>, i64) {
        let Self { significand, exponent: outer } = self.finite();
        match significand.leading(0) {
            0.0 => (significand, ZERO),
            leading if leading.is_nan() => (significand, 0),
            leading => {
                let own = i64::from(exponent(leading));
                (significand.ldexp(-own), outer + own)
            }
        }
    }

    /// Both significands under the larger exponent.
    fn aligned(self, other: Self) -> (Batch<'a>, Batch<'a>, i64) {
        let ((x, x_exponent), (y, y_exponent)) = (self.parts(), other.parts());
        let exponent = x_exponent.max(y_exponent);
        (x.ldexp(x_exponent - exponent), y.ldexp(y_exponent - exponent), exponent)
    }

    /// A function that is the identity near zero, where its argument's value could underflow.
    fn identity_near_zero(self, function: Function) -> Self {
        if self.parts().1 < TINY { self } else { Self::new(self.value().function(function)) }
    }
}

impl Add for Extended<'_> {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        let (x, y, exponent) = self.aligned(other);
        Self { significand: x + y, exponent }
    }
}

impl Sub for Extended<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Extended<'_> {
    type Output = Self;

    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        let ((x, x_exponent), (y, y_exponent)) = (self.parts(), other.parts());
        Self { significand: x * y, exponent: x_exponent + y_exponent }
    }
}

impl Div for Extended<'_> {
    type Output = Self;

    #[inline(never)]
    fn div(self, other: Self) -> Self {
        let ((x, x_exponent), (y, y_exponent)) = (self.parts(), other.parts());
        Self { significand: x / y, exponent: x_exponent - y_exponent }
    }
}

impl Neg for Extended<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { significand: -self.significand, ..self }
    }
}

impl Reals for Extended<'_> {
    fn words(self) -> usize {
        self.significand.words()
    }

    fn with_words(self, words: usize) -> Self {
        Self { significand: self.significand.with_words(words), ..self }
    }

    fn split_guard(self) -> (Self, Self) {
        let (rounded, rest) = self.significand.split_guard();
        (Self { significand: rounded, ..self }, Self { significand: rest, ..self })
    }

    fn constant(self, value: f64) -> Self {
        Self::new(self.significand.constant(value))
    }

    fn test(self, predicate: impl Fn(f64) -> bool) -> Mask {
        let (significand, exponent) = self.parts();
        let leading = significand.leading(0) * exp2i(exponent.clamp(-1000, 1000) as i32);
        Mask::new([predicate(leading)].into_iter())
    }

    fn select(mask: &Mask, yes: Self, no: Self) -> Self {
        if mask.get(0) { yes } else { no }
    }

    fn copysign(self, sign: Self) -> Self {
        Self { significand: self.significand.copysign(sign.significand), ..self }
    }

    fn mul_add(self, y: Self, c: Self) -> Self {
        self * y + c
    }

    #[inline(never)]
    fn sum_of_products(products: [[Self; 2]; 2], constant: f64) -> Self {
        let [[a, b], [c, d]] = products;
        let rounded = a * b + c * d;
        let factors = products.map(|pair| pair.map(Self::finite));
        let sum = Batch::exact_sum(
            factors.map(|pair| pair.map(|x| (x.significand.lane(0), x.exponent))),
            constant,
        );
        // Integers have neither NaN nor a signed zero.
        let leading = rounded.significand.leading(0);
        if leading.is_nan() || (leading == 0.0 && sum.integer.is_zero()) {
            return rounded;
        }
        let bits = (&sum.integer).unsigned_abs().bit_len() as isize;
        let significand = Dyadic { integer: sum.integer, exponent: -bits }.to_words();
        Self {
            significand: a.significand.repeat(&significand),
            exponent: (sum.exponent + bits) as i64,
        }
    }

    #[inline(never)]
    fn sqrt(self) -> Self {
        let (significand, exponent) = self.parts();
        Self { significand: significand.ldexp(exponent & 1).sqrt(), exponent: exponent >> 1 }
    }

    #[inline(never)]
    fn exp(self) -> Self {
        // Past this, no finite factor brings the result back into range.
        const LIMIT: f64 = 4096.0;
        let x = match self.value() {
            x if x.leading(0).abs() > LIMIT => x.constant(LIMIT).copysign(x),
            x => x,
        };
        let doublings = (x.leading(0) / LN_2[0]) as i64;
        let wide = x.with_words(x.words() + 1);
        let rest = wide.repeat(&LN_2).mul_add(wide.constant(-doublings as f64), wide);
        Self { significand: rest.with_words(x.words()).exp(), exponent: doublings }
    }

    #[inline(never)]
    fn sinh(self) -> Self {
        if self.test(|x| x.abs() > 300.0).all() {
            self.abs().exp().times(0.5).copysign(self)
        } else {
            self.identity_near_zero(Function::Sinh)
        }
    }

    #[inline(never)]
    fn sin_cos(self) -> (Self, Self) {
        (self.identity_near_zero(Function::Sin), Self::new(self.value().function(Function::Cos)))
    }

    #[inline(never)]
    fn ln_1p(self) -> Self {
        let (significand, exponent) = self.parts();
        if exponent > INFINITE / 2 {
            self.constant(f64::INFINITY)
        } else if exponent > -TINY {
            let doublings = significand.constant((exponent + TINY) as f64);
            Self::new(doublings.mul_add(doublings.repeat(&LN_2), significand.ldexp(-TINY).ln_1p()))
        } else {
            self.identity_near_zero(Function::Ln1p)
        }
    }

    #[inline(never)]
    fn atan2(self, x: Self) -> Self {
        if x.significand.leading(0) > 0.0 && self.parts().1 - x.parts().1 < TINY {
            return self / x;
        }
        let (y, x, _) = self.aligned(x);
        Self::new(y.atan2(x))
    }
}
