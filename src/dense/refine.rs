//! Iterative refinement: factor in a cheap type, and correct with residuals in a wide one.

use super::Lu;
use super::operand::{Columns, as_columns, from_columns};
use super::solve::{Equilibration, LAST_DIGIT, trusted_factors};
use super::substitution::solve_copy;
use crate::blas;
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs};
use crate::error::{Error, Result};
use crate::scalar::{Dd, Qd, Td};
use crate::shape::require_square;
use ndarray::{Array, Array2, ArrayRef, ArrayView1, ArrayView2, Zip};
use num_complex::Complex;

/// A cheap factorization is tried only if each correction should gain two digits.
const MARGIN: f64 = 100.0;

#[track_caller]
pub fn solve_refined<T: Element, D: Columns>(
    a: ArrayView2<T>,
    b: &ArrayRef<T, D>,
) -> Result<Array<T, D>> {
    require_square("solve_refined", a.shape());
    let b = as_columns("solve_refined", a.dim(), b);
    let x = if const { T::IS_COMPLEX } {
        in_family::<T, Complex<f64>, Complex<Dd>, Complex<Td>, Complex<Qd>>(a, b)
    } else {
        in_family::<T, f64, Dd, Td, Qd>(a, b)
    };
    x.map(from_columns)
}

fn in_family<T: Element, One: Element, Two: Element, Three: Element, Four: Element>(
    a: ArrayView2<T>,
    b: ArrayView2<T>,
) -> Result<Array2<T>> {
    let scaling = Equilibration::of(a)?;
    // Data no finer than `f64` is taken as exact, and solved to its last bit.
    if const { size_of::<T::Real>() <= size_of::<f64>() } {
        scaling.solve(b, |b| {
            System::<Four> { a: scaling.matrix(a), b, goal: epsilon::<T>() / 64.0 }
                .climb::<One, Two, Three>()
        })
    } else {
        scaling.solve(b, |b| {
            System::<T> { a: scaling.matrix(a), b, goal: epsilon::<T>() }.climb::<One, Two, Three>()
        })
    }
}

/// An equilibrated system in the type of its residuals.
struct System<W> {
    a: Array2<W>,
    b: Array2<W>,
    /// The relative size of a correction that no longer matters.
    goal: f64,
}

impl<W: Element> System<W> {
    fn climb<One: Element, Two: Element, Three: Element>(self) -> Result<Array2<W>> {
        if let Some(x) = self
            .refine_from::<One>()
            .or_else(|| self.refine_from::<Two>())
            .or_else(|| self.refine_from::<Three>())
        {
            return Ok(x);
        }
        let lu = trusted_factors(self.a, LAST_DIGIT)?;
        // A goal beyond the working type's own must be met in full.
        match lu.condition() {
            condition
                if self.goal > epsilon::<W>() && condition * epsilon::<W>() > 256.0 * self.goal =>
            {
                Err(Error::IllConditioned { condition })
            }
            _ => Ok(lu.solve(&self.b)),
        }
    }

    /// The solution from factors of type `F`, unless those are too coarse or no cheaper.
    fn refine_from<F: Element>(&self) -> Option<Array2<W>> {
        if epsilon::<F>() < 1e6 * epsilon::<W>() {
            return None;
        }
        let lu: Lu<F> = trusted_factors(self.a.mapv(W::convert), MARGIN).ok()?;
        let (mut x, mut residual, mut last_change) =
            (Array2::zeros(self.b.dim()), self.b.clone(), f64::INFINITY);
        loop {
            let correction = solve_copy(self.a.dim(), 0, &residual, |residual| {
                residual.assign(&lu.solve(&residual.mapv(W::convert)).mapv(F::convert));
            });
            blas::axpy(W::one(), &correction, &mut x);
            if Zip::from(&correction)
                .and(&x)
                .all(|&step, &x| leading_abs(step) <= self.goal * leading_abs(x))
            {
                return Some(x);
            }
            residual.assign(&self.b);
            blas::gemm(-W::one(), &self.a, &x, W::one(), &mut residual);
            let change = worst_ratio(&correction, &x);
            let is_falling = change < last_change / 4.0 && change > epsilon::<W>();
            if !is_falling {
                // Entries of the matrix are under 2, so a stable solution leaves no more than this.
                let rounding = 4.0 * (self.a.nrows() as f64).sqrt() * epsilon::<W>();
                return (worst_ratio(&residual, &x) <= rounding).then_some(x);
            }
            last_change = change;
        }
    }
}

/// The largest ratio of a column's largest entry to that of the same column of `x`.
fn worst_ratio<W: Element>(values: &Array2<W>, x: &Array2<W>) -> f64 {
    let size = |column: ArrayView1<W>| {
        blas::iamax(&column).map_or(0.0, |index| leading_abs(column[index]))
    };
    let ratio = |(values, x)| if size(values) == 0.0 { 0.0 } else { size(values) / size(x) };
    values
        .columns()
        .into_iter()
        .zip(x.columns())
        .map(ratio)
        .max_by(|p, q| p.abs().total_cmp(&q.abs()))
        .unwrap_or(0.0)
}
