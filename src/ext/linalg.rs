//! Solvers and factorizations as methods.

use crate::dense::{
    self, Cholesky, Columns, Condition, Cutoff, Eig, Eigh, Ldl, LeastSquares, LogDeterminant, Lu,
    Norm, Qr, Schur, Svd, TwoSidedEig, Wanted,
};
use crate::element::Element;
use crate::error::Result;
use ndarray::{Array, Array1, Array2, ArrayRef, ArrayRef2};
use num_complex::Complex;
use std::ops::RangeBounds;

/// Solvers and factorizations, for real and complex matrices.
///
/// A right-hand side is a vector, or a matrix of them side by side. An entry that is NaN or infinite
/// is an `Err` that says where it is. The trait is sealed.
///
/// # Panics
/// If the shapes do not fit, or a matrix that must be square is not.
pub trait Linalg<T: Element>: Sealed {
    /// Solves `A x = b`, with a small backward error in every entry of A and `b`, whatever their units.
    ///
    /// It fails only if no scaling of the rows and columns leaves a digit. [`lu`](Self::lu) goes on regardless.
    ///
    /// ```
    /// use multiword::{Dd, prelude::*};
    /// use ndarray::array;
    ///
    /// let b = array![1, 2, 3].mapv(Dd::from);
    /// assert!(array![[5, 6, 9], [1, 8, 4], [6, 14, 12]].mapv(Dd::from).solve(&b).is_ok());
    /// assert!(array![[5, 6, 9], [1, 8, 4], [6, 14, 13]].mapv(Dd::from).solve(&b).is_err());
    /// ```
    fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>>;

    /// Solves `A x = b` by factoring in the cheapest type that will do, and refining.
    ///
    /// On multi-word data it is as accurate as [`solve`](Self::solve), and faster for a few right-hand
    /// sides. `f64`, `f32` and `Ds` data is taken as exact, and the solution is right to about its last bit
    /// for condition numbers up to about 1e48; past that it fails. The bits may vary with the CPU.
    fn solve_refined<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>>;

    /// [`solve_refined`](Self::solve_refined) for a right-hand side of a wider type, to that type's digits.
    /// It does not compile unless that type holds every value of the matrix's.
    ///
    /// ```
    /// use multiword::{Qd, prelude::*};
    /// use ndarray::array;
    ///
    /// let a = array![[2.0, 1.0], [1.0, 3.0]];
    /// let x = a.solve_mixed(&a.matmul_mixed(&array![Qd::PI, Qd::E]))?;
    /// assert!((x[0] - Qd::PI).abs() < 1e-61);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn solve_mixed<U: Element, D: Columns>(&self, b: &ArrayRef<U, D>) -> Result<Array<U, D>>;

    /// The product with a vector or matrix of a wider type, as [`solve_mixed`](Self::solve_mixed) takes.
    fn matmul_mixed<U: Element, D: Columns>(&self, x: &ArrayRef<U, D>) -> Array<U, D>;

    /// Of all `x` that bring `A x` nearest to `b`, the one of least norm, for any shape and rank.
    ///
    /// Rows may have any weights, and columns any units. Where the least norm would cost residual,
    /// it is taken in the units that give every column one size.
    ///
    /// ```
    /// use multiword::{Dd, prelude::*};
    /// use ndarray::array;
    ///
    /// let a = array![[1.0, -1.0], [1.0, 2.0], [1e40, 1e40]].mapv(Dd::from);
    /// let x = a.lstsq(&a.matmul(&array![2, 1].mapv(Dd::from)))?;
    /// assert!((x[0] - 2.0).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn lstsq<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>>;

    /// [`lstsq`](Self::lstsq), and the rank that it found.
    fn lstsq_with_rank<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<LeastSquares<T, D>>;

