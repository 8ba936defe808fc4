//! Small steps on any element: approximate sizes for choosing pivots, and exact scaling to stay in range.

pub use crate::arith::exponent;

use super::{Element, Real, SealedReal};
use crate::driver::sizes;
use ndarray::{ArrayRef, Dimension};
use num_traits::{Float, Zero};

/// The larger part of an entry, to about 16 digits. NaN if either part is.
#[inline]
pub fn leading_abs<T: Element>(x: T) -> f64 {
    if T::IS_COMPLEX {
        sizes::larger_part(leading_parts(x))
    } else {
        x.real_part().leading_f64().abs()
    }
}

/// The absolute value, to about 16 digits.
#[inline]
pub fn leading_modulus<T: Element>(x: T) -> f64 {
    sizes::modulus(leading_parts(x))
}

/// The real and imaginary parts, to about 16 digits.
#[inline]
pub fn leading_parts<T: Element>(x: T) -> [f64; 2] {
    [x.real_part().leading_f64(), x.imaginary_part().leading_f64()]
}

/// Whether no entry is infinite or NaN.
pub fn all_finite<T: Element, D: Dimension>(x: &ArrayRef<T, D>) -> bool {
    x.fold(true, |all, &x| all & leading_abs(x).is_finite())
}

/// `x * y + c`, fused if it is real.
#[inline]
pub fn mul_add<T: Element>(x: T, y: T, c: T) -> T {
    if T::IS_COMPLEX {
        x * y + c
    } else {
        T::from_real(x.real_part().mul_add(y.real_part(), c.real_part()))
    }
}

/// The exponent of the largest finite value.
#[inline]
pub fn max_exponent<R: Real>() -> i32 {
    R::table().format.max_exponent
}

/// The type's `epsilon`.
#[inline]
pub fn epsilon<T: Element>() -> f64 {
    T::Real::epsilon().leading_f64()
}

/// `x * 2^exponent`.
#[inline]
pub fn ldexp<T: Element>(x: T, exponent: i32) -> T {
    let imaginary =
        if T::IS_COMPLEX { x.imaginary_part().ldexp(exponent) } else { x.imaginary_part() };
    T::from_parts(x.real_part().ldexp(exponent), imaginary)
}

/// `x / |x|`, and 1 for a zero.
#[inline]
pub fn phase<T: Element>(x: T) -> T {
    if x.is_zero() {
        T::one()
    } else if T::IS_COMPLEX && !x.imaginary_part().is_zero() {
        let x = ldexp(x, -exponent(leading_abs(x)));
        let modulus = x.modulus();
        T::from_parts(x.real_part() / modulus, x.imaginary_part() / modulus)
    } else {
        T::from_real(x.real_part().signum())
    }
}
