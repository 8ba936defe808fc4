//! Exact products of 16-bit integer panels, on each instruction set's dot-product instruction.
#![allow(unsafe_code)]

use crate::arith::Backend;
use bytemuck::{Pod, cast_slice, pod_read_unaligned};

/// Lines in a panel.
pub const PANEL: usize = 16;
/// Two steps of each line of a panel.
pub type Pairs = [[i16; 2]; PANEL];
/// A row of the product with two panels.
pub type Row = [i32; 2 * PANEL];

/// A panel of rows times two panels of columns.
pub struct IntGemm<'a> {
    pub rows: &'a [Pairs],
    pub columns: [&'a [Pairs]; 2],
    /// Row `i` goes to `out[i * stride]`. The caller sees to it that no sum wraps.
    pub out: &'a mut [Row],
    pub stride: usize,
}

impl IntGemm<'_> {
    pub fn run(self) {
        match Backend::current() {
            Backend::Scalar => self.tiles::<1, 32, _, _, _>(
                0,
                |sum, x, y: [i16; 2]| {
                    sum + i32::from(x[0]) * i32::from(y[0]) + i32::from(x[1]) * i32::from(y[1])
                },
                |sum| sum,
            ),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the token proves AVX-512, and the guard VNNI.
            Backend::Avx512(_) if is_x86_feature_detected!("avx512vnni") => unsafe { self.vnni() },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: either token proves AVX2.
            Backend::Avx2(_) | Backend::Avx512(_) => unsafe { self.avx2() },
            #[cfg(target_arch = "aarch64")]
            // SAFETY: the token proves NEON.
            Backend::Neon(_) => unsafe { self.neon() },
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512f,avx512vnni")]
    fn vnni(self) {
        use std::arch::x86_64::{_mm512_set1_epi32, _mm512_setzero_si512};
        let step = |mut sum, x, y: std::arch::x86_64::__m512i| {
            let x = _mm512_set1_epi32(bytemuck::cast(x));
            // SAFETY: this function has VNNI, and the instruction touches only these registers.
            // The compiler would split the intrinsic into two instructions.
            unsafe {
                std::arch::asm!(
                    "vpdpwssd {}, {}, {}", inout(zmm_reg) sum, in(zmm_reg) x, in(zmm_reg) y,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            sum
        };
        self.tiles::<8, 2, _, _, _>(_mm512_setzero_si512(), step, |sum| sum);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn avx2(self) {
        use std::arch::x86_64::{
            _mm256_add_epi32, _mm256_madd_epi16, _mm256_set1_epi32, _mm256_setzero_si256,
        };
        let step = |sum, x, y| {
            _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_set1_epi32(bytemuck::cast(x)), y))
        };
        self.tiles::<4, 2, _, _, _>(_mm256_setzero_si256(), step, |sum| sum);
    }

    #[cfg(target_arch = "aarch64")]
    #[target_feature(enable = "neon")]
    fn neon(self) {
        use std::arch::aarch64::*;
        // The two steps of a pair are summed separately, and meet at the end.
        let step = |[low, high]: [int32x4_t; 2], x, y| {
            let x = vreinterpretq_s16_s32(vdupq_n_s32(bytemuck::cast(x)));
            [vmlal_s16(low, vget_low_s16(x), vget_low_s16(y)), vmlal_high_s16(high, x, y)]
        };
        self.tiles::<4, 2, _, _, _>([vdupq_n_s32(0); 2], step, |[low, high]| vpaddq_s32(low, high));
    }

    /// Covers the product with tiles of `ROWS` by `REGISTERS` registers of type `R`.
    #[inline(always)]
    fn tiles<const ROWS: usize, const REGISTERS: usize, Sum: Copy, R: Pod, Out: Pod>(
        self,
        zero: Sum,
        step: impl Fn(Sum, [i16; 2], R) -> Sum,
        finish: impl Fn(Sum) -> Out,
    ) {
        let lanes = size_of::<R>() / 4;
        let columns = [&self.columns[0][..self.rows.len()], &self.columns[1][..self.rows.len()]];
        for left in 0..2 * PANEL / (REGISTERS * lanes) {
            let column = |register: usize| (left * REGISTERS + register) * lanes;
            for top in 0..PANEL / ROWS {
                let mut sums = [[zero; REGISTERS]; ROWS];
                for (pair, x) in self.rows.iter().enumerate() {
                    for register in 0..REGISTERS {
                        let (panel, lane) = (column(register) / PANEL, column(register) % PANEL);
                        let y =
                            pod_read_unaligned(cast_slice(&columns[panel][pair][lane..][..lanes]));
                        for row in 0..ROWS {
                            sums[row][register] = step(sums[row][register], x[top * ROWS + row], y);
                        }
                    }
                }
                for row in 0..ROWS {
                    let out = &mut self.out[(top * ROWS + row) * self.stride];
                    for register in 0..REGISTERS {
                        out[column(register)..][..lanes]
                            .copy_from_slice(cast_slice(&[finish(sums[row][register])]));
                    }
                }
            }
        }
    }
}
