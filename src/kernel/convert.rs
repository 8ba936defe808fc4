//! Conversions of slices from one format to another.

use crate::arith::{Backend, Ieee};
use bytemuck::{Pod, cast_slice, cast_slice_mut};

/// Converts as many numbers as both slices hold.
pub type Convert = fn(&[u8], &mut [u8]);

/// A [`Convert`] between multi-word formats, which rounds once if it must.
#[inline(never)]
pub fn words<S: Ieee, const K: usize, T: Ieee, const N: usize>(from: &[u8], to: &mut [u8]) {
    each(from, to, crate::math::convert::convert::<S, K, T, N>);
}

/// The body of a [`Convert`] that takes one number at a time.
#[inline(always)]
pub fn each<S: Pod, T: Pod>(from: &[u8], to: &mut [u8], convert: impl Fn(S) -> T) {
    for (to, &from) in cast_slice_mut(to).iter_mut().zip(cast_slice(from)) {
        *to = convert(from);
    }
}

/// [`each`] for a conversion without branches, which the compiler vectorises.
#[inline(always)]
pub fn in_simd<S: Pod, T: Pod>(from: &[u8], to: &mut [u8], convert: impl Fn(S) -> T) {
    Backend::current().enable(
        #[inline(always)]
        || each(from, to, convert),
    );
}
