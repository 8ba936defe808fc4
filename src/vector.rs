//! Entry-by-entry operations on arrays of any dimension, in SIMD and over threads.
//!
//! The result comes last. Real entries get the same bits as from the scalar operation.
//! Every function panics if the shapes differ.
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

use crate::driver::map::Operand::{self, Array, Output, Value};
use crate::driver::map::as_matrix;
use crate::element::{Element, Real};
use crate::kernel::map::Map;
use crate::math::Basic;
use crate::math::elementary::Function;
use crate::shape::require_same;
use ndarray::{ArrayRef, ArrayView, Dimension};

/// Applies `map` to operands whose shapes have been checked.
#[inline]
pub(crate) fn apply<T: Element, D: Dimension>(
    map: Map,
    operands: [Operand<T, D>; 3],
    out: &mut ArrayRef<T, D>,
) {
    match (operands.each_ref().map(Operand::source), out.as_slice_mut()) {
        ([Some(x), Some(y), Some(c)], Some(out)) => (T::routines().map_slices)(map, [x, y, c], out),
        _ if matches!(D::NDIM, Some(1 | 2)) => {
            let operands = operands.map(|operand| operand.reshape(as_matrix));
            (T::routines().map_matrices)(map, operands, as_matrix(out.view_mut()));
        }
        _ => {
            let operands = operands.map(|operand| operand.reshape(ArrayView::into_dyn));
            (T::routines().map_arrays)(map, operands, out.view_mut().into_dyn());
        }
    }
}

macro_rules! functions {
    ($($bound:ident $name:ident($($x:ident),+) = $kind:ident::$operation:ident: $doc:literal;)*) => {$(
        #[doc = $doc]
        #[track_caller]
        pub fn $name<T: $bound, D: Dimension>($($x: &ArrayRef<T, D>,)+ z: &mut ArrayRef<T, D>) {
            require_same(stringify!($name), &[$($x.shape(),)+ z.shape()]);
            let [x, y, c, ..] = [$(Array($x.view()),)+ Output, Output];
            apply(Map::$kind($kind::$operation), [x, y, c], z);
        }
    )*};
}

functions! {
    Element add(x, y) = Basic::Add: "`z = x + y`.";
    Element sub(x, y) = Basic::Sub: "`z = x - y`.";
    Element mul(x, y) = Basic::Mul: "`z = x * y`.";
    Element div(x, y) = Basic::Div: "`z = x / y`. Complex division neither overflows nor underflows on the way.";
    Element mul_add(x, y, c) = Basic::MulAdd: "`z = x * y + c`, fused.";
    Element sqrt(x) = Basic::Sqrt: "The square root.";
    Element exp(x) = Function::Exp: "`z = e^x`.";
    Real exp2(x) = Function::Exp2: "`z = 2^x`.";
    Real exp_m1(x) = Function::ExpM1: "`z = e^x - 1`, accurate near zero.";
    Element ln(x) = Function::Ln: "The natural logarithm.";
    Real log2(x) = Function::Log2: "The logarithm to base 2.";
    Real log10(x) = Function::Log10: "The logarithm to base 10.";
    Real ln_1p(x) = Function::Ln1p: "`z = ln(1 + x)`, accurate near zero.";
    Real powf(x, y) = Function::Powf: "`z = x^y`.";
    Real cbrt(x) = Function::Cbrt: "The cube root.";
    Real hypot(x, y) = Function::Hypot: "`z = sqrt(x^2 + y^2)`, without overflow or underflow on the way.";
    Element sin(x) = Function::Sin: "The sine.";
    Element cos(x) = Function::Cos: "The cosine.";
    Element tan(x) = Function::Tan: "The tangent.";
    Real asin(x) = Function::Asin: "The arcsine.";
    Real acos(x) = Function::Acos: "The arccosine.";
    Real atan(x) = Function::Atan: "The arctangent.";
    Real atan2(y, x) = Function::Atan2: "The angle of the point `(x, y)`.";
    Element sinh(x) = Function::Sinh: "The hyperbolic sine.";
    Element cosh(x) = Function::Cosh: "The hyperbolic cosine.";
    Element tanh(x) = Function::Tanh: "The hyperbolic tangent.";
    Real asinh(x) = Function::Asinh: "The inverse hyperbolic sine.";
    Real acosh(x) = Function::Acosh: "The inverse hyperbolic cosine.";
    Real atanh(x) = Function::Atanh: "The inverse hyperbolic tangent.";
}

/// `z = x^n`.
#[track_caller]
pub fn powi<T: Real, D: Dimension>(x: &ArrayRef<T, D>, n: i32, z: &mut ArrayRef<T, D>) {
    require_same("powi", &[x.shape(), z.shape()]);
    match n {
        2 => mul(x, x, z),
        _ => apply(
            Map::Function(Function::Powi),
            [Array(x.view()), Value(T::from_double(n.into())), Output],
            z,
        ),
    }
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
