//! Scaling of rows and columns by their largest entries.

use super::Unbounded;
use crate::dense::copy::{copy, indexed};
use crate::dense::operand::{Part, largest};
use crate::driver::sizes;
use crate::element::Element;
use crate::element::size::{exponent, ldexp};
use crate::error::Result;
use crate::kernel::Format;
use crate::view::View;
use ndarray::{Array2, ArrayView2, Order};
use std::ops::Deref;

/// The sizes of a matrix's entries, which scalings and error bounds are made from.
pub struct Sizes {
    /// Stored by rows.
    pub sizes: Array2<f64>,
    /// The largest size in each row.
    pub row_sizes: Vec<f64>,
}

/// A finite matrix with its [`Sizes`].
pub struct Measured<'a, T> {
    pub entries: ArrayView2<'a, T>,
    sizes_of_entries: Sizes,
}

impl<'a, T: Element> Measured<'a, T> {
    pub fn new(entries: ArrayView2<'a, T>) -> Result<Self> {
        let sizes = Sizes::of(&T::table().format, View::of(&entries));
        if !sizes.row_sizes.iter().all(|size| size.is_finite()) {
            largest(entries, Part::Whole)?;
        }
        Ok(Self { entries, sizes_of_entries: sizes })
    }
}

impl<T> Deref for Measured<'_, T> {
    type Target = Sizes;

    fn deref(&self) -> &Sizes {
        &self.sizes_of_entries
    }
}

impl Sizes {
    fn of(format: &Format, a: View) -> Self {
        let sizes =
            Array2::from_shape_vec(a.dim(), sizes::of_entries(format, a)).expect("as many entries");
        // As integers, NaN sorts above infinity.
        let row_sizes = sizes.outer_iter().map(|row| row.fold(0, |size, x| x.to_bits().max(size)));
        Self { row_sizes: row_sizes.map(f64::from_bits).collect(), sizes }
    }

    /// The sizes in one row.
    pub fn row(&self, i: usize) -> &[f64] {
        self.sizes.row(i).to_slice().expect("it is stored by rows")
    }

    /// The exponent of the largest entry.
    pub fn order(&self) -> i32 {
        exponent(self.row_sizes.iter().copied().fold(0.0, f64::max))
    }
}

/// Powers of two for rows and columns: entry `(i, j)` is multiplied by `2^(rows[i] + columns[j])`.
#[derive(Clone)]
pub struct Scaling {
    pub rows: Vec<i32>,
    pub columns: Vec<i32>,
}

impl Scaling {
    /// One power for all, which brings the largest entry near 1.
    pub fn uniform(a: &Sizes) -> Self {
        Self { rows: vec![-a.order(); a.sizes.nrows()], columns: vec![0; a.sizes.ncols()] }
    }

    /// Brings the largest entry of each row near 1, and then that of each column (`geequb`).
    pub fn equilibrating(a: &Sizes) -> Self {
        Self::with_rows(a, a.row_sizes.iter().map(|&size| -exponent(size)).collect())
    }

    /// Brings the largest entry of each column near 1, and scales all rows alike.
    pub fn by_columns(a: &Sizes) -> Self {
        Self::with_rows(a, Self::uniform(a).rows)
    }

    /// Keeps the scaling of the columns, and brings the largest entry of each row near 1.
    pub fn then_rows(&self, a: &Sizes) -> Self {
        let shift = |(i, &own): (usize, &i32)| {
            largest_order(a.row(i), &self.columns).map_or(own, |order| -order)
        };
        Self {
            rows: self.rows.iter().enumerate().map(shift).collect(),
            columns: self.columns.clone(),
        }
    }

    /// Brings the largest entry of each column near 1, after this scaling of the rows.
    fn with_rows(a: &Sizes, rows: Vec<i32>) -> Self {
        let mut largest = vec![0.0; a.sizes.ncols()];
        for (i, &shift) in rows.iter().enumerate() {
            let (first, second) = halves(shift);
            for (largest, size) in largest.iter_mut().zip(a.row(i)) {
                let size = size * first * second;
                *largest = if size > *largest { size } else { *largest };
            }
        }
        let order = |(j, largest): (usize, f64)| {
            if largest.is_normal() {
                return exponent(largest);
            }
            // The products underflowed, or the column is zero.
            largest_order(a.sizes.column(j), &rows).unwrap_or(0)
        };
        Self {
            columns: largest.into_iter().enumerate().map(|column| -order(column)).collect(),
            rows,
        }
    }

    /// Whether three quarters of each scaled row are within `2^16` of 1. No other scaling can then
    /// make the matrix much better conditioned.
    pub fn is_flat(&self, a: &Sizes) -> bool {
        let floors = Vec::from_iter(self.columns.iter().map(|shift| ldexp(1.0, -16 - shift)));
        self.rows.iter().enumerate().all(|(i, &shift)| {
            let (first, second) = halves(shift);
            let large = a
                .row(i)
                .iter()
                .zip(&floors)
                .filter(|&(size, &floor)| size * first * second > floor);
            4 * large.count() >= 3 * floors.len()
        })
    }

    /// The scaled matrix times `2^lift`, as any type, stored by rows.
    pub fn apply<T: Element, U: Element>(&self, a: ArrayView2<T>, lift: i32) -> Array2<U> {
        if self.rows.iter().all(|&shift| shift == -lift)
            && self.columns.iter().all(|&shift| shift == 0)
        {
            return copy(a, Part::Whole, Order::RowMajor);
        }
        indexed(a, |i, j, x| Unbounded::new(x, lift).to(self.rows[i] + self.columns[j]))
    }
}

/// The largest exponent in a line of sizes, each with its shift, unless all are zero.
fn largest_order<'a>(sizes: impl IntoIterator<Item = &'a f64>, shifts: &[i32]) -> Option<i32> {
    let entries = sizes.into_iter().zip(shifts).filter(|(size, _)| **size > 0.0);
    entries.map(|(&size, shift)| exponent(size) + shift).max()
}

/// `2^shift` as two factors, each of which an `f64` can hold.
fn halves(shift: i32) -> (f64, f64) {
    (ldexp(1.0, shift / 2), ldexp(1.0, shift - shift / 2))
}

/// The distance from the least of some exponents to the greatest.
pub fn spread(exponents: &[i32]) -> i32 {
    exponents.iter().max().zip(exponents.iter().min()).map_or(0, |(most, least)| most - least)
}
