//! The table of each element type, and the traits that lead to it.

use super::{Element, Real, Sealed, SealedReal, complex};
use crate::arith::Ieee;
use crate::kernel::map::{self, MapKernel};
use crate::kernel::microkernel::Biased;
use crate::kernel::table::{BlockSizes, Kernels, LargeGemm};
use crate::kernel::{Format, Table, gemm, native};
#[cfg(feature = "f32-words")]
use crate::kernel::{convert, table::Widening};
use crate::math::words::ldexp;
use crate::scalar::{Dd, Qd, Td};
#[cfg(feature = "f32-words")]
use crate::scalar::{Ds, Qs, Ts};
use bytemuck::must_cast;
use num_complex::Complex;

/// For products whose cost for each multiply-add is flat from small sizes on.
const SMALL_BLOCKS: BlockSizes =
    BlockSizes { reflectors: 64, delayed_updates: 32, filled_triangle: 32 };

/// For residues, whose cost for each multiply-add falls until the blocks are large.
const LARGE_BLOCKS: BlockSizes =
    BlockSizes { reflectors: 128, delayed_updates: 64, filled_triangle: 512 };

pub static F32: Table =
    real::<f32, 1>(1, map::floats::<f32>, LargeGemm::Native(native::sgemm), SMALL_BLOCKS);
pub static F64: Table =
    real::<f64, 1>(2, map::floats::<f64>, LargeGemm::Native(native::dgemm), SMALL_BLOCKS);
pub static DD: Table = real::<f64, 2>(12, map::DD, biased::<f64>(), SMALL_BLOCKS);
static TD: Table =
    real::<f64, 3>(40, map::TD, LargeGemm::Residues { least_size: 56 }, LARGE_BLOCKS);
static QD: Table =
    real::<f64, 4>(90, map::QD, LargeGemm::Residues { least_size: 32 }, LARGE_BLOCKS);
#[cfg(feature = "f32-words")]
static DS: Table = real::<f32, 2>(6, map::DS, biased::<f32>(), SMALL_BLOCKS);
#[cfg(feature = "f32-words")]
static TS: Table = real::<f32, 3>(20, map::TS, in_dd::<3>(96, 96), SMALL_BLOCKS);
#[cfg(feature = "f32-words")]
static QS: Table = real::<f32, 4>(45, map::QS, in_dd::<4>(40, 20), SMALL_BLOCKS);

const fn real<W: Ieee, const K: usize>(
    cost: usize,
    map: MapKernel,
    large_gemm: LargeGemm,
    block_sizes: BlockSizes,
) -> Table {
    let (format, kernels) = (Format::real::<W, K>(), Kernels::new::<W, K>());
    Table { format, cost, block_sizes, map, parts: None, kernels, large_gemm }
}

const fn complex<T: Real>(parts: &'static Table) -> Table {
    let (format, cost) = (parts.format.complex(), 4 * parts.cost);
    Table { format, cost, map: complex::map::<T>, parts: Some(parts), ..*parts }
}

const fn biased<W: Ieee>() -> LargeGemm {
    LargeGemm::Biased(gemm::packed::<Biased, W, 2, 2>)
}

#[cfg(feature = "f32-words")]
const fn in_dd<const K: usize>(least_size: usize, least_terms: usize) -> LargeGemm {
    let widening = &const {
        Widening {
            size: size_of::<[f32; K]>(),
            wide: &DD,
            widen: convert::words::<f32, K, f64, 2>,
            round: convert::words::<f64, 2, f32, K>,
            has_narrow_kernels: false,
        }
    };
    LargeGemm::Widened { widening, least_size, least_terms }
}

macro_rules! elements {
    ($($type:ident = [$word:ident; $k:literal]: $table:ident, spectral $spectral:ident, $narrow:expr;)*) => {$(
        impl Sealed for $type {
            type Spectral = $spectral;

            #[inline(always)]
            fn table() -> &'static Table {
                &$table
            }
        }

        impl SealedReal for $type {
            type RealSpectral = $spectral;

            #[inline]
            fn complex_table() -> &'static Table {
                static TABLE: Table = complex::<$type>(&$table);
                &TABLE
            }
            #[inline(always)]
            fn leading_f64(self) -> f64 {
                must_cast::<Self, [$word; $k]>(self)[0].into()
            }
            #[inline]
            fn ldexp(self, exponent: i32) -> Self {
                must_cast(ldexp::<$word, $k>(must_cast(self), exponent))
            }
            #[inline]
            fn to_widest(self) -> Qd {
                self.into()
            }
            #[inline]
            fn from_widest(value: Qd) -> Self {
                $narrow(value)
            }
        }

        impl Element for $type {
            type Real = Self;
            const IS_COMPLEX: bool = false;

            #[inline]
            fn from_parts(real: Self, _: Self) -> Self {
                real
            }
            #[inline]
            fn real_part(self) -> Self {
                self
            }
            #[inline]
            fn imaginary_part(self) -> Self {
                Self::default()
            }
            #[inline]
            fn divide(self, divisor: Self) -> Self {
                self / divisor
            }
        }

        impl Real for $type {}
    )*};
}

elements! {
    f32 = [f32; 1]: F32, spectral f64, Qd::into;
    f64 = [f64; 1]: F64, spectral f64, Qd::into;
    Dd = [f64; 2]: DD, spectral Dd, Qd::cast;
    Td = [f64; 3]: TD, spectral Td, Qd::cast;
    Qd = [f64; 4]: QD, spectral Qd, Qd::cast;
}

#[cfg(feature = "f32-words")]
elements! {
    Ds = [f32; 2]: DS, spectral Dd, Qd::cast;
    Ts = [f32; 3]: TS, spectral Dd, Qd::cast;
    Qs = [f32; 4]: QS, spectral Dd, Qd::cast;
}

impl<T: Real> Sealed for Complex<T> {
    type Spectral = Complex<T::RealSpectral>;

    #[inline(always)]
    fn table() -> &'static Table {
        T::complex_table()
    }
}
