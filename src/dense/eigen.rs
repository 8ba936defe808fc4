//! Eigenvalues and eigenvectors of symmetric and Hermitian matrices.

use super::householder::Orthogonal;
use super::iteration::ascending;
use super::prepare::{Range, Scaled, converted, in_range};
use super::rotations::Rotations;
use super::{tridiagonal, work};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::ldexp;
use crate::error::Result;
use ndarray::{Array1, Array2, ArrayView2};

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
    let Eigh { values, vectors } = decompose::<T::Spectral>(a.mapv(T::convert).view())?;
    Ok(Eigh { values: in_range(converted(values))?, vectors: converted(vectors) })
}

#[track_caller]
fn decompose<T: Element>(a: ArrayView2<T>) -> Result<Eigh<T>> {
    let (Scaled { matrix, exponent }, n) =
        (Scaled::hermitian("eigh", a, Range::Spectral)?, a.nrows());
    threads::in_pool(work::<T>(a.dim()), || {
        let ((band, reflections), mut rotations) =
            (tridiagonal::reduce(matrix), Rotations::kept(n));
        let values = band.diagonalise(|block| tridiagonal::sweep(block, &mut rotations))?;
        let order = ascending(&values);
        let vectors = Orthogonal::of(&reflections).times_padded(
            n,
            rotations.into_columns(&order).view(),
            T::from_real,
        );
        Ok(Eigh { values: in_order(&values, &order, exponent), vectors })
    })
}

#[track_caller]
pub fn eigenvalues<T: Element>(a: ArrayView2<T>) -> Result<Array1<T::Real>> {
    let Scaled { matrix, exponent } =
        Scaled::<T::Spectral>::hermitian("eigvalsh", a.mapv(T::convert).view(), Range::Spectral)?;
    let (band, _) = threads::in_pool(work::<T>(a.dim()), || tridiagonal::reduce(matrix));
    let values =
        band.diagonalise(|block| tridiagonal::sweep(block, &mut Rotations::discarded()))?;
    in_range(converted(in_order(&values, &ascending(&values), exponent)))
}

/// The values with these indices, times `2^exponent`.
pub fn in_order<T: Element>(values: &[T], order: &[usize], exponent: i32) -> Array1<T> {
    order.iter().map(|&index| ldexp(values[index], exponent)).collect()
}
