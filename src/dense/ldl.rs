//! The symmetric indefinite factorization.

use super::copy::unit_lower;
use super::determinant::{Determinant, LogDeterminant};
use super::norm::OneNorm;
use super::operand::{Columns, Part, as_columns_mut, largest};
use super::scaling::{Range, Scaled, shift_all, solve_in_range};
use super::substitution::{solve_copy, solve_triangle};
use crate::blas::{Diagonal, Triangle};
use crate::element::Element;
use crate::error::{Error, Result};
use crate::lapack::{self, Transpose};
use crate::shape::require_square;
use ndarray::{Array, Array2, ArrayRef, ArrayRef2, ArrayView2};
use num_traits::Float;
use std::ops::DerefMut;

/// `P A P^T = L D L^H`, for a symmetric or Hermitian A that need not be definite.
///
/// L is unit lower triangular, and D is block diagonal with blocks of order 1 and 2. Its solves go on
/// however near A is to singular, and check nothing. They panic if the shapes do not fit.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let ldl = array![[0, 0], [2, 0]].mapv(Dd::from).ldl()?;
/// assert_eq!(ldl.solve(&array![2, 6].mapv(Dd::from)), array![3, 1].mapv(Dd::from));
/// assert_eq!((ldl.inertia().positive, ldl.inertia().negative), (1, 1));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ldl<T, M = Array2<T>> {
    factors: Scaled<M>,
    /// D's entries under its diagonal. One that is not zero starts a block of order 2.
    subdiagonal: Vec<T>,
    pivots: Vec<usize>,
    order: Vec<usize>,
    norm: OneNorm,
}

/// How many eigenvalues have each sign. None is zero, since `ldl` refuses a zero pivot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inertia {
    /// The eigenvalues above zero.
    pub positive: usize,
    /// The eigenvalues below zero.
    pub negative: usize,
}

impl<T: Element> Ldl<T> {
    #[track_caller]
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        Self::of(Scaled::hermitian("ldl", a, Range::Safe)?)
    }
}

impl<T: Element, M: DerefMut<Target = ArrayRef2<T>>> Ldl<T, M> {
    /// Factors the lower triangle of an array or a mutable view in its own memory, fastest if that is
    /// stored by columns. The triangle is lost, unless it is not finite or not Hermitian.
    #[track_caller]
    pub fn in_place(a: M) -> Result<Self> {
        require_square("ldl", a.shape());
        Self::of(Scaled::in_place(a, Part::Lower, Range::Safe)?)
    }

    fn of(mut factors: Scaled<M>) -> Result<Self> {
        let (n, norm) = (factors.matrix.nrows(), OneNorm::of(factors.matrix.view(), Part::Lower));
        let (mut subdiagonal, mut pivots) = (vec![T::zero(); n], vec![0; n]);
        let outcome = lapack::ldl(&mut factors.matrix, &mut subdiagonal, &mut pivots);
        largest(factors.matrix.view(), Part::Lower).or(Err(Error::Overflow)).and(outcome)?;
        Ok(Self { factors, subdiagonal, order: lapack::permutation(&pivots, n), pivots, norm })
    }

    /// The unit lower triangular factor.
    pub fn l(&self) -> Array2<T> {
        unit_lower(self.factors.matrix.view())
    }

    /// The block diagonal factor.
    pub fn d(&self) -> Array2<T> {
        let mut d = Array2::from_diag(&self.factors.matrix.diag());
        for (k, &below) in self.subdiagonal.iter().enumerate().filter(|(_, below)| !below.is_zero())
        {
            (d[[k + 1, k]], d[[k, k + 1]]) = (below, below.conjugate());
        }
        shift_all(&mut d, self.factors.exponent);
        d
    }

    /// Row and column `i` of `L D L^H` are row and column `permutation()[i]` of A.
    pub fn permutation(&self) -> &[usize] {
        &self.order
    }

    /// Solves `A x = b`.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        solve_copy(self.factors.matrix.dim(), self.factors.exponent, b, |b| self.substitute(b))
    }

    /// Solves `A x = b`, and writes `x` over `b`.
    #[track_caller]
    pub fn solve_in_place<D: Columns>(&self, b: &mut ArrayRef<T, D>) {
        let mut b = as_columns_mut("solve", self.factors.matrix.dim(), b);
        solve_in_range(&mut b, self.factors.exponent, |b| self.substitute(b));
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

    /// The signs of A's eigenvalues, which are those of D's (Sylvester's law). One that is lost in the
    /// rounding errors may count on either side.
    pub fn inertia(&self) -> Inertia {
        let negative = self.signed_pivots().iter().filter(|pivot| pivot.is_sign_negative()).count();
        Inertia { positive: self.order.len() - negative, negative }
    }

    /// An estimate of the condition number in the 1-norm, as that of [`Lu`](super::Lu::condition).
    pub fn condition(&self) -> f64 {
        self.norm.condition(self.order.len(), &|_, b| self.substitute(b))
    }

    /// The determinant. It overflows or underflows only if the result does.
    pub fn det(&self) -> T {
        self.determinant().value()
    }

    /// The determinant's sign and logarithm.
    pub fn ln_det(&self) -> LogDeterminant<T> {
        self.determinant().logarithm()
    }

    fn determinant(&self) -> Determinant<T> {
        let exponent = i64::from(self.factors.exponent) * self.order.len() as i64;
        Determinant::of(self.signed_pivots().into_iter().map(T::from_real), exponent)
    }

    /// A number for each row, with the signs and the product of D's eigenvalues.
    fn signed_pivots(&self) -> Vec<T::Real> {
        let mut pivots = Vec::from_iter(self.factors.matrix.diag().iter().map(|x| x.real_part()));
        for (k, below) in self.subdiagonal.iter().enumerate().filter(|(_, below)| !below.is_zero())
        {
            // The pivoting makes the determinant of such a block negative.
            let size = below.modulus();
            (pivots[k], pivots[k + 1]) = (size, pivots[k] / size * pivots[k + 1] - size);
        }
        pivots
    }

    fn substitute(&self, b: &mut ArrayRef2<T>) {
        lapack::ldl_solve(&self.factors.matrix, &self.subdiagonal, &self.pivots, b);
    }
}
