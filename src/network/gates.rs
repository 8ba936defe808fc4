//! The error-free transformations that networks are made of.

use crate::arith::Arith;

/// The rounded sum and its exact error (Knuth).
#[inline(always)]
pub fn two_sum<A: Arith>(a: A, x: A::V, y: A::V) -> (A::V, A::V) {
    a.step(
        #[inline(always)]
        || {
            let sum = a.add(x, y);
            let y_part = a.sub(sum, x);
            let x_part = a.sub(sum, y_part);
            (sum, a.add(a.sub_aside(x, x_part), a.sub_aside(y, y_part)))
        },
    )
}

/// [`two_sum`] where `x` is a multiple of the last place of `y`, as when it is the larger (Dekker).
#[inline(always)]
pub fn fast_two_sum<A: Arith>(a: A, x: A::V, y: A::V) -> (A::V, A::V) {
    a.step(
        #[inline(always)]
        || {
            let sum = a.add(x, y);
            (sum, a.sub_aside(y, a.sub(sum, x)))
        },
    )
}

/// The rounded product and its exact error.
#[inline(always)]
pub fn two_product<A: Arith>(a: A, x: A::V, y: A::V) -> (A::V, A::V) {
    a.step(
        #[inline(always)]
        || {
            let product = a.mul(x, y);
            (product, a.mul_add(x, y, a.neg(product)))
        },
    )
}

/// Runs gates in place on named wires, left to right.
///
/// `T(x, y)` is [`two_sum`], `F(x, y)` is [`fast_two_sum`] and `A(x, y)` adds `y` to `x`.
/// `P(p, e = x * y)` is [`two_product`] and `M(p = x * y)` the rounded product alone.
#[cfg_attr(feature = "internals", doc(hidden), macro_export)]
macro_rules! gates {
    ($a:ident: $($gate:ident $wires:tt)*) => { $(gates!(@$gate $a $wires);)* };
    (@T $a:ident ($x:ident, $y:ident)) => { let ($x, $y) = two_sum($a, $x, $y); };
    (@F $a:ident ($x:ident, $y:ident)) => { let ($x, $y) = fast_two_sum($a, $x, $y); };
    (@A $a:ident ($x:ident, $y:ident)) => { let $x = $a.add($x, $y); };
    (@P $a:ident ($p:ident, $e:ident = $x:ident * $y:ident)) => { let ($p, $e) = two_product($a, $x, $y); };
    (@M $a:ident ($p:ident = $x:ident * $y:ident)) => { let $p = $a.mul($x, $y); };
}
pub(super) use gates;
