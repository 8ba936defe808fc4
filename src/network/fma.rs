//! Kouya's fused multiply-add: gather the terms of each weight, then normalise.

use super::by_words;
use super::gates::{fast_two_sum, gates, two_product, two_sum};
use crate::arith::Arith;

/// `x * y + c` in 17, 72 or 176 operations, within 34, 184 or 812 `u^K (|xy| + |c|)`.
/// Swapping `x` and `y` gives the same bits.
#[inline(always)]
pub fn fma<A: Arith, const K: usize>(a: A, x: [A::V; K], y: [A::V; K], c: [A::V; K]) -> [A::V; K] {
    let z = fma_levels(a, x, y, c);
    by_words!(a, K, [z[0], normalise2, normalise3, normalise4](z))
}

/// [`fma`] for inputs whose words may overlap, in 20, 84 or 206 operations.
#[cfg(feature = "internals")]
#[inline(always)]
pub fn fma_safe<A: Arith, const K: usize>(
    a: A,
    x: [A::V; K],
    y: [A::V; K],
    c: [A::V; K],
) -> [A::V; K] {
    let mut z = fma_levels(a, x, y, c);
    for _ in 3..2 * K {
        z = super::levels::sweep(a, z);
    }
    z
}

/// The sums of the terms of weight 1, `u`, `u^2` and so on, not yet normalised.
#[inline(always)]
pub fn fma_levels<A: Arith, const K: usize>(
    a: A,
    x: [A::V; K],
    y: [A::V; K],
    c: [A::V; K],
) -> [A::V; K] {
    by_words!(a, K, [a.mul_add(x[0], y[0], c[0]), gather2, gather3, gather4](x, y, c))
}

#[inline(always)]
fn gather2<A: Arith>(a: A, x: [A::V; 2], y: [A::V; 2], c: [A::V; 2]) -> [A::V; 2] {
    let ([x0, x1], [y0, y1], [c0, c1]) = (x, y, c);
    gates! { a:
        P(p00, e00 = x0 * y0)
        M(p01 = x0 * y1) M(p10 = x1 * y0)
        T(p00, c0)
        A(p01, p10) A(e00, c1) A(e00, p01) A(c0, e00)
    }
    [p00, c0]
}

#[inline(always)]
fn normalise2<A: Arith>(a: A, [z0, z1]: [A::V; 2]) -> [A::V; 2] {
    gates! { a:
        F(z0, z1)
    }
    [z0, z1]
}

#[inline(always)]
fn gather3<A: Arith>(a: A, x: [A::V; 3], y: [A::V; 3], c: [A::V; 3]) -> [A::V; 3] {
    let ([x0, x1, x2], [y0, y1, y2], [c0, c1, c2]) = (x, y, c);
    gates! { a:
        P(p00, e00 = x0 * y0)
        P(p01, e01 = x0 * y1) P(p10, e10 = x1 * y0)
        M(p02 = x0 * y2) M(p11 = x1 * y1) M(p20 = x2 * y0)
        T(p00, c0)
        T(p01, p10) T(p01, e00) T(p01, c1) T(p01, c0)
        A(p02, p20) A(p02, p11) A(e01, e10) A(e01, p02) A(e01, c2)
        A(p10, e00) A(p10, c1) A(e01, p10) A(e01, c0)
    }
    [p00, p01, e01]
}

#[inline(always)]
fn normalise3<A: Arith>(a: A, [z0, z1, z2]: [A::V; 3]) -> [A::V; 3] {
    gates! { a:
        F(z0, z1) T(z1, z2)
        T(z0, z1) F(z1, z2)
        F(z0, z1) F(z1, z2)
    }
    [z0, z1, z2]
}

#[inline(always)]
fn gather4<A: Arith>(a: A, x: [A::V; 4], y: [A::V; 4], c: [A::V; 4]) -> [A::V; 4] {
    let ([x0, x1, x2, x3], [y0, y1, y2, y3], [c0, c1, c2, c3]) = (x, y, c);
    gates! { a:
        P(p00, e00 = x0 * y0)
        P(p01, e01 = x0 * y1) P(p10, e10 = x1 * y0)
        P(p02, e02 = x0 * y2) P(p11, e11 = x1 * y1) P(p20, e20 = x2 * y0)
        M(p03 = x0 * y3) M(p12 = x1 * y2) M(p21 = x2 * y1) M(p30 = x3 * y0)
        T(p00, c0)
        T(p01, p10) T(p01, e00) T(p01, c1) T(p01, c0)
        T(p02, p20) T(p02, p11) T(e01, e10) T(p02, e01) T(p02, c2)
        T(p02, p10) T(p02, e00) T(p02, c1) T(p02, c0)
        A(p03, p30) A(p12, p21) A(p03, p12) A(e02, e20) A(e11, p03) A(e02, e11) A(e02, c3)
        A(p20, p11) A(e01, e10) A(p20, e01) A(p10, e00) A(c1, c0)
        A(p10, c1) A(p20, p10) A(p20, c2) A(e02, p20)
    }
    [p00, p01, p02, e02]
}

#[inline(always)]
fn normalise4<A: Arith>(a: A, [z0, z1, z2, z3]: [A::V; 4]) -> [A::V; 4] {
    gates! { a:
        F(z0, z1) T(z1, z2) T(z2, z3)
        T(z0, z1) T(z1, z2) F(z2, z3)
        T(z0, z1) F(z1, z2) F(z2, z3)
        F(z0, z1) F(z1, z2) F(z2, z3)
        F(z0, z1) F(z1, z2) F(z2, z3)
    }
    [z0, z1, z2, z3]
}
