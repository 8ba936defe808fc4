//! The QR iteration on a Hessenberg matrix (`hseqr`).

use super::block::{Roots, largest_entry, schur_eigenvalues, square_at, tiny, to_complex};
use super::similarity::{Similarity, Wanted, accumulate};
use super::sweep::Shifts;
use crate::driver::threads;
use crate::element::size::{epsilon, exponent, leading_abs};
use crate::element::{Element, work};
use crate::error::{Error, Result};
use crate::shape::{require, require_square};
use ndarray::ArrayRef2;
use num_complex::Complex;
use std::ops::Range;

/// The least block that repays early deflation.
const EARLY_DEFLATION_FROM: usize = 48;
/// The share of its window, in hundredths, that early deflation must find to go again without a sweep.
const ENOUGH_DEFLATED: usize = 25;
/// The steps without a new eigenvalue between one exceptional shift and the next.
const PATIENCE: usize = 10;

/// Turns an upper Hessenberg H into its Schur form `T = U^H H U`, and Z into `Z U` (`hseqr`).
///
/// H must hold zeros under its subdiagonal. A real T has a 2 by 2 block with equal diagonal entries for
/// each conjugate pair. The method is the multishift QR iteration with aggressive early deflation. Its
/// number of steps is bounded, and past that it fails with [`Error::NoConvergence`]. It is fastest on an
/// H stored by rows and a Z stored by columns.
///
/// ```
/// # use multiword::{Dd, lapack};
/// let mut h = ndarray::array![[3, 1], [1, 3]].mapv(Dd::from);
/// lapack::schur(&mut h, None)?;
/// assert!(h[[0, 0]] == 4.0 && h[[1, 0]] == 0.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[track_caller]
pub fn schur<T: Element>(h: &mut ArrayRef2<T>, z: Option<&mut ArrayRef2<T>>) -> Result<()> {
    let n = require_square("schur", h.shape());
    z.iter().for_each(|z| require("schur", z.ncols() == n, &[h.shape(), z.shape()]));
    iterate(
        Similarity::new(h.view_mut(), if z.is_some() { Wanted::Vectors } else { Wanted::Form }),
        z,
    )
}

/// The eigenvalues that [`schur`] would give, to the bit, in about half the time. H is destroyed.
///
/// ```
/// # use multiword::{Dd, lapack};
/// let values = lapack::hessenberg_eigenvalues(&mut ndarray::array![[0, -1], [1, 0]].mapv(Dd::from))?;
/// assert_eq!(values[0].im, 1.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[track_caller]
pub fn hessenberg_eigenvalues<T: Element>(h: &mut ArrayRef2<T>) -> Result<Vec<Complex<T::Real>>> {
    require_square("hessenberg_eigenvalues", h.shape());
    iterate(Similarity::new(h.view_mut(), Wanted::Values), None)?;
    Ok(schur_eigenvalues(h))
}

fn iterate<T: Element>(mut matrix: Similarity<T>, mut z: Option<&mut ArrayRef2<T>>) -> Result<()> {
    let (n, mut progress) = (matrix.h.nrows(), Progress::new(&matrix.h));
    threads::in_pool(work::<T>([n, n, n]), || {
        while progress.end > 0 || !matrix.pending.is_empty() {
            // No step reads the vectors, so they take each step's transformations during the next.
            let pending = std::mem::take(&mut matrix.pending);
            let work = if pending.is_empty() { 0 } else { work::<T>([8, n, progress.end]) };
            let catch_up =
                || z.iter_mut().zip([pending]).for_each(|(z, pending)| accumulate(pending, z));
            threads::join(work, || matrix.step(&mut progress), catch_up).0?;
        }
        Ok(())
    })
}

/// How far a QR or QZ iteration has come. It finds eigenvalues from the bottom up.
pub struct Progress {
    /// The rows from here down are finished.
    pub end: usize,
    /// The steps since the last eigenvalue.
    stalled: usize,
    steps_left: usize,
    /// The rounding error of the largest entry.
    noise: f64,
}

impl Progress {
    pub fn new<T: Element>(h: &ArrayRef2<T>) -> Self {
        // A defective eigenvalue converges only linearly, so the bound grows with the precision.
        let steps_left = h.nrows().max(10) * exponent(epsilon::<T>()).unsigned_abs() as usize;
        Self { end: h.nrows(), stalled: 0, steps_left, noise: epsilon::<T>() * largest_entry(h) }
    }

    pub fn finish(&mut self, rows: usize) {
        if rows > 0 {
            (self.end, self.stalled) = (self.end - rows, 0);
        }
    }

