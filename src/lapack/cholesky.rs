//! Cholesky factorization.

use super::{Transpose, factorization_work, solve_triangular};
use crate::blas::Diagonal::NonUnit;
use crate::blas::Triangle::{Lower, Upper};
use crate::blas::{self, Factor, Triangle, halfway};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::mul_add;
use crate::error::{Error, Result};
use crate::shape::{require, require_square};
use ndarray::{ArrayRef2, ArrayViewMut2, Axis};
use num_traits::{Float, Zero};

/// The largest block that is factored on scalars.
const SMALL: usize = 8;

/// `A = L L^H` or `A = U^H U`, over one triangle of a Hermitian matrix (`potrf`). It is fastest on the
/// upper triangle of a matrix stored by rows, or the lower of one stored by columns.
///
/// It stops with [`Error::NotPositiveDefinite`] at a pivot that is not positive.
#[track_caller]
pub fn cholesky<T: Element>(triangle: Triangle, a: &mut ArrayRef2<T>) -> Result<()> {
    let n = require_square("cholesky", a.shape());
    cholesky_partial(triangle, a, n)
}

/// [`cholesky`] for the first `steps` rows and columns. The rest of the triangle becomes the Schur
/// complement: the step of a multifrontal method.
#[track_caller]
pub fn cholesky_partial<T: Element>(
    triangle: Triangle,
    a: &mut ArrayRef2<T>,
    steps: usize,
) -> Result<()> {
    require(
        "cholesky_partial",
        steps <= require_square("cholesky_partial", a.shape()),
        &[a.shape(), &[steps]],
    );
    // The transpose of A is its conjugate, whose U is the transpose of A's L.
    let a = if triangle == Upper { a.view_mut() } else { a.view_mut().reversed_axes() };
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        if steps == a.nrows() { factor(a, 0) } else { eliminate(a, steps, 0).map(drop) }
    })
}

/// Writes `A^-1 B` over B, given what [`cholesky`] made of A (`potrs`).
#[track_caller]
pub fn cholesky_solve<T: Element>(triangle: Triangle, factor: &ArrayRef2<T>, b: &mut ArrayRef2<T>) {
    let forms = match triangle {
        Lower => [Transpose::No, Transpose::Adjoint],
        Upper => [Transpose::Adjoint, Transpose::No],
    };
    for transpose in forms {
        solve_triangular(triangle, transpose, NonUnit, factor, b);
    }
}

/// Writes U over the upper triangle of a block that starts at column `first` of the matrix.
fn factor<T: Element>(a: ArrayViewMut2<T>, first: usize) -> Result<()> {
    if a.nrows() <= SMALL {
        return factor_small(a, first);
    }
    let half = halfway(a.nrows());
    factor(eliminate(a, half, first)?, first + half)
}

/// Computes the first `steps` rows of U, and returns the Schur complement.
fn eliminate<T: Element>(
    a: ArrayViewMut2<'_, T>,
    steps: usize,
    first: usize,
) -> Result<ArrayViewMut2<'_, T>> {
    let (top, bottom) = a.split_at(Axis(0), steps);
    let ((mut u00, mut u01), (_, mut a11)) =
        (top.split_at(Axis(1), steps), bottom.split_at(Axis(1), steps));
    factor(u00.view_mut(), first)?;
    solve_triangular(Upper, Transpose::Adjoint, NonUnit, &u00, &mut u01);
    let u01 = u01.view();
    blas::multiply(-T::one(), Factor::adjoint(u01), u01, T::one(), a11.view_mut(), Some(Upper));
    Ok(a11)
}

fn factor_small<T: Element>(mut a: ArrayViewMut2<T>, first: usize) -> Result<()> {
    for i in 0..a.nrows() {
        for j in i..a.nrows() {
            let rest =
                (0..i).fold(a[[i, j]], |rest, k| mul_add(-a[[k, i]].conjugate(), a[[k, j]], rest));
            a[[i, j]] = match rest.real_part() {
                _ if i < j => rest.divide(a[[i, i]]),
                pivot if pivot > Zero::zero() => T::from_real(pivot.sqrt()),
                _ => return Err(Error::NotPositiveDefinite { column: first + i }),
            };
        }
    }
    Ok(())
}
