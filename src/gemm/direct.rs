//! The routes that sum each entry in floating point, a tile to a thread.

use super::{Product, Tiling};
use crate::arith::Backend;
use crate::driver::reduce::{careful_sum, on_views};
use crate::kernel::Number;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::summation::CARRY_PERIOD;
use crate::kernel::tile::Sums;
use ndarray::ArrayView2;

/// Computes a product that is not empty with `kernel`.
pub fn multiply<S: Number, T: Number + From<S>>(
    kernel: Sums<S, T>,
    tiling: Tiling,
    product: Product<S, T>,
) {
    product.in_tiles(tiling, &|tile| tile.in_blocks(&|block| multiply_block(kernel, block)));
}

/// Computes one block of one tile.
pub fn multiply_block<S: Number, T: Number + From<S>>(kernel: Sums<S, T>, block: Product<S, T>) {
    let Product { backend, a, b, mut c, update, .. } = block;
    match c.as_slice_mut() {
        Some(c) if update.beta.is_zero() && update.alpha.is_one() => {
            compute(kernel, backend, a, b, c)
        }
        _ => {
            let mut scratch = Scratch::take(Slot::Sums);
            let sums = scratch.slice(c.len());
            compute(kernel, backend, a, b, sums);
            update.apply_rows(backend, sums, c);
        }
    }
}

/// Writes the product of two blocks row by row, special values included.
#[inline]
pub fn compute<S: Number, T: Number + From<S>>(
    kernel: Sums<S, T>,
    backend: Backend,
    a: ArrayView2<S>,
    b: ArrayView2<S>,
    sums: &mut [T],
) {
    if !kernel(backend, a, b, sums) {
        repair(a, b, sums);
    }
}

/// Recomputes the sums that are not finite, as IEEE arithmetic would have them.
#[cold]
pub fn repair<S: Number, T: Number + From<S>>(a: ArrayView2<S>, b: ArrayView2<S>, sums: &mut [T]) {
    for (row, sums) in a.outer_iter().zip(sums.chunks_mut(b.ncols())) {
        for (column, sum) in b.columns().into_iter().zip(sums) {
            if !sum.is_finite() {
                *sum = careful_sum(row.iter().copied().zip(column.iter().copied()));
            }
        }
    }
}

/// The form of the fused kernel that suits a shape.
pub fn kernel_for<T: Number>(m: usize, k: usize, n: usize) -> (Sums<T, T>, Tiling) {
    if suits_scalars::<T>(m, k, n) {
        (T::kernels().tiny, Tiling::DIRECT)
    } else if suits_dots(m, k, n) {
        (dots, Tiling::DOTS)
    } else {
        (T::kernels().fused, Tiling::DIRECT)
    }
}

/// Whether a product is done sooner on scalars than it could be packed.
pub fn suits_scalars<T: Number>(m: usize, k: usize, n: usize) -> bool {
    m.max(k).max(n) <= CARRY_PERIOD && (n <= 3 || m * k * n * T::COST.max(8) <= 1600)
}

/// Whether the lanes are better spent along a long inner dimension than across a few columns.
pub fn suits_dots(m: usize, k: usize, n: usize) -> bool {
    m.max(n) <= 8 && k >= 48 * m.max(n)
}

/// A [`Sums`] that takes one dot product for each entry.
fn dots<T: Number>(backend: Backend, a: ArrayView2<T>, b: ArrayView2<T>, sums: &mut [T]) -> bool {
    for (row, sums) in a.outer_iter().zip(sums.chunks_mut(b.ncols())) {
        for (column, sum) in b.columns().into_iter().zip(sums) {
            *sum = on_views(backend, T::kernels().dot, row, column);
        }
    }
    sums.iter().all(|sum| sum.is_finite())
}
