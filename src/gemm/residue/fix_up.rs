//! What the integer products leave out: peeled entries, and sums that the guard refused.

use super::guard::{COST_ALONE, GROUP, Plan};
use super::scaling::Peeled;
use crate::driver::Gemm;
use crate::driver::reduce::on_views;
use crate::kernel::map::Source;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Op;
use crate::view::{View, ViewMut};
use bytemuck::{cast_slice, cast_slice_mut};

/// Adds every product with a peeled factor, once. Returns false if a sum may not be finite.
pub fn add_peeled<const K: usize>(
    tile: &Gemm,
    rows: &[Peeled],
    columns: &[Peeled],
    sums: &mut [[f64; K]],
) -> bool {
    let ((m, n), a, b) = (tile.c.dim(), tile.a.view, tile.b.view);
    let (rows, columns) = (&rows[..m], &columns[..n]);
    if rows.iter().chain(columns).all(|peeled| peeled[0].is_none()) {
        return true;
    }
    let add = |x: Source, y: &[u8], sums: &mut [[f64; K]]| {
        (tile.table.map)(Op::MulAdd, &[x, Source::Slice(y), Source::Output], cast_slice_mut(sums));
    };
    let [mut x, mut y, mut z] = [(); 3].map(|()| vec![[0.0; K]; n]);
    for (i, sums) in sums.chunks_mut(n).enumerate() {
        for step in rows[i].iter().flatten().map(|&step| usize::from(step)) {
            add(
                Source::Value(a.entry(i, step)),
                b.row(step).gathered(cast_slice_mut(&mut y)),
                sums,
            );
        }
    }
    for slot in (0..2).filter(|&slot| columns.iter().any(|peeled| peeled[slot].is_some())) {
        for (j, y) in y.iter_mut().enumerate() {
            *y = columns[j][slot].map_or([0.0; K], |step| b.get(step.into(), j));
        }
        for (i, sums) in sums.chunks_mut(n).enumerate() {
            let step = |j: usize| columns[j][slot].filter(|&step| !rows[i].contains(&Some(step)));
            for (j, x) in x.iter_mut().enumerate() {
                *x = step(j).map_or([0.0; K], |step| a.get(i, step.into()));
            }
            z.copy_from_slice(sums);
            add(Source::Slice(cast_slice(&x)), cast_slice(&y), &mut z);
            // Adding a zero can change a zero's sign, and a sum must not depend on its neighbours.
            (0..n).filter(|&j| step(j).is_some()).for_each(|j| sums[j] = z[j]);
        }
    }
    sums.iter().all(|sum| sum[0].is_finite())
}

/// Recomputes the entries that the guard refused. Returns whether they are all finite.
pub fn redo_refused(
    tile: &Gemm,
    plan: &Plan,
    (top, left): (usize, usize),
    sums: &mut [u8],
) -> bool {
    let ((m, n), table, size) = (tile.c.dim(), tile.table, tile.c.entry_size());
    let (a, b, mut sums) = (tile.a.view, tile.b.view, ViewMut::from_bytes(sums, (m, n), size));
    let mut all_finite = true;
    for first in (0..n).step_by(GROUP) {
        let group = first..n.min(first + GROUP);
        let refused = |row: usize| plan.refused(top + row, left + first);
        let is_crowded = |row: usize| COST_ALONE * refused(row).count_ones() as usize >= GROUP;
        let mut row = 0;
        while row < m {
            let run = row..row + (row..m).take_while(|&row| is_crowded(row)).count();
            if !run.is_empty() {
                let (mut scratch, dim) = (Scratch::take(Slot::WideSums), (run.len(), group.len()));
                let redone = scratch.bytes(dim.0 * dim.1 * size);
                let (a, b) = (a.row_block(run.clone()), b.column_block(group.clone()));
                all_finite &= (table.kernels.fused_gemm)(a, b, redone);
                sums.view_mut()
                    .block(run.clone(), group.clone())
                    .copy_from(View::from_bytes(redone, dim, size));
            } else if refused(row) != 0 {
                for column in
                    group.clone().filter(|column| refused(row) >> (column - first) & 1 == 1)
                {
                    let sum = sums.entry_mut(row, column);
                    on_views(table.kernels.dot, a.row(row), b.column(column), sum);
                    all_finite &= table.format.leading(sum).is_finite();
                }
            }
            row += run.len().max(1);
        }
    }
    all_finite
}
