//! Two registers as one value.
#![allow(unsafe_code)]

use super::Simd;
use std::ops::Deref;

/// Two of `A`'s values, aligned as registers. pulp's types are aligned as words, so on the stack
/// they would straddle cache lines and pages, which can double a kernel's time.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair<A: Simd>([A::V; 2], [A::Alignment; 0]);

// SAFETY: the only field with a size is `Pod`.
unsafe impl<A: Simd> bytemuck::Zeroable for Pair<A> {}
// SAFETY: as above, and `from` checks that the alignment adds no padding.
unsafe impl<A: Simd> bytemuck::Pod for Pair<A> {}

impl<A: Simd> From<[A::V; 2]> for Pair<A> {
    #[inline(always)]
    fn from(values: [A::V; 2]) -> Self {
        const { assert!(size_of::<Self>() == size_of::<[A::V; 2]>()) };
        Self(values, [])
    }
}

impl<A: Simd> Deref for Pair<A> {
    type Target = [A::V; 2];

    #[inline(always)]
    fn deref(&self) -> &[A::V; 2] {
        &self.0
    }
}
