//! Least squares from `A = L D V^H`, for rows and columns of any weights (Peters and Wilkinson).
//!
//! The pivoting leaves all the weight and all the ill-conditioning in D. The weighted L and V are well
//! conditioned, so their normal equations do no harm, and those can be scaled to stay in range.

use super::elimination::{Elimination, Side, eliminate};
use super::{Decomposition, Vectors};
use crate::blas::{self, Diagonal, Triangle};
use crate::dense::copy::{adjoint, indexed, scattered};
use crate::dense::operand::{Part, largest};
use crate::dense::residual::residuals;
use crate::dense::scaling::{Measured, Scaling, Unbounded, apply_scaled};
use crate::dense::square;
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, max_exponent};
use crate::error::{Error, Result};
use crate::lapack::{self, Transpose, product};
use ndarray::{Array2, ArrayView2, Axis, Zip, s};

/// The steps of refinement that every solution gets.
const REFINEMENTS: usize = 2;
/// The most steps of Newton's method on a pseudo-inverse.
const NEWTON_STEPS: usize = 4;

/// The units in which a solution has the least norm.
#[derive(Clone, Copy, PartialEq)]
pub enum Units {
    User,
    /// Those that give every column one size.
    Scaled,
}

/// The pseudo-inverse as `2^after * right * 2^between * left * 2^before`.
pub struct Weighted<'a, T> {
    a: &'a Measured<'a, T>,
    before: Vec<i32>,
    left: Array2<T>,
    between: Vec<i32>,
    right: Array2<T>,
    after: Vec<i32>,
    columns: Side<T>,
    column_shifts: Vec<i32>,
    /// Whether every pivot stands well clear of its error, so that the rank is beyond doubt.
    pub is_clear: bool,
}

impl<'a, T: Element> Weighted<'a, T> {
    /// The entries have a relative error of `rounding`.
    pub fn new(a: &'a Measured<'a, T>, units: Units, rounding: f64) -> Result<Self> {
        let scaling = match units {
            Units::User => Scaling::equilibrating(a),
            Units::Scaled => Scaling::by_columns(a).then_rows(a),
        };
        let scaled = scaling.apply::<T, T>(a.entries, 0);
        let undone = |shifts: &[i32]| Vec::from_iter(shifts.iter().map(|shift| -shift));
        let column_weights =
            if units == Units::User { undone(&scaling.columns) } else { vec![0; scaled.ncols()] };
        let columns = Side::new(scaled.t().mapv(T::conjugate), column_weights);
        let Elimination { rows, columns, clearance } =
            eliminate(Side::new(scaled, undone(&scaling.rows)), columns, rounding);

        let ((mut left, row_exponents), (right, column_exponents)) =
            (left_inverse(&rows)?, left_inverse(&columns)?);
        let between =
            Vec::from_iter(rows.diagonal.iter().map(|&pivot| -exponent(leading_abs(pivot))));
        for ((mut row, &pivot), &shift) in left.outer_iter_mut().zip(&rows.diagonal).zip(&between) {
            blas::divide_all(ldexp(pivot, shift), &mut row);
        }
        let sums = |x: &[i32], y: Vec<i32>| x.iter().zip(y).map(|(x, y)| x + y).collect();
        let (before, after) =
            (sums(&scaling.rows, row_exponents), sums(&scaling.columns, column_exponents));
        Ok(Self {
            a,
            before,
            left,
            between,
            right: adjoint(right.view()),
            after,
            columns,
            column_shifts: scaling.columns,
            is_clear: clearance > rounding.sqrt().sqrt().recip().min(1024.0),
        })
    }

    fn apply(&self, b: ArrayView2<Unbounded<T>>) -> Vectors<T> {
        self.expand(scaled_product(&self.left, (&self.before, &self.between), b).view())
    }

    fn expand(&self, y: ArrayView2<Unbounded<T>>) -> Vectors<T> {
        scaled_product(&self.right, (&vec![0; self.rank()], &self.after), y)
    }
}

