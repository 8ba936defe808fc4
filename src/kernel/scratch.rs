//! Working memory that a thread keeps between calls, because fresh pages cost more than small products.

use bytemuck::Pod;
use std::cell::Cell;

/// The uses of scratch memory. Each has a buffer of its own, so that they can nest.
#[derive(Clone, Copy)]
pub enum Slot {
    /// Strided operands, gathered.
    Gathered,
    /// Real and imaginary parts, separated.
    Parts,
    /// The intermediate results of a complex or special function.
    Formula,
    /// A kernel's packed panel and totals.
    Panel,
    /// A left factor with contiguous rows.
    Rows,
    /// A piece of a product that the diagonal crosses.
    Diagonal,
    /// The product of two blocks.
    Sums,
    /// Operands in a wider type, or in another order.
    Widened,
    /// Sums on their way to those of a block.
    WideSums,
    /// The magnitudes from which the residue route scales a block.
    Magnitudes,
    Residues,
    IntegerSums,
}

const SLOTS: usize = Slot::IntegerSums as usize + 1;
/// Twice a cache line: the size of the widest value that kernels load.
const ALIGNMENT: usize = 128;

thread_local! {
    static BUFFERS: [Cell<Vec<u8>>; SLOTS] = const { [const { Cell::new(Vec::new()) }; SLOTS] };
}

/// Frees the working memory that the calling thread keeps between calls: at most 64 MiB, after a
/// large product. Later calls allocate it again.
///
/// ```
/// multiword::release_scratch();
/// rayon::broadcast(|_| multiword::release_scratch()); // and that of each thread in the pool
/// ```
pub fn release_scratch() {
    // A thread that is ending frees its buffers anyway.
    let _ = BUFFERS.try_with(|buffers| buffers.iter().for_each(|buffer| drop(buffer.take())));
}

/// A buffer on loan, with whatever its last user left in it.
pub struct Scratch(Slot, Vec<u8>);

impl Scratch {
    pub fn take(slot: Slot) -> Self {
        Self(slot, BUFFERS.try_with(|buffers| buffers[slot as usize].take()).unwrap_or_default())
    }

    /// Room for `len` values, aligned for any register.
    #[inline]
    pub fn slice<T: Pod>(&mut self, len: usize) -> &mut [T] {
        bytemuck::cast_slice_mut(self.bytes(len * size_of::<T>()))
    }

    /// Room for `len` bytes, aligned for any register.
    pub fn bytes(&mut self, len: usize) -> &mut [u8] {
        if self.1.len() < len + ALIGNMENT {
            // Freed first, so that the old buffer and the new never count together.
            self.1 = Vec::new();
            self.1 = vec![0; len + ALIGNMENT];
        }
        let start = self.1.as_ptr().align_offset(ALIGNMENT);
        &mut self.1[start..start + len]
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // A thread that is ending has no use for the buffer.
        let _ =
            BUFFERS.try_with(|buffers| buffers[self.0 as usize].set(std::mem::take(&mut self.1)));
    }
}
