//! Operations on five words, which give `Qd` the guard word that the narrower types find in the next.

use super::inverse_trigonometric::Atan2;
use super::logarithm::{Ln, Ln1p};
use super::series::add_product;
use super::steps::div;
use super::{Formula, Function, common};
use crate::arith::{Plain, Simd};
use crate::math::Operation;
use crate::math::arithmetic::check;
use crate::math::words::{normalise, single};

/// An operation on `x`, `y` and `c`, of which it may ignore the last two.
#[derive(Clone, Copy)]
pub enum FiveWords {
    /// `x * y + c`, with an error relative to the larger term.
    MulAdd,
    Div,
    Ln,
    Ln1p,
    Atan2,
}

impl Operation<f64, 5, 3> for FiveWords {
    #[inline(always)]
    fn ordinary<A: Simd<Word = f64>>(
        self,
        a: A,
        [x, y, c]: [[A::V; 5]; 3],
    ) -> ([A::V; 5], A::Mask) {
        let z = match self {
            Self::MulAdd => {
                let z = normalise(a, add_product(a, c, x, y));
                return check(
                    a,
                    z,
                    #[inline(always)]
                    || a.mul_add(x[0], y[0], c[0]),
                );
            }
            Self::Div => div(a, x, y),
            Self::Ln => common::<Ln, A, 5, 5, 1>(a, &[x, y]),
            Self::Ln1p => common::<Ln1p, A, 5, 5, 1>(a, &[x, y]),
            Self::Atan2 => common::<Atan2, A, 5, 5, 2>(a, &[x, y]),
        };
        (z, a.is_finite(z[0]))
    }

    /// A zero, an infinity or NaN, or else the angle of a point on an axis.
    #[cold]
    #[inline(never)]
    fn rare(self, [x, y, c]: [[f64; 5]; 3]) -> [f64; 5] {
        let on_floats = |function: Function| function.on_floats([x[0], y[0]]);
        let leading = match self {
            Self::MulAdd => x[0] * y[0] + c[0],
            Self::Div => x[0] / y[0],
            Self::Ln => on_floats(Function::Ln),
            Self::Ln1p => on_floats(Function::Ln1p),
            Self::Atan2 => match Atan2::special::<5, 5>([x, y]) {
                Some(angle) => return angle,
                None => on_floats(Function::Atan2),
            },
        };
        single(Plain::default(), leading)
    }
}
