//! The Schur form in three or four words, by Newton's method from the one in two (Bujanović, Kressner and
//! Schröder). Each step is a few matrix products, which cost far less than the QR iteration in the wide type.

use super::balanced::{frobenius, schur_by_iteration};
use super::packed::tolerance;
use crate::blas::{self, Factor};
use crate::dense::copy::{adjoint, converted};
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs};
use crate::lapack::schur::block::middle;
use crate::lapack::{self, multiply, product};
use crate::scalar::Dd;
use ndarray::Order::RowMajor;
use ndarray::{Array2, ArrayRef2, ArrayView2, ArrayViewMut2, s};
use num_complex::Complex;

/// The order from which the products cost less than they save.
const LEAST_ORDER: usize = 24;
/// Simple, well-conditioned values take two rounds in three words, and three in four.
const ROUNDS: usize = 4;
/// The largest correction from which the next rounds are sure to finish.
const REACH: f64 = 1e-18;
/// The least share of the matrix's norm in an eigenvalue. The errors here are relative to the norm, whereas
/// the QR iteration often keeps the small values of a graded matrix.
const SMALLEST_VALUE: f64 = 1e-6;

/// Q and T, unless the type is not wide, the matrix is small, or its values are clustered or graded.
pub fn schur_by_refinement<T: Element>(a: &ArrayRef2<T>) -> Option<[Array2<T>; 2]> {
    if const { size_of::<T::Real>() <= size_of::<Dd>() } || a.nrows() < LEAST_ORDER {
        None
    } else if const { T::IS_COMPLEX } {
        refine::<T, Complex<Dd>>(a)
    } else {
        refine::<T, Dd>(a)
    }
}

fn refine<T: Element, Narrow: Element>(a: &ArrayRef2<T>) -> Option<[Array2<T>; 2]> {
    let (n, norm, mut form) = (a.nrows(), frobenius(a.view()), a.mapv(T::convert::<Narrow>));
    let start = schur_by_iteration(&mut form, 0..n).ok()?;
    if lapack::schur_eigenvalues(&form)
        .into_iter()
        .any(|value| leading_abs(value) < SMALLEST_VALUE * norm)
    {
        return None;
    }
    let (mut q, negated) = (start.mapv(Narrow::convert::<T>), form.mapv(Narrow::neg));
    let is_below = |(i, j): (usize, usize)| i > j && form[[i, j]].is_zero();
    // `Q += Q W` for a small W needs only the narrow type.
    let correct = |q: &mut Array2<T>, factor: f64, w: &Array2<Narrow>| {
        let change = product(q.mapv(T::convert).view(), w.view());
        blas::axpy(T::from_double(factor), &converted(change), q);
    };
    for _ in 0..ROUNDS {
        // A step of Newton and Schulz's iteration makes Q unitary again.
        let excess = converted(product(Factor::adjoint(q.view()), q.view()) - Array2::eye(n));
        correct(&mut q, -0.5, &excess);
        let drift = frobenius(excess.view());
        let (mut t, mut lower) = (
            product(Factor::adjoint(q.view()), product(a.view(), q.view()).view()),
            Array2::zeros((n, n)),
        );
        for (place, entry) in t.indexed_iter_mut().filter(|(place, _)| is_below(*place)) {
            lower[place] = std::mem::take(entry).convert();
        }
        if frobenius(lower.view()) <= tolerance::<T>(n) / 8.0 * norm
            && drift * drift.max(epsilon::<Narrow>()) <= epsilon::<T>()
        {
            // Only the blocks of conjugate pairs are left to standardise.
            return lapack::schur(&mut t, Some(&mut q)).is_ok().then_some([q, t]);
        }
        solve_commutator(form.view(), negated.view(), lower.view_mut());
        lower
            .indexed_iter_mut()
            .filter(|(place, _)| !is_below(*place))
            .for_each(|(_, entry)| entry.set_zero());
        if !lower.iter().all(|&entry| leading_abs(entry) <= REACH) {
            break;
        }
        correct(&mut q, 1.0, &(adjoint(lower.view()) - lower));
    }
    None
}

/// Writes over E the L for which `T L - L T` equals E under T's diagonal blocks. What lies elsewhere is spoilt.
fn solve_commutator<T: Element>(t: ArrayView2<T>, negated: ArrayView2<T>, mut e: ArrayViewMut2<T>) {
    let Some(k) = middle(&t) else { return };
    let (first, second, one) = (s![..k, ..k], s![k.., k..], T::one());
    let (mut upper, mut corner, mut lower) = e.multi_slice_mut((first, s![k.., ..k], second));
    lapack::solve_sylvester(&t.slice(second), &negated.slice(first), &mut corner);
    multiply(RowMajor, -one, t.slice(s![..k, k..]), corner.view(), one, upper.view_mut());
    multiply(RowMajor, one, corner.view(), t.slice(s![..k, k..]), one, lower.view_mut());
    solve_commutator(t.slice(first), negated.slice(first), upper);
    solve_commutator(t.slice(second), negated.slice(second), lower);
}
