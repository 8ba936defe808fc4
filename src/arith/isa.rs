//! The few operations that pulp's `Simd` lacks, for each instruction set.
#![allow(unsafe_code)]

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::Simd;

/// For each 32-bit lane of a result, the lane that it takes from two registers laid end to end.
pub type Picks = [u32; 16];

/// An instruction set. The defaults go lane by lane, which compiles well for 128-bit registers.
pub trait Isa: Simd {
    /// The standard library's type for a register.
    type Register: Copy;

    /// Calls `body` with the instruction set enabled.
    fn enable<R>(self, body: impl FnOnce() -> R) -> R;

    /// [`Isa::enable`] for [`Arith::step`](super::Arith::step), under a name of its own in the built code.
    fn step<R>(self, body: impl FnOnce() -> R) -> R;

    /// Picks lanes from two registers. With constant picks this is one or two instructions.
    #[inline(always)]
    fn shuffle<V: Pod>(self, x: V, y: V, picks: Picks) -> V {
        let (both, mut out) = ([x, y], [x]);
        for (lane, pick) in cast_slice_mut::<V, u32>(&mut out).iter_mut().zip(picks) {
            *lane = cast_slice::<V, u32>(&both)[pick as usize];
        }
        out[0]
    }

    #[inline(always)]
    fn any_m64s(self, mask: Self::m64s) -> bool {
        cast_slice::<_, u8>(&[mask]).iter().fold(0, |any, byte| any | byte) != 0
    }

    #[inline(always)]
    fn any_m32s(self, mask: Self::m32s) -> bool {
        cast_slice::<_, u8>(&[mask]).iter().fold(0, |any, byte| any | byte) != 0
    }

    #[inline(always)]
    fn shift_left_u64s(self, x: Self::u64s, bits: u32) -> Self::u64s {
        let mut out = [x];
        cast_slice_mut::<_, u64>(&mut out).iter_mut().for_each(|lane| *lane <<= bits);
        out[0]
    }

    #[inline(always)]
    fn shift_right_u64s(self, x: Self::u64s, bits: u32) -> Self::u64s {
        let mut out = [x];
        cast_slice_mut::<_, u64>(&mut out).iter_mut().for_each(|lane| *lane >>= bits);
        out[0]
    }

    #[inline(always)]
    fn shift_left_u32s(self, x: Self::u32s, bits: u32) -> Self::u32s {
        self.wrapping_dyn_shl_u32s(x, self.splat_u32s(bits))
    }

    #[inline(always)]
    fn shift_right_u32s(self, x: Self::u32s, bits: u32) -> Self::u32s {
        self.wrapping_dyn_shr_u32s(x, self.splat_u32s(bits))
    }

    /// Converts as many integers as a register has `f64` lanes.
    #[inline(always)]
    fn convert_to_f64s(self, integers: &[i32]) -> Self::f64s {
        let mut out = [self.splat_f64s(0.0)];
        for (lane, &integer) in cast_slice_mut::<_, f64>(&mut out).iter_mut().zip(integers) {
            *lane = integer.into();
        }
        out[0]
    }
}

/// Aligns the calling function's stack frame as `R`. The compiler does not do so for spills alone,
/// and spilled registers that straddle cache lines make a kernel half again as slow.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline(always)]
fn align_frame<R>() {
    std::hint::black_box(&mut std::mem::MaybeUninit::<R>::uninit());
}

/// Implements methods that call their argument with the given features enabled. pulp's `vectorize`
/// does the same, with a calling convention that is slow to compile thousands of times.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! with_features {
    ($features:literal) => {
        with_features!(enable, $features, {
            $crate::arith::isa::align_frame::<Register>();
        });
        with_features!(step, $features, {});
    };
    ($name:ident, $features:literal, $prologue:block) => {
        #[inline(always)]
        fn $name<R>(self, body: impl FnOnce() -> R) -> R {
            #[target_feature(enable = $features)]
            #[inline]
            #[allow(clippy::extra_unused_type_parameters)]
            fn with_features<Register, R>(body: impl FnOnce() -> R) -> R {
                $prologue
                body()
            }
            // SAFETY: `self` is pulp's proof that the CPU has these features.
            unsafe { with_features::<Self::Register, R>(body) }
        }
    };
}

#[cfg(target_arch = "aarch64")]
impl Isa for pulp::aarch64::Neon {
    type Register = std::arch::aarch64::float64x2_t;

    with_features!("neon");
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Isa, Picks};
    use bytemuck::{Pod, cast, cast_slice, pod_read_unaligned};
    use pulp::x86::{V3, V4};

    impl Isa for V3 {
        type Register = std::arch::x86_64::__m256d;

        with_features!("avx2,fma,bmi1,bmi2,lzcnt,popcnt");

        #[inline(always)]
        fn shuffle<V: Pod>(self, x: V, y: V, picks: Picks) -> V {
            let [picks, _] = cast(picks);
            let from_x = self.avx2._mm256_permutevar8x32_ps(cast(x), picks);
            let from_y = self.avx2._mm256_permutevar8x32_ps(cast(y), picks);
            let wants_y = self.avx2._mm256_slli_epi32::<28>(picks);
            cast(self.avx._mm256_blendv_ps(from_x, from_y, cast(wants_y)))
        }
        #[inline(always)]
        fn any_m64s(self, mask: Self::m64s) -> bool {
            self.avx._mm256_movemask_pd(cast(mask)) != 0
        }
        #[inline(always)]
        fn any_m32s(self, mask: Self::m32s) -> bool {
            self.avx._mm256_movemask_ps(cast(mask)) != 0
        }
        #[inline(always)]
        fn shift_left_u64s(self, x: Self::u64s, bits: u32) -> Self::u64s {
            cast(self.avx2._mm256_sll_epi64(cast(x), cast([u64::from(bits), 0])))
        }
        #[inline(always)]
        fn shift_right_u64s(self, x: Self::u64s, bits: u32) -> Self::u64s {
            cast(self.avx2._mm256_srl_epi64(cast(x), cast([u64::from(bits), 0])))
        }
        #[inline(always)]
        fn convert_to_f64s(self, integers: &[i32]) -> Self::f64s {
            cast(self.avx._mm256_cvtepi32_pd(pod_read_unaligned(cast_slice(&integers[..4]))))
        }
    }

    impl Isa for V4 {
        type Register = std::arch::x86_64::__m512d;

        with_features!("avx512f,avx512bw,avx512cd,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt");

        #[inline(always)]
        fn shuffle<V: Pod>(self, x: V, y: V, picks: Picks) -> V {
            cast(self.avx512f._mm512_permutex2var_ps(cast(x), cast(picks), cast(y)))
        }
        #[inline(always)]
        fn any_m64s(self, mask: Self::m64s) -> bool {
            mask.0 != 0
        }
        #[inline(always)]
        fn any_m32s(self, mask: Self::m32s) -> bool {
            mask.0 != 0
        }
        #[inline(always)]
        fn shift_left_u64s(self, x: Self::u64s, bits: u32) -> Self::u64s {
            cast(self.avx512f._mm512_sll_epi64(cast(x), cast([u64::from(bits), 0])))
        }
        #[inline(always)]
        fn shift_right_u64s(self, x: Self::u64s, bits: u32) -> Self::u64s {
            cast(self.avx512f._mm512_srl_epi64(cast(x), cast([u64::from(bits), 0])))
        }
        #[inline(always)]
        fn convert_to_f64s(self, integers: &[i32]) -> Self::f64s {
            cast(self.avx512f._mm512_cvtepi32_pd(pod_read_unaligned(cast_slice(&integers[..8]))))
        }
    }
}
