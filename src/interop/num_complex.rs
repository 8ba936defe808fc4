//! A real number on the left of a complex one: `x * z`.

use crate::element::{Element, Real};
use crate::scalar::{MultiWord, Word};
use num_complex::Complex;
use std::ops::{Add, Div, Mul, Sub};

macro_rules! real_on_the_left {
    ($($trait:ident::$method:ident = |$x:ident, $z:ident| $result:expr;)*) => {$(
        impl<T: Word, const K: usize> $trait<Complex<Self>> for MultiWord<T, K>
        where
            Self: Real,
        {
            type Output = Complex<Self>;
            #[inline]
            fn $method(self, $z: Complex<Self>) -> Complex<Self> {
                let $x = self;
                $result
            }
        }

        impl<T: Word, const K: usize> $trait<&Complex<Self>> for MultiWord<T, K>
        where
            Self: Real,
        {
            type Output = Complex<Self>;
            #[inline]
            fn $method(self, z: &Complex<Self>) -> Complex<Self> {
                $trait::<Complex<Self>>::$method(self, *z)
            }
        }
    )*};
}

real_on_the_left! {
    Add::add = |x, z| z + x;
    Sub::sub = |x, z| -z + x;
    Mul::mul = |x, z| z * x;
    Div::div = |x, z| Complex::from_real(x).divide(z);
}
