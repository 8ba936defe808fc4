//! Eliminations whose factors are well-conditioned once their columns are scaled.
//!
//! Such factors keep the small eigenvalues and singular values of a graded matrix (Demmel, Gu,
//! Eisenstat, Slapničar, Veselić and Drmač).

use super::delayed::{DelayedUpdate, Structure};
use super::rotations::diagonalize_pair;
use crate::element::size::{leading_abs, leading_modulus, phase};
use crate::element::{Element, Real};
use crate::{blas, vector};
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ShapeBuilder, s};
use num_traits::{Float, Zero};

/// Bunch and Parlett's bound on a pivot's size against its column, `(1 + sqrt(17)) / 8`.
const ALPHA: f64 = 0.64;

/// What a column of [`signed_cholesky`]'s factor stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Pivot {
    Positive,
    Negative,
    /// The column is zero.
    Zero,
}

/// `P^T A P = F J F^H` with `J = diag(±1)`, from the lower triangle of a Hermitian matrix. F is written
/// over all of `a`. Returns where each of its rows came from, and the signs.
///
/// Each step starts at the largest diagonal entry, and goes on by rook pivoting (Ashcraft, Grimes and
/// Lewis). So a positive definite matrix gets Cholesky's factor with complete pivoting, and F is
/// triangular if all signs are positive. Entry `(i, j)` is judged by its size times `weights[i] weights[j]`.
pub fn signed_cholesky<T: Element>(
    a: &mut ArrayRef2<T>,
    weights: Vec<f64>,
) -> (Vec<usize>, Vec<Pivot>) {
    let (n, diagonal) = (a.nrows(), a.diag().mapv(T::real_part));
    let a = DelayedUpdate::new(a.view_mut(), Structure::Hermitian);
    let mut state =
        Elimination { a, diagonal, weights, order: (0..n).collect(), pivots: Vec::new() };
    while state.pivots.len() < n {
        state.step();
    }
    (state.order, state.pivots)
}

struct Elimination<'a, T: Element> {
    a: DelayedUpdate<'a, T>,
    /// That of the Schur complement.
    diagonal: Array1<T::Real>,
    weights: Vec<f64>,
    order: Vec<usize>,
    pivots: Vec<Pivot>,
}

impl<T: Element> Elimination<'_, T> {
    fn step(&mut self) {
        let (k, n) = (self.pivots.len(), self.order.len());
        let own_size = |i: usize| leading_abs(self.diagonal[i]) * self.weights[i] * self.weights[i];
        let mut j = (k..n).fold(k, |best, i| if own_size(i) > own_size(best) { i } else { best });
        let mut before: Option<(usize, Array1<T>, f64)> = None;
        // The largest entry grows at every move, so no column is visited twice.
        loop {
            let mut x = self.a.column(k, j);
            if let Some((i, y, _)) = &before {
                // The entry that the two columns share must not be two different rounding errors.
                x[i - k] = y[j - k].conjugate();
            }
            let size = |i: usize| leading_modulus(x[i - k]) * self.weights[i] * self.weights[j];
            let others = (k..n).filter(|&i| i != j).map(|i| (i, size(i)));
            let (row, largest) =
                others.fold((j, 0.0), |best, next| if next.1 > best.1 { next } else { best });
            if row == j || size(j) >= ALPHA * largest {
                self.exchange(k, j, [&mut x]);
                let pivot = x[0].real_part();
                self.eliminate(k, x, pivot);
                break;
            } else if let Some((i, mut y, _)) =
                before.take().filter(|before| row == before.0 || largest <= before.2)
            {
                self.exchange(k, i, [&mut x, &mut y]);
                self.exchange(k + 1, if j == k { i } else { j }, [&mut x, &mut y]);
                // A pivot of order 2 is two of order 1, with opposite signs, in its own eigenvectors.
                blas::scal(phase(y[1]), &mut x);
                let second = (x[1] * phase(y[1]).conjugate()).real_part();
                let ([low, high], c, s) =
                    diagonalize_pair(y[0].real_part(), y[1].modulus(), second);
                blas::rot(&mut y, &mut x, c, T::from_real(-s));
                self.eliminate(k, y, low);
                self.eliminate(k, x, high);
                break;
            }
            (before, j) = (Some((j, x, largest)), row);
        }
        self.a.advance(self.pivots.len());
    }

    /// Exchanges two rows and columns, also in the `columns` that are under way.
    fn exchange<const N: usize>(&mut self, i: usize, j: usize, columns: [&mut Array1<T>; N]) {
        self.a.swap_symmetrically(i, j);
        self.diagonal.swap(i, j);
        self.weights.swap(i, j);
        self.order.swap(i, j);
        columns.into_iter().for_each(|x| x.swap(i - self.pivots.len(), j - self.pivots.len()));
    }

    /// Takes `x x^H / pivot` off the rows and columns from `top` on.
    fn eliminate(&mut self, top: usize, mut x: Array1<T>, pivot: T::Real) {
        let mut column = self.a.stored.column_mut(self.pivots.len());
        column.fill(T::zero());
        if pivot.is_zero() {
            return self.pivots.push(Pivot::Zero);
        }
        blas::scal(T::from_real(pivot.abs().sqrt().recip()), &mut x);
        column.slice_mut(s![top..]).assign(&x);
        let signed = if pivot.is_sign_negative() { x.mapv(T::neg) } else { x.clone() };
        self.a.subtract(&x, &signed);
        subtract_products(&x, &signed, &mut self.diagonal.slice_mut(s![top..]));
        self.pivots.push(if pivot.is_sign_negative() { Pivot::Negative } else { Pivot::Positive });
    }
}

