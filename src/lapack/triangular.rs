//! Solving with a triangular factor.

use crate::blas::{self, Conjugate, Diagonal, Side, Triangle};
use crate::element::Element;
use ndarray::ArrayRef2;

/// Which form of a matrix is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transpose {
    /// The matrix itself.
    No,
    /// Its transpose.
    Yes,
    /// Its conjugate transpose.
    Adjoint,
}

/// Writes `op(A)^-1 B` over B, where A is one triangle of `a` and `transpose` names `op`.
#[track_caller]
pub fn solve_triangular<T: Element>(
    triangle: Triangle,
    transpose: Transpose,
    diagonal: Diagonal,
    a: &ArrayRef2<T>,
    b: &mut ArrayRef2<T>,
) {
    let (a, triangle, conjugate) = match transpose {
        Transpose::No => (a.view(), triangle, Conjugate::No),
        Transpose::Yes => (a.t(), triangle.transposed(), Conjugate::No),
        Transpose::Adjoint => (a.t(), triangle.transposed(), Conjugate::Yes),
    };
    blas::trsm(Side::Left, triangle, conjugate, diagonal, T::one(), &a, b);
}
