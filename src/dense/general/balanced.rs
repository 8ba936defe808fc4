//! The copy that a general eigenproblem works on: balanced, and scaled into range.

use super::refine::schur_by_refinement;
use crate::blas::Side;
use crate::dense::copy::copy;
use crate::dense::operand::{Part, largest};
use crate::driver::threads;
use crate::element::size::{exponent, ldexp, leading_abs, max_exponent};
use crate::element::{Element, Real, work};
use crate::error::{Error, Result};
use crate::lapack::schur::block::largest_entry;
use crate::lapack::schur::clear_reflectors;
use crate::lapack::schur::transform::Transform;
use crate::lapack::{self, Balance, Balancing};
use crate::shape::require_square;
use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, Order, s};
use num_complex::Complex;
use std::ops::Range;

/// A square matrix in the type that its spectrum is computed in, unless an entry is not finite.
#[track_caller]
pub fn checked<T: Element>(routine: &str, a: ArrayView2<T>) -> Result<Array2<T::Spectral>> {
    require_square(routine, a.shape());
    largest(a, Part::Whole)?;
    Ok(copy(a, Part::Whole, Order::RowMajor))
}

/// A copy whose largest entry is near 1, and the exponent that was taken out.
pub fn normalised<T: Element>(a: &ArrayRef2<T>) -> (Array2<T>, i32) {
    let excess = exponent(largest_entry(a));
    (a.mapv(|x| ldexp(x, -excess)), excess)
}

/// The Frobenius norm, to about 16 digits.
pub fn frobenius<T: Element>(a: ArrayView2<T>) -> f64 {
    let largest = largest_entry(a).max(f64::MIN_POSITIVE);
    let parts = a
        .iter()
        .flat_map(|x| [x.real_part(), x.imaginary_part()])
        .map(|x| leading_abs(x) / largest);
    largest * parts.map(|x| x * x).sum::<f64>().sqrt()
}

/// Values times `2^exponent` in the user's type, unless one overflows.
pub fn unscaled<S: Real, R: Real>(
    values: impl IntoIterator<Item = Complex<S>>,
    exponent: i32,
) -> Result<Array1<Complex<R>>> {
    let part = |x: S| {
        Some(ldexp(x, exponent).convert::<R>()).filter(|x| x.is_finite()).ok_or(Error::Overflow)
    };
    values.into_iter().map(|z| Ok(Complex::new(part(z.re)?, part(z.im)?))).collect()
}

/// Solves a problem under a diagonal scaling by these exponents, if the answer then suits the problem as it
/// was posed. Scaling can magnify errors on the way back (Watkins), so half as much is tried next, and then none.
pub fn backing_off<R>(
    exponents: &[i32],
    solve: &dyn Fn(Vec<i32>) -> Result<R>,
    is_accurate: &dyn Fn(&R) -> bool,
) -> Result<R> {
    for divisor in [1, 2] {
        let exponents = Vec::from_iter(exponents.iter().map(|exponent| exponent / divisor));
        if exponents.iter().any(|&exponent| exponent != 0) {
            let answer = solve(exponents)?;
            if is_accurate(&answer) {
                return Ok(answer);
            }
        }
    }
    solve(vec![0; exponents.len()])
}

/// [`backing_off`] from the balancing of a matrix.
pub fn solve_balanced<T: Element, R>(
    a: &ArrayRef2<T>,
    solve: &dyn Fn(Balanced<T>) -> Result<R>,
    is_accurate: &dyn Fn(&R) -> bool,
) -> Result<R> {
    let balancing = Balancing::of(Balance::Both, a);
    let solve = |exponents| solve(Balanced::new(a, Balancing { exponents, ..balancing.clone() }));
    backing_off(&balancing.exponents, &solve, is_accurate)
}

/// Runs the whole of a job on matrices of order `n` on one of the pool's threads.
pub fn in_pool<T: Element, R: Send>(n: usize, job: impl FnOnce() -> R + Send) -> R {
    threads::in_pool(work::<T>([n, n, n]), job)
}

/// The user's matrix is similar to `matrix * 2^exponent`, and the exponent is even.
pub struct Balanced<T> {
    pub matrix: Array2<T>,
    pub balancing: Balancing,
    pub exponent: i32,
}

impl<T: Element> Balanced<T> {
    /// The largest entry goes high, so that those far below it keep their digits, but leaves room to grow.
    pub fn new(a: &ArrayRef2<T>, balancing: Balancing) -> Self {
        let Balancing { order, exponents, .. } = &balancing;
        let size = |i: usize, j: usize| {
            Some(leading_abs(a[[order[i], order[j]]])).filter(|&size| size > 0.0)
        };
        let row = |i| {
            (0..a.ncols())
                .filter_map(|j| Some(exponent(size(i, j)?) + exponents[j] - exponents[i]))
                .max()
        };
        let (own, top) =
            ((0..a.nrows()).filter_map(row).max().unwrap_or(0), max_exponent::<T::Real>());
        let exponent = (own - own.clamp(top * 2 / 5, top - top / 16)) & !1;
        Self { matrix: balancing.applied(a, -exponent), balancing, exponent }
    }

    /// Leaves the Schur form in the matrix, and returns the Schur vectors.
    pub fn decompose(&mut self) -> Result<Array2<T>> {
        self.refine()
            .map_or_else(|| schur_by_iteration(&mut self.matrix, self.balancing.active.clone()), Ok)
    }

    /// The eigenvalues of the user's matrix, times `2^shift`. They have the bits of those of the Schur form.
    pub fn into_values<R: Real>(mut self, shift: i32) -> Result<Array1<Complex<R>>> {
        if self.refine().is_none() {
            reduce(&mut self.matrix, self.balancing.active);
            clear_reflectors(&mut self.matrix);
            lapack::hessenberg_eigenvalues(&mut self.matrix)?;
        }
        unscaled(lapack::schur_eigenvalues(&self.matrix), self.exponent + shift)
    }

    /// [`decompose`](Self::decompose) from a narrower type, where that works.
    fn refine(&mut self) -> Option<Array2<T>> {
        // Values that are isolated are exact, and stay so outside the active block.
        let Range { start, end } = self.balancing.active;
        let [inner, t] = schur_by_refinement(&self.matrix.slice(s![start..end, start..end]))?;
        let (n, mut q) = (self.matrix.nrows(), Array2::eye(self.matrix.nrows()));
        self.matrix.slice_mut(s![start..end, start..end]).assign(&t);
        q.slice_mut(s![start..end, start..end]).assign(&inner);
        let transform = Transform::Block(inner, start);
        transform.apply(Side::Left, &mut self.matrix, end..n);
        transform.apply(Side::Right, &mut self.matrix, 0..start);
        Some(q)
    }
}

/// Writes the Schur form over a matrix that is triangular outside `active`, and returns the Schur vectors.
pub fn schur_by_iteration<T: Element>(
    a: &mut ArrayRef2<T>,
    active: Range<usize>,
) -> Result<Array2<T>> {
    let tau = reduce(a, active);
    let mut q = lapack::hessenberg_q(a, &tau);
    clear_reflectors(a);
    lapack::schur(a, Some(&mut q))?;
    Ok(q)
}

fn reduce<T: Element>(a: &mut ArrayRef2<T>, active: Range<usize>) -> Vec<T> {
    let mut tau = vec![T::zero(); a.nrows().saturating_sub(1)];
    lapack::hessenberg(a, active, &mut tau);
    tau
}
