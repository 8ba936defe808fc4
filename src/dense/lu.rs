//! LU factorization with partial pivoting.

use super::condition::estimate;
use super::norm::rough_one_norm;
use super::prepare::{Columns, Range, Scaled, as_columns, from_columns, in_range, solve_scaled};
use super::{divide, divide_by_adjoint, multiply, permuted, swap_rows, unpermuted, upper, work};
use crate::blas::Diagonal::{NonUnit, Unit};
use crate::blas::Triangle::{Lower, Upper};
use crate::blas::{self, add_outer, halfway};
use crate::driver::threads;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, phase};
use crate::error::{Error, Result};
use crate::shape::require_square;
use ndarray::{Array, Array2, ArrayRef, ArrayView2, ArrayViewMut2, Axis, Order, ShapeBuilder, s};
use num_traits::{Float, FloatConst};

/// The widest panel that is eliminated a column at a time.
const PANEL: usize = 16;

/// `P A = L U`, with a unit lower triangular L and an upper triangular U.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let lu = array![[0, 2], [4, 1]].mapv(Dd::from).lu()?;
/// assert_eq!(lu.permutation(), [1, 0]);
/// assert_eq!(lu.solve(&array![2, 9].mapv(Dd::from)), array![2, 1].mapv(Dd::from));
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lu<T> {
    /// L and U of `A / 2^exponent`.
    packed: Array2<T>,
    exponent: i32,
    order: Vec<usize>,
    is_odd: bool,
    one_norm: f64,
}

/// A determinant as `sign * exp(ln_abs)`, which holds it whatever its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogDeterminant<T: Element> {
    /// 1 or -1, a complex number of modulus 1, or 0 for a singular matrix.
    pub sign: T,
    /// The natural logarithm of the absolute value.
    pub ln_abs: T::Real,
}

impl<T: Element> Lu<T> {
    #[track_caller]
    pub(crate) fn new(a: ArrayView2<T>) -> Result<Self> {
        require_square("lu", a.shape());
        Self::of(Scaled::copy(a, Order::RowMajor, Range::Safe)?)
    }

    pub(super) fn of(Scaled { matrix, exponent }: Scaled<T>) -> Result<Self> {
        let (n, one_norm) = (matrix.nrows(), rough_one_norm(matrix.view()));
        let mut lu =
            Self { packed: matrix, exponent, order: (0..n).collect(), is_odd: false, one_norm };
        threads::in_pool(work::<T>((n, n)), || lu.factor(0, n))?;
        Ok(Self { packed: in_range(lu.packed)?, ..lu })
    }

    /// Factors the columns from `start` to `end`, which earlier columns have already updated.
    fn factor(&mut self, start: usize, end: usize) -> Result<()> {
        if end - start <= PANEL {
            return self.factor_panel(start, end);
        }
        let half = halfway(end - start);
        self.factor(start, start + half)?;
        let (left, right) = self.packed.slice_mut(s![start.., start..end]).split_at(Axis(1), half);
        let ((l00, l10), (mut u01, a11)) =
            (left.view().split_at(Axis(0), half), right.split_at(Axis(0), half));
        divide(Lower, Unit, l00, u01.view_mut());
        multiply(-T::one(), l10, u01.view(), T::one(), a11);
        self.factor(start + half, end)
    }

    /// Eliminates in a copy whose columns are contiguous.
    fn factor_panel(&mut self, start: usize, end: usize) -> Result<()> {
        let mut panel = Array2::zeros((self.packed.nrows() - start, end - start).f());
        panel.assign(&self.packed.slice(s![start.., start..end]));
        for j in 0..end - start {
            let pivot = j + blas::iamax(&panel.slice(s![j.., j])).expect("the matrix is square");
            if panel[[pivot, j]].is_zero() {
                return Err(Error::Singular { column: start + j });
            }
            swap_rows(panel.view_mut(), j, pivot);
            swap_rows(self.packed.view_mut(), start + j, start + pivot);
            self.order.swap(start + j, start + pivot);
            self.is_odd ^= pivot != j;
            eliminate(panel.slice_mut(s![j.., j..]));
        }
        self.packed.slice_mut(s![start.., start..end]).assign(&panel);
        Ok(())
    }

