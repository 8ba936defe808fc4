//! The interpreter on SIMD registers.

use super::isa::{Isa, Picks};
use super::{Arith, Ieee, Select, Simd, exp2i, unrolled};
use bytemuck::{cast, cast_slice};
use std::marker::PhantomData;

/// Runs networks on a register of words.
#[derive(Clone, Copy)]
pub struct Lanes<I, W>(I, PhantomData<W>);

impl<I, W> Lanes<I, W> {
    #[inline(always)]
    pub fn new(isa: I) -> Self {
        Self(isa, PhantomData)
    }
}

/// A shuffle of two registers, the first and the second.
#[derive(Clone, Copy)]
enum Pattern {
    /// Collects word `word` of each `k`-word number. The second register is the `source`th in memory.
    Split { k: usize, word: usize, source: usize },
    /// Fills the `target`th register in memory. The second register holds word `word` of each number.
    Join { k: usize, word: usize, target: usize },
    /// One stage of a transposition: the even or odd runs of `run` lanes, from each register in turn.
    Runs { run: usize, odd: bool },
}

impl Pattern {
    /// Splitting and joining fold one register after another into the first, which starts as register 0.
    const fn lane(self, lane: usize, width: usize) -> usize {
        let (register, position, second) = match self {
            Self::Split { k, word, source } => {
                ((lane * k + word) / width, (lane * k + word) % width, source)
            }
            Self::Join { k, word, target } => {
                ((target * width + lane) % k, (target * width + lane) / k, word)
            }
            Self::Runs { run, odd } => {
                let position = if odd { lane | run } else { lane & !run };
                return if lane & run == 0 { position } else { width + position };
            }
        };
        match register {
            _ if register == second => width + position,
            0 if second == 1 => position,
            _ => lane,
        }
    }

    const fn picks<A: Simd>(self) -> Picks {
        let parts = size_of::<A::Word>() / 4;
        let (mut picks, mut i) = ([0; 16], 0);
        while i < A::WIDTH * parts {
            picks[i] = (self.lane(i / parts, A::WIDTH) * parts + i % parts) as u32;
            i += 1;
        }
        picks
    }
}

/// Methods that call a method of the interpreter's first field.
macro_rules! forward {
    ($($name:ident => $target:ident($($argument:ident: $input:ident),*) -> $output:ident;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::$input),*) -> Self::$output {
            self.0.$target($($argument),*)
        }
    )*};
}

