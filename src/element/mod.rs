//! The types that routines accept.

mod complex;
pub mod size;
pub mod tables;

pub use crate::kernel::table::BlockSizes;

use crate::kernel::Table;
use crate::kernel::map::Source;
use crate::math::{Op, SpecialFunction};
use crate::scalar::Qd;
use bytemuck::{Pod, bytes_of, bytes_of_mut};
use ndarray::ScalarOperand;
use num_complex::Complex;
use num_traits::float::TotalOrder;
use num_traits::{
    Float, FloatConst, FromPrimitive, NumAssign, NumAssignOps, NumOps, PrimInt, Zero,
};
use std::any::TypeId;
use std::fmt::{Debug, Display, LowerExp};
use std::iter::{Product, Sum};
use std::num::ParseFloatError;
use std::ops::Neg;
use std::str::FromStr;

/// What every routine accepts: the six multi-word types, `f32`, `f64`, and `Complex` of each.
///
/// Generic code compares precisions by changing one type. The trait is sealed.
///
/// ```
/// use multiword::{Element, Qd, blas};
/// use ndarray::Array1;
///
/// fn tenths<T: Element>() -> T {
///     let x = Array1::from_elem(10, T::one().divide(T::from_double(10.0)));
///     blas::sum(&x)
/// }
/// assert!((tenths::<Qd>() - 1.0).abs() < 1e-63);
/// ```
#[allow(private_bounds)]
pub trait Element:
    Sealed
    + NumAssign
    + FromPrimitive
    + Sum
    + for<'a> Sum<&'a Self>
    + Product
    + for<'a> Product<&'a Self>
    + Default
    + Debug
    + Display
    + LowerExp
{
    /// The type of the real and imaginary parts.
    type Real: Real;
    /// Whether there is an imaginary part.
    const IS_COMPLEX: bool;

    /// The number with these parts. A real type drops the imaginary one.
    fn from_parts(real: Self::Real, imaginary: Self::Real) -> Self;
    /// The real part.
    fn real_part(self) -> Self::Real;
    /// The imaginary part, which is zero for a real type.
    fn imaginary_part(self) -> Self::Real;
    /// `self / divisor`. For a complex type it is [`complex::div`](crate::complex::div), not num-complex's `/`.
    fn divide(self, divisor: Self) -> Self;

    /// A real number as this type.
    #[inline]
    fn from_real(real: Self::Real) -> Self {
        Self::from_parts(real, Zero::zero())
    }

    /// The nearest value to an `f64`.
    #[inline]
    fn from_double(value: f64) -> Self {
        Self::from_real(FromPrimitive::from_f64(value).expect("floats convert"))
    }

    /// The nearest value to an integer of any primitive type.
    ///
    /// ```
    /// # use multiword::{Element, Qd};
    /// assert_eq!(Qd::from_int(u128::MAX) + Qd::ONE, 2f64.powi(128));
    /// ```
    #[inline]
    fn from_int(value: impl PrimInt) -> Self {
        let nearest =
            value.to_i128().map_or_else(|| Self::from_u128(value.to_u128()?), Self::from_i128);
        nearest.expect("integers convert")
    }

    /// The nearest value of another type. A real type drops the imaginary part.
    #[inline]
    fn convert<U: Element>(self) -> U {
        if TypeId::of::<Self>() == TypeId::of::<U>() {
            return bytemuck::cast(self);
        } else if TypeId::of::<Self>() == TypeId::of::<f64>() {
            return U::from_double(bytemuck::cast(self));
        }
        let part = |x: Self::Real| U::Real::from_widest(x.to_widest());
        if Self::IS_COMPLEX {
            U::from_parts(part(self.real_part()), part(self.imaginary_part()))
        } else {
            U::from_real(part(self.real_part()))
        }
    }

    /// The complex conjugate.
    #[inline]
    fn conjugate(self) -> Self {
        Self::from_parts(self.real_part(), -self.imaginary_part())
    }

    /// The absolute value.
    #[inline]
    fn modulus(self) -> Self::Real {
        if Self::IS_COMPLEX {
            self.real_part().hypot(self.imaginary_part())
        } else {
            self.real_part().abs()
        }
    }

    /// The product with a real number.
    #[inline]
    fn times_real(self, factor: Self::Real) -> Self {
        if Self::IS_COMPLEX {
            Self::from_parts(self.real_part() * factor, self.imaginary_part() * factor)
        } else {
            Self::from_real(self.real_part() * factor)
        }
    }
}

