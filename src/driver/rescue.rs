//! The entries of a product whose sums left the range, taken again with an exponent of their own.
//!
//! Kernels sum `A B` before `alpha` is applied. A sum may overflow where its terms cancel or `alpha`
//! is small, and lose digits to underflow where `alpha` is large. Whether an entry is taken again
//! depends on its own row, column and sum alone, and so not on how C was cut into tiles.

use super::map::evaluate;
use super::scaled::{self, Scaled};
use super::{Conjugate, Gemm, Scalar};
use crate::arith::exp2i;
use crate::kernel::{Entry, Table};
use crate::math::Op;
use crate::view::{View, ViewMut};
use std::cell::OnceCell;

/// An `alpha` below this magnifies underflow by less than the bound on the error allows for.
const HARMLESS: f64 = 4.0;

impl Gemm<'_> {
    /// The larger part of `alpha`, or 1 if that is zero or not finite: then no result has digits.
    #[inline]
    fn alpha_size(&self) -> f64 {
        let Scalar::Other(alpha) = self.update.alpha else { return 1.0 };
        let [re, im] = self.table.format.leading_parts(alpha);
        if re.is_finite() && im.is_finite() && (re, im) != (0.0, 0.0) {
            re.abs().max(im.abs())
        } else {
            1.0
        }
    }

    /// Whether `alpha` can bring a sum that has underflowed into the range of full precision.
    #[inline]
    pub(super) fn magnifies_underflow(&self) -> bool {
        self.alpha_size() >= HARMLESS
    }

    /// Whether a sum may be out of range although `alpha` times it is not.
    pub fn alpha_shifts_the_range(&self) -> bool {
        !(1.0..HARMLESS).contains(&self.alpha_size())
    }
}

/// [`Gemm::finish`] for sums of which some may be out of range.
pub fn update(mut product: Gemm, mut sums: ViewMut) {
    let ((m, k, n), table) = (product.shape(), product.table);
    let format = &table.format;
    // Each term loses a few of the smallest subnormals at most, which a sum above this cannot feel.
    let tiny =
        if product.magnifies_underflow() { exp2i(format.full_precision) * k as f64 } else { 0.0 };
    let least_exponents = OnceCell::new();
    let has_underflowed = |i: usize, j: usize| {
        let lines = least_exponents.get_or_init(|| vec![OnceCell::new(); m + n]);
        let least = |index: usize, line: View| {
            *lines[index].get_or_init(|| format.exponent_range(line).map(|range| *range.start()))
        };
        let both = least(i, product.a.view.row(i)).zip(least(m + j, product.b.view.column(j)));
        both.is_some_and(|(x, y)| x + y < format.full_precision)
    };
    let (mut rescued, parts) = (Vec::new(), if table.parts.is_some() { 2 } else { 1 });
    for i in 0..m {
        for j in 0..n {
            let leading = &format.leading_parts(sums.view().entry(i, j))[..parts];
            let is_finite = leading.iter().all(|part| part.is_finite());
            if is_finite && !(leading.iter().any(|part| part.abs() < tiny) && has_underflowed(i, j))
            {
                continue;
            }
            let sum = scaled_sum(&product, i, j);
            if product.alpha_size() != 1.0 && sum.iter().flatten().all(|part| part.is_finite(table))
            {
                rescued.push((i, j, times_alpha(&product, sum)));
                sums.entry_mut(i, j).fill(0);
            } else {
                sums.entry_mut(i, j).copy_from_slice(&value(table, sum));
            }
        }
    }
    product.update.apply(table, sums.view(), product.c.view_mut());
    for (i, j, term) in rescued {
        let entry = product.c.entry_mut(i, j);
        entry.copy_from_slice(&evaluate(table, Op::Add, [entry, &term]));
    }
}

/// The real part of a number, and the imaginary part of a complex one.
type Parts = [Option<Scaled>; 2];

/// The parts of `(x0 + i x1) (y0 + i y1)`, given the product of part `p` of x and part `q` of y.
fn complex_product(real: &Table, product: impl Fn(usize, usize) -> Scaled) -> Parts {
    let re = product(0, 0).plus(real, product(1, 1).negated(real));
    [Some(re), Some(product(0, 1).plus(real, product(1, 0)))]
}

fn scaled_sum(product: &Gemm, i: usize, j: usize) -> Parts {
    let (row, column) = (product.a.view.row(i), product.b.view.column(j));
    let Some(real) = product.table.parts else {
        return [Some(scaled::dot(product.table, row, column)), None];
    };
    let flips = |part: usize, conjugate| part == 1 && conjugate == Conjugate::Yes;
    complex_product(real, |p, q| {
        let sum = scaled::dot(real, row.parts()[p], column.parts()[q]);
        if flips(p, product.a.conjugate) == flips(q, product.b.conjugate) {
            sum
        } else {
            sum.negated(real)
        }
    })
}

fn times_alpha(product: &Gemm, sum: Parts) -> Entry {
    let (table, real) = (product.table, product.table.real());
    let alpha = product.update.alpha.value(&table.format);
    let times =
        |sum: Scaled, q: usize| sum.times(real, &alpha[q * real.format.size..][..real.format.size]);
    match sum {
        [Some(re), Some(im)] => value(table, complex_product(real, |p, q| times([re, im][p], q))),
        [re, _] => value(table, [re.map(|re| times(re, 0)), None]),
    }
}

fn value(table: &Table, parts: Parts) -> Entry {
    let (mut number, real) = (Entry::zero(table.format.size), table.real());
    for (place, part) in number.chunks_exact_mut(real.format.size).zip(parts.into_iter().flatten())
    {
        place.copy_from_slice(&part.value(real));
    }
    number
}
