//! Numbers with an exponent of their own, which carry vectors from one scaling to another.

use super::min_full_exponent;
use crate::dense::copy::indexed;
use crate::dense::operand::in_range;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, max_exponent};
use crate::error::Result;
use ndarray::{Array2, ArrayView, ArrayView2, Dimension, Zip};

/// `significand * 2^exponent`, which neither overflows nor underflows.
#[derive(Clone, Copy, Default)]
pub struct Unbounded<T> {
    pub significand: T,
    pub exponent: i32,
}

impl<T: Element> Unbounded<T> {
    /// The [`order`](Self::order) of zero: below any other, with room to add exponents to it.
    pub const NO_ORDER: i32 = i32::MIN / 4;

    #[inline]
    pub fn new(significand: T, exponent: i32) -> Self {
        Self { significand, exponent }
    }

    /// The exponent of the value.
    #[inline]
    pub fn order(self) -> i32 {
        let size = leading_abs(self.significand);
        if size == 0.0 { Self::NO_ORDER } else { self.exponent + exponent(size) }
    }

    /// The largest order among some values.
    pub fn largest_order<D: Dimension>(values: ArrayView<Self, D>) -> i32 {
        values.fold(Self::NO_ORDER, |top, x| top.max(x.order()))
    }

    /// The value times `2^shift`, as a number of any type.
    #[inline]
    pub fn to<U: Element>(self, shift: i32) -> U {
        // Scaling happens in whichever type has the wider range.
        if max_exponent::<U::Real>() > max_exponent::<T::Real>() {
            ldexp(self.significand.convert(), self.exponent + shift)
        } else {
            ldexp(self.significand, self.exponent + shift).convert()
        }
    }

    /// The same value with a significand of another type.
    #[inline]
    pub fn convert<U: Element>(self) -> Unbounded<U> {
        if max_exponent::<U::Real>() >= max_exponent::<T::Real>() {
            return Unbounded::new(self.significand.convert(), self.exponent);
        }
        let order = self.exponent + exponent(leading_abs(self.significand));
        Unbounded::new(self.to(-order), order)
    }

    pub fn plus(self, other: Self) -> Self {
        match self.order().max(other.order()) {
            Self::NO_ORDER => self,
            order => Self::new(self.to::<T>(-order) + other.to::<T>(-order), order),
        }
    }
}

pub fn unbounded<T: Element>(b: ArrayView2<T>) -> Array2<Unbounded<T>> {
    b.mapv(|x| Unbounded::new(x, 0))
}

/// The values, stored by rows, unless one overflows.
pub fn bounded<T: Element, U: Element>(x: ArrayView2<Unbounded<T>>) -> Result<Array2<U>> {
    in_range(indexed(x, |_, _, x| x.to(0)))
}

/// `2^after * map(2^before * b)`, with an exponent for each row, for a linear `map` in the type `F`.
///
/// Each column reaches `map` with its largest entry near `2^level`. Entries that would lose digits so
/// far below it go through in a pass of their own.
pub fn apply_scaled<T: Element, F: Element>(
    (before, after): (&[i32], &[i32]),
    level: i32,
    b: ArrayView2<Unbounded<T>>,
    map: &dyn Fn(Array2<F>) -> Array2<F>,
) -> Array2<Unbounded<T>> {
    let span = level.min(max_exponent::<F::Real>() / 4) - min_full_exponent::<F>();
    let mut extremes = vec![(i32::MAX, i32::MIN); b.ncols()];
    for (row, shift) in b.outer_iter().zip(before) {
        for ((least, top), x) in
            extremes.iter_mut().zip(row).filter(|(_, x)| !x.significand.is_zero())
        {
            let order = x.order() + shift;
            (*least, *top) = (order.min(*least), order.max(*top));
        }
    }
    let shifts = Vec::from_iter(
        extremes.iter().map(|&(least, top)| if least > top { 0 } else { level - top }),
    );
    let is_split = extremes.iter().any(|&(least, top)| least < top && top - least > span);
    let is_late = |i: usize, k: usize, x: Unbounded<T>| {
        is_split && x.order() + before[i] + shifts[k] < level - span
    };

    let image =
        map(indexed(
            b,
            |i, k, x| if is_late(i, k, x) { F::zero() } else { x.to(before[i] + shifts[k]) },
        ));
    let mut x = indexed(image.view(), |j, k, x| Unbounded::new(x, after[j] - shifts[k]).convert());
    if is_split {
        let rest = indexed(b, |i, k, x| if is_late(i, k, x) { x } else { Unbounded::default() });
        let rest = apply_scaled((before, after), level, rest.view(), map);
        Zip::from(&mut x).and(&rest).for_each(|x, &rest| *x = x.plus(rest));
    }
    x
}
