//! Residuals `b - A x`, each beside the size `|b| + |A| |x|` of its terms, over any range.

use super::copy::indexed;
use super::scaling::{Measured, Unbounded, min_full_exponent};
use crate::blas;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, max_exponent};
use ndarray::{Array2, ArrayRef2, ArrayView1, ArrayView2, aview1};

/// One row's residual. Both numbers are to be multiplied by `2^exponent`.
#[derive(Clone, Copy)]
pub struct Residual<T> {
    difference: T,
    terms: f64,
    exponent: i32,
}

impl<T: Element> Residual<T> {
    pub fn value(self) -> Unbounded<T> {
        Unbounded::new(self.difference, self.exponent)
    }

    /// The sum of the sizes of its terms.
    pub fn terms(self) -> Unbounded<f64> {
        Unbounded::new(self.terms, self.exponent)
    }

    /// The least relative change of the row's entries that makes it hold exactly (Oettli and Prager).
    pub fn backward_error(self) -> f64 {
        if self.difference.is_zero() { 0.0 } else { leading_abs(self.difference) / self.terms }
    }

    /// In a scaling of this row's own.
    fn of_row(
        row: ArrayView1<T>,
        sizes: &[f64],
        b: Unbounded<T>,
        x: ArrayView1<Unbounded<T>>,
    ) -> Self {
        let nonzero = (0..sizes.len()).filter(|&j| sizes[j] > 0.0 && !x[j].significand.is_zero());
        let orders = Vec::from_iter(nonzero.map(|j| (j, exponent(sizes[j]) + x[j].order())));
        let top = orders.iter().fold(b.order(), |top, term| top.max(term.1));
        let (mut left, mut right) = (vec![T::one()], vec![b.to::<T>(-top)]);
        // No type has the digits to see a term further down.
        for &(j, _) in orders.iter().filter(|term| term.1 > top - 256) {
            left.push(-ldexp(row[j], -exponent(sizes[j])));
            right.push(x[j].to(exponent(sizes[j]) - top));
        }
        let terms = left.iter().zip(&right).map(|(&a, &x)| leading_abs(a) * leading_abs(x)).sum();
        Self { difference: blas::dot(&aview1(&left), &aview1(&right)), terms, exponent: top }
    }
}

/// One product gives them all, with each column lifted clear of underflow. A row that is still too
/// small for that is done again alone.
pub fn residuals<T: Element>(
    a: &Measured<T>,
    b: ArrayView2<Unbounded<T>>,
    x: ArrayView2<Unbounded<T>>,
) -> Array2<Residual<T>> {
    let top = |values: &ArrayRef2<Unbounded<T>>, k| Unbounded::largest_order(values.column(k));
    let (level, gain) = (max_exponent::<T::Real>() * 3 / 4, a.order().max(0));
    let lifts = Vec::from_iter((0..b.ncols()).map(|k| level - top(&b, k).max(top(&x, k) + gain)));
    let [lifted_b, lifted_x] =
        [b.view(), x.view()].map(|values| indexed(values, |_, k, value| value.to::<T>(lifts[k])));
    let x_sizes = indexed(lifted_x.t(), |_, _, x| leading_abs(x));
    let mut differences = lifted_b.clone();
    blas::gemm(-T::one(), &a.entries, &lifted_x, T::one(), &mut differences);

    let underflow = ldexp((x.nrows() + 1) as f64, min_full_exponent::<T>());
    indexed(differences.view(), |i, k, difference| {
        let x_sizes = x_sizes.row(k).to_slice().expect("it is stored by rows");
        let terms = leading_abs(lifted_b[[i, k]]) + dot_sizes(a.row(i), x_sizes);
        if terms < underflow * (1.0 + a.row_sizes[i]) {
            return Residual::of_row(a.entries.row(i), a.row(i), b[[i, k]], x.column(k));
        }
        Residual { difference, terms, exponent: -lifts[k] }
    })
}

/// The dot product of two vectors of sizes, in a fixed order that vectorises.
pub fn dot_sizes(x: &[f64], y: &[f64]) -> f64 {
    let ((x_chunks, x_rest), (y_chunks, y_rest)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (x, y) in x_chunks.iter().zip(y_chunks) {
        (0..8).for_each(|lane| sums[lane] += x[lane] * y[lane]);
    }
    sums.into_iter().chain(x_rest.iter().zip(y_rest).map(|(x, y)| x * y)).sum()
}
