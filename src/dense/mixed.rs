//! A matrix of a narrow type with vectors of a wider one.

use super::operand::{Columns, as_columns, from_columns};
use super::square::solve_refined;
use crate::blas;
use crate::element::{Element, Real};
use crate::error::Result;
use crate::shape::require;
use ndarray::{Array, Array2, ArrayRef, ArrayView2, Axis};

/// The rows that are widened at a time, for each column of the product, up to [`MOST_ROWS`].
const ROWS: usize = 32;
const MOST_ROWS: usize = 512;

#[track_caller]
pub fn solve<T: Element, U: Element, D: Columns>(
    a: ArrayView2<T>,
    b: &ArrayRef<U, D>,
) -> Result<Array<U, D>> {
    solve_refined(widened(a).view(), b)
}

#[track_caller]
pub fn multiply<T: Element, U: Element, D: Columns>(
    a: ArrayView2<T>,
    x: &ArrayRef<U, D>,
) -> Array<U, D> {
    require("matmul_mixed", a.ncols() == x.shape()[0], &[a.shape(), x.shape()]);
    let x = as_columns("matmul_mixed", a.t().dim(), x);
    let mut y = Array2::zeros((a.nrows(), x.ncols()));
    let rows = (ROWS * x.ncols()).clamp(ROWS, MOST_ROWS);
    for (a, mut y) in a.axis_chunks_iter(Axis(0), rows).zip(y.axis_chunks_iter_mut(Axis(0), rows)) {
        blas::gemm(U::one(), &widened(a), &x, U::zero(), &mut y);
    }
    from_columns(y)
}

fn widened<T: Element, U: Element>(a: ArrayView2<T>) -> Array2<U> {
    const {
        assert!(
            holds::<U::Real, T::Real>() && (U::IS_COMPLEX || !T::IS_COMPLEX),
            "the vectors' type must hold every value of the matrix's"
        )
    };
    a.mapv(T::convert)
}

/// Whether one type has the digits and the range of another. A word's size is its alignment.
const fn holds<Wide: Real, Narrow: Real>() -> bool {
    size_of::<Wide>() >= size_of::<Narrow>() && align_of::<Wide>() >= align_of::<Narrow>()
}