impl<T: Element> Decomposition<T> for Weighted<'_, T> {
    fn rank(&self) -> usize {
        self.between.len()
    }

    fn solve(&self, b: ArrayView2<Unbounded<T>>) -> Vectors<T> {
        let mut x = self.apply(b);
        for _ in 0..REFINEMENTS {
            let step =
                self.apply(residuals(self.a, b, x.view()).mapv(|residual| residual.value()).view());
            Zip::from(&mut x).and(&step).for_each(|x, &step| *x = x.plus(step));
        }
        x
    }

    fn inverse(&self) -> Vectors<T> {
        self.expand(
            indexed(self.left.view(), |t, i, x| {
                Unbounded::new(x, self.between[t] + self.before[i])
            })
            .view(),
        )
    }

    /// One for each column without a pivot, less what the columns with one can cancel of it.
    fn null_vectors(&self) -> Vectors<T> {
        let Side { factor, pivots, .. } = &self.columns;
        let free = Vec::from_iter((0..factor.nrows()).filter(|j| !pivots.contains(j)));
        let mut basis = Array2::zeros((factor.nrows(), free.len()));
        let (mut top, mut bottom) = basis.view_mut().split_at(Axis(0), pivots.len());
        top.zip_mut_with(&factor.select(Axis(0), &free).t(), |to, from| *to = -from.conjugate());
        lapack::solve_triangular(
            Triangle::Lower,
            Transpose::Adjoint,
            Diagonal::Unit,
            &factor.select(Axis(0), pivots),
            &mut top,
        );
        bottom.diag_mut().fill(T::one());
        let basis = scattered(basis.view(), &[&pivots[..], &free].concat());
        indexed(basis.view(), |j, _, x| Unbounded::new(x, self.column_shifts[j]))
    }
}

fn scaled_product<T: Element>(
    a: &Array2<T>,
    shifts: (&[i32], &[i32]),
    b: ArrayView2<Unbounded<T>>,
) -> Vectors<T> {
    apply_scaled(shifts, max_exponent::<T::Real>() / 4, b, &|b| product(a.view(), b.view()))
}

/// The map from `b` to the `y` that brings `F y` nearest to it, in the weighted norm, for a side's factor
/// F. It is a matrix, and an exponent for each of its columns.
fn left_inverse<T: Element>(side: &Side<T>) -> Result<(Array2<T>, Vec<i32>)> {
    let Side { factor, pivots, weights, .. } = side;
    let (lines, rank) = factor.dim();
    if lines == rank {
        let mut inverse = Array2::zeros((rank, rank));
        pivots.iter().enumerate().for_each(|(t, &i)| inverse[[t, i]] = T::one());
        lapack::solve_triangular(
            Triangle::Lower,
            Transpose::No,
            Diagonal::Unit,
            &factor.select(Axis(0), pivots),
            &mut inverse,
        );
        largest(inverse.view(), Part::Whole).or(Err(Error::Overflow))?;
        return Ok((inverse, vec![0; lines]));
    }
    // The normal equations, with each divided by the square of its pivot's weight.
    let weighted = indexed(factor.t(), |t, i, x| {
        Unbounded::new(x.conjugate(), 2 * (weights[i] - weights[pivots[t]]))
    });
    let exponents = Vec::from_iter(weighted.columns().into_iter().map(|column| {
        column.iter().filter(|x| !x.significand.is_zero()).map(|x| x.order()).max().unwrap_or(0)
    }));
    let weighted = indexed(weighted.view(), |_, i, x| x.to::<T>(-exponents[i]));
    let factor = indexed(factor.view(), |i, _, x| ldexp(x, exponents[i]));
    let gram = product(weighted.view(), factor.view());
    largest(gram.view(), Part::Whole).or(Err(Error::Overflow))?;
    let mut inverse = product(square::inverse(gram.view())?.view(), weighted.view());
    // Newton's steps win back the digits that the normal equations cost, and show that it worked.
    let mut size = f64::INFINITY;
    for _ in 0..NEWTON_STEPS {
        let mut defect = Array2::eye(rank);
        blas::gemm(-T::one(), &inverse, &factor, T::one(), &mut defect);
        blas::gemm(T::one(), &defect, &inverse.clone(), T::one(), &mut inverse);
        // The diagonal alone does not depend on the scaling.
        size = largest(defect.diag().slice(s![.., ndarray::NewAxis]), Part::Whole)
            .or(Err(Error::Overflow))?;
        if size * size * rank as f64 <= epsilon::<T>() {
            return Ok((inverse, exponents));
        }
    }
    Err(Error::Unverified { backward_error: size })
}
