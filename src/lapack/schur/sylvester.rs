//! Sylvester's equation `A X + X B = C`, for Schur forms A and B.

use super::block::{Square, middle, tiny};
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, mul_add};
use crate::lapack::multiply;
use crate::shape::require;
use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2, Axis, Order::RowMajor, s};

/// The exponent past which the solution of a small system is scaled down.
const GROWTH: i32 = 16;

/// The entries of a small matrix.
pub type Entries<'a, T> = &'a dyn Fn(usize, usize) -> T;

/// Writes the X of `A X + X B = C` over C, where A and B are Schur forms (`trsyl`).
///
/// If A and -B share an eigenvalue, X is huge or infinite, unless C is consistent with that.
///
/// ```
/// # use {multiword::{Dd, lapack}, ndarray::array};
/// let mut c = array![[5], [4]].mapv(Dd::from);
/// lapack::solve_sylvester(&array![[1, 3], [0, 3]].mapv(Dd::from), &array![[Dd::ONE]], &mut c);
/// assert_eq!(c, array![[1], [1]].mapv(Dd::from));
/// ```
#[track_caller]
pub fn solve_sylvester<T: Element>(a: &ArrayRef2<T>, b: &ArrayRef2<T>, c: &mut ArrayRef2<T>) {
    let (m, n) = c.dim();
    require(
        "solve_sylvester",
        a.dim() == (m, m) && b.dim() == (n, n),
        &[a.shape(), b.shape(), c.shape()],
    );
    if !c.is_empty() {
        halve(a.view(), b.view(), c.view_mut());
    }
}

/// Splits the longer side of C, so that the time goes to products (Jonsson and Kågström).
fn halve<T: Element>(a: ArrayView2<T>, b: ArrayView2<T>, mut c: ArrayViewMut2<T>) {
    let ((m, n), one) = (c.dim(), T::one());
    match (middle(&a), middle(&b)) {
        (Some(k), other) if m >= n || other.is_none() => {
            let (mut upper, mut lower) = c.split_at(Axis(0), k);
            halve(a.slice(s![k.., k..]), b, lower.view_mut());
            multiply(RowMajor, -one, a.slice(s![..k, k..]), lower.view(), one, upper.view_mut());
            halve(a.slice(s![..k, ..k]), b, upper);
        }
        (_, Some(k)) => {
            let (mut left, mut right) = c.split_at(Axis(1), k);
            halve(a, b.slice(s![..k, ..k]), left.view_mut());
            multiply(RowMajor, -one, left.view(), b.slice(s![..k, k..]), one, right.view_mut());
            halve(a, b.slice(s![k.., k..]), right);
        }
        _ => {
            let (x, shift) =
                solve_block([m, n], &|i, j| a[[i, j]], &|i, j| b[[i, j]], &|i, j| c[[i, j]], 0.0);
            c.indexed_iter_mut().for_each(|((i, j), entry)| *entry = ldexp(x[i][j], shift));
        }
    }
}

/// [`solve_small`] for `A X + X B = C` (`lasy2`).
pub fn solve_block<T: Element>(
    shape: [usize; 2],
    a: Entries<T>,
    b: Entries<T>,
    c: Entries<T>,
    floor: f64,
) -> (Square<T>, i32) {
    let coefficient = |[i, j]: [usize; 2], [k, l]: [usize; 2]| match (i == k, j == l) {
        (true, true) => a(i, i) + b(j, j),
        (true, false) => b(l, j),
        (false, true) => a(i, k),
        (false, false) => T::zero(),
    };
    solve_small(shape, &coefficient, c, floor)
}

/// Solves for a matrix X of at most 2 by 2, by elimination with complete pivoting. The equation for each
/// place of `right` has a `coefficient` for each place of X. A pivot is raised to `floor` if it is smaller.
///
/// Returns `X / 2^shift` and the shift, which is 0 unless X is large.
pub fn solve_small<T: Element>(
    [rows, columns]: [usize; 2],
    coefficient: &dyn Fn([usize; 2], [usize; 2]) -> T,
    right: Entries<T>,
    floor: f64,
) -> (Square<T>, i32) {
    let (n, floor) = (rows * columns, floor.max(tiny::<T>()));
    let mut places = if columns == 1 {
        [[0, 0], [1, 0], [0, 0], [0, 0]]
    } else {
        [[0, 0], [0, 1], [1, 0], [1, 1]]
    };
    // The last column is the right-hand side.
    let mut m = [[T::zero(); 5]; 4];
    for i in 0..n {
        (0..n).for_each(|j| m[i][j] = coefficient(places[i], places[j]));
        m[i][n] = right(places[i][0], places[i][1]);
    }
    let mut growth = 0;
    for k in 0..n {
        let mut pivot = (0.0, k, k);
        for (i, j) in (k..n).flat_map(|i| (k..n).map(move |j| (i, j))) {
            if leading_abs(m[i][j]) > pivot.0 {
                pivot = (leading_abs(m[i][j]), i, j);
            }
        }
        m.swap(k, pivot.1);
        m.iter_mut().for_each(|row| row.swap(k, pivot.2));
        places.swap(k, pivot.2);
        if pivot.0 < floor {
            m[k][k] = T::from_double(floor);
        }
        for i in k + 1..n {
            if !m[i][k].is_zero() {
                let factor = -m[i][k].divide(m[k][k]);
                (k + 1..=n).for_each(|j| m[i][j] = mul_add(factor, m[k][j], m[i][j]));
            }
        }
        if !m[k][n].is_zero() {
            growth = growth.max(exponent(leading_abs(m[k][n])) - exponent(pivot.0.max(floor)));
        }
    }
    let (mut x, shift) = ([[T::zero(); 2]; 2], if growth > GROWTH { growth } else { 0 });
    for k in (0..n).rev() {
        let sum = (k + 1..n).fold(ldexp(m[k][n], -shift), |sum, j| mul_add(-m[k][j], m[j][n], sum));
        m[k][n] = sum.divide(m[k][k]);
        x[places[k][0]][places[k][1]] = m[k][n];
    }
    (x, shift)
}
