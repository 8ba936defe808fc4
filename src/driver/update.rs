//! The last step of a product: `C = alpha S + beta C`, for the sums S.

use super::map::Map;
use super::map::Operand::{Array, Output, Value};
use super::{Gemm, rescue};
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::{Entry, Format, Table};
use crate::math::Op;
use crate::view::{View, ViewMut};

/// `alpha` or `beta`, with the values that save work told apart.
#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    /// As `beta`, it overwrites even NaN.
    Zero,
    One,
    MinusOne,
    Other(&'a [u8]),
}

impl<'a> Scalar<'a> {
    /// A factor of the sums. A zero is no shortcut there, and keeps its sign.
    #[inline]
    pub fn alpha(format: &Format, number: &'a [u8]) -> Self {
        match format.as_word(number) {
            Some(1.0) => Self::One,
            Some(-1.0) => Self::MinusOne,
            _ => Self::Other(number),
        }
    }

    /// A factor of the old C.
    #[inline]
    pub fn beta(format: &Format, number: &'a [u8]) -> Self {
        if format.as_word(number) == Some(0.0) { Self::Zero } else { Self::alpha(format, number) }
    }

    pub fn value(self, format: &Format) -> Entry {
        match self {
            Self::Zero => format.entry(0.0),
            Self::One => format.entry(1.0),
            Self::MinusOne => format.entry(-1.0),
            Self::Other(number) => Entry::copy_of(number),
        }
    }
}

/// The scalars of a product.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub alpha: Scalar<'a>,
    pub beta: Scalar<'a>,
}

impl Update<'_> {
    /// `C = S`.
    pub const OVERWRITE: Self = Self { alpha: Scalar::One, beta: Scalar::Zero };

    #[inline]
    pub fn overwrites(self) -> bool {
        matches!(self, Self { alpha: Scalar::One, beta: Scalar::Zero })
    }

    /// `C = beta C`.
    fn scale(self, table: &Table, mut c: ViewMut) {
        match self.beta {
            Scalar::One => {}
            Scalar::Zero => c.fill(&Entry::zero(table.format.size)),
            beta => {
                Map::new(table, Op::Mul, [Output, Value(&beta.value(&table.format))]).run_here(c)
            }
        }
    }

    /// `C = alpha S + beta C`, as it stands.
    pub(super) fn apply(self, table: &Table, sums: View, mut c: ViewMut) {
        if self.overwrites() {
            return c.copy_from(sums);
        }
        let (sums, alpha) = (Array(sums), || self.alpha.value(&table.format));
        if let Scalar::Zero = self.beta {
            return Map::new(table, Op::Mul, [sums, Value(&alpha())]).run_here(c);
        }
        self.scale(table, c.view_mut());
        match self.alpha {
            Scalar::One => Map::new(table, Op::Add, [Output, sums]).run_here(c),
            Scalar::MinusOne => Map::new(table, Op::Sub, [Output, sums]).run_here(c),
            _ => Map::new(table, Op::MulAdd, [sums, Value(&alpha()), Output]).run_here(c),
        }
    }
}

impl Gemm<'_> {
    /// `C = beta C`.
    pub fn scale(self) {
        self.in_rectangles(&|_, _, piece| piece.update.scale(piece.table, piece.c));
    }

    /// Updates a rectangle, given its sums row by row as a kernel left them.
    #[inline]
    pub fn finish(self, sums: &mut [u8], all_finite: bool) {
        let sums = ViewMut::from_bytes(sums, self.c.dim(), self.c.entry_size());
        if all_finite && !self.magnifies_underflow() {
            self.update.apply(self.table, sums.view(), self.c);
        } else {
            rescue::update(self, sums);
        }
    }

    /// Updates the part to compute, given the sums of all of C as an inner product left them.
    pub fn add_sums(self, sums: View) {
        self.in_rectangles(&|top, left, piece| {
            let sums = sums.block(top..top + piece.c.rows(), left..left + piece.c.columns());
            if !piece.alpha_shifts_the_range() {
                return piece.update.apply(piece.table, sums, piece.c);
            }
            let mut scratch = Scratch::take(Slot::Sums);
            let all_finite = piece.table.format.all_finite(sums);
            piece.finish(sums.copy_to(scratch.bytes(sums.len() * sums.entry_size())), all_finite);
        });
    }
}
