//! An orthonormal basis whose small entries keep their digits.

use super::Vectors;
use crate::dense::copy::{indexed, scattered};
use crate::dense::scaling::Unbounded;
use crate::dense::{Qr, Transpose};
use crate::element::Element;
use crate::element::size::{epsilon, leading_modulus};
use crate::error::Result;
use ndarray::{Array2, Axis};

/// Orthonormal columns that span the same space as these independent ones.
pub fn orthonormal<T: Element>(basis: Vectors<T>) -> Result<Array2<T>> {
    let tops = Vec::from_iter(basis.columns().into_iter().map(Unbounded::largest_order));
    let basis =
        indexed(basis.view(), |_, k, x| Unbounded::new(x.significand, x.exponent - tops[k]));
    // With the rows sorted and the columns pivoted, reflections keep each row accurate (Cox and Higham).
    let mut order = Vec::from_iter(0..basis.nrows());
    order.sort_by_cached_key(|&j| -Unbounded::largest_order(basis.row(j)));
    let sorted = indexed(basis.view(), |j, k, _| basis[[order[j], k]].to::<T>(0));
    let qr = Qr::pivoted(sorted.view())?;
    if qr.r().diag().iter().any(|&pivot| leading_modulus(pivot) < epsilon::<T>().sqrt()) {
        return Ok(scattered(qr.q().view(), &order));
    }
    // Dividing by R keeps each column accurate as well. A second pass mends its loss of orthogonality.
    let divided = |v: &Array2<T>, qr: &Qr<T>| qr.solve_r(Transpose::Yes, &v.t()).reversed_axes();
    let once = divided(&sorted.select(Axis(1), qr.permutation()), &qr);
    Ok(scattered(divided(&once, &Qr::new(once.view())?).view(), &order))
}
