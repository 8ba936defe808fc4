//! Eigenvalues and eigenvectors of a general matrix.

use super::balanced::{
    Balanced, checked, frobenius, in_pool, normalised, solve_balanced, unscaled,
};
use super::packed::Packed;
use crate::blas::Side;
use crate::dense::copy::adjoint;
use crate::element::Element;
use crate::element::size::{epsilon, ldexp};
use crate::error::Result;
use crate::lapack::schur::block::blocks;
use crate::lapack::{self, Balance, Balancing, Ratio};
use ndarray::{Array1, Array2, ArrayRef2, ArrayView2};
use num_complex::Complex;

/// `A v = λ v`, or `A v = λ B v` for a pencil.
///
/// The values are in no particular order. Real input gives exact conjugate pairs of values and of vectors,
/// side by side and with the positive imaginary part first.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let eig = array![[1, -4], [1, 1]].mapv(Dd::from).eig()?;
/// assert!(eig.values[0].re == 1.0 && eig.values[0].im == 2.0);
/// assert_eq!(eig.vectors[[0, 1]], eig.vectors[[0, 0]].conj());
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eig<T: Element> {
    /// The eigenvalues.
    pub values: Array1<Complex<T::Real>>,
    /// Right eigenvectors of unit length, one a column.
    pub vectors: Array2<Complex<T::Real>>,
}

/// An [`Eig`] with the left eigenvectors, and what they tell of each value's accuracy.
///
/// ```
/// use multiword::{Dd, prelude::*};
/// use ndarray::array;
///
/// let eig = array![[1, 1000], [0, 2]].mapv(Dd::from).eig_two_sided()?;
/// assert!((eig.conditions[0] - 1000.0).abs() < 0.01 && eig.errors[0] < 1e-24);
/// # Ok::<(), multiword::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TwoSidedEig<T: Element> {
    /// The eigenvalues.
    pub values: Array1<Complex<T::Real>>,
    /// Right eigenvectors of unit length, one a column: `A x = λ x`.
    pub vectors: Array2<Complex<T::Real>>,
    /// Left eigenvectors of unit length, one a column: `y^H A = λ y^H`.
    pub left_vectors: Array2<Complex<T::Real>>,
    /// `1 / |y^H x|`: a small change in A moves the value by up to this many times the change's norm.
    pub conditions: Array1<f64>,
    /// An estimate of each value's absolute error: `n EPSILON` times the norm of the balanced matrix and the
    /// condition number there. It is of first order, so it overstates the error of a defective value.
    pub errors: Array1<f64>,
}

#[track_caller]
pub fn eigvals<T: Element>(a: ArrayView2<T>) -> Result<Array1<Complex<T::Real>>> {
    let a = checked("eigvals", a)?;
    in_pool::<T, _>(a.nrows(), || {
        Balanced::new(&a, Balancing::of(Balance::Both, &a)).into_values(0)
    })
}

#[track_caller]
pub fn eig<T: Element>(a: ArrayView2<T>) -> Result<Eig<T>> {
    let Solution { values, exponent, vectors, .. } = solve(&checked("eig", a)?, &[Side::Right])?;
    Ok(Eig { values: unscaled(values, exponent)?, vectors: vectors[0].unpacked() })
}

#[track_caller]
pub fn eig_two_sided<T: Element>(a: ArrayView2<T>) -> Result<TwoSidedEig<T>> {
    let Solution { values, exponent, vectors, norm, conditions } =
        solve(&checked("eig_two_sided", a)?, &[Side::Right, Side::Left])?;
    let rounding =
        ldexp(values.len() as f64 * epsilon::<T>() * norm, exponent).max(f64::from_bits(1));
    Ok(TwoSidedEig {
        values: unscaled(values, exponent)?,
        vectors: vectors[0].unpacked(),
        left_vectors: vectors[1].unpacked(),
        conditions: vectors[0].conditions(&vectors[1]),
        errors: conditions * rounding,
    })
}

/// The spectrum of the user's matrix over `2^exponent`.
struct Solution<T: Element> {
    values: Vec<Complex<T::Real>>,
    exponent: i32,
    /// For each side that was asked for.
    vectors: Vec<Packed<T>>,
    /// That of the balanced matrix.
    norm: f64,
    /// Those of the balanced matrix, if both sides were asked for.
    conditions: Array1<f64>,
}

fn solve<T: Element>(a: &ArrayRef2<T>, sides: &[Side]) -> Result<Solution<T>> {
    let is_accurate = |solution: &Solution<T>| {
        let (a, excess) = normalised(a);
        let values =
            || solution.values.iter().map(|&value| ldexp(value, solution.exponent - excess));
        sides.iter().zip(&solution.vectors).all(|(side, vectors)| match side {
            Side::Right => {
                vectors.solves(&[a.view()], &Vec::from_iter(values().map(Ratio::finite)))
            }
            Side::Left => vectors.solves(
                &[adjoint(a.view()).view()],
                &Vec::from_iter(values().map(|value| Ratio::finite(value.conj()))),
            ),
        })
    };
    in_pool::<T, _>(a.nrows(), || solve_balanced(a, &|form| solve_form(form, sides), &is_accurate))
}

fn solve_form<T: Element>(mut form: Balanced<T>, sides: &[Side]) -> Result<Solution<T>> {
    let q = form.decompose()?;
    let Balanced { matrix: t, balancing: Balancing { order, exponents, .. }, exponent } = form;
    let (blocks, mut vectors, mut balanced) = (blocks(&t), Vec::new(), Vec::new());
    for (&side, mut x) in sides.iter().zip(std::iter::repeat_n(q, sides.len())) {
        lapack::schur_vectors(side, &t, &mut x);
        let sign = if side == Side::Right { 1 } else { -1 };
        vectors.push(Packed::new(&x, &blocks, &|i| (order[i], sign * exponents[i])));
        if sides.len() == 2 {
            balanced.push(Packed::new(&x, &blocks, &|i| (i, 0)));
        }
    }
    let conditions =
        if let [right, left] = &balanced[..] { right.conditions(left) } else { Array1::zeros(0) };
    Ok(Solution {
        values: lapack::schur_eigenvalues(&t),
        exponent,
        vectors,
        norm: frobenius(t.view()),
        conditions,
    })
}
