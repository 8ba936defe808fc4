//! Checking, copying and scaling what users pass in.

use crate::element::Element;
use crate::element::size::{all_finite, exponent, ldexp, leading_abs, max_exponent};
use crate::error::{Error, Result};
use crate::shape::{as_batch, require};
use ndarray::{
    Array, Array2, ArrayRef, ArrayView2, ArrayViewMut2, Axis, Dimension, Ix1, Ix2, Order,
};

/// The dimension of a right-hand side: `Ix1` for a vector, or `Ix2` for several side by side.
pub trait Columns: Dimension {}
impl Columns for Ix1 {}
impl Columns for Ix2 {}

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

/// A solution with the dimension of its right-hand side.
pub fn from_columns<T, D: Columns>(x: Array2<T>) -> Array<T, D> {
    let x = if D::NDIM == Some(1) {
        x.remove_axis(Axis(1)).into_dimensionality()
    } else {
        x.into_dimensionality()
    };
    x.expect("one or two axes")
}

/// The size of the largest entry, if all are finite.
pub fn largest<T: Element>(a: ArrayView2<T>) -> Result<f64> {
    // As integers, NaN sorts above infinity, and the maximum vectorises.
    let largest = f64::from_bits(a.fold(0, |largest, &x| leading_abs(x).to_bits().max(largest)));
    if largest.is_finite() {
        return Ok(largest);
    }
    let ((row, column), _) =
        a.indexed_iter().find(|(_, x)| !leading_abs(**x).is_finite()).expect("it was seen");
    Err(Error::NotFinite { row, column })
}

pub fn check_right_hand_side<T: Element>(b: ArrayView2<T>) -> Result<()> {
    match largest(b) {
        Err(Error::NotFinite { row, .. }) => Err(Error::RightHandSideNotFinite { row }),
        _ => Ok(()),
    }
}

/// A result of finite input, unless it has overflowed.
pub fn in_range<T: Element, D: Dimension>(x: Array<T, D>) -> Result<Array<T, D>> {
    if all_finite(&x) { Ok(x) } else { Err(Error::Overflow) }
}

/// Converts an array, which costs no copy if the type stays.
pub fn converted<S: Element, T: Element, D: Dimension>(x: Array<S, D>) -> Array<T, D> {
    x.mapv_into_any(S::convert)
}

/// Where to bring a matrix's largest entry.
#[derive(Clone, Copy)]
pub enum Range {
    /// Up to where all words are normal, or just far enough down to leave room for growth.
    Safe,
    /// High, so that entries far below it keep their digits.
    Spectral,
}

impl Range {
    /// The even exponent to take out of a matrix whose largest entry has this size.
    pub fn excess<T: Element>(self, largest: f64) -> i32 {
        let (own, top) = (exponent(largest), max_exponent::<T::Real>());
        match self {
            Self::Safe if own < -8 => own & !1,
            Self::Safe => (own - (top - 32)).max(0) & !1,
            Self::Spectral => (own - top * 2 / 5) & !1,
        }
    }
}

/// A finite matrix to work on: the user's is `matrix * 2^exponent`.
pub struct Scaled<T> {
    pub matrix: Array2<T>,
    pub exponent: i32,
}

impl<T: Element> Scaled<T> {
    pub fn copy(a: ArrayView2<T>, order: Order, range: Range) -> Result<Self> {
        let by_rows = |a: ArrayView2<T>| a.as_standard_layout().into_owned();
        Self::new(
            if order.is_row_major() { by_rows(a) } else { by_rows(a.t()).reversed_axes() },
            range,
        )
    }

    /// The Hermitian matrix of a lower triangle, by columns. Its diagonal is taken as real.
    #[track_caller]
    pub fn hermitian(routine: &str, a: ArrayView2<T>, range: Range) -> Result<Self> {
        crate::shape::require_square(routine, a.shape());
        let mut matrix = a.to_owned();
        mirror(matrix.view_mut());
        if !matrix.t().is_standard_layout() {
            // The conjugate of a Hermitian matrix is its transpose.
            matrix = if matrix.is_standard_layout() {
                matrix
            } else {
                matrix.as_standard_layout().into_owned()
            };
            matrix = matrix.mapv_into(T::conjugate).reversed_axes();
        }
        // The first entry at fault is above the diagonal, and the user's is its mirror image.
        Self::new(matrix, range).map_err(|error| match error {
            Error::NotFinite { row, column } => Error::NotFinite { row: column, column: row },
            other => other,
        })
    }

    fn new(mut matrix: Array2<T>, range: Range) -> Result<Self> {
        let exponent = range.excess::<T>(largest(matrix.view())?);
        shift_all(&mut matrix, -exponent);
        Ok(Self { matrix, exponent })
    }
}

/// Fills the upper triangle from the lower, and makes the diagonal real.
pub fn mirror<T: Element>(mut a: ArrayViewMut2<T>) {
    let n = a.nrows();
    if n > 16 {
        let (top, bottom) = a.split_at(Axis(0), n / 2);
        let ((first, mut above), (below, second)) =
            (top.split_at(Axis(1), n / 2), bottom.split_at(Axis(1), n / 2));
        for (mut above, below) in
            above.axis_chunks_iter_mut(Axis(0), 8).zip(below.axis_chunks_iter(Axis(1), 8))
        {
            above.zip_mut_with(&below.t(), |above, below| *above = below.conjugate());
        }
        mirror(first);
        return mirror(second);
    }
    for i in 0..n {
        (0..i).for_each(|j| a[[j, i]] = a[[i, j]].conjugate());
    }
    a.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
}

pub fn shift_all<T: Element, D: Dimension>(a: &mut ArrayRef<T, D>, exponent: i32) {
    if exponent != 0 {
        a.mapv_inplace(|x| ldexp(x, exponent));
    }
}

/// Solves with a factor of `A / 2^exponent`, keeping each column of `b` in range meanwhile.
pub fn solve_scaled<T: Element>(
    b: ArrayView2<T>,
    exponent: i32,
    solve: impl FnOnce(Array2<T>) -> Array2<T>,
) -> Array2<T> {
    let sizes = b.fold_axis(Axis(0), 0.0, |&largest: &f64, &x| largest.max(leading_abs(x)));
    let excesses = sizes.mapv(|size| Range::Safe.excess::<T>(size));
    let mut x = solve(Array2::from_shape_fn(b.dim(), |(i, j)| ldexp(b[[i, j]], -excesses[j])));
    for (mut column, excess) in x.columns_mut().into_iter().zip(excesses) {
        shift_all(&mut column, excess - exponent);
    }
    x
}