    /// [`lstsq_with_rank`](Self::lstsq_with_rank), with a [`Cutoff`] for noisy data.
    fn lstsq_with_cutoff<D: Columns>(
        &self,
        b: &ArrayRef<T, D>,
        cutoff: Cutoff,
    ) -> Result<LeastSquares<T, D>>;

    /// The pseudo-inverse of Moore and Penrose, at the rank that [`lstsq`](Self::lstsq) finds.
    ///
    /// ```
    /// use multiword::{Dd, prelude::*};
    /// use ndarray::array;
    ///
    /// assert!((array![[3, 4]].mapv(Dd::from).pinv()?[[1, 0]] * 25.0 - 4.0).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn pinv(&self) -> Result<Array2<T>>;

    /// [`pinv`](Self::pinv), with a [`Cutoff`] for noisy data.
    fn pinv_with_cutoff(&self, cutoff: Cutoff) -> Result<Array2<T>>;

    /// The number of independent columns.
    fn rank(&self, cutoff: Cutoff) -> Result<usize>;

    /// Orthonormal columns that span the vectors which A takes to zero.
    ///
    /// ```
    /// use multiword::{Dd, dense::Cutoff, prelude::*};
    /// use ndarray::array;
    ///
    /// let basis = array![[3, 4]].mapv(Dd::from).null_space(Cutoff::Rounding)?;
    /// assert!((basis[[0, 0]].abs() * 5.0 - 4.0).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn null_space(&self, cutoff: Cutoff) -> Result<Array2<T>>;

    /// The inverse. It fails where [`solve`](Self::solve) does.
    fn inv(&self) -> Result<Array2<T>>;

    /// The determinant, as accurate in any units. That of a singular matrix is a value, not an error.
    fn det(&self) -> Result<T>;

    /// The determinant's sign and logarithm.
    fn ln_det(&self) -> Result<LogDeterminant<T>>;

    /// An estimate of the condition number in the 1-norm, worked out in a wider type if need be.
    /// A value of 1e62 is only a lower bound, and a singular matrix gives that or infinity.
    fn condition(&self) -> Result<f64>;

    /// [`condition`](Self::condition), and whether it is only a lower bound.
    fn condition_estimate(&self) -> Result<Condition>;

    /// A norm. It is NaN if an entry is.
    fn matrix_norm(&self, norm: Norm) -> T::Real;

    /// The LU factorization with partial pivoting. It fails only on a zero pivot.
    fn lu(&self) -> Result<Lu<T>>;

    /// The Cholesky factorization, from the lower triangle. It fails only on a pivot that is not positive.
    fn cholesky(&self) -> Result<Cholesky<T>>;

    /// The pivoted factorization of a symmetric or Hermitian matrix, from the lower triangle.
    /// It fails only on a zero pivot.
    fn ldl(&self) -> Result<Ldl<T>>;

    /// The QR factorization, of any shape.
    fn qr(&self) -> Result<Qr<T>>;

    /// The QR factorization with column pivoting, of any shape.
    fn qr_pivoted(&self) -> Result<Qr<T>>;

    /// The eigenvalues and eigenvectors of a symmetric or Hermitian matrix, from the lower triangle.
    ///
    /// The values of a graded definite matrix are each accurate relative to themselves.
    fn eigh(&self) -> Result<Eigh<T>>;

    /// The values of [`eigh`](Self::eigh), without the vectors.
    fn eigvalsh(&self) -> Result<Array1<T::Real>>;

    /// The values and vectors of [`eigh`](Self::eigh) that have these places in ascending order.
    /// It panics if the range goes past the order of the matrix.
    ///
    /// ```
    /// use multiword::{Dd, prelude::*};
    /// use ndarray::array;
    ///
    /// let lowest = array![[2, 1, 0], [1, 2, 1], [0, 1, 2]].mapv(Dd::from).eigh_range(..2)?;
    /// assert!((lowest.values[1] - 2.0).abs() < 1e-30 && lowest.vectors.dim() == (3, 2));
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn eigh_range(&self, range: impl RangeBounds<usize>) -> Result<Eigh<T>>;