    /// Counts a step, unless none is left.
    pub fn count(&mut self) -> Result<()> {
        self.stalled += 1;
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Error::NoConvergence)?;
        Ok(())
    }

    /// The last unreduced block. The subdiagonal entry above it becomes zero.
    ///
    /// An entry goes if it is small beside its neighbours on the diagonal and `is_harmless` agrees. After a
    /// long stall, so does any that is within the rounding error of the matrix.
    pub fn active<T: Element>(
        &self,
        h: &mut ArrayRef2<T>,
        is_harmless: fn(&ArrayRef2<T>, usize) -> bool,
    ) -> Range<usize> {
        let floor = if self.stalled > 3 * PATIENCE { self.noise } else { 0.0 }.max(tiny::<T>());
        let size = |i: usize, j: usize| h.get((i, j)).map_or(0.0, |&x| leading_abs(x));
        let is_negligible = |&k: &usize| {
            let mut beside = size(k - 1, k - 1) + size(k, k);
            if beside == 0.0 {
                beside = size(k - 1, k.wrapping_sub(2)) + size(k + 1, k);
            }
            size(k, k - 1) <= floor
                || size(k, k - 1) <= epsilon::<T>() * beside && is_harmless(h, k)
        };
        let start = (1..self.end).rev().find(is_negligible).inspect(|&k| h[[k, k - 1]] = T::zero());
        start.unwrap_or(0)..self.end
    }

    /// Whether the usual shifts have failed for so long that others are due.
    pub fn is_stuck(&self) -> bool {
        self.stalled.is_multiple_of(PATIENCE)
    }

    /// The shifts of a step, from the trailing 2 by 2 block and the subdiagonal entry before it.
    pub fn shifts<T: Element>(&self, corner: [[T; 2]; 2], before: T) -> Shifts<T::Real> {
        let last = to_complex(corner[1][1]);
        if self.is_stuck() {
            // A pair at an angle that shares no symmetry with the matrix, and another angle each time.
            let distance = leading_abs(corner[1][0]) + leading_abs(before);
            let real = 0.75 - 0.37 * (self.stalled / PATIENCE % 5) as f64;
            let [re, im] = [real, 0.66].map(|part| T::Real::from_double(part * distance));
            return [last + Complex::new(re, im), last + Complex::new(re, -im)];
        }
        match Roots::of(corner) {
            // Two different shifts find two values at once, but can balance each other for ever (Day).
            Roots::Apart([_, nearer], _) if self.stalled > PATIENCE => [to_complex(nearer); 2],
            roots => roots.values(),
        }
    }
}

/// Whether dropping the subdiagonal entry of row `k` moves the eigenvalue there by no more than its own
/// rounding error (Ahues and Tisseur).
fn keeps_small_values<T: Element>(h: &ArrayRef2<T>, k: usize) -> bool {
    let [[a, b], [c, d]] = square_at(h, k - 1);
    let [b, c, d, gap] = [b, c, d, a - d].map(leading_abs);
    let scale = b.max(c).max(d).max(gap);
    b.min(c) * (b.max(c) / scale)
        <= (epsilon::<T>() * d.min(gap) * (d.max(gap) / scale)).max(tiny::<T>())
}

impl<T: Element> Similarity<'_, T> {
    /// Finishes a block of one or two rows, or takes a step on a larger one.
    fn step(&mut self, progress: &mut Progress) -> Result<()> {
        let Range { start, end } = progress.active(&mut self.h, keeps_small_values);
        if end - start <= 2 {
            if end - start == 2 {
                self.standardise(start);
            }
            progress.finish(end - start);
            return Ok(());
        }
        progress.count()?;
        let mut shifts = Vec::new();
        if end - start >= EARLY_DEFLATION_FROM && !progress.is_stuck() {
            // The window is smaller than LAPACK's, since its scalar steps are dear in several words.
            let window = (end - start).isqrt() * 3 / 2;
            let found;
            (found, shifts) = self.deflate_early(start..end, window)?;
            shifts.truncate(window / 3);
            if found > 0 {
                // The blocks that were found still have to be standardised, which the next steps do.
                progress.stalled = 1;
                if 100 * found < ENOUGH_DEFLATED * window && !shifts.is_empty() {
                    self.sweep(start..end - found, &shifts);
                }
                return Ok(());
            }
        }
        if shifts.is_empty() {
            shifts.push(progress.shifts(square_at(&self.h, end - 2), self.h[[end - 2, end - 3]]));
        }
        self.sweep(start..end, &shifts);
        Ok(())
    }
}
