//! The floats that the accurate routines take, and the type in which each is summed.

use crate::element::Real;
use crate::element::tables::{DD, F64};
use crate::kernel::microkernel::{Biased, Fused};
use crate::kernel::reduce::{DotTerm, SumTerm, reduce};
use crate::kernel::table::{Kernels, LargeGemm, Widening};
use crate::kernel::{Table, convert, gemm};
use crate::scalar::Dd;
use bytemuck::Pod;

/// `f64`, `f32`, `f16` or `bf16`. The trait is sealed.
#[allow(private_bounds)]
pub trait Input: Sealed {
    /// The type that sums are held in: [`Dd`] for `f64`, and `f64` for the others.
    type Wide: Real;
}

pub(crate) trait Sealed: Pod + Default + Send + Sync {
    fn widening() -> &'static Widening;
}

/// `Dd`, with kernels whose factors are single words.
static PRODUCTS_OF_F64: Table = Table {
    kernels: Kernels {
        dot: reduce::<DotTerm, f64, 1, 2>,
        sum: reduce::<SumTerm, f64, 1, 2>,
        fused_gemm: gemm::packed::<Fused, f64, 1, 2>,
        ..DD.kernels
    },
    large_gemm: LargeGemm::Biased(gemm::packed::<Biased, f64, 1, 2>),
    ..DD
};

macro_rules! inputs {
    ($($type:ty => $wide:ty, $table:ident: $convert:ident $widen:expr, $round:expr;)*) => {$(
        impl Input for $type {
            type Wide = $wide;
        }

        impl Sealed for $type {
            #[inline]
            fn widening() -> &'static Widening {
                static WIDENING: Widening = Widening {
                    size: size_of::<$type>(),
                    wide: &$table,
                    widen: |from, to| convert::$convert::<$type, $wide>(from, to, $widen),
                    round: |from, to| convert::each::<$wide, $type>(from, to, $round),
                    has_narrow_kernels: size_of::<$wide>() > size_of::<f64>(),
                };
                &WIDENING
            }
        }
    )*};
}

inputs! {
    f64 => Dd, PRODUCTS_OF_F64: each Dd::from, f64::from;
    f32 => f64, F64: in_simd f64::from, |wide| wide as f32;
}

#[cfg(feature = "half")]
mod halves {
    use super::{Dd, F64, Input, Sealed, Widening, convert};
    use crate::arith::exp2i;
    use half::{bf16, f16};

    // half's own `from_f64` rounds twice.
    inputs! {
        f16 => f64, F64: in_simd widen_f16, |wide| Dd::from(wide).into();
        bf16 => f64, F64: in_simd widen_bf16, |wide| Dd::from(wide).into();
    }

    /// Unlike half's conversion this has no branch, so that loops over it vectorise. The bits move
    /// into the fields of an `f64`, and the factor is the difference of the two exponent biases.
    #[inline(always)]
    fn widen_f16(x: f16) -> f64 {
        let bits = u64::from(x.to_bits());
        let exponent_fill = if x.is_finite() { 0 } else { 0x7ff << 52 };
        f64::from_bits((bits >> 15) << 63 | (bits & 0x7fff) << 42 | exponent_fill) * exp2i(1008)
    }

    #[inline(always)]
    fn widen_bf16(x: bf16) -> f64 {
        f32::from_bits(u32::from(x.to_bits()) << 16).into()
    }
}
