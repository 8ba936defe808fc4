//! The description of a matrix product.

use super::{Scalar, Update};
use crate::kernel::{Format, Table};
use crate::view::{Trapezoid, View, ViewMut};
use std::ops::Range;

/// Whether a matrix is used as it is, or with each entry conjugated. Real matrices ignore it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conjugate {
    /// As it is.
    No,
    /// Conjugated. On a transposed view this gives the Hermitian transpose.
    Yes,
}

impl Conjugate {
    /// Applies this to a matrix in place.
    pub(crate) fn apply_to(self, format: &Format, matrix: ViewMut) {
        if self == Self::Yes && matrix.entry_size() > format.part_size() {
            let [_, imaginary] = matrix.parts();
            format.negate(imaginary);
        }
    }
}

/// A factor of a product.
#[derive(Clone, Copy)]
pub struct Factor<'a> {
    pub view: View<'a>,
    pub conjugate: Conjugate,
}

impl<'a> From<View<'a>> for Factor<'a> {
    #[inline]
    fn from(view: View<'a>) -> Self {
        Self { view, conjugate: Conjugate::No }
    }
}

impl Factor<'_> {
    #[inline]
    pub fn transposed(self) -> Self {
        Self { view: self.view.transposed(), ..self }
    }

    #[inline]
    pub fn block(self, rows: Range<usize>, columns: Range<usize>) -> Self {
        Self { view: self.view.block(rows, columns), ..self }
    }
}

/// The product `C = alpha A B + beta C`, or a block of it. The shapes have been checked.
pub struct Gemm<'a> {
    /// The type of C and the scalars. Only `accurate` has narrower factors.
    pub table: &'a Table,
    pub a: Factor<'a>,
    pub b: Factor<'a>,
    pub c: ViewMut<'a>,
    pub update: Update<'a>,
    /// The part of C to compute, if not all. The rest is neither read nor written.
    pub part: Option<Trapezoid>,
}

impl<'a> Gemm<'a> {
    /// `C = A B`.
    #[inline]
    pub fn new(
        table: &'a Table,
        a: impl Into<Factor<'a>>,
        b: impl Into<Factor<'a>>,
        c: ViewMut<'a>,
    ) -> Self {
        Self { table, a: a.into(), b: b.into(), c, update: Update::OVERWRITE, part: None }
    }

    /// The same product with these scalars.
    #[inline]
    pub fn with(self, alpha: Scalar<'a>, beta: Scalar<'a>) -> Self {
        Self { update: Update { alpha, beta }, ..self }
    }

    /// The same product, for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Gemm<'_> {
        Gemm { c: self.c.view_mut(), ..*self }
    }

    /// `(m, k, n)`.
    #[inline]
    pub fn shape(&self) -> (usize, usize, usize) {
        (self.c.rows(), self.a.view.columns(), self.c.columns())
    }

    /// The same product, as `C^T = B^T A^T`.
    #[inline]
    pub fn transposed(self) -> Self {
        let (a, b, c) = (self.b.transposed(), self.a.transposed(), self.c.transposed());
        Self { a, b, c, part: self.part.map(Trapezoid::transposed), ..self }
    }

    /// Finishes a product with no terms. Transposes one with too few columns to fill the lanes.
    #[inline]
    pub fn oriented(self) -> Option<Self> {
        let (m, k, n) = self.shape();
        if m == 0 || k == 0 || n == 0 {
            self.scale();
            return None;
        }
        let padded =
            |rows: usize, columns: usize| rows as u128 * columns.next_multiple_of(16) as u128;
        Some(if 4 * padded(n, m) >= 3 * padded(m, n) { self } else { self.transposed() })
    }
}
