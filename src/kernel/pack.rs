//! Packing: from any view to one SIMD value a word, with a line of the matrix in each lane.

use crate::arith::{Ieee, MAX_WIDTH, Simd, unrolled};
use crate::view::{View, ViewMut};
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;

/// A factor as the lines that are summed along, one in each row: A, or the transpose of B.
#[derive(Clone, Copy)]
pub struct Lines<'a>(pub View<'a>);

impl Lines<'_> {
    #[inline]
    pub fn count(&self) -> usize {
        self.0.rows()
    }

    #[inline]
    pub fn steps(&self) -> usize {
        self.0.columns()
    }

    /// Whether the entries of one step are neighbours in memory.
    #[inline]
    pub fn lie_side_by_side(&self) -> bool {
        self.0.transposed().has_contiguous_rows()
    }

    /// Hands `steps` of the `WIDTH` lines from `first` to `take`, one by one. With a single row to
    /// multiply, that overlaps the loads with the arithmetic. Returns false, having done nothing,
    /// unless the lines are whole and contiguous one way or the other.
    #[inline(always)]
    pub fn stream<A: Simd, const K: usize>(
        &self,
        a: A,
        first: usize,
        steps: Range<usize>,
        mut take: impl FnMut(usize, [A::V; K]),
    ) -> bool {
        if const { A::WIDTH == 1 } || first + A::WIDTH > self.count() {
            return false;
        }
        let block = self.0.block(first..first + A::WIDTH, steps);
        if self.lie_side_by_side() {
            for (step, numbers) in block.transposed().row_slices().enumerate() {
                take(step, a.split(numbers));
            }
        } else if block.has_contiguous_rows() && block.columns().is_multiple_of(A::SIDE) {
            let lines = line_words::<A::Word, K>(block, A::WIDTH);
            let mut packed = [[a.number(0.0); K]; MAX_WIDTH / 2];
            for start in (0..block.columns()).step_by(A::SIDE) {
                for square in 0..K {
                    let out = &mut packed.as_flattened_mut()[square * A::SIDE..];
                    transpose_squares(a, &lines, start * K + square * A::SIDE, out);
                }
                for (index, &words) in packed[..A::SIDE].iter().enumerate() {
                    take(start + index, words);
                }
            }
        } else {
            return false;
        }
        true
    }

    /// Packs `steps` of the `WIDTH` lines from `first`. Lines past the last are zero.
    #[inline(never)]
    pub fn pack<A: Simd, const K: usize>(
        &self,
        a: A,
        first: usize,
        steps: Range<usize>,
        panel: &mut [[A::V; K]],
    ) {
        let block =
            self.0.block(first.min(self.count())..self.count().min(first + A::WIDTH), steps);
        let panel = &mut panel[..block.columns()];
        if const { A::WIDTH == 1 } || block.is_empty() {
            return gather(block, A::WIDTH, cast_slice_mut(panel));
        }
        a.enabled(
            #[inline(always)]
            || {
                if block.rows() == A::WIDTH && self.lie_side_by_side() {
                    for (packed, numbers) in panel.iter_mut().zip(block.transposed().row_slices()) {
                        *packed = a.split(numbers);
                    }
                } else if block.has_contiguous_rows() && block.columns() * K >= A::SIDE {
                    transpose(a, block, panel);
                } else {
                    // Numbers are copied whole and split afterward, when the stores have landed.
                    gather(block, A::WIDTH, cast_slice_mut(panel));
                    for packed in panel {
                        *packed = a.split(cast_slice(packed));
                    }
                }
            },
        );
    }
}

/// Copies the lines side by side, padded with zeros to `width` of them.
fn gather(lines: View, width: usize, panel: &mut [u8]) {
    if lines.rows() < width {
        panel.fill(0);
    }
    let panel = ViewMut::from_bytes(panel, (lines.columns(), width), lines.entry_size());
    panel.column_block(0..lines.rows()).copy_from(lines.transposed());
}

/// The words of `width` contiguous lines. The last line stands in for any that are missing.
#[inline(always)]
fn line_words<W: Ieee, const K: usize>(block: View<'_>, width: usize) -> [&[W]; MAX_WIDTH] {
    let (mut lines, mut rows) = ([&[][..]; MAX_WIDTH], block.row_slices::<[W; K]>());
    let mut last = &[][..];
    for line in &mut lines[..width] {
        last = rows.next().unwrap_or(last);
        *line = &last.as_flattened()[..block.columns() * K];
    }
    lines
}

/// Fills `SIDE` values with the lines' words from `from` on.
#[inline(always)]
fn transpose_squares<A: Simd>(
    a: A,
    lines: &[&[A::Word]; MAX_WIDTH],
    from: usize,
    out: &mut [A::V],
) {
    // A square of sixteen lanes is slow to compile, and long enough to repay a call.
    if const { A::SIDE >= 16 } {
        transpose_outlined(a, lines, from, out);
    } else {
        transpose_halves(a, lines, from, out);
    }
}

#[inline(never)]
fn transpose_outlined<A: Simd>(
    a: A,
    lines: &[&[A::Word]; MAX_WIDTH],
    from: usize,
    out: &mut [A::V],
) {
    a.enabled(
        #[inline(always)]
        || transpose_halves(a, lines, from, out),
    );
}

#[inline(always)]
fn transpose_halves<A: Simd>(a: A, lines: &[&[A::Word]; MAX_WIDTH], from: usize, out: &mut [A::V]) {
    let out: &mut [A::Word] = cast_slice_mut(&mut out[..A::SIDE]);
    unrolled!(HALF in [0, 1] {
        if const { HALF * A::SIDE < A::WIDTH } {
            a.transpose(&lines[HALF * A::SIDE..], from, &mut out[HALF * A::SIDE..], A::WIDTH);
        }
    });
}

/// Transposing the lines as plain words also separates the words of each number.
#[inline(always)]
fn transpose<A: Simd, const K: usize>(a: A, block: View, panel: &mut [[A::V; K]]) {
    let len = block.columns() * K;
    let lines = line_words::<A::Word, K>(block, A::WIDTH);
    for square in 0..len.div_ceil(A::SIDE) {
        // The last square overlaps the one before.
        let from = (square * A::SIDE).min(len - A::SIDE);
        transpose_squares(a, &lines, from, &mut panel.as_flattened_mut()[from..]);
    }
    if block.rows() < A::WIDTH {
        let mut present = [A::Word::ZERO; MAX_WIDTH];
        present[..block.rows()].fill(A::Word::ONE);
        let absent = a.is_zero(a.load(&present));
        for value in panel.as_flattened_mut() {
            *value = a.select(absent, a.number(0.0), *value);
        }
    }
}
