//! Conversions from and to floats, integers and other widths.

use super::{MultiWord, Word};
use crate::math::convert::{convert, nearest};
use crate::math::dyadic::Dyadic;
use dashu_int::IBig;

impl<T: Word, const K: usize> MultiWord<T, K> {
    /// The number as any other multi-word type, rounded once if it does not fit.
    ///
    /// ```
    /// # use multiword::{Dd, Qd};
    /// let pi: Dd = Qd::PI.cast();
    /// assert_eq!(pi, Dd::PI);
    /// ```
    #[inline]
    pub fn cast<U: Word, const N: usize>(self) -> MultiWord<U, N> {
        MultiWord(convert(self.0))
    }

    /// The integer part, unless the number is infinite or NaN.
    pub(crate) fn integer_part(self) -> Option<IBig> {
        self.is_finite().then(|| Dyadic::from_words(&self.trunc().0).in_units(0))
    }

    #[inline]
    fn from_integer<I: Copy + Into<IBig> + TryInto<i64>>(integer: I) -> Self {
        match integer.try_into() {
            Ok(small) if small.unsigned_abs() <= 1 << 53 => (small as f64).into(),
            _ => Self(Dyadic { integer: integer.into(), exponent: 0 }.to_words()),
        }
    }

    /// An `f32` that rounds to the same 16-bit float as the number.
    #[cfg(feature = "half")]
    fn to_odd_f32(self) -> f32 {
        let value = crate::math::convert::round_to_odd(&self.cast::<f64, 4>().0);
        let rounded = value as f32;
        if f64::from(rounded) == value || !rounded.is_finite() {
            return rounded;
        }
        f32::from_bits((rounded.to_bits() - u32::from(f64::from(rounded).abs() > value.abs())) | 1)
    }
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl<T: Word, const K: usize> From<$float> for MultiWord<T, K> {
            #[inline]
            fn from(value: $float) -> Self {
                if size_of::<$float>() <= size_of::<T>() { Self::from_word(T::narrow(value.into())) } else { Self(convert([value])) }
            }
        }

        /// The nearest float.
        impl<T: Word, const K: usize> From<MultiWord<T, K>> for $float {
            #[inline]
            fn from(value: MultiWord<T, K>) -> Self {
                nearest(&value.0)
            }
        }
    )*};
}

floats!(f32, f64);

#[cfg(feature = "half")]
macro_rules! halves {
    ($($half:ty),*) => {$(
        impl<T: Word, const K: usize> From<$half> for MultiWord<T, K> {
            fn from(value: $half) -> Self {
                value.to_f32().into()
            }
        }

        /// The nearest float.
        impl<T: Word, const K: usize> From<MultiWord<T, K>> for $half {
            fn from(value: MultiWord<T, K>) -> Self {
                Self::from_f32(value.to_odd_f32())
            }
        }
    )*};
}

#[cfg(feature = "half")]
halves!(half::f16, half::bf16);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        /// Exact if the integer fits, and the nearest value otherwise.
        impl<T: Word, const K: usize> From<$integer> for MultiWord<T, K> {
            #[inline]
            fn from(value: $integer) -> Self {
                Self::from_integer(value)
            }
        }
    )*};
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

macro_rules! widenings {
    ($([$($generics:tt)*] $narrow:ty => $wide:ty;)*) => {$(
        impl<$($generics)*> From<$narrow> for $wide {
            #[inline]
            fn from(value: $narrow) -> Self {
                value.cast()
            }
        }
    )*};
}

widenings! {
    [T: Word] MultiWord<T, 2> => MultiWord<T, 3>;
    [T: Word] MultiWord<T, 2> => MultiWord<T, 4>;
    [T: Word] MultiWord<T, 3> => MultiWord<T, 4>;
    [const K: usize, const N: usize] MultiWord<f32, K> => MultiWord<f64, N>;
}
