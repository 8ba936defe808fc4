//! Products with a symmetric or Hermitian matrix, of which one triangle is stored.

use super::general::product;
use super::{Conjugate, Side, Triangle, halfway};
use crate::element::Element;
use crate::kernel::Table;
use crate::shape::{require, require_square};
use crate::view::{Buffer, Trapezoid, View, ViewMut};
use bytemuck::bytes_of;
use ndarray::{ArrayRef1, ArrayRef2};

/// A matrix given by its lower triangle, with the conjugation of that triangle and of its mirror image.
#[derive(Clone, Copy)]
struct Mirrored<'a> {
    table: &'a Table,
    lower: View<'a>,
    below: Conjugate,
    above: Conjugate,
}

impl Mirrored<'_> {
    /// `C = alpha A B + beta C`.
    fn multiply(self, alpha: &[u8], b: View, beta: &[u8], c: ViewMut) {
        let (n, table) = (self.lower.rows(), self.table);
        // Filling in the mirror image pays once it is used for enough columns.
        if n <= b.columns().saturating_mul(8).clamp(32, 512) {
            return product(table, alpha, [self.filled().view().into(), b.into()], beta, c, None);
        }
        let half = halfway(n);
        let ((b0, b1), (mut c0, mut c1)) = (b.split_rows(half), c.split_rows(half));
        Self { lower: self.lower.block(0..half, 0..half), ..self }.multiply(
            alpha,
            b0,
            beta,
            c0.view_mut(),
        );
        Self { lower: self.lower.block(half..n, half..n), ..self }.multiply(
            alpha,
            b1,
            beta,
            c1.view_mut(),
        );
        let (corner, one) = (self.lower.block(half..n, 0..half), table.format.entry(1.0));
        product(table, alpha, [self.above.of(corner.transposed()), b1.into()], &one, c0, None);
        product(table, alpha, [self.below.of(corner), b0.into()], &one, c1, None);
    }

    fn filled(self) -> Buffer {
        let format = &self.table.format;
        let mut buffer = Buffer::zeros(self.lower.dim(), format.size);
        // The conjugated triangle goes in first, so that the whole copy can be conjugated.
        let mut full = buffer.view_mut();
        let (plain, triangle) = match self.below {
            Conjugate::No => (self.lower, Triangle::Lower),
            Conjugate::Yes => (self.lower.transposed(), Triangle::Upper),
        };
        full.copy_part_from(plain.transposed(), Some(Trapezoid::strict(triangle.transposed())));
        let is_hermitian = self.below != self.above;
        if is_hermitian {
            Conjugate::Yes.apply_to(format, full.view_mut());
        }
        full.copy_part_from(plain, Some(triangle.into()));
        if is_hermitian {
            super::update::make_diagonal_real(self.table, full);
        }
        buffer
    }
}

