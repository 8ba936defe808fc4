//! The QZ iteration (`hgeqz`).

use super::pencil::{A, B, Pencil};
use super::spectrum::quotient;
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::error::Result;
use crate::lapack::schur::block::{
    Roots, from_complex, largest_entry, square_at, tiny, to_complex,
};
use crate::lapack::schur::transform::annihilate;
use crate::lapack::schur::vectors::kernel_of;
use crate::lapack::schur::{Progress, first_column};
use ndarray::ArrayRef2;
use std::ops::Range;

/// Turns an upper Hessenberg A and an upper triangular B into a generalized Schur form, by `A = U^H A V` and
/// `B = U^H B V`, with `Q = Q U` and `Z = Z V` (`hgeqz`). Both must hold zeros under those forms.
///
/// B's diagonal becomes real and not negative, and zero where it is within the rounding error of B's
/// largest entry. A real A has a 2 by 2 block for each conjugate pair, where B is diagonal. The number of steps
/// is bounded, and past that it fails with [`Error::NoConvergence`](crate::Error::NoConvergence).
///
/// ```
/// # use {multiword::{Dd, lapack}, ndarray::array};
/// let (mut a, mut b) = (array![[1, 2], [3, 4]].mapv(Dd::from), array![[1, 0], [0, 0]].mapv(Dd::from));
/// lapack::qz(&mut a, &mut b, None, None)?;
/// let values = lapack::qz_eigenvalues(&a, &b);
/// assert!((values[0].alpha.re / values[0].beta + 0.5).abs() < 1e-30 && values[1].beta == 0.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[track_caller]
pub fn qz<T: Element>(
    a: &mut ArrayRef2<T>,
    b: &mut ArrayRef2<T>,
    q: Option<&mut ArrayRef2<T>>,
    z: Option<&mut ArrayRef2<T>>,
) -> Result<()> {
    let (mut progress, noise) =
        (Progress::new(a), (epsilon::<T>() * largest_entry(&*b)).max(tiny::<T>()));
    let mut pencil = Pencil::new("qz", [a, b], [q.map(|q| q.view_mut()), z.map(|z| z.view_mut())]);
    while progress.end > 0 {
        let active = progress.active(&mut pencil.matrices[A], |_, _| true);
        let zero = active.clone().rev().find(|&k| leading_abs(pencil.matrices[B][[k, k]]) <= noise);
        if let Some(k) = zero {
            pencil.deflate_infinite(k, active);
            progress.finish(1);
        } else if active.len() == 1 {
            pencil.make_positive(active.start);
            progress.finish(1);
        } else {
            progress.count()?;
            if active.len() > 2 {
                pencil.sweep(active, &progress);
            } else if pencil.standardise(active.start, noise) {
                progress.finish(2);
            }
        }
        pencil.flush();
    }
    Ok(())
}

impl<T: Element> Pencil<'_, T> {
    /// Chases a zero on B's diagonal from row `first` to the bottom, where it splits off.
    fn deflate_infinite(&mut self, first: usize, Range { start, end }: Range<usize>) {
        self.matrices[B][[first, first]] = T::zero();
        for k in first..end {
            if k + 1 < end {
                self.clear_column(B, k..k + 2, k + 1, k.saturating_sub(1));
            }
            if k > start {
                let row = (k + 1).min(end - 1);
                self.clear_row(A, row, k - 1..k + 1, row + 1);
            }
        }
    }

    /// An implicit step of the QR iteration on `A B^-1`, with two shifts.
    fn sweep(&mut self, Range { start, end }: Range<usize>, progress: &Progress) {
        let [a, b] = &self.matrices;
        let below = |i: usize| a[[i, i - 1]].divide(b[[i - 1, i - 1]]);
        let (shifts, corner) =
            (progress.shifts(quotient(a, b, end - 2), below(end - 2)), quotient(a, b, start));
        let column =
            first_column(|i, j| if i < 2 { corner[i][j] } else { below(start + 2) }, shifts);
        self.reflect_rows(annihilate(start..start + 3, |i| column[i - start]).0, start);
        for k in start..end - 1 {
            let rows = k..end.min(k + 3);
            if k > start {
                self.clear_column(A, rows.clone(), k - 1, k);
            }
            rows.skip(1).rev().for_each(|i| self.clear_row(B, i, k..i + 1, end.min(k + 4)));
        }
    }

    /// Makes B's 2 by 2 block at `k` diagonal, and then splits the block unless it holds a conjugate pair
    /// or an infinite value (`lagv2`). Returns whether it is a pair, and so finished.
    fn standardise(&mut self, k: usize, noise: f64) -> bool {
        self.diagonalise(k);
        let [a, b] = self.matrices.each_ref().map(|a| square_at(a, k));
        if leading_abs(b[0][0]).min(leading_abs(b[1][1])) <= noise {
            return false;
        }
        let Roots::Apart(values, _) = Roots::of(quotient(&self.matrices[A], &self.matrices[B], k))
        else {
            return true;
        };
        // Only the larger value is sure to be exact for a nearby pencil.
        let value = values[usize::from(leading_abs(values[1]) > leading_abs(values[0]))];
        let vector =
            kernel_of([0, 1].map(|i| [0, 1].map(|j| to_complex(a[i][j] - value * b[i][j]))));
        self.reflect_columns(annihilate(k..k + 2, |j| from_complex(vector[j - k])).0, k + 2);
        // The first columns are now parallel, and the one that is larger for its matrix has the surer direction.
        let by_b =
            leading_abs(value) * largest_entry(b.as_flattened()) <= largest_entry(a.as_flattened());
        self.clear_column(if by_b { B } else { A }, k..k + 2, k, k);
        self.matrices.iter_mut().for_each(|a| a[[k + 1, k]] = T::zero());
        false
    }

    /// The singular value decomposition of B's 2 by 2 block at `k`.
    fn diagonalise(&mut self, k: usize) {
        let b = square_at(&self.matrices[B], k);
        if !b[0][1].is_zero() {
            let scale = -exponent(largest_entry(b.as_flattened()));
            let b = b.map(|row| row.map(|x| ldexp(x, scale)));
            let gram = [0, 1].map(|i| {
                [0, 1].map(|j| b[0][i].conjugate() * b[0][j] + b[1][i].conjugate() * b[1][j])
            });
            if let Roots::Apart(_, vector) = Roots::of(gram) {
                self.reflect_columns(annihilate(k..k + 2, |j| vector[j - k]).0, k + 2);
            }
            // The columns are now orthogonal, to within the rounding error of the longer.
            let b = square_at(&self.matrices[B], k);
            let longer = usize::from(
                largest_entry([&b[0][1], &b[1][1]]) > largest_entry([&b[0][0], &b[1][0]]),
            );
            self.clear_column(B, [k + longer, k + 1 - longer].into_iter(), k + longer, k);
            self.matrices[B][[k + longer, k + 1 - longer]] = T::zero();
        }
        (k..k + 2).for_each(|k| self.make_positive(k));
    }
}
