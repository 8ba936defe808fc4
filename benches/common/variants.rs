//! The multiply-adds that the paper compares, for the library's own drivers and kernels.

use multiword::gates;
use multiword::internals::arithmetic::{Arithmetic, Div, MulAdd, Sqrt, check};
use multiword::internals::network::gates::{fast_two_sum, two_product, two_sum};
use multiword::internals::network::levels::{merge, sweep};
use multiword::internals::network::{self, resize, splat};
use multiword::internals::{Arith, Fused, Lines, Microkernel, Select, Simd, fma_exact, settle};
use std::ops::Range;

/// A way to compute `x * y + c`.
pub trait Variant: Copy + Default + Send + 'static {
    fn mul_add<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K];

    /// The form for the remainders of a long division, whose words may overlap.
    #[inline(always)]
    fn remainder<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        Self::mul_add(a, x, y, c)
    }
}

/// Zhang and Aiken's multiplication, then their addition: "BF" in the paper.
#[derive(Clone, Copy, Default)]
pub struct Composed;
/// The fused network with two normalising passes, as in the paper's first version.
#[derive(Clone, Copy, Default)]
pub struct First;
/// The fused network, and its safe variant in division.
#[derive(Clone, Copy, Default)]
pub struct Full;
/// The exact variant.
#[derive(Clone, Copy, Default)]
pub struct Exact;

impl Variant for Composed {
    #[inline(always)]
    fn mul_add<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        if const { K == 3 } {
            resize(a, add3(a, mul3(a, resize(a, x), resize(a, y)), resize(a, c)))
        } else if const { K == 4 } {
            resize(a, add4(a, mul4(a, resize(a, x), resize(a, y)), resize(a, c)))
        } else {
            network::add(a, network::mul(a, x, y), c)
        }
    }
}

impl Variant for First {
    #[inline(always)]
    fn mul_add<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        let [z0, z1, z2, z3] = resize(a, network::fma_levels(a, x, y, c));
        if const { K == 3 } {
            gates! { a: F(z0, z1) T(z1, z2) T(z0, z1) F(z1, z2) }
            resize(a, [z0, z1, z2])
        } else if const { K == 4 } {
            gates! { a: F(z0, z1) T(z1, z2) T(z2, z3) T(z0, z1) T(z1, z2) F(z2, z3) }
            resize(a, [z0, z1, z2, z3])
        } else {
            network::fma(a, x, y, c)
        }
    }

    #[inline(always)]
    fn remainder<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        let z = sweep(a, network::fma_levels(a, x, y, c));
        if const { K > 2 } { sweep(a, z) } else { z }
    }
}

impl Variant for Full {
    #[inline(always)]
    fn mul_add<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        network::fma(a, x, y, c)
    }

    #[inline(always)]
    fn remainder<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        network::fma_safe(a, x, y, c)
    }
}

impl Variant for Exact {
    #[inline(always)]
    fn mul_add<A: Select, const K: usize>(
        a: A,
        x: [A::V; K],
        y: [A::V; K],
        c: [A::V; K],
    ) -> [A::V; K] {
        fma_exact(a, x, y, c)
    }
}

/// A variant in the place of the library's multiply-add.
#[derive(Clone, Copy, Default)]
pub struct Using<V>(V);

impl<V: Variant> Arithmetic<3> for Using<V> {
    #[inline(always)]
    fn common<A: Select, const K: usize>(a: A, [x, y, c]: [[A::V; K]; 3]) -> ([A::V; K], A::Mask) {
        check(
            a,
            V::mul_add(a, x, y, c),
            #[inline(always)]
            || a.mul_add(x[0], y[0], c[0]),
        )
    }

    fn special<A: Select, const K: usize>(a: A, args: [[A::V; K]; 3]) -> [A::V; K] {
        MulAdd::special(a, args)
    }
}

impl<V: Variant> Arithmetic<2> for Using<V> {
    const DIVIDES: bool = true;

    #[inline(always)]
    fn common<A: Select, const K: usize>(a: A, [x, y]: [[A::V; K]; 2]) -> ([A::V; K], A::Mask) {
        let reciprocal = a.div(a.number(1.0), y[0]);
        let estimate = a.mul(x[0], reciprocal);
        let first = a.mul_add(a.mul_add(a.neg(estimate), y[0], x[0]), reciprocal, estimate);
        long_division::<V, A, K>(
            a,
            x,
            [first, reciprocal],
            #[inline(always)]
            |_, _| resize(a, y),
        )
    }

    fn special<A: Select, const K: usize>(a: A, args: [[A::V; K]; 2]) -> [A::V; K] {
        Div::special(a, args)
    }
}

impl<V: Variant> Arithmetic<1> for Using<V> {
    const DIVIDES: bool = true;

