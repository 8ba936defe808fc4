//! Copies of a matrix, in the type and layout that a routine works in.

use super::operand::Part;
use crate::blas;
use crate::element::Element;
use crate::element::size::ldexp;
use crate::view::{View, ViewMut};
use bytemuck::cast_slice;
use ndarray::{Array, Array2, ArrayView2, Dimension, Order, s};
use std::any::{Any, TypeId};

/// A part of a matrix as another type, with zeros for the rest.
pub fn copy<S: Element, T: Element>(a: ArrayView2<S>, part: Part, order: Order) -> Array2<T> {
    if order.is_column_major() && part == Part::Whole {
        return copy(a.t(), part, Order::RowMajor).reversed_axes();
    }
    let is_same = TypeId::of::<S>() == TypeId::of::<T>();
    if let (Some(entries), Part::Whole) = (a.as_slice(), part) {
        let entries = if is_same {
            cast_slice(entries).to_vec()
        } else {
            entries.iter().map(|x| x.convert()).collect()
        };
        return Array2::from_shape_vec(a.dim(), entries).expect("as many entries");
    }
    let mut copy = blas::zeros::<S>(a.dim(), order);
    ViewMut::of(&mut copy).copy_part_from(View::of(&a), part.trapezoid());
    converted(copy)
}

/// Converts an array, which costs no copy if the type stays.
pub fn converted<S: Element, T: Element, D: Dimension + 'static>(x: Array<S, D>) -> Array<T, D> {
    let mut x = Some(x);
    match (&mut x as &mut dyn Any).downcast_mut::<Option<Array<T, D>>>() {
        Some(same) => same.take(),
        None => x.map(|x| x.mapv(S::convert)),
    }
    .expect("it was just put there")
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
