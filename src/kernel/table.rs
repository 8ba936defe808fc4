//! What the drivers know of an element type. `element/tables.rs` fills one in for each.

use super::convert::Convert;
use super::gemm::{self, GemmKernel};
use super::map::MapKernel;
use super::microkernel::Fused;
use super::native::NativeGemm;
use super::reduce::{self, AbsTerm, DotTerm, ReduceKernel, SumTerm};
use super::{Format, reflect, slab};
use crate::arith::Ieee;
use crate::math::words::ldexp;
use bytemuck::{bytes_of, pod_read_unaligned};

/// The kernels and block sizes of one element type.
///
/// Each table is a `static` of this crate, so its kernels compile here and not in a user's crate.
#[derive(Clone, Copy)]
pub struct Table {
    pub format: Format,
    /// Roughly the lane operations in a multiply-add, for deciding what is worth a thread.
    pub cost: usize,
    pub block_sizes: BlockSizes,
    /// The entry-by-entry operations.
    pub map: MapKernel,
    /// For a complex type, the table of its parts.
    pub parts: Option<&'static Table>,
    /// The real kernels. A complex type has those of its parts.
    pub kernels: Kernels,
    /// How large products are computed.
    pub large_gemm: LargeGemm,
}

/// The kernels of a real type.
#[derive(Clone, Copy)]
pub struct Kernels {
    pub dot: ReduceKernel,
    pub sum: ReduceKernel,
    pub absolute_sum: ReduceKernel,
    pub fused_gemm: GemmKernel,
    pub scalar_gemm: GemmKernel,
    pub reflect: reflect::ReflectKernel,
    pub slab: slab::SlabKernel,
    /// Multiplies one number by a power of two.
    pub ldexp: fn(&mut [u8], i32),
}

/// The block sizes that suit a type's products.
#[derive(Clone, Copy)]
pub struct BlockSizes {
    /// The most Householder reflectors that are applied as one block.
    pub reflectors: usize,
    /// The most rank-one updates that are delayed and applied as one product.
    pub delayed_updates: usize,
    /// The largest triangle that `trmm` fills with zeros to multiply a wide matrix.
    pub filled_triangle: usize,
}

/// The method for products that are neither small nor thin. `least_size` is the harmonic mean of
/// the three dimensions from which it beats the fused kernel.
#[derive(Clone, Copy)]
pub enum LargeGemm {
    /// matrixmultiply, for single words.
    Native(NativeGemm),
    /// The biased accumulator, for two words.
    Biased(GemmKernel),
    /// The biased accumulator of a wider type, for three or four `f32` words. Rounding each sum
    /// back is repaid from `least_terms` up.
    #[cfg_attr(not(feature = "f32-words"), allow(dead_code))]
    Widened { widening: &'static Widening, least_size: usize, least_terms: usize },
    /// Residues, for three or four `f64` words.
    Residues { least_size: usize },
}

/// A type whose sums are taken in a wider one.
pub struct Widening {
    /// The bytes in a narrow number.
    pub size: usize,
    pub wide: &'static Table,
    pub widen: Convert,
    pub round: Convert,
    /// Whether the kernels of `wide` take their factors narrow.
    pub has_narrow_kernels: bool,
}

impl Kernels {
    pub const fn new<W: Ieee, const K: usize>() -> Self {
        Self {
            dot: reduce::reduce::<DotTerm, W, K, K>,
            sum: reduce::reduce::<SumTerm, W, K, K>,
            absolute_sum: reduce::reduce::<AbsTerm, W, K, K>,
            fused_gemm: gemm::packed::<Fused, W, K, K>,
            scalar_gemm: gemm::scalar::<W, K>,
            reflect: reflect::reflect::<W, K>,
            slab: slab::sums::<W, K>,
            ldexp: |number, exponent| {
                number.copy_from_slice(bytes_of(&ldexp::<W, K>(
                    pod_read_unaligned(number),
                    exponent,
                )));
            },
        }
    }
}

impl Table {
    /// This table, or that of a complex type's parts.
    #[inline]
    pub fn real(&self) -> &Table {
        self.parts.unwrap_or(self)
    }

    /// The lane operations in as many multiply-adds as the product of `sizes`. It cannot overflow.
    #[inline]
    pub fn work(&self, sizes: impl IntoIterator<Item = usize>) -> usize {
        sizes.into_iter().fold(self.cost, usize::saturating_mul)
    }
}
