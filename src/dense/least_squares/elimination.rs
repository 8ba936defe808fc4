//! Gaussian elimination that reveals the rank whatever the weights of the rows and columns.
//!
//! Its rounding errors scale with the rows and columns, as those of reflections do not. Each entry of
//! the Schur complement is compared with the error that it may have gathered, and counts as zero if it
//! is no larger. So the rounding of a heavy line is never taken for a light one.

use crate::blas;
use crate::element::Element;
use crate::element::size::{epsilon, leading_abs, leading_parts};
use ndarray::{Array1, Array2, ShapeBuilder, s};
use num_complex::Complex64;

/// How much heavier, in bits, an entry must be to displace a pivot.
const SLACK: f64 = 0.25;

/// The rows or the columns of `A = L D V^H`. Each side has one of L and V.
pub struct Side<T> {
    /// A for the rows, and its adjoint for the columns.
    matrix: Array2<T>,
    /// The exponent that each line is weighted by.
    pub weights: Vec<i32>,
    /// A column for each step, with 1 in the line of its pivot, and no more than that once weighted.
    pub factor: Array2<T>,
    /// The line of each step's pivot.
    pub pivots: Vec<usize>,
    /// D for the rows, and its conjugate for the columns.
    pub diagonal: Vec<T>,
    is_done: Vec<bool>,
    factor_sizes: Vec<Vec<f64>>,
    /// For each pivot, how much of its original line has been taken from every line, to a few digits.
    shares: Vec<Vec<Complex64>>,
}

/// `A = L D V^H`, to the rank that the rounding errors allow.
pub struct Elimination<T> {
    pub rows: Side<T>,
    pub columns: Side<T>,
    /// The least ratio of a pivot to the error that it may have.
    pub clearance: f64,
}

/// Factors a matrix, given as itself and as its adjoint, whose entries have a relative error of `rounding`.
/// The pivots are the heaviest in their rows and columns (rook pivoting).
pub fn eliminate<T: Element>(
    mut rows: Side<T>,
    mut columns: Side<T>,
    rounding: f64,
) -> Elimination<T> {
    let (mut heaviest_first, mut clearance) =
        (Vec::from_iter(0..columns.weights.len()), f64::INFINITY);
    heaviest_first.sort_by_key(|&j| -columns.weights[j]);
    for start in heaviest_first {
        while !columns.is_done[start] && rows.pivots.len() < rows.factor.ncols() {
            let (mut j, (mut column, mut errors)) = (start, rows.line(&columns, start, rounding));
            let Some(mut i) = rows.heaviest(&column) else {
                columns.is_done[start] = true;
                break;
            };
            let mut row = columns.line(&rows, i, rounding).0;
            // A row and a column round their common entry differently. The column's word counts.
            row[j] = column[i].conjugate();
            while let Some(rival) = columns.heavier(&row, j) {
                let candidate = rows.line(&columns, rival, rounding);
                row[rival] = candidate.0[i].conjugate();
                if columns.weight(&row, rival) > columns.weight(&row, j) {
                    (j, (column, errors)) = (rival, candidate);
                    if let Some(rival) = rows.heavier(&column, i) {
                        (i, row) = (rival, columns.line(&rows, rival, rounding).0);
                        row[j] = column[i].conjugate();
                    }
                }
            }
            clearance = clearance.min(leading_abs(column[i]) / errors[i]);
            rows.push(i, column);
            columns.push(j, row);
        }
    }
    for side in [&mut rows, &mut columns] {
        side.factor.slice_collapse(s![.., ..side.pivots.len()]);
    }
    Elimination { rows, columns, clearance }
}

impl<T: Element> Side<T> {
    /// It is fastest on a matrix that is stored by columns.
    pub fn new(matrix: Array2<T>, weights: Vec<i32>) -> Self {
        let (m, n) = matrix.dim();
        let (factor, is_done) = (Array2::zeros((m, m.min(n)).f()), vec![false; m]);
        Self {
            matrix,
            weights,
            factor,
            is_done,
            pivots: vec![],
            diagonal: vec![],
            factor_sizes: vec![],
            shares: vec![],
        }
    }