    /// With s the root so far and q its next word, the divisor of each step is `2 s + q`.
    #[inline(always)]
    fn common<A: Select, const K: usize>(a: A, [x]: [[A::V; K]; 1]) -> ([A::V; K], A::Mask) {
        let first = a.sqrt(x[0]);
        long_division::<V, A, K>(
            a,
            x,
            [first, a.div(a.number(0.5), first)],
            #[inline(always)]
            |mut root, step| {
                for word in &mut root[..step] {
                    *word = a.add(*word, *word);
                }
                root
            },
        )
    }

    fn special<A: Select, const K: usize>(a: A, args: [[A::V; K]; 1]) -> [A::V; K] {
        Sqrt::special(a, args)
    }
}

/// The library's long division, with each remainder from a variant's whole multiply-add.
#[inline(always)]
fn long_division<V: Variant, A: Select, const K: usize>(
    a: A,
    x: [A::V; K],
    [first, reciprocal]: [A::V; 2],
    divisor: impl Fn([A::V; 5], usize) -> [A::V; 5],
) -> ([A::V; K], A::Mask) {
    let (mut words, mut rest): ([A::V; 5], [A::V; 5]) = (resize(a, [first]), resize(a, x));
    let depth = if K == 2 { 2 } else { K + 1 };
    // Each remainder needs a word less. The networks stop at four, so a fifth is dropped.
    macro_rules! steps {
        ($($needed:literal in $width:literal),*) => {$(
            if let Some(step) = depth.checked_sub($needed) {
                let (y, q) = (resize(a, divisor(words, step)), resize(a, [a.neg(words[step])]));
                rest = resize(a, V::remainder::<A, $width>(a, y, q, resize(a, rest)));
                words[step + 1] = a.mul(rest[0], reciprocal);
            }
        )*};
    }
    steps!(5 in 4, 4 in 4, 3 in 3, 2 in 2);
    let mut result = sweep::<A, K>(a, resize(a, words));
    if K > 2 {
        result[K - 1] = a.add(result[K - 1], words[K]);
        result = settle(a, result);
    }
    (result, a.is_finite(result[0]))
}

/// The fused microkernel's shape, with sums that are normalised at every step.
impl<V: Variant, const K: usize> Microkernel<K, K> for Using<V> {
    const STEPS: usize = <Fused as Microkernel<K, K>>::STEPS;
    const ROWS: usize = <Fused as Microkernel<K, K>>::ROWS;

    #[inline(always)]
    fn add<A: Simd, const R: usize>(
        a: A,
        rows: [&[[A::Word; K]]; R],
        panel: &[[A::V; K]],
        totals: &mut [[A::V; K]; R],
    ) {
        let mut sums = [[a.number(0.0); K]; R];
        for (step, &y) in panel.iter().enumerate() {
            for row in 0..R {
                sums[row] = V::mul_add(a, splat(a, rows[row][step]), y, sums[row]);
            }
        }
        for (total, sum) in totals.iter_mut().zip(sums) {
            *total = sweep(a, merge(a, *total, sum));
        }
    }

    #[inline(always)]
    fn add_streamed<A: Simd>(
        a: A,
        row: &[[A::Word; K]],
        (columns, first, steps): (&Lines, usize, Range<usize>),
        total: &mut [A::V; K],
    ) -> bool {
        columns.stream(
            a,
            first,
            steps,
            #[inline(always)]
            |step, y| *total = V::mul_add(a, splat(a, row[step]), y, *total),
        )
    }
}

#[inline(always)]
fn add3<A: Arith>(a: A, x: [A::V; 3], y: [A::V; 3]) -> [A::V; 3] {
    let ([x0, x1, x2], [y0, y1, y2]) = (x, y);
    gates! { a:
        T(x0, y0) T(x1, y1) T(x2, y2) F(x0, x1) A(y0, y2) T(y1, x2)
        F(x0, y1) T(y0, x1) A(x1, x2) T(x1, y1) T(y0, x1)
        A(x1, y1)
        F(x0, y0) F(y0, x1)
    }
    [x0, y0, x1]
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
        F(e00, p01)
        F(p00, e00) F(e00, p01)
    }
    [p00, e00, p01]
}

#[inline(always)]
fn add4<A: Arith>(a: A, x: [A::V; 4], y: [A::V; 4]) -> [A::V; 4] {
    let ([x0, x1, x2, x3], [y0, y1, y2, y3]) = (x, y);
    gates! { a:
        T(x0, y0) T(x1, y1) T(x2, y2) T(x3, y3) F(x0, x1) A(y0, y3)
        T(y1, x2) T(y2, x3) T(y0, x3) F(x1, y1) T(x2, y2)
        F(x0, x1) F(y1, x2) T(y0, y1) A(x2, y2) T(y0, x1) T(y1, x2)
        F(x0, y0) F(x1, y1) A(x2, x3) F(y0, x1) A(y1, x2)
        F(x0, y0) F(x1, y1) F(y0, x1) F(x1, y1)
    }
    [x0, y0, x1, y1]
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
        F(p00, e00) T(p01, p10) T(e00, p01) F(p01, p10)
    }
    [p00, e00, p01, p10]
}
