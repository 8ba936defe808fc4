//! Products with a triangular matrix, and with its inverse.

use super::{Conjugate, Diagonal, Side, Triangle, halfway};
use crate::driver::map::{Map, Operand};
use crate::driver::{Factor, Gemm, Scalar, threads};
use crate::element::Element;
use crate::element::size::mul_add;
use crate::gemm::multiply;
use crate::kernel::map::Source::{Output, Slice, Value};
use crate::kernel::scratch::{Scratch, Slot};
use crate::kernel::{Entry, Table};
use crate::math::Op;
use crate::shape::{require, require_square};
use crate::view::{Buffer, Order, Trapezoid, View, ViewMut};
use bytemuck::bytes_of;
use ndarray::{ArrayRef1, ArrayRef2};

/// The largest triangle that is solved by substitution.
const SUBSTITUTED: usize = 8;

/// A triangular matrix on the left of a product.
#[derive(Clone, Copy)]
struct Triangular<'a> {
    table: &'a Table,
    stored: Factor<'a>,
    triangle: Triangle,
    diagonal: Diagonal,
}

/// A triangle cut in two. The first half's rows of a product need nothing from the second's.
struct Halves<'a, 'b> {
    first: (Triangular<'a>, ViewMut<'b>),
    second: (Triangular<'a>, ViewMut<'b>),
    /// What the second half's rows take from the first's.
    coupling: Factor<'a>,
}

/// Forward substitution in a few columns, where a kernel's call would cost more than its work.
type OnScalars = fn(Triangular, ViewMut);

impl<'a> Triangular<'a> {
    #[inline]
    fn new<T: Element>(
        a: &'a ArrayRef2<T>,
        triangle: Triangle,
        conjugate: Conjugate,
        diagonal: Diagonal,
    ) -> Self {
        Self { table: T::table(), stored: conjugate.of(View::of(a)), triangle, diagonal }
    }

