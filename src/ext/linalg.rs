//! Solvers and factorizations as methods.

use crate::dense::{
    self, Cholesky, Columns, Condition, Cutoff, Eigh, Ldl, LeastSquares, LogDeterminant, Lu, Norm,
    Qr, Svd,
};
use crate::element::Element;
use crate::error::Result;
use ndarray::{Array, Array1, Array2, ArrayRef, ArrayRef2};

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
    fn eigh(&self) -> Result<Eigh<T>>;

    /// The values of [`eigh`](Self::eigh), without the vectors.
    fn eigvalsh(&self) -> Result<Array1<T::Real>>;

    /// The thin singular value decomposition, of any shape.
    fn svd(&self) -> Result<Svd<T>>;

    /// The values of [`svd`](Self::svd), without the vectors.
    fn singular_values(&self) -> Result<Array1<T::Real>>;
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
        dense::eigh(self.view())
    }
    #[track_caller]
    fn eigvalsh(&self) -> Result<Array1<T::Real>> {
        dense::eigenvalues(self.view())
    }
    fn svd(&self) -> Result<Svd<T>> {
        dense::svd(self.view())
    }
    fn singular_values(&self) -> Result<Array1<T::Real>> {
        dense::singular_values(self.view())
    }
}
