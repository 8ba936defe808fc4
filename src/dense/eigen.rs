//! Eigenvalues and eigenvectors of symmetric and Hermitian matrices.

use super::copy::converted;
use super::graded;
use super::grading::{ORDINARY_SPREAD, is_diagonal, spread, triangle_sizes};
use super::operand::{Part, in_range};
use super::scaling::{Range, Scaled};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::ldexp;
use crate::error::Result;
use crate::lapack::factorization_work;
use crate::lapack::tridiagonal::diagonalize;
use ndarray::{Array1, Array2, ArrayView2};
use std::ops::{self, Bound, RangeBounds};

/// Eigenvalues and their vectors: `A V = V diag(values)`, or `A V = B V diag(values)` for a pencil.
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
    /// The eigenvectors, one a column. They are orthonormal: `V^H V = I`, or `V^H B V = I` for a pencil.
    pub vectors: Array2<T>,
}

/// Which eigenvalues a caller wants, by their place in ascending order.
#[derive(Clone)]
pub enum Wanted {
    /// All of them, without vectors.
    Values,
    /// These, with their vectors.
    Pairs(ops::Range<usize>),
}

impl Wanted {
    /// It panics unless the range lies within `0..n`.
    #[track_caller]
    pub fn pairs(routine: &str, range: impl RangeBounds<usize>, n: usize) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => n,
        };
        assert!(
            start <= end && end <= n,
            "{routine}: the range {start}..{end} does not fit {n} eigenvalues"
        );
        Self::Pairs(start..end)
    }

    pub(super) fn vectors(&self) -> ops::Range<usize> {
        if let Self::Pairs(range) = self { range.clone() } else { 0..0 }
    }

    /// The caller's result, from that of [`decompose`].
    pub(super) fn result<S: Element, T: Element>(
        &self,
        Eigh { values, vectors }: Eigh<S>,
    ) -> Result<Eigh<T>> {
        let is_empty = matches!(self, Self::Pairs(range) if range.is_empty());
        let values = if is_empty { Array1::zeros(0) } else { values };
        Ok(Eigh { values: in_range(converted(values))?, vectors: converted(vectors) })
    }
}

#[track_caller]
pub fn eigh<T: Element>(routine: &str, a: ArrayView2<T>, wanted: Wanted) -> Result<Eigh<T>> {
    wanted.result(decompose::<T::Spectral>(
        Scaled::hermitian(routine, a, Range::Safe)?,
        wanted.vectors(),
    )?)
}

/// The `wanted` pairs of a lower triangle that is stored by columns, or all the values if none is wanted.
pub(super) fn decompose<T: Element>(
    a: Scaled<Array2<T>>,
    wanted: ops::Range<usize>,
) -> Result<Eigh<T>> {
    let is_diagonal = is_diagonal(a.matrix.view());
    let is_graded = !is_diagonal && spread(triangle_sizes(a.matrix.view())) > ORDINARY_SPREAD;
    let range = if is_graded { Range::Graded } else { Range::Spectral };
    let mut a = if is_diagonal { a } else { a.rescaled(Part::Lower, range)? };
    threads::in_pool(factorization_work::<T>(a.matrix.dim()), || {
        if is_graded {
            return graded::eigh(a, wanted);
        }
        let (values, vectors) = diagonalize(&mut a.matrix, wanted);
        Ok(Eigh {
            values: values.into_iter().map(|value| ldexp(value, a.exponent)).collect(),
            vectors,
        })
    })
}
