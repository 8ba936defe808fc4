//! Solvers and factorizations as methods.

use crate::dense::{
    self, Cholesky, Columns, Eigh, Ldl, LeastSquares, LogDeterminant, Lu, Norm, Qr, Svd,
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
    /// Solves `A x = b` by LU factorization, after scaling the rows and columns.
    ///
    /// It fails if the condition number leaves no digit. [`lu`](Self::lu) goes on regardless.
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

    /// Of all `x` that bring `A x` nearest to `b`, the one of least norm, for any shape and rank.
    fn lstsq<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>>;

    /// [`lstsq`](Self::lstsq), and the rank that it found.
    fn lstsq_with_rank<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<LeastSquares<T, D>>;

    /// The inverse. It fails where [`solve`](Self::solve) does.
    fn inv(&self) -> Result<Array2<T>>;

    /// The determinant. That of a singular matrix is a value, not an error.
    fn det(&self) -> Result<T>;

    /// The determinant's sign and logarithm.
    fn ln_det(&self) -> Result<LogDeterminant<T>>;

    /// An estimate of the condition number in the 1-norm: infinite if a pivot is zero.
    fn condition(&self) -> Result<f64>;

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
    fn lstsq<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<Array<T, D>> {
        Ok(self.lstsq_with_rank(b)?.x)
    }
    #[track_caller]
    fn lstsq_with_rank<D: Columns>(&self, b: &ArrayRef<T, D>) -> Result<LeastSquares<T, D>> {
        dense::least_squares(self.view(), b)
    }
    #[track_caller]
    fn inv(&self) -> Result<Array2<T>> {
        dense::inverse(self.view())
    }
    #[track_caller]
    fn det(&self) -> Result<T> {
        dense::determinant(self.view())
    }
    #[track_caller]
    fn ln_det(&self) -> Result<LogDeterminant<T>> {
        dense::log_determinant(self.view())
    }
    #[track_caller]
    fn condition(&self) -> Result<f64> {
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
