//! The last, short vector of a slice.

use crate::arith::{Ieee, MAX_WIDTH, Simd};

/// Room for one vector of numbers. It costs nothing until it is used.
#[derive(Default)]
pub struct Tail<W, const K: usize>(Option<[[W; K]; MAX_WIDTH]>);

impl<W: Ieee, const K: usize> Tail<W, K> {
    /// At least a vector of numbers: `numbers`, then zeros.
    #[inline(always)]
    pub fn read<'a, A: Simd>(&'a mut self, numbers: &'a [[W; K]]) -> &'a [[W; K]] {
        if numbers.len() >= A::WIDTH { numbers } else { self.pad(numbers, A::WIDTH) }
    }

    /// Stores as much of a vector as `out` has room for.
    #[inline(always)]
    pub fn write<A: Simd<Word = W>>(&mut self, a: A, words: [A::V; K], out: &mut [[W; K]]) {
        let is_whole = out.len() >= A::WIDTH;
        a.join(words, if is_whole { &mut *out } else { self.buffer() });
        if !is_whole {
            out.copy_from_slice(&self.buffer()[..out.len()]);
        }
    }

    #[inline]
    fn buffer(&mut self) -> &mut [[W; K]] {
        self.0.get_or_insert([[W::ZERO; K]; MAX_WIDTH])
    }

    #[cold]
    #[inline(never)]
    fn pad(&mut self, numbers: &[[W; K]], width: usize) -> &[[W; K]] {
        let buffer = self.buffer();
        buffer[..numbers.len()].copy_from_slice(numbers);
        buffer[numbers.len()..width].fill([W::ZERO; K]);
        buffer
    }
}
