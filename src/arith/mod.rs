//! Arithmetic on one word, behind traits whose value is passed in.
//!
//! Code written over [`Arith`] runs on any interpreter: [`Plain`] floats, SIMD lanes (through
//! [`Backend::run`]) or a tape that records it. Everything that runs on lanes must be
//! `#[inline(always)]`, or it is compiled without the instruction set and is ten times slower.
// Other CPUs have the scalar back end alone.
#![cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(unused))]

mod backend;
mod fused_instruction;
mod ieee;
mod isa;
mod lanes;
mod pair;
mod plain;
#[cfg(any(feature = "cuda", feature = "internals"))]
pub mod tape;
mod twin;

pub use backend::{Backend, Task};
pub use ieee::{Ieee, exp2i, exponent};
pub use plain::Plain;
pub use twin::Twin;

use bytemuck::Pod;

/// The most lanes that any [`Simd`] has.
pub const MAX_WIDTH: usize = 32;

/// Repeats a block for each listed value of a constant, so that unrolling never depends on the
/// optimiser, and `if const` drops the cases that a word count does not have.
macro_rules! unrolled {
    ($index:ident in [$($value:literal),*] $body:block) => {
        $(
            // A condition on the constant is bound to be trivial for some of its values.
            #[allow(clippy::absurd_extreme_comparisons, clippy::unnecessary_min_or_max)]
            { const $index: usize = $value; $body }
        )*
    };
}
pub(crate) use unrolled;

/// Correctly rounded operations on words. None returns `bool`, so code over it cannot branch.
pub trait Arith: Copy {
    /// The floating-point format.
    type Word: Ieee;
    /// A word, a register of words, or a name on the tape.
    type V: Copy;

    fn constant(self, word: Self::Word) -> Self::V;
    fn add(self, x: Self::V, y: Self::V) -> Self::V;
    fn sub(self, x: Self::V, y: Self::V) -> Self::V;
    fn mul(self, x: Self::V, y: Self::V) -> Self::V;
    fn div(self, x: Self::V, y: Self::V) -> Self::V;
    fn sqrt(self, x: Self::V) -> Self::V;
    fn neg(self, x: Self::V) -> Self::V;
    fn abs(self, x: Self::V) -> Self::V;
    /// `x * y + c`, rounded once.
    fn mul_add(self, x: Self::V, y: Self::V, c: Self::V) -> Self::V;

    /// Calls `body`, which must be `#[inline(always)]` and a few operations long.
    ///
    /// This changes no result, only the time to compile. LLVM cannot simplify an intrinsic until it
    /// stands in a function that has its instruction set, so it would first expand a whole kernel
    /// in its most wordy form. On SIMD lanes `body` gets such a function of its own, which is
    /// simplified once and then inlined. `.ci/release` checks that none stays out of line.
    #[inline(always)]
    fn step<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }

    /// `x - y` off the critical path, where an interpreter may use a multiplier.
    #[inline(always)]
    fn sub_aside(self, x: Self::V, y: Self::V) -> Self::V {
        self.sub(x, y)
    }

    /// The word nearest `value`.
    #[inline(always)]
    fn number(self, value: f64) -> Self::V {
        self.constant(Self::Word::narrow(value))
    }
}

/// Comparisons, selection and exponents.
pub trait Select: Arith {
    /// One truth value a lane.
    type Mask: Copy;

    fn less(self, x: Self::V, y: Self::V) -> Self::Mask;
    fn equal(self, x: Self::V, y: Self::V) -> Self::Mask;
    fn and(self, p: Self::Mask, q: Self::Mask) -> Self::Mask;
    fn or(self, p: Self::Mask, q: Self::Mask) -> Self::Mask;
    fn not(self, p: Self::Mask) -> Self::Mask;
    fn select(self, mask: Self::Mask, yes: Self::V, no: Self::V) -> Self::V;
    /// Whether a lane may be set. Use it only to skip work that would leave the other lanes as
    /// they are: a lane's bits must not depend on its neighbours.
    fn any(self, mask: Self::Mask) -> bool;
    /// The unbiased exponent field; one below the normal range for zero and subnormals.
    fn exponent(self, x: Self::V) -> Self::V;
    /// Two to the power of an integer in the normal range.
    fn power_of_two(self, exponent: Self::V) -> Self::V;