/// `z -= re(x conj(y))`, entry by entry.
fn subtract_products<T: Element<Real = R>, R: Real>(
    x: &ArrayRef1<T>,
    y: &ArrayRef1<T>,
    z: &mut ArrayRef1<R>,
) {
    for part in [T::real_part, T::imaginary_part].into_iter().take(1 + usize::from(T::IS_COMPLEX)) {
        vector::mul_add(&x.mapv(|x| -part(x)), &y.mapv(part), &z.to_owned(), z);
    }
}

/// An entry that is not zero, with its row and column.
type Entry<T> = (usize, usize, T);
/// A pivot, and the other entries of its column and of its row.
type Step<T> = (Entry<T>, [Option<Entry<T>>; 2]);

/// Elimination with complete pivoting on a matrix with at most two entries in each row and column: a
/// bidiagonal one, in any order.
///
/// A step leaves a matrix of the same kind, and its one new entry is a product, in a place that was
/// zero. Nothing is subtracted, so every entry of the factors is accurate relative to itself. Only the
/// last step round a cycle, which no bidiagonal matrix has, can subtract.
pub struct PathElimination<T> {
    shape: (usize, usize),
    steps: Vec<Step<T>>,
}

impl<T: Element> PathElimination<T> {
    /// The entries of a matrix of this kind.
    pub fn entries(a: &ArrayRef2<T>) -> Option<Vec<Entry<T>>> {
        let (mut entries, mut counts) = (Vec::new(), (vec![0u8; a.nrows()], vec![0u8; a.ncols()]));
        for ((i, j), &x) in a.indexed_iter().filter(|(_, x)| !x.is_zero()) {
            (counts.0[i], counts.1[j]) = (counts.0[i] + 1, counts.1[j] + 1);
            if counts.0[i].max(counts.1[j]) > 2 {
                return None;
            }
            entries.push((i, j, x));
        }
        Some(entries)
    }

    pub fn new(shape: (usize, usize), mut entries: Vec<Entry<T>>) -> Self {
        let mut steps = Vec::new();
        while let Some(largest) =
            (0..entries.len()).max_by_key(|&k| leading_abs(entries[k].2).to_bits())
        {
            let pivot = entries.swap_remove(largest);
            let mut take = |is_it: &dyn Fn(&Entry<T>) -> bool| {
                entries.iter().position(is_it).map(|k| entries.swap_remove(k))
            };
            let others = [take(&|entry| entry.1 == pivot.1), take(&|entry| entry.0 == pivot.0)];
            if let [Some((i, _, x)), Some((_, j, y))] = others {
                // The larger is divided, since the smaller one's ratio could underflow.
                let fill = if leading_abs(x) < leading_abs(y) {
                    x * y.divide(pivot.2)
                } else {
                    x.divide(pivot.2) * y
                };
                let entry = take(&|entry| (entry.0, entry.1) == (i, j))
                    .map_or(-fill, |entry| entry.2 - fill);
                entries.extend((!entry.is_zero()).then_some((i, j, entry)));
            }
            steps.push((pivot, others));
        }
        Self { shape, steps }
    }

    /// The sizes of the pivots, which are those of the singular values to within a factor near `n`.
    pub fn pivot_sizes(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().map(|(pivot, _)| leading_abs(pivot.2))
    }

    /// X and Y of `A = X Y^H`, each with as many columns as A. Those of Y have 1 as their largest entry.
    pub fn factors(&self) -> [Array2<T>; 2] {
        let (m, n) = self.shape;
        let (mut x, mut y) = (Array2::zeros((m, n).f()), Array2::zeros((n, n)));
        for (k, &((i, j, pivot), [below, beside])) in self.steps.iter().enumerate() {
            (x[[i, k]], y[[j, k]]) = (pivot, T::one());
            below.into_iter().for_each(|(i, _, entry)| x[[i, k]] = entry);
            beside
                .into_iter()
                .for_each(|(_, j, entry)| y[[j, k]] = entry.divide(pivot).conjugate());
        }
        [x, y]
    }
}
