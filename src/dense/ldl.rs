//! The symmetric indefinite factorization, with the pivoting of Bunch and Kaufman.

use super::condition::estimate;
use super::deferred::{Deferred, Structure};
use super::norm::rough_one_norm;
use super::prepare::{
    Columns, Range, Scaled, as_columns, from_columns, in_range, shift_all, solve_scaled,
};
use super::{divide, divide_by_adjoint, permuted, swap_rows, unpermuted, work};
use crate::blas::Diagonal::Unit;
use crate::blas::Triangle::Lower;
use crate::blas::{self, divide_all};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::leading_modulus;
use crate::error::{Error, Result};
use ndarray::{
    Array, Array1, Array2, ArrayRef, ArrayRef1, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, s,
};

/// `(1 + sqrt(17)) / 8`, which bounds the growth of the entries best.
const THRESHOLD: f64 = 0.640_388_203_202_207_6;

/// `P A P^T = L D L^H`, for a symmetric or Hermitian A that need not be definite.
///
/// L is unit lower triangular, and D is block diagonal with blocks of order 1 and 2.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let ldl = array![[0, 0], [2, 0]].mapv(Dd::from).ldl()?;
/// assert_eq!(ldl.solve(&array![2, 6].mapv(Dd::from)), array![3, 1].mapv(Dd::from));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ldl<T> {
    l: Array2<T>,
    /// The diagonal of D of `A / 2^exponent`.
    diagonal: Array1<T>,
    /// The entries under it. One that is not zero starts a block of order 2.
    below: Array1<T>,
    exponent: i32,
    order: Vec<usize>,
    one_norm: f64,
}

