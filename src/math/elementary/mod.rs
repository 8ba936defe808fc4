//! Elementary functions on `f64` words. Types with `f32` words are evaluated in these.
//!
//! Each reduces its argument with a table and sums a short series. `L` is always `K + 1`: the
//! width of the steps that need a guard word.

mod exponential;
mod five_words;
pub mod fused;
mod inverse_trigonometric;
mod logarithm;
mod power;
mod series;
mod steps;
pub mod tables;
mod trigonometric;

pub use five_words::FiveWords;

use super::Operation;
use super::words::{choose, single};
use crate::arith::{Plain, Simd};
use exponential::{Cosh, Exp, Exp2, ExpM1, Sinh, Tanh};
use inverse_trigonometric::{Acos, Asin, Atan, Atan2};
use logarithm::{Acosh, Asinh, Atanh, Ln, Ln1p, Log2, Log10};
use num_traits::Float;
use power::{Cbrt, Hypot, Powf, Powi};
use steps::outlined;
use trigonometric::{Cos, Sin, Tan};

/// An interpreter on `f64` words.
trait Doubles: Simd<Word = f64> {}
impl<A: Simd<Word = f64>> Doubles for A {}

/// The definition of a function of `N` arguments.
trait Formula<const N: usize> {
    /// Whether a zero is its own image, sign included.
    const KEEPS_ZERO: bool = false;

    /// The result, or NaN for the arguments that are left to `special`.
    fn common<A: Doubles, const K: usize, const L: usize>(a: A, args: [[A::V; K]; N]) -> [A::V; K];

    /// The result where `common` gives NaN, or `None` if it is that of `f64`: a zero, an infinity or NaN.
    fn special<const K: usize, const L: usize>(_args: [[f64; K]; N]) -> Option<[f64; K]> {
        None
    }
}

/// A function as an operation. One kernel serves them all: each is long enough to repay a call.
/// Those of one argument ignore the second.
#[derive(Clone, Copy)]
pub struct Elementary<const L: usize>(pub Function);

impl<const K: usize, const L: usize> Operation<f64, K, 2> for Elementary<L> {
    #[inline(always)]
    fn ordinary<A: Simd<Word = f64>>(self, a: A, args: [[A::V; K]; 2]) -> ([A::V; K], A::Mask) {
        let z = self.0.common::<A, K, L>(a, &args);
        (z, a.equal(z[0], z[0]))
    }

    #[cold]
    #[inline(never)]
    fn rare(self, [x, y]: [[f64; K]; 2]) -> [f64; K] {
        let on_floats = || single(Plain::default(), self.0.on_floats([stand_in(x), stand_in(y)]));
        self.0.special::<K, L>([x, y]).unwrap_or_else(on_floats)
    }
}

/// [`Formula::common`] with the sign of a zero kept. Above two words it is a function of its own:
/// at two, the call would cost a tenth of the time.
#[inline(always)]
fn common<F: Formula<N>, A: Doubles, const K: usize, const L: usize, const N: usize>(
    a: A,
    args: &[[A::V; K]; 2],
) -> [A::V; K] {
    #[inline(always)]
    fn body<F: Formula<N>, A: Doubles, const K: usize, const L: usize, const N: usize>(
        a: A,
        args: &[[A::V; K]; 2],
    ) -> [A::V; K] {
        let (z, x) = (F::common::<A, K, L>(a, first(args)), args[0][0]);
        if F::KEEPS_ZERO { choose(a, a.is_zero(x), single(a, x), z) } else { z }
    }
    if const { K == 2 } {
        body::<F, A, K, L, N>(a, args)
    } else {
        outlined(
            a,
            #[inline(always)]
            || body::<F, A, K, L, N>(a, args),
        )
    }
}

#[inline(always)]
fn first<T: Copy, const N: usize>(args: &[T; 2]) -> [T; N] {
    *args.first_chunk().expect("at most two arguments")
}

/// A float on the same side of -1 and 1 as `x`, since domains end there.
fn stand_in<const K: usize>(x: [f64; K]) -> f64 {
    match x[1] {
        _ if x[0].abs() != 1.0 => x[0],
        low if low > 0.0 => x[0].next_up(),
        low if low < 0.0 => x[0].next_down(),
        _ => x[0],
    }
}

macro_rules! functions {
    ($($name:ident($($x:ident),*; $n:literal) = $on_words:expr;)*) => {
        /// The elementary functions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Function {
            $($name),*
        }

        impl Function {
            #[inline(always)]
            fn common<A: Doubles, const K: usize, const L: usize>(self, a: A, args: &[[A::V; K]; 2]) -> [A::V; K] {
                match self {
                    $(Self::$name => common::<$name, A, K, L, $n>(a, args)),*
                }
            }

            fn special<const K: usize, const L: usize>(self, args: [[f64; K]; 2]) -> Option<[f64; K]> {
                match self {
                    $(Self::$name => $name::special::<K, L>(first(&args))),*
                }
            }

            /// The standard library's function of the same name.
            pub fn on_floats<F: Float>(self, args: [F; 2]) -> F {
                match self {
                    $(Self::$name => {
                        let [$($x),*] = first(&args);
                        $on_words
                    })*
                }
            }
        }
    };
}

functions! {
    Exp(x; 1) = x.exp();
    Exp2(x; 1) = x.exp2();
    ExpM1(x; 1) = x.exp_m1();
    Sinh(x; 1) = x.sinh();
    Cosh(x; 1) = x.cosh();
    Tanh(x; 1) = x.tanh();
    Ln(x; 1) = x.ln();
    Log2(x; 1) = x.log2();
    Log10(x; 1) = x.log10();
    Ln1p(x; 1) = x.ln_1p();
    Asinh(x; 1) = x.asinh();
    Acosh(x; 1) = x.acosh();
    Atanh(x; 1) = x.atanh();
    Sin(x; 1) = x.sin();
    Cos(x; 1) = x.cos();
    Tan(x; 1) = x.tan();
    Asin(x; 1) = x.asin();
    Acos(x; 1) = x.acos();
    Atan(x; 1) = x.atan();
    Atan2(y, x; 2) = y.atan2(x);
    Cbrt(x; 1) = x.cbrt();
    Hypot(x, y; 2) = x.hypot(y);
    Powf(x, y; 2) = x.powf(y);
    Powi(x, n; 2) = x.powf(n);
}
