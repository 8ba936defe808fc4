//! Accurate matrix products, one wide tile at a time.

use crate::driver::tiles::for_each_tile;
use crate::driver::{Gemm, Scalar, threads};
use crate::gemm::widened::{TILE, convert_rows, widen_both};
use crate::gemm::{Route, direct, for_each_in_batch};
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::table::Widening;
use crate::view::{Batch, Buffer, ViewMut};

/// The type of a product's entries.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Output {
    /// That of the factors.
    Rounded,
    /// That of the sums.
    Wide,
}

/// Writes the products of two batches, subtracted from a third if there is one.
pub fn multiply(
    input: &Widening,
    [a, b]: [Batch; 2],
    from: Option<Batch>,
    output: Output,
    out: &mut [u8],
) {
    let (((m, k), (_, n)), table) = ((a.dim(), b.dim()), input.wide);
    // The whole product decides, so that all tiles agree.
    let is_large = input.has_narrow_kernels && m.min(n) >= 4 && k >= 8;
    let route = if is_large { Route::Large } else { Route::Fused };
    let size = if output == Output::Wide { table.format.size } else { input.size };
    for_each_in_batch(table, [a, b], (out, size), &|index, out| {
        let threads = threads::count_for(table.work([m, k + 2, n]));
        for_each_tile(threads, TILE, out, &|top, left, mut out| {
            let (rows, columns) = (top..top + out.rows(), left..left + out.columns());
            let mut sums = Buffer::zeros(out.dim(), table.format.size);
            if let Some(from) = from {
                let from = from.matrix(index).block(rows.clone(), columns.clone());
                convert_rows(input.widen, from, sums.bytes_mut(), table.format.size);
            }
            let (a, b) = (a.matrix(index).row_block(rows), b.matrix(index).column_block(columns));
            let mut tile = Gemm::new(table, a, b, sums.view_mut());
            if from.is_some() {
                tile = tile.with(Scalar::MinusOne, Scalar::One);
            }
            // Both kernels are symmetric in their factors, so turning a tile changes no bit.
            if let Some(tile) = tile.oriented() {
                tile.in_blocks(&|block| multiply_block(input, route, block));
            }
            match output {
                Output::Wide => out.copy_from(sums.view()),
                Output::Rounded => round(input, &mut sums, out),
            }
        });
    });
}

fn multiply_block(input: &Widening, route: Route, block: Gemm) {
    if input.has_narrow_kernels {
        return direct::multiply_block(route, block);
    }
    let mut scratch = Scratch::take(Slot::Widened);
    let [a, b] = widen_both(input, [block.a.view, block.b.view], &mut scratch);
    direct::multiply_block(route, Gemm { a: a.into(), b: b.into(), ..block });
}

/// Rounds a tile's sums into its rows, which are contiguous.
fn round(input: &Widening, sums: &mut Buffer, mut out: ViewMut) {
    if let Some(out) = out.view_mut().into_bytes() {
        return (input.round)(sums.bytes_mut(), out);
    }
    for (i, sums) in sums.bytes_mut().chunks(out.columns() * input.wide.format.size).enumerate() {
        (input.round)(sums, out.view_mut().row(i).into_bytes().expect("a row of a fresh array"));
    }
}
