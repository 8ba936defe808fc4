//! Reordering a Schur form, by exchanging neighbouring blocks (Bai and Demmel; `laexc`).

use super::block::{block_before, blocks, largest_entry};
use super::similarity::{Similarity, Wanted, accumulate};
use super::sylvester::solve_block;
use super::transform::{Transform, annihilate, reflect};
use crate::blas::Side;
use crate::element::Element;
use crate::element::size::{epsilon, ldexp};
use crate::error::{Error, Result};
use crate::shape::{require, require_square};
use ndarray::{ArrayRef2, ArrayViewMut2, s};
use std::ops::Range;

/// What an exchange may leave under the new blocks, in rounding errors of their largest entry.
const TOLERANCE: f64 = 40.0;

/// Moves the selected eigenvalues of a Schur form T to its top, by `T = U^H T U` and `Z = Z U`, and returns
/// how many they are (`trsen`). Both groups keep their order. A conjugate pair moves if either half is selected.
///
/// It fails with [`Error::Inseparable`] if a pair cannot pass its neighbour stably. T and Z then still
/// hold a Schur decomposition, in a partly new order.
///
/// ```
/// # use multiword::{Dd, lapack};
/// let mut t = ndarray::array![[1, 5], [0, 2]].mapv(Dd::from);
/// assert_eq!(lapack::reorder_schur(&mut t, None, &[false, true])?, 1);
/// assert_eq!(t[[0, 0]], 2.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[track_caller]
pub fn reorder_schur<T: Element>(
    t: &mut ArrayRef2<T>,
    mut z: Option<&mut ArrayRef2<T>>,
    selected: &[bool],
) -> Result<usize> {
    let n = require_square("reorder_schur", t.shape());
    let lengths = [z.as_ref().map_or(n, |z| z.ncols()), selected.len()];
    require("reorder_schur", lengths == [n; 2], &[t.shape(), &lengths]);
    let mut form = Similarity::new(t.view_mut(), Wanted::Vectors);
    let mut flush = |form: &mut Similarity<T>| {
        let pending = std::mem::take(&mut form.pending);
        z.iter_mut().zip([pending]).for_each(|(z, pending)| accumulate(pending, z));
    };
    let mut chosen =
        blocks(&form.h).into_iter().filter(|block| selected[block.clone()].contains(&true));
    let count = chosen.try_fold(0, |top, block| {
        let has_moved = form.raise(block.clone(), top);
        flush(&mut form);
        if has_moved {
            Ok(top + block.len())
        } else {
            Err(Error::Inseparable { index: block.start })
        }
    });
    blocks(&form.h)
        .into_iter()
        .filter(|block| block.len() == 2)
        .for_each(|block| form.standardise(block.start));
    flush(&mut form);
    count
}

impl<T: Element> Similarity<'_, T> {
    /// Moves a block of a Schur form up to the row `top`, or as far as it stably can. Returns whether it
    /// arrived. Blocks of two rows are not standardised on the way, so none splits.
    pub fn raise(&mut self, mut block: Range<usize>, top: usize) -> bool {
        while block.start > top {
            let above = block_before(&self.h, block.start);
            if !self.exchange(above.start, above.len(), block.len()) {
                return false;
            }
            block = above.start..above.start + block.len();
        }
        true
    }

    /// Exchanges the block of `p` rows at `k` with the next, of `q` rows, unless that would be unstable.
    fn exchange(&mut self, k: usize, p: usize, q: usize) -> bool {
        let (n, h) = (p + q, &self.h);
        let mut entries = [T::zero(); 24];
        // Beside a copy of the two blocks stands `[-X; I]`. With `T11 X - X T22 = T12`, it spans the
        // invariant subspace of the second, and its QR factorization gives the transformation.
        let mut copy = ArrayViewMut2::from_shape((4, 6), &mut entries).expect("24 entries");
        let mut diagonal = 0.0f64;
        for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))) {
            copy[[i, j]] = h[[k + i, k + j]];
            if i >= p || j < p {
                diagonal = diagonal.max(largest_entry([&copy[[i, j]]]));
            }
        }
        let tolerance = TOLERANCE * epsilon::<T>() * largest_entry(&copy);
        let (x, shift) = solve_block(
            [p, q],
            &|i, j| copy[[i, j]],
            &|i, j| -copy[[p + i, p + j]],
            &|i, j| -copy[[i, p + j]],
            epsilon::<T>() * diagonal,
        );
        for j in 0..q {
            (0..p).for_each(|i| copy[[i, n + j]] = x[i][j]);
            copy[[p + j, n + j]] = ldexp(T::one(), -shift);
        }
        let mut reflectors = Vec::with_capacity(q);
        for j in 0..q {
            reflectors.push(annihilate(j..=p + j, |i| copy[[i, n + j]]).0);
            reflect(Side::Left, &reflectors[j..], &mut copy, 0..n + q);
        }
        reflect(Side::Right, &reflectors, &mut copy, 0..n);
        let mut under = copy.slice_mut(s![q..n, ..q]);
        if n > 2 && largest_entry(&under) > tolerance {
            return false;
        }
        under.fill(T::zero());
        // A value that stands alone keeps every bit.
        if p == 1 {
            copy[[q, q]] = h[[k, k]];
        }
        if q == 1 {
            copy[[0, 0]] = h[[k + p, k + p]];
        }
        (0..n).for_each(|i| (0..n).for_each(|j| self.h[[k + i, k + j]] = copy[[i, j]]));
        reflectors.iter_mut().for_each(|reflector| reflector.renumber(|line| k + line));
        self.spread(Transform::Reflectors(reflectors), k..k + n, k..k + n);
        true
    }
}
