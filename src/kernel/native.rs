//! Products of plain `f32` and `f64` matrices, by matrixmultiply.
#![allow(unsafe_code)]

use crate::view::{View, ViewMut};

/// `C = alpha A B + beta C`, given `alpha`, A, B, `beta` and C.
pub type NativeGemm = fn(f64, View, View, f64, ViewMut);

/// The address and strides of a matrix of `W`.
fn layout<W>(matrix: View) -> (*mut W, isize, isize) {
    let (start, down, across) = matrix.raw_parts();
    let size = size_of::<W>();
    let is_aligned = (start.addr() | down as usize | across as usize).is_multiple_of(size);
    assert!(matrix.entry_size() == size && is_aligned);
    (start.cast(), down / size as isize, across / size as isize)
}

macro_rules! gemm {
    ($($name:ident: $word:ty),*) => {$(
        pub fn $name(alpha: f64, a: View, b: View, beta: f64, c: ViewMut) {
            let ((m, k), n) = (a.dim(), b.columns());
            assert!(b.rows() == k && c.dim() == (m, n) && !a.is_empty() && !b.is_empty());
            let [a, b, c] = [a, b, c.view()].map(layout::<$word>);
            let (alpha, beta) = (alpha as $word, beta as $word);
            // SAFETY: the views hold aligned words at these strides, in shapes that fit. C is
            // borrowed mutably, so its entries overlap neither each other nor a factor.
            unsafe {
                matrixmultiply::$name(m, k, n, alpha, a.0, a.1, a.2, b.0, b.1, b.2, beta, c.0, c.1, c.2);
            }
        }
    )*};
}

gemm!(sgemm: f32, dgemm: f64);
