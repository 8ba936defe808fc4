//! Cutting a product into tiles of C and blocks of the inner dimension.

use super::{Product, Update};
use crate::driver::threads;
use crate::kernel::Entry;
use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use std::ops::Range;

/// The most steps in a block: as many products of residues as fit an `i32`.
pub const BLOCK_STEPS: usize = 512;
/// The most sums that are added one after another. Longer runs are added in a tree.
const FAN_IN: usize = 16;

/// The largest tile of a route, in rows and columns.
#[derive(Clone, Copy)]
pub struct Tiling(pub usize, pub usize);

impl Tiling {
    pub const DIRECT: Self = Self(128, 256);
    pub const DOTS: Self = Self(1, 16);
    pub const WIDENED: Self = Self(256, 256);
    pub const LIBRARY: Self = Self(512, 512);

    /// Whole panels, so that only the last tile has a ragged edge.
    const GRAIN: Self = Self(16, 32);

    /// Tiles of nearly one size, and enough of them to balance `threads` threads.
    pub fn fit(self, (m, n): (usize, usize), threads: usize) -> Self {
        let even = |len: usize, parts: usize, grain: usize| {
            len.div_ceil(parts).next_multiple_of(grain).min(len)
        };
        let (mut down, mut across) = (m.div_ceil(self.0), n.div_ceil(self.1));
        let grain = Self(Self::GRAIN.0.min(self.0), Self::GRAIN.1.min(self.1));
        loop {
            let tile = Self(even(m, down, grain.0), even(n, across, grain.1));
            let count = m.div_ceil(tile.0) * n.div_ceil(tile.1);
            let balanced = threads == 1
                || count >= 8 * threads
                || (count >= 2 * threads && count % threads == 0);
            match (tile.0 > grain.0, tile.1 > grain.1) {
                _ if balanced => return tile,
                (true, columns_too) if !columns_too || tile.0 > tile.1 => down += 1,
                (_, true) => across += 1,
                _ => return tile,
            }
        }
    }
}

/// Work on a tile of a matrix, given its rows and its columns.
type OnTile<'a, T> = dyn Fn(Range<usize>, Range<usize>, ArrayViewMut2<T>) + Sync + 'a;
/// Work on a piece of a product, given its first row and column.
pub type OnPiece<'a, S, T> = dyn Fn(usize, usize, Product<S, T>) + Sync + 'a;

/// Calls `body` with each tile of `c`, on up to `threads` threads.
pub fn for_each_tile<T: Send + Sync>(
    threads: usize,
    tiling: Tiling,
    mut c: ArrayViewMut2<T>,
    body: &OnTile<T>,
) {
    let (m, n) = c.dim();
    if threads == 1 && m <= tiling.0 && n <= tiling.1 {
        return body(0..m, 0..n, c);
    }
    let Tiling(height, width) = tiling.fit((m, n), threads);
    let tiles = c.axis_chunks_iter_mut(Axis(0), height).enumerate().flat_map(|(i, strip)| {
        let mut rest = Some(strip);
        (0..n).step_by(width).map(move |left| {
            let (tile, right) =
                rest.take().expect("put back below").split_at(Axis(1), width.min(n - left));
            rest = Some(right);
            (i * height, left, tile)
        })
    });
    threads::for_each(threads, tiles, |(top, left, tile)| {
        body(top..top + tile.nrows(), left..left + tile.ncols(), tile)
    });
}

impl<S: Sync, T: Entry> Product<'_, S, T> {
    /// The threads that the product can keep busy, at `cost` for each multiply-add.
    pub fn threads(&self, cost: usize) -> usize {
        threads::count_for(self.c.len().saturating_mul(self.a.ncols() + 2).saturating_mul(cost))
    }

    /// Calls `body` on whole rectangles that cover the product, over the threads that the product can use.
    #[inline]
    pub fn in_tiles(self, tiling: Tiling, body: &(dyn Fn(Product<S, T>) + Sync)) {
        let (threads, (m, n)) = (self.threads(T::COST), self.c.dim());
        if threads == 1 && m <= tiling.0 && n <= tiling.1 && self.part.is_none() {
            return body(self);
        }
        self.in_tiles_on(threads, tiling, &|_, _, tile| {
            tile.in_whole_pieces(&|_, _, piece| body(piece))
        });
    }

    /// Calls `body` on each tile that holds some of the part to compute.
    pub fn in_tiles_on(self, threads: usize, tiling: Tiling, body: &OnPiece<S, T>) {
        let Self { backend, a, b, c, update, part } = self;
        for_each_tile(threads, tiling, c, &|rows, columns, c| {
            let (top, left) = (rows.start, columns.start);
            let (a, b) =
                (a.slice_axis(Axis(0), rows.into()), b.slice_axis(Axis(1), columns.into()));
            let part = part.map(|part| part.seen_from(top, left));
            if part.is_none_or(|part| part.meets(c.dim())) {
                let part = part.filter(|part| !part.covers(c.dim()));
                body(top, left, Product { backend, a, b, c: c.reborrow(), update, part });
            }
        });
    }

    /// Calls `body` on each block of the inner dimension in turn.
    pub fn in_blocks(mut self, body: &dyn Fn(Product<S, T>)) {
        let k = self.a.ncols();
        if k <= BLOCK_STEPS {
            return body(self);
        }
        let is_leaf = k <= FAN_IN * BLOCK_STEPS;
        let mut span = BLOCK_STEPS;
        while span * FAN_IN < k {
            span *= FAN_IN;
        }
        let span = k.div_ceil(k.div_ceil(span)).next_multiple_of(32);
        let mut partial = if is_leaf { Vec::new() } else { vec![T::zero(); self.c.len()] };
        let (backend, part, mut update) = (self.backend, self.part, self.update);
        for (a, b) in
            self.a.axis_chunks_iter(Axis(1), span).zip(self.b.axis_chunks_iter(Axis(0), span))
        {
            if is_leaf {
                body(Product { backend, a, b, c: self.c.view_mut(), update, part });
            } else {
                let c =
                    ArrayViewMut2::from_shape(self.c.dim(), &mut partial).expect("the same size");
                Product {
                    backend,
                    a,
                    b,
                    c,
                    update: Update { alpha: T::one(), beta: T::zero() },
                    part,
                }
                .in_blocks(body);
                let sums = ArrayView2::from_shape(self.c.dim(), &partial).expect("the same size");
                Product { backend, a, b, c: self.c.view_mut(), update, part }.add_sums(sums);
            }
            update = update.continued();
        }
    }
}
