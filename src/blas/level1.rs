//! Level 1: vectors.

use super::Conjugate;
use crate::driver::{reduce, sizes};
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, phase};
use crate::math::Op;
use crate::shape::require_same;
use crate::vector::Argument::{Array, Output, Value};
use crate::vector::apply;
use crate::view::View;
use ndarray::{Array1, ArrayRef, ArrayRef1, Axis, Dimension, Zip};
use num_traits::{Float, One};

/// `y = alpha x + y`, on arrays of any dimension.
#[track_caller]
pub fn axpy<T: Element, D: Dimension>(alpha: T, x: &ArrayRef<T, D>, y: &mut ArrayRef<T, D>) {
    require_same("axpy", &[x.shape(), y.shape()]);
    apply(Op::MulAdd, [Value(&alpha), Array(x), Output], y);
}

/// `x = alpha x`, on an array of any dimension.
pub fn scal<T: Element, D: Dimension>(alpha: T, x: &mut ArrayRef<T, D>) {
    apply(Op::Mul, [Value(&alpha), Output], x);
}

/// `x = x / divisor`, where a reciprocal could overflow.
pub(crate) fn divide_all<T: Element, D: Dimension>(divisor: T, x: &mut ArrayRef<T, D>) {
    apply(Op::Div, [Output, Value(&divisor)], x);
}

/// `y = x`.
#[track_caller]
pub fn copy<T: Element, D: Dimension>(x: &ArrayRef<T, D>, y: &mut ArrayRef<T, D>) {
    require_same("copy", &[x.shape(), y.shape()]);
    y.assign(x);
}

/// Exchanges `x` and `y`.
#[track_caller]
pub fn swap<T: Element, D: Dimension>(x: &mut ArrayRef<T, D>, y: &mut ArrayRef<T, D>) {
    require_same("swap", &[x.shape(), y.shape()]);
    Zip::from(x).and(y).for_each(std::mem::swap);
}

/// The sum of `x[i] y[i]`, with nothing conjugated.
#[track_caller]
pub fn dot<T: Element>(x: &ArrayRef1<T>, y: &ArrayRef1<T>) -> T {
    require_same("dot", &[x.shape(), y.shape()]);
    reduce::dot(T::table(), View::of(x), View::of(y), Conjugate::No).get()
}

/// The sum of `conj(x[i]) y[i]`.
#[track_caller]
pub fn dotc<T: Element>(x: &ArrayRef1<T>, y: &ArrayRef1<T>) -> T {
    require_same("dotc", &[x.shape(), y.shape()]);
    reduce::dot(T::table(), View::of(x), View::of(y), Conjugate::Yes).get()
}

/// The Euclidean norm, without overflow or underflow on the way.
pub fn nrm2<T: Element>(x: &ArrayRef1<T>) -> T::Real {
    reduce::norm(T::table(), View::of(x)).get()
}

/// The sum of the entries.
pub fn sum<T: Element>(x: &ArrayRef1<T>) -> T {
    reduce::sum(T::table(), View::of(x)).get()
}

/// The sum of `|re| + |im|` over the entries.
pub fn asum<T: Element>(x: &ArrayRef1<T>) -> T::Real {
    reduce::absolute_sum(T::table(), View::of(x)).get()
}

/// The index of the first NaN, or else of the first entry with the largest `|re| + |im|`.
/// An empty vector has none.
pub fn iamax<T: Element>(x: &ArrayRef1<T>) -> Option<usize> {
    let half = T::Real::from_double(0.5);
    let size = |x: T, factor| match T::IS_COMPLEX {
        true => x.real_part().abs() * factor + x.imaginary_part().abs() * factor,
        false => x.real_part().abs(),
    };
    let is_larger = |x: T, best: T| {
        let factor = if size(best, One::one()).is_finite() { One::one() } else { half };
        size(x, factor) > size(best, factor)
    };
    // The leading words rule out nearly every entry.
    let contenders = sizes::contenders(&T::table().format, View::of(x));
    contenders.reduce(|best, index| if is_larger(x[index], x[best]) { index } else { best })
}

/// A plane rotation: `c a + s b = r` and `c b - conj(s) a = 0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rotation<T: Element> {
    /// The cosine, which is never negative.
    pub c: T::Real,
    /// The sine.
    pub s: T,
    /// What `a` becomes. It keeps the sign or phase of `a`.
    pub r: T,
}

/// The rotation that turns `(a, b)` into `(r, 0)`, without overflow or underflow on the way.
///
/// ```
/// # use multiword::{Dd, blas};
/// assert_eq!(blas::rotg(Dd::from(3), Dd::from(4)).r, 5.0);
/// ```
pub fn rotg<T: Element>(a: T, b: T) -> Rotation<T> {
    if b.is_zero() {
        return Rotation { c: One::one(), s: T::zero(), r: a };
    }
    let scale = exponent(leading_abs(a).max(leading_abs(b)));
    let (a, b) = (ldexp(a, -scale), ldexp(b, -scale));
    let (size, length) = (a.modulus(), a.modulus().hypot(b.modulus()));
    let phase = phase(a);
    let s = (phase * b.conjugate()).divide(T::from_real(length));
    Rotation { c: size / length, s, r: ldexp(phase.times_real(length), scale) }
}

/// Rotates each pair: `x = c x + s y` and `y = c y - conj(s) x`.
#[track_caller]
pub fn rot<T: Element>(x: &mut ArrayRef1<T>, y: &mut ArrayRef1<T>, c: T::Real, s: T) {
    const CHUNK: usize = 512;
    require_same("rot", &[x.shape(), y.shape()]);
    let (c, mut buffer) = (T::from_real(c), Array1::zeros(x.len().min(CHUNK)));
    for (mut x, mut y) in
        x.axis_chunks_iter_mut(Axis(0), CHUNK).zip(y.axis_chunks_iter_mut(Axis(0), CHUNK))
    {
        let mut from_x = buffer.slice_axis_mut(Axis(0), (..x.len()).into());
        apply(Op::Mul, [Value(&-s.conjugate()), Array(&x)], &mut from_x);
        scal(c, &mut x);
        axpy(s, &y, &mut x);
        apply(Op::MulAdd, [Value(&c), Output, Array(&from_x)], &mut y);
    }
}
