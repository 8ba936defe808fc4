//! Bisection on a symmetric tridiagonal matrix, for many eigenvalues side by side.
//!
//! The count of negative pivots of `T - x I` is exact for a matrix whose entries each differ by a few
//! roundings. So it finds every value to the relative accuracy to which the entries determine it
//! (Barlow and Demmel).

use crate::driver::threads;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, max_exponent};
use crate::element::{Real, work};
use crate::{blas, vector};
use ndarray::{Array1, ArrayRef1};

/// Values that go through the recurrence together.
const BATCH: usize = 128;

/// Brings eigenvalues `first..`, each known to within `error`, to full relative accuracy.
pub fn refine<R: Real>(d: &[R], e: &[R], first: usize, values: &mut [R], error: R) {
    let matrix = Shifted::new(d, e);
    let count = threads::count_for(work::<R>([64, d.len(), values.len()]));
    threads::for_each(count, values.chunks_mut(BATCH).enumerate(), |(batch, values)| {
        let mut open =
            Vec::from_iter(values.iter().map(|&value| [value - error, value + error]).enumerate());
        while !open.is_empty() {
            let trials = Array1::from_iter(open.iter().map(|&(_, bracket)| middle(bracket)));
            for (((i, bracket), &trial), below) in
                open.iter_mut().zip(&trials).zip(matrix.count_below(&trials))
            {
                bracket[usize::from(below > first + batch * BATCH + *i)] = trial;
                values[*i] = if leading_abs(bracket[0]) < leading_abs(bracket[1]) {
                    bracket[0]
                } else {
                    bracket[1]
                };
            }
            open.retain(|&(i, [low, high])| {
                (high - low).leading_f64()
                    > (2.0 * epsilon::<R>() * leading_abs(values[i])).max(FLOOR)
            });
        }
    });
}

/// The narrowest bracket. It is four of the smallest subnormals, so that a bracket always has a middle.
const FLOOR: f64 = 4.0 * f64::MIN_POSITIVE * f64::EPSILON;

/// Finds first the sign, then the exponent, then the digits: at most 14 steps more than the type has bits.
fn middle<R: Real>([low, high]: [R; 2]) -> R {
    let (x, y) = (leading_abs(low).max(FLOOR / 4.0), leading_abs(high).max(FLOOR / 4.0));
    if low < R::zero() && high > R::zero() {
        R::zero()
    } else if x.max(y) > 4.0 * x.min(y) {
        R::from_double(x.sqrt() * y.sqrt()).copysign(low + high)
    } else {
        ldexp(low + high, -1)
    }
}

/// `D (T - x I) D` for any `x`, where D shrinks the rows that are near overflow. A pivot that still overflows
/// is so far above its row that the next one does not feel it.
struct Shifted<R> {
    d: Vec<R>,
    e: Vec<R>,
    /// The squares of D.
    factors: Vec<R>,
}

impl<R: Real> Shifted<R> {
    fn new(d: &[R], e: &[R]) -> Self {
        let ceiling = max_exponent::<R>() + exponent(epsilon::<R>()) - 8;
        let row = |i: usize| {
            e[i.max(1) - 1..e.len().min(i + 1)]
                .iter()
                .fold(leading_abs(d[i]), |most, &x| leading_abs(x).max(most))
        };
        let halves = Vec::from_iter((0..d.len()).map(|i| (ceiling - exponent(row(i))).min(0) >> 1));
        Self {
            d: d.iter().zip(&halves).map(|(&d, half)| ldexp(d, 2 * half)).collect(),
            e: e.iter()
                .zip(halves.windows(2))
                .map(|(&e, halves)| ldexp(e, halves[0] + halves[1]))
                .collect(),
            factors: halves.iter().map(|half| ldexp(R::one(), 2 * half)).collect(),
        }
    }

    /// How many eigenvalues lie below each of `x`. A zero pivot makes the next one infinite, as it should.
    fn count_below(&self, x: &ArrayRef1<R>) -> Vec<usize> {
        let mut counts = vec![0; x.len()];
        let [mut pivots, mut ratios, mut beside] = [(); 3].map(|()| Array1::zeros(x.len()));
        for (i, (&d, &factor)) in self.d.iter().zip(&self.factors).enumerate() {
            let e = i.checked_sub(1).map(|i| self.e[i]).filter(|e| !e.is_zero());
            if let Some(e) = e {
                beside.fill(e);
                vector::div(&beside, &pivots, &mut ratios);
            }
            pivots.fill(d);
            blas::axpy(-factor, x, &mut pivots);
            e.into_iter().for_each(|e| blas::axpy(-e, &ratios, &mut pivots));
            counts
                .iter_mut()
                .zip(&pivots)
                .for_each(|(count, pivot)| *count += usize::from(pivot.is_sign_negative()));
        }
        counts
    }
}
