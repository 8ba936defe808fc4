//! An interpreter that runs two registers in step.

use super::pair::Pair;
use super::{Arith, Ieee, Select, Simd};

/// A network is one long chain of dependent operations. Two interleaved copies fill the pipeline.
#[derive(Clone, Copy)]
pub struct Twin<A: Simd>(A, MinusOne<A::Word>);

/// Hidden from the optimiser, which would turn a multiply-add by it back into a subtraction.
#[derive(Clone, Copy)]
struct MinusOne<W>(W);

impl<A: Simd> Twin<A> {
    #[inline(always)]
    pub fn new(inner: A) -> Self {
        Self(inner, MinusOne(std::hint::black_box(-A::Word::ONE)))
    }
}

/// Methods that apply the inner interpreter's to both halves, each called through `$through`.
macro_rules! on_both {
    ($through:ident: $($name:ident($($argument:ident: $input:ident),*) -> $output:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::$input),*) -> Self::$output {
            $through!(self, [self.0.$name($($argument[0]),*), self.0.$name($($argument[1]),*)])
        }
    )*};
}

macro_rules! as_a_step {
    ($a:ident, $halves:expr) => {
        $a.step(
            #[inline(always)]
            || $halves.into(),
        )
    };
}

/// Masks are common on cold paths, where a step would be left out of line.
macro_rules! directly {
    ($a:ident, $halves:expr) => {
        $halves.into()
    };
}

impl<A: Simd> Arith for Twin<A> {
    type Word = A::Word;
    type V = Pair<A>;

    #[inline(always)]
    fn constant(self, word: A::Word) -> Self::V {
        let value = self.0.constant(word);
        [value, value].into()
    }

    #[inline(always)]
    fn step<R>(self, body: impl FnOnce() -> R) -> R {
        self.0.step(body)
    }

    /// Networks are nine tenths additions. A CPU with separate adders and multipliers, such as AMD's,
    /// runs them faster if some go to the multipliers. The bits are the same.
    #[inline(always)]
    fn sub_aside(self, x: Self::V, y: Self::V) -> Self::V {
        self.mul_add(y, self.constant(self.1.0), x)
    }

    on_both! { as_a_step:
        add(x: V, y: V) -> V;
        sub(x: V, y: V) -> V;
        mul(x: V, y: V) -> V;
        div(x: V, y: V) -> V;
        sqrt(x: V) -> V;
        neg(x: V) -> V;
        abs(x: V) -> V;
        mul_add(x: V, y: V, c: V) -> V;
    }
}

impl<A: Simd> Select for Twin<A> {
    type Mask = [A::Mask; 2];

    #[inline(always)]
    fn any(self, mask: Self::Mask) -> bool {
        self.0.any(self.0.or(mask[0], mask[1]))
    }

    on_both! { directly:
        less(x: V, y: V) -> Mask;
        equal(x: V, y: V) -> Mask;
        and(p: Mask, q: Mask) -> Mask;
        or(p: Mask, q: Mask) -> Mask;
        not(p: Mask) -> Mask;
        select(mask: Mask, yes: V, no: V) -> V;
        exponent(x: V) -> V;
        power_of_two(exponent: V) -> V;
    }
}

impl<A: Simd> Simd for Twin<A> {
    type Alignment = A::Alignment;

    const WIDTH: usize = 2 * A::WIDTH;
    const SIDE: usize = A::SIDE;
    const REGISTERS: usize = A::REGISTERS / 2;

    #[inline(always)]
    fn enabled<R>(self, body: impl FnOnce() -> R) -> R {
        self.0.enabled(body)
    }

    #[inline(always)]
    fn split<const K: usize>(self, numbers: &[[A::Word; K]]) -> [Self::V; K] {
        let (first, second) = numbers[..Self::WIDTH].split_at(A::WIDTH);
        let (first, second) = (self.0.split(first), self.0.split(second));
        let mut words = [Pair::from([first[0], second[0]]); K];
        for word in 1..K {
            words[word] = [first[word], second[word]].into();
        }
        words
    }

    #[inline(always)]
    fn join<const K: usize>(self, words: [Self::V; K], numbers: &mut [[A::Word; K]]) {
        let (mut first, mut second) = ([words[0][0]; K], [words[0][1]; K]);
        for word in 1..K {
            [first[word], second[word]] = *words[word];
        }
        let (front, back) = numbers[..Self::WIDTH].split_at_mut(A::WIDTH);
        self.0.join(first, front);
        self.0.join(second, back);
    }

    #[inline(always)]
    fn transpose(self, lines: &[&[A::Word]], from: usize, out: &mut [A::Word], stride: usize) {
        self.0.transpose(lines, from, out, stride);
    }

    #[inline(always)]
    fn load_integers(self, integers: &[i32]) -> Self::V {
        [self.0.load_integers(integers), self.0.load_integers(&integers[A::WIDTH..])].into()
    }

    #[inline(always)]
    fn store_pairs(self, first: Self::V, second: Self::V, pairs: &mut [[i16; 2]]) {
        self.0.store_pairs(first[0], second[0], pairs);
        self.0.store_pairs(first[1], second[1], &mut pairs[A::WIDTH..]);
    }
}
