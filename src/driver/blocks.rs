//! Cutting a product into tiles of C and blocks of the inner dimension: the outer loops of Goto's
//! algorithm.

use super::tiles::{TileSize, for_each_tile};
use super::{Gemm, Scalar, Update, threads};
use crate::kernel::scratch::{Scratch, Slot};
use crate::view::{Buffer, ViewMut};

/// The most steps in a block: as many products of residues as fit an `i32`.
const BLOCK_STEPS: usize = 512;
/// The most sums that are added one after another. Longer runs are added in a tree.
const FAN_IN: usize = 16;
/// The side of the squares that a triangle's edge may cross. Half of each is computed in vain.
const CROSSED: usize = 32;

/// Work on a piece of a product, given its first row and column.
pub type OnPiece<'a> = dyn Fn(usize, usize, Gemm) + Sync + 'a;

impl Gemm<'_> {
    /// The threads that the product can keep busy, at `cost` lane operations for each multiply-add.
    #[inline]
    pub fn threads(&self, cost: usize) -> usize {
        let steps = self.a.view.columns() + 2;
        threads::count_for(self.c.len().saturating_mul(steps).saturating_mul(cost))
    }

    /// Calls `body` on each block of each rectangle in the part to compute, over threads.
    #[inline]
    pub fn in_tiles_and_blocks(self, size: TileSize, body: &(dyn Fn(Gemm) + Sync)) {
        let threads = self.threads(self.table.cost);
        self.in_tiles(threads, size, &|_, _, tile| {
            tile.in_rectangles(&|_, _, piece| piece.in_blocks(body));
        });
    }

    /// Calls `body` on each tile that holds some of the part to compute.
    #[inline]
    pub fn in_tiles(self, threads: usize, size: TileSize, body: &OnPiece) {
        let Self { table, a, b, c, update, part } = self;
        for_each_tile(threads, size, c, &|top, left, c| {
            let steps = 0..a.view.columns();
            let a = a.block(top..top + c.rows(), steps.clone());
            let b = b.block(steps, left..left + c.columns());
            let part = part.map(|part| part.of_block(top, left));
            if part.is_none_or(|part| part.meets(c.dim())) {
                let part = part.filter(|part| !part.covers(c.dim()));
                body(top, left, Gemm { table, a, b, c, update, part });
            }
        });
    }

    /// Calls `body` on rectangles that cover the part to compute. Those that a triangle's edge
    /// crosses are computed in a copy.
    #[inline]
    pub fn in_rectangles(self, body: &OnPiece) {
        if self.part.is_none() { body(0, 0, self) } else { self.along_the_edge(body) }
    }

    fn along_the_edge(mut self, body: &OnPiece) {
        let (m, n) = self.c.dim();
        if m.max(n) > CROSSED {
            let half = m.max(n).div_ceil(2).next_multiple_of(CROSSED);
            return self.in_tiles(1, TileSize { mc: half, nc: half }, &|top, left, tile| {
                tile.in_rectangles(&|down, across, piece| body(top + down, left + across, piece));
            });
        }
        let (mut scratch, size) = (Scratch::take(Slot::Diagonal), self.c.entry_size());
        let memory = scratch.bytes(m * n * size);
        memory.fill(0);
        let mut copy = ViewMut::from_bytes(memory, (m, n), size);
        copy.copy_part_from(self.c.view(), self.part);
        body(0, 0, Gemm { c: copy.view_mut(), part: None, ..self });
        self.c.copy_part_from(copy.view(), self.part);
    }

    /// Calls `body` on each block of the inner dimension in turn.
    #[inline]
    pub fn in_blocks(self, body: &dyn Fn(Gemm)) {
        if self.a.view.columns() <= BLOCK_STEPS { body(self) } else { self.in_several_blocks(body) }
    }

    fn in_several_blocks(mut self, body: &dyn Fn(Gemm)) {
        let (m, k, n) = self.shape();
        let mut span = BLOCK_STEPS;
        while span.saturating_mul(FAN_IN) < k {
            span *= FAN_IN;
        }
        let mut partial = (span > BLOCK_STEPS).then(|| Buffer::zeros((m, n), self.c.entry_size()));
        let span = k.div_ceil(k.div_ceil(span)).next_multiple_of(32);
        for start in (0..k).step_by(span) {
            let steps = start..k.min(start + span);
            let (a, b) = (self.a.block(0..m, steps.clone()), self.b.block(steps, 0..n));
            let block = Gemm { a, b, ..self.reborrow() };
            if let Some(partial) = &mut partial {
                Gemm { c: partial.view_mut(), update: Update::OVERWRITE, ..block }.in_blocks(body);
                block.add_sums(partial.view());
            } else {
                body(block);
            }
            self.update.beta = Scalar::One;
        }
    }
}
