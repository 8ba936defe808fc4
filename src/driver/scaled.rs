//! Real dot products with an exponent of their own, for the sums that leave a kernel's range.

use super::map::evaluate;
use super::reduce::{in_tree, on_views};
use crate::arith::exponent;
use crate::kernel::{Entry, Table};
use crate::math::Op;
use crate::view::{Buffer, View, ViewMut};

/// The number `significand * 2^exponent`.
#[derive(Clone, Copy)]
pub struct Scaled {
    significand: Entry,
    exponent: i32,
}

impl Scaled {
    /// The nearest number of the type, which may be infinite or zero.
    pub fn value(mut self, table: &Table) -> Entry {
        if self.exponent != 0 {
            // Past this the result is the same, and `ldexp` takes no more.
            let limit = 3 * table.format.max_exponent;
            (table.kernels.ldexp)(&mut self.significand, self.exponent.clamp(-limit, limit));
        }
        self.significand
    }

    /// False if a factor was infinite or NaN.
    pub fn is_finite(&self, table: &Table) -> bool {
        table.real().format.leading(&self.significand).is_finite()
    }

    pub fn negated(mut self, table: &Table) -> Self {
        table.format.negate(ViewMut::from_row(&mut self.significand, table.format.size));
        self
    }

    /// The product with a finite real number.
    pub fn times(self, table: &Table, factor: &[u8]) -> Self {
        let (mut factor, own) = (Entry::copy_of(factor), exponent(table.format.leading(factor)));
        (table.kernels.ldexp)(&mut factor, -own);
        let significand = evaluate(table, Op::Mul, [&self.significand, &factor]);
        Self { significand, exponent: self.exponent + own }
    }

    /// The sum with another.
    pub fn plus(self, table: &Table, other: Self) -> Self {
        // A zero's exponent means nothing, and must not push the other term out of range.
        let own = |x: Self| (table.format.leading(&x.significand) != 0.0).then_some(x.exponent);
        let exponent = own(self).max(own(other)).unwrap_or(0);
        let [x, y] =
            [self, other].map(|x| Self { exponent: x.exponent - exponent, ..x }.value(table));
        Self { significand: evaluate(table, Op::Add, [&x, &y]), exponent }
    }
}

/// The dot product of two rows, with no overflow or underflow on the way. An infinity or NaN among
/// the factors gives what it gives in IEEE arithmetic.
///
/// Every term is scaled by the one power of two that puts the largest near the top of the range, so
/// that the most remains if large terms cancel. Each pair of factors shares that power in a way
/// that keeps both in range.
#[cold]
pub fn dot(table: &Table, x: View, y: View) -> Scaled {
    let (format, size) = (&table.format, x.entry_size());
    let leading = |j: usize| [x, y].map(|factor| format.leading(factor.entry(0, j)));
    let (mut special, mut largest) = (0.0, None);
    for [x, y] in (0..x.columns()).map(leading) {
        if !(x.is_finite() && y.is_finite()) {
            special += x * y;
            if special.is_nan() {
                break;
            }
        } else if special == 0.0 && x != 0.0 && y != 0.0 {
            largest = largest.max(Some(exponent(x) + exponent(y)));
        }
    }
    let (0.0, Some(largest)) = (special, largest) else {
        return Scaled { significand: format.entry(special), exponent: 0 };
    };
    // The room above is for the sum, and for the products and sums that callers make of it.
    let top = format.max_exponent - 8 - x.columns().ilog2() as i32;
    let (shift, mut copies) = (top - largest, [x, y].map(Buffer::copy_of));
    let [first, second] = copies.each_mut().map(|copy| copy.bytes_mut().chunks_exact_mut(size));
    for (j, (x, y)) in first.zip(second).enumerate() {
        let [x0, y0] = leading(j);
        let (smaller, larger) = if x0.abs() < y0.abs() { (x, y) } else { (y, x) };
        if x0 != 0.0 && y0 != 0.0 {
            let room = top - exponent(format.leading(smaller));
            let on_smaller = shift.min(room).max(0);
            format.scale_words(smaller, on_smaller);
            format.scale_words(larger, shift - on_smaller);
        }
    }
    let significand = in_tree(table, copies[0].view(), copies[1].view(), &|x, y| {
        let mut sum = Entry::zero(format.size);
        on_views(table.kernels.dot, x, y, &mut sum);
        sum
    });
    Scaled { significand, exponent: -shift }
}