    /// Checks the shapes, and transposes a product on the right.
    #[track_caller]
    fn on_left<'b>(self, name: &str, side: Side, b: ViewMut<'b>) -> (Self, ViewMut<'b>) {
        let (shape, inner) =
            (self.stored.view.shape(), if side == Side::Left { b.rows() } else { b.columns() });
        require(name, inner == require_square(name, &shape), &[&shape, &b.shape()]);
        if side == Side::Left {
            return (self, b);
        }
        (
            Self { stored: self.stored.transposed(), triangle: self.triangle.transposed(), ..self },
            b.transposed(),
        )
    }

    fn halves<'b>(self, b: ViewMut<'b>) -> Halves<'a, 'b> {
        let (half, n) = (halfway(b.rows()), b.rows());
        let (top, bottom) = b.split_rows(half);
        let upper = (Self { stored: self.stored.block(0..half, 0..half), ..self }, top);
        let lower = (Self { stored: self.stored.block(half..n, half..n), ..self }, bottom);
        match self.triangle {
            Triangle::Lower => Halves {
                first: upper,
                second: lower,
                coupling: self.stored.block(half..n, 0..half),
            },
            Triangle::Upper => Halves {
                first: lower,
                second: upper,
                coupling: self.stored.block(0..half, half..n),
            },
        }
    }

    /// The entries that are stored.
    fn part(&self) -> Trapezoid {
        match self.diagonal {
            Diagonal::Unit => Trapezoid::strict(self.triangle),
            Diagonal::NonUnit => self.triangle.into(),
        }
    }

    /// Writes the whole matrix over zeros.
    fn fill(&self, mut full: ViewMut) {
        let (format, is_unit) = (&self.table.format, self.diagonal == Diagonal::Unit);
        let part = self.part();
        full.copy_part_from(self.stored.view, Some(part));
        let (n, one) = (full.rows(), format.entry(1.0));
        for i in 0..n {
            self.stored
                .conjugate
                .apply_to(format, full.view_mut().block(i..i + 1, part.columns(i, n)));
            if is_unit {
                full.entry_mut(i, i).copy_from_slice(&one);
            }
        }
    }

    /// `B = alpha A B`. It is quickest to apply `alpha` once, at the end. If `A B` may be out of range,
    /// each product takes it instead.
    fn multiply_scaled(self, alpha: &[u8], mut b: ViewMut) {
        let scalar = Scalar::alpha(&self.table.format, alpha);
        if matches!(scalar, Scalar::Other(_)) && !self.keeps_in_range(b.view()) {
            return self.multiply(scalar, b);
        }
        self.multiply(Scalar::One, b.view_mut());
        scale(self.table, alpha, b);
    }

    /// Whether every term of `A B` is at full precision, and no sum of them can overflow.
    fn keeps_in_range(&self, b: View) -> bool {
        let (format, n) = (&self.table.format, b.rows());
        let safe = format.safe_shifts(b, n.max(1).ilog2() as i32 + 4);
        let (a, part) = match self.stored.view.order() {
            Order::RowMajor => (self.stored.view, self.part()),
            Order::ColumnMajor => (self.stored.view.transposed(), self.part().transposed()),
        };
        let unit = (self.diagonal == Diagonal::Unit).then_some(0..=0);
        let rows =
            (0..n).filter_map(|i| format.exponent_range(a.block(i..i + 1, part.columns(i, n))));
        rows.chain(unit).all(|own| safe.contains(own.start()) && safe.contains(own.end()))
    }

    /// `B = alpha A B`, by recursion on halves.
    fn multiply(self, alpha: Scalar, b: ViewMut) {
        let (n, table) = (b.rows(), self.table);
        // A small triangle is filled with zeros, unless those would meet an infinity.
        let largest_filled = if b.columns() >= 64 { table.block_sizes.filled_triangle } else { 32 };
        if n <= 1 || (n <= largest_filled && table.format.all_finite(b.view())) {
            let mut full = Buffer::zeros((n, n), table.format.size);
            self.fill(full.view_mut());
            return b.column_chunks(512).for_each(|columns| {
                let copy = Buffer::copy_of(columns.view());
                multiply(
                    Gemm::new(table, full.view(), copy.view(), columns).with(alpha, Scalar::Zero),
                );
            });
        }
        let Halves { first, mut second, coupling } = self.halves(b);
        second.0.multiply(alpha, second.1.view_mut());
        multiply(Gemm::new(table, coupling, first.1.view(), second.1).with(alpha, Scalar::One));
        first.0.multiply(alpha, first.1);
    }

    /// `B = A^-1 alpha B`. Where `alpha` would take a column of B out of range, as much of its power
    /// of two as would do so waits until that column is solved.
    fn solve_scaled(self, on_scalars: OnScalars, alpha: &[u8], mut b: ViewMut) {
        let (table, format) = (self.table, &self.table.format);
        if matches!(Scalar::alpha(format, alpha), Scalar::One)
            || format.can_multiply(alpha, b.view())
        {
            scale(table, alpha, b.view_mut());
            return self.solve(on_scalars, b);
        }
        let own = format.exponent_range(View::from_entry(alpha)).map_or(0, |own| *own.end());
        let delay = |j: usize| {
            // The headroom is for the sums of the substitution. A column is never moved further out.
            let safe = format.safe_shifts(b.view().column(j), 16);
            own - own.clamp((*safe.start()).min(0), (*safe.end()).max(0))
        };
        let delays = Vec::from_iter((0..b.columns()).map(delay));
        for (j, &delay) in delays.iter().enumerate() {
            scale(table, &shifted(table, alpha, -delay), b.view_mut().column(j));
        }
        self.solve(on_scalars, b.view_mut());
        for (j, &delay) in delays.iter().enumerate() {
            scale(table, &shifted(table, &format.entry(1.0), delay), b.view_mut().column(j));
        }
    }

    /// `B = A^-1 B`, by recursion on halves.
    fn solve(self, on_scalars: OnScalars, b: ViewMut) {
        let (n, columns) = b.dim();
        if n <= SUBSTITUTED {
            return self.substitute(on_scalars, b);
        }
        // The products of a small triangle are too small to share, so its columns are shared instead.
        if n <= 128 && columns >= 256 {
            let threads = threads::count_for(self.table.work([n, n, columns]));
            let width = columns.div_ceil(columns.div_ceil(240)).next_multiple_of(16);
            return threads::for_each(threads, b.column_chunks(width), |part| {
                self.solve(on_scalars, part)
            });
        }
        let Halves { mut first, mut second, coupling } = self.halves(b);
        first.0.solve(on_scalars, first.1.view_mut());
        let update = Gemm::new(self.table, coupling, first.1.view(), second.1.view_mut());
        multiply(update.with(Scalar::MinusOne, Scalar::One));
        second.0.solve(on_scalars, second.1);
    }

    fn substitute(mut self, on_scalars: OnScalars, mut b: ViewMut) {
        if self.triangle == Triangle::Upper {
            // Back substitution is forward substitution with both orders reversed.
            (self.stored.view, b) = (self.stored.view.flipped().mirrored(), b.flipped());
            self.triangle = Triangle::Lower;
        }
        if b.columns() <= 2 {
            return on_scalars(self, b);
        }
        let (n, size, map) = (b.rows(), b.entry_size(), self.table.map);
        let mut scratch = Scratch::take(Slot::Diagonal);
        let (factors, rows) = scratch.bytes(n * (n + 256) * size).split_at_mut(n * n * size);
        let mut factors = ViewMut::from_bytes(factors, (n, n), size);
        self.fill(factors.view_mut());
        (1..n).for_each(|i| self.table.format.negate(factors.view_mut().block(i..i + 1, 0..i)));
        let factors = factors.into_view();
        for mut columns in b.column_chunks(256) {
            let (rows, width) = (columns.view().copy_to(rows), columns.columns() * size);
            for i in 0..n {
                let (solved, row) = rows[..(i + 1) * width].split_at_mut(i * width);
                for (j, solved) in solved.chunks(width).enumerate() {
                    map(Op::MulAdd, &[Value(factors.entry(i, j)), Slice(solved), Output], row);
                }
                if self.diagonal == Diagonal::NonUnit {
                    map(Op::Div, &[Output, Value(factors.entry(i, i))], row);
                }
            }
            columns.copy_from(View::from_bytes(rows, columns.dim(), size));
        }
    }
}

