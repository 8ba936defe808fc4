//! The product of two blocks, on any microkernel: the two inner loops of Goto's algorithm.

use super::microkernel::Microkernel;
use super::pack::Lines;
use super::scratch::{Scratch, Slot};
use super::tail::Tail;
use crate::arith::{Backend, Ieee, Plain, Select, Simd, Task, unrolled};
use crate::math::words::normalise;
use crate::network::levels::accumulate;
use crate::view::{View, ViewMut};
use bytemuck::cast_slice_mut;
use std::marker::PhantomData;

/// Writes the product of two blocks that are not empty, row by row. Entries that meet an infinity
/// or overflow come out as anything not finite, and the result says whether all are finite.
pub type GemmKernel = fn(View, View, &mut [u8]) -> bool;

/// A `GemmKernel` on the microkernel `M`, from factors of `X` words to sums of `K`.
pub fn packed<M: Microkernel<X, K>, W: Ieee, const X: usize, const K: usize>(
    left: View,
    right: View,
    out: &mut [u8],
) -> bool {
    let mut scratch = None;
    let (rows, columns) = (with_contiguous_rows(left, &mut scratch), Lines(right.transposed()));
    let out = cast_slice_mut(out);
    Backend::current().run(&mut Block::<M, W, X, K> {
        rows,
        columns,
        out,
        microkernel: PhantomData,
    })
}

/// A [`GemmKernel`] on scalars, for blocks too small to repay packing and too shallow to carry.
pub fn scalar<W: Ieee, const K: usize>(left: View, right: View, out: &mut [u8]) -> bool {
    // Checked here, so that the loops need not.
    let size = size_of::<[W; K]>();
    assert!(
        left.columns() == right.rows() && left.entry_size() == size && right.entry_size() == size
    );
    let (a, mut all_finite) = (Plain::<W>::default(), true);
    let mut out = cast_slice_mut::<u8, [W; K]>(out).iter_mut();
    for i in 0..left.rows() {
        for (j, out) in (0..right.columns()).zip(&mut out) {
            let mut sum = [W::ZERO; K];
            for step in 0..left.columns() {
                sum = accumulate::<_, K, K, K>(a, sum, left.get(i, step), right.get(step, j));
            }
            *out = finish(a, sum);
            all_finite &= out[0].is_finite();
        }
    }
    all_finite
}

fn with_contiguous_rows<'a>(matrix: View<'a>, scratch: &'a mut Option<Scratch>) -> View<'a> {
    if matrix.has_contiguous_rows() {
        return matrix;
    }
    // Spare entries keep the rows from sharing cache sets.
    let (dim, size) = ((matrix.rows(), matrix.columns() + 4), matrix.entry_size());
    let memory = scratch.insert(Scratch::take(Slot::Rows)).bytes(dim.0 * dim.1 * size);
    let mut copy = ViewMut::from_bytes(memory, dim, size).column_block(0..matrix.columns());
    copy.copy_from(matrix);
    copy.into_view()
}

struct Block<'a, M, W, const X: usize, const K: usize> {
    rows: View<'a>,
    columns: Lines<'a>,
    out: &'a mut [[W; K]],
    microkernel: PhantomData<M>,
}

impl<M: Microkernel<X, K>, W: Ieee, const X: usize, const K: usize> Task<W>
    for &mut Block<'_, M, W, X, K>
{
    type Output = bool;

    #[inline(always)]
    fn run<A: Simd<Word = W>>(self, a: A) -> bool {
        let ((m, k), n) = (self.rows.dim(), self.columns.count());
        let (panels, chunks) = (n.div_ceil(A::WIDTH), k.div_ceil(M::STEPS));
        // B is read in the order of its memory. Along its rows, that keeps many panels' totals open.
        let open = if self.columns.lie_side_by_side() && chunks > 1 { panels } else { 1 };
        let mut scratch = Scratch::take(Slot::Panel);
        let memory = scratch.slice::<A::V>(M::STEPS * X + open * m * K);
        let (panel, totals) = memory.split_at_mut(M::STEPS * X);
        let (panel, totals) = (panel.as_chunks_mut::<X>().0, totals.as_chunks_mut::<K>().0);

        let mut all_finite = true;
        for first in (0..panels).step_by(open) {
            totals.fill([a.number(0.0); K]);
            for chunk in 0..chunks {
                let steps = chunk * M::STEPS..k.min((chunk + 1) * M::STEPS);
                let rows = self.rows.column_block(steps.clone());
                for index in 0..open {
                    let totals = &mut totals[index * m..][..m];
                    let column = (first + index) * A::WIDTH;
                    let source = (&self.columns, column, steps.clone());
                    if m > 1 || !M::add_streamed(a, rows.row_slice(0), source, &mut totals[0]) {
                        self.columns.pack(a, column, steps.clone(), panel);
                        add_rows::<A, M, X, K>(a, rows, &panel[..steps.len()], totals);
                    }
                    if chunk + 1 == chunks {
                        all_finite &= store(a, totals, &mut self.out[column..], n, n - column);
                    }
                }
            }
        }
        all_finite
    }
}

/// Runs the microkernel down the rows, as many at a time as the registers hold, and then one by one.
#[inline(always)]
fn add_rows<A: Simd, M: Microkernel<X, K>, const X: usize, const K: usize>(
    a: A,
    matrix: View,
    panel: &[[A::V; X]],
    mut totals: &mut [[A::V; K]],
) {
    let mut next = matrix.row_slices();
    unrolled!(R in [8, 4, 2, 1] {
        if const { R == 1 || (A::WIDTH > 1 && R == M::ROWS * A::REGISTERS / 16) } {
            while let Some(group) = totals.split_off_mut(..R) {
                let mut rows: [&[[A::Word; X]]; R] = [&[]; R];
                for row in &mut rows {
                    *row = next.next().expect("a row for each total");
                }
                M::add(a, rows, panel, group.try_into().expect("R totals"));
            }
        }
    });
}

/// Normalises a total. Its leading word is finite only if all are.
#[inline(always)]
fn finish<A: Select, const K: usize>(a: A, total: [A::V; K]) -> [A::V; K] {
    let mut sum = normalise(a, total);
    if const { K > 1 } {
        // An overflow inside a gate can reach the low words alone, and zero times that is NaN.
        sum[0] = a.mul_add(sum[K - 1], a.number(0.0), sum[0]);
    }
    sum
}

/// Normalises a column of totals into rows `stride` apart, of which `width` entries are left.
/// Returns whether all are finite.
#[inline(never)]
pub fn store<A: Simd, const K: usize>(
    a: A,
    totals: &[[A::V; K]],
    out: &mut [[A::Word; K]],
    stride: usize,
    width: usize,
) -> bool {
    a.enabled(
        #[inline(always)]
        || {
            let (mut tail, mut zero_or_nan) = (Tail::default(), a.number(0.0));
            for (row, &total) in totals.iter().enumerate() {
                let sum = finish(a, total);
                zero_or_nan = a.mul_add(sum[0], a.number(0.0), zero_or_nan);
                tail.write(a, sum, &mut out[row * stride..][..width.min(A::WIDTH)]);
            }
            !a.any(a.not(a.is_zero(zero_or_nan)))
        },
    )
}
