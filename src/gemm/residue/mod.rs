//! The residue route, for three and four `f64` words (Ozaki, Uchino and Imamura's scheme II).
//!
//! Each line of a block is scaled and rounded to integers, the integers are multiplied exactly
//! modulo many 12-bit numbers, and the Chinese remainder theorem rebuilds the sums. The work grows
//! with the number of words, not its square. Fixed point loses entries far below their line's
//! largest, so a guard bounds that loss for every entry and sends the rest to the fused kernel.
//! `docs/gemm.md` derives the bound.

mod convert;
mod fix_up;
mod guard;
mod moduli;
mod rebuild;
mod scaling;

use super::{Route, direct};
use crate::arith::Backend;
use crate::driver::{Gemm, TileSize};
use crate::kernel::integer::{IntGemm, PANEL, Row};
use crate::kernel::pack::Lines;
use crate::kernel::scratch::{Scratch, Slot};
use convert::Residues;
use guard::{Plan, choose_moduli};
use scaling::BlockScaling;

/// Roughly the lane operations in a multiply-add on this route.
const COST: usize = 16;

/// Computes a real product that is not empty.
pub fn multiply(product: Gemm) {
    // Blocks take turns, and all threads share each one: that bounds the memory for residues.
    let (m, k, n) = product.shape();
    let lines = if k <= 256 { 1024 } else { 512 };
    let side = |len: usize| if len <= lines + lines / 8 { len } else { lines };
    let multiply_block = if product.table.format.words == 3 { guarded::<3> } else { guarded::<4> };
    product.in_tiles(1, TileSize { mc: side(m), nc: side(n) }, &|_, _, tile| {
        tile.in_blocks(&multiply_block);
    });
}

fn lines<'a>(block: &Gemm<'a>) -> [Lines<'a>; 2] {
    [Lines(block.a.view), Lines(block.b.view.transposed())]
}

fn guarded<const K: usize>(block: Gemm) {
    let (mut memory, threads) = (Scratch::take(Slot::Magnitudes), block.threads(COST));
    let scalings = BlockScaling::find::<K>(threads, lines(&block), &mut memory);
    match choose_moduli::<K>(threads, &scalings) {
        Some(plan) => multiply_scaled::<K>(block, &scalings, &plan),
        None => direct::multiply(Route::Fused, block),
    }
}

/// One block with every entry left on the route, for the tests that show what the guard prevents.
#[cfg(feature = "internals")]
pub fn unguarded<const K: usize>(block: Gemm) {
    let mut memory = Scratch::take(Slot::Magnitudes);
    let scalings = BlockScaling::find::<K>(1, lines(&block), &mut memory);
    multiply_scaled::<K>(block, &scalings, &Plan::unguarded::<K>(&scalings));
}

fn multiply_scaled<const K: usize>(block: Gemm, scalings: &[BlockScaling; 2], plan: &Plan) {
    let (mut memory, threads) = (Scratch::take(Slot::Residues), block.threads(COST));
    let all_zero = scalings.iter().any(BlockScaling::is_zero);
    let residues = (!all_zero)
        .then(|| Residues::convert::<K>(threads, lines(&block), scalings, plan.basis, &mut memory));

    let finish = |top: usize, left: usize, tile: Gemm| {
        let mut scratch = Scratch::take(Slot::Sums);
        let sums = scratch.slice::<[f64; K]>(tile.c.len());
        let mut all_finite = true;
        match &residues {
            Some(residues) => {
                all_finite = tile_sums(&tile, (top, left), scalings, residues, plan, sums)
            }
            None => sums.fill([0.0; K]),
        }
        let [rows, columns] = scalings;
        all_finite &= fix_up::add_peeled(&tile, &rows.peeled[top..], &columns.peeled[left..], sums);
        let sums = bytemuck::cast_slice_mut(sums);
        all_finite &= fix_up::redo_refused(&tile, plan, (top, left), sums);
        tile.finish(sums, all_finite);
    };
    // Short blocks spend their time on the integer sums, which should then stay in the cache.
    let mc = if block.a.view.columns() <= 128 { 32 } else { 128 };
    block.in_tiles(threads, TileSize { mc, nc: 128 }, &|top, left, tile| {
        tile.in_rectangles(&|down, across, piece| finish(top + down, left + across, piece));
    });
}

/// One integer product for each modulus, then the rebuilt sums. Returns whether all are finite.
fn tile_sums<const K: usize>(
    tile: &Gemm,
    (top, left): (usize, usize),
    scalings: &[BlockScaling; 2],
    [rows, columns]: &[Residues; 2],
    plan: &Plan,
    sums: &mut [[f64; K]],
) -> bool {
    let (m, n) = tile.c.dim();
    let (panels, groups, count) =
        (m.div_ceil(PANEL), n.div_ceil(2 * PANEL), plan.basis.moduli.len());
    let mut scratch = Scratch::take(Slot::IntegerSums);
    let integers = scratch.slice::<Row>(groups * panels * PANEL * count);
    for modulus in 0..count {
        for (group, integers) in integers.chunks_mut(panels * PANEL * count).enumerate() {
            let first = left / PANEL + 2 * group;
            let joint = scalings[1].joint_span(first);
            for (panel, out) in (top / PANEL..).zip(integers.chunks_mut(PANEL * count)) {
                let own = &scalings[0].spans[panel];
                let end = own.end.min(joint.end);
                let span = own.start.max(joint.start).min(end)..end;
                let rows = &rows.panel(panel, modulus)[span.clone()];
                let columns =
                    [first, first + 1].map(|panel| &columns.panel(panel, modulus)[span.clone()]);
                IntGemm { rows, columns, out: &mut out[modulus..], stride: count }.run();
            }
        }
    }
    let mut all_finite = true;
    for (group, integers) in integers.chunks(panels * PANEL * count).enumerate() {
        let column = group * 2 * PANEL;
        all_finite &= Backend::current().run(&mut rebuild::Rebuild {
            basis: plan.basis,
            integers,
            row_exponents: &scalings[0].exponents[top..top + m],
            column_exponents: &scalings[1].exponents[left + column..],
            out: &mut sums[column..],
            stride: n,
            width: n - column,
        });
    }
    all_finite
}
