//! `A v = λ B v`, for a Hermitian A and a positive definite B.
//!
//! With `B = L L^H`, the values are those of `L^-1 A L^-H`. The pivots of L are chosen so that this matrix
//! grows along its diagonal, whatever order the basis came in. Its large entries then stay out of the rows of
//! the small values, and the method for graded matrices keeps those (Davies, Higham and Tisseur).

use super::copy::scattered;
use super::eigen::{Eigh, Wanted, decompose};
use super::grading::triangle_sizes;
use super::operand::in_range;
use super::scaling::{Range, Scaled, min_full_exponent, shift_all};
use crate::blas::{Diagonal, Triangle};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::{all_finite, epsilon, exponent, ldexp, leading_abs, max_exponent};
use crate::error::{Error, Result};
use crate::lapack::rank_revealing::{Pivot, signed_cholesky};
use crate::lapack::{self, Transpose, factorization_work};
use crate::shape::require_same;
use ndarray::{Array2, ArrayView2, ShapeBuilder, s};
use num_traits::Zero;
use std::ops;

#[track_caller]
pub fn eigh_generalized<T: Element>(
    routine: &str,
    a: ArrayView2<T>,
    b: ArrayView2<T>,
    wanted: Wanted,
) -> Result<Eigh<T>> {
    require_same(routine, &[a.shape(), b.shape()]);
    let work = factorization_work::<T>(a.dim());
    let (a, b) =
        (Scaled::hermitian(routine, a, Range::Safe)?, Scaled::hermitian(routine, b, Range::Safe)?);
    let found =
        wanted.result(threads::in_pool(work, || solve::<T::Spectral>(a, b, wanted.vectors()))?)?;
    Ok(Eigh { vectors: in_range(found.vectors)?, ..found })
}

fn solve<T: Element>(
    mut a: Scaled<Array2<T>>,
    mut b: Scaled<Array2<T>>,
    wanted: ops::Range<usize>,
) -> Result<Eigh<T>> {
    let (n, units) = (a.matrix.nrows(), normalize_basis(&mut a, &mut b.matrix)?);
    let weights = triangle_sizes(a.matrix.view())
        .iter()
        .map(|size| size.max(1e-290).sqrt().recip())
        .collect();
    let (order, pivots) = signed_cholesky(&mut b.matrix, weights);
    // A pivot at the level of the diagonal's rounding is positive only by chance.
    let is_noise = |k: usize| leading_abs(b.matrix[[k, k]]).powi(2) <= 16.0 * epsilon::<T>();
    if let Some(k) = (0..n).find(|&k| pivots[k] != Pivot::Positive || is_noise(k)) {
        return Err(Error::NotPositiveDefinite { column: order[k] });
    }
    let mut matrix = Array2::from_shape_fn((n, n).f(), |(i, j)| match (order[i], order[j]) {
        _ if i < j => T::zero(),
        (row, column) if row < column => a.matrix[[column, row]].conjugate(),
        (row, column) => a.matrix[[row, column]],
    });
    drop(a.matrix);
    lapack::reduce_pencil(&mut matrix, &b.matrix);
    if !all_finite(&matrix) {
        return Err(Error::Overflow);
    }

    let Eigh { values, mut vectors } =
        decompose(Scaled { matrix, exponent: a.exponent - b.exponent }, wanted)?;
    lapack::solve_triangular(
        Triangle::Lower,
        Transpose::Adjoint,
        Diagonal::NonUnit,
        &b.matrix,
        &mut vectors,
    );
    let mut vectors = scattered(vectors.view(), &order);
    for (mut row, unit) in vectors.outer_iter_mut().zip(units) {
        shift_all(&mut row, -unit - b.exponent / 2);
    }
    Ok(Eigh { values, vectors })
}

/// Divides each basis vector by a power of two, to bring B's diagonal near 1, and returns the exponents.
/// A goes to the middle of the range, which leaves room for the growth that a nearly singular B causes.
fn normalize_basis<T: Element>(a: &mut Scaled<Array2<T>>, b: &mut Array2<T>) -> Result<Vec<i32>> {
    if let Some(column) = b.diag().iter().position(|x| x.real_part() <= T::Real::zero()) {
        return Err(Error::NotPositiveDefinite { column });
    }
    let units = Vec::from_iter(b.diag().iter().map(|&x| exponent(leading_abs(x)) >> 1));
    // The least and the greatest exponent that a column will have.
    let extent = |matrix: &Array2<T>, j: usize| {
        let entries =
            matrix.slice(s![j.., j]).into_iter().zip(&units[j..]).filter(|(x, _)| !x.is_zero());
        entries.map(|(&x, unit)| [exponent(leading_abs(x)) - unit - units[j]; 2]).reduce(union)
    };
    // No entry of a definite matrix is larger than the diagonal, which is now under 4.
    if let Some(column) = (0..units.len()).find(|&j| extent(b, j).is_some_and(|[_, high]| high > 2))
    {
        return Err(Error::NotPositiveDefinite { column });
    }
    let [low, high] =
        (0..units.len()).filter_map(|j| extent(&a.matrix, j)).reduce(union).unwrap_or_default();
    let (bottom, top) = (min_full_exponent::<T>(), max_exponent::<T::Real>() - 24);
    let excess = ((low - bottom + high - top) >> 1).max(high - top);
    for (matrix, excess) in [(&mut a.matrix, excess), (b, 0)] {
        for (j, mut column) in matrix.columns_mut().into_iter().enumerate() {
            let entries = column.iter_mut().zip(&units).skip(j);
            entries.for_each(|(x, unit)| *x = ldexp(*x, -excess - unit - units[j]));
        }
    }
    a.exponent += excess;
    Ok(units)
}

fn union(x: [i32; 2], y: [i32; 2]) -> [i32; 2] {
    [x[0].min(y[0]), x[1].max(y[1])]
}
