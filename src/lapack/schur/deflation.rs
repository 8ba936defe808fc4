//! Aggressive early deflation (Braman, Byers and Mathias; `laqr3`).

use super::block::{Roots, block_before, blocks, largest_entry, square_at, tiny, to_complex};
use super::hessenberg::{clear_reflectors, hessenberg};
use super::iteration::schur;
use super::similarity::{Similarity, Wanted, accumulate};
use super::sweep::Shifts;
use super::transform::{Transform, identity};
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs};
use crate::error::Result;
use crate::lapack::{Transpose, apply_q};
use ndarray::{Array2, ArrayRef2, s};
use std::ops::Range;

impl<T: Element> Similarity<'_, T> {
    /// Takes the Schur form of the last `rows` rows of an unreduced block. That spreads the subdiagonal
    /// entry before them into a column, the spike, and each eigenvalue whose entry there is negligible has
    /// converged. Returns how many have, and the others as shifts, the best first.
    pub fn deflate_early(
        &mut self,
        active: Range<usize>,
        rows: usize,
    ) -> Result<(usize, Vec<Shifts<T::Real>>)> {
        let (top, end) = (active.end - rows, active.end);
        // The spike takes the first column, so that one reduction restores the Hessenberg form.
        let mut bordered = Array2::zeros((rows + 1, rows + 1));
        let (mut t, mut u) = (bordered.slice_mut(s![1.., 1..]), identity(rows));
        t.assign(&self.h.slice(s![top..end, top..end]));
        schur(&mut t, Some(&mut u))?;
        let spike = self.h[[top, top - 1]];
        let left = sink_converged(&mut t, &mut u, leading_abs(spike));
        let shifts = paired(&t.slice(s![..left, ..left]));
        if left < rows {
            (0..left).for_each(|i| bordered[[i + 1, 0]] = spike * u[[0, i]].conjugate());
            let mut tau = vec![T::zero(); rows];
            hessenberg(&mut bordered, 0..left + 1, &mut tau);
            let (factors, mut columns) =
                (bordered.slice(s![1..=left, ..left]), u.slice_mut(s![.., ..left]));
            apply_q(
                Transpose::Yes,
                &factors,
                &tau[..left],
                &mut columns.view_mut().reversed_axes(),
            );
            clear_reflectors(&mut bordered);
            self.h.slice_mut(s![top..end, top - 1..end]).assign(&bordered.slice(s![1.., ..]));
            self.spread(Transform::Block(u, top), top..end, active);
        }
        Ok((rows - left, shifts))
    }
}

/// Tests the last block of T, and moves it out of the way to the top if it has not converged.
/// Returns how many rows are left above those that have.
fn sink_converged<T: Element>(t: &mut ArrayRef2<T>, u: &mut ArrayRef2<T>, spike: f64) -> usize {
    let (mut tested, mut left) = (0, t.nrows());
    let mut form = Similarity::new(t.view_mut(), Wanted::Vectors);
    while tested < left {
        let block = block_before(&form.h, left);
        let size = |i, j| leading_abs(form.h[[i, j]]).sqrt();
        let (first, last) = (block.start, left - 1);
        let value = size(last, last).powi(2).max(size(first, last) * size(last, first));
        let tolerance = epsilon::<T>() * if value == 0.0 { spike } else { value };
        if spike * largest_entry(u.slice(s![0, block.clone()])) <= tolerance.max(tiny::<T>()) {
            left = first;
            continue;
        }
        let has_moved = form.raise(block.clone(), tested);
        accumulate(std::mem::take(&mut form.pending), u);
        tested = if has_moved { tested + block.len() } else { left };
    }
    left
}

/// The eigenvalues of a Schur form two by two, with conjugates together.
fn paired<T: Element>(t: &ArrayRef2<T>) -> Vec<Shifts<T::Real>> {
    let (mut pairs, mut single) = (Vec::new(), None);
    for block in blocks(t) {
        let value = to_complex(t[[block.start, block.start]]);
        if block.len() == 2 {
            pairs.push(Roots::of(square_at(t, block.start)).values());
        } else if let Some(other) = single.take() {
            pairs.push([other, value]);
        } else {
            single = Some(value);
        }
    }
    pairs
}
