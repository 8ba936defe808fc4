//! The principal square root, by Björck and Hammarling's Schur method in the recursive form of Deadman,
//! Higham and Ralha.

use super::form::{Form, through_schur};
use crate::dense::copy::converted;
use crate::dense::general::balanced::{checked, frobenius};
use crate::dense::operand::in_range;
use crate::element::Element;
use crate::element::size::{epsilon, ldexp};
use crate::error::{Error, Result};
use crate::lapack::schur::block::{largest_entry, middle, sqrt};
use crate::lapack::schur::transform::over_real;
use crate::lapack::{self, schur_eigenvalues};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, s};

const NAME: &str = "square root";

#[track_caller]
pub fn sqrtm<T: Element>(a: ArrayView2<T>) -> Result<Array2<T>> {
    in_range(converted(through_schur(&checked("sqrtm", a)?, epsilon::<T>(), of_form)?))
}

fn of_form<T: Element>(form: &mut Form<T>) -> Result<(Array2<T>, i32)> {
    // The zero values go last. Their block is zero unless they are defective, and then there is no such root.
    let is_kept = Vec::from_iter(form.classify(NAME)?.into_iter().map(|is_zero| !is_zero));
    let rank = lapack::reorder_schur(&mut form.t, Some(&mut form.q), &is_kept)?;
    if largest_entry(form.t.slice(s![rank.., rank..]))
        > 32.0 * form.epsilon * frobenius(form.t.view())
    {
        return Err(Error::DefectiveOnBranchCut { function: NAME });
    }
    let mut root = form.t.clone();
    root.slice_mut(s![rank.., rank..]).fill(T::zero());
    triangular_root(root.view_mut());
    form.check_root(&root, rank, NAME)?;
    Ok((root, form.exponent / 2))
}

/// Writes the square root of a standardised Schur form over it.
pub fn triangular_root<T: Element>(mut t: ArrayViewMut2<T>) {
    if let Some(k) = middle(&t) {
        let (mut first, mut corner, mut second) =
            t.multi_slice_mut((s![..k, ..k], s![..k, k..], s![k.., k..]));
        triangular_root(first.view_mut());
        triangular_root(second.view_mut());
        lapack::solve_sylvester(&first, &second, &mut corner);
    } else if t.nrows() == 2 {
        // With `r` the real part of the value's root, the block's root is `r I + (T - Re λ I) / 2r`.
        let real = sqrt(schur_eigenvalues(&t)[0]).re;
        t.mapv_inplace(|x| over_real(x, ldexp(real, 1)));
        t.diag_mut().fill(T::from_real(real));
    } else {
        t.mapv_inplace(sqrt);
    }
}
