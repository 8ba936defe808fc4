//! Eigenvalues and eigenvectors of a Hermitian tridiagonal matrix, given as two vectors.

use super::copy::converted;
use super::eigen::{Eigh, decompose};
use super::grading::{ORDINARY_SPREAD, hermitian_sizes, spread};
use super::operand::in_range;
use super::scaling::Scaled;
use crate::blas;
use crate::driver::threads;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, max_exponent, phase};
use crate::element::{Element, Real, work};
use crate::error::{Error, Result};
use crate::lapack::bisection;
use crate::lapack::divide_conquer::{self, ascending};
use crate::shape::require;
use ndarray::{Array1, Array2, ArrayRef1, ShapeBuilder, s};

/// The eigenvalues and eigenvectors of the Hermitian matrix with `diagonal` on its diagonal, and `below`
/// under it. It panics unless `below` is one shorter, or both are empty.
///
/// The nodes of a Gauss rule are such values, and its weights the squared first entries of the vectors:
///
/// ```
/// use multiword::{Dd, dense};
/// use ndarray::Array1;
///
/// let below = Array1::from_iter((1..3).map(|k| Dd::from(k) / Dd::from(4 * k * k - 1).sqrt()));
/// let legendre = dense::eigh_tridiagonal(&Array1::zeros(3), &below)?;
/// assert!((legendre.values[2].powi(2) * 5.0 - 3.0).abs() < 1e-30);
/// assert!((legendre.vectors[[0, 2]].powi(2) * 18.0 - 5.0).abs() < 1e-30);
/// # Ok::<(), multiword::Error>(())
/// ```
#[track_caller]
pub fn eigh_tridiagonal<T: Element>(
    diagonal: &ArrayRef1<T::Real>,
    below: &ArrayRef1<T>,
) -> Result<Eigh<T>> {
    let (values, vectors) =
        Tridiagonal::<<T::Spectral as Element>::Real>::new("eigh_tridiagonal", diagonal, below)?
            .solve(true)?;
    let mut vectors: Array2<T::Spectral> = converted(vectors);
    // Puts back the phases that were taken out of the entries below the diagonal.
    let mut turn = num_traits::one();
    for (mut row, &entry) in vectors.outer_iter_mut().skip(1).zip(below) {
        turn = phase(turn * phase::<T::Spectral>(entry.convert()));
        blas::scal(turn, &mut row);
    }
    Ok(Eigh { values: in_range(converted(values))?, vectors: converted(vectors) })
}

/// The values of [`eigh_tridiagonal`], without the vectors, in O(n) memory and O(n^2) time.
///
/// ```
/// use multiword::{Qd, dense};
/// use ndarray::Array1;
///
/// let values = dense::eigvalsh_tridiagonal(&Array1::zeros(99), &Array1::from_elem(98, Qd::ONE))?;
/// assert!((values[98] - 2.0 * (Qd::PI / 100.0).cos()).abs() < 1e-62);
/// # Ok::<(), multiword::Error>(())
/// ```
#[track_caller]
pub fn eigvalsh_tridiagonal<T: Element>(
    diagonal: &ArrayRef1<T::Real>,
    below: &ArrayRef1<T>,
) -> Result<Array1<T::Real>> {
    in_range(converted(
        Tridiagonal::<<T::Spectral as Element>::Real>::new(
            "eigvalsh_tridiagonal",
            diagonal,
            below,
        )?
        .solve(false)?
        .0,
    ))
}

/// A real matrix with no negative entry beside its diagonal, whose eigenvalues times `2^exponent` are the user's.
struct Tridiagonal<R> {
    d: Vec<R>,
    e: Vec<R>,
    exponent: i32,
}

impl<R: Real> Tridiagonal<R> {
    #[track_caller]
    fn new<T: Element>(routine: &str, d: &ArrayRef1<T::Real>, e: &ArrayRef1<T>) -> Result<Self> {
        require(routine, e.len() + 1 == d.len().max(1), &[d.shape(), e.shape()]);
        let on = d.iter().enumerate().map(|(i, &x)| (i, i, leading_abs(x)));
        let mut largest = 0.0;
        for (row, column, size) in
            on.chain(e.iter().enumerate().map(|(j, &x)| (j + 1, j, leading_abs(x))))
        {
            largest = if size.is_finite() {
                size.max(largest)
            } else {
                return Err(Error::NotFinite { row, column });
            };
        }
        // As high as is safe, so that the small entries of a graded matrix keep their digits.
        let exponent = exponent(largest) - (max_exponent::<R>() - 8);
        let scaled = |x: T::Real| ldexp(x.convert::<R>(), -exponent);
        let modulus = |x: &T| {
            if T::IS_COMPLEX {
                scaled(x.real_part()).hypot(scaled(x.imaginary_part()))
            } else {
                scaled(x.real_part()).abs()
            }
        };
        Ok(Self {
            d: d.iter().map(|&x| scaled(x)).collect(),
            e: e.iter().map(modulus).collect(),
            exponent,
        })
    }

    /// The values, and the vectors if they are asked for.
    fn solve(self, with_vectors: bool) -> Result<(Array1<R>, Array2<R>)> {
        let (Self { d, e, exponent }, n) = (&self, self.d.len());
        let entries = [(d, 0), (e, 1)].into_iter().flat_map(|(band, row)| {
            band.iter().enumerate().map(move |(j, &x)| (j + row, j, leading_abs(x)))
        });
        let spread =
            if e.iter().all(R::is_zero) { 0.0 } else { spread(hermitian_sizes(n, entries)) };
        // Divide and conquer would leave the vectors of the small values under half their digits.
        let needs_jacobi = with_vectors && spread * spread * epsilon::<R>() > 1.0;
        threads::in_pool(work::<R>([32, n, n]), || {
            let (mut values, count) =
                (d.clone(), if with_vectors && !needs_jacobi { n } else { 0 });
            let mut vectors = Array2::zeros((n, count));
            divide_conquer::eigen(&mut values, e, 0..count).write(&mut vectors, |x| x);
            if spread > ORDINARY_SPREAD {
                self.refine_small(&mut values);
            }
            if needs_jacobi {
                let mut matrix = Array2::zeros((n, n).f());
                matrix.diag_mut().assign(&ndarray::aview1(d));
                matrix.slice_mut(s![1.., ..]).diag_mut().assign(&ndarray::aview1(e));
                vectors = decompose(Scaled { matrix, exponent: 0 }, 0..n)?.vectors;
            }
            Ok((
                ascending(&values).into_iter().map(|i| ldexp(values[i], *exponent)).collect(),
                vectors,
            ))
        })
    }

    /// Makes the values that are far under the largest accurate relative to themselves.
    fn refine_small(&self, values: &mut [R]) {
        let norm = leading_abs(values[0]).max(leading_abs(values[values.len() - 1]));
        let first = values.partition_point(|x| x.leading_f64() < -norm / ORDINARY_SPREAD);
        let end = values.partition_point(|x| x.leading_f64() < norm / ORDINARY_SPREAD);
        let error = R::from_double(norm * epsilon::<R>() * 64.0 * values.len() as f64);
        bisection::refine(&self.d, &self.e, first, &mut values[first..end], error);
    }
}
