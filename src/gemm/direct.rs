//! The routes that sum each entry in floating point, a tile to a thread.

use super::{Route, widened};
use crate::driver::reduce::on_views;
use crate::driver::{Gemm, Scalar};
use crate::kernel::Table;
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::table::LargeGemm;
use crate::view::{View, ViewMut};

/// Computes a real product that is not empty. Its route is not that of residues.
#[inline]
pub fn multiply(route: Route, product: Gemm) {
    // The smallest products would spend a fifth of their time on finding that they are one block.
    if route == Route::Scalar && product.part.is_none() {
        return multiply_block(route, product);
    }
    let size = route.tile_size(product.table);
    product.in_tiles_and_blocks(size, &|block| multiply_block(route, block));
}

/// Computes one block of one rectangle.
pub fn multiply_block(route: Route, mut block: Gemm) {
    let (table, a, b, format) = (block.table, block.a.view, block.b.view, &block.table.format);
    if let (Route::Large, LargeGemm::Native(gemm)) = (route, table.large_gemm)
        && !block.alpha_shifts_the_range()
    {
        let word = |scalar: Scalar| format.leading(&scalar.value(format));
        return gemm(word(block.update.alpha), a, b, word(block.update.beta), block.c);
    }
    let bytes = block.c.len() * format.size;
    match block.c.view_mut().into_bytes() {
        Some(c) if block.update.overwrites() => {
            if !sums(route, table, a, b, c) {
                let mut scratch = Scratch::take(Slot::Sums);
                let copy = block.c.view().copy_to(scratch.bytes(bytes));
                block.finish(copy, false);
            }
        }
        _ => {
            let mut scratch = Scratch::take(Slot::Sums);
            let memory = scratch.bytes(bytes);
            let all_finite = sums(route, table, a, b, memory);
            block.finish(memory, all_finite);
        }
    }
}

/// The [`GemmKernel`](crate::kernel::gemm::GemmKernel) of a route.
#[inline]
pub fn sums(route: Route, table: &Table, a: View, b: View, out: &mut [u8]) -> bool {
    let (dim, size) = ((a.rows(), b.columns()), table.format.size);
    match (route, table.large_gemm) {
        (Route::Scalar, _) => return (table.kernels.scalar_gemm)(a, b, out),
        (Route::Fused, _) | (Route::Large, LargeGemm::Residues { .. }) => {
            return (table.kernels.fused_gemm)(a, b, out);
        }
        (Route::Large, LargeGemm::Biased(kernel)) => return kernel(a, b, out),
        (Route::Large, LargeGemm::Widened { widening, .. }) => {
            widened::sums(table, widening, a, b, out)
        }
        (Route::Large, LargeGemm::Native(gemm)) => {
            gemm(1.0, a, b, 0.0, ViewMut::from_bytes(out, dim, size))
        }
        (Route::Dots, _) => {
            for (index, sum) in out.chunks_exact_mut(size).enumerate() {
                on_views(table.kernels.dot, a.row(index / dim.1), b.column(index % dim.1), sum);
            }
        }
    }
    table.format.all_finite(View::from_bytes(out, dim, size))
}
