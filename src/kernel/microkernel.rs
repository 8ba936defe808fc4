//! The microkernels: ways to add a few dozen products to a row of sums.

use super::accumulator::{Accumulator, FLUSH_PERIOD};
use super::pack::Lines;
use crate::arith::Simd;
use crate::network::levels::{accumulate, merge, sweep};
use crate::network::{biased, splat};
use std::hint::black_box;
use std::ops::Range;

/// The innermost loop of a product, for factors of `X` words and sums of `K`. Lanes run along the
/// columns, so every entry is summed in the same order on every CPU.
pub trait Microkernel<const X: usize, const K: usize> {
    /// The most steps in a call.
    const STEPS: usize;
    /// Rows in a call, given sixteen values in registers. Half as many are taken on eight.
    const ROWS: usize;

    /// Adds `rows[r][step] * panel[step]` to `totals[r]`, for every step.
    fn add<A: Simd, const R: usize>(
        a: A,
        rows: [&[[A::Word; X]]; R],
        panel: &[[A::V; X]],
        totals: &mut [[A::V; K]; R],
    );

    /// [`Microkernel::add`] for one row, straight from the arguments of [`Lines::stream`]. Returns
    /// false if the panel has to be packed.
    #[inline(always)]
    fn add_streamed<A: Simd>(
        _a: A,
        _row: &[[A::Word; X]],
        _source: (&Lines, usize, Range<usize>),
        _total: &mut [A::V; K],
    ) -> bool {
        false
    }
}

/// The fused network, normalised late.
pub struct Fused;

impl<const X: usize, const K: usize> Microkernel<X, K> for Fused {
    const STEPS: usize = FLUSH_PERIOD;
    const ROWS: usize = match K {
        1 => 8,
        2 => 2,
        _ => 1,
    };

    #[inline(always)]
    fn add<A: Simd, const R: usize>(
        a: A,
        rows: [&[[A::Word; X]]; R],
        panel: &[[A::V; X]],
        totals: &mut [[A::V; K]; R],
    ) {
        let (rows, mut sums) = (window(rows, 0, panel.len()), Accumulator::new(a));
        for (step, &y) in panel.iter().enumerate() {
            sums.add(
                a,
                step,
                #[inline(always)]
                |row, sum| accumulate(a, sum, splat(a, rows[row][step]), y),
            );
        }
        sums.flush(a, totals);
    }

    #[inline(always)]
    fn add_streamed<A: Simd>(
        a: A,
        row: &[[A::Word; X]],
        (columns, first, steps): (&Lines, usize, Range<usize>),
        total: &mut [A::V; K],
    ) -> bool {
        let (row, mut sums) = (&row[..steps.len()], Accumulator::new(a));
        let streamed = columns.stream::<A, X>(
            a,
            first,
            steps,
            #[inline(always)]
            |step, y| {
                sums.add(
                    a,
                    step,
                    #[inline(always)]
                    |_, sum| accumulate(a, sum, splat(a, row[step]), y),
                );
            },
        );
        if streamed {
            sums.flush(a, std::array::from_mut(total));
        }
        streamed
    }
}

/// The biased accumulator, for sums of two words.
pub struct Biased;

impl<const X: usize> Microkernel<X, 2> for Biased {
    const STEPS: usize = 4 * biased::BLOCK;
    const ROWS: usize = 4;

    #[inline(always)]
    fn add<A: Simd, const R: usize>(
        a: A,
        rows: [&[[A::Word; X]]; R],
        panel: &[[A::V; X]],
        totals: &mut [[A::V; 2]; R],
    ) {
        let zero = a.number(0.0);
        for (index, block) in panel.chunks(biased::BLOCK).enumerate() {
            let rows = window(rows, index * biased::BLOCK, block.len());
            let (mut scans, mut sums) = ([[zero; 2]; R], [[zero; 2]; R]);
            for step in 0..block.len() {
                for row in 0..R {
                    scans[row] =
                        biased::prescan(a, scans[row], splat(a, rows[row][step]), block[step]);
                }
            }
            let mut starts = [[zero; 2]; R];
            for row in 0..R {
                starts[row] = biased::start(a, scans[row]);
                sums[row][0] = starts[row][0];
            }
            // `black_box` keeps these in memory, where they leave the registers to the sums.
            let starts = black_box(&starts);
            for (index, group) in block.chunks(biased::CARRY_PERIOD).enumerate() {
                let rows = window(rows, index * biased::CARRY_PERIOD, group.len());
                if index > 0 {
                    for row in 0..R {
                        sums[row] = biased::carry(a, sums[row]);
                    }
                }
                for step in 0..group.len() {
                    for row in 0..R {
                        sums[row] = biased::step(
                            a,
                            sums[row],
                            a.constant(rows[row][step][0]),
                            group[step][0],
                        );
                    }
                }
            }
            let totals = black_box(&mut *totals);
            for row in 0..R {
                totals[row] = merge(a, totals[row], biased::finish(a, sums[row], starts[row]));
            }
        }
        for row in 0..R {
            totals[row] = sweep(a, totals[row]);
        }
    }
}

/// Rows of a known length, so that loops over them check no bounds.
#[inline(always)]
fn window<T, const R: usize>(mut rows: [&[T]; R], start: usize, len: usize) -> [&[T]; R] {
    for row in &mut rows {
        *row = &row[start..][..len];
    }
    rows
}