impl<T: Element> Ldl<T> {
    #[track_caller]
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        let Scaled { matrix, exponent } = Scaled::hermitian("ldl", a, Range::Safe)?;
        let (n, one_norm) = (matrix.nrows(), rough_one_norm(matrix.view()));
        let (l, diagonal, below) = (Array2::zeros((n, n).f()), Array1::zeros(n), Array1::zeros(n));
        let mut ldl = Self { l, diagonal, below, exponent, order: (0..n).collect(), one_norm };
        threads::in_pool(work::<T>((n, n)), || -> Result<()> {
            let (mut a, mut k) = (Deferred::new(matrix, Structure::Hermitian), 0);
            while k < n {
                let columns = ldl.choose_pivot(&mut a, k)?;
                ldl.eliminate(&mut a, k, &columns);
                k += columns.len();
                a.advance(k);
            }
            Ok(())
        })?;
        ldl.l.diag_mut().fill(T::one());
        Ok(Self { l: in_range(ldl.l)?, diagonal: in_range(ldl.diagonal)?, ..ldl })
    }

    /// Moves the next one or two pivot columns to position `k`, and returns them from row `k` down.
    fn choose_pivot(&mut self, a: &mut Deferred<T>, k: usize) -> Result<Vec<Array1<T>>> {
        let first = a.column(k, k);
        let (corner, (rival, largest)) = (leading_modulus(first[0]), largest_besides(&first, 0));
        if largest == 0.0 && first[0].real_part() == num_traits::zero() {
            return Err(Error::Singular { column: self.order[k] });
        } else if corner >= THRESHOLD * largest || largest == 0.0 {
            return Ok(vec![first]);
        }
        let second = a.column(k, k + rival);
        let beyond = largest_besides(&second, rival).1;
        let mut columns = if corner > 0.0 && corner >= THRESHOLD * largest * (largest / beyond) {
            return Ok(vec![first]);
        } else if leading_modulus(second[rival]) >= THRESHOLD * beyond.max(largest) {
            vec![second]
        } else {
            vec![first, second]
        };
        let place = columns.len() - 1;
        columns.iter_mut().for_each(|column| column.swap(place, rival));
        a.swap_rows(k + place, k + rival);
        a.swap_columns(k + place, k + rival);
        swap_rows(self.l.slice_mut(s![.., ..k]), k + place, k + rival);
        self.order.swap(k + place, k + rival);
        Ok(columns)
    }

    fn eliminate(&mut self, a: &mut Deferred<T>, k: usize, columns: &[Array1<T>]) {
        let order = columns.len();
        let mut multipliers = Array2::zeros((order, columns[0].len() - order));
        for (i, column) in columns.iter().enumerate() {
            self.diagonal[k + i] = T::from_real(column[i].real_part());
            multipliers
                .row_mut(i)
                .zip_mut_with(&column.slice(s![order..]), |to, from| *to = from.conjugate());
        }
        if order == 2 {
            self.below[k] = columns[0][1];
        }
        self.divide_by_block(k, multipliers.view_mut());
        multipliers.mapv_inplace(T::conjugate);
        for (i, (multipliers, column)) in multipliers.outer_iter().zip(columns).enumerate() {
            self.l.slice_mut(s![k + order.., k + i]).assign(&multipliers);
            a.subtract(&multipliers, &column.slice(s![order..]));
        }
    }

    /// Solves with the block of D that starts at `k`, for as many rows as it has.
    fn divide_by_block(&self, k: usize, mut rows: ArrayViewMut2<T>) {
        if rows.nrows() == 1 {
            return divide_all(self.diagonal[k], &mut rows);
        }
        // The entry off the diagonal is the largest, so dividing by it first stays in range.
        let (below, above) = (self.below[k], self.below[k].conjugate());
        let (p, q) = (self.diagonal[k].divide(above), self.diagonal[k + 1].divide(below));
        let (mut first, mut second) = rows.view_mut().split_at(Axis(0), 1);
        divide_all(above, &mut first);
        divide_all(below, &mut second);
        let mixed = ndarray::array![[q, -T::one()], [-T::one(), p]];
        blas::gemm(
            T::one().divide(p * q - T::one()),
            &mixed,
            &rows.to_owned(),
            T::zero(),
            &mut rows,
        );
    }

    /// The unit lower triangular factor.
    pub fn l(&self) -> Array2<T> {
        self.l.clone()
    }

    /// The block diagonal factor.
    pub fn d(&self) -> Array2<T> {
        let mut d = Array2::from_diag(&self.diagonal);
        for k in 1..self.order.len() {
            (d[[k, k - 1]], d[[k - 1, k]]) = (self.below[k - 1], self.below[k - 1].conjugate());
        }
        shift_all(&mut d, self.exponent);
        d
    }

    /// Row and column `i` of `L D L^H` are row and column `permutation()[i]` of A.
    pub fn permutation(&self) -> &[usize] {
        &self.order
    }

    /// Solves `A x = b`, however near A is to singular. It panics if the shapes do not fit.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        from_columns(solve_scaled(as_columns("solve", self.l.dim(), b), self.exponent, |b| {
            self.divide(b)
        }))
    }

    /// An estimate of the condition number in the 1-norm.
    pub fn condition(&self) -> f64 {
        estimate(self.order.len(), self.one_norm, |b| self.divide(b), |b| self.divide(b))
    }

    fn divide(&self, b: Array2<T>) -> Array2<T> {
        let (mut x, mut k) = (permuted(b.view(), &self.order), 0);
        divide(Lower, Unit, self.l.view(), x.view_mut());
        while k < self.order.len() {
            let end = k + if self.below[k].is_zero() { 1 } else { 2 };
            self.divide_by_block(k, x.slice_mut(s![k..end, ..]));
            k = end;
        }
        divide_by_adjoint(Lower, Unit, self.l.view(), x.view_mut());
        unpermuted(x.view(), &self.order)
    }
}

/// The place and size of the largest entry other than the one at `skipped`.
fn largest_besides<T: Element>(x: &ArrayRef1<T>, skipped: usize) -> (usize, f64) {
    let others =
        x.iter().map(|&x| leading_modulus(x)).enumerate().filter(|&(index, _)| index != skipped);
    others.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}
