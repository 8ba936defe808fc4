//! A matrix whose rank-one updates are collected, and applied together as one product.

use super::prepare::mirror;
use super::{multiply, swap_rows};
use crate::blas::{self, Factor, Triangle, column, column_mut};
use crate::element::Element;
use crate::element::block_sizes;
use ndarray::{Array1, Array2, ArrayRef1, ArrayView2, ShapeBuilder, s};

/// Whether the updates keep the matrix Hermitian, so that one triangle gives the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    General,
    Hermitian,
}

/// The matrix `stored - left * right^H`. A reduction works on an ever smaller trailing block of it,
/// and vectors belong to the last rows or columns.
pub struct Deferred<T> {
    stored: Array2<T>,
    left: Array2<T>,
    right: Array2<T>,
    pending: usize,
    structure: Structure,
}

impl<T: Element> Deferred<T> {
    /// Takes a matrix that is stored by columns.
    pub fn new(stored: Array2<T>, structure: Structure) -> Self {
        let (m, n) = stored.dim();
        // Two spare places, since a step can add two updates.
        let capacity = block_sizes::<T>().delayed_updates.min(2 * m.min(n)) + 2;
        let (left, right) = (Array2::zeros((m, capacity).f()), Array2::zeros((n, capacity).f()));
        Self { stored, left, right, pending: 0, structure }
    }

    fn pending_from(&self, top: usize, left: usize) -> (ArrayView2<'_, T>, ArrayView2<'_, T>) {
        (self.left.slice(s![top.., ..self.pending]), self.right.slice(s![left.., ..self.pending]))
    }

    /// Column `j`, from row `top` down.
    pub fn column(&self, top: usize, j: usize) -> Array1<T> {
        let (mut x, (left, right)) =
            (self.stored.slice(s![top.., j]).to_owned(), self.pending_from(top, j));
        multiply(
            -T::one(),
            left,
            Factor::adjoint(right.slice(s![..1, ..])),
            T::one(),
            column_mut(&mut x),
        );
        x
    }

    /// The conjugate of row `i`, from column `first` on.
    pub fn conjugate_row(&self, i: usize, first: usize) -> Array1<T> {
        let (mut x, (left, right)) =
            (self.stored.slice(s![i, first..]).mapv(T::conjugate), self.pending_from(i, first));
        multiply(
            -T::one(),
            right,
            Factor::adjoint(left.slice(s![..1, ..])),
            T::one(),
            column_mut(&mut x),
        );
        x
    }

    /// `alpha A x`, from row `top` down.
    pub fn times(&self, alpha: T, top: usize, x: &ArrayRef1<T>) -> Array1<T> {
        let first = self.stored.ncols() - x.len();
        let (left, right) = self.pending_from(top, first);
        corrected(alpha, self.stored.slice(s![top.., first..]).into(), left, right, x)
    }

    /// `alpha A^H x`, from column `first` on.
    pub fn adjoint_times(&self, alpha: T, first: usize, x: &ArrayRef1<T>) -> Array1<T> {
        let top = self.stored.nrows() - x.len();
        let (left, right) = self.pending_from(top, first);
        corrected(alpha, Factor::adjoint(self.stored.slice(s![top.., first..])), right, left, x)
    }

    /// `A -= x y^H`.
    pub fn subtract(&mut self, x: &ArrayRef1<T>, y: &ArrayRef1<T>) {
        let (m, n) = self.stored.dim();
        self.left.slice_mut(s![m - x.len().., self.pending]).assign(x);
        self.right.slice_mut(s![n - y.len().., self.pending]).assign(y);
        self.pending += 1;
    }

    /// Ends a step, after which only the rows and columns from `corner` on matter.
    pub fn advance(&mut self, corner: usize) {
        if self.pending + 2 < self.left.ncols() {
            return;
        }
        let (left, right) = (
            self.left.slice(s![corner.., ..self.pending]),
            self.right.slice(s![corner.., ..self.pending]),
        );
        let mut block = self.stored.slice_mut(s![corner.., corner..]);
        if self.structure == Structure::Hermitian {
            let turned = block.view_mut().reversed_axes();
            blas::multiply(
                -T::one(),
                Factor(right, blas::Conjugate::Yes),
                left.t(),
                T::one(),
                turned,
                Some(Triangle::Upper),
            );
            mirror(block);
        } else {
            multiply(-T::one(), left, Factor::adjoint(right), T::one(), block);
        }
        self.pending = 0;
    }

    pub fn swap_rows(&mut self, i: usize, j: usize) {
        swap_rows(self.stored.view_mut(), i, j);
        swap_rows(self.left.view_mut(), i, j);
    }

    pub fn swap_columns(&mut self, i: usize, j: usize) {
        swap_rows(self.stored.view_mut().reversed_axes(), i, j);
        swap_rows(self.right.view_mut(), i, j);
    }
}

/// `alpha (A - left * right^H) x`.
fn corrected<T: Element>(
    alpha: T,
    a: Factor<T>,
    left: ArrayView2<T>,
    right: ArrayView2<T>,
    x: &ArrayRef1<T>,
) -> Array1<T> {
    let (mut y, mut overlaps) = (Array1::zeros(left.nrows()), Array1::zeros(left.ncols()));
    multiply(T::one(), a, column(x), T::zero(), column_mut(&mut y));
    multiply(T::one(), Factor::adjoint(right), column(x), T::zero(), column_mut(&mut overlaps));
    multiply(-T::one(), left, column(&overlaps), T::one(), column_mut(&mut y));
    blas::scal(alpha, &mut y);
    y
}
