//! Addition.

use super::by_words;
use super::gates::{fast_two_sum, gates, two_sum};
use crate::arith::Arith;

/// `x + y` in 20, 63 or 124 operations, with an error relative to the result.
#[inline(always)]
pub fn add<A: Arith, const K: usize>(a: A, x: [A::V; K], y: [A::V; K]) -> [A::V; K] {
    by_words!(a, K, [a.add(x[0], y[0]), add2, add3, add4](x, y))
}

#[inline(always)]
fn add2<A: Arith>(a: A, x: [A::V; 2], y: [A::V; 2]) -> [A::V; 2] {
    let ([x0, x1], [y0, y1]) = (x, y);
    gates! { a:
        T(x0, y0) T(x1, y1) F(x0, x1) A(y0, y1) A(y0, x1)
        F(x0, y0)
    }
    [x0, y0]
}

#[inline(always)]
fn add3<A: Arith>(a: A, x: [A::V; 3], y: [A::V; 3]) -> [A::V; 3] {
    let ([x0, x1, x2], [y0, y1, y2]) = (x, y);
    gates! { a:
        T(x0, y0) T(x1, y1) T(x2, y2) F(x0, x1) A(y0, y2) T(y1, x2)
        F(x0, y1) T(y0, x1) A(x1, x2) T(x1, y1) T(y0, x1)
        A(x1, y1)
        F(x0, y0) F(y0, x1)
        F(x0, y0) F(y0, x1)
    }
    [x0, y0, x1]
}

#[inline(always)]
fn add4<A: Arith>(a: A, x: [A::V; 4], y: [A::V; 4]) -> [A::V; 4] {
    let ([x0, x1, x2, x3], [y0, y1, y2, y3]) = (x, y);
    gates! { a:
        T(x0, y0) T(x1, y1) T(x2, y2) T(x3, y3) F(x0, x1) A(y0, y3)
        T(y1, x2) T(y2, x3) T(y0, x3) F(x1, y1) T(x2, y2)
        F(x0, x1) F(y1, x2) T(y0, y1) F(x1, x3) A(x2, y2) T(y0, x1)
        T(y1, x2) F(x0, y0) T(x1, y1) A(x2, x3) F(y0, x1)
        T(y1, x2) F(x0, y0) F(x1, y1) F(y0, x1) A(y1, x2)
        F(x0, y0) F(x1, y1) F(y0, x1) F(x1, y1)
    }
    [x0, y0, x1, y1]
}
