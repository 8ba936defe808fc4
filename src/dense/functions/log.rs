//! The principal logarithm, by inverse scaling and squaring on the Schur form (Kenney and Laub).

use super::form::{Form, through_schur};
use super::series::{self, plus_identity, row_norm};
use super::sqrt::triangular_root;
use crate::blas;
use crate::dense::copy::converted;
use crate::dense::general::balanced::{checked, in_pool};
use crate::dense::operand::in_range;
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::error::{Error, Result};
use crate::lapack::product;
use crate::lapack::schur::block::blocks;
use crate::lapack::{self, Transpose};
use ndarray::{Array2, ArrayView2, s};
use num_traits::{Float, FloatConst};

const NAME: &str = "logarithm";
/// The distance from the identity at which the series takes over from square roots.
const NEAR: f64 = 0.25;

#[track_caller]
pub fn logm<T: Element>(a: ArrayView2<T>) -> Result<Array2<T>> {
    let a = checked("logm", a)?;
    // Near the identity, a Schur form would only add errors that are large beside the result.
    let x = match in_pool::<T, _>(a.nrows(), || near_identity(&a)) {
        Some(x) => x,
        None => through_schur(&a, epsilon::<T>(), of_form)?,
    };
    in_range(converted(x))
}

fn of_form<T: Element>(form: &mut Form<T>) -> Result<(Array2<T>, i32)> {
    let active = s![form.balancing.active.clone(), form.balancing.active.clone()];
    if form.classify(NAME)?.contains(&true)
        || form.may_have_value(form.t.slice(active), num_traits::zero())
    {
        return Err(Error::NoLogarithm);
    }
    let mut root = form.t.clone();
    triangular_root(root.view_mut());
    form.check_root(&root, root.nrows(), NAME)?;
    // A scalar factor changes only the diagonal, so the values are centred on 1 to need the fewest roots.
    let values = lapack::schur_eigenvalues(&form.t);
    let exponents = || values.iter().map(|&value| exponent(1.4 * leading_abs(value).sqrt()));
    let centre = (exponents().min().unwrap_or(0) + exponents().max().unwrap_or(0)) / 2;
    root.mapv_inplace(|x| ldexp(x, -centre));
    let mut roots = 1;
    // Each root about halves the logarithm, whose finite norm therefore bounds their number.
    let mut x = loop {
        root = in_range(root)?;
        if let Some(x) = near_identity(&root) {
            break x.mapv_into(|x| ldexp(x, roots));
        }
        triangular_root(root.view_mut());
        roots += 1;
    };
    // The roots have cost the diagonal blocks digits, and each has a formula (Al-Mohy and Higham).
    for block in blocks(&form.t) {
        let (k, last) = (block.start, block.end - 1);
        let excess = exponent(1.4 * leading_abs(values[k]));
        let value = ldexp(values[k], -excess);
        let powers_of_two = T::Real::from_double((excess + form.exponent).into());
        let (real, angle) = (
            powers_of_two.mul_add(T::Real::LN_2(), value.re.hypot(value.im).ln()),
            value.im.atan2(value.re),
        );
        (x[[k, k]], x[[last, last]]) = (T::from_parts(real, angle), T::from_parts(real, angle));
        if last > k {
            for place in [[k, last], [last, k]] {
                x[place] = T::from_real(form.t[place].real_part() / values[k].im * angle);
            }
        }
    }
    Ok((x, 0))
}

/// `log A = 2 atanh Z` with `Z = (A + I)^-1 (A - I)`, by its series to the type's precision, if A is near I.
fn near_identity<T: Element>(a: &Array2<T>) -> Option<Array2<T>> {
    let mut z = Some(plus_identity(a.clone(), -T::one())).filter(|z| row_norm(z) <= NEAR)?;
    let (mut factors, mut pivots) = (plus_identity(a.clone(), T::one()), vec![0; a.nrows()]);
    lapack::lu(&mut factors, &mut pivots).expect("the diagonal dominates");
    lapack::lu_solve(Transpose::No, &factors, &pivots, &mut z);
    let mut powers = vec![product(z.view(), z.view())];
    let ratio = row_norm(&powers[0]);
    let terms = std::iter::successors(Some(1.0), |term| Some(term * ratio))
        .take_while(|&term| term > epsilon::<T>())
        .count();
    while powers.len().pow(2) < terms {
        powers.push(product(powers[powers.len() - 1].view(), powers[0].view()));
    }
    let two = T::from_double(2.0);
    let coefficients =
        Vec::from_iter((1..=terms).map(|k| two.divide(T::from_double((2 * k + 1) as f64))));
    let mut x = z.clone();
    blas::gemm(T::one(), &z, &series::sum(&coefficients, &powers), two, &mut x);
    Some(x)
}
