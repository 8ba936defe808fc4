//! `RealField`, so that nalgebra's own matrices and decompositions take our numbers.

use crate::scalar::{MultiWord, Word};
use simba::scalar::{ComplexField, Field, RealField, SubsetOf};
use simba::simd::{PrimitiveSimdValue, SimdValue};

// The trait's unchecked methods are declared `unsafe`. With one lane there is nothing to check.
#[allow(unsafe_code)]
impl<T: Word, const K: usize> SimdValue for MultiWord<T, K> {
    const LANES: usize = 1;
    type Element = Self;
    type SimdBool = bool;

    fn splat(value: Self) -> Self {
        value
    }
    fn extract(&self, _: usize) -> Self {
        *self
    }
    unsafe fn extract_unchecked(&self, _: usize) -> Self {
        *self
    }
    fn replace(&mut self, _: usize, value: Self) {
        *self = value;
    }
    unsafe fn replace_unchecked(&mut self, _: usize, value: Self) {
        *self = value;
    }
    fn select(self, condition: bool, other: Self) -> Self {
        if condition { self } else { other }
    }
}

impl<T: Word, const K: usize> PrimitiveSimdValue for MultiWord<T, K> {}
impl<T: Word, const K: usize> Field for MultiWord<T, K> {}

/// As between `f32` and `f64` in nalgebra, every conversion is allowed, and rounds.
macro_rules! subsets {
    ($([$($generics:tt)*] $subset:ty => $superset:ty, $convert:path;)*) => {$(
        impl<T: Word, const K: usize, $($generics)*> SubsetOf<$superset> for $subset {
            fn to_superset(&self) -> $superset {
                $convert(*self)
            }
            fn from_superset_unchecked(element: &$superset) -> Self {
                $convert(*element)
            }
            fn is_in_subset(_: &$superset) -> bool {
                true
            }
        }
    )*};
}

subsets! {
    [U: Word, const N: usize] MultiWord<T, K> => MultiWord<U, N>, MultiWord::cast;
    [] f32 => MultiWord<T, K>, Into::into;
    [] f64 => MultiWord<T, K>, Into::into;
    [] MultiWord<T, K> => f64, Into::into;
}

macro_rules! methods {
    ($($name:ident($($x:ident: $type:ty),*) -> $output:ty = $body:expr;)*) => {$(
        fn $name(self, $($x: $type),*) -> $output {
            ($body)(self, $($x),*)
        }
    )*};
}

macro_rules! inherent {
    ($($name:ident)*) => { methods!($($name() -> Self = Self::$name;)*); };
}

macro_rules! constants {
    ($($name:ident = $constant:ident),*) => {$(
        fn $name() -> Self {
            Self::$constant
        }
    )*};
}

impl<T: Word, const K: usize> ComplexField for MultiWord<T, K> {
    type RealField = Self;

    inherent!(floor ceil round trunc fract abs signum recip sqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10);
    inherent!(sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh);

    methods! {
        real() -> Self = |x| x;
        imaginary() -> Self = |_| Self::ZERO;
        conjugate() -> Self = |x| x;
        modulus() -> Self = Self::abs;
        norm1() -> Self = Self::abs;
        modulus_squared() -> Self = |x: Self| x * x;
        argument() -> Self = |x| if x >= Self::ZERO { Self::ZERO } else { Self::PI };
        to_exp() -> (Self, Self) = |x: Self| if x >= Self::ZERO { (x, Self::ONE) } else { (-x, -Self::ONE) };
        scale(factor: Self) -> Self = |x: Self, factor: Self| x * factor;
        unscale(factor: Self) -> Self = |x: Self, factor: Self| x / factor;
        mul_add(y: Self, c: Self) -> Self = Self::mul_add;
        hypot(other: Self) -> Self = Self::hypot;
        sin_cos() -> (Self, Self) = Self::sin_cos;
        log(base: Self) -> Self = Self::log;
        powi(n: i32) -> Self = Self::powi;
        powf(n: Self) -> Self = Self::powf;
        powc(n: Self) -> Self = Self::powf;
        try_sqrt() -> Option<Self> = |x: Self| (x >= Self::ZERO).then(|| x.sqrt());
    }

    fn from_real(real: Self) -> Self {
        real
    }

    fn is_finite(&self) -> bool {
        Self::is_finite(*self)
    }
}

/// As for `f64`, `clamp` takes bounds in any order.
impl<T: Word, const K: usize> RealField for MultiWord<T, K> {
    methods! {
        copysign(sign: Self) -> Self = Self::copysign;
        max(other: Self) -> Self = Self::max;
        min(other: Self) -> Self = Self::min;
        clamp(min: Self, max: Self) -> Self = |x, min, max| if x < min { min } else if x > max { max } else { x };
        atan2(other: Self) -> Self = Self::atan2;
    }

    constants!(
        pi = PI,
        two_pi = TAU,
        frac_pi_2 = FRAC_PI_2,
        frac_pi_3 = FRAC_PI_3,
        frac_pi_4 = FRAC_PI_4,
        frac_pi_6 = FRAC_PI_6,
        frac_pi_8 = FRAC_PI_8,
        frac_1_pi = FRAC_1_PI,
        frac_2_pi = FRAC_2_PI,
        frac_2_sqrt_pi = FRAC_2_SQRT_PI,
        e = E,
        log2_e = LOG2_E,
        log10_e = LOG10_E,
        ln_2 = LN_2,
        ln_10 = LN_10
    );

    fn is_sign_positive(&self) -> bool {
        Self::is_sign_positive(*self)
    }
    fn is_sign_negative(&self) -> bool {
        Self::is_sign_negative(*self)
    }
    fn min_value() -> Option<Self> {
        Some(Self::MIN)
    }
    fn max_value() -> Option<Self> {
        Some(Self::MAX)
    }
}
