//! Products with a triangular matrix, and with its inverse.

use super::{Conjugate, Diagonal, Factor, Side, Triangle, column_mut, halfway, multiply, scal};
use crate::driver::threads;
use crate::element::Element;
use crate::element::block_sizes;
use crate::element::size::{all_finite, mul_add};
use crate::gemm::Part;
use crate::kernel::map::Map;
use crate::kernel::map::Source::{Output, Slice, Value};
use crate::math::Basic;
use crate::shape::{require, require_square};
use ndarray::{Array2, ArrayRef1, ArrayRef2, ArrayView2, ArrayViewMut2, Axis, s};

/// The largest triangle that is solved by substitution.
const SUBSTITUTED: usize = 8;

/// A triangular matrix on the left of a product.
#[derive(Clone, Copy)]
struct Triangular<'a, T> {
    stored: ArrayView2<'a, T>,
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
}

/// A triangle cut in two. The first half's rows of a product need nothing from the second's.
struct Halves<'a, 'b, T> {
    first: (Triangular<'a, T>, ArrayViewMut2<'b, T>),
    second: (Triangular<'a, T>, ArrayViewMut2<'b, T>),
    /// What the second half's rows take from the first's.
    coupling: Factor<'a, T>,
}

impl<'a, T: Element> Triangular<'a, T> {
    /// Checks the shapes, and transposes a product on the right.
    #[track_caller]
    fn on_left<'b>(
        self,
        name: &str,
        side: Side,
        b: ArrayViewMut2<'b, T>,
    ) -> (Self, ArrayViewMut2<'b, T>) {
        let inner = if side == Side::Left { b.nrows() } else { b.ncols() };
        require(
            name,
            inner == require_square(name, self.stored.shape()),
            &[self.stored.shape(), b.shape()],
        );
        match side {
            Side::Left => (self, b),
            Side::Right => (
                Self {
                    stored: self.stored.reversed_axes(),
                    triangle: self.triangle.transposed(),
                    ..self
                },
                b.reversed_axes(),
            ),
        }
    }

    fn halves<'b>(self, b: ArrayViewMut2<'b, T>) -> Halves<'a, 'b, T> {
        let half = halfway(b.nrows());
        let ((top, bottom), (b0, b1)) =
            (self.stored.split_at(Axis(0), half), b.split_at(Axis(0), half));
        let ((a00, a01), (a10, a11)) =
            (top.split_at(Axis(1), half), bottom.split_at(Axis(1), half));
        let (upper, lower) =
            ((Self { stored: a00, ..self }, b0), (Self { stored: a11, ..self }, b1));
        match self.triangle {
            Triangle::Lower => {
                Halves { first: upper, second: lower, coupling: Factor(a10, self.conjugate) }
            }
            Triangle::Upper => {
                Halves { first: lower, second: upper, coupling: Factor(a01, self.conjugate) }
            }
        }
    }

    /// An entry of the triangle.
    #[inline]
    fn entry(&self, i: usize, j: usize) -> T {
        self.conjugate.apply(self.stored[[i, j]])
    }

    /// The whole matrix, zeros included.
    fn filled(&self) -> Array2<T> {
        let (n, part) = (self.stored.nrows(), Part::from(self.triangle));
        let mut full = Array2::zeros((n, n));
        for (i, mut row) in full.outer_iter_mut().enumerate() {
            part.columns(i, n).for_each(|j| row[j] = self.entry(i, j));
        }
        if self.diagonal == Diagonal::Unit {
            full.diag_mut().fill(T::one());
        }
        full
    }

    /// `B = A B`.
    fn multiply(self, mut b: ArrayViewMut2<T>) {
        let n = b.nrows();
        // A small triangle is filled with zeros, unless those would meet an infinity.
        let largest_filled = if b.ncols() >= 64 { block_sizes::<T>().filled_triangle } else { 32 };
        if n <= 1 || (n <= largest_filled && all_finite(&b)) {
            let full = self.filled();
            for columns in b.axis_chunks_iter_mut(Axis(1), 512) {
                multiply(
                    T::one(),
                    full.view(),
                    columns.to_owned().view(),
                    T::zero(),
                    columns,
                    None,
                );
            }
            return;
        }
        let Halves { first, mut second, coupling } = self.halves(b);
        second.0.multiply(second.1.view_mut());
        multiply(T::one(), coupling, first.1.view(), T::one(), second.1, None);
        first.0.multiply(first.1);
    }

    /// `B = A^-1 B`.
    fn solve(self, mut b: ArrayViewMut2<T>) {
        let (n, columns) = b.dim();
        if n <= SUBSTITUTED {
            return self.substitute(b);
        }
        // The products of a small triangle are too small to share, so its columns are shared instead.
        if n <= 128 && columns >= 256 {
            let count = threads::count_for(n * n * columns * T::COST);
            let parts = b.axis_chunks_iter_mut(
                Axis(1),
                columns.div_ceil(columns.div_ceil(240)).next_multiple_of(16),
            );
            return threads::for_each(count, parts, |part| self.solve(part));
        }
        let Halves { mut first, mut second, coupling } = self.halves(b);
        first.0.solve(first.1.view_mut());
        multiply(-T::one(), coupling, first.1.view(), T::one(), second.1.view_mut(), None);
        second.0.solve(second.1);
    }

    fn substitute(self, mut b: ArrayViewMut2<T>) {
        if self.triangle == Triangle::Upper {
            let reversed = Self {
                stored: self.stored.slice_move(s![..;-1, ..;-1]),
                triangle: Triangle::Lower,
                ..self
            };
            return reversed.substitute(b.slice_move(s![..;-1, ..]));
        }
        let n = b.nrows();
        if b.ncols() <= 2 {
            for mut x in b.columns_mut() {
                for j in 0..n {
                    if self.diagonal == Diagonal::NonUnit {
                        x[j] = x[j].divide(self.entry(j, j));
                    }
                    (j + 1..n).for_each(|i| x[i] = mul_add(-self.entry(i, j), x[j], x[i]));
                }
            }
            return;
        }
        let map = T::routines().map_slices;
        for mut columns in b.axis_chunks_iter_mut(Axis(1), 256) {
            let mut copy = Array2::zeros(columns.dim());
            copy.assign(&columns);
            let (width, rows) = (columns.ncols(), copy.as_slice_mut().expect("a fresh array"));
            for i in 0..n {
                let (solved, row) = rows[..(i + 1) * width].split_at_mut(i * width);
                for (j, solved) in solved.chunks(width).enumerate() {
                    map(
                        Map::Basic(Basic::MulAdd),
                        [Value(-self.entry(i, j)), Slice(solved), Output],
                        row,
                    );
                }
                if self.diagonal == Diagonal::NonUnit {
                    map(Map::Basic(Basic::Div), [Output, Value(self.entry(i, i)), Output], row);
                }
            }
            columns.assign(&copy);
        }
    }
}

