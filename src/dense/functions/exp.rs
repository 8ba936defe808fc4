//! The exponential, by Taylor's series with scaling and squaring.

use super::series::{self, row_norm};
use crate::dense::copy::converted;
use crate::dense::general::balanced::{checked, in_pool};
use crate::dense::operand::in_range;
use crate::element::Element;
use crate::element::size::{all_finite, epsilon, exponent, ldexp, leading_abs};
use crate::error::Result;
use crate::lapack::product;
use crate::lapack::schur::block::largest_entry;
use crate::lapack::schur::transform::over_real;
use crate::lapack::{Balance, Balancing};
use crate::{blas, vector};
use ndarray::{Array1, Array2, ArrayRef2, ArrayView2};

#[track_caller]
pub fn expm<T: Element>(a: ArrayView2<T>) -> Result<Array2<T>> {
    let a = checked("expm", a)?;
    in_range(converted(in_pool::<T, _>(a.nrows(), || exponential(&a))?))
}

fn exponential<T: Element>(a: &ArrayRef2<T>) -> Result<Array2<T>> {
    let (powers, squarings) = scaled_powers(a, 0).unwrap_or_else(|| {
        let norm = exponent(largest_entry(a)) + exponent(a.nrows() as f64) + 3;
        scaled_powers(a, norm).expect("powers of a norm under 1 do not overflow")
    });
    let divide = |term: &mut T, k: usize| {
        *term = over_real(*term, T::Real::from_double(k as f64));
        Some(*term)
    };
    let coefficients = Vec::from_iter((1..=powers.len().pow(2)).scan(T::one(), divide));
    let mut x = square(series::sum(&coefficients, &powers), squarings)?;

    // An eigenvalue that the zeros reveal gives its diagonal entry directly.
    let (Balancing { order, active, .. }, mut diagonal) =
        (Balancing::of(Balance::Permute, a), Array1::zeros(a.nrows()));
    vector::exp(&a.diag(), &mut diagonal);
    order[..active.start].iter().chain(&order[active.end..]).for_each(|&i| x[[i, i]] = diagonal[i]);
    Ok(x)
}

/// The first `q` powers of `A / 2^s`, and `s`, such that the series of degree `q^2` has the type's precision.
/// It starts from `A / 2^least`, and gives up if a power of that overflows.
///
/// The scaling follows `|A^p|^(1/p)`, which for a matrix far from normal is much less than the norm, and
/// bounds the rest of the series as well (Al-Mohy and Higham).
fn scaled_powers<T: Element>(a: &ArrayRef2<T>, least: i32) -> Option<(Vec<Array2<T>>, i32)> {
    // The least `e` with `|A^p| < 2^(p e)`.
    let rate = |power: &Array2<T>, p: i32| {
        let norm = row_norm(power).max(f64::MIN_POSITIVE);
        norm.is_finite().then(|| exponent(norm).div_euclid(p) + 1)
    };
    let mut powers = vec![a.mapv(|x| ldexp(x, -least))];
    let mut last = rate(&powers[0], 1)?;
    let (first, mut radius) = (last, last);
    for q in 2.. {
        powers.push(product(powers[powers.len() - 1].view(), powers[0].view()));
        let next = rate(&powers[powers.len() - 1], q)?;
        (radius, last) = (radius.min(last.max(next)), next);
        // The first term that is left out, relative to the first that is not, once the radius is 1 at most.
        let omitted =
            (1..=q * q + 1).fold(1.0, |term, k| ldexp(term, radius.min(0)) / f64::from(k));
        if omitted <= ldexp(epsilon::<T>(), first.min(0) - 2) {
            break;
        }
    }
    let squarings = (radius + least).max(0);
    for (power, p) in powers.iter_mut().zip(1..) {
        power.mapv_inplace(|x| ldexp(x, p * (least - squarings)));
    }
    Some((powers, squarings))
}

/// Squares `I + E` again and again. A diagonal entry near 1 is kept as its difference from 1, whose digits the
/// sum would lose, so the slow part of a stiff matrix survives the scaling that the fast part needs.
fn square<T: Element>(mut e: Array2<T>, squarings: i32) -> Result<Array2<T>> {
    let mut lacks_one = vec![true; e.nrows()];
    for round in 0..=squarings {
        for (entry, lacks_one) in e.diag_mut().iter_mut().zip(&mut lacks_one) {
            if *lacks_one && (leading_abs(*entry) > 0.5 || round == squarings) {
                (*entry, *lacks_one) = (*entry + T::one(), false);
            }
        }
        if round == squarings || !all_finite(&e) {
            break;
        }
        let mut next =
            Array2::from_shape_fn(e.dim(), |(i, j)| match (lacks_one[i], lacks_one[j]) {
                (false, false) => T::zero(),
                (row, column) => ldexp(e[[i, j]], i32::from(row && column)),
            });
        blas::gemm(T::one(), &e, &e, T::one(), &mut next);
        e = next;
    }
    in_range(e)
}
