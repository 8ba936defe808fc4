//! Matrix products: the choice of route, and a file or folder for each.
//!
//! Every choice that can change a bit of the result depends on shape and data alone. Tiles, which
//! follow the number of threads, only divide the entries of C among them.

mod complex;
pub mod direct;
pub mod residue;
pub mod widened;

use crate::driver::{Gemm, TileSize, threads};
use crate::kernel::Table;
use crate::kernel::accumulator::CARRY_PERIOD;
use crate::kernel::table::LargeGemm;
use crate::view::{Batch, ViewMut};

/// The kind of kernel for a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// On scalars, sooner than the factors could be packed.
    Scalar,
    /// A dot product for each entry, with the lanes along a long inner dimension.
    Dots,
    /// The fused kernel, with the lanes across the columns.
    Fused,
    /// The type's `LargeGemm`.
    Large,
}

impl Route {
    /// The route for a real product of `m` by `k` by `n`.
    #[inline]
    pub fn choose(table: &Table, (m, k, n): (usize, usize, usize)) -> Self {
        // Each dimension in turn spreads some overhead of a route, so their harmonic mean decides.
        // The three matrices exist, so none of this overflows 128 bits.
        let reaches = |size: usize| {
            let [m, k, n, size] = [m, k, n, size].map(|len| len as u128);
            3 * m * k * n >= size * (m * k + k * n + m * n)
        };
        if m.max(k).max(n) <= CARRY_PERIOD && (n <= 3 || m * k * n * table.cost.max(8) <= 1600) {
            return Self::Scalar;
        } else if m.max(n) <= 8 && k >= 48 * m.max(n) {
            return Self::Dots;
        }
        let is_large = match table.large_gemm {
            LargeGemm::Native(_) => m >= 4 && reaches(8),
            LargeGemm::Biased(_) => m >= 4 && k >= 16,
            LargeGemm::Widened { least_size, least_terms, .. } => {
                m >= 4 && k >= least_terms && reaches(least_size)
            }
            LargeGemm::Residues { least_size } => m >= 16 && reaches(least_size),
        };
        if is_large { Self::Large } else { Self::Fused }
    }

    /// The largest tile of C.
    fn tile_size(self, table: &Table) -> TileSize {
        match (self, table.large_gemm) {
            (Self::Dots, _) => TileSize { mc: 1, nc: 16 },
            (Self::Large, LargeGemm::Native(_)) => TileSize { mc: 512, nc: 512 },
            (Self::Large, LargeGemm::Widened { .. }) => widened::TILE,
            _ => TileSize { mc: 128, nc: 256 },
        }
    }
}

/// Computes a product of any type.
pub fn multiply(product: Gemm) {
    let table = product.table;
    if let Some(real) = table.parts {
        return complex::multiply(real, product);
    }
    let Some(product) = product.oriented() else { return };
    match (Route::choose(table, product.shape()), table.large_gemm) {
        (Route::Large, LargeGemm::Residues { .. }) => residue::multiply(product),
        (route, _) => direct::multiply(route, product),
    }
}

/// Calls `body` with the index of each product in two batches, and its place in `out`, whose
/// entries have `size` bytes. Small products share the threads that large ones would use alone.
pub fn for_each_in_batch(
    table: &Table,
    [a, b]: [Batch; 2],
    (out, size): (&mut [u8], usize),
    body: &(dyn Fn(usize, ViewMut) + Sync),
) {
    let ((m, k), (_, n)) = (a.dim(), b.dim());
    let count = a.count().max(b.count());
    if out.is_empty() {
    } else if count == 1 {
        body(0, ViewMut::from_bytes(out, (m, n), size));
    } else {
        let threads = threads::count_for(table.work([count, m, k + 2, n])).min(count);
        threads::for_each(threads, out.chunks_mut(m * n * size).enumerate(), |(index, c)| {
            body(index, ViewMut::from_bytes(c, (m, n), size));
        });
    }
}

/// Writes the products of two batches, each row by row.
pub fn multiply_batches(table: &Table, a: Batch, b: Batch, out: &mut [u8]) {
    for_each_in_batch(table, [a, b], (out, table.format.size), &|index, c| {
        multiply(Gemm::new(table, a.matrix(index), b.matrix(index), c));
    });
}
