//! Copies of a matrix, in the type and layout that a routine works in.

use super::operand::Part;
use crate::element::Element;
use crate::element::size::ldexp;
use ndarray::{Array, Array2, ArrayView2, Axis, Dimension, Order, ShapeBuilder, s};

/// The width of the strips in which a copy is transposed, so that each cache line is read once.
const STRIP: usize = 8;

/// A part of a matrix as another type, with zeros for the rest. A triangle is stored by columns.
pub fn copy<S: Element, T: Element>(a: ArrayView2<S>, part: Part, order: Order) -> Array2<T> {
    if part == Part::Whole && order.is_row_major() {
        return copy(a.t(), part, Order::ColumnMajor).reversed_axes();
    } else if part == Part::Whole && a.t().is_standard_layout() {
        return a.mapv(S::convert);
    }
    let mut copy = Array2::zeros(a.dim().f());
    let strips = copy.axis_chunks_iter_mut(Axis(1), STRIP).zip(a.axis_chunks_iter(Axis(1), STRIP));
    for (index, (mut to, from)) in strips.enumerate() {
        let first = index * STRIP;
        for i in part.top(first)..a.nrows() {
            let width =
                if part == Part::Lower { from.ncols().min(i + 1 - first) } else { from.ncols() };
            (0..width).for_each(|j| to[[i, j]] = from[[i, j]].convert());
        }
    }
    copy
}

/// Converts an array, which costs no copy if the type stays.
pub fn converted<S: Element, T: Element, D: Dimension>(x: Array<S, D>) -> Array<T, D> {
    x.mapv_into_any(S::convert)
}

/// `entry(i, j, a[[i, j]])` for each entry, stored by rows.
pub fn indexed<S: Copy, T>(a: ArrayView2<S>, entry: impl Fn(usize, usize, S) -> T) -> Array2<T> {
    Array2::from_shape_fn(a.dim(), |(i, j)| entry(i, j, a[[i, j]]))
}

pub fn adjoint<T: Element>(a: ArrayView2<T>) -> Array2<T> {
    indexed(a.t(), |_, _, x| x.conjugate())
}

/// The upper triangle of `a`, times `2^exponent`.
pub fn upper<T: Element>(a: ArrayView2<T>, exponent: i32) -> Array2<T> {
    indexed(a, |i, j, x| if i <= j { ldexp(x, exponent) } else { T::zero() })
}

/// The lower triangle of `a`, with ones on the diagonal.
pub fn unit_lower<T: Element>(a: ArrayView2<T>) -> Array2<T> {
    indexed(a, |i, j, x| if i > j { x } else { T::from_double(f64::from(i == j)) })
}

/// `top` over rows of zeros, `m` rows in all.
pub fn padded<S: Element, T: Element>(top: ArrayView2<S>, m: usize) -> Array2<T> {
    let mut a = Array2::zeros((m, top.ncols()));
    a.slice_mut(s![..top.nrows(), ..]).zip_mut_with(&top, |to, &from| *to = from.convert());
    a
}

/// The matrix whose row `order[i]` is row `i` of `b`.
pub fn scattered<T: Element>(b: ArrayView2<T>, order: &[usize]) -> Array2<T> {
    let mut x = Array2::zeros(b.dim());
    for (row, &index) in b.outer_iter().zip(order) {
        x.row_mut(index).assign(&row);
    }
    x
}
