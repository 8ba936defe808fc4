//! What the formulas are written over.

use super::batch::Mask;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Real numbers in lanes: a [`Batch`](super::batch::Batch), or one number with an
/// [`Extended`](super::extended::Extended) exponent. Operands have the same lanes and words.
pub trait Reals:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The words in each number.
    fn words(self) -> usize;
    /// The same numbers, rounded or padded to so many words.
    fn with_words(self, words: usize) -> Self;
    /// The numbers rounded to one word fewer, and what that rounding leaves.
    fn split_guard(self) -> (Self, Self);
    /// `value` in each lane.
    fn constant(self, value: f64) -> Self;

    /// The lanes whose leading word meets `predicate`.
    fn test(self, predicate: impl Fn(f64) -> bool) -> Mask;
    fn select(mask: &Mask, yes: Self, no: Self) -> Self;
    fn copysign(self, sign: Self) -> Self;

    fn mul_add(self, y: Self, c: Self) -> Self;
    /// `a b + c d + constant`, accurate relative to itself whatever cancels.
    fn sum_of_products(products: [[Self; 2]; 2], constant: f64) -> Self;
    fn sqrt(self) -> Self;
    fn exp(self) -> Self;
    fn sinh(self) -> Self;
    fn sin_cos(self) -> (Self, Self);
    fn ln_1p(self) -> Self;
    fn atan2(self, x: Self) -> Self;

    fn abs(self) -> Self {
        self.copysign(self.constant(1.0))
    }

    fn plus(self, term: f64) -> Self {
        self + self.constant(term)
    }

    fn times(self, factor: f64) -> Self {
        self * self.constant(factor)
    }

    /// [`Reals::times`] a power of two, for a result that is far from either end of the range.
    fn scale(self, power_of_two: f64) -> Self {
        self.times(power_of_two)
    }

    /// `e^self` in one word fewer. The exponential turns its argument's absolute error into a
    /// relative one, so a large argument needs a guard word.
    fn guarded_exp(self) -> Self {
        let (rounded, rest) = self.split_guard();
        rounded.exp() * rest.plus(1.0)
    }
}
