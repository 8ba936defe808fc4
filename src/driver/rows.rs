//! Kernels that work on whole rows: short reflectors, and the sums of a sparse matrix.

use super::threads;
use super::tiles::{TileSize, for_each_tile};
use crate::kernel::Table;
use crate::kernel::reflect::Reflectors;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::slab::SLAB;
use crate::view::{View, ViewMut};

/// A [`ReflectKernel`](crate::kernel::reflect::ReflectKernel) over threads.
pub fn reflect(table: &Table, reflectors: Reflectors, matrix: ViewMut) {
    match threads::count_for(table.work([5, reflectors.rows.len(), matrix.columns()])) {
        // Most calls are a single step of a chase, and too short to repay tiling.
        1 => (table.kernels.reflect)(reflectors, matrix),
        threads => {
            for_each_tile(threads, TileSize::columns(usize::MAX), matrix, &|_, _, columns| {
                (table.kernels.reflect)(reflectors, columns);
            })
        }
    }
}

/// A [`SlabKernel`](crate::kernel::slab::SlabKernel) for any type. Each part of a complex sum is a
/// real sum of twice as many terms.
pub fn slab_sums(table: &Table, x: &[u8], y: &[u8], sums: &mut [u8]) -> bool {
    let Some(real) = table.parts else { return (table.kernels.slab)(x, y, sums) };
    let (size, steps) = (real.format.size, x.len() / (SLAB * table.format.size));
    let parts = |numbers| View::from_bytes(numbers, (steps, SLAB), 2 * size).parts();
    // The two terms of a step follow each other.
    let interleave = |[first, second]: [View; 2], memory: &mut [u8]| {
        let (mut even, mut odd) =
            ViewMut::from_bytes(memory, (steps, 2 * SLAB), size).split_columns(SLAB);
        even.copy_from(first);
        odd.copy_from(second);
    };
    let mut scratch = Scratch::take(Slot::Parts);
    let (left, rest) = scratch.bytes(2 * x.len() + SLAB * size).split_at_mut(x.len());
    let (right, part) = rest.split_at_mut(x.len());
    let ([re, im], [mut real_sums, mut imaginary_sums]) =
        (parts(y), ViewMut::from_row(sums, 2 * size).parts());
    interleave(parts(x), left);

    interleave([re, im], right);
    real.format
        .negate(ViewMut::from_bytes(right, (steps, 2 * SLAB), size).column_block(SLAB..2 * SLAB));
    let mut all_finite = (real.kernels.slab)(left, right, part);
    real_sums.copy_from(View::from_row(part, size));

    interleave([im, re], right);
    all_finite &= (real.kernels.slab)(left, right, part);
    imaginary_sums.copy_from(View::from_row(part, size));
    all_finite
}
