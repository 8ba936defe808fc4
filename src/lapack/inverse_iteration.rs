//! A few well-separated eigenpairs of a symmetric tridiagonal matrix, in O(n) time for each.
//!
//! Bisection in `f64` finds the values, and Rayleigh quotient iteration on twisted factorizations brings
//! them to full precision (Fernando; Parlett and Dhillon). All pairs go through each recurrence side by side.

use super::{Transpose, cholesky, solve_triangular};
use crate::blas::{self, Diagonal, Triangle};
use crate::element::Real;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs};
use crate::vector;
use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, s};
use std::ops::Range;

/// The least gap between values, relative to the largest entry, from which `f64` starts the iteration safely.
const GAP: f64 = 1e-9;
/// Each step about doubles the digits, so four are usual for four words.
const MOST_STEPS: usize = 8;

/// The `wanted` values, ascending, and their vectors as columns. There are none if a value lies in a
/// cluster or a residual is not at rounding level: divide and conquer takes any matrix.
pub fn separated_pairs<R: Real>(
    d: &[R],
    e: &[R],
    wanted: Range<usize>,
) -> Option<(Vec<R>, Array2<R>)> {
    let (n, k) = (d.len(), wanted.len());
    let scale =
        exponent(d.iter().chain(e).fold(0.0, |largest, &x| leading_abs(x).max(largest))) + 1;
    let [d, e] = [d, e].map(|x| Array1::from_iter(x.iter().map(|&x| ldexp(x, -scale))));
    let around = wanted.start.saturating_sub(1)..n.min(wanted.end + 1);
    let guesses = bisect(&d.mapv(R::leading_f64), &e.mapv(R::leading_f64), around.clone());
    if guesses.windows(2).any(|pair| pair[1] - pair[0] < GAP) {
        return None;
    }
    let guesses = &guesses[wanted.start - around.start..][..k];
    let mut values = Array1::from_iter(guesses.iter().map(|&guess| R::from_double(guess)));

    let (mut factors, mut twists) = (Twisted::new(&e, k), None);
    for _ in 0..MOST_STEPS {
        factors.factor(&d, &values);
        let twists = twists.get_or_insert_with(|| factors.best_twists());
        let (mut vectors, mut squares, mut lengths) =
            (factors.solve(twists), Array2::zeros((n, k)), Array1::zeros(k));
        vector::mul(&vectors, &vectors, &mut squares);
        blas::gemv(R::one(), &squares.t(), &Array1::ones(n), R::zero(), &mut lengths);
        let mut is_settled = true;
        for (j, &twist) in twists.iter().enumerate() {
            // The whole residual of a vector is this pivot, in the row of its twist.
            let pivot = factors.pivot(twist, j);
            is_settled &= leading_abs(pivot)
                <= 4.0 * epsilon::<R>() * (n as f64 * lengths[j].leading_f64()).sqrt();
            values[j] += pivot / lengths[j];
        }
        if !values
            .iter()
            .zip(guesses)
            .all(|(value, guess)| (value.leading_f64() - guess).abs() < GAP / 4.0)
        {
            return None;
        } else if is_settled {
            // Two vectors overlap by their residuals over their gap, so taking that out costs no residual.
            let mut gram = Array2::zeros((k, k));
            blas::syrk(Triangle::Upper, R::one(), &vectors.t(), R::zero(), &mut gram);
            cholesky(Triangle::Upper, &mut gram).ok()?;
            solve_triangular(
                Triangle::Upper,
                Transpose::Yes,
                Diagonal::NonUnit,
                &gram,
                &mut vectors.view_mut().reversed_axes(),
            );
            return Some((values.iter().map(|&value| ldexp(value, scale)).collect(), vectors));
        }
    }
    None
}

/// The eigenvalues with these places, of a matrix whose entries are under 1.
fn bisect(d: &ArrayRef1<f64>, e: &ArrayRef1<f64>, places: Range<usize>) -> Vec<f64> {
    let [mut middles, mut pivots, mut counts] = [(); 3].map(|()| vec![0.0; places.len()]);
    for step in 0..54 {
        pivots.fill(1.0);
        counts.fill(0.0);
        for (&d, &e) in d.iter().zip([0.0].iter().chain(e)) {
            let square = (e * e).max(f64::MIN_POSITIVE);
            for ((pivot, count), x) in pivots.iter_mut().zip(&mut counts).zip(&middles) {
                *pivot = (d - x) - square / *pivot;
                *count += f64::from(*pivot < 0.0);
            }
        }
        for ((middle, &count), place) in middles.iter_mut().zip(&counts).zip(places.clone()) {
            *middle += ldexp(if count > place as f64 { -2.0 } else { 2.0 }, -step);
        }
    }
    middles
}

