//! QR factorization, with and without column pivoting.

use super::copy::{copy, padded, scattered, upper};
use super::operand::{Columns, Part, as_columns, as_columns_mut, from_columns, largest};
use super::scaling::{Range, Scaled, solve_in_range};
use super::substitution::solve_triangle;
use crate::blas::Diagonal::NonUnit;
use crate::blas::Triangle::Upper;
use crate::element::Element;
use crate::error::{Error, Result};
use crate::lapack::{self, Transpose};
use crate::shape::require;
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, ArrayView2, Order, s};
use std::ops::DerefMut;

/// `A P = Q R`, where Q has orthonormal columns and R is upper triangular.
///
/// Both are thin: for an `m` by `n` matrix their inner dimension is the smaller of the two. Without
/// pivoting, P is the identity. Its solves check nothing, and panic if the shapes do not fit.
///
/// ```
/// use multiword::{Qd, prelude::*};
/// use ndarray::array;
///
/// let qr = array![[3], [4]].mapv(Qd::from).qr()?;
/// assert_eq!(qr.r()[[0, 0]].abs(), 5.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Qr<T, M = Array2<T>> {
    factors: Scaled<M>,
    tau: Vec<T>,
    order: Vec<usize>,
}

impl<T: Element> Qr<T> {
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        Self::in_place(copy(a, Part::Whole, Order::ColumnMajor))
    }

    pub(crate) fn pivoted(a: ArrayView2<T>) -> Result<Self> {
        Self::pivoted_in_place(copy(a, Part::Whole, Order::ColumnMajor))
    }
}

impl<T: Element, M: DerefMut<Target = ArrayRef2<T>>> Qr<T, M> {
    /// Factors an array or a mutable view in its own memory, fastest if that is stored by columns.
    /// Its entries are lost, unless one is not finite.
    pub fn in_place(a: M) -> Result<Self> {
        Self::of(a, |a, tau, _| lapack::qr(a, tau))
    }

    /// [`in_place`](Self::in_place), with column pivoting.
    pub fn pivoted_in_place(a: M) -> Result<Self> {
        Self::of(a, lapack::qr_pivoted)
    }

    fn of(a: M, factor: fn(&mut ArrayRef2<T>, &mut [T], &mut [usize])) -> Result<Self> {
        let ((m, n), mut factors) = (a.dim(), Scaled::in_place(a, Part::Whole, Range::Safe)?);
        let (mut tau, mut pivots) = (vec![T::zero(); m.min(n)], Vec::from_iter(0..m.min(n)));
        factor(&mut factors.matrix, &mut tau, &mut pivots);
        largest(factors.matrix.slice(s![..tau.len(), ..]), Part::Whole).or(Err(Error::Overflow))?;
        Ok(Self { factors, tau, order: lapack::permutation(&pivots, n) })
    }

    /// The factor with orthonormal columns.
    pub fn q(&self) -> Array2<T> {
        let mut q = padded::<T, T>(Array2::eye(self.tau.len()).view(), self.factors.matrix.nrows());
        lapack::apply_q(Transpose::No, &self.factors.matrix, &self.tau, &mut q);
        q
    }

    /// The upper triangular factor. With pivoting, its diagonal falls in magnitude.
    pub fn r(&self) -> Array2<T> {
        upper(self.top(), self.factors.exponent)
    }

    /// Column `j` of `Q R` is column `permutation()[j]` of A.
    pub fn permutation(&self) -> &[usize] {
        &self.order
    }

    /// Multiplies `b` by Q, its transpose or its adjoint, without forming it. Here Q is square, of as many
    /// rows as A, and [`q`](Self::q) is its first columns.
    ///
    /// ```
    /// use multiword::{Dd, dense::Transpose, prelude::*};
    /// use ndarray::array;
    ///
    /// let mut b = array![0, 2].mapv(Dd::from);
    /// array![[0], [5]].mapv(Dd::from).qr()?.apply_q(Transpose::Adjoint, &mut b);
    /// assert_eq!(b.mapv(Dd::abs), array![2, 0].mapv(Dd::from));
    /// # Ok::<(), multiword::Error>(())
    /// ```
    #[track_caller]
    pub fn apply_q<D: Columns>(&self, transpose: Transpose, b: &mut ArrayRef<T, D>) {
        let mut b = as_columns_mut("apply_q", self.factors.matrix.dim(), b);
        solve_in_range(&mut b, 0, |b| {
            lapack::apply_q(transpose, &self.factors.matrix, &self.tau, b)
        });
    }

    /// Solves with [`r`](Self::r) alone, or with its transpose or adjoint. A must not be wide.
    #[track_caller]
    pub fn solve_r<D: Columns>(&self, transpose: Transpose, b: &ArrayRef<T, D>) -> Array<T, D> {
        require("solve_r", self.top().is_square(), &[self.top().shape(), b.shape()]);
        solve_triangle(self.top(), self.factors.exponent, (Upper, transpose, NonUnit), b)
    }

    /// The least-squares solution of `A x = b`, and for a wide matrix the one of least norm.
    ///
    /// It takes A to have full rank, and divides by zero if R says otherwise; `lstsq` does not.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        let (m, n) = self.factors.matrix.dim();
        let mut x = padded::<T, T>(as_columns("solve", (m, n), b), m.max(n));
        solve_in_range(&mut x, self.factors.exponent, |x| {
            lapack::apply_q(
                Transpose::Adjoint,
                &self.factors.matrix,
                &self.tau,
                &mut x.slice_mut(s![..m, ..]),
            );
            if m >= n {
                return lapack::solve_triangular(
                    Upper,
                    Transpose::No,
                    NonUnit,
                    &self.top(),
                    &mut x.slice_mut(s![..n, ..]),
                );
            }
            // With `R^H = Z S`, the solution of least norm is `Z S^-H` times the right-hand side.
            let (mut turned, mut tau) =
                (upper(self.top(), 0).mapv_into(T::conjugate).reversed_axes(), vec![T::zero(); m]);
            lapack::qr(&mut turned, &mut tau);
            lapack::solve_triangular(
                Upper,
                Transpose::Adjoint,
                NonUnit,
                &turned.slice(s![..m, ..]),
                &mut x.slice_mut(s![..m, ..]),
            );
            lapack::apply_q(Transpose::No, &turned, &tau, x);
        });
        from_columns(scattered(x.slice(s![..n, ..]), &self.order))
    }

    /// The rows that hold R.
    fn top(&self) -> ArrayView2<'_, T> {
        self.factors.matrix.slice(s![..self.tau.len(), ..])
    }
}
