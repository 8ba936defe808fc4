//! LU factors of a scaled and permuted matrix, which solve in the user's units.

use crate::blas;
use crate::dense::copy::{indexed, scattered};
use crate::dense::determinant::Determinant;
use crate::dense::scaling::{BlockTriangular, Scaling, Unbounded, apply_scaled};
use crate::element::Element;
use crate::element::size::{epsilon, ldexp, max_exponent};
use crate::lapack::{self, Transpose, norm_estimate};
use ndarray::{Array2, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, s};

/// Factors of any type, for vectors of type `T`.
pub trait Factorization<T> {
    /// The scaling under which the factors are accurate, as a whole.
    fn scaling(&self) -> &Scaling;
    /// The `epsilon` of the factors' type.
    fn epsilon(&self) -> f64;
    fn solve(&self, b: ArrayView2<Unbounded<T>>) -> Array2<Unbounded<T>>;
}

/// The scaled matrix times `2^lift`, in the order of `form`, with L and U over each diagonal block.
pub struct Factors<F> {
    pub packed: Array2<F>,
    pub form: BlockTriangular,
    pub lift: i32,
}

impl<F: Element> Factors<F> {
    pub fn determinant(&self) -> Determinant<F> {
        let Scaling { rows, columns } = &self.form.scaling;
        let shifts =
            rows.iter().zip(columns).map(|(row, column)| i64::from(row + column + self.lift));
        Determinant::of(self.packed.diag().iter().copied(), -shifts.sum::<i64>())
            .permuted(&self.form.rows)
            .permuted(&self.form.columns)
    }

    /// Block back substitution, by halves, over the blocks with these bounds.
    fn substitute(&self, bounds: &[usize], mut b: ArrayViewMut2<F>) {
        let (start, end) = (bounds[0], bounds[bounds.len() - 1]);
        if bounds.len() <= 2 {
            return lapack::solve_factors(
                Transpose::No,
                &self.packed.slice(s![start..end, start..end]),
                &mut b,
            );
        }
        let half = bounds.len() / 2;
        let (mut top, mut bottom) = b.split_at(Axis(0), bounds[half] - start);
        self.substitute(&bounds[half..], bottom.view_mut());
        let coupling = self.packed.slice(s![start..bounds[half], bounds[half]..end]);
        blas::gemm(-F::one(), &coupling, &bottom, F::one(), &mut top);
        self.substitute(&bounds[..=half], top);
    }
}

impl<T: Element, F: Element> Factorization<T> for Factors<F> {
    fn scaling(&self) -> &Scaling {
        &self.form.scaling
    }

    fn epsilon(&self) -> f64 {
        epsilon::<F>()
    }

    fn solve(&self, b: ArrayView2<Unbounded<T>>) -> Array2<Unbounded<T>> {
        let Scaling { rows, columns } = &self.form.scaling;
        let after = Vec::from_iter(columns.iter().map(|shift| shift + self.lift));
        apply_scaled((rows, &after), self.lift + max_exponent::<F::Real>() / 4, b, &|b: Array2<
            F,
        >| {
            let mut x = indexed(b.view(), |i, k, _| b[[self.form.rows[i], k]]);
            self.substitute(&self.form.bounds, x.view_mut());
            if self.form.columns.is_sorted() { x } else { scattered(x.view(), &self.form.columns) }
        })
    }
}

/// An estimate of the infinity norm of the inverse of `L U / 2^lift`.
pub fn inverse_norm<F: Element>(packed: &ArrayRef2<F>, lift: i32) -> f64 {
    norm_estimate::one_norm(packed.nrows(), ldexp(1.0, lift), &|transpose, b| {
        let other = if transpose == Transpose::No { Transpose::Adjoint } else { Transpose::No };
        lapack::solve_factors(other, packed, b);
    })
}

/// The condition number up to which factors of type `F` surely make a refinement converge.
pub fn trusted_condition<F: Element>() -> f64 {
    1.0 / (256.0 * epsilon::<F>())
}
