//! Reduction of a Hermitian matrix to real tridiagonal form, and the eigenproblem of that form.

use super::householder::Reflector;
use super::inverse_iteration::separated_pairs;
use super::{Transpose, apply_q, divide_conquer, factorization_work};
use crate::blas::{self, Conjugate, Factor, Triangle, column, column_mut};
use crate::driver::threads;
use crate::element::size::ldexp;
use crate::element::{Element, Real, block_sizes};
use crate::shape::{require, require_square};
use ndarray::{Array1, Array2, ArrayRef2, ArrayViewMut2, Axis, s};
use std::ops::Range;

/// `A = Q T Q^H`, from the lower triangle of a Hermitian matrix (`hetrd`). It works in a copy.
///
/// T is real, with `d` on its diagonal and `e` beside it. Q keeps the first unit vector, and the rest of
/// it lies under the first row of `a`, as [`qr`](super::qr) would leave it. `e` and `tau` are one
/// shorter than `d`.
///
/// ```
/// use multiword::lapack::{self, Transpose};
/// use multiword::{Dd, prelude::*};
/// use ndarray::{Array2, array, s};
///
/// let a = array![[4, 1, 2], [1, 3, 0], [2, 0, 5]].mapv(Dd::from);
/// let (mut factors, mut v) = (a.clone(), Array2::zeros((3, 3)));
/// let (mut d, mut e, mut tau) = ([Dd::ZERO; 3], [Dd::ZERO; 2], [Dd::ZERO; 2]);
/// lapack::tridiagonalize(&mut factors, &mut d, &mut e, &mut tau);
/// lapack::tridiagonal_eigen(&mut d, &e, Some(&mut v));
/// lapack::apply_q(Transpose::No, &factors.slice(s![1.., ..]), &tau, &mut v.slice_mut(s![1.., ..]));
/// assert!((a.matmul(&v)[[1, 0]] - d[0] * v[[1, 0]]).abs() < 1e-30);
/// ```
#[track_caller]
pub fn tridiagonalize<T: Element>(
    a: &mut ArrayRef2<T>,
    d: &mut [T::Real],
    e: &mut [T::Real],
    tau: &mut [T],
) {
    let (n, lengths) = (require_square("tridiagonalize", a.shape()), [d.len(), e.len(), tau.len()]);
    require("tridiagonalize", lengths == [n, n.max(1) - 1, n.max(1) - 1], &[a.shape(), &lengths]);
    threads::in_pool(factorization_work::<T>(a.dim()), || {
        let mut reduction = Reduction::new(a);
        for k in 0..n {
            let column = reduction.column(k);
            d[k] = column[0].real_part();
            a[[k, k]] = T::from_real(d[k]);
            if k + 1 < n {
                let reflector = Reflector::of(column.slice_move(s![1..]));
                (e[k], tau[k]) = (reflector.beta, reflector.store(a.slice_mut(s![k + 1.., k])));
                reduction.reflect(k + 1, &reflector);
            }
        }
    });
}

/// A Hermitian matrix under reflections from both sides, whose updates `v w^H + w v^H` are delayed (`latrd`).
///
/// Both triangles are kept, so that the product with a vector is one `gemv` that runs along memory. It has
/// as many multiply-adds as `hemv`, which reads half of them across memory. The delayed vectors lie behind
/// the matrix, so the same `gemv` subtracts their part.
struct Reduction<T> {
    /// Each column of the matrix as a row, and then each delayed `v` and its `w`.
    lines: Array2<T>,
    /// The lines in use.
    end: usize,
    /// A factor for each line.
    factors: Array1<T>,
}

impl<T: Element> Reduction<T> {
    fn new(a: &ArrayRef2<T>) -> Self {
        let (n, rows) = (a.nrows(), a.nrows() + Self::most_delayed(a.nrows()));
        // A stride of an odd number of cache lines keeps the rows from sharing cache sets.
        let mut lines = Array2::zeros((rows, n.next_multiple_of(16) + 4)).slice_move(s![.., ..n]);
        (0..n).for_each(|j| lines.slice_mut(s![j, j..]).assign(&a.slice(s![j.., j])));
        lines.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
        mirror(lines.slice_mut(s![..n, ..]));
        Self { lines, end: n, factors: Array1::zeros(rows) }
    }

    /// Each delayed vector costs three thin products a step, and saves less the smaller the matrix is.
    fn most_delayed(order: usize) -> usize {
        (order / 6).next_power_of_two().clamp(16, block_sizes::<T>().delayed_updates)
    }

    /// Column `k`, from the diagonal down.
    fn column(&mut self, k: usize) -> Array1<T> {
        let (n, mut column) = (self.lines.ncols(), self.lines.slice(s![k, k..]).to_owned());
        if self.end > n {
            (n..self.end).for_each(|line| {
                self.factors[line] = -self.lines[[n + ((line - n) ^ 1), k]].conjugate()
            });
            let (delayed, factors) =
                (self.lines.slice(s![n..self.end, k..]), self.factors.slice(s![n..self.end]));
            blas::gemv(T::one(), &delayed.t(), &factors, T::one(), &mut column);
        }
        column
    }

