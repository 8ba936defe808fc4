//! Functions of one complex number, with each part accurate by itself.
//!
//! They give the bits of the same functions in [`vector`](crate::vector). Branch cuts, signed zeros
//! and infinities follow Annex G of C99: on a cut, the sign of the zero part picks the side.
//!
//! `z.exp()`, `z.sqrt()` and `z / w` are num-complex's own, and no trait can replace them. They
//! overflow, underflow and cancel on the way: its `/` has lost 40 digits of a `Qd` by 1e-150.
//!
//! ```
//! use multiword::{Qd, complex};
//! use num_complex::Complex;
//!
//! let z = Complex::new(Qd::from(400), Qd::ONE);
//! assert!(z.tanh().is_nan());
//! assert_eq!(complex::tanh(z).re, 1.0);
//! ```

use crate::element::{Element, Real, apply};
use crate::math::Op;
use crate::math::elementary::Function;
use num_complex::Complex;

macro_rules! functions {
    ($($name:ident($($z:ident),+) = $op:expr => $doc:literal, $example:literal;)*) => {$(
        #[doc = $doc]
        ///
        /// ```
        /// # use multiword::{Dd, Element, complex};
        /// let z = |x: f64, y: f64| num_complex::Complex::new(Dd::from(x), Dd::from(y));
        #[doc = concat!("assert!((complex::", stringify!($name), $example, ").modulus() < 1e-30);")]
        /// ```
        #[inline]
        pub fn $name<T: Real>($($z: Complex<T>),+) -> Complex<T> {
            apply($op.into(), [$($z),+])
        }
    )*};
}

functions! {
    div(z, w) = Op::Div => "`z / w`.", "(z(-5.0, 10.0), z(3.0, 4.0)) - z(1.0, 2.0)";
    sqrt(z) = Op::Sqrt => "The square root whose real part is not negative.", "(z(-4.0, -0.0)) - z(0.0, -2.0)";
    exp(z) = Function::Exp => "`e^z`.", "(z(0.0, 1.0) * Dd::PI) + Dd::ONE";
    ln(z) = Function::Ln => "The logarithm whose imaginary part is from -π to π.", "(z(-1.0, 0.0)).im - Dd::PI";
    pow(z, w) = Function::Powf => "`e^(w ln z)`, accurate relative to its modulus. `z^0` is 1.", "(z(0.0, 2.0), z(0.5, 0.0)) - z(1.0, 1.0)";
    sin(z) = Function::Sin => "The sine.", "(z(0.0, 1.0)).im - Dd::ONE.sinh()";
    cos(z) = Function::Cos => "The cosine.", "(z(0.0, 1.0)) - Dd::ONE.cosh()";
    tan(z) = Function::Tan => "The tangent.", "(z(1.0, 400.0)) - z(0.0, 1.0)";
    asin(z) = Function::Asin => "The arcsine, with cuts on the real axis beyond ±1.", "(z(2.0, 0.0)).re - Dd::FRAC_PI_2";
    acos(z) = Function::Acos => "The arccosine, with cuts on the real axis beyond ±1.", "(z(-2.0, 0.0)).re - Dd::PI";
    atan(z) = Function::Atan => "The arctangent, with cuts on the imaginary axis beyond ±i.", "(z(0.0, 2.0)).re - Dd::FRAC_PI_2";
    sinh(z) = Function::Sinh => "The hyperbolic sine.", "(z(0.0, 1.0)).im - Dd::ONE.sin()";
    cosh(z) = Function::Cosh => "The hyperbolic cosine.", "(z(0.0, 1.0)) - Dd::ONE.cos()";
    tanh(z) = Function::Tanh => "The hyperbolic tangent.", "(z(400.0, 1.0)) - Dd::ONE";
    asinh(z) = Function::Asinh => "The inverse hyperbolic sine, with cuts on the imaginary axis beyond ±i.", "(z(0.0, 2.0)).im - Dd::FRAC_PI_2";
    acosh(z) = Function::Acosh => "The inverse hyperbolic cosine, with a cut on the real axis below 1.", "(z(-1.0, 0.0)).im - Dd::PI";
    atanh(z) = Function::Atanh => "The inverse hyperbolic tangent, with cuts on the real axis beyond ±1.", "(z(2.0, 0.0)).im - Dd::FRAC_PI_2";
}

/// `z^n`, accurate relative to its modulus, and exact if it fits.
///
/// ```
/// # use {multiword::{Dd, complex}, num_complex::Complex};
/// assert_eq!(complex::powi(Complex::new(Dd::ONE, Dd::ONE), 8), Dd::from(16).into());
/// ```
#[inline]
pub fn powi<T: Real>(z: Complex<T>, n: i32) -> Complex<T> {
    apply(Op::IntegerPower(n), [z])
}

/// `|z|`, without overflow or underflow on the way.
///
/// ```
/// # use {multiword::{Dd, complex}, num_complex::Complex};
/// assert_eq!(complex::modulus(Complex::new(Dd::from(3), Dd::from(4))), 5.0);
/// ```
#[inline]
pub fn modulus<T: Real>(z: Complex<T>) -> T {
    z.modulus()
}

/// The angle of `z`, from -π to π.
///
/// ```
/// # use {multiword::{Dd, complex}, num_complex::Complex};
/// assert_eq!(complex::argument(Complex::new(-Dd::ONE, -Dd::ZERO)), -Dd::PI);
/// ```
#[inline]
pub fn argument<T: Real>(z: Complex<T>) -> T {
    z.im.atan2(z.re)
}
