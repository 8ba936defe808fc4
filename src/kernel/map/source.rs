//! The arguments of an entry-by-entry operation.

use bytemuck::{Pod, pod_read_unaligned};

/// Where an argument comes from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// At least as many entries as there are results.
    Slice(&'a [u8]),
    /// One entry, for every result.
    Value(&'a [u8]),
    /// The entry that the result replaces.
    Output,
}

impl<'a> Source<'a> {
    /// The argument for the results from this byte on.
    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        if let Self::Slice(slice) = self { Self::Slice(&slice[bytes..]) } else { self }
    }

    /// The same argument, for results that go elsewhere than `out`.
    #[inline(always)]
    pub fn reading(self, out: &'a [u8]) -> Self {
        if let Self::Output = self { Self::Slice(out) } else { self }
    }

    /// The argument for `out[index]`.
    #[inline(always)]
    pub fn get<T: Pod>(&self, out: &[T], index: usize) -> T {
        let bytes = match *self {
            Self::Slice(slice) => &slice[index * size_of::<T>()..],
            Self::Value(value) => value,
            Self::Output => return out[index],
        };
        pod_read_unaligned(&bytes[..size_of::<T>()])
    }
}
