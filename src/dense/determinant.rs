//! Determinants, whose products of pivots can pass any range on the way.

use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, phase};
use num_traits::{Float, FloatConst};

/// A determinant as `sign * exp(ln_abs)`, which holds it whatever its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogDeterminant<T: Element> {
    /// 1 or -1, a complex number of modulus 1, or 0 for a singular matrix.
    pub sign: T,
    /// The natural logarithm of the absolute value.
    pub ln_abs: T::Real,
}

/// `significand * 2^exponent`, with a significand near 1, or zero.
#[derive(Clone, Copy)]
pub struct Determinant<T> {
    significand: T,
    exponent: i64,
}

impl<T: Element> Determinant<T> {
    /// The product of some pivots, times `2^exponent`.
    pub fn of(pivots: impl IntoIterator<Item = T>, exponent: i64) -> Self {
        pivots.into_iter().fold(Self { significand: T::one(), exponent }, Self::times)
    }

    fn times(self, pivot: T) -> Self {
        let split = |x: T| (ldexp(x, -exponent(leading_abs(x))), exponent(leading_abs(x)));
        let (pivot, own) = split(pivot);
        let (significand, carried) = split(self.significand * pivot);
        Self { significand, exponent: self.exponent + i64::from(own + carried) }
    }

    /// With the sign of the permutation that puts index `order[i]` in place `i`.
    pub fn permuted(self, order: &[usize]) -> Self {
        let (mut order, mut significand) = (order.to_vec(), self.significand);
        for i in 0..order.len() {
            while order[i] != i {
                let target = order[i];
                order.swap(i, target);
                significand = -significand;
            }
        }
        Self { significand, ..self }
    }

    pub fn convert<U: Element>(self) -> Determinant<U> {
        Determinant { significand: self.significand.convert(), exponent: self.exponent }
    }

    pub fn value(self) -> T {
        ldexp(self.significand, self.exponent.clamp(-2200, 2200) as i32)
    }

    pub fn logarithm(self) -> LogDeterminant<T> {
        if self.significand.is_zero() {
            return LogDeterminant { sign: T::zero(), ln_abs: Float::neg_infinity() };
        }
        let ln_abs = match self.exponent {
            // Near 1 the two terms would cancel.
            -2..=2 => self.value().modulus().ln(),
            exponent => T::Real::LN_2()
                .mul_add(T::Real::from_double(exponent as f64), self.significand.modulus().ln()),
        };
        LogDeterminant { sign: phase(self.significand), ln_abs }
    }
}