/// The [`OnScalars`] of `T`.
fn substitute_on_scalars<T: Element>(a: Triangular, mut b: ViewMut) {
    let entry = |i: usize, j: usize| a.stored.conjugate.apply(a.stored.view.get::<T>(i, j));
    let (n, mut x) = (b.rows(), [T::zero(); SUBSTITUTED]);
    for column in 0..b.columns() {
        (0..n).for_each(|i| x[i] = b.view().get(i, column));
        for j in 0..n {
            if a.diagonal == Diagonal::NonUnit {
                x[j] = x[j].divide(entry(j, j));
            }
            (j + 1..n).for_each(|i| x[i] = mul_add(-entry(i, j), x[j], x[i]));
            b.entry_mut(j, column).copy_from_slice(bytes_of(&x[j]));
        }
    }
}

/// `B = alpha B`.
fn scale(table: &Table, alpha: &[u8], b: ViewMut) {
    if !matches!(Scalar::alpha(&table.format, alpha), Scalar::One) {
        Map::new(table, Op::Mul, [Operand::Value(alpha), Operand::Output]).run(b);
    }
}

/// `number * 2^exponent`.
fn shifted(table: &Table, number: &[u8], exponent: i32) -> Entry {
    let mut number = Entry::copy_of(number);
    number
        .chunks_exact_mut(table.format.part_size())
        .for_each(|part| (table.kernels.ldexp)(part, exponent));
    number
}

/// `B = alpha A B` or `B = alpha B A`, for a triangular A.
///
/// `triangle` describes the view that is passed: the transpose of a lower triangle is an upper one.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[2, 0], [1, 3]].mapv(Dd::from);
/// let mut b = array![[1], [2]].mapv(Dd::from);
/// blas::trmm(Side::Left, Triangle::Lower, Conjugate::No, Diagonal::NonUnit, Dd::ONE, &a, &mut b);
/// assert_eq!(b, array![[2], [7]].mapv(Dd::from));
/// ```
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
    let (a, b) =
        Triangular::new(a, triangle, conjugate, diagonal).on_left("trmm", side, ViewMut::of(b));
    a.multiply_scaled(bytes_of(&alpha), b);
}

/// Solves `A X = alpha B` or `X A = alpha B` for a triangular A, and writes X over B.
///
/// A zero on the diagonal gives infinities or NaN, as a division by zero does.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[2, 0], [1, 3]].mapv(Dd::from);
/// let mut b = array![[2], [7]].mapv(Dd::from);
/// blas::trsm(Side::Left, Triangle::Lower, Conjugate::No, Diagonal::NonUnit, Dd::ONE, &a, &mut b);
/// assert_eq!(b, array![[1], [2]].mapv(Dd::from));
/// ```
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
    let (a, b) =
        Triangular::new(a, triangle, conjugate, diagonal).on_left("trsm", side, ViewMut::of(b));
    a.solve_scaled(substitute_on_scalars::<T>, bytes_of(&alpha), b);
}

/// `x = A x`, for a triangular A.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[2, 0], [1, 3]].mapv(Dd::from);
/// let mut x = array![1, 2].mapv(Dd::from);
/// blas::trmv(Triangle::Lower, Conjugate::No, Diagonal::NonUnit, &a, &mut x);
/// assert_eq!(x, array![2, 7].mapv(Dd::from));
/// ```
#[track_caller]
pub fn trmv<T: Element>(
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
    a: &ArrayRef2<T>,
    x: &mut ArrayRef1<T>,
) {
    let a = Triangular::new(a, triangle, conjugate, diagonal);
    let (a, x) = a.on_left("trmv", Side::Left, ViewMut::of(x).transposed());
    a.multiply(Scalar::One, x);
}

/// `x = A^-1 x`, for a triangular A.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[2, 0], [1, 3]].mapv(Dd::from);
/// let mut x = array![2, 7].mapv(Dd::from);
/// blas::trsv(Triangle::Lower, Conjugate::No, Diagonal::NonUnit, &a, &mut x);
/// assert_eq!(x, array![1, 2].mapv(Dd::from));
/// ```
#[track_caller]
pub fn trsv<T: Element>(
    triangle: Triangle,
    conjugate: Conjugate,
    diagonal: Diagonal,
    a: &ArrayRef2<T>,
    x: &mut ArrayRef1<T>,
) {
    let a = Triangular::new(a, triangle, conjugate, diagonal);
    let (a, x) = a.on_left("trsv", Side::Left, ViewMut::of(x).transposed());
    a.solve(substitute_on_scalars::<T>, x);
}
