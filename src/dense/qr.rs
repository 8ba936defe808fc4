//! QR factorization, with and without column pivoting.

use super::deferred::{Deferred, Structure};
use super::householder::{Apply, Block, Orthogonal, Reflection};
use super::prepare::{Columns, Range, Scaled, as_columns, from_columns, solve_scaled};
use super::{divide, divide_by_adjoint, swap_rows, unpermuted, upper, work};
use crate::blas;
use crate::blas::Diagonal::NonUnit;
use crate::blas::Triangle::Upper;
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs, leading_modulus};
use crate::error::Result;
use ndarray::{Array, Array2, ArrayRef, ArrayView2, ArrayViewMut2, Axis, Order, s};

/// `A P = Q R`, where Q has orthonormal columns and R is upper triangular.
///
/// Both are thin: for an `m` by `n` matrix their inner dimension is the smaller of the two. Without
/// pivoting, P is the identity.
///
/// ```
/// use multiword::{Qd, prelude::*};
/// use ndarray::array;
///
/// let qr = array![[3], [4]].mapv(Qd::from).qr()?;
/// assert_eq!(qr.r()[[0, 0]].abs(), 5.0);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Qr<T> {
    pub(super) q: Orthogonal<T>,
    /// R of `A / 2^exponent`.
    pub(super) r: Array2<T>,
    exponent: i32,
    order: Vec<usize>,
    rows: usize,
}

impl<T: Element> Qr<T> {
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        Scaled::copy(a, Order::ColumnMajor, Range::Safe).map(Self::of)
    }

    pub(super) fn of(Scaled { mut matrix, exponent }: Scaled<T>) -> Self {
        let (m, n) = matrix.dim();
        let mut blocks = Vec::new();
        threads::in_pool(work::<T>((m, n)), || {
            factor(matrix.view_mut(), Block::<T>::width(), Some(&mut blocks))
        });
        let r = upper(matrix.slice(s![..m.min(n), ..]), 0);
        Self { q: Orthogonal(blocks), r, exponent, order: (0..n).collect(), rows: m }
    }

    pub(crate) fn pivoted(a: ArrayView2<T>) -> Result<Self> {
        let scaled = Scaled::copy(a, Order::ColumnMajor, Range::Safe)?;
        Ok(threads::in_pool(work::<T>(a.dim()), || Self::pivoted_of(scaled)))
    }

    fn pivoted_of(Scaled { matrix, exponent }: Scaled<T>) -> Self {
        let (m, n) = matrix.dim();
        let mut lengths: Vec<_> =
            matrix.columns().into_iter().map(|column| Length::of(&column)).collect();
        let (mut r, mut order, mut reflections) =
            (Array2::zeros((m.min(n), n)), Vec::from_iter(0..n), Vec::new());
        let mut a = Deferred::new(matrix, Structure::General);
        for k in 0..m.min(n) {
            let pivot = (k..n)
                .fold(k, |best, j| if lengths[j].left > lengths[best].left { j } else { best });
            a.swap_columns(k, pivot);
            swap_rows(r.slice_mut(s![..k, ..]).reversed_axes(), k, pivot);
            lengths.swap(k, pivot);
            order.swap(k, pivot);

            let reflection = Reflection::of(a.column(k, k));
            a.subtract(&reflection.v, &a.adjoint_times(reflection.tau, k + 1, &reflection.v));
            r[[k, k]] = T::from_real(reflection.beta);
            r.slice_mut(s![k, k + 1..]).assign(&a.conjugate_row(k, k + 1).mapv(T::conjugate));
            reflections.push(reflection);
            a.advance(k + 1);
            for j in k + 1..n {
                if !lengths[j].take(r[[k, j]]) {
                    lengths[j] = Length::of(&a.column(k + 1, j));
                }
            }
        }
        Self { q: Orthogonal::of(&reflections), r, exponent, order, rows: m }
    }

    /// The factor with orthonormal columns.
    pub fn q(&self) -> Array2<T> {
        self.q.times_padded(self.rows, Array2::eye(self.r.nrows()).view(), |x| x)
    }

    /// The upper triangular factor. With pivoting, its diagonal falls in magnitude.
    pub fn r(&self) -> Array2<T> {
        upper(self.r.view(), self.exponent)
    }

    /// Column `j` of `Q R` is column `permutation()[j]` of A.
    pub fn permutation(&self) -> &[usize] {
        &self.order
    }

    /// The least-squares solution of `A x = b`, and for a wide matrix the one of least norm.
    ///
    /// It takes A to have full rank, and divides by zero if R says otherwise; `lstsq` does not.
    /// It panics if the shapes do not fit.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        from_columns(
            self.solve_with(self.r.view(), as_columns("solve", (self.rows, self.order.len()), b)),
        )
    }

    /// The diagonal entries of a pivoted R that stand above the rounding errors.
    pub(super) fn rank(&self) -> usize {
        let sizes = self.r.diag().mapv(leading_abs);
        let noise = 4.0 * epsilon::<T>() * self.rows.max(self.order.len()) as f64;
        sizes.iter().take_while(|&&size| size > noise * sizes[0]).count()
    }

    /// The solution of least norm, with `r` in the place of the first rows of R and zero for the others.
    pub(super) fn solve_with(&self, r: ArrayView2<T>, b: ArrayView2<T>) -> Array2<T> {
        solve_scaled(b, self.exponent, |mut b| {
            self.q.apply(Apply::Adjoint, b.view_mut());
            let mut y = b.slice_mut(s![..r.nrows(), ..]);
            if r.is_square() {
                divide(Upper, NonUnit, r, y.view_mut());
                return unpermuted(y.view(), &self.order);
            }
            let turned =
                Self::of(Scaled { matrix: r.mapv(T::conjugate).reversed_axes(), exponent: 0 });
            divide_by_adjoint(Upper, NonUnit, turned.r.view(), y.view_mut());
            unpermuted(turned.q.times_padded(r.ncols(), y.view(), |x| x).view(), &self.order)
        })
    }
}

