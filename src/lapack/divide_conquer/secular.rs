//! The eigenvalues and vectors of `diag(poles) + z z^T`, a few roots at a time.
//!
//! The poles ascend, lie within a few units of zero, and have been deflated: no gap and no weight
//! `z[j]^2` is under `epsilon^2`. Memory is a few blocks of rows.

use super::roots;
use crate::driver::threads;
use crate::element::{Real, work};
use crate::{blas, vector};
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, s};
use std::ops::Range;

/// Root `i` is `origins[i] + offsets[i]`. Its distance from every pole is then known to full relative
/// accuracy, which the vectors need.
pub struct Secular<R> {
    poles: Array1<R>,
    origins: Array1<R>,
    pub offsets: Array1<R>,
}

/// The rows in a block, for this many poles: enough to fill the lanes while they fit the cache.
pub fn block_rows(poles: usize) -> usize {
    match poles {
        ..=48 => 48,
        49..=512 => 16,
        _ => 4,
    }
}

/// The threads for a pass over all pairs of a root and a pole.
pub fn thread_count<R: Real>(poles: usize) -> usize {
    threads::count_for(work::<R>([32, poles, poles]))
}

impl<R: Real> Secular<R> {
    pub fn solve(poles: Array1<R>, weights: &ArrayRef1<R>) -> Self {
        let (origins, offsets) = roots::find(&poles, weights);
        Self { poles, origins, offsets }
    }

    pub fn roots(&self) -> Array1<R> {
        let mut roots = Array1::zeros(self.poles.len());
        vector::add(&self.origins, &self.offsets, &mut roots);
        roots
    }

    /// The sizes of the `z` for which the computed roots are exact, by Löwner's formula. Vectors made
    /// from it are orthogonal however close the roots are (Gu and Eisenstat).
    pub fn exact_z(&self) -> Array1<R> {
        let (k, rows) = (self.poles.len(), block_rows(self.poles.len()));
        let mut z = Array1::zeros(k);
        let blocks = z.axis_chunks_iter_mut(Axis(0), rows).enumerate();
        threads::for_each(thread_count::<R>(k), blocks, |(block, mut z)| {
            let (first, shape) = (block * rows, (z.len(), k));
            let own = self.poles.slice(s![first..first + z.len()]);
            let own = down(&own, shape);
            let [mut ratios, mut to_roots, mut to_poles] = [(); 3].map(|()| Array2::zeros(shape));
            vector::sub(&own, &across(&self.origins, shape), &mut ratios);
            vector::sub(&ratios, &across(&self.offsets, shape), &mut to_roots);
            vector::sub(&own, &across(&self.poles, shape), &mut to_poles);
            to_poles.slice_mut(s![.., first..]).diag_mut().fill(R::one());
            vector::div(&to_roots, &to_poles, &mut ratios);
            vector::sqrt(&row_products(ratios, to_roots).mapv_into(R::abs), &mut z);
        });
        z
    }

    /// Writes a vector for each of these roots as a row, and returns the reciprocals of their lengths.
    /// `poles` and `z` may be in any one order. An entry is `z[j] offset / (poles[j] - root)`.
    pub fn vectors(
        &self,
        roots: Range<usize>,
        [poles, z]: [&ArrayRef1<R>; 2],
        mut rows: ArrayViewMut2<R>,
    ) -> Array1<R> {
        let (origins, offsets) =
            (self.origins.slice(s![roots.clone()]), self.offsets.slice(s![roots]));
        let (shape, mut w) = (rows.dim(), Array2::zeros(rows.dim()));
        nearness(poles, &origins, &offsets, &mut w, &mut rows);
        vector::mul(&w, &across(z, shape), &mut rows);
        let mut squares = Array1::from_iter(rows.outer_iter().map(|row| blas::dot(&row, &row)));
        let mut lengths = Array1::zeros(shape.0);
        vector::sqrt(&squares, &mut lengths);
        vector::div(&Array1::ones(shape.0), &lengths, &mut squares);
        squares
    }
}

/// `w[i, j] = offsets[i] / (poles[j] - origins[i] - offsets[i])`.
pub fn nearness<R: Real>(
    poles: &ArrayRef1<R>,
    origins: &ArrayRef1<R>,
    offsets: &ArrayRef1<R>,
    w: &mut ArrayRef2<R>,
    scratch: &mut ArrayRef2<R>,
) {
    let shape = w.dim();
    vector::sub(&across(poles, shape), &down(origins, shape), w);
    vector::sub(w, &down(offsets, shape), scratch);
    vector::div(&down(offsets, shape), scratch, w);
}

/// The product along each row, by halves.
fn row_products<R: Real>(mut factors: Array2<R>, mut scratch: Array2<R>) -> Array1<R> {
    let mut width = factors.ncols();
    while width > 1 {
        let (half, rest) = (width / 2, width.div_ceil(2));
        let (front, back) = (factors.slice(s![.., ..half]), factors.slice(s![.., rest..width]));
        vector::mul(&front, &back, &mut scratch.slice_mut(s![.., ..half]));
        if half < rest {
            scratch.column_mut(half).assign(&factors.column(half));
        }
        (factors, scratch, width) = (scratch, factors, rest);
    }
    factors.column(0).to_owned()
}

/// The matrix with `x` in every row.
pub fn across<R>(x: &ArrayRef1<R>, shape: (usize, usize)) -> ArrayView2<'_, R> {
    x.broadcast(shape).expect("an entry for each column")
}

/// The matrix with `x` in every column.
pub fn down<R>(x: &ArrayRef1<R>, (m, n): (usize, usize)) -> ArrayView2<'_, R> {
    across(x, (n, m)).reversed_axes()
}