    /// Solves `A v = λ B v` for a Hermitian A and a positive definite B, from their lower triangles.
    /// The vectors have `V^H B V = I`.
    ///
    /// It fails with [`NotPositiveDefinite`](crate::Error::NotPositiveDefinite) if B is not, at this precision.
    ///
    /// ```
    /// use multiword::{Dd, prelude::*};
    /// use ndarray::array;
    ///
    /// let stiffness = array![[2, -1], [-1, 2]].mapv(Dd::from);
    /// let modes = stiffness.eigh_generalized(&array![[4, 1], [1, 4]].mapv(Dd::from))?;
    /// assert!((modes.values[0] * 5.0 - 1.0).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn eigh_generalized(&self, b: &ArrayRef2<T>) -> Result<Eigh<T>>;

    /// The values of [`eigh_generalized`](Self::eigh_generalized), without the vectors.
    ///
    /// ```
    /// # use multiword::{Dd, prelude::*};
    /// let a = ndarray::array![[2, 1], [1, 2]].mapv(Dd::from);
    /// assert!((a.eigvalsh_generalized(&(&a + &a))?[0] - 0.5).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn eigvalsh_generalized(&self, b: &ArrayRef2<T>) -> Result<Array1<T::Real>>;

    /// [`eigh_range`](Self::eigh_range) for [`eigh_generalized`](Self::eigh_generalized).
    ///
    /// ```
    /// # use multiword::{Dd, prelude::*};
    /// let a = ndarray::array![[2, 1], [1, 2]].mapv(Dd::from);
    /// let ground = a.eigh_generalized_range(&ndarray::Array2::eye(2), ..1)?;
    /// assert!((ground.values[0] - 1.0).abs() < 1e-30 && ground.vectors.dim() == (2, 1));
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn eigh_generalized_range(
        &self,
        b: &ArrayRef2<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Eigh<T>>;

    /// The thin singular value decomposition, of any shape.
    ///
    /// The values of a graded or bidiagonal matrix are each accurate relative to themselves.
    fn svd(&self) -> Result<Svd<T>>;

    /// The values of [`svd`](Self::svd), without the vectors.
    fn singular_values(&self) -> Result<Array1<T::Real>>;

    /// The eigenvalues and right eigenvectors of any square matrix. Each pair has a residual within the
    /// matrix's rounding errors. [`eig_two_sided`](Self::eig_two_sided) tells how accurate that makes the values.
    fn eig(&self) -> Result<Eig<T>>;

    /// The eigenvalues of any square matrix, as [`Eig`] describes them.
    ///
    /// ```
    /// # use multiword::{Dd, prelude::*};
    /// assert_eq!(ndarray::array![[0, -1], [1, 0]].mapv(Dd::from).eigvals()?[0].im, 1.0);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn eigvals(&self) -> Result<Array1<Complex<T::Real>>>;

    /// [`eig`](Self::eig) with the left eigenvectors, and each value's condition number and likely error.
    fn eig_two_sided(&self) -> Result<TwoSidedEig<T>>;

    /// The solutions of `A v = λ B v`, for any square A and B. A singular B gives values of `∞ + 0i`.
    /// It fails if it finds that `A - λ B` is singular for every λ.
    ///
    /// ```
    /// # use {multiword::{Dd, prelude::*}, ndarray::array};
    /// let (a, b) = (array![[1, 2], [3, 4]].mapv(Dd::from), array![[1, 0], [0, 0]].mapv(Dd::from));
    /// let values = a.eig_generalized(&b)?.values;
    /// assert!((values[0].re + 0.5).abs() < 1e-30 && values[1].re.is_infinite());
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn eig_generalized(&self, b: &ArrayRef2<T>) -> Result<Eig<T>>;

    /// The Schur decomposition of any square matrix, which is real for a real one.
    fn schur(&self) -> Result<Schur<T>>;

    /// The exponential.
    ///
    /// ```
    /// # use multiword::{Dd, prelude::*};
    /// let turn = ndarray::array![[0, -1], [1, 0]].mapv(Dd::from).expm()?;
    /// assert!((turn[[1, 0]] - Dd::ONE.sin()).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn expm(&self) -> Result<Array2<T>>;

    /// The principal logarithm, whose eigenvalues have imaginary parts above -π and up to π.
    /// It fails on a singular matrix, and on a real one with a negative eigenvalue.
    ///
    /// ```
    /// # use multiword::{Dd, prelude::*};
    /// let angle = ndarray::array![[0, -1], [1, 0]].mapv(Dd::from).logm()?[[1, 0]];
    /// assert!((angle - Dd::PI / 2.0).abs() < 1e-30);
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn logm(&self) -> Result<Array2<T>>;

    /// The principal square root, whose eigenvalues have no negative real part.
    /// It fails on a defective eigenvalue of zero, and on a real matrix with a negative eigenvalue.
    ///
    /// ```
    /// # use {multiword::{Dd, prelude::*}, ndarray::array};
    /// assert_eq!(array![[4, 5], [0, 9]].mapv(Dd::from).sqrtm()?, array![[2, 1], [0, 3]].mapv(Dd::from));
    /// # Ok::<(), multiword::Error>(())
    /// ```
    fn sqrtm(&self) -> Result<Array2<T>>;
}

pub trait Sealed {}
impl<T> Sealed for ArrayRef2<T> {}

impl<T: Element> Linalg<T> for ArrayRef2<T> {
    #[track_caller]
    fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>> {
        dense::solve(self.view(), b)
    }
    #[track_caller]
    fn solve_refined<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>> {
        dense::solve_refined(self.view(), b)
    }
    #[track_caller]
    fn solve_mixed<U: Element, D: Columns>(&self, b: &ArrayRef<U, D>) -> Result<Array<U, D>> {
        dense::mixed::solve(self.view(), b)
    }
    #[track_caller]
    fn matmul_mixed<U: Element, D: Columns>(&self, x: &ArrayRef<U, D>) -> Array<U, D> {
        dense::mixed::multiply(self.view(), x)
    }
    #[track_caller]
    fn lstsq<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>> {
        Ok(self.lstsq_with_rank(b)?.x)
    }
    #[track_caller]
    fn lstsq_with_rank<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<LeastSquares<T, D>> {
        self.lstsq_with_cutoff(b, Cutoff::Rounding)
    }
    #[track_caller]
    fn lstsq_with_cutoff<D: Columns>(
        &self,
        b: &ArrayRef<T, D>,
        cutoff: Cutoff,
    ) -> Result<LeastSquares<T, D>> {
        dense::least_squares(self.view(), b, cutoff)
    }
    fn pinv(&self) -> Result<Array2<T>> {
        self.pinv_with_cutoff(Cutoff::Rounding)
    }
    #[track_caller]
    fn pinv_with_cutoff(&self, cutoff: Cutoff) -> Result<Array2<T>> {
        dense::pseudo_inverse(self.view(), cutoff)
    }
    #[track_caller]
    fn rank(&self, cutoff: Cutoff) -> Result<usize> {
        dense::rank(self.view(), cutoff)
    }
    #[track_caller]
    fn null_space(&self, cutoff: Cutoff) -> Result<Array2<T>> {
        dense::null_space(self.view(), cutoff)
    }
    #[track_caller]
    fn inv(&self) -> Result<Array2<T>> {
        dense::inverse(self.view())
    }
    #[track_caller]
    fn det(&self) -> Result<T> {
        Ok(dense::determinant("det", self.view())?.value())
    }
    #[track_caller]
    fn ln_det(&self) -> Result<LogDeterminant<T>> {
        Ok(dense::determinant("ln_det", self.view())?.logarithm())
    }
    #[track_caller]
    fn condition(&self) -> Result<f64> {
        Ok(self.condition_estimate()?.value)
    }
    #[track_caller]
    fn condition_estimate(&self) -> Result<Condition> {
        dense::condition(self.view())
    }
    fn matrix_norm(&self, norm: Norm) -> T::Real {
        dense::norm(self.view(), norm)
    }
    #[track_caller]
    fn lu(&self) -> Result<Lu<T>> {
        Lu::new(self.view())
    }
    #[track_caller]
    fn cholesky(&self) -> Result<Cholesky<T>> {
        Cholesky::new(self.view())
    }
    #[track_caller]
    fn ldl(&self) -> Result<Ldl<T>> {
        Ldl::new(self.view())
    }
    fn qr(&self) -> Result<Qr<T>> {
        Qr::new(self.view())
    }
    fn qr_pivoted(&self) -> Result<Qr<T>> {
        Qr::pivoted(self.view())
    }
    #[track_caller]
    fn eigh(&self) -> Result<Eigh<T>> {
        dense::eigh("eigh", self.view(), Wanted::Pairs(0..self.nrows()))
    }
    #[track_caller]
    fn eigvalsh(&self) -> Result<Array1<T::Real>> {
        Ok(dense::eigh("eigvalsh", self.view(), Wanted::Values)?.values)
    }
    #[track_caller]
    fn eigh_range(&self, range: impl RangeBounds<usize>) -> Result<Eigh<T>> {
        dense::eigh("eigh_range", self.view(), Wanted::pairs("eigh_range", range, self.nrows()))
    }
    #[track_caller]
    fn eigh_generalized(&self, b: &ArrayRef2<T>) -> Result<Eigh<T>> {
        dense::eigh_generalized(
            "eigh_generalized",
            self.view(),
            b.view(),
            Wanted::Pairs(0..self.nrows()),
        )
    }
    #[track_caller]
    fn eigvalsh_generalized(&self, b: &ArrayRef2<T>) -> Result<Array1<T::Real>> {
        Ok(dense::eigh_generalized("eigvalsh_generalized", self.view(), b.view(), Wanted::Values)?
            .values)
    }
    #[track_caller]
    fn eigh_generalized_range(
        &self,
        b: &ArrayRef2<T>,
        range: impl RangeBounds<usize>,
    ) -> Result<Eigh<T>> {
        let routine = "eigh_generalized_range";
        dense::eigh_generalized(
            routine,
            self.view(),
            b.view(),
            Wanted::pairs(routine, range, self.nrows()),
        )
    }
    fn svd(&self) -> Result<Svd<T>> {
        dense::svd(self.view(), true)
    }
    fn singular_values(&self) -> Result<Array1<T::Real>> {
        Ok(dense::svd(self.view(), false)?.s)
    }
    #[track_caller]
    fn eig(&self) -> Result<Eig<T>> {
        dense::eig(self.view())
    }
    #[track_caller]
    fn eigvals(&self) -> Result<Array1<Complex<T::Real>>> {
        dense::eigvals(self.view())
    }
    #[track_caller]
    fn eig_two_sided(&self) -> Result<TwoSidedEig<T>> {
        dense::eig_two_sided(self.view())
    }
    #[track_caller]
    fn eig_generalized(&self, b: &ArrayRef2<T>) -> Result<Eig<T>> {
        dense::eig_generalized(self.view(), b.view())
    }
    #[track_caller]
    fn schur(&self) -> Result<Schur<T>> {
        dense::schur(self.view())
    }
    #[track_caller]
    fn expm(&self) -> Result<Array2<T>> {
        dense::expm(self.view())
    }
    #[track_caller]
    fn logm(&self) -> Result<Array2<T>> {
        dense::logm(self.view())
    }
    #[track_caller]
    fn sqrtm(&self) -> Result<Array2<T>> {
        dense::sqrtm(self.view())
    }
}
