//! The solves that every factorization offers.

use super::operand::{Columns, as_columns_mut};
use super::scaling::solve_in_range;
use crate::blas::{Diagonal, Triangle};
use crate::element::Element;
use crate::lapack::{self, Transpose};
use ndarray::{Array, ArrayRef, ArrayRef2, ArrayView2};

/// Solves on a copy of `b`, with factors of `A / 2^exponent` for an A of this shape.
#[track_caller]
pub fn solve_copy<T: Element, D: Columns>(
    shape: (usize, usize),
    exponent: i32,
    b: &ArrayRef<T, D>,
    solve: impl FnOnce(&mut ArrayRef2<T>),
) -> Array<T, D> {
    let mut x = b.as_standard_layout().into_owned();
    solve_in_range(&mut as_columns_mut("solve", shape, &mut x), exponent, solve);
    x
}

/// Solves with one triangle of `factors * 2^exponent`.
#[track_caller]
pub fn solve_triangle<T: Element, D: Columns>(
    factors: ArrayView2<T>,
    exponent: i32,
    (triangle, transpose, diagonal): (Triangle, Transpose, Diagonal),
    b: &ArrayRef<T, D>,
) -> Array<T, D> {
    solve_copy(factors.dim(), exponent, b, |b| {
        lapack::solve_triangular(triangle, transpose, diagonal, &factors, b);
    })
}
