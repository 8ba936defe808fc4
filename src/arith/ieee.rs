//! The two formats that a word can have.

use super::isa::Isa;
use super::lanes::Lanes;
use super::{Simd, fused_instruction};
use std::fmt::{Debug, Display, LowerExp};

/// `2^exponent`, for exponents of normal `f64` values.
pub const fn exp2i(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The exponent of a finite number, subnormals included, as C's `ilogb`, but 0 for a zero.
#[inline]
pub fn exponent(x: f64) -> i32 {
    let (digits, place, _) = num_traits::Float::integer_decode(x);
    if x == 0.0 { 0 } else { digits.ilog2() as i32 + i32::from(place) }
}

/// `f32` or `f64`.
pub trait Ieee:
    num_traits::Float + bytemuck::Pod + Default + Debug + Display + LowerExp + Send + Sync
{
    const ZERO: Self;
    const ONE: Self;
    /// Bits in the significand.
    const PRECISION: i32;
    /// The exponent of the largest finite value.
    const MAX_EXPONENT: i32;
    /// The exponent of the smallest normal value.
    const MIN_EXPONENT: i32 = 1 - Self::MAX_EXPONENT;
    /// Adding this rounds a smaller value to an integer, which then sits in the low bits.
    const SHIFTER: f64 = 1.5 * exp2i(Self::PRECISION - 1);

    /// The interpreter on registers of this word.
    type Lanes<I: Isa>: Simd<Word = Self>;

    fn lanes<I: Isa>(isa: I) -> Self::Lanes<I>;
    /// The nearest word.
    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;
    /// `self * y + c` rounded once, by the CPU's instruction if there is one.
    fn fused(self, y: Self, c: Self, support: fused_instruction::Support) -> Self;
}

macro_rules! ieee {
    ($word:ident, $fused:ident) => {
        impl Ieee for $word {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const PRECISION: i32 = $word::MANTISSA_DIGITS as i32;
            const MAX_EXPONENT: i32 = $word::MAX_EXP - 1;

            type Lanes<I: Isa> = Lanes<I, $word>;

            #[inline(always)]
            fn lanes<I: Isa>(isa: I) -> Lanes<I, $word> {
                Lanes::new(isa)
            }
            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $word
            }
            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn fused(self, y: Self, c: Self, support: fused_instruction::Support) -> Self {
                support.$fused(self, y, c)
            }
        }
    };
}

ieee!(f32, mul_add_f32);
ieee!(f64, mul_add_f64);
