//! Whole operations over `arith`, special values included, shared by scalars and vectors.

pub mod arithmetic;
pub mod constants;
pub mod convert;
pub mod dyadic;
pub mod elementary;
pub mod exact;
pub mod words;

use crate::arith::{Ieee, Plain, Simd};

/// An operation on entries, as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    MulAdd,
    AddWord,
    MulWord,
    MulAddExact,
    Function(elementary::Function),
    /// Its exponent is not an entry, since an `f32` could not hold it.
    IntegerPower(i32),
    Special(SpecialFunction),
}

/// The special functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecialFunction {
    Gamma,
    LnGamma,
    Erf,
    Erfc,
}

impl From<elementary::Function> for Op {
    #[inline]
    fn from(function: elementary::Function) -> Self {
        Self::Function(function)
    }
}

/// The code of an operation on `N` numbers of `K` words.
pub trait Operation<W: Ieee, const K: usize, const N: usize>: Copy {
    /// The most entries that are quicker one by one than padded to a SIMD vector.
    const FEW: usize = 2;
    /// Whether it is bound by latency: a few slow operations, each waiting for the one before.
    const IS_ONE_CHAIN: bool = false;

    /// The result, and the lanes where it holds. Must be `#[inline(always)]`.
    fn ordinary<A: Simd<Word = W>>(self, a: A, args: [[A::V; K]; N]) -> ([A::V; K], A::Mask);

    /// The result for arguments that `ordinary` leaves out.
    fn rare(self, args: [[W; K]; N]) -> [W; K];

    /// The result for any arguments.
    #[inline(always)]
    fn evaluate(self, args: [[W; K]; N]) -> [W; K] {
        let (mut result, holds) = self.ordinary(Plain::default(), args);
        if !holds {
            // Copied word by word, so that only this path keeps them in memory.
            let mut copy = [[W::ZERO; K]; N];
            for i in 0..N * K {
                copy[i / K][i % K] = args[i / K][i % K];
            }
            let rare = self.rare(copy);
            #[allow(clippy::manual_memcpy)]
            for word in 0..K {
                result[word] = rare[word];
            }
        }
        result
    }
}
