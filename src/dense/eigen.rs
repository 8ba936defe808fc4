//! Eigenvalues and eigenvectors of symmetric and Hermitian matrices.

use super::copy::{converted, padded};
use super::operand::in_range;
use super::scaling::{Range, Scaled};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::ldexp;
use crate::error::Result;
use crate::lapack::qr_iteration::ascending;
use crate::lapack::rotations::Rotations;
use crate::lapack::{self, Transpose, factorization_work, tridiagonal};
use ndarray::{Array1, Array2, ArrayView2, s};

/// `A = V diag(values) V^H`.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let eigh = array![[2, 1], [1, 2]].mapv(Dd::from).eigh()?;
/// assert!((eigh.values[1] - 3.0).abs() < 1e-30);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Eigh<T: Element> {
    /// The eigenvalues, ascending.
    pub values: Array1<T::Real>,
    /// Orthonormal eigenvectors, one a column.
    pub vectors: Array2<T>,
}

#[track_caller]
pub fn eigh<T: Element>(a: ArrayView2<T>) -> Result<Eigh<T>> {
    let Eigh { values, vectors } =
        decompose::<T::Spectral>(Scaled::hermitian("eigh", a, Range::Spectral)?)?;
    Ok(Eigh { values: in_range(converted(values))?, vectors: converted(vectors) })
}

fn decompose<T: Element>(Scaled { mut matrix, exponent }: Scaled<Array2<T>>) -> Result<Eigh<T>> {
    let n = matrix.nrows();
    threads::in_pool(factorization_work::<T>((n, n)), || {
        let ((band, tau), mut rotations) = (tridiagonal::reduce(&mut matrix), Rotations::kept(n));
        let values = band.diagonalise(|block| tridiagonal::sweep(block, &mut rotations))?;
        let order = ascending(&values);
        let mut vectors = padded(rotations.into_columns(&order).view(), n);
        let under_first = s![n.min(1).., ..];
        lapack::apply_q(
            Transpose::No,
            &matrix.slice(under_first),
            &tau,
            &mut vectors.slice_mut(under_first),
        );
        Ok(Eigh { values: in_order(&values, &order, exponent), vectors })
    })
}

#[track_caller]
pub fn eigenvalues<T: Element>(a: ArrayView2<T>) -> Result<Array1<T::Real>> {
    let Scaled { mut matrix, exponent } =
        Scaled::<Array2<T::Spectral>>::hermitian("eigvalsh", a, Range::Spectral)?;
    let (band, _) =
        threads::in_pool(factorization_work::<T>(a.dim()), || tridiagonal::reduce(&mut matrix));
    let values =
        band.diagonalise(|block| tridiagonal::sweep(block, &mut Rotations::discarded()))?;
    in_range(converted(in_order(&values, &ascending(&values), exponent)))
}

/// The values with these indices, times `2^exponent`.
pub fn in_order<T: Element>(values: &[T], order: &[usize], exponent: i32) -> Array1<T> {
    order.iter().map(|&index| ldexp(values[index], exponent)).collect()
}
