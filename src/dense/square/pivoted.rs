//! The fast factorization: partial pivoting, on a matrix that is equilibrated if it needs to be.

use super::factors::{Factors, inverse_norm, trusted_condition};
use crate::dense::operand::{Part, largest};
use crate::dense::scaling::{BlockTriangular, Measured, Scaling, Sizes, min_full_exponent, spread};
use crate::driver::sizes::add_row_sums;
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, max_exponent};
use crate::lapack::{self, Transpose};
use crate::view::{Triangle, View};
use ndarray::Array2;

/// How far a random probe may fall short of the inverse's norm. The odds against that are about as high.
const PROBE_MARGIN: f64 = 1e12;

pub struct Pivoted<F> {
    pub factors: Factors<F>,
    /// The infinity norm of the scaled matrix.
    norm: f64,
    /// That of U over it, and at least 1.
    growth: f64,
}

impl<F: Element> Pivoted<F> {
    /// `None` if a pivot is zero or an entry overflows.
    pub fn new<T: Element>(a: &Measured<T>) -> Option<Self> {
        let (n, mut scaling) = (a.row_sizes.len(), Scaling::equilibrating(a));
        // High enough for every word to be normal, with room above for the solution.
        let mut lift = max_exponent::<F::Real>() / 4;
        if spread(&scaling.rows) <= 2 && spread(&scaling.columns) <= 2 {
            scaling = Scaling::uniform(a);
            let lowest = (min_full_exponent::<F>() - exponent(epsilon::<F>())).max(-32);
            if (lowest..lift).contains(&a.order()) {
                lift = a.order();
            }
        }
        let (mut packed, mut pivots) = (scaling.apply::<T, F>(a.entries, lift), vec![0; n]);
        let norm = infinity_norm(&packed, None);
        lapack::lu(&mut packed, &mut pivots).ok()?;
        let growth = Some(infinity_norm(&packed, Some(Triangle::Upper)) / norm)
            .filter(|growth| n == 0 || growth.is_finite())?;
        let (rows, columns) = (lapack::permutation(&pivots, n), Vec::from_iter(0..n));
        let form = BlockTriangular { rows, columns, bounds: vec![0, n], scaling };
        Some(Self {
            factors: Factors { packed, form, lift },
            norm: ldexp(norm, -lift),
            growth: growth.max(1.0),
        })
    }

    /// Whether the condition number is under `limit`, and neither it nor growth can stall a refinement.
    pub fn is_trusted(&self, limit: f64) -> bool {
        let limit = limit.min(trusted_condition::<F>() / self.growth) / self.norm;
        (limit > PROBE_MARGIN && self.probe() * PROBE_MARGIN < limit)
            || inverse_norm(&self.factors.packed, self.factors.lift) < limit
    }

    /// Whether the matrix is dense and even, and its pivots did not grow. The errors of the factors are
    /// then small beside every entry, and no scaling would do better.
    pub fn is_ordinary(&self, a: &Sizes) -> bool {
        let scaling = &self.factors.form.scaling;
        self.growth <= 4.0 * (scaling.rows.len() as f64).sqrt()
            && spread(&scaling.columns) <= 4
            && scaling.is_flat(a)
    }

    /// The error of the factors that a result may inherit, in units of `epsilon`.
    pub fn amplification(&self) -> f64 {
        self.growth * self.norm * inverse_norm(&self.factors.packed, self.factors.lift)
    }

    /// A lower bound on the inverse's norm, from one solve with a pseudo-random vector (Dixon).
    fn probe(&self) -> f64 {
        let Factors { packed, lift, .. } = &self.factors;
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut x = Array2::from_shape_simple_fn((packed.nrows(), 1), || {
            // Knuth's linear congruential generator.
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            F::from_double(ldexp(state as i64 as f64, lift - 63))
        });
        lapack::solve_factors(Transpose::No, packed, &mut x);
        largest(x.view(), Part::Whole).unwrap_or(f64::INFINITY)
    }
}

/// The largest sum of moduli in a row of a triangle, or of the whole. It is NaN if a sum is.
fn infinity_norm<F: Element>(a: &Array2<F>, triangle: Option<Triangle>) -> f64 {
    let mut sums = vec![0.0; a.nrows()];
    add_row_sums(&F::table().format, View::of(a), triangle.map(Into::into), &mut sums);
    sums.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}
