//! Cholesky factorization.

use super::copy::{indexed, upper};
use super::determinant::{Determinant, LogDeterminant};
use super::norm::OneNorm;
use super::operand::{Columns, Part, as_columns_mut};
use super::scaling::{Range, Scaled, solve_in_range};
use super::substitution::{solve_copy, solve_triangle};
use crate::blas::Diagonal::NonUnit;
use crate::blas::Triangle::Lower;
use crate::blas::{self, Factor};
use crate::element::Element;
use crate::error::Result;
use crate::lapack::{self, Transpose};
use crate::shape::require_square;
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, ArrayView2};
use std::marker::PhantomData;
use std::ops::DerefMut;

/// `A = L L^H`, for a symmetric or Hermitian positive definite A.
///
/// Its solves go on however near A is to singular, and check nothing. They panic if the shapes do not fit.
///
/// ```
/// use multiword::{Td, prelude::*};
/// use ndarray::array;
///
/// let cholesky = array![[4, 0], [2, 10]].mapv(Td::from).cholesky()?;
/// assert_eq!(cholesky.l(), array![[2, 0], [1, 3]].mapv(Td::from));
/// assert_eq!(cholesky.det(), 36.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cholesky<T, M = Array2<T>> {
    factor: Scaled<M>,
    norm: OneNorm,
    element: PhantomData<T>,
}

impl<T: Element> Cholesky<T> {
    #[track_caller]
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        Self::of(Scaled::hermitian("cholesky", a, Range::Safe)?)
    }
}

impl<T: Element, M: DerefMut<Target = ArrayRef2<T>>> Cholesky<T, M> {
    /// Factors the lower triangle of an array or a mutable view in its own memory, fastest if that is
    /// stored by columns. The triangle is lost, unless it is not finite or not Hermitian.
    #[track_caller]
    pub fn in_place(a: M) -> Result<Self> {
        require_square("cholesky", a.shape());
        Self::of(Scaled::in_place(a, Part::Lower, Range::Safe)?)
    }

    fn of(mut factor: Scaled<M>) -> Result<Self> {
        let norm = OneNorm::of(factor.matrix.view(), Part::Lower);
        lapack::cholesky(Lower, &mut factor.matrix)?;
        Ok(Self { factor, norm, element: PhantomData })
    }

    /// The lower triangular factor.
    pub fn l(&self) -> Array2<T> {
        indexed(upper(self.factor.matrix.t(), self.factor.exponent / 2).t(), |_, _, x| x)
    }

    /// Solves `A x = b`.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        solve_copy(self.factor.matrix.dim(), self.factor.exponent, b, |b| self.substitute(b))
    }

    /// Solves `A x = b`, and writes `x` over `b`.
    #[track_caller]
    pub fn solve_in_place<D: Columns>(&self, b: &mut ArrayRef<T, D>) {
        let mut b = as_columns_mut("solve", self.factor.matrix.dim(), b);
        solve_in_range(&mut b, self.factor.exponent, |b| self.substitute(b));
    }

    /// Solves with [`l`](Self::l) alone, or with its transpose or adjoint.
    #[track_caller]
    pub fn solve_l<D: Columns>(&self, transpose: Transpose, b: &ArrayRef<T, D>) -> Array<T, D> {
        solve_triangle(
            self.factor.matrix.view(),
            self.factor.exponent / 2,
            (Lower, transpose, NonUnit),
            b,
        )
    }

    /// The inverse of A, which is exactly Hermitian.
    pub fn inv(&self) -> Array2<T> {
        let root = self.solve_l(Transpose::No, &Array2::eye(self.factor.matrix.nrows()));
        let mut lower = Array2::zeros(root.dim());
        blas::multiply(
            T::one(),
            Factor::adjoint(root.view()),
            root.view(),
            T::zero(),
            lower.view_mut(),
            Some(Lower),
        );
        lower.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
        indexed(lower.view(), |i, j, x| if i >= j { x } else { lower[[j, i]].conjugate() })
    }

    /// An estimate of the condition number in the 1-norm, as that of [`Lu`](super::Lu::condition).
    pub fn condition(&self) -> f64 {
        self.norm.condition(self.factor.matrix.nrows(), &|_, b| self.substitute(b))
    }

    /// The determinant. It overflows or underflows only if the result does.
    pub fn det(&self) -> T {
        self.determinant().value()
    }

    /// The determinant's sign, which is 1, and its logarithm.
    pub fn ln_det(&self) -> LogDeterminant<T> {
        self.determinant().logarithm()
    }

    fn determinant(&self) -> Determinant<T> {
        let diagonal = self.factor.matrix.diag();
        let exponent = i64::from(self.factor.exponent) * diagonal.len() as i64;
        Determinant::of(diagonal.iter().flat_map(|&root| [root; 2]), exponent)
    }

    fn substitute(&self, b: &mut ArrayRef2<T>) {
        lapack::cholesky_solve(Lower, &self.factor.matrix, b);
    }
}
