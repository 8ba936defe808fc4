//! The num-traits that generic numeric code, ours included, is written against.

use super::{MultiWord, ParseError, Word};
use num_traits::float::{FloatCore, TotalOrder};
use num_traits::{
    Bounded, ConstOne, ConstZero, Float, FloatConst, FromPrimitive, Inv, MulAdd, MulAddAssign, Num,
    NumCast, One, Pow, Signed, ToPrimitive, Zero,
};
use std::cmp::Ordering;
use std::num::FpCategory;

/// Trait methods that call the inherent method of the same name.
macro_rules! inherent {
    ($($($name:ident)+: $arguments:tt -> $output:ty;)*) => {$($(inherent!(@one $name $arguments -> $output);)+)*};
    (@one $name:ident ($($argument:ident: $type:ty),*) -> $output:ty) => {
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $output {
            Self::$name(self, $($argument),*)
        }
    };
}

macro_rules! constants {
    ($($name:ident $(= $value:expr)?),*) => {$(
        #[inline(always)]
        fn $name() -> Self {
            constants!(@value $name $($value)?)
        }
    )*};
    (@value $name:ident) => { Self::$name };
    (@value $name:ident $value:expr) => { $value };
}

impl<T: Word, const K: usize> Zero for MultiWord<T, K> {
    constants!(zero = Self::ZERO);

    #[inline]
    fn is_zero(&self) -> bool {
        self.0[0].is_zero()
    }
}

impl<T: Word, const K: usize> One for MultiWord<T, K> {
    constants!(one = Self::ONE);
}

impl<T: Word, const K: usize> ConstZero for MultiWord<T, K> {
    const ZERO: Self = Self::ZERO;
}

impl<T: Word, const K: usize> ConstOne for MultiWord<T, K> {
    const ONE: Self = Self::ONE;
}

impl<T: Word, const K: usize> Bounded for MultiWord<T, K> {
    constants!(min_value = Self::MIN, max_value = Self::MAX);
}

impl<T: Word, const K: usize> Num for MultiWord<T, K> {
    type FromStrRadixErr = ParseError;

    /// Radix 10 takes what `parse` takes. The others take a sign, digits and a point, and radix 16
    /// also a binary exponent, as in `1.8p3`.
    fn from_str_radix(text: &str, radix: u32) -> Result<Self, ParseError> {
        if radix == 10 { text.parse() } else { Self::parse_in_radix(text, radix) }
    }
}

/// What `Float` and `FloatCore` both have.
macro_rules! core_methods {
    () => {
        constants!(
            nan = Self::NAN,
            infinity = Self::INFINITY,
            neg_infinity = Self::NEG_INFINITY,
            neg_zero = -Self::ZERO,
            min_value = Self::MIN,
            min_positive_value = Self::MIN_POSITIVE,
            max_value = Self::MAX,
            epsilon = Self::EPSILON
        );

        inherent! {
            is_nan is_infinite is_finite is_normal is_subnormal is_sign_positive is_sign_negative: () -> bool;
            classify: () -> FpCategory;
            floor ceil round trunc fract abs signum recip to_degrees to_radians: () -> Self;
            max min: (other: Self) -> Self;
            powi: (n: i32) -> Self;
            clamp: (min: Self, max: Self) -> Self;
        }

        /// That of the nearest `f64`, since the result has room for no more.
        fn integer_decode(self) -> (u64, i16, i8) {
            Float::integer_decode(Into::<f64>::into(self))
        }
    };
}

impl<T: Word, const K: usize> FloatCore for MultiWord<T, K> {
    core_methods!();
}

impl<T: Word, const K: usize> Float for MultiWord<T, K> {
    core_methods!();

    inherent! {
        sqrt cbrt exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan: () -> Self;
        sinh cosh tanh asinh acosh atanh: () -> Self;
        sin_cos: () -> (Self, Self);
        powf log hypot atan2 copysign: (other: Self) -> Self;
        mul_add: (y: Self, c: Self) -> Self;
    }

    fn abs_sub(self, other: Self) -> Self {
        if self <= other { Self::ZERO } else { self - other }
    }
}

impl<T: Word, const K: usize> TotalOrder for MultiWord<T, K> {
    #[inline]
    fn total_cmp(&self, other: &Self) -> Ordering {
        Self::total_cmp(self, other)
    }
}

