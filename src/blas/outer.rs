//! The outer product under every update of rank one or two.

use super::general::product;
use super::{Conjugate, Triangle};
use crate::driver::map::Map;
use crate::driver::map::Operand::{Array, Output, Value};
use crate::driver::{Factor, Scalar};
use crate::kernel::Table;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Op;
use crate::view::{View, ViewMut};

/// `A += alpha x y^T`, on all of A or one triangle. Both vectors are rows.
pub fn add(
    table: &Table,
    alpha: &[u8],
    x: View,
    y: Factor,
    a: ViewMut,
    triangle: Option<Triangle>,
) {
    let (format, size) = (&table.format, table.format.size);
    let is_one = matches!(Scalar::alpha(format, alpha), Scalar::One);
    if !is_one && !format.can_multiply(alpha, x) {
        // A product applies `alpha` wherever that keeps an entry in range.
        return product(table, alpha, [x.transposed().into(), y], &format.entry(1.0), a, triangle);
    }
    let mut scratch = Scratch::take(Slot::Sums);
    let (first, second) =
        scratch.bytes((x.len() + y.view.len()) * size).split_at_mut(x.len() * size);
    let mut scaled = ViewMut::from_row(first, size);
    Map::new(table, Op::Mul, [Value(alpha), Array(x)]).run(scaled.view_mut());
    let mut row = y.view;
    if table.parts.is_some() && y.conjugate == Conjugate::Yes {
        let mut copy = ViewMut::from_row(row.copy_to(second), size);
        y.conjugate.apply_to(format, copy.view_mut());
        row = copy.into_view();
    }
    let [x, y] = [scaled.view().transposed(), row].map(|vector| Array(vector.broadcast(a.dim())));
    Map::new(table, Op::MulAdd, [x, y, Output]).within(triangle.map(Into::into)).run(a);
}
