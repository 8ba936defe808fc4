//! What the integer products leave out: peeled entries, and sums that failed the guard.

use super::guard::{COST_ALONE, GROUP, Verdict};
use super::survey::Peeled;
use crate::driver::map::gather;
use crate::driver::reduce::on_views;
use crate::gemm::Product;
use crate::kernel::Number;
use crate::kernel::map::{Map, Source};
use crate::math::Basic;
use ndarray::s;

/// Adds every product with a peeled factor, once.
pub fn add_peeled<T: Number>(
    tile: &Product<T, T>,
    rows: &[Peeled],
    columns: &[Peeled],
    sums: &mut [T],
) {
    let (m, n) = tile.c.dim();
    let (rows, columns) = (&rows[..m], &columns[..n]);
    if rows.iter().chain(columns).all(|peeled| peeled[0].is_none()) {
        return;
    }
    let add = |x: Source<T>, y: &[T], sums: &mut [T]| {
        T::apply(
            tile.backend,
            Map::Basic(Basic::MulAdd),
            [x, Source::Slice(y), Source::Output],
            sums,
        );
    };
    let (mut x, mut y) = (vec![T::zero(); n], vec![T::zero(); n]);
    for (i, sums) in sums.chunks_mut(n).enumerate() {
        for &step in rows[i].iter().flatten() {
            let row = tile.b.row(step.into());
            add(
                Source::Value(tile.a[[i, step.into()]]),
                row.to_slice().unwrap_or_else(|| gather(row, &mut y)),
                sums,
            );
        }
    }
    for slot in (0..2).filter(|&slot| columns.iter().any(|peeled| peeled[slot].is_some())) {
        for (j, y) in y.iter_mut().enumerate() {
            *y = columns[j][slot].map_or(T::zero(), |step| tile.b[[step.into(), j]]);
        }
        for (i, sums) in sums.chunks_mut(n).enumerate() {
            let row = tile.a.row(i);
            for (x, peeled) in x.iter_mut().zip(columns) {
                let step = peeled[slot].filter(|&step| !rows[i].contains(&Some(step)));
                *x = step.map_or(T::zero(), |step| row[usize::from(step)]);
            }
            add(Source::Slice(&x), &y, sums);
        }
    }
}

/// Recomputes the entries that failed the guard. Returns whether they are all finite.
pub fn redo_short<T: Number>(
    tile: &Product<T, T>,
    verdict: &Verdict,
    (top, left): (usize, usize),
    sums: &mut [T],
) -> bool {
    let (m, n) = tile.c.dim();
    let mut all_finite = true;
    let mut redone = Vec::new();
    for first in (0..n).step_by(GROUP) {
        let width = GROUP.min(n - first);
        let short = |row: usize| verdict.short(top + row, left + first);
        let is_crowded = |row: usize| COST_ALONE * short(row).count_ones() as usize >= GROUP;
        let mut row = 0;
        while row < m {
            let run = (row..m).take_while(|&row| is_crowded(row)).count();
            if run > 0 {
                redone.resize(run * width, T::zero());
                let (a, b) = (
                    tile.a.slice(s![row..row + run, ..]),
                    tile.b.slice(s![.., first..first + width]),
                );
                all_finite &= (T::kernels().fused)(tile.backend, a, b, &mut redone);
                for (sums, redone) in
                    sums[row * n + first..].chunks_mut(n).zip(redone.chunks(width))
                {
                    sums[..width].copy_from_slice(redone);
                }
            } else if short(row) != 0 {
                for column in
                    (first..first + width).filter(|column| short(row) >> (column - first) & 1 == 1)
                {
                    let sum = on_views(
                        tile.backend,
                        T::kernels().dot,
                        tile.a.row(row),
                        tile.b.column(column),
                    );
                    all_finite &= sum.is_finite();
                    sums[row * n + column] = sum;
                }
            }
            row += run.max(1);
        }
    }
    all_finite
}
