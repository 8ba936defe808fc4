//! A Schur decomposition for the functions that have a branch cut along the negative real axis.

use super::series::plus_identity;
use crate::dense::copy::adjoint;
use crate::dense::general::balanced::{Balanced, frobenius, in_pool, normalised, solve_balanced};
use crate::dense::general::packed::tolerance;
use crate::element::Element;
use crate::element::size::{all_finite, ldexp, leading_abs};
use crate::error::{Error, Result};
use crate::lapack::product;
use crate::lapack::schur::block::largest_entry;
use crate::lapack::{self, Balancing, Transpose, norm_estimate};
use ndarray::{Array2, ArrayRef2, ArrayView2, s};

/// The user's matrix is similar to `T 2^exponent`.
pub struct Form<T> {
    pub t: Array2<T>,
    pub q: Array2<T>,
    pub exponent: i32,
    pub balancing: Balancing,
    /// That of the user's type.
    pub epsilon: f64,
    /// How far rounding may have moved the active block. The values outside it are exact.
    pub noise: f64,
}

/// What makes the function of a form's T, and gives the exponent that the result lacks.
pub type Function<T> = fn(&mut Form<T>) -> Result<(Array2<T>, i32)>;

/// A function of a matrix, through its Schur form. Balancing stands if the result commutes with the matrix.
pub fn through_schur<T: Element>(
    a: &ArrayRef2<T>,
    epsilon: f64,
    function: Function<T>,
) -> Result<Array2<T>> {
    let commutes = |x: &Array2<T>| {
        let ((a, _), (x, _)) = (normalised(a), normalised(x));
        let difference = product(a.view(), x.view()) - product(x.view(), a.view());
        all_finite(&x)
            && frobenius(difference.view())
                <= tolerance::<T>(a.nrows()) * frobenius(a.view()) * frobenius(x.view())
    };
    let solve = |mut balanced: Balanced<T>| {
        let q = balanced.decompose()?;
        let Balanced { matrix: t, balancing, exponent } = balanced;
        let noise = 8.0
            * epsilon
            * frobenius(t.slice(s![balancing.active.clone(), balancing.active.clone()]));
        let mut form = Form { t, q, exponent, balancing, epsilon, noise };
        let (f, shift) = function(&mut form)?;
        let (Form { q, balancing: Balancing { order, exponents, .. }, .. }, mut x) =
            (form, Array2::zeros(a.dim()));
        for ((i, j), &entry) in
            product(product(q.view(), f.view()).view(), adjoint(q.view()).view()).indexed_iter()
        {
            x[[order[i], order[j]]] = ldexp(entry, exponents[i] - exponents[j] + shift);
        }
        Ok(x)
    };
    in_pool::<T, _>(a.nrows(), || solve_balanced(a, &solve, &commutes))
}

impl<T: Element> Form<T> {
    /// Which values are zero to within rounding. One that is negative to within rounding goes to the upper
    /// side of the cut, so that equal values get equal roots, or is an error in a real matrix.
    pub fn classify(&mut self, function: &'static str) -> Result<Vec<bool>> {
        let values = lapack::schur_eigenvalues(&self.t);
        let classify = |(k, value): (usize, num_complex::Complex<T::Real>)| {
            let noise = if self.balancing.active.contains(&k) { self.noise } else { 0.0 };
            let is_zero = leading_abs(value) <= noise;
            if !is_zero && value.re < num_traits::zero() && leading_abs(value.im) <= noise {
                if !T::IS_COMPLEX {
                    return Err(Error::NegativeEigenvalue { function });
                }
                self.t[[k, k]] = T::from_real(value.re);
            }
            Ok(is_zero)
        };
        values.into_iter().enumerate().map(classify).collect()
    }

    /// Whether rounding could have made `point` an eigenvalue of this diagonal block of T. A defective value
    /// moves by a root of the rounding error, so its distance does not tell.
    pub fn may_have_value(&self, block: ArrayView2<T>, point: T::Real) -> bool {
        let (shifted, excess) = normalised(&plus_identity(block.to_owned(), T::from_real(-point)));
        let (flipped, zero) = (adjoint(shifted.slice(s![..;-1, ..;-1])), Array2::zeros((1, 1)));
        let solve = |transpose, x: &mut ArrayRef2<T>| match transpose {
            Transpose::No => lapack::solve_sylvester(&shifted, &zero, x),
            _ => lapack::solve_sylvester(&flipped, &zero, &mut x.slice_mut(s![..;-1, ..])),
        };
        self.noise > 0.0
            && ldexp(self.noise, -excess) * norm_estimate::one_norm(block.nrows(), 1.0, &solve)
                >= 1.0
    }

    /// Refuses a huge square root of the first `rank` rows of T, if rounding alone decided which side of the
    /// cut a value is on, or that it is not zero.
    pub fn check_root(
        &self,
        root: &ArrayRef2<T>,
        rank: usize,
        function: &'static str,
    ) -> Result<()> {
        let growth = largest_entry(root) / largest_entry(&self.t).sqrt();
        if growth * self.epsilon.sqrt().sqrt().sqrt() > 1.0 || !all_finite(root) {
            let t = self.t.slice(s![..rank, ..rank]);
            let on_cut = lapack::schur_eigenvalues(&t).into_iter().map(|value| {
                let point = num_traits::Float::min(value.re, num_traits::zero());
                (leading_abs(value - point), point)
            });
            let nearest = on_cut.min_by(|first, second| first.0.total_cmp(&second.0));
            if nearest.is_some_and(|(_, point)| self.may_have_value(t, point)) {
                return Err(Error::DefectiveOnBranchCut { function });
            }
        }
        Ok(())
    }
}
