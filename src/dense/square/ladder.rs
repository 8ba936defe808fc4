//! Ever surer factorizations, until one gives a solution that passes its check.

use super::balanced::Balanced;
use super::factors::{Factorization, trusted_condition};
use super::pivoted::Pivoted;
use super::refine::{Goal, refine};
use crate::dense::scaling::{BlockTriangular, Measured, Unbounded, unbounded};
use crate::element::size::{epsilon, leading_abs};
use crate::element::{Element, Real};
use crate::error::{CONDITION_LIMIT, Error, Result};
use crate::scalar::{Dd, Qd, Td};
use ndarray::{Array2, ArrayView2, Axis};
use num_complex::Complex;

/// The most right-hand sides whose residuals are cheap beside the factorization.
const FEW: usize = 16;
/// The right-hand sides that are refined together, which bounds the extra memory.
const BATCH: usize = 512;

/// The last rung to try.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    /// Partial pivoting.
    Pivoting,
    /// The best scaling and rook pivoting.
    Balancing,
    /// The same in `Qd`, which can also tell how near to singular the matrix is.
    Widening,
}

/// How to solve a square system.
#[derive(Clone, Copy)]
pub struct Ladder {
    /// The condition number, under the best scaling, from which a matrix is refused.
    pub limit: f64,
    pub goal: Goal,
    pub effort: Effort,
}

impl Ladder {
    /// It refuses only a matrix that leaves `T` no digit.
    pub fn to_last_digit<T: Element>() -> Self {
        Self {
            limit: (0.25 / epsilon::<T>()).min(CONDITION_LIMIT),
            goal: Goal::Stable,
            effort: Effort::Widening,
        }
    }

    /// [`solve`](Self::solve), after trying the types that are cheaper than `T`.
    pub fn solve_from_cheapest<T: Element>(
        self,
        a: &Measured<T>,
        b: ArrayView2<T>,
    ) -> Result<Solution<T>> {
        let cheaper =
            [Self::in_cheaper::<T, f64>, Self::in_cheaper::<T, Dd>, Self::in_cheaper::<T, Td>];
        cheaper.iter().find_map(|attempt| attempt(self, a, b)).map_or_else(|| self.solve(a, b), Ok)
    }

    pub fn solve<T: Element>(self, a: &Measured<T>, b: ArrayView2<T>) -> Result<Solution<T>> {
        if let Some(x) = self.pivoting::<T, T>(a, b) {
            return Ok(x);
        } else if self.effort == Effort::Pivoting {
            return Err(Error::IllConditioned { condition: self.limit });
        }
        let form = BlockTriangular::of(a)?;
        if self.effort == Effort::Balancing {
            return self.balancing::<T, T::Spectral>(a, b, form, self.limit);
        } else if epsilon::<T::Spectral>() > epsilon::<Qd>() {
            let limit = self.limit.min(trusted_condition::<T::Spectral>());
            match self.balancing::<T, T::Spectral>(a, b, form.clone(), limit) {
                // The factors are good enough to be believed.
                Err(Error::IllConditioned { condition })
                    if condition < trusted_condition::<T::Spectral>() =>
                {
                    return Err(Error::IllConditioned { condition });
                }
                Err(_) => {}
                solved => return solved,
            }
        }
        if const { T::IS_COMPLEX } {
            self.balancing::<T, Complex<Qd>>(a, b, form, self.limit)
        } else {
            self.balancing::<T, Qd>(a, b, form, self.limit)
        }
    }

    /// Partial pivoting with parts of type `R`, if that is cheaper than `T`.
    fn in_cheaper<T: Element, R: Real>(
        self,
        a: &Measured<T>,
        b: ArrayView2<T>,
    ) -> Option<Solution<T>> {
        if const { size_of::<R>() >= size_of::<T::Real>() } || epsilon::<R>() < 1e6 * epsilon::<T>()
        {
            None
        } else if const { T::IS_COMPLEX } {
            self.pivoting::<T, Complex<R>>(a, b)
        } else {
            self.pivoting::<T, R>(a, b)
        }
    }

    fn pivoting<T: Element, F: Element>(
        self,
        a: &Measured<T>,
        b: ArrayView2<T>,
    ) -> Option<Solution<T>> {
        let pivoted = Pivoted::<F>::new(a).filter(|pivoted| pivoted.is_trusted(self.limit))?;
        // Many residuals would double the time, and for an ordinary matrix they are known to be small.
        if b.ncols() > FEW && epsilon::<F>() == epsilon::<T>() && pivoted.is_ordinary(a) {
            let x = in_batches(b, &|b| Ok(pivoted.factors.solve(b))).ok();
            return x.filter(|x| x.iter().all(|x| leading_abs(x.significand).is_finite()));
        }
        in_batches(b, &|b| refine(a, b, &pivoted.factors, self.goal)).ok()
    }

    fn balancing<T: Element, F: Element>(
        self,
        a: &Measured<T>,
        b: ArrayView2<T>,
        form: BlockTriangular,
        limit: f64,
    ) -> Result<Solution<T>> {
        match Balanced::<F>::new(a, form, limit.min(trusted_condition::<F>()))? {
            Balanced { factors, condition } if condition < limit => {
                in_batches(b, &|b| refine(a, b, &factors, self.goal))
            }
            Balanced { condition, .. } => {
                Err(Error::IllConditioned { condition: condition.min(CONDITION_LIMIT) })
            }
        }
    }
}

/// A solution that may yet prove too large for its type.
pub type Solution<T> = Array2<Unbounded<T>>;

type Solve<'a, T> = &'a dyn Fn(ArrayView2<Unbounded<T>>) -> Result<Solution<T>>;

fn in_batches<T: Element>(b: ArrayView2<T>, solve: Solve<T>) -> Result<Solution<T>> {
    if b.ncols() <= BATCH {
        return solve(unbounded(b).view());
    }
    let mut x = Array2::default(b.dim());
    for (b, mut x) in b.axis_chunks_iter(Axis(1), BATCH).zip(x.axis_chunks_iter_mut(Axis(1), BATCH))
    {
        x.assign(&solve(unbounded(b).view())?);
    }
    Ok(x)
}
