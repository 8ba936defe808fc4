//! Where batches live.

use super::Batch;
use crate::kernel::composite::CHUNK;
use crate::network::MAX_WORDS;
use std::cell::Cell;

/// Memory that a formula's intermediate results take in turn, and that is all given back at its end.
pub struct Arena<'a> {
    free: Cell<&'a mut [f64]>,
}

impl<'a> Arena<'a> {
    /// Words that suffice for the longest formula, an integer power with every bit set.
    pub const WORDS: usize = 384 * CHUNK * MAX_WORDS;

    pub fn new(memory: &'a mut [f64]) -> Self {
        Self { free: Cell::new(memory) }
    }

    pub(super) fn allocate(&self, len: usize) -> &'a mut [f64] {
        // Whole cache lines, which keeps the kernels' loads aligned.
        let (taken, free) = self.free.take().split_at_mut(len.next_multiple_of(8));
        self.free.set(free);
        &mut taken[..len]
    }

    /// The batch of the first `words` words of each slice.
    #[inline]
    pub fn gather<'w>(
        &'a self,
        words: usize,
        numbers: impl ExactSizeIterator<Item = &'w [f64]>,
    ) -> Batch<'a> {
        let (len, data) = (numbers.len(), self.allocate(numbers.len() * words));
        with_constant!(K = words, {
            for (copy, number) in data.as_chunks_mut::<K>().0.iter_mut().zip(numbers) {
                copy.copy_from_slice(&number[..K]);
            }
        });
        Batch { arena: self, data, len, words }
    }

    /// The batch of the first `words` words of `from`, and of every `stride` words after them.
    #[inline(never)]
    pub fn load(&'a self, from: &[f64], stride: usize, words: usize) -> Batch<'a> {
        self.gather(words, from.chunks_exact(stride))
    }

    /// The two parts of complex numbers.
    #[inline(never)]
    pub fn load_parts(&'a self, from: &[f64], words: usize) -> (Batch<'a>, Batch<'a>) {
        let (real, imaginary) = (self.allocate(from.len() / 2), self.allocate(from.len() / 2));
        let len = with_constant!(
            K = words,
            {
                let numbers = from.as_chunks::<K>().0.as_chunks::<2>().0;
                let parts = real.as_chunks_mut().0.iter_mut().zip(imaginary.as_chunks_mut().0);
                parts.zip(numbers).for_each(|((x, y), &z)| [*x, *y] = z);
                numbers.len()
            },
            [2, 3, 4]
        );
        let batch = |data| Batch { arena: self, data, len, words };
        (batch(real), batch(imaginary))
    }
}