macro_rules! lanes {
    (
        $word:ident in $register:ident, $mask:ident:
        $splat:ident $add:ident $sub:ident $mul:ident $div:ident $sqrt:ident $neg:ident $and_bits:ident
        $mul_add:ident $less:ident $equal:ident $and:ident $or:ident $not:ident $select:ident
        $any:ident $or_bits:ident $shift_left:ident $shift_right:ident
        { $($vector_methods:tt)* }
    ) => {
        impl<I: Isa> Arith for Lanes<I, $word> {
            type Word = $word;
            type V = I::$register;

            forward! {
                constant => $splat(word: Word) -> V;
                add => $add(x: V, y: V) -> V;
                sub => $sub(x: V, y: V) -> V;
                mul => $mul(x: V, y: V) -> V;
                div => $div(x: V, y: V) -> V;
                sqrt => $sqrt(x: V) -> V;
                neg => $neg(x: V) -> V;
                mul_add => $mul_add(x: V, y: V, c: V) -> V;
            }

            /// Clears the sign bit. pulp's own `abs` is not always inlined.
            #[inline(always)]
            fn abs(self, x: Self::V) -> Self::V {
                self.0.$and_bits(x, self.constant($word::from_bits(!(-0.0 as $word).to_bits())))
            }

            #[inline(always)]
            fn step<R>(self, body: impl FnOnce() -> R) -> R {
                self.0.step(body)
            }
        }

        impl<I: Isa> Select for Lanes<I, $word> {
            type Mask = I::$mask;

            forward! {
                less => $less(x: V, y: V) -> Mask;
                equal => $equal(x: V, y: V) -> Mask;
                and => $and(p: Mask, q: Mask) -> Mask;
                or => $or(p: Mask, q: Mask) -> Mask;
                not => $not(p: Mask) -> Mask;
                select => $select(mask: Mask, yes: V, no: V) -> V;
            }

            #[inline(always)]
            fn any(self, mask: Self::Mask) -> bool {
                self.0.$any(mask)
            }

            #[inline(always)]
            fn exponent(self, x: Self::V) -> Self::V {
                let field = self.0.$shift_right(cast(self.abs(x)), $word::MANTISSA_DIGITS - 1);
                let unit = exp2i($word::PRECISION - 1);
                let biased = self.0.$or_bits(cast(field), self.number(unit));
                self.sub(biased, self.number(unit + f64::from($word::MAX_EXPONENT)))
            }

            #[inline(always)]
            fn power_of_two(self, exponent: Self::V) -> Self::V {
                let bias = self.number($word::SHIFTER + f64::from($word::MAX_EXPONENT));
                cast(self.0.$shift_left(cast(self.add(exponent, bias)), $word::MANTISSA_DIGITS - 1))
            }
        }

        impl<I: Isa> Simd for Lanes<I, $word> {
            type Alignment = I::Register;

            const WIDTH: usize = size_of::<I::$register>() / size_of::<$word>();
            const REGISTERS: usize = I::REGISTER_COUNT;

            #[inline(always)]
            fn enabled<R>(self, body: impl FnOnce() -> R) -> R {
                self.0.enable(body)
            }

            #[inline(always)]
            fn split<const K: usize>(self, numbers: &[[$word; K]]) -> [Self::V; K] {
                let numbers = &numbers[..Self::WIDTH];
                self.step(#[inline(always)] || split(self, self.0, numbers.as_flattened()))
            }

            #[inline(always)]
            fn join<const K: usize>(self, words: [Self::V; K], numbers: &mut [[$word; K]]) {
                let numbers = &mut numbers[..Self::WIDTH];
                self.step(#[inline(always)] || join(self, self.0, words, numbers.as_flattened_mut()));
            }

            #[inline(always)]
            fn transpose(self, lines: &[&[$word]], from: usize, out: &mut [$word], stride: usize) {
                transpose(self, self.0, lines, from, out, stride);
            }

            $($vector_methods)*
        }
    };
}

lanes! {
    f32 in f32s, m32s:
    splat_f32s add_f32s sub_f32s mul_f32s div_f32s sqrt_f32s neg_f32s and_f32s
    mul_add_f32s less_than_f32s equal_f32s and_m32s or_m32s not_m32s select_f32s
    any_m32s or_f32s shift_left_u32s shift_right_u32s
    {}
}

lanes! {
    f64 in f64s, m64s:
    splat_f64s add_f64s sub_f64s mul_f64s div_f64s sqrt_f64s neg_f64s and_f64s
    mul_add_f64s less_than_f64s equal_f64s and_m64s or_m64s not_m64s select_f64s
    any_m64s or_f64s shift_left_u64s shift_right_u64s
    {
        #[inline(always)]
        fn load_integers(self, integers: &[i32]) -> Self::V {
            self.0.convert_to_f64s(integers)
        }

        #[inline(always)]
        fn store_pairs(self, first: Self::V, second: Self::V, pairs: &mut [[i16; 2]]) {
            const EVEN_LANES: Picks = [0, 2, 4, 6, 8, 10, 12, 14, 0, 0, 0, 0, 0, 0, 0, 0];
            let (isa, shifter) = (self.0, self.number(f64::SHIFTER));
            let low = isa.and_u64s(cast(self.add(first, shifter)), isa.splat_u64s(0xffff));
            let high = isa.shift_left_u64s(cast(self.add(second, shifter)), 16);
            let both = isa.or_u64s(low, high);
            let packed = [isa.shuffle(both, both, EVEN_LANES)];
            pairs[..Self::WIDTH].copy_from_slice(&cast_slice(&packed)[..Self::WIDTH]);
        }
    }
}

#[inline(always)]
fn split<A: Simd, const K: usize>(a: A, isa: impl Isa, memory: &[A::Word]) -> [A::V; K] {
    let memory = &memory[..K * A::WIDTH];
    let mut words = [a.load(memory); K];
    if const { K == A::WIDTH } {
        for word in 1..K {
            words[word] = a.load(&memory[word * K..]);
        }
        transpose_square::<A>(isa, &mut words);
        return words;
    }
    unrolled!(SOURCE in [1, 2, 3, 4] {
        if const { SOURCE < K } {
            let source = a.load(&memory[SOURCE * A::WIDTH..]);
            unrolled!(WORD in [0, 1, 2, 3, 4] {
                if const { WORD < K } {
                    let picks = const { Pattern::Split { k: K, word: WORD, source: SOURCE }.picks::<A>() };
                    words[WORD] = isa.shuffle(words[WORD], source, picks);
                }
            });
        }
    });
    words
}

#[inline(always)]
fn join<A: Simd, const K: usize>(
    a: A,
    isa: impl Isa,
    mut words: [A::V; K],
    memory: &mut [A::Word],
) {
    let memory = &mut memory[..K * A::WIDTH];
    if const { K == A::WIDTH } {
        transpose_square::<A>(isa, &mut words);
        for word in 0..K {
            a.store(words[word], &mut memory[word * K..]);
        }
        return;
    }
    unrolled!(TARGET in [0, 1, 2, 3, 4] {
        if const { TARGET < K } {
            let mut target = words[0];
            unrolled!(WORD in [1, 2, 3, 4] {
                if const { WORD < K } {
                    let picks = const { Pattern::Join { k: K, word: WORD, target: TARGET }.picks::<A>() };
                    target = isa.shuffle(target, words[WORD], picks);
                }
            });
            a.store(target, &mut memory[TARGET * A::WIDTH..]);
        }
    });
}

#[inline(always)]
fn transpose<A: Simd>(
    a: A,
    isa: impl Isa,
    lines: &[&[A::Word]],
    from: usize,
    out: &mut [A::Word],
    stride: usize,
) {
    let mut square = [a.number(0.0); 16];
    for line in 0..A::WIDTH {
        square[line] = a.load(&lines[line][from..from + A::WIDTH]);
    }
    transpose_square::<A>(isa, &mut square);
    let out = &mut out[..(A::WIDTH - 1) * stride + A::WIDTH];
    for line in 0..A::WIDTH {
        a.store(square[line], &mut out[line * stride..]);
    }
}

/// Transposes the first `WIDTH` registers, by exchanging runs of 1, 2, 4 and 8 lanes.
#[inline(always)]
fn transpose_square<A: Simd>(isa: impl Isa, square: &mut [A::V]) {
    unrolled!(RUN in [1, 2, 4, 8] {
        if const { RUN < A::WIDTH } {
            let even = const { Pattern::Runs { run: RUN, odd: false }.picks::<A>() };
            let odd = const { Pattern::Runs { run: RUN, odd: true }.picks::<A>() };
            for pair in 0..A::WIDTH / 2 {
                let i = pair + (pair & !(RUN - 1));
                let (x, y) = (square[i], square[i + RUN]);
                (square[i], square[i + RUN]) = (isa.shuffle(x, y, even), isa.shuffle(x, y, odd));
            }
        }
    });
}