/// The eliminations of `T - x I` from both ends, for `k` shifts. Column `j` runs from the top, and column
/// `k + j` from the bottom, so that one pass down the rows does all of them.
struct Twisted<R> {
    beside: Array2<R>,
    negated: Array2<R>,
    shifted: Array2<R>,
    pivots: Array2<R>,
    /// The ratio of each entry of a vector to the next.
    ratios: Array2<R>,
}

impl<R: Real> Twisted<R> {
    fn new(e: &ArrayRef1<R>, k: usize) -> Self {
        let beside = Array2::from_shape_fn((e.len(), 2 * k), |(i, j)| {
            e[if j < k { i } else { e.len() - 1 - i }]
        });
        let [shifted, pivots, ratios] = [(); 3].map(|()| Array2::zeros((e.len() + 1, 2 * k)));
        Self { negated: beside.mapv(R::neg), beside, shifted, pivots, ratios }
    }

    fn factor(&mut self, d: &ArrayRef1<R>, shifts: &ArrayRef1<R>) {
        let (mut down, mut up) = self.shifted.view_mut().split_at(Axis(1), shifts.len());
        let d = d.view().insert_axis(Axis(1));
        let (d, shifts) =
            d.broadcast(down.dim()).zip(shifts.broadcast(down.dim())).expect("the shapes fit");
        vector::sub(&d, &shifts, &mut down);
        up.assign(&down.slice(s![..;-1, ..]));
        self.pivots.row_mut(0).assign(&self.shifted.row(0));
        for i in 0..self.beside.nrows() {
            vector::div(&self.negated.row(i), &self.pivots.row(i), &mut self.ratios.row_mut(i));
            vector::mul_add(
                &self.beside.row(i),
                &self.ratios.row(i),
                &self.shifted.row(i + 1),
                &mut self.pivots.row_mut(i + 1),
            );
        }
    }

    /// The last pivot of shift `j`, if the two eliminations meet in this row.
    fn pivot(&self, row: usize, j: usize) -> R {
        let (n, k) = (self.pivots.nrows(), self.pivots.ncols() / 2);
        self.pivots[[row, j]] + self.pivots[[n - 1 - row, k + j]] - self.shifted[[row, j]]
    }

    /// For each shift, the row with the least last pivot: the one where its vector is largest.
    fn best_twists(&self) -> Vec<usize> {
        let ([down, up], k) = (halves(&self.pivots), self.pivots.ncols() / 2);
        let [mut sums, mut pivots] = [(); 2].map(|()| Array2::zeros(down.dim()));
        vector::add(&down, &up, &mut sums);
        vector::sub(&sums, &self.shifted.slice(s![.., ..k]), &mut pivots);
        let least = |column: &ArrayRef1<R>| {
            (0..column.len()).min_by_key(|&i| leading_abs(column[i]).to_bits())
        };
        pivots.columns().into_iter().map(|column| least(&column).expect("it has a row")).collect()
    }

    /// The vectors with a 1 in the row of their twist, and no residual in any other.
    fn solve(&mut self, twists: &[usize]) -> Array2<R> {
        let (n, k) = (self.pivots.nrows(), twists.len());
        for (j, &twist) in twists.iter().enumerate() {
            self.ratios.slice_mut(s![twist.., j]).fill(R::one());
            self.ratios.slice_mut(s![n - 1 - twist.., k + j]).fill(R::one());
        }
        let mut products = Array2::ones((n, 2 * k));
        for i in (1..n).rev() {
            let (mut above, below) = products.view_mut().split_at(Axis(0), i);
            vector::mul(&self.ratios.row(i - 1), &below.row(0), &mut above.row_mut(i - 1));
        }
        let sides = halves(&products);
        Array2::from_shape_fn((n, k), |(i, j)| sides[usize::from(i > twists[j])][[i, j]])
    }
}

/// The columns that run from the top, and those from the bottom, both with their rows in the matrix's order.
fn halves<R>(both: &ArrayRef2<R>) -> [ndarray::ArrayView2<'_, R>; 2] {
    let k = both.ncols() / 2;
    [both.slice(s![.., ..k]), both.slice(s![..;-1, k..])]
}
