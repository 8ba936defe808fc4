//! Entry-by-entry operations on arrays of any dimension, in SIMD and over threads.
//!
//! The result comes last. [`owned`] returns it instead, and [`in_place`] writes it over the first
//! argument. Real entries get the bits of the scalar operation, and complex entries
//! those of the function in [`complex`](crate::complex). Every function panics if the shapes differ.
//!
//! ```
//! use multiword::{Dd, vector};
//! use ndarray::Array2;
//!
//! let x = Array2::from_shape_fn((2, 3), |(i, j)| Dd::from(i + j));
//! let mut z = Array2::zeros((2, 3));
//! vector::exp(&x, &mut z);
//! assert_eq!(z[[1, 2]], Dd::from(3).exp());
//! ```

use crate::driver::map::{Map, Operand};
use crate::driver::threads;
use crate::element::{Element, Real};
use crate::math::elementary::Function;
use crate::math::{Op, SpecialFunction};
use crate::shape::require_same;
use crate::view::{View, ViewMut};
use bytemuck::{bytes_of, cast_slice, cast_slice_mut};
use ndarray::{Array, ArrayRef, Axis, Dimension, ShapeBuilder};
use num_complex::Complex;

/// An argument of an operation on arrays.
pub(crate) enum Argument<'a, T, D> {
    /// An array with the shape of the output.
    Array(&'a ArrayRef<T, D>),
    /// One entry, for every result.
    Value(&'a T),
    /// The entry that the result replaces.
    Output,
}

impl<'a, T: Element, D> Argument<'a, T, D> {
    #[inline(always)]
    fn operand(&self, view: impl FnOnce(&'a ArrayRef<T, D>) -> View<'a>) -> Operand<'a> {
        match *self {
            Self::Array(array) => Operand::Array(view(array)),
            Self::Value(value) => Operand::Value(bytes_of(value)),
            Self::Output => Operand::Output,
        }
    }
}

/// Applies `op` to arguments whose shapes have been checked.
#[inline]
pub(crate) fn apply<T: Element, D: Dimension, const N: usize>(
    op: Op,
    arguments: [Argument<T, D>; N],
    out: &mut ArrayRef<T, D>,
) {
    if const { matches!(D::NDIM, Some(0..=2)) } || out.ndim() <= 2 {
        let operands = arguments.map(|argument| argument.operand(View::of));
        Map::new(T::table(), op, operands).run(ViewMut::of(out));
    } else if const { !matches!(D::NDIM, Some(0..=2)) } {
        apply_to_many_axes(op, arguments, out);
    }
}

/// Takes arrays that lie alike as one row, and others a matrix at a time.
fn apply_to_many_axes<T: Element, D: Dimension, const N: usize>(
    op: Op,
    arguments: [Argument<T, D>; N],
    out: &mut ArrayRef<T, D>,
) {
    let arrays = arguments.each_ref().map(|argument| match argument {
        Argument::Array(array) => Some(array.view().into_dyn()),
        _ => None,
    });
    if arrays.iter().flatten().all(|array| array.is_standard_layout())
        && let Some(out) = out.as_slice_mut()
    {
        let operands = arguments.map(|argument| {
            argument.operand(|array| {
                View::from_row(cast_slice(array.as_slice().expect("checked")), size_of::<T>())
            })
        });
        return Map::new(T::table(), op, operands)
            .run(ViewMut::from_row(cast_slice_mut(out), size_of::<T>()));
    }
    // The axis that is farthest apart in memory goes, so that the rest stays contiguous.
    let axis = (0..out.ndim()).map(Axis).max_by_key(|&axis| out.stride_of(axis).unsigned_abs());
    let (axis, threads) =
        (axis.expect("an axis"), threads::count_for(Map::work(T::table(), op, out.len())));
    let mut out = out.view_mut().into_dyn();
    threads::for_each(threads, out.axis_iter_mut(axis).enumerate(), |(index, mut out)| {
        let layers = arrays
            .each_ref()
            .map(|array| array.as_ref().map(|array| array.index_axis(axis, index)));
        let arguments: [_; N] = std::array::from_fn(|i| match (&layers[i], &arguments[i]) {
            (Some(layer), _) => Argument::Array(layer),
            (None, &Argument::Value(value)) => Argument::Value(value),
            _ => Argument::Output,
        });
        apply(op, arguments, &mut out);
    });
}

macro_rules! functions {
    ($($bound:ident $name:ident($x:ident $(, $y:ident)*) = $op:expr => $doc:literal;)*) => {
        $(#[doc = $doc]
        #[track_caller]
        pub fn $name<T: $bound, D: Dimension>($x: &ArrayRef<T, D>, $($y: &ArrayRef<T, D>,)* z: &mut ArrayRef<T, D>) {
            require_same(stringify!($name), &[$x.shape(), $($y.shape(),)* z.shape()]);
            apply($op.into(), [Argument::Array($x), $(Argument::Array($y)),*], z);
        })*

        /// The same functions, each returning a new array.
        ///
        /// ```
        /// use multiword::{Dd, vector};
        ///
        /// let x = ndarray::array![9, 16].mapv(Dd::from);
        /// assert_eq!(vector::owned::sqrt(&x)[1], 4.0);
        /// ```
        pub mod owned {
            use super::*;

            $(#[doc = $doc]
            #[track_caller]
            pub fn $name<T: $bound, D: Dimension>($x: &ArrayRef<T, D>, $($y: &ArrayRef<T, D>),*) -> Array<T, D> {
                let mut z = zeros_like($x);
                super::$name($x, $($y,)* &mut z);
                z
            })*

            /// `x^n`.
            pub fn powi<T: Element, D: Dimension>(x: &ArrayRef<T, D>, n: i32) -> Array<T, D> {
                let mut z = zeros_like(x);
                super::powi(x, n, &mut z);
                z
            }

            /// The absolute value of complex entries.
            pub fn modulus<T: Real, D: Dimension>(x: &ArrayRef<Complex<T>, D>) -> Array<T, D> {
                let parts = x.view().split_complex();
                hypot(&parts.re, &parts.im)
            }

            /// The angle of complex entries, from -π to π.
            pub fn argument<T: Real, D: Dimension>(x: &ArrayRef<Complex<T>, D>) -> Array<T, D> {
                let parts = x.view().split_complex();
                atan2(&parts.im, &parts.re)
            }
        }

        /// The same functions, each writing its result over its first argument.
        ///
        /// ```
        /// use multiword::{Dd, vector};
        ///
        /// let mut x = ndarray::array![9, 16].mapv(Dd::from);
        /// vector::in_place::sqrt(&mut x);
        /// assert_eq!(x[1], 4.0);
        /// ```
        pub mod in_place {
            use super::*;

            $(#[doc = $doc]
            #[track_caller]
            pub fn $name<T: $bound, D: Dimension>($x: &mut ArrayRef<T, D>, $($y: &ArrayRef<T, D>),*) {
                require_same(stringify!($name), &[$x.shape(), $($y.shape()),*]);
                apply($op.into(), [Argument::Output, $(Argument::Array($y)),*], $x);
            })*

            /// `x^n`.
            pub fn powi<T: Element, D: Dimension>(x: &mut ArrayRef<T, D>, n: i32) {
                apply_power(|| Argument::Output, n, x);
            }
        }
    };
}

/// Zeros that lie by columns if `x` does, so that both are read along memory.
fn zeros_like<T: Element, D: Dimension>(x: &ArrayRef<T, D>) -> Array<T, D> {
    Array::zeros(x.raw_dim().set_f(x.t().is_standard_layout()))
}

fn apply_power<'a, T: Element, D: Dimension + 'a>(
    base: impl Fn() -> Argument<'a, T, D>,
    n: i32,
    z: &mut ArrayRef<T, D>,
) {
    if n == 2 && !T::IS_COMPLEX {
        apply(Op::Mul, [base(), base()], z)
    } else {
        apply(Op::IntegerPower(n), [base()], z)
    }
}

functions! {
    Element add(x, y) = Op::Add => "`z = x + y`.";
    Element sub(x, y) = Op::Sub => "`z = x - y`.";
    Element mul(x, y) = Op::Mul => "`z = x * y`.";
    Element div(x, y) = Op::Div => "`z = x / y`.";
    Element mul_add(x, y, c) = Op::MulAdd => "`z = x * y + c`, fused.";
    Element sqrt(x) = Op::Sqrt => "The square root.";
    Element exp(x) = Function::Exp => "`z = e^x`.";
    Real exp2(x) = Function::Exp2 => "`z = 2^x`.";
    Real exp_m1(x) = Function::ExpM1 => "`z = e^x - 1`, accurate near zero.";
    Element ln(x) = Function::Ln => "The natural logarithm.";
    Real log2(x) = Function::Log2 => "The logarithm to base 2.";
    Real log10(x) = Function::Log10 => "The logarithm to base 10.";
    Real ln_1p(x) = Function::Ln1p => "`z = ln(1 + x)`, accurate near zero.";
    Element powf(x, y) = Function::Powf => "`z = x^y`.";
    Real cbrt(x) = Function::Cbrt => "The cube root.";
    Real hypot(x, y) = Function::Hypot => "`z = sqrt(x^2 + y^2)`, without overflow or underflow on the way.";
    Element sin(x) = Function::Sin => "The sine.";
    Element cos(x) = Function::Cos => "The cosine.";
    Element tan(x) = Function::Tan => "The tangent.";
    Element asin(x) = Function::Asin => "The arcsine.";
    Element acos(x) = Function::Acos => "The arccosine.";
    Element atan(x) = Function::Atan => "The arctangent.";
    Real atan2(y, x) = Function::Atan2 => "The angle of the point `(x, y)`.";
    Element sinh(x) = Function::Sinh => "The hyperbolic sine.";
    Element cosh(x) = Function::Cosh => "The hyperbolic cosine.";
    Element tanh(x) = Function::Tanh => "The hyperbolic tangent.";
    Element asinh(x) = Function::Asinh => "The inverse hyperbolic sine.";
    Element acosh(x) = Function::Acosh => "The inverse hyperbolic cosine.";
    Element atanh(x) = Function::Atanh => "The inverse hyperbolic tangent.";
    Real gamma(x) = Op::Special(SpecialFunction::Gamma) => "The gamma function.";
    Real ln_gamma(x) = Op::Special(SpecialFunction::LnGamma) => "`z = ln |Γ(x)|`.";
    Real erf(x) = Op::Special(SpecialFunction::Erf) => "The error function.";
    Real erfc(x) = Op::Special(SpecialFunction::Erfc) => "`z = 1 - erf(x)`, accurate where that is tiny.";
}

/// `z = x^n`.
#[track_caller]
pub fn powi<T: Element, D: Dimension>(x: &ArrayRef<T, D>, n: i32, z: &mut ArrayRef<T, D>) {
    require_same("powi", &[x.shape(), z.shape()]);
    apply_power(|| Argument::Array(x), n, z);
}

/// The absolute value of complex entries, without overflow or underflow on the way.
#[track_caller]
pub fn modulus<T: Real, D: Dimension>(x: &ArrayRef<Complex<T>, D>, z: &mut ArrayRef<T, D>) {
    require_same("modulus", &[x.shape(), z.shape()]);
    let parts = x.view().split_complex();
    hypot(&parts.re, &parts.im, z);
}

/// The angle of complex entries, from -π to π.
#[track_caller]
pub fn argument<T: Real, D: Dimension>(x: &ArrayRef<Complex<T>, D>, z: &mut ArrayRef<T, D>) {
    require_same("argument", &[x.shape(), z.shape()]);
    let parts = x.view().split_complex();
    atan2(&parts.im, &parts.re, z);
}

/// The sine and the cosine.
#[track_caller]
pub fn sin_cos<T: Element, D: Dimension>(
    x: &ArrayRef<T, D>,
    sines: &mut ArrayRef<T, D>,
    cosines: &mut ArrayRef<T, D>,
) {
    sin(x, sines);
    cos(x, cosines);
}
