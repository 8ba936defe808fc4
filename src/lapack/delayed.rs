//! A matrix whose rank-one updates are delayed, and applied together as one product.

use super::multiply;
use super::pivots::{swap_columns, swap_rows};
use crate::blas::{self, Conjugate, Factor, Triangle, column, column_mut};
use crate::element::{Element, block_sizes};
use ndarray::Order::ColumnMajor;
use ndarray::{Array1, Array2, ArrayRef1, ArrayView2, ArrayViewMut2, ShapeBuilder, s};

/// Which entries are stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Structure {
    General,
    /// The lower triangle of a Hermitian matrix. The upper one is neither read nor written.
    Hermitian,
}

/// The matrix `stored - left * right^H`, as in LAPACK's panel routines (`lasyf`, `laqps`, `labrd`).
///
/// A factorization works on an ever smaller trailing block, so a vector that is shorter than the
/// matrix belongs to its last rows or columns. Finished lines of `stored` are the caller's to fill.
pub struct DelayedUpdate<'a, T> {
    pub stored: ArrayViewMut2<'a, T>,
    left: Array2<T>,
    right: Array2<T>,
    pending: usize,
    structure: Structure,
}

impl<'a, T: Element> DelayedUpdate<'a, T> {
    /// It is fastest on a matrix that is stored by columns.
    pub fn new(stored: ArrayViewMut2<'a, T>, structure: Structure) -> Self {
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
        let mut x = self.stored.slice(s![top.., j]).iter().copied().collect::<Array1<T>>();
        let is_hermitian = self.structure == Structure::Hermitian;
        if is_hermitian {
            (top..j).for_each(|i| x[i - top] = self.stored[[j, i]].conjugate());
        }
        let (left, right) = self.pending_from(top, j);
        subtract_first_column(left, right, &mut x);
        if is_hermitian {
            // The imaginary part there is only rounding error, and must not pass for a pivot.
            x[j - top] = T::from_real(x[j - top].real_part());
        }
        x
    }

    /// The conjugate of row `i` of a general matrix, from column `first` on.
    pub fn conjugate_row(&self, i: usize, first: usize) -> Array1<T> {
        let mut x =
            self.stored.slice(s![i, first..]).iter().map(|x| x.conjugate()).collect::<Array1<T>>();
        let (left, right) = self.pending_from(i, first);
        subtract_first_column(right, left, &mut x);
        x
    }

    /// `alpha A x`, from row `top` down.
    pub fn times(&self, alpha: T, top: usize, x: &ArrayRef1<T>) -> Array1<T> {
        let first = self.stored.ncols() - x.len();
        let block = self.stored.slice(s![top.., first..]);
        let mut y = Array1::zeros(block.nrows());
        match self.structure {
            Structure::General => blas::gemv(T::one(), &block, x, T::zero(), &mut y),
            Structure::Hermitian => {
                blas::hemv(Triangle::Lower, T::one(), &block, x, T::zero(), &mut y)
            }
        }
        let (left, right) = self.pending_from(top, first);
        corrected(alpha, y, left, right, x)
    }

    /// `alpha A^H x` for a general matrix, from column `first` on.
    pub fn adjoint_times(&self, alpha: T, first: usize, x: &ArrayRef1<T>) -> Array1<T> {
        let top = self.stored.nrows() - x.len();
        let block = self.stored.slice(s![top.., first..]);
        let mut y = Array1::zeros(block.ncols());
        multiply(
            ColumnMajor,
            T::one(),
            Factor::adjoint(block),
            column(x),
            T::zero(),
            column_mut(&mut y),
        );
        let (left, right) = self.pending_from(top, first);
        corrected(alpha, y, right, left, x)
    }

    /// `A -= x y^H`.
    pub fn subtract(&mut self, x: &ArrayRef1<T>, y: &ArrayRef1<T>) {
        let (m, n) = self.stored.dim();
        self.left.slice_mut(s![m - x.len().., self.pending]).assign(x);
        self.right.slice_mut(s![n - y.len().., self.pending]).assign(y);
        self.pending += 1;
    }

    /// Ends a step, after which only the rows and columns from `corner` on are active.
    pub fn advance(&mut self, corner: usize) {
        if self.pending + 2 < self.left.ncols() {
            return;
        }
        let left = self.left.slice(s![corner.., ..self.pending]);
        let right = Factor(self.right.slice(s![corner.., ..self.pending]), Conjugate::Yes);
        // Transposed, so that the product runs down the columns.
        let block = self.stored.slice_mut(s![corner.., corner..]).reversed_axes();
        let triangle = (self.structure == Structure::Hermitian).then_some(Triangle::Upper);
        blas::multiply(-T::one(), right, left.t(), T::one(), block, triangle);
        self.pending = 0;
    }

    pub fn swap_rows(&mut self, i: usize, j: usize) {
        swap_rows(&mut self.stored, i, j);
        swap_rows(&mut self.left, i, j);
    }

    pub fn swap_columns(&mut self, i: usize, j: usize) {
        swap_columns(&mut self.stored, i, j);
        swap_rows(&mut self.right, i, j);
    }

    /// Exchanges rows and columns `i <= j` of a Hermitian matrix.
    pub fn swap_symmetrically(&mut self, i: usize, j: usize) {
        if i == j {
            return;
        }
        let a = &mut self.stored;
        swap_rows(&mut a.slice_mut(s![.., ..i]), i, j);
        swap_columns(&mut a.slice_mut(s![j + 1.., ..]), i, j);
        a.swap((i, i), (j, j));
        for k in i + 1..j {
            (a[[k, i]], a[[j, k]]) = (a[[j, k]].conjugate(), a[[k, i]].conjugate());
        }
        a[[j, i]] = a[[j, i]].conjugate();
        swap_rows(&mut self.left, i, j);
        swap_rows(&mut self.right, i, j);
    }
}

/// Subtracts the first column of `left * right^H` from `x`.
fn subtract_first_column<T: Element>(
    left: ArrayView2<T>,
    right: ArrayView2<T>,
    x: &mut ArrayRef1<T>,
) {
    let weights = Factor::adjoint(right.slice(s![..1, ..]));
    multiply(ColumnMajor, -T::one(), left, weights, T::one(), column_mut(x));
}

/// `alpha (y - left * right^H x)`.
fn corrected<T: Element>(
    alpha: T,
    mut y: Array1<T>,
    left: ArrayView2<T>,
    right: ArrayView2<T>,
    x: &ArrayRef1<T>,
) -> Array1<T> {
    let mut overlaps = Array1::zeros(left.ncols());
    multiply(
        ColumnMajor,
        T::one(),
        Factor::adjoint(right),
        column(x),
        T::zero(),
        column_mut(&mut overlaps),
    );
    multiply(ColumnMajor, -T::one(), left, column(&overlaps), T::one(), column_mut(&mut y));
    blas::scal(alpha, &mut y);
    y
}