    /// Applies `step` while `unfinished` holds in any lane. `step` must not change finished lanes.
    #[inline(always)]
    fn repeat<const N: usize>(
        self,
        mut state: [Self::V; N],
        unfinished: impl Fn([Self::V; N]) -> Self::Mask,
        step: impl Fn([Self::V; N]) -> [Self::V; N],
    ) -> [Self::V; N] {
        while self.any(unfinished(state)) {
            state = step(state);
        }
        state
    }

    /// The larger value, or `x` if either is NaN.
    #[inline(always)]
    fn max(self, x: Self::V, y: Self::V) -> Self::V {
        self.select(self.less(x, y), y, x)
    }

    /// The smaller value, or `x` if either is NaN.
    #[inline(always)]
    fn min(self, x: Self::V, y: Self::V) -> Self::V {
        self.select(self.less(y, x), y, x)
    }

    #[inline(always)]
    fn is_finite(self, x: Self::V) -> Self::Mask {
        self.less(self.abs(x), self.number(f64::INFINITY))
    }

    #[inline(always)]
    fn is_zero(self, x: Self::V) -> Self::Mask {
        self.equal(x, self.number(0.0))
    }

    /// The nearest integer, for magnitudes under a quarter of `2^PRECISION`.
    #[inline(always)]
    fn round(self, x: Self::V) -> Self::V {
        let shifter = self.number(Self::Word::SHIFTER);
        self.sub(self.add(x, shifter), shifter)
    }
}

/// An interpreter whose values are `WIDTH` words in memory.
pub trait Simd: Select<V: Pod> + 'static {
    /// A type that is aligned as a register.
    type Alignment: Copy;

    /// Lanes in a value.
    const WIDTH: usize;
    /// Lanes in a hardware register: the side of the square that [`Simd::transpose`] turns.
    const SIDE: usize = Self::WIDTH;
    /// Values that the register file holds.
    const REGISTERS: usize;

    /// Calls `body` with the instruction set enabled: the way in for a function that is not inlined.
    fn enabled<R>(self, body: impl FnOnce() -> R) -> R;
    /// Reads `WIDTH` numbers of `K` words as one value a word.
    fn split<const K: usize>(self, numbers: &[[Self::Word; K]]) -> [Self::V; K];
    /// The inverse of [`Simd::split`].
    fn join<const K: usize>(self, words: [Self::V; K], numbers: &mut [[Self::Word; K]]);
    /// Copies `lines[l][from + i]` to `out[i * stride + l]`, for `i` and `l` below `SIDE`.
    fn transpose(self, lines: &[&[Self::Word]], from: usize, out: &mut [Self::Word], stride: usize);

    #[inline(always)]
    fn load(self, words: &[Self::Word]) -> Self::V {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..Self::WIDTH]))
    }

    #[inline(always)]
    fn store(self, value: Self::V, words: &mut [Self::Word]) {
        words[..Self::WIDTH].copy_from_slice(bytemuck::cast_slice(&[value]));
    }

    /// Converts `WIDTH` integers.
    #[inline(always)]
    fn load_integers(self, integers: &[i32]) -> Self::V {
        let mut words = [Self::Word::ZERO; MAX_WIDTH];
        for lane in 0..Self::WIDTH {
            words[lane] = Self::Word::narrow(integers[lane].into());
        }
        self.load(&words)
    }

    /// Stores two values that hold 16-bit integers, side by side in each lane.
    #[inline(always)]
    fn store_pairs(self, first: Self::V, second: Self::V, pairs: &mut [[i16; 2]]) {
        let (first, second) = ([first], [second]);
        let first: &[Self::Word] = bytemuck::cast_slice(&first);
        let second: &[Self::Word] = bytemuck::cast_slice(&second);
        for lane in 0..Self::WIDTH {
            pairs[lane] = [first[lane].widen() as i16, second[lane].widen() as i16];
        }
    }
}
