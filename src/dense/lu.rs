//! LU factorization with partial pivoting.

use super::copy::{copy, unit_lower, upper};
use super::determinant::{Determinant, LogDeterminant};
use super::norm::OneNorm;
use super::operand::{Columns, Part, as_columns_mut, largest};
use super::scaling::{Range, Scaled, solve_in_range};
use super::substitution::{solve_copy, solve_triangle};
use crate::blas::{Diagonal, Triangle};
use crate::element::Element;
use crate::error::{Error, Result};
use crate::lapack::{self, Transpose};
use crate::shape::require_square;
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, ArrayView2, Order};
use std::marker::PhantomData;
use std::ops::DerefMut;

/// `P A = L U`, with a unit lower triangular L and an upper triangular U.
///
/// Its solves go on however near A is to singular, and check nothing. They panic if the shapes do not fit.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let lu = array![[0, 2], [4, 1]].mapv(Dd::from).lu()?;
/// assert_eq!(lu.permutation(), [1, 0]);
/// assert_eq!(lu.solve(&array![2, 9].mapv(Dd::from)), array![2, 1].mapv(Dd::from));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lu<T, M = Array2<T>> {
    factors: Scaled<M>,
    pivots: Vec<usize>,
    order: Vec<usize>,
    norm: OneNorm,
    element: PhantomData<T>,
}

impl<T: Element> Lu<T> {
    #[track_caller]
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        Self::in_place(copy(a, Part::Whole, Order::RowMajor))
    }
}

impl<T: Element, M: DerefMut<Target = ArrayRef2<T>>> Lu<T, M> {
    /// Factors an array or a mutable view in its own memory, fastest if that is stored by rows.
    /// Its entries are lost, unless one is not finite.
    ///
    /// ```
    /// use multiword::{Dd, dense::Lu};
    /// use ndarray::array;
    ///
    /// let (mut a, mut b) = (array![[0, 2], [4, 1]].mapv(Dd::from), array![2, 9].mapv(Dd::from));
    /// Lu::in_place(a.view_mut())?.solve_in_place(&mut b);
    /// assert_eq!(b, array![2, 1].mapv(Dd::from));
    /// # Ok::<(), multiword::Error>(())
    /// ```
    #[track_caller]
    pub fn in_place(a: M) -> Result<Self> {
        let n = require_square("lu", a.shape());
        let (mut factors, mut pivots) =
            (Scaled::in_place(a, Part::Whole, Range::Safe)?, vec![0; n]);
        let norm = OneNorm::of(factors.matrix.view(), Part::Whole);
        let outcome = lapack::lu(&mut factors.matrix, &mut pivots);
        largest(factors.matrix.view(), Part::Whole).or(Err(Error::Overflow)).and(outcome)?;
        Ok(Self {
            factors,
            order: lapack::permutation(&pivots, n),
            pivots,
            norm,
            element: PhantomData,
        })
    }

    /// The unit lower triangular factor.
    pub fn l(&self) -> Array2<T> {
        unit_lower(self.factors.matrix.view())
    }

    /// The upper triangular factor.
    pub fn u(&self) -> Array2<T> {
        upper(self.factors.matrix.view(), self.factors.exponent)
    }

    /// Row `i` of `L U` is row `permutation()[i]` of A.
    pub fn permutation(&self) -> &[usize] {
        &self.order
    }

    /// Solves `A x = b`.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        self.solve_form(Transpose::No, b)
    }

    /// Solves `A^T x = b`.
    #[track_caller]
    pub fn solve_transpose<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        self.solve_form(Transpose::Yes, b)
    }

    /// Solves `A^H x = b`.
    #[track_caller]
    pub fn solve_adjoint<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        self.solve_form(Transpose::Adjoint, b)
    }

    /// Solves `A x = b`, and writes `x` over `b`.
    #[track_caller]
    pub fn solve_in_place<D: Columns>(&self, b: &mut ArrayRef<T, D>) {
        let mut b = as_columns_mut("solve", self.factors.matrix.dim(), b);
        solve_in_range(&mut b, self.factors.exponent, |b| self.substitute(Transpose::No, b));
    }

    /// Solves with [`l`](Self::l) alone, or with its transpose or adjoint. No rows are permuted.
    #[track_caller]
    pub fn solve_l<D: Columns>(&self, transpose: Transpose, b: &ArrayRef<T, D>) -> Array<T, D> {
        solve_triangle(
            self.factors.matrix.view(),
            0,
            (Triangle::Lower, transpose, Diagonal::Unit),
            b,
        )
    }

    /// Solves with [`u`](Self::u) alone, or with its transpose or adjoint.
    #[track_caller]
    pub fn solve_u<D: Columns>(&self, transpose: Transpose, b: &ArrayRef<T, D>) -> Array<T, D> {
        let Scaled { matrix, exponent } = &self.factors;
        solve_triangle(matrix.view(), *exponent, (Triangle::Upper, transpose, Diagonal::NonUnit), b)
    }

    /// The inverse of A.
    pub fn inv(&self) -> Array2<T> {
        let mut x = Array2::eye(self.order.len());
        self.solve_in_place(&mut x);
        x
    }

    /// An estimate of the condition number in the 1-norm. It is seldom a third too low. Past the
    /// reciprocal of the type's `EPSILON` it says only that no digit is left.
    pub fn condition(&self) -> f64 {
        self.norm.condition(self.order.len(), &|transpose, b| self.substitute(transpose, b))
    }

    /// The determinant. It overflows or underflows only if the result does.
    pub fn det(&self) -> T {
        self.determinant().value()
    }

    /// The determinant's sign and logarithm.
    pub fn ln_det(&self) -> LogDeterminant<T> {
        self.determinant().logarithm()
    }

    /// The 1-norm of U over that of A, which the errors of the factors grow with.
    pub(super) fn growth(&self) -> f64 {
        OneNorm::of(upper(self.factors.matrix.view(), 0).view(), Part::Whole).0 / self.norm.0
    }

    fn determinant(&self) -> Determinant<T> {
        let exponent = i64::from(self.factors.exponent) * self.order.len() as i64;
        Determinant::of(self.factors.matrix.diag().iter().copied(), exponent).permuted(&self.order)
    }

    #[track_caller]
    fn solve_form<D: Columns>(&self, transpose: Transpose, b: &ArrayRef<T, D>) -> Array<T, D> {
        solve_copy(self.factors.matrix.dim(), self.factors.exponent, b, |b| {
            self.substitute(transpose, b)
        })
    }

    fn substitute(&self, transpose: Transpose, b: &mut ArrayRef2<T>) {
        lapack::lu_solve(transpose, &self.factors.matrix, &self.pivots, b);
    }
}
