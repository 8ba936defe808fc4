//! Steps of the complex functions that are much cheaper as one kernel than as several.

use super::series::add_product;
use super::steps::only_where;
use super::trigonometric::sin_cos;
use crate::arith::{Simd, exp2i};
use crate::math::arithmetic::check;
use crate::math::words::{normalise, single};
use crate::network::resize;

/// A step from `N` numbers of `K` words to `M`. It gives NaN for the lanes that it cannot do.
pub trait Fused<const K: usize, const N: usize, const M: usize>: Copy {
    /// Must be `#[inline(always)]`.
    fn compute<A: Simd<Word = f64>>(self, a: A, args: [[A::V; K]; N]) -> [[A::V; K]; M];
}

/// The sine and the cosine, from one reduction of the angle. `L` is `K + 1`.
#[derive(Clone, Copy)]
pub struct SinCos<const L: usize>;

impl<const K: usize, const L: usize> Fused<K, 1, 2> for SinCos<L> {
    #[inline(always)]
    fn compute<A: Simd<Word = f64>>(self, a: A, [x]: [[A::V; K]; 1]) -> [[A::V; K]; 2] {
        sin_cos::<A, K, L>(a, x)
    }
}

/// `x y + z w` plus a constant, summed in `L` words. It leaves the lanes where too much cancels.
#[derive(Clone, Copy)]
pub struct SumOfProducts<const L: usize>(pub f64);

impl<const K: usize, const L: usize> Fused<K, 4, 1> for SumOfProducts<L> {
    #[inline(always)]
    fn compute<A: Simd<Word = f64>>(self, a: A, [x, y, z, w]: [[A::V; K]; 4]) -> [[A::V; K]; 1] {
        let constant = a.number(self.0);
        let sum = add_product::<A, L>(a, single(a, constant), resize(a, x), resize(a, y));
        let sum = normalise(a, add_product(a, sum, resize(a, z), resize(a, w)));
        let (first, second) = (a.mul(x[0], y[0]), a.mul(z[0], w[0]));
        let (sum, _) = check::<A, K>(
            a,
            resize(a, sum),
            #[inline(always)]
            || a.add(a.add(constant, first), second),
        );
        // Five words have no guard word, but are themselves the guard of four.
        let absorbed = a.number(exp2i(if L > K { -40 } else { -8 }));
        let least = a.mul(a.add(a.abs(first), a.abs(second)), absorbed);
        [only_where(a, a.not(a.less(a.abs(sum[0]), least)), sum)]
    }
}
