//! Cholesky factorization.

use super::condition::estimate;
use super::norm::rough_one_norm;
use super::prepare::{Columns, Range, Scaled, as_columns, from_columns, solve_scaled};
use super::{adjoint, divide, divide_by_adjoint, upper, work};
use crate::blas::Diagonal::NonUnit;
use crate::blas::Triangle::Upper;
use crate::blas::{self, Factor, halfway};
use crate::driver::threads;
use crate::element::Element;
use crate::element::SealedReal;
use crate::element::size::mul_add;
use crate::error::{Error, Result};
use ndarray::{Array, Array2, ArrayRef, ArrayView2, ArrayViewMut2, Axis};
use num_traits::Float;

/// `A = L L^H`, for a symmetric or Hermitian positive definite A.
///
/// ```
/// use multiword::{Td, prelude::*};
/// use ndarray::array;
///
/// let cholesky = array![[4, 0], [2, 10]].mapv(Td::from).cholesky()?;
/// assert_eq!(cholesky.l(), array![[2, 0], [1, 3]].mapv(Td::from));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cholesky<T> {
    /// In its upper triangle, `L^H` of `A / 2^exponent`.
    packed: Array2<T>,
    exponent: i32,
    one_norm: f64,
}

impl<T: Element> Cholesky<T> {
    #[track_caller]
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        let Scaled { matrix, exponent } = Scaled::hermitian("cholesky", a, Range::Safe)?;
        // The same matrix by rows, along which the work runs.
        let mut packed = matrix.reversed_axes();
        if T::IS_COMPLEX {
            packed.mapv_inplace(T::conjugate);
        }
        let one_norm = rough_one_norm(packed.view());
        threads::in_pool(work::<T>(a.dim()), || factor(packed.view_mut(), 0))?;
        Ok(Self { packed, exponent, one_norm })
    }

    /// The lower triangular factor.
    pub fn l(&self) -> Array2<T> {
        adjoint(upper(self.packed.view(), self.exponent / 2).view())
    }

    /// Solves `A x = b`, however near A is to singular. It panics if the shapes do not fit.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        from_columns(solve_scaled(as_columns("solve", self.packed.dim(), b), self.exponent, |b| {
            self.divide(b)
        }))
    }

    /// An estimate of the condition number in the 1-norm.
    pub fn condition(&self) -> f64 {
        estimate(self.packed.nrows(), self.one_norm, |b| self.divide(b), |b| self.divide(b))
    }

    fn divide(&self, mut b: Array2<T>) -> Array2<T> {
        divide_by_adjoint(Upper, NonUnit, self.packed.view(), b.view_mut());
        divide(Upper, NonUnit, self.packed.view(), b.view_mut());
        b
    }
}

/// Writes U over the upper triangle of `U^H U`, a block that starts at column `first` of the matrix.
fn factor<T: Element>(a: ArrayViewMut2<T>, first: usize) -> Result<()> {
    if a.nrows() <= 8 {
        return factor_small(a, first);
    }
    let half = halfway(a.nrows());
    let (top, bottom) = a.split_at(Axis(0), half);
    let ((mut u00, mut u01), (_, mut a11)) =
        (top.split_at(Axis(1), half), bottom.split_at(Axis(1), half));
    factor(u00.view_mut(), first)?;
    divide_by_adjoint(Upper, NonUnit, u00.view(), u01.view_mut());
    blas::multiply(
        -T::one(),
        Factor::adjoint(u01.view()),
        u01.view(),
        T::one(),
        a11.view_mut(),
        Some(Upper),
    );
    factor(a11, first + half)
}

fn factor_small<T: Element>(mut a: ArrayViewMut2<T>, first: usize) -> Result<()> {
    for i in 0..a.nrows() {
        for j in i..a.nrows() {
            let rest =
                (0..i).fold(a[[i, j]], |rest, k| mul_add(-a[[k, i]].conjugate(), a[[k, j]], rest));
            a[[i, j]] = match rest.real_part() {
                _ if i < j => rest.divide(a[[i, i]]),
                pivot if pivot.leading_f64() > 0.0 => T::from_real(pivot.sqrt()),
                _ => return Err(Error::NotPositiveDefinite { column: first + i }),
            };
        }
    }
    Ok(())
}
