//! What users pass in and get back: shapes of right-hand sides, and checks on the entries.

use crate::driver::sizes;
use crate::element::Element;
use crate::element::size::{all_finite, epsilon, leading_abs};
use crate::error::{Error, Result};
use crate::shape::{as_batch, require};
use crate::view::{Trapezoid, Triangle, View};
use ndarray::{
    Array, Array2, ArrayRef, ArrayView1, ArrayView2, ArrayViewMut2, Axis, Dimension, Ix1, Ix2, s,
};

/// The dimension of a right-hand side: `Ix1` for a vector, or `Ix2` for several side by side.
/// The trait is sealed.
pub trait Columns: Dimension + Sealed {}
impl Columns for Ix1 {}
impl Columns for Ix2 {}

pub trait Sealed {}
impl Sealed for Ix1 {}
impl Sealed for Ix2 {}

/// A right-hand side as a matrix. It panics unless that has the rows of a matrix of this shape.
#[track_caller]
pub fn as_columns<'a, T, D: Columns>(
    routine: &str,
    (m, n): (usize, usize),
    b: &'a ArrayRef<T, D>,
) -> ArrayView2<'a, T> {
    require(routine, b.shape()[0] == m, &[&[m, n], b.shape()]);
    as_batch(b, Axis(1)).index_axis_move(Axis(0), 0)
}

/// [`as_columns`], to write to.
#[track_caller]
pub fn as_columns_mut<'a, T, D: Columns>(
    routine: &str,
    (m, n): (usize, usize),
    b: &'a mut ArrayRef<T, D>,
) -> ArrayViewMut2<'a, T> {
    require(routine, b.shape()[0] == m, &[&[m, n], b.shape()]);
    let b = b.view_mut();
    if D::NDIM == Some(1) {
        b.insert_axis(Axis(1)).into_dimensionality()
    } else {
        b.into_dimensionality()
    }
    .expect("one or two axes")
}

/// A solution with the dimension of its right-hand side.
pub fn from_columns<T, D: Columns>(x: Array2<T>) -> Array<T, D> {
    if D::NDIM == Some(1) {
        x.remove_axis(Axis(1)).into_dimensionality()
    } else {
        x.into_dimensionality()
    }
    .expect("one or two axes")
}

/// The entries of a matrix that a routine reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    /// The lower triangle, which stands for a Hermitian matrix.
    Lower,
}

impl Part {
    /// The first row of a column that is read.
    pub fn top(self, column: usize) -> usize {
        if self == Self::Lower { column } else { 0 }
    }

    pub fn trapezoid(self) -> Option<Trapezoid> {
        (self == Self::Lower).then(|| Triangle::Lower.into())
    }

    /// Folds over the entries, in no fixed order.
    pub fn fold<T: Copy, B>(self, a: ArrayView2<T>, start: B, step: impl Fn(B, T) -> B) -> B {
        let step = |total, &x: &T| step(total, x);
        match self {
            Self::Whole => a.fold(start, step),
            Self::Lower => {
                (0..a.ncols()).fold(start, |total, j| a.slice(s![j.., j]).fold(total, step))
            }
        }
    }
}

/// The size of the largest entry, if all are finite.
pub fn largest<T: Element>(a: ArrayView2<T>, part: Part) -> Result<f64> {
    let largest = sizes::largest(&T::table().format, View::of(&a), part.trapezoid());
    if largest.is_finite() {
        return Ok(largest);
    }
    let is_at_fault = |((i, j), x): &(_, &T)| *i >= part.top(*j) && !leading_abs(**x).is_finite();
    let ((row, column), _) = a.indexed_iter().find(is_at_fault).expect("it was seen");
    Err(Error::NotFinite { row, column })
}

pub fn check_right_hand_side<T: Element>(b: ArrayView2<T>) -> Result<()> {
    match largest(b, Part::Whole) {
        Err(Error::NotFinite { row, .. }) => Err(Error::RightHandSideNotFinite { row }),
        _ => Ok(()),
    }
}

/// Refuses a lower triangle whose diagonal has an imaginary part that rounding cannot explain.
///
/// Data that was formed in `f64` and then widened has the rounding of `f64`, and a row that cancelled
/// has that of the `largest` entry.
pub fn check_real_diagonal<T: Element>(a: ArrayView2<T>, largest: f64) -> Result<()> {
    let size = |line: ArrayView1<T>| line.fold(0.0, |size, &x| leading_abs(x).max(size));
    let is_complex = |&k: &usize| {
        let imaginary = leading_abs(a[[k, k]].imaginary_part());
        let row = || size(a.slice(s![k, ..k])).max(size(a.slice(s![k.., k])));
        imaginary > 64.0 * a.nrows() as f64 * epsilon::<T>() * largest
            && imaginary > (1000.0 * epsilon::<T>()).max(1e-12) * row()
    };
    (0..a.nrows()).find(is_complex).map_or(Ok(()), |column| Err(Error::NotHermitian { column }))
}

/// A result of finite input, unless it has overflowed.
pub fn in_range<T: Element, D: Dimension>(x: Array<T, D>) -> Result<Array<T, D>> {
    if all_finite(&x) { Ok(x) } else { Err(Error::Overflow) }
}