    /// Line `j` of the other side, in the Schur complement, and the error that each entry may have.
    /// An entry that is no larger comes as zero.
    fn line(&self, other: &Self, j: usize, rounding: f64) -> (Array1<T>, Vec<f64>) {
        let steps = self.pivots.len();
        let taken =
            Array1::from_shape_fn(steps, |t| self.diagonal[t] * other.factor[[j, t]].conjugate());
        let mut line = self.matrix.column(j).to_owned();
        blas::gemv(-T::one(), &self.factor.slice(s![.., ..steps]), &taken, T::one(), &mut line);
        let unit = (16.0 * rounding).max((16.0 + 4.0 * (steps as f64).sqrt()) * epsilon::<T>());
        let errors =
            Vec::from_iter(self.sensitivities(other, j).into_iter().map(|size| unit * size));
        for ((x, &error), &is_done) in line.iter_mut().zip(&errors).zip(&self.is_done) {
            if is_done || leading_abs(*x) <= error {
                x.set_zero();
            }
        }
        (line, errors)
    }

    /// How far each entry of that line moves when all the terms of `L D V^H` move by their own size, with
    /// random signs. To first order the Schur complement changes by `[-Z I] E [-W; I]`, where E is the
    /// change of A, and Z and W are the two sides' shares.
    fn sensitivities(&self, other: &Self, j: usize) -> Vec<f64> {
        let shares = Vec::from_iter(other.shares.iter().map(|share| share[j].l1_norm()));
        let mut own = RootSums::of(self.matrix.column(j).iter().map(|&x| leading_abs(x)));
        for ((sizes, others), &pivot) in
            self.factor_sizes.iter().zip(&other.factor_sizes).zip(&self.diagonal)
        {
            let terms = other.pivots.iter().zip(&shares).map(|(&line, share)| others[line] * share);
            let (sum, largest) = terms.fold((others[j], others[j]), |(sum, largest), term| {
                (sum + term, term.max(largest))
            });
            own.add(sizes.iter().copied(), leading_abs(pivot) * root_sum(sum, largest));
        }
        let own = own.values();
        let mut all = RootSums::of(own.iter().copied());
        for (share, &line) in self.shares.iter().zip(&self.pivots) {
            all.add(share.iter().map(Complex64::l1_norm), own[line]);
        }
        all.values()
    }

    /// Nearly the base-2 logarithm of a weighted entry, plus a constant.
    fn weight(&self, line: &Array1<T>, i: usize) -> f64 {
        match leading_abs(line[i]) {
            0.0 => f64::NEG_INFINITY,
            size => size.to_bits() as f64 * f64::EPSILON + f64::from(self.weights[i]),
        }
    }

    fn heaviest(&self, line: &Array1<T>) -> Option<usize> {
        let weighed =
            (0..line.len()).filter(|&i| !line[i].is_zero()).map(|i| (i, self.weight(line, i)));
        weighed.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
    }

    /// The heaviest entry, if it displaces entry `i`.
    fn heavier(&self, line: &Array1<T>, i: usize) -> Option<usize> {
        self.heaviest(line).filter(|&rival| self.weight(line, rival) > self.weight(line, i) + SLACK)
    }

    /// Takes entry `i` of a line as the next pivot.
    fn push(&mut self, i: usize, mut line: Array1<T>) {
        self.diagonal.push(line[i]);
        blas::divide_all(line[i], &mut line);
        line[i] = T::one();
        let multipliers = Vec::from_iter(
            line.iter().map(|&x| leading_parts(x)).map(|[re, im]| Complex64::new(re, im)),
        );
        for share in &mut self.shares {
            let of_pivot = share[i];
            share
                .iter_mut()
                .zip(&multipliers)
                .for_each(|(share, multiplier)| *share -= multiplier * of_pivot);
        }
        self.shares.push(multipliers);
        self.factor_sizes.push(line.iter().map(|&x| leading_abs(x)).collect());
        self.factor.column_mut(self.pivots.len()).assign(&line);
        self.pivots.push(i);
        self.is_done[i] = true;
    }
}

/// A close upper bound on the root of a sum of squares, which cannot underflow as the squares would.
fn root_sum(sum: f64, largest: f64) -> f64 {
    sum.sqrt() * largest.sqrt()
}

/// A [`root_sum`] for each entry of a vector.
struct RootSums {
    sums: Vec<f64>,
    largest: Vec<f64>,
}

impl RootSums {
    fn of(terms: impl Iterator<Item = f64>) -> Self {
        let sums = Vec::from_iter(terms);
        Self { largest: sums.clone(), sums }
    }

    fn add(&mut self, terms: impl Iterator<Item = f64>, factor: f64) {
        if factor > 0.0 {
            for ((sum, largest), term) in self.sums.iter_mut().zip(&mut self.largest).zip(terms) {
                let term = term * factor;
                (*sum, *largest) = (*sum + term, if term > *largest { term } else { *largest });
            }
        }
    }

    fn values(self) -> Vec<f64> {
        self.sums
            .into_iter()
            .zip(self.largest)
            .map(|(sum, largest)| root_sum(sum, largest))
            .collect()
    }
}
