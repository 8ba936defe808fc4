//! Divide and conquer on tridiagonal and bidiagonal matrices (Cuppen; Gu and Eisenstat).
//!
//! The values take O(n) memory and O(n^2) time, and have the same bits with vectors or without.
//! The type must have `f64` words, since the secular equation reaches down to `epsilon^4`.

mod merge;
mod roots;
mod search;
mod secular;

use super::rotations::diagonalize_pair;
use crate::driver::threads;
use crate::element::{Element, Real, work};
use merge::{Coupling, Merge, Part};
use ndarray::{Array2, ArrayRef2, ArrayViewMut2, Axis};
use std::cmp::Ordering;
use std::ops::Range;

/// The indices that put `values` in ascending order. Equal values keep theirs.
pub fn ascending<R: Real>(values: &[R]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&i, &j| values[i].partial_cmp(&values[j]).unwrap_or(Ordering::Equal));
    order
}

/// Real vectors, as rows of which some are wanted in some order.
pub struct Vectors<R> {
    rows: Array2<R>,
    order: Vec<usize>,
}

impl<R: Real> Vectors<R> {
    /// Writes them as the columns of the first rows of `out`.
    pub fn write<T: Element>(&self, out: &mut ArrayRef2<T>, convert: impl Fn(R) -> T) {
        // A few columns at a time, so that both sides stay in the cache.
        for (mut out, order) in out.axis_chunks_iter_mut(Axis(1), 8).zip(self.order.chunks(8)) {
            for (column, mut out) in self.rows.columns().into_iter().zip(out.outer_iter_mut()) {
                order.iter().enumerate().for_each(|(j, &row)| out[j] = convert(column[row]));
            }
        }
    }
}

/// Writes the eigenvalues over the diagonal `d`, ascending, and returns the vectors of the `wanted` ones.
pub fn eigen<R: Real>(d: &mut [R], e: &[R], wanted: Range<usize>) -> Vectors<R> {
    let mut rows = Array2::eye(if wanted.is_empty() { 0 } else { d.len() });
    let (ends, right) =
        (&mut vec![[R::one(); 2]; d.len()], (!wanted.is_empty()).then(|| rows.view_mut()));
    tridiagonal(Part { values: d, ends, right, left: None }, e, Some(wanted.clone()));
    let order = ascending(d);
    permute(d, &order);
    Vectors { rows, order: order[wanted].to_vec() }
}

/// Writes the singular values of an upper bidiagonal matrix over its diagonal `d`, descending.
/// Returns the left and right vectors, which are empty unless they are asked for.
pub fn singular<R: Real>(d: &mut [R], e: &[R], with_vectors: bool) -> [Vectors<R>; 2] {
    let count = if with_vectors { d.len() } else { 0 };
    let mut vectors = [(); 2].map(|()| Array2::eye(count));
    let [left, right] = vectors.each_mut().map(|rows| with_vectors.then(|| rows.view_mut()));
    let ends = &mut vec![[R::one(); 2]; d.len()];
    bidiagonal(Part { values: d, ends, right, left }, e, Some(0..count));
    let order = Vec::from_iter(ascending(d).into_iter().rev());
    permute(d, &order);
    vectors.map(|rows| Vectors { rows, order: order[..count].to_vec() })
}

fn permute<R: Real>(values: &mut [R], order: &[usize]) {
    values.copy_from_slice(&Vec::from_iter(order.iter().map(|&i| values[i])));
}

/// Solves a part whose `values` hold its diagonal, and whose vectors are the unit ones.
fn tridiagonal<R: Real>(mut part: Part<R>, e: &[R], wanted: Option<Range<usize>>) {
    let n = part.values.len();
    if n == 2 {
        let (values, c, s) = diagonalize_pair(part.values[0], e[0], part.values[1]);
        part.values.copy_from_slice(&values);
        part.ends.copy_from_slice(&[[c, -s], [s, c]]);
        if let Some(mut right) = part.right {
            right.assign(&ndarray::aview2(part.ends));
        }
    } else if n > 2 {
        // An even split, so that the recursion ends in pairs.
        let split = (n / 2).next_multiple_of(2);
        part.values[split - 1] -= e[split - 1].abs();
        part.values[split] -= e[split - 1].abs();
        let (first, second) = part.halves(split, 0);
        threads::join(
            half_work::<R>(n),
            || tridiagonal(first, &e[..split - 1], None),
            || tridiagonal(second, &e[split..], None),
        );
        Merge::new(part, split, Coupling::Tridiagonal(e[split - 1])).finish(wanted);
    }
}

/// [`tridiagonal`] for a bidiagonal part. One with an extra column has as many `e` as values.
fn bidiagonal<R: Real>(mut part: Part<R>, e: &[R], wanted: Option<Range<usize>>) {
    let (n, middle) = (part.values.len(), part.values.len() / 2);
    if n > 0 {
        let row =
            [std::mem::take(&mut part.values[middle]), e.get(middle).copied().unwrap_or_default()];
        let (first, second) = part.halves(middle + 1, 1);
        threads::join(
            half_work::<R>(n),
            || bidiagonal(first, &e[..middle], None),
            || bidiagonal(second, e.get(middle + 1..).unwrap_or_default(), None),
        );
        Merge::new(part, middle + 1, Coupling::Bidiagonal(row)).finish(wanted);
    }
}

/// The work in the halves of a part of order `n`, for deciding on threads.
fn half_work<R: Real>(n: usize) -> usize {
    work::<R>([32, n, n])
}

impl<R> Part<'_, R> {
    /// The parts before and from column `split`. The first leaves out its last `skipped` rows.
    fn halves(&mut self, split: usize, skipped: usize) -> (Part<'_, R>, Part<'_, R>) {
        fn corners<'a, R>(
            rows: &'a mut Option<ArrayViewMut2<R>>,
            split: usize,
            first: usize,
        ) -> (Option<ArrayViewMut2<'a, R>>, Option<ArrayViewMut2<'a, R>>) {
            let blocks = (ndarray::s![..first, ..first], ndarray::s![split.., split..]);
            rows.as_mut().map(|rows| rows.multi_slice_mut(blocks)).unzip()
        }
        let (values, ends) = (self.values.split_at_mut(split), self.ends.split_at_mut(split));
        let (right, left) = (
            corners(&mut self.right, split, split),
            corners(&mut self.left, split, split - skipped),
        );
        (
            Part {
                values: &mut values.0[..split - skipped],
                ends: ends.0,
                right: right.0,
                left: left.0,
            },
            Part { values: values.1, ends: ends.1, right: right.1, left: left.1 },
        )
    }
}
