//! Exact residuals and solutions, and scalings that change no digit.

use crate::support::matrices::epsilon;
use crate::support::*;
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2};

/// The bits that the oracle's divisions keep: enough for normal equations with weights of 2^±200.
const BITS: usize = 4000;

/// How many seeded cases a property gets. `TRIALS` in the environment raises it.
pub fn trials(usual: usize) -> usize {
    std::env::var("TRIALS").map_or(usual, |trials| trials.parse().unwrap())
}

/// The largest exponent of a scaling of rows and columns that leaves every entry its digits.
pub fn reach<T: Checked>() -> i32 {
    ((-<T::Real>::BOTTOM - <T::Real>::BITS - <T::Real>::WORD_BITS) / 4).min(200)
}

pub fn shifted<T: Checked>(x: T, exponent: i32) -> T {
    x.times_real(Tested::two_to(exponent))
}

pub fn exponents(rng: &mut Rng, len: usize, reach: i32) -> Vec<i32> {
    let slope = rng.i32(-reach..=reach) * 2 / len.max(1) as i32;
    match rng.u8(..5) {
        0 => vec![0; len],
        1 => (0..len).map(|i| slope * (i as i32 - len as i32 / 2)).collect(),
        2 => (0..len).map(|_| reach * rng.i32(-1..=1)).collect(),
        _ => (0..len).map(|_| rng.i32(-reach..=reach)).collect(),
    }
}

pub fn scaled<T: Checked>(a: &ArrayRef2<T>, rows: &[i32], columns: &[i32]) -> Array2<T> {
    Array2::from_shape_fn(a.dim(), |(i, j)| shifted(a[[i, j]], rows[i] + columns[j]))
}

pub fn size<T: Checked>(x: T) -> f64 {
    x.real_part().exact().to_f64().hypot(x.imaginary_part().exact().to_f64())
}

pub fn largest<'a, T: Checked>(values: impl IntoIterator<Item = &'a T>) -> f64 {
    values.into_iter().map(|&x| size(x)).fold(0.0, f64::max)
}

/// For each row, the size of `b - A x` and that of its terms.
pub fn residuals<T: Checked>(
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    b: &ArrayRef1<T>,
) -> Vec<(Exact, Exact)> {
    let parts = |x: &T| [x.real_part().exact(), x.imaginary_part().exact()];
    let size = |[re, im]: &[Exact; 2]| &re.abs() + &im.abs();
    // An unknown under the range of full precision is only as good as a subnormal number.
    let floor = Exact::integer(1).shifted((<T::Real>::BOTTOM + <T::Real>::BITS) as isize);
    let x = Vec::from_iter(x.iter().map(parts));
    let row = |(row, b): (ndarray::ArrayView1<T>, &T)| {
        let mut rest = parts(b);
        let mut terms = size(&rest);
        for (a, x) in row.iter().zip(&x).filter(|(a, _)| !a.is_zero()).map(|(a, x)| (parts(a), x)) {
            rest[0] = &(&rest[0] - &(&a[0] * &x[0])) + &(&a[1] * &x[1]);
            rest[1] = &(&rest[1] - &(&a[0] * &x[1])) - &(&a[1] * &x[0]);
            terms = &terms + &(&size(&a) * &(&size(x) + &floor));
        }
        (size(&rest), terms)
    };
    a.outer_iter().zip(b).map(row).collect()
}

/// The componentwise backward error, in units of `epsilon`.
pub fn backward_error<T: Checked>(a: &ArrayRef2<T>, x: &ArrayRef1<T>, b: &ArrayRef1<T>) -> f64 {
    let rows = residuals(a, x, b).into_iter().filter(|row| !row.0.is_zero());
    rows.map(|(residual, terms)| residual.over_to(&terms, 60).to_f64()).fold(0.0, f64::max)
        / epsilon::<T>()
}

pub fn residual_norm<T: Checked>(a: &ArrayRef2<T>, x: &ArrayRef1<T>, b: &ArrayRef1<T>) -> f64 {
    residuals(a, x, b).iter().map(|row| &row.0 * &row.0).sum::<Exact>().to_f64().sqrt()
}

pub fn product(a: &Array2<Exact>, b: &Array2<Exact>) -> Array2<Exact> {
    let entry = |(i, j)| a.row(i).iter().zip(b.column(j)).map(|(x, y)| x * y).sum();
    Array2::from_shape_fn((a.nrows(), b.ncols()), entry)
}

/// The determinant of A and `A^-1 B`, by elimination without fractions (Bareiss), or `None` if A is singular.
pub fn exact_solve(a: &Array2<Exact>, b: &Array2<Exact>) -> Option<(Exact, Array2<Exact>)> {
    let n = a.nrows();
    let mut rows =
        Vec::from_iter((0..n).map(|i| Array1::from_iter(a.row(i).iter().chain(b.row(i)).cloned())));
    let (mut previous, mut is_odd) = (Exact::integer(1), false);
    for k in 0..n {
        let pivot = (k..n).find(|&i| !rows[i][k].is_zero())?;
        rows.swap(k, pivot);
        is_odd ^= pivot != k;
        let top = rows[k].clone();
        for row in rows.iter_mut().enumerate().filter(|(i, _)| *i != k).map(|(_, row)| row) {
            let lead = row[k].clone();
            row.zip_mut_with(&top, |x, y| {
                *x = (&(&*x * &top[k]) - &(&lead * y)).over_exactly(&previous)
            });
        }
        previous = top[k].clone();
    }
    let x = Array2::from_shape_fn(b.dim(), |(i, j)| rows[i][n + j].over_to(&previous, BITS));
    Some((if is_odd { -&previous } else { previous }, x))
}
