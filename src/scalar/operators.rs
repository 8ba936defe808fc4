//! The arithmetic operators, by value and by reference, and with words and other widths.

use super::{MultiWord, Word};
use crate::math::dyadic::Dyadic;
use crate::math::{Op, arithmetic};
use std::iter::{Product, Sum};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

/// Implements an operator for its operands by value and by reference.
macro_rules! operator {
    ([$($generics:tt)*] $trait:ident::$method:ident($x:ident: $left:ty, $y:ident: $right:ty) -> $output:ty $body:block) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = $output;
            #[inline(always)]
            fn $method(self, $y: $right) -> $output {
                let $x = self;
                $body
            }
        }
        operator!(@borrowed [$($generics)*] $trait::$method(&$left, $right) -> $output);
        operator!(@borrowed [$($generics)*] $trait::$method($left, &$right) -> $output);
        operator!(@borrowed [$($generics)*] $trait::$method(&$left, &$right) -> $output);
    };
    (@borrowed [$($generics:tt)*] $trait:ident::$method:ident($left:ty, $right:ty) -> $output:ty) => {
        impl<$($generics)*> $trait<$right> for $left {
            type Output = $output;
            #[inline(always)]
            fn $method(self, other: $right) -> $output {
                $trait::$method(self.to_owned(), other.to_owned())
            }
        }
    };
}

/// Implements all five operators by converting both operands to the output type.
macro_rules! widening {
    ($generics:tt $left:ty, $right:ty => $output:ty) => {
        widening!($generics $left, $right => $output: Add::add, Sub::sub, Mul::mul, Div::div, Rem::rem);
    };
    ($generics:tt $left:ty, $right:ty => $output:ty: $($trait:ident::$method:ident),*) => {$(
        operator!($generics $trait::$method(x: $left, y: $right) -> $output {
            $trait::$method(<$output>::from(x), <$output>::from(y))
        });
    )*};
}

macro_rules! basic {
    ($($trait:ident::$method:ident),*) => {$(
        operator!([T: Word, const K: usize] $trait::$method(x: MultiWord<T, K>, y: MultiWord<T, K>) -> MultiWord<T, K> {
            MultiWord::compute(arithmetic::$trait, Op::$trait, [x, y])
        });
    )*};
}

basic!(Add::add, Sub::sub, Mul::mul, Div::div);

operator!([T: Word, const K: usize] Rem::rem(x: MultiWord<T, K>, y: MultiWord<T, K>) -> MultiWord<T, K> {
    x.remainder(y)
});

macro_rules! with_words {
    ($($word:ty),*) => {$(
        operator!([const K: usize] Add::add(x: MultiWord<$word, K>, y: $word) -> MultiWord<$word, K> {
            x.add_word(y)
        });
        operator!([const K: usize] Mul::mul(x: MultiWord<$word, K>, y: $word) -> MultiWord<$word, K> {
            Self::compute(arithmetic::MulWord, Op::MulWord, [x, Self::from_word(y)])
        });
        operator!([const K: usize] Sub::sub(x: MultiWord<$word, K>, y: $word) -> MultiWord<$word, K> { x + -y });
        operator!([const K: usize] Add::add(x: $word, y: MultiWord<$word, K>) -> MultiWord<$word, K> { y + x });
        operator!([const K: usize] Sub::sub(x: $word, y: MultiWord<$word, K>) -> MultiWord<$word, K> { -y + x });
        operator!([const K: usize] Mul::mul(x: $word, y: MultiWord<$word, K>) -> MultiWord<$word, K> { y * x });
        widening!([const K: usize] MultiWord<$word, K>, $word => MultiWord<$word, K>: Div::div, Rem::rem);
        widening!([const K: usize] $word, MultiWord<$word, K> => MultiWord<$word, K>: Div::div, Rem::rem);
    )*};
}

with_words!(f32, f64);

macro_rules! with_widths {
    ($($narrow:literal < $wide:literal),*) => {$(
        widening!([T: Word] MultiWord<T, $narrow>, MultiWord<T, $wide> => MultiWord<T, $wide>);
        widening!([T: Word] MultiWord<T, $wide>, MultiWord<T, $narrow> => MultiWord<T, $wide>);
    )*};
}

with_widths!(2 < 3, 2 < 4, 3 < 4);

macro_rules! assigning {
    ($($trait:ident::$method:ident from $base:ident::$apply:ident),*) => {$(
        impl<T: Word, const K: usize, Other> $trait<Other> for MultiWord<T, K>
        where
            Self: $base<Other, Output = Self>,
        {
            #[inline(always)]
            fn $method(&mut self, other: Other) {
                *self = (*self).$apply(other);
            }
        }
    )*};
}

assigning!(
    AddAssign::add_assign from Add::add,
    SubAssign::sub_assign from Sub::sub,
    MulAssign::mul_assign from Mul::mul,
    DivAssign::div_assign from Div::div,
    RemAssign::rem_assign from Rem::rem
);

impl<T: Word, const K: usize> Neg for MultiWord<T, K> {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl<T: Word, const K: usize> Neg for &MultiWord<T, K> {
    type Output = MultiWord<T, K>;
    #[inline]
    fn neg(self) -> MultiWord<T, K> {
        -*self
    }
}

macro_rules! folding {
    ($($trait:ident::$method:ident from $start:expr, $step:path;)*) => {$(
        impl<T: Word, const K: usize> $trait for MultiWord<T, K> {
            fn $method<I: Iterator<Item = Self>>(values: I) -> Self {
                values.fold($start, $step)
            }
        }

        impl<'a, T: Word, const K: usize> $trait<&'a Self> for MultiWord<T, K> {
            fn $method<I: Iterator<Item = &'a Self>>(values: I) -> Self {
                values.copied().$method()
            }
        }
    )*};
}

folding! {
    Sum::sum from -Self::ZERO, Add::add;
    Product::product from Self::ONE, Mul::mul;
}

impl<T: Word, const K: usize> MultiWord<T, K> {
    #[inline(always)]
    pub(crate) fn add_word(self, word: T) -> Self {
        Self::compute(arithmetic::AddWord, Op::AddWord, [self, Self::from_word(word)])
    }

    /// The exact remainder of the truncated quotient, rounded once.
    fn remainder(self, divisor: Self) -> Self {
        if self.abs() < divisor.abs() {
            return self;
        }
        if !self.is_finite() || !divisor.is_finite() || divisor.0[0].is_zero() {
            return Self::NAN;
        }
        let (x, y) = (Dyadic::from_words(&self.0), Dyadic::from_words(&divisor.0));
        let exponent = x.exponent.min(y.exponent);
        let integer = x.in_units(exponent) % y.in_units(exponent);
        Self(Dyadic { integer, exponent }.to_words()).copysign(self)
    }
}
