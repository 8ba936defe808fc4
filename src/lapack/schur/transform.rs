//! Unitary transformations of a few neighbouring rows or columns.

use crate::blas::{Conjugate, Factor, Side};
use crate::driver::rows;
use crate::element::Element;
use crate::element::size::{exponent, ldexp, leading_abs, phase};
use crate::kernel::reflect::{Reflectors, Rows};
use crate::lapack::multiply;
use crate::view::ViewMut;
use bytemuck::cast_slice;
use ndarray::{Array2, ArrayRef2, ArrayViewMut2, Order, ShapeBuilder, s};
use num_traits::{Float, One, Zero};
use std::ops::Range;

/// The Hermitian reflector `I + t v^H` on two or three lines, where `v` starts with 1.
#[derive(Clone, Copy, Default)]
pub struct ShortReflector<T> {
    lines: Rows,
    /// Without the leading 1.
    pub v: [T; 2],
    pub t: [T; 3],
}

impl<T: Copy> ShortReflector<T> {
    /// Moves it to other lines.
    pub fn renumber(&mut self, new: impl Fn(usize) -> usize) {
        self.lines.indices[..self.lines.len].iter_mut().for_each(|line| *line = new(*line));
    }

    fn parts(&self) -> (Rows, [T; 5]) {
        (self.lines, [self.v[0], self.v[1], self.t[0], self.t[1], self.t[2]])
    }
}

/// The reflector on two or three `lines` that turns `entry(line)` into zero on all but the first,
/// and what the first entry becomes.
pub fn annihilate<T: Element>(
    lines: impl IntoIterator<Item = usize>,
    entry: impl Fn(usize) -> T,
) -> (ShortReflector<T>, T) {
    let (mut x, mut reflector) = ([T::zero(); 3], ShortReflector::default());
    let Rows { indices, len } = &mut reflector.lines;
    for line in lines {
        (indices[*len], x[*len]) = (line, entry(line));
        *len += 1;
    }
    let head = complete(&mut reflector, x);
    (reflector, head)
}

/// Fills in the factors of [`annihilate`]'s reflector.
fn complete<T: Element>(reflector: &mut ShortReflector<T>, x: [T; 3]) -> T {
    let tail = leading_abs(x[1]).max(leading_abs(x[2]));
    if tail == 0.0 {
        return x[0];
    }
    let scale = exponent(tail.max(leading_abs(x[0])));
    let (x, len) = (x.map(|x| ldexp(x, -scale)), reflector.lines.len);
    // The first entry moves away from zero, so that nothing cancels, and then `x` is turned to make it positive.
    let (length, phase) = (add_squares(Zero::zero(), &x[..len]).sqrt(), phase(x[0]));
    let turned = |x: T, by: T| match T::IS_COMPLEX {
        true => x * by,
        false if by.real_part().is_sign_negative() => -x,
        false => x,
    };
    let pivot = turned(x[0], phase.conjugate()).real_part() + length;
    let ShortReflector { v, t, .. } = reflector;
    (1..len).for_each(|line| v[line - 1] = over_real(turned(x[line], phase.conjugate()), pivot));
    // Taken from the rounded `v`, this keeps the reflector unitary over the many steps of a slow convergence.
    let minus_tau = T::Real::from_double(-2.0) / add_squares(One::one(), &v[..len - 1]);
    t[0] = T::from_real(minus_tau);
    (1..len).for_each(|line| t[line] = v[line - 1].times_real(minus_tau));
    ldexp(turned(T::from_real(-length), phase), scale)
}

/// `sum + |x|^2`.
#[inline]
fn add_squares<T: Element>(sum: T::Real, x: &[T]) -> T::Real {
    x.iter().fold(sum, |sum, x| {
        let sum = x.real_part().mul_add(x.real_part(), sum);
        if T::IS_COMPLEX { x.imaginary_part().mul_add(x.imaginary_part(), sum) } else { sum }
    })
}

/// `x / divisor`.
#[inline]
pub fn over_real<T: Element>(x: T, divisor: T::Real) -> T {
    let imaginary = if T::IS_COMPLEX { x.imaginary_part() / divisor } else { Zero::zero() };
    T::from_parts(x.real_part() / divisor, imaginary)
}

/// The view whose rows a product from this side combines.
fn facing<T>(side: Side, a: &mut ArrayRef2<T>) -> ArrayViewMut2<'_, T> {
    if side == Side::Left { a.view_mut() } else { a.view_mut().reversed_axes() }
}

/// The lines that reflectors touch.
fn span<T>(reflectors: &[ShortReflector<T>]) -> Range<usize> {
    let (mut start, mut end) = (usize::MAX, 0);
    for ShortReflector { lines, .. } in reflectors {
        // The lines run one way or the other.
        let (first, last) = (lines.indices[0], lines.indices[lines.len - 1]);
        (start, end) = (start.min(first).min(last), end.max(first + 1).max(last + 1));
    }
    start..end
}

/// Applies reflectors in order: from the left to the columns `across`, or from the right to those rows.
pub fn reflect<T: Element>(
    side: Side,
    reflectors: &[ShortReflector<T>],
    a: &mut ArrayRef2<T>,
    across: Range<usize>,
) {
    if across.is_empty() || reflectors.is_empty() {
        return;
    }
    let (lines, conjugate) = (span(reflectors), side == Side::Right);
    let matrix = if conjugate { ViewMut::of(a).transposed() } else { ViewMut::of(a) };
    let (top, matrix) = (lines.start, matrix.block(lines, across));
    let run = |rows: &[Rows], factors: &[[T; 5]]| {
        rows::reflect(
            T::table(),
            Reflectors { rows, factors: cast_slice(factors), top, conjugate },
            matrix,
        )
    };
    if let [reflector] = reflectors {
        let (rows, factors) = reflector.parts();
        run(&[rows], &[factors]);
    } else {
        let (rows, factors): (Vec<_>, Vec<_>) =
            reflectors.iter().map(ShortReflector::parts).unzip();
        run(&rows, &factors);
    }
}

/// A unitary matrix U that is the identity but for a block on its diagonal.
pub enum Transform<T> {
    /// The product of reflectors, from left to right.
    Reflectors(Vec<ShortReflector<T>>),
    /// The block, and the line at which it starts.
    Block(Array2<T>, usize),
}

impl<T: Element> Transform<T> {
    /// `A = U^H A` on the columns `across`, or `A = A U` on those rows.
    pub fn apply(&self, side: Side, a: &mut ArrayRef2<T>, across: Range<usize>) {
        match self {
            Self::Reflectors(reflectors) => reflect(side, reflectors, a, across),
            Self::Block(..) if across.is_empty() => {}
            Self::Block(block, first) => {
                let part = facing(side, a).slice_move(s![*first..first + block.nrows(), across]);
                let u = Factor(
                    block.t(),
                    if side == Side::Left { Conjugate::Yes } else { Conjugate::No },
                );
                multiply(Order::RowMajor, T::one(), u, part.to_owned().view(), T::zero(), part);
            }
        }
    }
}

/// The identity, stored by columns: the layout on which products from the right are fastest.
pub fn identity<T: Element>(n: usize) -> Array2<T> {
    let mut a = Array2::zeros((n, n).f());
    a.diag_mut().fill(T::one());
    a
}
