//! The sure factorization: rook pivoting on each irreducible block, under a scaling near the best.

use super::factors::{Factors, inverse_norm};
use crate::dense::copy::indexed;
use crate::dense::residual::dot_sizes;
use crate::dense::scaling::{BlockTriangular, Measured, Scaling, Unbounded};
use crate::element::Element;
use crate::element::size::{exponent, leading_abs};
use crate::error::{Error, Result};
use crate::lapack::{self, Transpose};
use ndarray::{Array2, Axis, ShapeBuilder, s};

/// The most times that a block is scaled anew from its inverse.
const RESCALINGS: usize = 3;
/// The steps of the power method for one such scaling.
const POWER_STEPS: usize = 8;

pub struct Balanced<F> {
    pub factors: Factors<F>,
    /// The largest condition number of a diagonal block. The best scaling brings the whole matrix to it.
    pub condition: f64,
}

impl<F: Element> Balanced<F> {
    /// A block whose condition number is above `wanted` is scaled further, for as long as that helps.
    pub fn new<T: Element>(
        a: &Measured<T>,
        mut form: BlockTriangular,
        wanted: f64,
    ) -> Result<Self> {
        let n = form.rows.len();
        let (mut packed, mut condition) = (Array2::zeros((n, n)), 1.0_f64);
        // A bound on each scaled unknown, for a right-hand side of size 1, up to the blocks' own inverses.
        let mut reach = vec![1.0; n];
        for (start, end) in form.bounds.windows(2).rev().map(|pair| (pair[0], pair[1])) {
            let (rows, columns) = (&form.rows[start..end], &form.columns[start..end]);
            let block = Block::<F>::best(a, rows, columns, &mut form.scaling, wanted)?;
            form.rows[start..end].copy_from_slice(&block.rows);
            form.columns[start..end].copy_from_slice(&block.columns);
            packed.slice_mut(s![start..end, start..end]).assign(&block.packed);
            condition = condition.max(block.condition());

            // Scaled so that the later blocks' unknowns cannot make this block's grow.
            let (later, scaling) = (&form.columns[end..], &mut form.scaling);
            let pull = |&i: &usize| {
                let terms = later.iter().filter(|&&j| a.sizes[[i, j]] > 0.0).map(|&j| {
                    let entry =
                        Unbounded::new(a.sizes[[i, j]], scaling.rows[i] + scaling.columns[j]);
                    Unbounded::new(
                        entry.to::<f64>(-entry.order()) * reach[j] * block.inverse_norm.min(1e100),
                        entry.order(),
                    )
                });
                terms.fold(Unbounded::default(), Unbounded::plus)
            };
            let pulls = Vec::from_iter(block.rows.iter().map(pull));
            let shift = pulls.iter().fold(0, |shift, pull| shift.max(pull.order()));
            let own = pulls.iter().fold(1.0, |own: f64, pull| own.max(pull.to(-shift)));
            for (&i, &j) in block.rows.iter().zip(&block.columns) {
                scaling.rows[i] -= shift;
                scaling.columns[j] += shift;
                reach[j] = own;
            }
            packed.slice_mut(s![start..end, end..]).assign(&gather(a, &block.rows, later, scaling));
        }
        Ok(Self { factors: Factors { packed, form, lift: 0 }, condition })
    }
}

/// Some rows and columns of the scaled matrix, stored by columns.
fn gather<T: Element, F: Element>(
    a: &Measured<T>,
    rows: &[usize],
    columns: &[usize],
    scaling: &Scaling,
) -> Array2<F> {
    Array2::from_shape_fn((rows.len(), columns.len()).f(), |(i, j)| {
        let (i, j) = (rows[i], columns[j]);
        Unbounded::new(a.entries[[i, j]], scaling.rows[i]).to(scaling.columns[j])
    })
}

