//! The interpreter on single floats.

use super::fused_instruction::Support;
use super::{Arith, Ieee, Select, Simd, exp2i};
use std::marker::PhantomData;

/// Runs networks on one number at a time: scalar operators, and CPUs without SIMD.
#[derive(Clone, Copy)]
pub struct Plain<W>(Support, PhantomData<W>);

impl<W> Default for Plain<W> {
    #[inline(always)]
    fn default() -> Self {
        Self(Support::detect(), PhantomData)
    }
}

impl<W: Ieee> Arith for Plain<W> {
    type Word = W;
    type V = W;

    #[inline(always)]
    fn constant(self, word: W) -> W {
        word
    }
    #[inline(always)]
    fn add(self, x: W, y: W) -> W {
        x + y
    }
    #[inline(always)]
    fn sub(self, x: W, y: W) -> W {
        x - y
    }
    #[inline(always)]
    fn mul(self, x: W, y: W) -> W {
        x * y
    }
    #[inline(always)]
    fn div(self, x: W, y: W) -> W {
        x / y
    }
    #[inline(always)]
    fn sqrt(self, x: W) -> W {
        x.sqrt()
    }
    #[inline(always)]
    fn neg(self, x: W) -> W {
        -x
    }
    #[inline(always)]
    fn abs(self, x: W) -> W {
        x.abs()
    }
    #[inline(always)]
    fn mul_add(self, x: W, y: W, c: W) -> W {
        x.fused(y, c, self.0)
    }
}

impl<W: Ieee> Select for Plain<W> {
    type Mask = bool;

    #[inline(always)]
    fn less(self, x: W, y: W) -> bool {
        x < y
    }
    #[inline(always)]
    fn equal(self, x: W, y: W) -> bool {
        x == y
    }
    #[inline(always)]
    fn and(self, p: bool, q: bool) -> bool {
        p & q
    }
    #[inline(always)]
    fn or(self, p: bool, q: bool) -> bool {
        p | q
    }
    #[inline(always)]
    fn not(self, p: bool) -> bool {
        !p
    }
    #[inline(always)]
    fn select(self, mask: bool, yes: W, no: W) -> W {
        if mask { yes } else { no }
    }
    #[inline(always)]
    fn any(self, mask: bool) -> bool {
        mask
    }
    #[inline(always)]
    fn exponent(self, x: W) -> W {
        let field = (x.widen().abs().to_bits() >> 52) as i32 - 1023;
        W::narrow(field.clamp(W::MIN_EXPONENT - 1, W::MAX_EXPONENT + 1).into())
    }
    #[inline(always)]
    fn power_of_two(self, exponent: W) -> W {
        W::narrow(exp2i((exponent.widen() as i16).into()))
    }
}

impl<W: Ieee> Simd for Plain<W> {
    type Alignment = W;

    const WIDTH: usize = 1;
    const REGISTERS: usize = 16;

    #[inline(always)]
    fn enabled<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
    #[inline(always)]
    fn split<const K: usize>(self, numbers: &[[W; K]]) -> [W; K] {
        numbers[0]
    }
    #[inline(always)]
    fn join<const K: usize>(self, words: [W; K], numbers: &mut [[W; K]]) {
        numbers[0] = words;
    }
    #[inline(always)]
    fn transpose(self, lines: &[&[W]], from: usize, out: &mut [W], _stride: usize) {
        out[0] = lines[0][from];
    }
}