fn scale<T: Element>(alpha: T, b: &mut ArrayRef2<T>) {
    if !alpha.is_one() {
        scal(alpha, b);
    }
}

/// `B = alpha A B` or `B = alpha B A`, for a triangular A.
///
/// `triangle` describes the view that is passed: the transpose of a lower triangle is an upper one.
#[track_caller]
pub fn trmm<T: Element>(
    side: Side,
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &mut ArrayRef2<T>,
) {
    let (a, mut b) = Triangular { stored: a.view(), triangle, conjugate, diagonal }.on_left(
        "trmm",
        side,
        b.view_mut(),
    );
    a.multiply(b.view_mut());
    scale(alpha, &mut b);
}

/// Solves `A X = alpha B` or `X A = alpha B` for a triangular A, and writes X over B.
///
/// A zero on the diagonal gives infinities or NaN, as a division by zero does.
#[track_caller]
pub fn trsm<T: Element>(
    side: Side,
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &mut ArrayRef2<T>,
) {
    let (a, mut b) = Triangular { stored: a.view(), triangle, conjugate, diagonal }.on_left(
        "trsm",
        side,
        b.view_mut(),
    );
    scale(alpha, &mut b);
    a.solve(b);
}

/// `x = A x`, for a triangular A.
#[track_caller]
pub fn trmv<T: Element>(
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
    a: &ArrayRef2<T>,
    x: &mut ArrayRef1<T>,
) {
    let (a, x) = Triangular { stored: a.view(), triangle, conjugate, diagonal }.on_left(
        "trmv",
        Side::Left,
        column_mut(x),
    );
    a.multiply(x);
}

/// `x = A^-1 x`, for a triangular A.
#[track_caller]
pub fn trsv<T: Element>(
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
    a: &ArrayRef2<T>,
    x: &mut ArrayRef1<T>,
) {
    let (a, x) = Triangular { stored: a.view(), triangle, conjugate, diagonal }.on_left(
        "trsv",
        Side::Left,
        column_mut(x),
    );
    a.solve(x);
}