/// An [`Element`] without an imaginary part.
///
/// The crate's own helpers are not part of it:
///
/// ```compile_fail
/// fn leading<T: multiword::Real>(x: T) -> f64 {
///     x.leading_f64()
/// }
/// ```
#[allow(private_bounds)]
pub trait Real:
    Element<Real = Self>
    + SealedReal
    + Float
    + FloatConst
    + TotalOrder
    + ScalarOperand
    + FromStr<Err = ParseFloatError>
{
    /// The gamma function: see [`MultiWord::gamma`](crate::MultiWord::gamma).
    #[inline]
    fn gamma(self) -> Self {
        apply(Op::Special(SpecialFunction::Gamma), [self])
    }

    /// `ln |Γ(self)|`: see [`MultiWord::ln_gamma`](crate::MultiWord::ln_gamma).
    #[inline]
    fn ln_gamma(self) -> Self {
        apply(Op::Special(SpecialFunction::LnGamma), [self])
    }

    /// The error function: see [`MultiWord::erf`](crate::MultiWord::erf).
    #[inline]
    fn erf(self) -> Self {
        apply(Op::Special(SpecialFunction::Erf), [self])
    }

    /// `1 - erf(self)`: see [`MultiWord::erfc`](crate::MultiWord::erfc).
    #[inline]
    fn erfc(self) -> Self {
        apply(Op::Special(SpecialFunction::Erfc), [self])
    }
}

/// A [`Real`] of `f64` words: `f64`, `Dd`, `Td` or `Qd`. It takes an `f64` as its right operand.
///
/// ```
/// use multiword::{Qd, Real64};
///
/// fn halvings<T: Real64>(x: T) -> usize {
///     std::iter::successors(Some(x), |&x| Some(x * 0.5)).take_while(|&x| x > 1e-30).count()
/// }
/// assert_eq!((halvings(1.0), halvings(Qd::ONE)), (100, 100));
/// ```
pub trait Real64: Real + NumOps<f64> + NumAssignOps<f64> + PartialOrd<f64> {}
impl<T: Real + NumOps<f64> + NumAssignOps<f64> + PartialOrd<f64>> Real64 for T {}

/// What the crate alone knows of an [`Element`].
pub(crate) trait Sealed: Pod + Neg<Output = Self> + Send + Sync {
    /// The narrowest type of `f64` words that is at least as precise. The range of `f32` words is too
    /// little for the secular equation of divide and conquer, and for badly scaled systems.
    type Spectral: Element;

    fn table() -> &'static Table;
}

/// What the crate alone knows of a [`Real`].
pub(crate) trait SealedReal {
    /// [`Sealed::Spectral`], known to be real.
    type RealSpectral: Real;

    /// The table of `Complex<Self>`.
    fn complex_table() -> &'static Table;
    /// The leading word.
    fn leading_f64(self) -> f64;
    /// The number times `2^exponent`.
    fn ldexp(self, exponent: i32) -> Self;
    fn to_widest(self) -> Qd;
    fn from_widest(value: Qd) -> Self;
}

impl<T: Real> Element for Complex<T> {
    type Real = T;
    const IS_COMPLEX: bool = true;

    #[inline]
    fn from_parts(real: T, imaginary: T) -> Self {
        Self::new(real, imaginary)
    }
    #[inline]
    fn real_part(self) -> T {
        self.re
    }
    #[inline]
    fn imaginary_part(self) -> T {
        self.im
    }
    #[inline]
    fn divide(self, divisor: Self) -> Self {
        apply(Op::Div, [self, divisor])
    }
}

/// Applies `op` to one entry, through the kernel that arrays use.
#[inline]
pub fn apply<T: Element, const N: usize>(op: Op, arguments: [T; N]) -> T {
    let mut result = T::zero();
    (T::table().map)(
        op,
        &arguments.each_ref().map(|x| Source::Slice(bytes_of(x))),
        bytes_of_mut(&mut result),
    );
    result
}

/// The block sizes of `T`.
#[inline]
pub fn block_sizes<T: Element>() -> BlockSizes {
    T::table().block_sizes
}

/// The work, for `threads`, of as many multiply-adds as the product of `sizes`. It cannot overflow.
#[inline]
pub fn work<T: Element>(sizes: impl IntoIterator<Item = usize>) -> usize {
    T::table().work(sizes)
}
