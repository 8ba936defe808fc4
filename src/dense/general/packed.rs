//! Eigenvectors in the matrix's own type: a real pair has its real and imaginary parts in two columns.

use super::balanced::frobenius;
use crate::blas;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, leading_modulus};
use crate::element::{Element, Real};
use crate::lapack::schur::block::largest_entry;
use crate::lapack::{Ratio, multiply};
use ndarray::Order::ColumnMajor;
use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, ShapeBuilder, aview2, s};
use num_complex::Complex;
use num_traits::Float;
use std::ops::Range;

/// Eigenvectors of unit length.
pub struct Packed<T> {
    columns: Array2<T>,
    /// The columns of each value or pair.
    blocks: Vec<Range<usize>>,
}

impl<T: Element> Packed<T> {
    /// Row `i` of `x`, times `2^exponent`, goes to the row that `destination(i)` gives with that exponent.
    pub fn new(
        x: &ArrayRef2<T>,
        blocks: &[Range<usize>],
        destination: &dyn Fn(usize) -> (usize, i32),
    ) -> Self {
        let mut columns = Array2::zeros(x.dim().f());
        for block in blocks {
            let (from, mut to) =
                (x.slice(s![.., block.clone()]), columns.slice_mut(s![.., block.clone()]));
            let sizes =
                from.outer_iter().map(largest_entry).enumerate().filter(|&(_, size)| size > 0.0);
            let top = sizes.map(|(i, size)| exponent(size) + destination(i).1).max().unwrap_or(0);
            for ((i, j), &entry) in from.indexed_iter() {
                let (row, exponent) = destination(i);
                to[[row, j]] = ldexp(entry, exponent - top);
            }
            let length =
                to.columns().into_iter().map(|column| blas::nrm2(&column)).reduce(Float::hypot);
            blas::divide_all(T::from_real(length.expect("a block has a column")), &mut to);
        }
        Self { columns, blocks: blocks.to_vec() }
    }

    /// Whether each vector has `beta A x = alpha B x`, to within the rounding errors of `pencil`. That is A
    /// and B, or A alone if B is the identity.
    pub fn solves(&self, pencil: &[ArrayView2<T>], values: &[Ratio<T::Real>]) -> bool {
        let n = self.columns.nrows();
        let [(mut of_a, norm_a), (of_b, norm_b)] = [0, 1].map(|which| {
            let mut product = self.columns.clone();
            let Some(&a) = pencil.get(which) else { return (product, 0.0) };
            multiply(ColumnMajor, T::one(), a, self.columns.view(), T::zero(), product.view_mut());
            (product, frobenius(a))
        });
        self.blocks.iter().all(|block| {
            let (value, width, columns) =
                (&values[block.start], block.len(), s![.., block.clone()]);
            let (alpha, beta) = (value.as_matrix::<T>(), T::from_real(value.beta));
            let alpha = aview2(&alpha).slice_move(s![..width, ..width]);
            multiply(
                ColumnMajor,
                -T::one(),
                of_b.slice(columns),
                alpha,
                beta,
                of_a.slice_mut(columns),
            );
            let scale = leading_abs(beta) * norm_a + leading_abs(value.alpha) * norm_b;
            frobenius(of_a.slice(columns)) <= tolerance::<T>(n) * scale
        })
    }

    /// `1 / |y^H x|` for each of these right vectors and its left one.
    pub fn conditions(&self, left: &Self) -> Array1<f64> {
        let overlap =
            |i: usize, j: usize| blas::dotc(&left.columns.column(i), &self.columns.column(j));
        let condition = |block: &Range<usize>| {
            let (k, last) = (block.start, block.end - 1);
            let size = match block.len() {
                1 => leading_modulus(overlap(k, k)),
                _ => leading_abs(
                    (overlap(k, k) + overlap(last, last))
                        .modulus()
                        .hypot((overlap(k, last) - overlap(last, k)).modulus()),
                ),
            };
            std::iter::repeat_n(size.recip().max(1.0), block.len())
        };
        self.blocks.iter().flat_map(condition).collect()
    }

    /// A complex vector in each column.
    pub fn unpacked<R: Real>(&self) -> Array2<Complex<R>> {
        let mut vectors = Array2::zeros(self.columns.dim());
        for (mut to, from) in vectors.outer_iter_mut().zip(self.columns.outer_iter()) {
            for block in &self.blocks {
                let (k, last) = (block.start, block.end - 1);
                let imaginary =
                    if last > k { from[last].real_part() } else { from[k].imaginary_part() };
                let entry = Complex::new(from[k].real_part().convert(), imaginary.convert());
                (to[last], to[k]) = (Complex::<R>::conj(&entry), entry);
            }
        }
        vectors
    }
}

/// The relative residual that a backward stable method leaves at order `n`.
pub fn tolerance<T: Element>(n: usize) -> f64 {
    8.0 * (n as f64 + 4.0).sqrt() * epsilon::<T>()
}
