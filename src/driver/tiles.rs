//! The one place that cuts a matrix into tiles and shares them among threads.

use super::threads;
use crate::view::ViewMut;

/// The most rows and columns in a tile, under the names that BLIS gives them.
#[derive(Clone, Copy)]
pub struct TileSize {
    pub mc: usize,
    pub nc: usize,
}

impl TileSize {
    /// Whole panels of the kernels, so that only the last tile has a ragged edge.
    const GRAIN: Self = Self { mc: 16, nc: 32 };

    /// All the rows, and at most `nc` columns.
    pub const fn columns(nc: usize) -> Self {
        Self { mc: usize::MAX, nc }
    }

    /// Tiles of nearly one size, and enough of them to balance `threads` threads.
    fn fit(self, (m, n): (usize, usize), threads: usize) -> Self {
        let even = |len: usize, parts: usize, grain: usize| {
            len.div_ceil(parts).next_multiple_of(grain).min(len)
        };
        let (mut down, mut across) = (m.div_ceil(self.mc), n.div_ceil(self.nc));
        let grain_rows = if self.mc == usize::MAX { m } else { Self::GRAIN.mc.min(self.mc) };
        let grain = Self { mc: grain_rows, nc: Self::GRAIN.nc.min(self.nc) };
        loop {
            let tile = Self { mc: even(m, down, grain.mc), nc: even(n, across, grain.nc) };
            let count = m.div_ceil(tile.mc) * n.div_ceil(tile.nc);
            let is_balanced = threads == 1
                || count >= 8 * threads
                || (count >= 2 * threads && count % threads == 0);
            match (tile.mc > grain.mc, tile.nc > grain.nc) {
                _ if is_balanced => return tile,
                (true, columns_too) if !columns_too || tile.mc > tile.nc => down += 1,
                (_, true) => across += 1,
                _ => return tile,
            }
        }
    }
}

/// Work on a tile, given its first row and column.
pub type OnTile<'a> = dyn Fn(usize, usize, ViewMut) + Sync + 'a;

/// Calls `body` with each tile of `matrix`, on up to `threads` threads. An empty matrix has none.
#[inline]
pub fn for_each_tile(threads: usize, size: TileSize, matrix: ViewMut, body: &OnTile) {
    if matrix.is_empty() {
    } else if threads == 1 && matrix.rows() <= size.mc && matrix.columns() <= size.nc {
        body(0, 0, matrix);
    } else {
        share(threads, size.fit(matrix.dim(), threads), matrix, body);
    }
}

fn share(threads: usize, size: TileSize, matrix: ViewMut, body: &OnTile) {
    let tiles = matrix.row_chunks(size.mc).enumerate().flat_map(|(i, strip)| {
        strip
            .column_chunks(size.nc)
            .enumerate()
            .map(move |(j, tile)| (i * size.mc, j * size.nc, tile))
    });
    threads::for_each(threads, tiles, |(top, left, tile)| body(top, left, tile));
}
