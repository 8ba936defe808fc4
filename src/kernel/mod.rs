//! One thread's work on contiguous or packed data.

mod complex;
pub mod integer;
pub mod map;
pub mod pack;
pub mod reduce;
pub mod rotate;
pub mod scratch;
pub mod slab;
pub mod summation;
pub mod tile;

use crate::arith::{Backend, Ieee};
use crate::scalar::{MultiWord, Word};
use bytemuck::Pod;

/// A number that is `K` words in memory.
pub trait Stored<const K: usize>: Pod + Send + Sync {
    type Word: Ieee;

    #[inline(always)]
    fn words(numbers: &[Self]) -> &[[Self::Word; K]] {
        bytemuck::cast_slice(numbers)
    }

    #[inline(always)]
    fn words_mut(numbers: &mut [Self]) -> &mut [[Self::Word; K]] {
        bytemuck::cast_slice_mut(numbers)
    }
}

impl Stored<1> for f32 {
    type Word = f32;
}

impl Stored<1> for f64 {
    type Word = f64;
}

impl<W: Word, const K: usize> Stored<K> for MultiWord<W, K> {
    type Word = W;
}

/// A real or complex type with entry-by-entry kernels. The layers above are blind to its words.
pub trait Entry: num_traits::Num + std::ops::Neg<Output = Self> + Pod + Send + Sync {
    /// Roughly the operations in a multiply-add, for deciding what is worth a thread.
    const COST: usize;

    fn apply(backend: Backend, map: map::Map, sources: [map::Source<Self>; 3], out: &mut [Self]);
}

/// A real type, which has all the kernels.
pub trait Number: Entry + num_traits::Float {
    fn kernels() -> &'static Kernels<Self>;
    /// The leading word.
    fn leading_f64(self) -> f64;
    /// The number times `2^exponent`.
    fn ldexp(self, exponent: i32) -> Self;
}

/// The kernels of one real type.
pub struct Kernels<T> {
    pub dot: reduce::Reduce<T, T>,
    pub sum: reduce::Reduce<T, T>,
    pub absolute_sum: reduce::Reduce<T, T>,
    /// The product of two blocks on the fused kernel.
    pub fused: tile::Sums<T, T>,
    pub tiny: tile::Sums<T, T>,
    pub rotate: fn(Backend, &[rotate::Givens<T>], ndarray::ArrayViewMut2<T>),
    pub slab: slab::SlabSums<T>,
}
