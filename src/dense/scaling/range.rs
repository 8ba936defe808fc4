//! One power of two for a whole matrix, which keeps a factorization from overflow and underflow.

use crate::dense::copy::copy;
use crate::dense::operand::{Part, check_real_diagonal, largest};
use crate::element::Element;
use crate::element::size::{epsilon, exponent, ldexp, leading_abs, max_exponent};
use crate::error::Result;
use crate::shape::require_square;
use ndarray::{Array2, ArrayRef, ArrayRef2, ArrayView2, Axis, Dimension, Order, s};
use num_traits::Float;
use std::ops::DerefMut;

/// Where to bring a matrix's largest entry.
#[derive(Clone, Copy)]
pub enum Range {
    /// Up to where all words are normal, or down to leave room for growth if that costs no entry a digit.
    Safe,
    /// High, so that entries far below it keep their digits.
    Spectral,
    /// As high as leaves room for growth, for a matrix that may span the whole range.
    Graded,
}

impl Range {
    /// The exponent to take out of a matrix. It is even, so that a Cholesky factor takes half.
    fn excess<T: Element>(self, a: ArrayView2<T>, part: Part, largest: f64) -> i32 {
        let (own, top) = (exponent(largest), max_exponent::<T::Real>());
        let smaller =
            |least: f64, x: T| if x.is_zero() { least } else { least.min(leading_abs(x)) };
        let excess = match self {
            Self::Safe if own < -8 => own,
            Self::Safe if own > top - 32 => {
                let room = exponent(part.fold(a, largest, smaller)) - min_full_exponent::<T>();
                room.clamp(0, own - (top - 32))
            }
            Self::Safe => 0,
            Self::Spectral => own - top * 2 / 5,
            Self::Graded => own - (top - 20),
        };
        excess & !1
    }
}

/// The exponent from which every word of a number is normal.
pub fn min_full_exponent<T: Element>() -> i32 {
    exponent(leading_abs(T::Real::min_positive_value())) - exponent(epsilon::<T>())
}

/// A finite matrix to work on: the user's is `matrix * 2^exponent`.
#[derive(Clone, Debug)]
pub struct Scaled<M> {
    pub matrix: M,
    pub exponent: i32,
}

impl<T: Element, M: DerefMut<Target = ArrayRef2<T>>> Scaled<M> {
    /// Scales a matrix where it lies. After an error it is unchanged.
    pub fn in_place(mut matrix: M, part: Part, range: Range) -> Result<Self> {
        let exponent = shift_into_range(&mut matrix, part, range, check_real_diagonal)?;
        Ok(Self { matrix, exponent })
    }

    /// The same matrix, in another range.
    pub fn rescaled(self, part: Part, range: Range) -> Result<Self> {
        let again = Self::in_place(self.matrix, part, range)?;
        Ok(Self { exponent: self.exponent + again.exponent, ..again })
    }
}

impl<T: Element> Scaled<Array2<T>> {
    /// A copy of the lower triangle of a Hermitian matrix, by columns, with zeros above it.
    #[track_caller]
    pub fn hermitian<S: Element>(routine: &str, a: ArrayView2<S>, range: Range) -> Result<Self> {
        require_square(routine, a.shape());
        let mut matrix = copy(a, Part::Lower, Order::ColumnMajor);
        // Rounding is judged by the user's type.
        let check = |_: ArrayView2<T>, largest| check_real_diagonal(a, largest);
        let exponent = shift_into_range(&mut matrix, Part::Lower, range, check)?;
        Ok(Self { matrix, exponent })
    }
}

/// Returns the exponent that it took out. A Hermitian matrix's diagonal is checked, then made real.
fn shift_into_range<T: Element>(
    a: &mut ArrayRef2<T>,
    part: Part,
    range: Range,
    check_diagonal: impl FnOnce(ArrayView2<T>, f64) -> Result<()>,
) -> Result<i32> {
    let largest = largest(a.view(), part)?;
    if T::IS_COMPLEX && part == Part::Lower {
        check_diagonal(a.view(), largest)?;
        a.diag_mut().mapv_inplace(|x| T::from_real(x.real_part()));
    }
    let excess = range.excess(a.view(), part, largest);
    match part {
        Part::Lower if excess != 0 => {
            (0..a.ncols()).for_each(|j| shift_all(&mut a.slice_mut(s![j.., j]), -excess));
        }
        _ => shift_all(a, -excess),
    }
    Ok(excess)
}

/// Multiplies by `2^exponent`.
pub fn shift_all<T: Element, D: Dimension>(a: &mut ArrayRef<T, D>, exponent: i32) {
    if exponent != 0 {
        a.mapv_inplace(|x| ldexp(x, exponent));
    }
}

/// Solves in place with a factor of `A / 2^exponent`, keeping each column of `b` in range meanwhile.
pub fn solve_in_range<T: Element>(
    b: &mut ArrayRef2<T>,
    exponent: i32,
    solve: impl FnOnce(&mut ArrayRef2<T>),
) {
    let sizes = b.fold_axis(Axis(0), 0.0, |&largest: &f64, &x| largest.max(leading_abs(x)));
    let mut excesses = Vec::with_capacity(sizes.len());
    for (mut column, size) in b.axis_chunks_iter_mut(Axis(1), 1).zip(sizes) {
        let excess = Range::Safe.excess(column.view(), Part::Whole, size);
        shift_all(&mut column, -excess);
        excesses.push(excess);
    }
    solve(b);
    for (mut column, excess) in b.columns_mut().into_iter().zip(excesses) {
        shift_all(&mut column, excess - exponent);
    }
}
