//! The kernel that works on whole rows: the sums of a sparse matrix.

use crate::kernel::Table;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::slab::SLAB;
use crate::view::{View, ViewMut};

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