    /// The unit lower triangular factor.
    pub fn l(&self) -> Array2<T> {
        let mut l = upper(self.packed.t(), 0).reversed_axes();
        l.diag_mut().fill(T::one());
        l
    }

    /// The upper triangular factor.
    pub fn u(&self) -> Array2<T> {
        upper(self.packed.view(), self.exponent)
    }

    /// Row `i` of `L U` is row `permutation()[i]` of A.
    pub fn permutation(&self) -> &[usize] {
        &self.order
    }

    /// Solves `A x = b`, however near A is to singular. It panics if the shapes do not fit.
    #[track_caller]
    pub fn solve<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        from_columns(solve_scaled(as_columns("solve", self.packed.dim(), b), self.exponent, |b| {
            self.divide(b.view())
        }))
    }

    /// Solves `A^H x = b`, as [`solve`](Self::solve) does.
    #[track_caller]
    pub fn solve_adjoint<D: Columns>(&self, b: &ArrayRef<T, D>) -> Array<T, D> {
        from_columns(solve_scaled(as_columns("solve", self.packed.dim(), b), self.exponent, |b| {
            self.divide_by_adjoint(b)
        }))
    }

    fn divide(&self, b: ArrayView2<T>) -> Array2<T> {
        let mut x = permuted(b, &self.order);
        divide(Lower, Unit, self.packed.view(), x.view_mut());
        divide(Upper, NonUnit, self.packed.view(), x.view_mut());
        x
    }

    fn divide_by_adjoint(&self, mut b: Array2<T>) -> Array2<T> {
        divide_by_adjoint(Upper, NonUnit, self.packed.view(), b.view_mut());
        divide_by_adjoint(Lower, Unit, self.packed.view(), b.view_mut());
        unpermuted(b.view(), &self.order)
    }

    /// An estimate of the condition number in the 1-norm. It is never too high, and seldom a third too low.
    pub fn condition(&self) -> f64 {
        estimate(
            self.order.len(),
            self.one_norm,
            |b| self.divide(b.view()),
            |b| self.divide_by_adjoint(b),
        )
    }

    /// The determinant. It overflows or underflows only if the result does.
    pub fn det(&self) -> T {
        let (significand, exponent) = self.split_determinant();
        ldexp(significand, exponent)
    }

    /// The determinant's sign and logarithm.
    pub fn ln_det(&self) -> LogDeterminant<T> {
        let (significand, exponent) = self.split_determinant();
        // Near 1 the two terms would cancel.
        let ln_abs = match exponent {
            -2..=2 => self.det().modulus().ln(),
            _ => T::Real::LN_2()
                .mul_add(T::Real::from_double(exponent.into()), significand.modulus().ln()),
        };
        LogDeterminant { sign: phase(significand), ln_abs }
    }

    fn split_determinant(&self) -> (T, i32) {
        let split = |x: T| (ldexp(x, -exponent(leading_abs(x))), exponent(leading_abs(x)));
        let start = (
            if self.is_odd { -T::one() } else { T::one() },
            self.exponent * self.order.len() as i32,
        );
        self.packed.diag().fold(start, |(product, total), &pivot| {
            let (pivot, own) = split(pivot);
            let (product, carried) = split(product * pivot);
            (product, total + own + carried)
        })
    }
}

/// Divides the first column by its first entry, and subtracts its multiples from the other columns.
fn eliminate<T: Element>(a: ArrayViewMut2<T>) {
    let (top, rest) = a.split_at(Axis(0), 1);
    let (mut column, rest) = rest.split_at(Axis(1), 1);
    blas::divide_all(top[[0, 0]], &mut column);
    add_outer(column.column(0), top.slice(s![0, 1..]).mapv(|x| -x).view(), rest);
}
