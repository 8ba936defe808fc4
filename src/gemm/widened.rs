//! Products that are summed in a wider type.

use crate::driver::TileSize;
use crate::kernel::Table;
use crate::kernel::convert::Convert;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::table::{LargeGemm, Widening};
use crate::view::{Order, View};

/// Tiles large enough to repay converting their factors.
pub const TILE: TileSize = TileSize { mc: 256, nc: 256 };

/// Widens a matrix into the front of `memory`, in the order that it has.
fn widen<'a>(widening: &Widening, matrix: View, memory: &'a mut [u8]) -> View<'a> {
    let (lines, size) = (matrix.in_memory_order(), widening.wide.format.size);
    convert_rows(widening.widen, lines, memory, size);
    let wide = View::from_bytes(memory, lines.dim(), size);
    if matrix.order() == Order::RowMajor { wide } else { wide.transposed() }
}

/// Converts a matrix row by row into entries of `size` bytes.
#[inline]
pub fn convert_rows(convert: Convert, matrix: View, out: &mut [u8], size: usize) {
    if let Some(entries) = matrix.as_bytes() {
        return convert(entries, out);
    }
    let mut scratch = Scratch::take(Slot::Gathered);
    let buffer = scratch.bytes(matrix.columns() * matrix.entry_size());
    for (i, out) in (0..matrix.rows()).zip(out.chunks_mut(matrix.columns() * size)) {
        convert(matrix.row(i).gathered(buffer), out);
    }
}

/// Widens both factors.
pub fn widen_both<'a>(
    widening: &Widening,
    [a, b]: [View; 2],
    scratch: &'a mut Scratch,
) -> [View<'a>; 2] {
    let size = widening.wide.format.size;
    let (first, second) = scratch.bytes((a.len() + b.len()) * size).split_at_mut(a.len() * size);
    [widen(widening, a, first), widen(widening, b, second)]
}

/// Writes the product of two blocks row by row, from the biased accumulator of a wider type.
pub fn sums(table: &Table, widening: &Widening, a: View, b: View, out: &mut [u8]) {
    let LargeGemm::Biased(kernel) = widening.wide.large_gemm else {
        unreachable!("the wider type has two words")
    };
    let (n, size, wide_size) = (b.columns(), widening.size, widening.wide.format.size);
    let (mut factors, mut sums) = (Scratch::take(Slot::Widened), Scratch::take(Slot::WideSums));
    let [wide_a, wide_b] = widen_both(widening, [a, b], &mut factors);
    let sums = sums.bytes(a.rows() * n * wide_size);
    kernel(wide_a, wide_b, sums);

    // Widening can drop a far-off word. A lone product, as with a permutation, must keep it.
    let (lone_rows, lone_columns) = (lone_lines(table, a), lone_lines(table, b.transposed()));
    if !lone_rows.contains(&true) && !lone_columns.contains(&true) {
        return (widening.round)(sums, out);
    }
    (table.kernels.fused_gemm)(a, b, out);
    let entries = sums.chunks_exact(wide_size).zip(out.chunks_exact_mut(size));
    for (index, (sum, out)) in entries.enumerate() {
        if !(lone_rows[index / n] || lone_columns[index % n]) {
            (widening.round)(sum, out);
        }
    }
}

/// For each row, whether exactly one entry is not zero.
fn lone_lines(table: &Table, matrix: View) -> Vec<bool> {
    let is_lone = |i: usize| {
        let entries = (0..matrix.columns()).map(|j| table.format.leading(matrix.entry(i, j)));
        entries.filter(|&x| x != 0.0).take(2).count() == 1
    };
    (0..matrix.rows()).map(is_lone).collect()
}
