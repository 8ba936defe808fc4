//! What unsafe code may rely on: a number is its words and nothing else.
#![allow(unsafe_code)]

use super::{MultiWord, Word};

// SAFETY: the type is `repr(transparent)` over an array of `Pod` words.
unsafe impl<T: Word, const K: usize> bytemuck::Zeroable for MultiWord<T, K> {}
// SAFETY: as above. Words that are not normalised give wrong numbers, but no undefined behaviour.
unsafe impl<T: Word, const K: usize> bytemuck::Pod for MultiWord<T, K> {}
// SAFETY: a word is `f32` or `f64`, so the type holds no reference and has no lifetime parameter.
unsafe impl<T: Word, const K: usize> castaway::LifetimeFree for MultiWord<T, K> {}