/// Leaves R in the upper triangle, working in panels of `width` columns and narrower ones inside them.
fn factor<T: Element>(
    mut a: ArrayViewMut2<T>,
    width: usize,
    mut blocks: Option<&mut Vec<Block<T>>>,
) -> Vec<Reflection<T>> {
    let (steps, mut all) = (a.nrows().min(a.ncols()), Vec::new());
    for start in (0..steps).step_by(width) {
        let (mut panel, rest) =
            a.slice_mut(s![start.., start..]).split_at(Axis(1), width.min(steps - start));
        if width == 1 {
            let reflection = Reflection::of(panel.column(0).to_owned());
            panel[[0, 0]] = T::from_real(reflection.beta);
            reflection.reflect(rest);
            all.push(reflection);
            continue;
        }
        let reflections = factor(panel, if width > 32 { 16 } else { 1 }, None);
        if blocks.is_some() || !rest.is_empty() {
            let block = Block::of(&reflections);
            block.apply(Apply::Adjoint, rest);
            if let Some(blocks) = &mut blocks {
                blocks.push(block);
                continue;
            }
        }
        all.extend(reflections);
    }
    all
}

/// The length of what is left of a column, kept up to date in `f64`.
struct Length {
    left: f64,
    when_measured: f64,
}

impl Length {
    fn of<T: Element>(column: &ndarray::ArrayRef1<T>) -> Self {
        let length = leading_abs(blas::nrm2(column));
        Self { left: length, when_measured: length }
    }

    /// Takes an entry out. Returns false once cancellation calls for measuring again.
    fn take<T: Element>(&mut self, entry: T) -> bool {
        if self.left > 0.0 {
            self.left *= (1.0
                - (leading_modulus(entry) / self.left) * (leading_modulus(entry) / self.left))
                .max(0.0)
                .sqrt();
        }
        // Leading words of `f32` are the coarsest sizes that reach here.
        self.left >= 0.03 * self.when_measured
    }
}
