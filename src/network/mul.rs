//! Multiplication.

use super::by_words;
use super::gates::{fast_two_sum, gates, two_product, two_sum};
use crate::arith::Arith;

/// `x * y` in 9, 45 or 124 operations. Swapping the factors gives the same bits.
#[inline(always)]
pub fn mul<A: Arith, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    by_words!(a, K, [a.mul(x[0], y[0]), mul2, mul3, mul4](x, y))
}

#[inline(always)]
fn mul2<A: Arith>(a: A, x: [A::V; 2], y: [A::V; 2]) -> [A::V; 2] {
    let ([x0, x1], [y0, y1]) = (x, y);
    gates! { a:
        P(p00, e00 = x0 * y0)
        M(p01 = x0 * y1) M(p10 = x1 * y0)
        A(p01, p10) A(e00, p01)
        F(p00, e00)
    }
    [p00, e00]
}

#[inline(always)]
fn mul3<A: Arith>(a: A, x: [A::V; 3], y: [A::V; 3]) -> [A::V; 3] {
    let ([x0, x1, x2], [y0, y1, y2]) = (x, y);
    gates! { a:
        P(p00, e00 = x0 * y0)
        P(p01, e01 = x0 * y1) P(p10, e10 = x1 * y0)
        M(p02 = x0 * y2) M(p11 = x1 * y1) M(p20 = x2 * y0)
        T(p01, p10) T(e00, p01) F(p00, e00) A(p02, p20) A(p02, p11)
        A(e01, e10) A(e01, p02) A(p01, p10) A(p01, e01)
        T(e00, p01) F(p00, e00) F(e00, p01) F(p00, e00)
    }
    [p00, e00, p01]
}

#[inline(always)]
fn mul4<A: Arith>(a: A, x: [A::V; 4], y: [A::V; 4]) -> [A::V; 4] {
    let ([x0, x1, x2, x3], [y0, y1, y2, y3]) = (x, y);
    gates! { a:
        P(p00, e00 = x0 * y0)
        P(p01, e01 = x0 * y1) P(p10, e10 = x1 * y0)
        P(p02, e02 = x0 * y2) P(p11, e11 = x1 * y1) P(p20, e20 = x2 * y0)
        M(p03 = x0 * y3) M(p12 = x1 * y2) M(p21 = x2 * y1) M(p30 = x3 * y0)
        T(p01, p10) T(e01, e10) T(p02, p20) T(e00, p01) T(e01, p11)
        F(p00, e00) F(p01, p10) T(e01, p02) T(p01, e01)
        A(e02, e20) A(p03, p30) A(p12, p21) A(p03, p12) A(e10, e02) A(e10, p03) A(e10, p02)
        A(p20, e11) A(p11, p20) A(p10, p11) A(p10, e01) T(p01, p10) T(e00, p01) A(p10, e10)
        F(p00, e00) T(p01, p10) T(e00, p01) F(p00, e00) F(p01, p10) F(e00, p01)
        F(p00, e00) F(p01, p10) F(e00, p01) F(p01, p10)
    }
    [p00, e00, p01, p10]
}