/// The arguments that say which matrix is meant: its name in errors, and how it is stored and mirrored.
type Kind = (&'static str, Side, Triangle, Conjugate);

#[track_caller]
fn on_matrices<T: Element>(
    kind: Kind,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    multiply(
        T::table(),
        kind,
        bytes_of(&alpha),
        [View::of(a), View::of(b)],
        bytes_of(&beta),
        ViewMut::of(c),
    );
}

#[track_caller]
fn on_vectors<T: Element>(
    kind: Kind,
    alpha: T,
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    beta: T,
    y: &mut ArrayRef1<T>,
) {
    let (x, y) = (View::of(x).transposed(), ViewMut::of(y).transposed());
    multiply(T::table(), kind, bytes_of(&alpha), [View::of(a), x], bytes_of(&beta), y);
}

#[track_caller]
fn multiply(
    table: &Table,
    (name, side, triangle, mirror): Kind,
    alpha: &[u8],
    [a, b]: [View; 2],
    beta: &[u8],
    c: ViewMut,
) {
    let n = require_square(name, &a.shape());
    let inner = if side == Side::Left { b.rows() } else { b.columns() };
    require(name, inner == n && b.dim() == c.dim(), &[&a.shape(), &b.shape(), &c.shape()]);
    let lower = if triangle == Triangle::Lower { a } else { a.transposed() };
    // Transposing, to reach the lower triangle or the left side, exchanges the two conjugations.
    let (below, above) = if (triangle == Triangle::Lower) == (side == Side::Left) {
        (Conjugate::No, mirror)
    } else {
        (mirror, Conjugate::No)
    };
    let (b, c) = if side == Side::Left { (b, c) } else { (b.transposed(), c.transposed()) };
    Mirrored { table, lower, below, above }.multiply(alpha, b, beta, c);
}

/// `C = alpha A B + beta C` or `C = alpha B A + beta C`, for a symmetric A.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[2, 0], [1, 3]].mapv(Dd::from); // stands for [[2, 1], [1, 3]]
/// let (b, mut c) = (array![[1], [10]].mapv(Dd::from), array![[Dd::ZERO], [Dd::ZERO]]);
/// blas::symm(Side::Left, Triangle::Lower, Dd::ONE, &a, &b, Dd::ZERO, &mut c);
/// assert_eq!(c, array![[12], [31]].mapv(Dd::from));
/// ```
#[track_caller]
pub fn symm<T: Element>(
    side: Side,
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    on_matrices(("symm", side, triangle, Conjugate::No), alpha, a, b, beta, c);
}

/// [`symm`] for a Hermitian A, whose diagonal is taken as real.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use num_complex::c64;
/// # use ndarray::array;
/// let a = array![[c64(2, 0), c64(0, 0)], [c64(0, 1), c64(3, 0)]]; // stands for [[2, -i], [i, 3]]
/// let (b, mut c) = (array![[c64(0, 0)], [c64(1, 0)]], array![[c64(0, 0)], [c64(0, 0)]]);
/// blas::hemm(Side::Left, Triangle::Lower, c64(1, 0), &a, &b, c64(0, 0), &mut c);
/// assert_eq!(c, array![[c64(0, -1)], [c64(3, 0)]]);
/// ```
#[track_caller]
pub fn hemm<T: Element>(
    side: Side,
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    b: &ArrayRef2<T>,
    beta: T,
    c: &mut ArrayRef2<T>,
) {
    on_matrices(("hemm", side, triangle, Conjugate::Yes), alpha, a, b, beta, c);
}

/// `y = alpha A x + beta y`, for a symmetric A.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use multiword::Dd;
/// # use ndarray::array;
/// let a = array![[2, 0], [1, 3]].mapv(Dd::from); // stands for [[2, 1], [1, 3]]
/// let (x, mut y) = (array![1, 10].mapv(Dd::from), array![Dd::ZERO, Dd::ZERO]);
/// blas::symv(Triangle::Lower, Dd::ONE, &a, &x, Dd::ZERO, &mut y);
/// assert_eq!(y, array![12, 31].mapv(Dd::from));
/// ```
#[track_caller]
pub fn symv<T: Element>(
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    beta: T,
    y: &mut ArrayRef1<T>,
) {
    on_vectors(("symv", Side::Left, triangle, Conjugate::No), alpha, a, x, beta, y);
}

/// [`symv`] for a Hermitian A, whose diagonal is taken as real.
///
/// ```
/// # use multiword::blas::{self, *};
/// # use num_complex::c64;
/// # use ndarray::array;
/// let a = array![[c64(2, 0), c64(0, 0)], [c64(0, 1), c64(3, 0)]]; // stands for [[2, -i], [i, 3]]
/// let (x, mut y) = (array![c64(0, 0), c64(1, 0)], array![c64(0, 0), c64(0, 0)]);
/// blas::hemv(Triangle::Lower, c64(1, 0), &a, &x, c64(0, 0), &mut y);
/// assert_eq!(y, array![c64(0, -1), c64(3, 0)]);
/// ```
#[track_caller]
pub fn hemv<T: Element>(
    triangle: Triangle,
    alpha: T,
    a: &ArrayRef2<T>,
    x: &ArrayRef1<T>,
    beta: T,
    y: &mut ArrayRef1<T>,
) {
    on_vectors(("hemv", Side::Left, triangle, Conjugate::Yes), alpha, a, x, beta, y);
}
