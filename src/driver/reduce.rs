//! Reductions of vectors, in a tree whose shape depends on the length alone.

use super::map::gather;
use super::threads;
use crate::arith::Backend;
use crate::kernel::Number;
use crate::kernel::map::{Map, Source};
use crate::kernel::reduce::Reduce;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Basic;
use ndarray::{ArrayView1, Axis};

/// The most terms that go to a kernel at once.
const LEAF: usize = 4096;

/// Adds up what `leaf` makes of matching pieces of `x` and `y`.
pub fn in_tree<S: Sync, T: Number>(
    x: ArrayView1<S>,
    y: ArrayView1<S>,
    leaf: &(dyn Fn(ArrayView1<S>, ArrayView1<S>) -> T + Sync),
) -> T {
    if x.len() <= LEAF {
        return leaf(x, y);
    }
    let middle = (x.len() / 2).next_multiple_of(LEAF);
    let ((x0, x1), (y0, y1)) = (x.split_at(Axis(0), middle), y.split_at(Axis(0), middle));
    let (front, back) = threads::join(
        x.len().saturating_mul(T::COST),
        || in_tree(x0, y0, leaf),
        || in_tree(x1, y1, leaf),
    );
    front + back
}

/// Runs a kernel on vectors of any stride, on this thread.
pub fn on_views<S: Number, T>(
    backend: Backend,
    kernel: Reduce<S, T>,
    x: ArrayView1<S>,
    y: ArrayView1<S>,
) -> T {
    if let (Some(x), Some(y)) = (x.to_slice(), y.to_slice()) {
        return kernel(backend, x, y);
    }
    let mut scratch = Scratch::take(Slot::Gathered);
    let (front, back) = scratch.slice(2 * x.len()).split_at_mut(x.len());
    let same = x.as_ptr() == y.as_ptr() && x.strides() == y.strides();
    let x = x.to_slice().unwrap_or_else(|| gather(x, front));
    kernel(backend, x, if same { x } else { y.to_slice().unwrap_or_else(|| gather(y, back)) })
}

/// The sum of products where a kernel's was not finite.
#[cold]
pub fn careful_sum<S: Number, T: Number + From<S>>(
    terms: impl Iterator<Item = (S, S)> + Clone,
) -> T {
    let mut special = 0.0;
    for (x, y) in terms.clone().filter(|(x, y)| !(x.is_finite() && y.is_finite())) {
        special += x.leading_f64() * y.leading_f64();
        if special.is_nan() {
            break;
        }
    }
    let mut sum: T = num_traits::cast(special).expect("a float");
    for (x, y) in terms {
        if !sum.is_finite() {
            break;
        }
        sum = Into::<T>::into(x).mul_add(y.into(), sum);
    }
    sum
}

/// The sum over a kernel's terms, each of which is the product of the two `factors`.
fn total<S: Number, T: Number + From<S>>(
    kernel: Reduce<S, T>,
    x: ArrayView1<S>,
    y: ArrayView1<S>,
    factors: fn((&S, &S)) -> (S, S),
) -> T {
    let backend = Backend::current();
    in_tree(x, y, &|x, y| match on_views(backend, kernel, x, y) {
        sum if sum.is_finite() => sum,
        _ => careful_sum(x.iter().zip(&y).map(factors)),
    })
}

/// The dot product, by a kernel for [`Product`](crate::kernel::reduce::Product).
pub fn dot<S: Number, T: Number + From<S>>(
    kernel: Reduce<S, T>,
    x: ArrayView1<S>,
    y: ArrayView1<S>,
) -> T {
    total(kernel, x, y, |(&x, &y)| (x, y))
}

/// The sum, by a kernel for [`Value`](crate::kernel::reduce::Value).
pub fn sum<S: Number, T: Number + From<S>>(kernel: Reduce<S, T>, x: ArrayView1<S>) -> T {
    total(kernel, x, x, |(&x, _)| (x, S::one()))
}

/// The sum of magnitudes.
pub fn absolute_sum<T: Number>(x: ArrayView1<T>) -> T {
    total(T::kernels().absolute_sum, x, x, |(&x, _)| (x.abs(), T::one()))
}

/// Whether a sum of so many squares has neither overflowed nor lost digits to underflow.
pub fn squares_are_safe<T: Number>(squares: T, terms: usize) -> bool {
    squares.is_finite()
        && squares.leading_f64()
            >= T::min_positive_value().leading_f64() / T::epsilon().leading_f64() * terms as f64
}

/// The Euclidean norm, by a kernel for products. It is scaled only if the squares leave the range.
pub fn norm<S: Number, T: Number + From<S>>(kernel: Reduce<S, T>, x: ArrayView1<S>) -> T {
    let backend = Backend::current();
    let squares = in_tree(x, x, &|x, y| on_views(backend, kernel, x, y));
    if squares_are_safe(squares, x.len()) {
        return squares.sqrt();
    }
    let larger = |largest: f64, x: &S| {
        if x.is_nan() {
            f64::NAN
        } else if x.leading_f64().abs() > largest {
            x.leading_f64().abs()
        } else {
            largest
        }
    };
    let largest = x.fold(0.0, larger);
    if largest == 0.0 || !largest.is_finite() {
        return num_traits::cast(largest).expect("a float");
    }
    let least = S::min_positive_value().leading_f64();
    let power = f64::from_bits(largest.to_bits() >> 52 << 52).clamp(least, least.recip());
    let [down, up]: [S; 2] =
        [power.recip(), power].map(|factor| num_traits::cast(factor).expect("a float"));
    let squares = in_tree(x, x, &|x, _| {
        let mut scratch = Scratch::take(Slot::Gathered);
        let scaled = gather(x, scratch.slice(x.len()));
        S::apply(
            backend,
            Map::Basic(Basic::Mul),
            [Source::Output, Source::Value(down), Source::Output],
            scaled,
        );
        kernel(backend, scaled, scaled)
    });
    squares.sqrt() * up.into()
}