impl<T: Word, const K: usize> FloatConst for MultiWord<T, K> {
    constants!(
        E,
        PI,
        TAU,
        FRAC_PI_2,
        FRAC_PI_3,
        FRAC_PI_4,
        FRAC_PI_6,
        FRAC_PI_8,
        FRAC_1_PI,
        FRAC_2_PI,
        FRAC_2_SQRT_PI,
        SQRT_2,
        FRAC_1_SQRT_2,
        LN_2,
        LN_10,
        LOG2_E,
        LOG2_10,
        LOG10_E,
        LOG10_2
    );
}

impl<T: Word, const K: usize> Signed for MultiWord<T, K> {
    fn abs(&self) -> Self {
        Self::abs(*self)
    }
    fn abs_sub(&self, other: &Self) -> Self {
        Float::abs_sub(*self, *other)
    }
    fn signum(&self) -> Self {
        Self::signum(*self)
    }
    fn is_positive(&self) -> bool {
        self.is_sign_positive()
    }
    fn is_negative(&self) -> bool {
        self.is_sign_negative()
    }
}

macro_rules! primitives {
    (from $($name:ident: $type:ty),*) => {$(
        #[inline]
        fn $name(value: $type) -> Option<Self> {
            Some(value.into())
        }
    )*};
    (to $($name:ident: $type:ty),*) => {$(
        fn $name(&self) -> Option<$type> {
            self.integer_part()?.try_into().ok()
        }
    )*};
}

impl<T: Word, const K: usize> FromPrimitive for MultiWord<T, K> {
    primitives!(from from_i64: i64, from_u64: u64, from_i128: i128, from_u128: u128, from_f32: f32, from_f64: f64);
}

impl<T: Word, const K: usize> ToPrimitive for MultiWord<T, K> {
    primitives!(to to_i64: i64, to_u64: u64, to_i128: i128, to_u128: u128);

    #[inline]
    fn to_f32(&self) -> Option<f32> {
        Some((*self).into())
    }
    #[inline]
    fn to_f64(&self) -> Option<f64> {
        Some((*self).into())
    }
}

/// `ToPrimitive` shows a number only as an `f64` or an integer, so our own types are recognised
/// first, and keep every word that fits.
impl<T: Word, const K: usize> NumCast for MultiWord<T, K> {
    fn from<N: ToPrimitive>(number: N) -> Option<Self> {
        macro_rules! recognise {
            ($($word:ty, $words:literal);*) => {$(
                if let Ok(number) = castaway::cast!(&number, &MultiWord<$word, $words>) {
                    return Some(number.cast());
                }
            )*};
        }
        recognise!(f64, 2; f64, 3; f64, 4; f32, 2; f32, 3; f32, 4);
        let float = number.to_f64()?;
        if float.abs() < crate::arith::exp2i(53) {
            return Some(float.into());
        }
        let integer = number.to_i128().map(Into::into).or_else(|| number.to_u128().map(Into::into));
        Some(integer.unwrap_or_else(|| float.into()))
    }
}

impl<T: Word, const K: usize> MulAdd for MultiWord<T, K> {
    type Output = Self;
    inherent!(mul_add: (y: Self, c: Self) -> Self;);
}

impl<T: Word, const K: usize> MulAddAssign for MultiWord<T, K> {
    #[inline]
    fn mul_add_assign(&mut self, y: Self, c: Self) {
        *self = Self::mul_add(*self, y, c);
    }
}

impl<T: Word, const K: usize> Inv for MultiWord<T, K> {
    type Output = Self;
    #[inline]
    fn inv(self) -> Self {
        self.recip()
    }
}

impl<T: Word, const K: usize> Inv for &MultiWord<T, K> {
    type Output = MultiWord<T, K>;
    #[inline]
    fn inv(self) -> MultiWord<T, K> {
        self.recip()
    }
}

macro_rules! powers {
    ($($method:ident: $($exponent:ty),*;)*) => {$($(
        powers!(@one $method MultiWord<T, K>, $exponent);
        powers!(@one $method MultiWord<T, K>, &$exponent);
        powers!(@one $method &MultiWord<T, K>, $exponent);
        powers!(@one $method &MultiWord<T, K>, &$exponent);
    )*)*};
    (@one $method:ident $base:ty, $exponent:ty) => {
        impl<T: Word, const K: usize> Pow<$exponent> for $base {
            type Output = MultiWord<T, K>;
            #[inline]
            fn pow(self, exponent: $exponent) -> MultiWord<T, K> {
                self.$method(exponent.to_owned().into())
            }
        }
    };
}

powers! {
    powi: i8, u8, i16, u16, i32;
    powf: f32, f64, MultiWord<T, K>;
}