    /// `A = H^H A H`, on the rows and columns from `top` on.
    fn reflect(&mut self, top: usize, Reflector { v, tau, .. }: &Reflector<T>) {
        let (n, end) = (self.lines.ncols(), self.end);
        let (used, mut free) = self.lines.slice_mut(s![top.., top..]).split_at(Axis(0), end - top);
        let (mut for_matrix, mut for_delayed) =
            self.factors.slice_mut(s![top..end]).split_at(Axis(0), n - top);
        for_matrix.assign(v);
        if end > n {
            let delayed = Factor(used.slice(s![n - top.., ..]), Conjugate::Yes);
            blas::multiply(
                T::one(),
                delayed,
                column(v),
                T::zero(),
                column_mut(&mut for_delayed),
                None,
            );
            for pair in (0..end - n).step_by(2) {
                (for_delayed[pair], for_delayed[pair + 1]) =
                    (-for_delayed[pair + 1], -for_delayed[pair]);
            }
        }
        free.row_mut(0).assign(v);
        let mut w = free.row_mut(1);
        blas::gemv(*tau, &used.t(), &self.factors.slice(s![top..end]), T::zero(), &mut w);
        blas::axpy(-ldexp(*tau * blas::dotc(&w, v), -1), v, &mut w);
        self.end += 2;
        if self.end - n >= Self::most_delayed(n - top) {
            self.flush(top);
        }
    }

    fn flush(&mut self, top: usize) {
        let n = self.lines.ncols();
        let (mut matrix, delayed) =
            self.lines.slice_mut(s![top..self.end, top..]).split_at(Axis(0), n - top);
        let partners = Array2::from_shape_fn(delayed.t().dim(), |(j, line)| {
            delayed[[line ^ 1, j]].conjugate()
        });
        blas::multiply(
            -T::one(),
            partners.view(),
            delayed.view(),
            T::one(),
            matrix.view_mut(),
            Some(Triangle::Upper),
        );
        mirror(matrix);
        self.end = n;
    }
}

/// Fills the lower triangle of a Hermitian matrix from the upper, by halves so that both stay in the cache.
fn mirror<T: Element>(mut a: ArrayViewMut2<T>) {
    let n = a.nrows();
    if n <= 16 {
        return (0..n).for_each(|i| (0..i).for_each(|j| a[[i, j]] = a[[j, i]].conjugate()));
    }
    let (top, bottom) = a.split_at(Axis(0), n / 2);
    let ((first, above), (mut below, second)) =
        (top.split_at(Axis(1), n / 2), bottom.split_at(Axis(1), n / 2));
    below.zip_mut_with(&above.t(), |below, above| *below = above.conjugate());
    mirror(first);
    mirror(second);
}

/// The eigenvalues of the symmetric matrix with `d` on its diagonal and `e` beside it, by divide and
/// conquer (`stedc`, `sterf`). They are written over `d`, ascending, and are accurate relative to the largest.
///
/// The columns of `vectors` get the eigenvectors. Without them it takes O(n) memory.
///
/// ```
/// use multiword::{Dd, lapack};
///
/// let mut d = [Dd::from(2); 3];
/// lapack::tridiagonal_eigen(&mut d, &[Dd::ONE; 2], None);
/// assert!((d[0] - (2.0 - Dd::SQRT_2)).abs() < 1e-30);
/// ```
#[track_caller]
pub fn tridiagonal_eigen<R: Real>(d: &mut [R], e: &[R], vectors: Option<&mut ArrayRef2<R>>) {
    let n = d.len();
    let shape = vectors.as_ref().map_or([n, n], |vectors| vectors.dim().into());
    require(
        "tridiagonal_eigen",
        e.len() + 1 == n.max(1) && shape == [n, n],
        &[&[n], &[e.len()], &shape],
    );
    let (mut values, wanted) = (widened(d), 0..if vectors.is_some() { n } else { 0 });
    let found = divide_conquer::eigen(&mut values, &widened(e), wanted);
    d.iter_mut().zip(values).for_each(|(d, value)| *d = value.convert());
    vectors.into_iter().for_each(|vectors| found.write(vectors, Element::convert));
}

/// A copy in the type that has the range for divide and conquer.
pub(super) fn widened<R: Real>(x: &[R]) -> Vec<R::RealSpectral> {
    x.iter().map(|x| x.convert()).collect()
}

/// The `wanted` eigenvalues of the Hermitian matrix in a lower triangle, ascending, and their vectors. If
/// none is wanted, it gives all the values. They are accurate relative to the largest. `T` must have `f64` words.
pub fn diagonalize<T: Element>(
    a: &mut ArrayRef2<T>,
    wanted: Range<usize>,
) -> (Vec<T::Real>, Array2<T>) {
    let (n, beside) = (a.nrows(), a.nrows().saturating_sub(1));
    let (mut d, mut e, mut tau) =
        (vec![Default::default(); n], vec![Default::default(); beside], vec![T::zero(); beside]);
    tridiagonalize(a, &mut d, &mut e, &mut tau);
    if wanted.is_empty() {
        divide_conquer::eigen(&mut d, &e, wanted);
        return (d, Array2::zeros((n, 0)));
    }
    let is_few = n >= 32 && 4 * wanted.len() <= n;
    let (values, mut vectors) =
        match is_few.then(|| separated_pairs(&d, &e, wanted.clone())).flatten() {
            Some((values, vectors)) => (values, vectors.mapv_into_any(T::from_real)),
            None => {
                let mut vectors = Array2::zeros((n, wanted.len()));
                divide_conquer::eigen(&mut d, &e, wanted.clone()).write(&mut vectors, T::from_real);
                (d[wanted].to_vec(), vectors)
            }
        };
    apply_q(Transpose::No, &a.slice(s![1.., ..]), &tau, &mut vectors.slice_mut(s![1.., ..]));
    (values, vectors)
}
