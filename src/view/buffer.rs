//! A matrix that owns its entries.

use super::{View, ViewMut};
use bytemuck::{cast_slice, cast_slice_mut};

/// A contiguous matrix by rows, aligned for any element type.
pub struct Buffer {
    memory: Vec<u64>,
    dim: (usize, usize),
    size: usize,
}

impl Buffer {
    /// A matrix of zeros, with entries of `size` bytes.
    pub fn zeros(dim: (usize, usize), size: usize) -> Self {
        let bytes = dim.0.saturating_mul(dim.1).saturating_mul(size);
        Self { memory: vec![0; bytes.div_ceil(8)], dim, size }
    }

    pub fn copy_of(view: View) -> Self {
        let mut copy = Self::zeros(view.dim(), view.entry_size());
        copy.view_mut().copy_from(view);
        copy
    }

    pub fn view(&self) -> View<'_> {
        View::from_bytes(cast_slice(&self.memory), self.dim, self.size)
    }

    pub fn view_mut(&mut self) -> ViewMut<'_> {
        ViewMut::from_bytes(cast_slice_mut(&mut self.memory), self.dim, self.size)
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.view_mut().into_bytes().expect("a buffer is contiguous")
    }
}
