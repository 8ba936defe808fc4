//! Dense factorizations and solvers. The methods that make them are in [`Linalg`](crate::prelude::Linalg).
//!
//! Each works on its own copy of the matrix, so every view gives the same bits. A right-hand side
//! is a vector, or a matrix of them side by side.

mod bidiagonal;
mod cholesky;
mod condition;
mod deferred;
mod eigen;
mod householder;
mod iteration;
mod ldl;
mod least_squares;
mod lu;
mod norm;
mod prepare;
mod qr;
mod refine;
mod rotations;
mod solve;
mod svd;
mod tridiagonal;

pub use cholesky::Cholesky;
pub use eigen::Eigh;
pub use ldl::Ldl;
pub use least_squares::LeastSquares;
pub use lu::{LogDeterminant, Lu};
pub use norm::Norm;
pub use prepare::Columns;
pub use qr::Qr;
pub use svd::Svd;

pub(crate) use eigen::{eigenvalues, eigh};
pub(crate) use least_squares::least_squares;
pub(crate) use norm::norm;
pub(crate) use refine::solve_refined;
pub(crate) use solve::{condition, determinant, inverse, log_determinant, solve};
pub(crate) use svd::{singular_values, svd};

use crate::blas::{self, Conjugate, Diagonal, Factor, Side, Triangle};
use crate::element::Element;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

/// `C = alpha A B + beta C`, computed along whichever lines of C are contiguous. Every matrix here
/// has a layout of our own choosing, so the choice does not depend on the user's.
fn multiply<'a, 'b, T: Element>(
    alpha: T,
    a: impl Into<Factor<'a, T>>,
    b: impl Into<Factor<'b, T>>,
    beta: T,
    c: ArrayViewMut2<T>,
) {
    let (a, b) = (a.into(), b.into());
    if c.strides()[0] < c.strides()[1] {
        blas::multiply(
            alpha,
            Factor(b.0.t(), b.1),
            Factor(a.0.t(), a.1),
            beta,
            c.reversed_axes(),
            None,
        );
    } else {
        blas::multiply(alpha, a, b, beta, c, None);
    }
}

/// `B = A^-1 B` for one triangle of A.
fn divide<T: Element>(
    triangle: Triangle,
    diagonal: Diagonal,
    a: ArrayView2<T>,
    mut b: ArrayViewMut2<T>,
) {
    blas::trsm(Side::Left, triangle, Conjugate::No, diagonal, T::one(), &a, &mut b);
}

/// `B = A^-H B` for one triangle of A.
fn divide_by_adjoint<T: Element>(
    triangle: Triangle,
    diagonal: Diagonal,
    a: ArrayView2<T>,
    mut b: ArrayViewMut2<T>,
) {
    blas::trsm(
        Side::Left,
        triangle.transposed(),
        Conjugate::Yes,
        diagonal,
        T::one(),
        &a.t(),
        &mut b,
    );
}

/// The upper triangle of `a`, times `2^exponent`.
fn upper<T: Element>(a: ArrayView2<T>, exponent: i32) -> Array2<T> {
    Array2::from_shape_fn(a.dim(), |(i, j)| {
        if i <= j { crate::element::size::ldexp(a[[i, j]], exponent) } else { T::zero() }
    })
}

fn adjoint<T: Element>(a: ArrayView2<T>) -> Array2<T> {
    Array2::from_shape_fn(a.t().dim(), |(i, j)| a[[j, i]].conjugate())
}

/// Exchanges two rows.
fn swap_rows<T>(mut a: ArrayViewMut2<T>, i: usize, j: usize) {
    if i != j {
        let (first, second) = a.multi_slice_mut((ndarray::s![i, ..], ndarray::s![j, ..]));
        ndarray::Zip::from(first).and(second).for_each(std::mem::swap);
    }
}

/// The rows of `b` in this order.
fn permuted<T: Element>(b: ArrayView2<T>, order: &[usize]) -> Array2<T> {
    Array2::from_shape_fn(b.dim(), |(i, j)| b[[order[i], j]])
}

/// The inverse of [`permuted`].
fn unpermuted<T: Element>(b: ArrayView2<T>, order: &[usize]) -> Array2<T> {
    let mut x = Array2::zeros(b.dim());
    for (row, &index) in b.outer_iter().zip(order) {
        x.row_mut(index).assign(&row);
    }
    x
}

/// The work of a factorization, for deciding on threads.
fn work<T: Element>((m, n): (usize, usize)) -> usize {
    (m * n).saturating_mul(m.min(n) * T::COST / 3)
}