/// A factored diagonal block, with its rows and columns in the order of the pivots.
struct Block<F> {
    packed: Array2<F>,
    rows: Vec<usize>,
    columns: Vec<usize>,
    /// The sizes of the scaled entries.
    sizes: Array2<f64>,
    inverse_norm: f64,
}

impl<F: Element> Block<F> {
    fn best<T: Element>(
        a: &Measured<T>,
        rows: &[usize],
        columns: &[usize],
        scaling: &mut Scaling,
        wanted: f64,
    ) -> Result<Self> {
        let mut block = Self::new(a, rows, columns, scaling)?;
        for _ in 0..RESCALINGS {
            let Some(better) =
                (block.condition() > wanted).then(|| block.rescale(scaling)).flatten()
            else {
                break;
            };
            match Self::new(a, rows, columns, &better)? {
                next if next.condition() < block.condition() => (block, *scaling) = (next, better),
                _ => break,
            }
        }
        Ok(block)
    }

    fn new<T: Element>(
        a: &Measured<T>,
        rows: &[usize],
        columns: &[usize],
        scaling: &Scaling,
    ) -> Result<Self> {
        let n = rows.len();
        let mut packed = gather::<T, F>(a, rows, columns, scaling);
        let (sizes, mut row_pivots, mut column_pivots) =
            (packed.mapv(leading_abs), vec![0; n], vec![0; n]);
        let outcome = lapack::lu_rook(&mut packed, &mut row_pivots, &mut column_pivots);
        let (row_order, column_order) =
            (lapack::permutation(&row_pivots, n), lapack::permutation(&column_pivots, n));
        let picked =
            |lines: &[usize], order: &[usize]| Vec::from_iter(order.iter().map(|&k| lines[k]));
        let (rows, columns) = (picked(rows, &row_order), picked(columns, &column_order));
        if let Err(Error::Singular { column }) = outcome {
            return Err(Error::Singular { column: columns[column] });
        }
        let sizes = indexed(sizes.view(), |i, j, _| sizes[[row_order[i], column_order[j]]]);
        Ok(Self { inverse_norm: inverse_norm(&packed, 0), packed, rows, columns, sizes })
    }

    /// In the infinity norm.
    fn condition(&self) -> f64 {
        self.inverse_norm
            * times(&self.sizes, &vec![1.0; self.rows.len()]).into_iter().fold(0.0, f64::max)
    }

    /// A scaling that promises a much lower condition number. The least possible is the spectral
    /// radius of `|A^-1| |A|`, and that matrix's Perron vector gives it (Bauer).
    fn rescale(&self, scaling: &Scaling) -> Option<Scaling> {
        let mut inverse = Array2::<F>::eye(self.rows.len());
        lapack::solve_factors(Transpose::No, &self.packed, &mut inverse);
        let inverse = inverse.mapv(leading_abs);
        let (mut vector, mut radius) = (vec![1.0; self.rows.len()], f64::NAN);
        for _ in 0..POWER_STEPS {
            let image = times(&inverse, &times(&self.sizes, &vector));
            let largest = image.iter().copied().fold(0.0, f64::max);
            radius = image
                .iter()
                .zip(&vector)
                .map(|(new, old)| (new / old).abs())
                .max_by(f64::total_cmp)?;
            vector = image.iter().map(|entry| (entry / largest).max(1e-290)).collect();
        }
        (inverse.iter().all(|size| size.is_finite()) && 8.0 * radius < self.condition()).then(
            || {
                let mut scaling = scaling.clone();
                for (k, sum) in times(&self.sizes, &vector).into_iter().enumerate() {
                    scaling.rows[self.rows[k]] -= exponent(sum);
                    scaling.columns[self.columns[k]] += exponent(vector[k]);
                }
                scaling
            },
        )
    }
}

/// The product of a matrix that is stored by rows with a vector.
fn times(a: &Array2<f64>, x: &[f64]) -> Vec<f64> {
    a.axis_iter(Axis(0))
        .map(|row| dot_sizes(row.to_slice().expect("it is stored by rows"), x))
        .collect()
}
